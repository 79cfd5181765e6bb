"""Decisions from held-out predictions: rejection, abstention, prediction sets and labelling."""
