"""Moved to core/inference."""

from ..inference.quick_fits import FOLDS, MOST_COLUMNS, held_out, other_columns, sampled
from ..inference.screening.permutation import strongest

__all__ = ["FOLDS", "MOST_COLUMNS", "held_out", "other_columns", "sampled", "strongest"]
