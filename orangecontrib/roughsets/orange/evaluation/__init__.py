"""Scores on held-out rows of Orange Tables."""
