"""Neighbors within a radius, under numeric attributes."""
