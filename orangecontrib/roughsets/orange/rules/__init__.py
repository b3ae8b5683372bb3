"""Rough rules for Orange Tables."""
