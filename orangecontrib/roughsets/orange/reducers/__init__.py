"""Attribute reduction of Orange Tables."""
