"""All that a search sees of a table: the values of sets of attributes. Greater is better."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from .measure import Measure

Columns = Sequence[int]
#: A sample's rows are dealt into this many batches, whose spread gives the standard errors.
BATCHES = 32
#: Takes candidates and the size of a sample. Returns their values as batches x criteria x
#: candidates. The first criterion is the overall value; each class's gain follows, if asked for.
SampledValues = Callable[[np.ndarray, int], np.ndarray]


class Objective(ABC):
    n_attributes: int
    n_rows: int
    slack: float  #: values closer than this are equal
    monotone: bool  #: whether the value never falls as attributes are added

    @abstractmethod
    def value(self, columns: Columns) -> float: ...

    @abstractmethod
    def with_each(self, columns: Columns, candidates: np.ndarray) -> np.ndarray:
        """Return the value of `columns` plus one candidate, for each candidate."""

    def sampled(self, columns: Columns, n_candidates: int) -> SampledValues | None:
        """Return `with_each` on samples of the rows, or None where that would save no time."""
        return None

    def without_each(self, columns: list[int], members: Columns) -> Iterator[tuple[int, float]]:
        """Yield some members, last first, each with the value of `columns` without it.

        The caller may take members out of `columns` as it goes. Halving lets `expect` share the
        work on the others: k log k refinements in place of k * k.
        """
        others = [column for column in columns if column not in members]
        if len(members) == 1:
            yield members[0], self.value(others)
        elif members:
            self.expect(others)
            yield from self.without_each(columns, members[len(members) // 2 :])
            yield from self.without_each(columns, members[: len(members) // 2])

    @abstractmethod
    def expect(self, columns: Columns) -> None:
        """Announce questions about several supersets of `columns`."""

    @abstractmethod
    def gains_by_class(self, columns: Columns, candidates: np.ndarray) -> np.ndarray:
        """Return what each candidate adds to the mean score of each class's rows."""

    @abstractmethod
    def alone(self, candidates: np.ndarray) -> np.ndarray:
        """Return what settles ties: each candidate's worth as a set of one."""

    @abstractmethod
    def under(self, measure: Measure) -> "Objective":
        """Return another measure's objective over the same neighbors."""

    def reaches(self, value: float, goal: float) -> bool:
        return value >= goal - self.slack

    def best(self, candidates: np.ndarray, merits: np.ndarray) -> int:
        """Return the index of the greatest merit. Ties go by `alone`, then to the earlier."""
        tied = (merits >= merits.max() - self.slack).nonzero()[0]
        if len(tied) > 1:
            worth = self.alone(candidates[tied])
            tied = tied[worth >= worth.max() - Measure._slack]
        return int(tied[0])
