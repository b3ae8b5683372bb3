"""A fitted additive model."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...stored import stored
from ..data.target import predictions_of
from .granules import Granules


@stored("additive term")
@dataclass(frozen=True, eq=False)
class Term:
    """The points of one column, or of a pair. Their weighted mean over the training rows is 0."""

    columns: tuple[int, ...]
    points: np.ndarray  #: cells x outputs. One column's cells are its granules
    #: For a pair, each column's coarse granule by granule. Its cells are those of the grid.
    coarse: tuple[np.ndarray, ...] = ()
    #: The logarithm of how much likelier the rows are with the term, given the other terms.
    evidence: float = 0.0

    @property
    def shape(self) -> tuple[int, ...]:
        """The cells along each column."""
        return tuple(int(coarse.max()) + 1 for coarse in self.coarse) or (len(self.points),)

    def cells(self, codes: np.ndarray | Mapping[int, np.ndarray]) -> np.ndarray:
        """Return each row's cell. `codes` are columns x rows, or a mapping by column."""
        if not self.coarse:
            return np.asarray(codes[self.columns[0]])
        first, second = (codes[column] for column in self.columns)
        return np.asarray(self.coarse[0][first] * self.shape[1] + self.coarse[1][second], np.uint16)


@stored("additive model")
@dataclass(frozen=True, eq=False)
class Additive:
    """A row's score is the intercept plus its points.

    For a numeric decision the score is the number, in its own units. For two classes it is the log
    odds of the second. For more, each class has an output, and their softmax is the prediction.
    """

    granules: Granules
    terms: tuple[Term, ...]  #: first one for each column, in their order; then the pairs
    intercept: np.ndarray  #: per output
    by_class: bool

    def scores(self, values: np.ndarray) -> np.ndarray:
        """Return rows x outputs."""
        codes = self.granules.codes(values)
        scores = np.tile(self.intercept, (len(values), 1))
        for term in self.terms:
            scores += term.points.take(term.cells(codes), axis=0)
        return scores

    def predict(self, values: np.ndarray) -> np.ndarray:
        """Return rows x the probabilities of the classes, or rows x one number."""
        return predictions_of(self.scores(values), self.by_class)
