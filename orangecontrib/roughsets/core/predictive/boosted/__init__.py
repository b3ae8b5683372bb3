"""Elimination on all rows: by the additive model, with boosted trees on what it leaves."""
