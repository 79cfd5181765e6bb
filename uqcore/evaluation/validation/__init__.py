"""Splitting rows, predicting the held-out ones, and scoring those predictions."""
