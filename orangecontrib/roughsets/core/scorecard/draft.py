"""A card's lines before they have whole points."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..models.ranges import Ranges, cells_of
from .cases import Cases


@dataclass(frozen=True, eq=False)
class DraftTerm:
    """The lines of one column, or of a pair."""

    ranges: tuple[Ranges, ...]
    #: The slots of its only line, if all other rows are a baseline that gets no points.
    only: tuple[int, ...] = ()
    direction: int = 0  #: 1 if its points must rise, -1 if they must fall, and else 0
    #: Slots (x slots) x outputs, in log odds or in a numeric decision's units. None until fitted.
    points: np.ndarray | None = None
    is_locked: bool = False  #: whether every line stays, even with its neighbor's points
    is_typed: bool = False  #: whether the points are the printed ones, and must not be shifted

    @property
    def columns(self) -> tuple[int, ...]:
        return tuple(side.column for side in self.ranges)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(side.n_slots for side in self.ranges)

    def cells(self, cases: Cases) -> np.ndarray:
        """Return each case's place among the flattened slots."""
        return cells_of(self.ranges, cases.system.values)

    def meets(self, cases: Cases) -> np.ndarray:
        """Tell which cases meet its only line."""
        return np.asarray(self.cells(cases) == np.ravel_multi_index(self.only, self.shape))


def word_line(column: int) -> DraftTerm:
    """Return the line of a word's "yes". Its "no" is in the slot that has no line."""
    return DraftTerm((Ranges(column, 1, np.empty(0), np.array([2, 0])),), only=(0,))


def distinct(terms: list[DraftTerm]) -> list[DraftTerm]:
    """Two lines of a pair become one if their cuts are moved to the same places."""

    def identity(term: DraftTerm) -> tuple[object, ...]:
        bounds = (side.cuts if side.groups is None else side.groups for side in term.ranges)
        return term.columns, term.only, *(own.tobytes() for own in bounds)

    return list({identity(term): term for term in terms}.values())


class Draft(NamedTuple):
    """Lines with their points."""

    points: dict[DraftTerm, np.ndarray]  #: as `DraftTerm.points`
    intercept: np.ndarray
    scores: np.ndarray  #: cases x outputs, as `Backfitting` has them
