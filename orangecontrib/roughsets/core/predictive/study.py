"""The rows that a search for prediction works on, in every form that it needs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..data.system import DecisionSystem
from ..evaluation.splits import holdouts, sample_rows
from ..evaluation.units import units_of
from ..runtime.lazy import lazy
from ..runtime.threads import Threads
from .panel import Panel
from .soft.cases import Cases, as_decided
from .soft.evidence import evidence

#: Fits a user's learner on some of the caller's rows and attributes, and predicts other rows.
Learn = Callable[[np.ndarray, np.ndarray, Sequence[str]], np.ndarray]

FOLDS = 3
#: A table of more than twice the first of these is studied in samples of so many rows.
SAMPLES = (1_500, 3_000, 6_000)


def samples(system: DecisionSystem, random: np.random.Generator) -> Iterator[DecisionSystem]:
    """Yield growing samples. Rare classes get a larger share of them than they have."""
    n = len(system.labels)
    for size in [n] if n <= 2 * SAMPLES[0] else SAMPLES:
        yield system.subset(sample_rows(system.labels, size, random, size)) if size < n else system


@dataclass(frozen=True, eq=False)
class Study:
    system: DecisionSystem
    pool: np.ndarray  #: the attributes that may be chosen
    keep: tuple[int, ...]  #: those that must be
    learn: Learn | None
    random: np.random.Generator
    threads: Threads

    @lazy
    def cases(self) -> Cases:
        return Cases.of(self.system, units_of(self.system))

    @lazy
    def evidence(self) -> tuple[np.ndarray, float]:
        return evidence(self.cases)

    @lazy
    def panel(self) -> Panel | None:
        splits = [s for s in holdouts(self.system, FOLDS, self.random) if len(s[0]) > 2]
        return Panel(self.cases, splits, self.learn and self._outsider) if splits else None

    def _outsider(self, train: np.ndarray, test: np.ndarray, columns: np.ndarray) -> np.ndarray:
        assert self.learn
        system, rows = self.system, self.system.row_ids
        return as_decided(system, self.learn(rows[train], rows[test], system.named(columns)))
