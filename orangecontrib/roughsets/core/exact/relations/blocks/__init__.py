"""Neighbors with equal values: the blocks of a partition."""
