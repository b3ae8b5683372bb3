"""Neighbors under an order: the rows that are at least as good as a row, or at most."""
