"""A fitted scorecard."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ....stored import stored
from ...data.target import predictions_of
from ..ranges import Ranges

#: So many points double the odds, as is usual in credit scoring. Rounding then costs nothing.
DOUBLING = 20
#: Every card has the start, and a last line that gives 0 to whatever has no other.
FRAME_LINES = 2


@stored("scorecard term")
@dataclass(frozen=True, eq=False)
class CardTerm:
    """The whole points of one column, or of a pair. The arrays have an axis for each column.

    A column has a line for each slot with training rows, and a pair for each cell with points.
    Slots without a line have 0 points, which is about the average of a column.
    """

    ranges: tuple[Ranges, ...]
    points: np.ndarray  #: slots (x slots) x totals
    rows: np.ndarray  #: slots (x slots): the training rows in each
    mean: np.ndarray  #: per total, the mean points of the training rows

    @property
    def lines(self) -> np.ndarray:
        """Lines x columns: the slots of each line."""
        if len(self.ranges) == 2:
            return np.argwhere(self.points.any(axis=-1))
        return np.argwhere((self.rows > 0) | self.points.any(axis=-1))

    def points_of(self, values: np.ndarray) -> np.ndarray:
        """Return rows x totals."""
        return self.points[tuple(side.slots(values[:, side.column]) for side in self.ranges)]


@stored("scorecard scale")
@dataclass(frozen=True)
class Scale:
    """From totals to predictions.

    A number is `unit` times the total, kept within its `bounds`. With two classes that product is
    the log odds of the `target`. More classes have a total each, and the products' softmax.
    """

    unit: float
    target: int | None = None
    bounds: tuple[float, float] | None = None

    @property
    def doubling(self) -> int:
        """The points that double the odds of a class."""
        return round(np.log(2) / self.unit)

    def predictions(self, totals: np.ndarray) -> np.ndarray:
        """Return rows x the probabilities of the classes, or rows x one number."""
        scores = self.unit * totals
        if self.bounds:
            return np.asarray(scores.clip(*self.bounds))
        return predictions_of(-scores if self.target == 0 else scores, by_class=True)


@stored("scorecard")
@dataclass(frozen=True, eq=False)
class Scorecard:
    """A row's total is the start, plus the points of every line that it meets."""

    start: np.ndarray  #: per total
    terms: tuple[CardTerm, ...]  #: the columns, those that move the total most first; then pairs
    scale: Scale
    span: tuple[int, int]  #: the least and the greatest total of the training rows

    @property
    def n_lines(self) -> int:
        return FRAME_LINES + sum(len(term.lines) for term in self.terms)

    @property
    def columns(self) -> list[int]:
        return sorted({side.column for term in self.terms for side in term.ranges})

    def restrict(self, columns: Sequence[int]) -> "Scorecard":
        """Return the card for a table that has only these columns."""
        places = {column: place for place, column in enumerate(columns)}
        terms = []
        for term in self.terms:
            ranges = tuple(replace(side, column=places[side.column]) for side in term.ranges)
            terms.append(replace(term, ranges=ranges))
        return replace(self, terms=tuple(terms))

    def totals(self, values: np.ndarray) -> np.ndarray:
        """Return rows x totals."""
        values = np.asfortranarray(values)
        totals = np.tile(self.start, (len(values), 1))
        for term in self.terms:
            totals += term.points_of(values)
        return totals

    def predict(self, values: np.ndarray) -> np.ndarray:
        return self.scale.predictions(self.totals(values))

    def column_points(self, values: np.ndarray, label: int | None) -> np.ndarray:
        """Return rows x columns: the points toward a class or up the number, less their mean.

        A pair gives half to each of its columns. Among several classes, points count toward one by
        how far they exceed the mean of the others'.
        """
        width = len(self.start)
        toward = np.array([1.0 if label == self.scale.target else -1.0])
        if width > 1:
            toward = np.where(np.arange(width) == label, 1, -1 / (width - 1))
        values = np.asfortranarray(values)
        points = np.zeros(values.shape, order="F")
        for term in self.terms:
            shares = (term.points - term.mean) @ toward / len(term.ranges)
            own = shares[tuple(side.slots(values[:, side.column]) for side in term.ranges)]
            for side in term.ranges:
                points[:, side.column] += own
        return points
