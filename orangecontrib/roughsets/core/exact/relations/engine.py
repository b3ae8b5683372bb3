"""What a counting engine is asked. `start.py` says which engine answers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

import numpy as np

from ...runtime.threads import Threads
from .space import Space

Known = TypeVar("Known")
#: Takes some rows, and their neighbors' weights as rows x classes.
CountsUser = Callable[[np.ndarray, np.ndarray], object]
#: Takes candidates, and batches of rows. Returns `try_each`'s sums over each batch's rows.
BatchScorer = Callable[[np.ndarray, Sequence[np.ndarray]], np.ndarray]


class Engine(ABC):
    """Answers with the sums behind `RowMeans`: classes (or 1) x attribute sets x fields."""

    space: Space
    threads: Threads

    @abstractmethod
    def sums(self, columns: Sequence[int]) -> np.ndarray:
        """Return the sums under one set of attributes."""

    @abstractmethod
    def try_each(self, columns: Sequence[int], candidates: np.ndarray) -> np.ndarray:
        """Return the sums under `columns` plus one candidate, for each candidate.

        With no `columns`, all fields are filled in whatever was requested.
        """

    def batch_scorer(self, columns: Sequence[int], n_candidates: int) -> BatchScorer | None:
        """Return `try_each` for some of the rows, or None if all rows take hardly longer."""
        return None

    @abstractmethod
    def prepare(self, columns: Sequence[int]) -> None:
        """Announce questions about several supersets of `columns`."""

    @abstractmethod
    def own_and_foes(self, columns: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Return per row the weight of its neighbors of its own class, and of the others."""


class NeighborEngine(Engine):
    """For blocks and balls, where two rows are neighbors or not, and each of the other."""

    @abstractmethod
    def count(self, columns: Sequence[int], use: CountsUser, foes_of: int | None = None) -> None:
        """Pass `use` some rows and their neighbors' weights by class, until all rows are done.

        It is called from several threads. With `foes_of`, only that class's foes are counted.
        """

    @abstractmethod
    def clashes(self, columns: Sequence[int], among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return rows out of a mask that have a foe, at least one if any has, and a foe of each."""


class NestedSets(Generic[Known]):
    """Ever larger sets of attributes, each with what is known about the neighbors under it.

    Neighborhoods only shrink as attributes are added, so a question starts from the largest of
    these sets that lies within the one asked about.
    """

    def __init__(self, without_attributes: Known) -> None:
        self.links: list[tuple[frozenset[int], Known]] = [(frozenset(), without_attributes)]

    def closest(self, columns: Sequence[int]) -> tuple[Known, list[int]]:
        """Return what is known under that set, and the columns that it lacks. Larger sets go."""
        wanted = frozenset(columns)
        while not self.links[-1][0] <= wanted:
            self.links.pop()
        within, known = self.links[-1]
        return known, [column for column in columns if column not in within]

    def add(self, columns: Sequence[int], known: Known) -> None:
        self.links.append((frozenset(columns), known))
