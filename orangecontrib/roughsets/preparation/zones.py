"""Moved to dates.py."""

from .dates import offsets_name, utc_offsets

__all__ = ["offsets_name", "utc_offsets"]
