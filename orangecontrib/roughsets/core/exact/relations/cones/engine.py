"""The counting engine for an order."""

from collections.abc import Iterator, Sequence

import numpy as np

from ....runtime.threads import Threads
from ..engine import Engine, NestedSets
from ..space import APART, Space
from ..sums import LOG_LOSS, OUTSIDE, SHARE_SLACK, Request, RowMeans
from .bits import Ranks

#: Of a union of classes: at least one, or at most.
SIGNS = 1, -1


class Cones(Engine):
    """A row's foes dominate it and have a worse class, or are dominated and have a better one.

    Cones only shrink as attributes are added, so a row that is certain is forgotten for good.
    """

    def __init__(self, space: Space, request: Request, threads: Threads) -> None:
        assert space.directions is not None
        self.space = space
        self.threads = threads
        self.ranks = Ranks(
            space.places() / APART, space.directions, space.labels, space.weights, threads
        )
        self._by_class = request.by_class
        self._everyone = np.arange(len(space.labels))
        self._class_weights = np.bincount(space.labels, space.weights, space.n_classes)
        #: Under each set, the rows that are not certain.
        self._sets = NestedSets(self._everyone)

    def allowances(self, sign: int) -> np.ndarray:
        """Return per class the weight that may contradict a certain row of its union."""
        in_order = self._class_weights[::sign]
        outside_union = (in_order.cumsum() - in_order)[::sign]
        return np.asarray(self.space.consistency * outside_union * (1 + SHARE_SLACK))

    def doubted(
        self, columns: Sequence[int], sign: int, rows: np.ndarray
    ) -> Iterator[tuple[int, np.ndarray]]:
        """Yield each class but the first, with those of `rows` that its union has and its lower
        approximation lacks."""
        labels = self.space.labels
        allowed = self.allowances(sign)
        foes = np.zeros(len(rows))
        for label in range(self.space.n_classes)[::sign][1:]:
            is_within = sign * (labels[rows] - label) >= 0
            rows = rows[is_within]
            foes = foes[is_within]
            newly_outside = np.flatnonzero(labels == label - sign)
            enough = allowed[labels[rows]] - foes
            with self.threads.turn():
                foes += self.ranks.weigh(columns, sign, rows, newly_outside, enough)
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
            better = best_first[labels[best_first] > label]
            own = np.flatnonzero(labels == label)
            for dominated, dominating in self.ranks.pairs(columns, 1, better, own):
                yield dominating, dominated

    def sums(self, columns: Sequence[int]) -> np.ndarray:
        foes = None if columns else self._foes(())
        return self._summed(self._uncertain(columns), foes)[:, None]

    def try_each(self, columns: Sequence[int], candidates: np.ndarray) -> np.ndarray:
        rows = self._uncertain(columns)
        found = []
        for candidate in candidates.tolist():
            foes = None if columns else self._foes([candidate])
            found.append(self._summed(self.uncertain([*columns, candidate], rows), foes))
        return np.stack(found, axis=1)

    def prepare(self, columns: Sequence[int]) -> None:
        self._uncertain(columns)

    def alone(self, columns: Sequence[int]) -> np.ndarray:
        """Return whether each row neither dominates another nor is dominated."""
        rows = self._everyone
        for sign in SIGNS:
            own = self.space.weights[rows] * (1 + SHARE_SLACK)
            with self.threads.turn():
                in_cone = self.ranks.weigh(columns, sign, rows, self._everyone, own)
            rows = rows[in_cone <= own]
        return np.isin(self._everyone, rows)

    def own_and_foes(self, columns: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Count at most one other row and one foe, and no foe of a row that is certain."""
        weights = self.space.weights
        is_uncertain = np.isin(self._everyone, self._uncertain(columns))
        own = np.where(self.alone(columns), weights, 2 * weights)
        return own, np.where(is_uncertain, weights, 0.0)

    def _uncertain(self, columns: Sequence[int]) -> np.ndarray:
        rows, lacking = self._sets.closest(columns)
        if lacking:
            rows = self.uncertain(columns, rows)
            self._sets.add(columns, rows)
        return rows

    def _foes(self, columns: Sequence[int]) -> np.ndarray:
        """Return each row's foes with a worse class, which settle ties between attributes."""
        labels = self.space.labels
        foes = np.zeros(len(labels))
        for label in range(self.space.n_classes - 1):
            rows = np.flatnonzero(labels > label)
            others = np.flatnonzero(labels == label)
            with self.threads.turn():
                foes[rows] += self.ranks.weigh(columns, 1, rows, others, np.full(len(rows), np.inf))
        return foes

    def _summed(self, uncertain: np.ndarray, foes: np.ndarray | None) -> np.ndarray:
        """Return classes (or 1) x fields. `log_loss` holds the foes, since ties go by it."""
        space = self.space
        sums = np.zeros((space.n_classes, len(RowMeans._fields)))
        labels = space.labels[uncertain]
        sums[:, OUTSIDE] = np.bincount(labels, space.weights[uncertain], space.n_classes)
        if foes is not None:
            sums[:, LOG_LOSS] = np.bincount(space.labels, space.weights * foes, space.n_classes)
        return sums if self._by_class else sums.sum(axis=0, keepdims=True)
