"""The rounds of a three-way search, as a grid and as a Table."""

from collections.abc import Iterable, Sequence

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from ....core.results.selection import SelectionResult
from .grid import Grid, Mark
from .text import BLUE, ORANGE

STATES = ("accepted", "deferred", "rejected")
ACCEPTED, DEFERRED, REJECTED = range(3)

_PALE_BLUE, _PALE_ORANGE, _PALE_GRAY = "#B5D7EC", "#FBE3AE", "#E4E4E4"
#: By state: in a round that did not evaluate it, that did, and that readmitted it.
_MARKS = [
    *(Mark(_PALE_BLUE), Mark(_PALE_ORANGE, "•"), Mark(_PALE_GRAY)),
    *(Mark(BLUE, "✔", "white"), Mark(_PALE_ORANGE, "•"), Mark("#BDBDBD", "✕")),
    *(Mark(BLUE, "↺✔", "white"), Mark(ORANGE, "↺•"), Mark("#BDBDBD", "↺✕")),
]
LEGEND = "✔ accepted    • deferred: tried again next round    ✕ rejected: skipped    ↺ readmitted"


class Rounds:
    """Arrays of attributes x rounds. Accepted attributes come first, then the longest deferred."""

    def __init__(self, reduct: SelectionResult, keep: Iterable[str], names: Sequence[str]) -> None:
        rounds = reduct.rounds
        kept = set(keep)
        self._figure = "Gain {:+.2%}"
        state = np.array([ACCEPTED if name in kept else REJECTED for name in names])
        for played in rounds:  # those never kept are in no round
            state[played.evaluated] = DEFERRED
        states = np.empty((len(names), len(rounds)), np.int8)
        gains, readmitted = np.full(states.shape, np.nan), np.zeros(states.shape, bool)
        for i, played in enumerate(rounds):
            state[played.readmitted], state[played.rejected] = DEFERRED, REJECTED
            state[played.accepted] = ACCEPTED
            states[:, i], gains[played.evaluated, i] = state, played.gains
            readmitted[played.readmitted, i] = True
        best = np.fmax.reduce(gains, axis=1, initial=-np.inf)
        order = np.lexsort((-best, -(states == DEFERRED).sum(1), -(states == ACCEPTED).sum(1)))
        self.names = [names[i] for i in order]
        self.states, self.gains, self.readmitted = states[order], gains[order], readmitted[order]
        accepted = {name for name, now in zip(names, state, strict=True) if now == ACCEPTED}
        self._remarks = dict.fromkeys(accepted.difference(reduct.names), "(dropped) ")

        self.evaluations = sum(len(played.evaluated) for played in rounds)
        #: What a plain search evaluates in as many rounds.
        self.plain_evaluations = sum(len(names) - len(kept) - i for i in range(len(rounds)))

    def grid(self) -> Grid:
        cells = self.states + 3 * (~np.isnan(self.gains)).astype(int) + 3 * self.readmitted
        labels = [self._remarks.get(name, "") + name for name in self.names]
        tried = (~np.isnan(self.gains)).sum(axis=0)
        titles = [f"Round {i}\n{count:,} tried" for i, count in enumerate(tried, start=1)]
        if len(titles) > 8:
            titles = [f"{i}\n({count})" for i, count in enumerate(tried, start=1)]
        return Grid(cells, _MARKS, labels, titles, self._hint)

    def _hint(self, row: int, column: int) -> str:
        gain = self.gains[row, column]
        return (
            f"{self.names[row]}\nRound {column + 1}: "
            f"{'readmitted, then ' * int(self.readmitted[row, column])}"
            f"{STATES[self.states[row, column]]}\n"
            + ("Not evaluated" if np.isnan(gain) else self._figure.format(gain))
        )

    def table(self) -> Table:
        """Return a row for each attribute, with its state, gain and readmission in each round."""
        variables = [
            variable
            for i in range(1, self.states.shape[1] + 1)
            for variable in (
                DiscreteVariable(f"Round {i}", STATES),
                ContinuousVariable(f"Gain {i}", 4),
                DiscreteVariable(f"Readmitted {i}", ("no", "yes")),
            )
        ]
        values = np.dstack([self.states, self.gains, self.readmitted]).reshape(len(self.names), -1)
        domain = Domain(variables, metas=[StringVariable("Attribute")])
        table = Table.from_numpy(domain, values, metas=np.array(self.names, object)[:, None])
        table.name = "Rounds"
        return table
