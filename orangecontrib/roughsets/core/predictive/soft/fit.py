"""How well a set of attributes predicts rows from the other rows.

Two models vote: soft neighbors, which see attributes that matter together, and a ridge
regression, which is steadier and sees small differences between similar attributes.
"""

from collections.abc import Iterable

import numpy as np

from ...runtime.lazy import lazy
from ...runtime.threads import Threads
from .. import constants as c
from .cases import Cases
from .neighbors import Soft
from .ridge import LeftOutRidge


def _shares(values: np.ndarray) -> np.ndarray:
    return np.asarray(values / (values.sum() or 1))


class Fit:
    """Some attributes with their learned weights.

    weights: per part of the whole table, so that one fit can start from another's. They are
        improved for so many `steps`.
    """

    def __init__(
        self,
        cases: Cases,
        columns: Iterable[int],
        threads: Threads,
        weights: np.ndarray | None = None,
        steps: int = 8,
    ) -> None:
        self.cases, self.columns, self.threads = cases, np.sort([*columns]), threads
        self.parts = parts = cases.parts(self.columns)
        self.terms = np.flatnonzero(np.isin(cases.term_owners, self.columns, kind="table"))
        self.weights = np.full(cases.cells.shape[1], 2 / len(self.columns) ** 0.5)
        if weights is not None:
            self.weights[:] = weights
        if steps:
            start = np.maximum(self.weights[parts], c.LEAST_WEIGHT)
            self.weights[parts] = self.neighbors.learn(start, steps, cases.n_independent)

    @lazy
    def neighbors(self) -> Soft:
        cases, parts = self.cases, self.parts
        caps = cases.encoding.caps[parts]
        return Soft(cases.cells[:, parts], caps, cases.decision, cases.units, self.threads)

    @lazy
    def ridge(self) -> LeftOutRidge:
        return LeftOutRidge(self.cases.terms[:, self.terms], self.cases.decision)

    @lazy
    def ridge_share(self) -> float:
        """The regression's share of the vote."""
        decision, soft = self.cases.decision, self.neighbors.left_out(self.weights[self.parts])[0]
        linear = decision.said(self.ridge.left_out)
        return min(
            c.RIDGE_SHARES, key=lambda share: decision.log_loss(soft + share * (linear - soft))[0]
        )

    def _loss(self, weights: np.ndarray, linear: np.ndarray) -> float:
        decision, used = self.cases.decision, weights > 0
        even = weights + c.EVENING * used * (weights.sum() / max(used.sum(), 1) - weights)
        soft = self.neighbors.left_out(even)[0]
        return decision.log_loss(soft + self.ridge_share * (decision.said(linear) - soft))[0]

    @lazy
    def loss(self) -> float:
        """In nats a row."""
        return self._loss(self.weights[self.parts], self.ridge.left_out)

    def needs(self) -> np.ndarray:
        """Return each attribute's share of what the two models rely on. It costs next to nothing."""
        cases, m = self.cases, self.cases.n_attributes
        soft = np.bincount(cases.encoding.owners, self.weights * cases.spread, m)[self.columns]
        linear = np.bincount(cases.term_owners[self.terms], self.ridge.needs(), m)[self.columns]
        return (1 - self.ridge_share) * _shares(soft) + self.ridge_share * _shares(linear**0.5)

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
            linear = self.ridge.left_out_without(np.flatnonzero(term_owners == column))
            losses.append(self._loss((weights * (owners != column))[self.parts], linear))
        return np.array(losses)
