"""Moved to spelling.py."""

from .spelling import NO, YES, truth

__all__ = ["NO", "YES", "truth"]
