"""Scores and doubts from rows that the model never saw."""
