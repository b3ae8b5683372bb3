"""Moved to `orange/legend.py`."""

from ..legend import threshold

__all__ = ["threshold"]
