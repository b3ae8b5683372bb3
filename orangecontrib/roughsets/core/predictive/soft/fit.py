"""How well a set of attributes predicts rows from the other rows.

Two witnesses are heard: soft neighbors, who see attributes that matter together, and a ridge
regression, which is steadier and sees small differences between similar attributes.
"""

from collections.abc import Iterable

import numpy as np

from ...runtime.lazy import lazy
from ...runtime.threads import Threads
from .cases import Cases
from .neighbors import Soft
from .ridge import Linear

#: The regression's shares of the say, of which the one that predicts best is taken.
_SAYS = (0.25, 0.5, 0.75, 0.95)
#: Sets are judged with weights moved so far toward equal ones, since most learners weigh alike.
_EVEN = 0.5
#: A weight restarts from here, since one of 0 could never grow.
_LEAST = 0.02


def _shares(values: np.ndarray) -> np.ndarray:
    return np.asarray(values / (values.sum() or 1))


class Fit:
    """Some attributes with their learned weights.

    weights: per part of the whole table, so that one fit can start from another's. They are
        improved for so many `steps`.
    """

    def __init__(
        self, cases: Cases, columns: Iterable[int], threads: Threads,
        weights: np.ndarray | None = None, steps: int = 8,
    ) -> None:  # fmt: skip
        self.cases, self.columns, self.threads = cases, np.sort([*columns]), threads
        self.parts = parts = cases.parts(self.columns)
        self.terms = np.flatnonzero(np.isin(cases.term_owners, self.columns, kind="table"))
        self.weights = np.full(cases.cells.shape[1], 2 / len(self.columns) ** 0.5)
        if weights is not None:
            self.weights[:] = weights
        if steps:
            start = np.maximum(self.weights[parts], _LEAST)
            self.weights[parts] = self.soft.learn(start, steps, cases.n_independent)

    @lazy
    def soft(self) -> Soft:
        cases, parts = self.cases, self.parts
        caps = cases.encoding.caps[parts]
        return Soft(cases.cells[:, parts], caps, cases.decision, cases.units, self.threads)

    @lazy
    def linear(self) -> Linear:
        return Linear(self.cases.terms[:, self.terms], self.cases.decision)

    @lazy
    def say(self) -> float:
        """The regression's share of the say."""
        decision, soft = self.cases.decision, self.soft.testimony(self.weights[self.parts])[0]
        linear = decision.said(self.linear.left_out)
        return min(_SAYS, key=lambda say: decision.surprise(soft + say * (linear - soft))[0])

    def _loss(self, weights: np.ndarray, linear: np.ndarray) -> float:
        decision, used = self.cases.decision, weights > 0
        even = weights + _EVEN * used * (weights.sum() / max(used.sum(), 1) - weights)
        soft = self.soft.testimony(even)[0]
        return decision.surprise(soft + self.say * (decision.said(linear) - soft))[0]

    @lazy
    def loss(self) -> float:
        """In nats a row."""
        return self._loss(self.weights[self.parts], self.linear.left_out)

    def needs(self) -> np.ndarray:
        """Return each attribute's share of what the witnesses rely on. It costs next to nothing."""
        cases, m = self.cases, self.cases.n_attributes
        soft = np.bincount(cases.encoding.owners, self.weights * cases.spread, m)[self.columns]
        linear = np.bincount(cases.term_owners[self.terms], self.linear.needs(), m)[self.columns]
        return (1 - self.say) * _shares(soft) + self.say * _shares(linear**0.5)

    @lazy
    def likeness(self) -> np.ndarray:
        """Of each attribute to each other one."""
        return self.cases.likeness(self.columns, self.columns) * (1 - np.eye(len(self.columns)))

    def losses_without(self) -> np.ndarray:
        """Return the loss without each attribute, whose weight goes to the one most like it."""
        losses = []
        owners, term_owners = self.cases.encoding.owners, self.cases.term_owners[self.terms]
        for column, alike in zip(self.columns, self.likeness, strict=True):
            weights = self.weights.copy()
            weights[self.columns[alike.argmax()]] += weights[column] * alike.max() ** 2
            linear = self.linear.left_out_without(np.flatnonzero(term_owners == column))
            losses.append(self._loss((weights * (owners != column))[self.parts], linear))
        return np.array(losses)
