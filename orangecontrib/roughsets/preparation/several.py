"""Moved to tables.py."""

from .tables import several_of

__all__ = ["several_of"]
