"""Moved."""

from ..stages import StagedLearner

__all__ = ["StagedLearner"]
