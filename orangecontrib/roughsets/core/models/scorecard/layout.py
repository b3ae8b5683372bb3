"""A card's lines before they have whole points."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..ranges import Ranges, cells_of
from .boxes import Box
from .cases import Cases


class ColumnLines(NamedTuple):
    """The lines of one column, whose points are still to be fitted."""

    ranges: Ranges
    direction: int  #: 1 if its points must rise, -1 if they must fall, and else 0
    is_locked: bool = False  #: whether every line stays, even with its neighbor's points


def word_line(column: int) -> ColumnLines:
    """Return the line of a word's "yes". Its "no" is in the slot that has no line."""
    return ColumnLines(Ranges(column, 1, np.empty(0), np.array([2, 0])), 0)


class DraftTerm(NamedTuple):
    """A column's or a pair's points, in log odds or in the units of a numeric decision."""

    ranges: tuple[Ranges, ...]
    points: np.ndarray  #: slots (x slots) x outputs
    direction: int = 0
    is_locked: bool = False
    is_typed: bool = False  #: whether the points are the printed ones, and must not be shifted

    @property
    def columns(self) -> tuple[int, ...]:
        return tuple(side.column for side in self.ranges)

    def cells(self, cases: Cases) -> np.ndarray:
        """Return each case's place among the flattened slots."""
        return cells_of(self.ranges, list(map(cases.cells, self.columns)))


class CardDraft(NamedTuple):
    intercept: np.ndarray
    terms: list[DraftTerm]


@dataclass(frozen=True, eq=False)
class Layout:
    """The lines to be fitted, around the `settled` terms that have their points already."""

    columns: tuple[ColumnLines, ...] = ()
    boxes: tuple[Box, ...] = ()
    settled: tuple[DraftTerm, ...] = ()

    @property
    def used(self) -> set[int]:
        """The columns that have lines of their own."""
        settled = {term.columns[0] for term in self.settled if len(term.columns) == 1}
        return settled | {lines.ranges.column for lines in self.columns}

    def lines_of(self, column: int) -> ColumnLines | None:
        return next((lines for lines in self.columns if lines.ranges.column == column), None)

    def with_lines(self, new: ColumnLines) -> "Layout":
        """Return the layout in which these lines take the place of their column's."""
        rest = self.without_lines(new.ranges.column)
        return Layout((*rest.columns, new), rest.boxes, rest.settled)

    def without_lines(self, column: int) -> "Layout":
        columns = tuple(lines for lines in self.columns if lines.ranges.column != column)
        settled = tuple(term for term in self.settled if term.columns != (column,))
        return Layout(columns, self.boxes, settled)

    def without_pairs(self, *columns: int) -> "Layout":
        """Return the layout without the pairs that have this column, or both of these."""
        boxes = tuple(box for box in self.boxes if not set(columns) <= set(box.columns))
        settled = tuple(
            term
            for term in self.settled
            if len(term.columns) == 1 or not set(columns) <= set(term.columns)
        )
        return Layout(self.columns, boxes, settled)

    def locked(self, column: int) -> "Layout":
        """Return the layout in which a column's lines stay, whatever their points."""
        if lines := self.lines_of(column):
            return self.with_lines(lines._replace(is_locked=True))
        settled = tuple(
            term._replace(is_locked=True) if term.columns == (column,) else term
            for term in self.settled
        )
        return Layout(self.columns, self.boxes, settled)
