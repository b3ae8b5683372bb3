"""What every search has: the selection that it works on, and one method."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ....stored import stored
from ...runtime.progress import Watch
from ..measures.measure import Measure
from ..measures.objective import Objective

#: Picks the candidates that one round may look at. Ensembles draw them at random.
Draw = Callable[[np.ndarray], np.ndarray]


@stored("round", version=2)
@dataclass(frozen=True, eq=False)
class Round:
    evaluated: np.ndarray  #: the candidates, in column order
    gains: np.ndarray
    accepted: int | np.ndarray
    rejected: np.ndarray  #: those of them that were rejected in this round
    readmitted: np.ndarray  #: those of them that had been rejected before
    #: With sampled rounds, the rows on which each was settled. A sample's gains are estimates.
    rows: np.ndarray | None = None


@dataclass(eq=False)
class Selection:
    """How far a search has come."""

    objective: Objective
    chosen: list[int]
    limit: int  #: the most attributes to choose
    draw: Draw
    watch: Watch
    goal: float = 1.0  #: the value that pruning must preserve
    stop_reason: str = "exhausted"
    evaluations: int = 0
    rounds: list[Round] = field(default_factory=list)

    def candidates(self) -> np.ndarray:
        return np.delete(np.arange(self.objective.n_attributes), self.chosen)

    def accept(self, column: int) -> float:
        """Add a candidate, report progress, and return the new value."""
        self.chosen.append(int(column))
        # The length is not known beforehand, so the bar slows down. Pruning gets the rest.
        self.watch(0.85 * len(self.chosen) / (len(self.chosen) + 3))
        return self.objective.value(self.chosen)


class Search(ABC):
    """A subclass is a dataclass. Its fields are the settings that it reads, by their names."""

    @staticmethod
    def serves(measure: Measure) -> bool:
        """Claim a measure. Those that no search claims get the forward search."""
        return False

    @abstractmethod
    def extend(self, selection: Selection, objective: Objective) -> None:
        """Add attributes, and set the goal and the reason for stopping."""
