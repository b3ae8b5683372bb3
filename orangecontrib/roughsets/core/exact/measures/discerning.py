"""Which attributes tell which rows apart, for the searches that must miss no reduct."""

from collections.abc import Sequence

import numpy as np

from ...data.system import DecisionSystem
from ...runtime.progress import Watch
from ..relations.cones.engine import SIGNS
from ..relations.dominance import Dominance
from ..relations.granulation import REACH, Granulation
from ..relations.space import granulate
from ..relations.start import start_engine
from ..relations.sums import Request
from .unions import cones_of

#: The confused pairs that are compared. The search gets those that the fewest attributes tell
#: apart. Small sets cut the search most, and each one slows its every step.
_PAIRS_COMPARED = 256
_PAIRS_LEARNT = 8


class Discerner:
    """Tells whether attributes keep the positive region, and which pairs of rows they confuse."""

    def __init__(self, system: DecisionSystem, granulation: Granulation, watch: Watch) -> None:
        space = granulate(system, granulation, watch)
        self.engine = start_engine(space, watch, Request(any_foe=True))
        self.columns = list(range(len(system.names)))
        _, foes = self.engine.own_and_foes(self.columns)
        self.positive = foes == 0

    def suffice(self, columns: Sequence[int]) -> bool:
        rows, _ = self.engine.clashes(columns, self.positive)
        return not len(rows)

    def missed(self, columns: list[int]) -> np.ndarray:
        """Return the smallest sets of discerning attributes among some confused pairs."""
        if not columns:  # a reduct is not empty
            return np.ones((1, len(self.columns)), bool)
        rows, foes = self.engine.clashes(columns, self.positive)
        step = len(rows) // _PAIRS_COMPARED + 1
        space = self.engine.space
        rows = rows[::step]
        foes = foes[::step]
        if space.exact.all():
            discerning = (space.codes[rows] != space.codes[foes])[:, : len(self.columns)]
        else:
            discerning = (np.abs(space.coords[:, rows] - space.coords[:, foes]) > REACH).T
        smallest_first = discerning.sum(axis=1).argsort(kind="stable")
        return np.asarray(discerning[smallest_first[:_PAIRS_LEARNT]])

    def indispensable(self, others: list[int], tried: list[int]) -> list[int]:
        """Return those of `tried` that cannot be left out of `others + tried` alone."""
        if self.suffice(others):
            return []
        if len(tried) == 1:
            return tried
        early = tried[: len(tried) // 2]
        late = tried[len(tried) // 2 :]
        return self.indispensable(others + late, early) + self.indispensable(others + early, late)


class _OrderDiscerner(Discerner):
    """The same under an order, where the rows to keep certain are those of the unions."""

    def __init__(self, system: DecisionSystem, order: Dominance, watch: Watch) -> None:
        self._cones = cones_of(system, order, watch)
        self.columns = list(range(len(system.names)))
        everyone = np.arange(len(system.labels))
        self._certain = np.setdiff1d(everyone, self._cones.uncertain(self.columns, everyone))

    def _lost(self, columns: Sequence[int]) -> tuple[int, int, np.ndarray] | None:
        """Return the sign and the class of a union, and some certain rows that it loses."""
        for rows in np.split(self._certain, [_PAIRS_COMPARED]):
            for sign in SIGNS:
                for label, lost in self._cones.doubted(columns, sign, rows):
                    if len(lost):
                        return sign, label, lost
        return None

    def suffice(self, columns: Sequence[int]) -> bool:
        return self._lost(columns) is None

    def missed(self, columns: list[int]) -> np.ndarray:
        """Return for some lost rows a set of attributes, one of which the row needs."""
        if not columns:
            return np.ones((1, len(self.columns)), bool)
        lost = self._lost(columns)
        if lost is None:
            return np.zeros((0, len(self.columns)), bool)
        sign, label, rows = lost
        cones = self._cones
        found = []
        others = np.flatnonzero(sign * (cones.space.labels - label) < 0)
        for row in rows[:_PAIRS_LEARNT]:
            helps = cones.ranks.falls_short(sign, row, others)
            is_foe = ~helps[:, columns].any(axis=1)
            helps = helps[is_foe]
            weights = cones.space.weights[others[is_foe]]
            # Leave out the foes that an attribute parts, while the rest keep the row doubtful.
            for column in (weights @ helps).argsort(kind="stable"):
                stays = ~helps[:, column]
                if weights @ stays > cones.allowances(sign)[label]:
                    helps = helps[stays]
                    weights = weights[stays]
            found.append(helps.any(axis=0))
        return np.unique(found, axis=0)


def discerner_of(system: DecisionSystem, granulation: Granulation, watch: Watch) -> Discerner:
    if isinstance(granulation, Dominance):
        return _OrderDiscerner(system, granulation, watch)
    return Discerner(system, granulation, watch)
