"""Soft neighbors: every row is one, by a closeness that falls with a learned distance."""
