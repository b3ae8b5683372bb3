"""The fitted points of words."""

from collections.abc import Sequence
from dataclasses import dataclass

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
        return np.asarray(matrix_of(texts, self.names) @ self.points)
