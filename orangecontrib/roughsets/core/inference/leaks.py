"""Moved to core/leaks/."""

from ..leaks.finding import Leak

__all__ = ["Leak"]
