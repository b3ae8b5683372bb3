"""Which attributes tell which rows apart, for the searches that must miss no reduct."""

from collections.abc import Sequence

import numpy as np

from .. import checks
from ..progress import Watch
from ..relations.granulation import REACH, Granulation
from ..relations.space import granulate
from ..relations.start import start_engine
from ..relations.sums import Request
from ..system import DecisionSystem

_PAIRS_COMPARED, _PAIRS_LEARNT = 256, 8


class Discerner:
    """Tells whether attributes keep the positive region, and which pairs of rows they confuse."""

    def __init__(self, system: DecisionSystem, granulation: Granulation, watch: Watch) -> None:
        checks.instance("granulation", granulation, Granulation, "Granulation(radius=0)")
        self.engine = start_engine(granulate(system, granulation), watch, Request(any_foe=True))
        self.columns = list(range(len(system.names)))
        self.positive = self.engine.own_and_foes(self.columns)[1] == 0

    def suffice(self, columns: Sequence[int]) -> bool:
        return not len(self.engine.clashes(columns, self.positive)[0])

    def missed(self, columns: list[int]) -> np.ndarray:
        """Return the smallest sets of discerning attributes among some confused pairs."""
        if not columns:  # a reduct is not empty
            return np.ones((1, len(self.columns)), bool)
        rows, foes = self.engine.clashes(columns, self.positive)
        step, space = len(rows) // _PAIRS_COMPARED + 1, self.engine.space
        rows, foes = rows[::step], foes[::step]
        if space.exact.all():
            discerning = (space.codes[rows] != space.codes[foes])[:, : len(self.columns)]
        else:
            discerning = (np.abs(space.coords[:, rows] - space.coords[:, foes]) > REACH).T
        return np.asarray(discerning[discerning.sum(axis=1).argsort(kind="stable")[:_PAIRS_LEARNT]])

    def indispensable(self, others: list[int], tried: list[int]) -> list[int]:
        """Return those of `tried` that cannot be left out of `others + tried` alone."""
        if self.suffice(others):
            return []
        if len(tried) == 1:
            return tried
        early, late = tried[: len(tried) // 2], tried[len(tried) // 2 :]
        return self.indispensable(others + late, early) + self.indispensable(others + early, late)
