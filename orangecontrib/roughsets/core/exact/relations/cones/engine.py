"""The counting engine for an order."""

from collections.abc import Iterator, Sequence

import numpy as np

from ....runtime.threads import Threads
from ..space import APART, Space
from ..sums import SHARE_SLACK, Request, RowMeans
from .bits import Ranks

#: Of a union of classes: at least one, or at most.
SIGNS = 1, -1


class Cones:
    """A row's foes dominate it and have a worse class, or are dominated and have a better one.

    Cones only shrink as attributes are added, so a row that is certain is forgotten for good.
    """

    def __init__(self, space: Space, request: Request, threads: Threads) -> None:
        assert space.directions is not None
        self.space, self.threads, self._by_class = space, threads, request.by_class
        self.ranks = Ranks(
            space.places() / APART, space.directions, space.labels, space.weights, threads
        )
        self._everyone = np.arange(len(space.labels))
        self._sizes = np.bincount(space.labels, space.weights, space.n_classes)
        self._chain = [(frozenset[int](), self._everyone)]

    def allowances(self, sign: int) -> np.ndarray:
        """Return per class the weight that may contradict a certain row of its union."""
        beyond = (self._sizes[::sign].cumsum() - self._sizes[::sign])[::sign]
        return np.asarray(self.space.consistency * beyond * (1 + SHARE_SLACK))

    def doubted(
        self, columns: Sequence[int], sign: int, rows: np.ndarray
    ) -> Iterator[tuple[int, np.ndarray]]:
        """Yield each class but the first, with those of `rows` that its union has and its lower
        approximation lacks."""
        labels, allowed, foes = self.space.labels, self.allowances(sign), np.zeros(len(rows))
        for label in range(self.space.n_classes)[::sign][1:]:
            is_within = sign * (labels[rows] - label) >= 0
            rows, foes = rows[is_within], foes[is_within]
            others, enough = np.flatnonzero(labels == label - sign), allowed[labels[rows]] - foes
            with self.threads.turn():
                foes += self.ranks.weigh(columns, sign, rows, others, enough)
            yield label, rows[foes > allowed[label]]

    def uncertain(self, columns: Sequence[int], rows: np.ndarray) -> np.ndarray:
        """Return those of the rows that the lower approximation of one of their unions lacks."""
        found = np.zeros(len(self._everyone), bool)
        for sign in SIGNS:
            for _, some in self.doubted(columns, sign, rows[~found[rows]]):
                found[some] = True
        return np.flatnonzero(found)

    def conflicts(self, columns: Sequence[int]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield rows, and beside each one that it dominates though its class is worse."""
        labels = self.space.labels
        best_first = (-labels).argsort(kind="stable")
        for label in range(self.space.n_classes - 1):
            better, own = best_first[labels[best_first] > label], np.flatnonzero(labels == label)
            yield from (pair[::-1] for pair in self.ranks.pairs(columns, 1, better, own))

    def sums(self, columns: Sequence[int]) -> np.ndarray:
        return self._summed(self._uncertain(columns), None if columns else self._foes(()))[:, None]

    def try_each(self, columns: Sequence[int], candidates: np.ndarray) -> np.ndarray:
        rows = self._uncertain(columns)
        found = [
            self._summed(self.uncertain([*columns, c], rows), None if columns else self._foes([c]))
            for c in candidates.tolist()
        ]
        return np.stack(found, axis=1)

    def prepare(self, columns: Sequence[int]) -> None:
        self._uncertain(columns)

    def alone(self, columns: Sequence[int]) -> np.ndarray:
        """Return whether each row neither dominates another nor is dominated."""
        rows = self._everyone
        for sign in SIGNS:
            own = self.space.weights[rows] * (1 + SHARE_SLACK)
            with self.threads.turn():
                rows = rows[self.ranks.weigh(columns, sign, rows, self._everyone, own) <= own]
        return np.isin(self._everyone, rows)

    def own_and_foes(self, columns: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Count at most one other row and one foe, and no foe of a row that is certain."""
        is_uncertain = np.isin(self._everyone, self._uncertain(columns))
        return self.space.weights * (2 - self.alone(columns)), self.space.weights * is_uncertain

    def _uncertain(self, columns: Sequence[int]) -> np.ndarray:
        wanted, chain = frozenset(columns), self._chain
        while not chain[-1][0] <= wanted:
            chain.pop()
        if chain[-1][0] != wanted:
            chain.append((wanted, self.uncertain(columns, chain[-1][1])))
        return chain[-1][1]

    def _foes(self, columns: Sequence[int]) -> np.ndarray:
        """Return each row's foes with a worse class, which settle ties between attributes."""
        labels, foes = self.space.labels, np.zeros(len(self._everyone))
        for label in range(self.space.n_classes - 1):
            rows, others = np.flatnonzero(labels > label), np.flatnonzero(labels == label)
            with self.threads.turn():
                foes[rows] += self.ranks.weigh(columns, 1, rows, others, np.full(len(rows), np.inf))
        return foes

    def _summed(self, uncertain: np.ndarray, foes: np.ndarray | None) -> np.ndarray:
        """Return classes (or 1) x fields. `surprise` holds the foes, since ties go by it."""
        labels, weights, n_classes = self.space.labels, self.space.weights, self.space.n_classes
        sums = np.zeros((n_classes, len(RowMeans._fields)))
        sums[:, 0] = np.bincount(labels[uncertain], weights[uncertain], n_classes)
        if foes is not None:
            sums[:, 1] = np.bincount(labels, weights * foes, n_classes)
        return sums if self._by_class else sums.sum(axis=0, keepdims=True)
