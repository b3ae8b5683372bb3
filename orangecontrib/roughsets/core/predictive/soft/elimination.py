"""Moved."""

from .cases import affordable  # noqa: F401
