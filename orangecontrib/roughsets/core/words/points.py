"""The fitted points of words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...stored import stored
from .vocabulary import matrix_of


@stored("word points")
@dataclass(frozen=True, eq=False)
class WordPoints:
    names: tuple[str, ...]
    points: np.ndarray  #: words x outputs

    def sums(self, texts: Sequence[str]) -> np.ndarray:
        """Return texts x outputs."""
        return _sums(self, tuple(texts))


@lru_cache(maxsize=1)  # each output is a column that asks in turn, and splitting texts is slow
def _sums(words: WordPoints, texts: tuple[str, ...]) -> np.ndarray:
    return np.asarray(matrix_of(texts, words.names) @ words.points)
