"""A fitted scorecard."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...stored import stored
from ..models.ranges import Ranges, slots_of
from .scale import FittedScale

#: Every card has the start, and a last line that gives 0 to whatever has no other.
FRAME_LINES = 2
#: The reasons that an exported card gives, as many as `explain` does by default.
N_REASONS = 3


@stored("scorecard term", version=2)
@dataclass(frozen=True, eq=False)
class CardTerm:
    """The whole points of one column, or of a pair. The arrays have an axis for each column.

    Slots without a line get the points of `otherwise`, which are about the column's average.
    """

    ranges: tuple[Ranges, ...]
    points: np.ndarray  #: slots (x slots) x totals
    #: Slots (x slots): the training rows in each. Missing cells without a line count as unseen.
    rows: np.ndarray
    mean: np.ndarray  #: per total, the mean points of the training rows
    #: Slots (x slots) x 2: the rows' weight, and the weighted sum of the bad class or the number.
    #: None with more than two classes, and on cards of release 3.0.
    tallies: np.ndarray | None = None

    @property
    def otherwise(self) -> np.ndarray:
        """Per total, the points of a cell that meets no line. They are 0 unless shifted."""
        return np.asarray(self.points[tuple(side.unseen for side in self.ranges)])

    @property
    def lines(self) -> np.ndarray:
        """Lines x columns: the slots of each line."""
        has_line = (self.points != self.otherwise).any(axis=-1)
        if len(self.ranges) == 1:
            (side,) = self.ranges
            has_line |= np.arange(side.n_slots) != side.count
            has_line[side.count] |= self.rows[side.count] > 0
            has_line[side.unseen] = False
        return np.argwhere(has_line)

    @property
    def leaves_rows(self) -> bool:
        """Whether a row can meet no line. It cannot, in a number with one for missing cells."""
        side = self.ranges[0]
        return len(self.ranges) == 2 or side.groups is not None or side.count not in self.lines


@stored("scorecard")
@dataclass(frozen=True, eq=False)
class Scorecard:
    """A row's total is the start, plus the points of every line that it meets."""

    start: np.ndarray  #: per total
    terms: tuple[CardTerm, ...]  #: the columns, those that move the total most first; then pairs
    scale: FittedScale
    span: tuple[int, int]  #: the least and the greatest total of the training rows

    @property
    def is_shifted(self) -> bool:
        """Whether each term has its own line for other values, in place of the card's last."""
        return any(term.otherwise.any() for term in self.terms)

    @property
    def n_lines(self) -> int:
        frame = 1 + sum(t.leaves_rows for t in self.terms) if self.is_shifted else FRAME_LINES
        return frame + sum(len(term.lines) for term in self.terms)

    @property
    def columns(self) -> list[int]:
        return sorted({side.column for term in self.terms for side in term.ranges})

    def term_of(self, column: int) -> CardTerm | None:
        """Return a column's own lines, if it has any."""
        own = (term for term in self.terms if [side.column for side in term.ranges] == [column])
        return next(own, None)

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
            totals += term.points[slots_of(term.ranges, values)]
        return totals

    def predict(self, values: np.ndarray) -> np.ndarray:
        return self.scale.predictions(self.totals(values))

    def answers(self, totals: np.ndarray) -> np.ndarray:
        """Return each row's label, which obeys the cut-off, or its number."""
        return self.scale.answers(totals)

    def shares(self, term: CardTerm, label: int | None) -> np.ndarray:
        """Return what each of a term's cells gives each of its columns, as `column_points` does."""
        width = len(self.start)
        toward = np.array([1.0 if label == self.scale.target else -1.0])
        if width > 1:
            toward = np.where(np.arange(width) == label, 1, -1 / (width - 1))
        return np.asarray((term.points - term.mean) @ toward / len(term.ranges))

    def column_points(self, values: np.ndarray, label: int | None) -> np.ndarray:
        """Return rows x columns: the points toward a class or up the number, less their mean.

        A pair gives half to each of its columns. Among several classes, points count toward one by
        how far they exceed the mean of the others'.
        """
        values = np.asfortranarray(values)
        points = np.zeros(values.shape, order="F")
        for term in self.terms:
            own = self.shares(term, label)[slots_of(term.ranges, values)]
            for side in term.ranges:
                points[:, side.column] += own
        return points
