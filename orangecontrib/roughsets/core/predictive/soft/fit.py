"""How well a set of attributes predicts rows from the other rows.

Two models vote: soft neighbors, which see attributes that matter together, and a ridge
regression, which is steadier and sees small differences between similar attributes.
"""

from collections.abc import Iterable

import numpy as np

from ...data.system import DecisionSystem
from ...runtime.lazy import lazy
from ...runtime.threads import Threads
from .cases import Cases, affordable
from .neighbors import SoftNeighbors
from .ridge import LeftOutRidge

#: The regression's shares of the vote, of which the one that predicts best is taken.
RIDGE_SHARES = (0.25, 0.5, 0.75, 0.95)
#: Sets are scored with weights moved halfway toward equal ones, since most learners weigh alike.
EVENING = 0.5
#: A weight restarts from here, since one of 0 could never grow.
LEAST_WEIGHT = 0.02
#: A column whose weight has fallen to 0 gets a radius of a thousand deviations.
NO_WEIGHT = 1e-3


def _shares(values: np.ndarray) -> np.ndarray:
    return np.asarray(values / (values.sum() or 1))


class Fit:
    """Some attributes with their learned weights.

    weights: per part of the whole table, so that one fit can start from another's. They are
        improved by `steps` of L-BFGS.
    """

    def __init__(
        self,
        cases: Cases,
        columns: Iterable[int],
        threads: Threads,
        weights: np.ndarray | None = None,
        steps: int = 8,
    ) -> None:
        self.cases = cases
        self.columns = np.sort([*columns])
        self.threads = threads
        self.parts = cases.parts(self.columns)
        self.terms = np.flatnonzero(np.isin(cases.term_owners, self.columns, kind="table"))
        # Distances then spread by about 2, however many columns add to them.
        self.weights = np.full(cases.cells.shape[1], 2 / len(self.columns) ** 0.5)
        if weights is not None:
            self.weights[:] = weights
        if steps:
            start = np.maximum(self.weights[self.parts], LEAST_WEIGHT)
            self.weights[self.parts] = self.neighbors.learn(start, steps, cases.n_independent)

    @classmethod
    def of(cls, system: DecisionSystem, units: np.ndarray, threads: Threads) -> "Fit":
        """Fit all attributes of a table, on as many rows as there is time for."""
        n_columns = len(system.names)
        return cls(affordable(Cases.of(system, units), n_columns), range(n_columns), threads)

    @lazy
    def neighbors(self) -> SoftNeighbors:
        cases, parts = self.cases, self.parts
        caps = cases.encoding.caps[parts]
        return SoftNeighbors(cases.cells[:, parts], caps, cases.decision, cases.units, self.threads)

    @lazy
    def ridge(self) -> LeftOutRidge:
        return LeftOutRidge(self.cases.terms[:, self.terms], self.cases.decision)

    @lazy
    def ridge_share(self) -> float:
        """The regression's share of the vote."""
        decision = self.cases.decision
        soft = self.neighbors.left_out(self.weights[self.parts])[0]
        linear = decision.judged_part(self.ridge.left_out)
        losses = [decision.log_loss(soft + share * (linear - soft))[0] for share in RIDGE_SHARES]
        return RIDGE_SHARES[np.argmin(losses)]

    def _loss(self, weights: np.ndarray, linear: np.ndarray) -> float:
        decision = self.cases.decision
        is_used = weights > 0
        mean_weight = weights.sum() / max(is_used.sum(), 1)
        evened = weights + EVENING * is_used * (mean_weight - weights)
        soft = self.neighbors.left_out(evened)[0]
        mixed = soft + self.ridge_share * (decision.judged_part(linear) - soft)
        return decision.log_loss(mixed)[0]

    @lazy
    def loss(self) -> float:
        """In nats a row."""
        return self._loss(self.weights[self.parts], self.ridge.left_out)

    def needs(self) -> np.ndarray:
        """Return each attribute's share of what the two models rely on. It needs no new fit."""
        cases = self.cases
        m = cases.n_attributes
        soft = np.bincount(cases.encoding.owners, self.weights * cases.spread, m)[self.columns]
        linear = np.bincount(cases.term_owners[self.terms], self.ridge.needs(), m)[self.columns]
        return (1 - self.ridge_share) * _shares(soft) + self.ridge_share * _shares(linear**0.5)

    @property
    def radii(self) -> np.ndarray:
        """Per attribute, the difference at which a vote falls to 37%. Categories differ by 1."""
        encoding = self.cases.encoding
        units = np.where(encoding.levels > 0, 1, encoding.unit)[self.columns]
        return np.asarray(units / np.maximum(self.weights[self.columns], NO_WEIGHT))

    def losses_without(self, likeness: np.ndarray) -> np.ndarray:
        """Return the loss without each attribute, whose weight goes to the one most like it."""
        losses = []
        owners = self.cases.encoding.owners
        term_owners = self.cases.term_owners[self.terms]
        for column, alike in zip(self.columns, likeness, strict=True):
            weights = self.weights.copy()
            weights[self.columns[alike.argmax()]] += weights[column] * alike.max() ** 2
            linear = self.ridge.left_out_without(np.flatnonzero(term_owners == column))
            losses.append(self._loss((weights * (owners != column))[self.parts], linear))
        return np.array(losses)
