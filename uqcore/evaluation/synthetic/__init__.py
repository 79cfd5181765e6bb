"""Scores against the known truth of a toy world."""
