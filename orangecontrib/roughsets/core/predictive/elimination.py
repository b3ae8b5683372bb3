"""What the two ways of eliminating columns have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np

from ..runtime.progress import Progress
from . import constants as c
from .scoring import Gains
from .table import SearchTable


def _nobody() -> np.ndarray:
    return np.empty(0, int)


def put_first(order: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Move some columns to the front. They keep their order, and so do the others."""
    return np.asarray(order[np.argsort(~np.isin(order, columns), kind="stable")])


def descending(columns: np.ndarray, figures: np.ndarray) -> np.ndarray:
    """Sort some columns by figures that are given for all columns."""
    return np.asarray(columns[np.argsort(-figures[columns], kind="stable")])


@dataclass(frozen=True, eq=False)
class Pass:
    """One round: the columns that it weighed on `n_rows` rows, and what it decided about them."""

    columns: np.ndarray
    needs: np.ndarray
    rejected: np.ndarray
    n_rows: int
    accepted: np.ndarray = field(default_factory=_nobody)
    readmitted: np.ndarray = field(default_factory=_nobody)


@dataclass(frozen=True, eq=False)
class Elimination:
    order: np.ndarray  #: the most needed first
    curve: dict[int, Gains]  #: by size, smallest first. Empty if no row can be held out
    proven: np.ndarray  #: per column, whether it beats chance beside those before it
    passes: list[Pass]
    steady: dict[int, np.ndarray]  #: by size, the columns whose place there is no matter of luck
    #: The scores of sets that were chosen without their held-out rows, and so can prove them.
    blind: list[Gains]

    def on_curve(self, columns: np.ndarray) -> Gains | None:
        """Return the score of a set, if the elimination has come through it."""
        is_leading = set(columns) == set(self.order[: len(columns)])
        return self.curve.get(len(columns)) if is_leading else None

    def known_needs(self, columns: np.ndarray) -> np.ndarray | None:
        """Return the needs of a set's columns, if a round has weighed just that set."""
        for one in reversed(self.passes):
            if set(one.columns) == set(columns):
                needs = dict(zip(one.columns, one.needs, strict=True))
                return np.array([needs[column] for column in columns])
        return None


class Eliminator(ABC):
    """Orders a table's columns by rejecting the least needed, so that partners survive together."""

    #: How many sets of columns it has time to judge.
    trials: int

    def __init__(self, table: SearchTable) -> None:
        self.table = table

    @abstractmethod
    def eliminate(self, pool: np.ndarray, progress: Progress) -> Elimination: ...

    def order(self, pool: np.ndarray, progress: Progress) -> np.ndarray:
        """Return the order alone, which may be quicker."""
        return self.eliminate(pool, progress).order

    def tolerance(self, best: float, size: int) -> float:
        """Return how much of the best score a set of this size may give up."""
        return max(min(c.SLACK * best, c.MORE_ERROR * (1 - best)), 0)

    @abstractmethod
    def gains(self, columns: np.ndarray) -> Gains:
        """Score any set on held-out rows."""

    @abstractmethod
    def worth(self, columns: np.ndarray) -> np.ndarray:
        """Return per case what a set gains over guessing, in nats, to compare many sets by."""

    @abstractmethod
    def needs(self, columns: np.ndarray) -> np.ndarray:
        """Return how much a prediction from these columns relies on each."""
