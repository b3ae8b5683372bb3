"""Ranges of numeric attributes that tell the classes apart."""
