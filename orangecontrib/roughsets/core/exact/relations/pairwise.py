"""The engine for small tables: NumPy on a list of all neighbor pairs, so nothing is compiled."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from ...runtime.threads import Threads
from .engine import CountsUser, NeighborEngine, NestedSets
from .granulation import NORM_POWERS, REACH
from .space import Space
from .sums import Request, RowMeans, action_costs

#: The pairs times candidates whose gaps are computed at once: few enough to stay in the cache.
_SLAB_CELLS = 1 << 17


class DistinctRows(NamedTuple):
    """Rows that are equal in all attributes and in class count as one, of their total weight."""

    coords: np.ndarray  #: attributes x distinct rows
    originals: np.ndarray  #: per distinct row, the first of the table's rows that it stands for
    of_row: np.ndarray  #: per row of the table, its distinct row


def distinct_rows(space: Space) -> DistinctRows:
    coords = space.places()
    cells = np.column_stack([coords.T, space.labels]).copy(order="C")
    whole_rows = cells.view(f"V{cells.shape[1] * cells.itemsize}").ravel()
    _, originals, of_row = np.unique(whole_rows, return_index=True, return_inverse=True)
    return DistinctRows(coords.take(originals, axis=1), originals, of_row)


class _Pairs(NamedTuple):
    """The pairs of distinct rows that are neighbors, each pair once."""

    first: np.ndarray
    second: np.ndarray
    room: np.ndarray  #: the distance that further attributes may add. Euclidean ones are squared


class PairwiseEngine(NeighborEngine):
    """Its sums differ from the kernels' by rounding only."""

    def __init__(
        self, space: Space, rows: DistinctRows, request: Request, threads: Threads
    ) -> None:
        self.space = space
        self.threads = threads
        self._rows = rows
        self._request = request
        self._power = list(NORM_POWERS.values())[space.metric]
        self._labels = space.labels[rows.originals]
        self._weights = np.bincount(rows.of_row, space.weights)
        self._is_own = self._labels[:, None] == np.arange(space.n_classes)
        self._votes = self._is_own * self._weights[:, None]  #: rows x classes

        first, second = np.triu_indices(len(self._labels), k=1)
        room = np.full(len(first), REACH**2 if self._power == 2 else REACH)
        self._sets = NestedSets(_Pairs(first, second, room))

    def sums(self, columns: Sequence[int]) -> np.ndarray:
        return self._summed(self._counts(columns)[:, :, None])

    def try_each(self, columns: Sequence[int], candidates: np.ndarray) -> np.ndarray:
        pairs = self._pairs(columns)
        cells = self._rows.coords[candidates].T.copy()
        n_rows, n_classes = self._votes.shape
        counts = np.zeros((n_rows * n_classes, len(candidates)))
        step = max(_SLAB_CELLS // max(len(candidates), 1), n_rows * n_classes)
        for start in range(0, len(pairs.first), step):
            self.threads.pause()
            first, second, room = (part[start : start + step] for part in pairs)
            stay = self._gaps(cells, first, second)
            np.less_equal(stay, room[:, None], out=stay)
            counts += self._ballots(first, second) @ stay
        counts = counts.reshape(n_rows, n_classes, len(candidates))
        return self._summed(counts + self._votes[:, :, None])

    def prepare(self, columns: Sequence[int]) -> None:
        self._pairs(columns)

    def count(self, columns: Sequence[int], use: CountsUser, foes_of: int | None = None) -> None:
        counts = self._counts(columns)[self._rows.of_row]
        rows = np.arange(len(counts))
        if foes_of is not None:
            rows = rows[self.space.labels == foes_of]
            counts[:, foes_of] = 0
        use(rows, counts[rows])

    def own_and_foes(self, columns: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        own, foes = self._own_and_foes(self._counts(columns)[:, :, None])
        return own[self._rows.of_row, 0], foes[self._rows.of_row, 0]

    def clashes(self, columns: Sequence[int], among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        first, second, _ = self._pairs(columns)
        are_foes = self._labels[first] != self._labels[second]
        foe = np.full(len(self._labels), -1)
        foe[first[are_foes]] = second[are_foes]
        foe[second[are_foes]] = first[are_foes]
        rows = np.flatnonzero((foe >= 0) & among[self._rows.originals])
        return self._rows.originals[rows], self._rows.originals[foe[rows]]

    def relation(self, columns: Sequence[int]) -> np.ndarray:
        """Return rows x rows: whether they are neighbors."""
        first, second, _ = self._pairs(columns)
        related = np.eye(len(self._labels), dtype=bool)
        related[first, second] = True
        related[second, first] = True
        return related[np.ix_(self._rows.of_row, self._rows.of_row)]

    def _pairs(self, columns: Sequence[int]) -> _Pairs:
        self.threads.pause()
        pairs, lacking = self._sets.closest(columns)
        for column in lacking:
            gaps = self._gaps(self._rows.coords[column], pairs.first, pairs.second)
            stay = np.flatnonzero(gaps <= pairs.room)
            room = pairs.room if self._power == np.inf else pairs.room - gaps
            pairs = _Pairs(pairs.first.take(stay), pairs.second.take(stay), room.take(stay))
        if lacking:
            self._sets.add(columns, pairs)
        return pairs

    def _gaps(self, cells: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Return what attributes add to the distance of each pair. A NaN cell adds nothing."""
        gaps = cells.take(first, axis=0)
        gaps -= cells.take(second, axis=0)
        if self._power == 2:
            np.square(gaps, out=gaps)
        else:
            np.abs(gaps, out=gaps)
        if np.isnan(cells).any():
            np.fmax(gaps, 0, out=gaps)
        return gaps

    def _votes_across(self, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the cells of rows x classes that each pair adds to, and the weights that it adds.

        In a pair, either row gains the weight of the other, under the other's class.
        """
        voters = np.column_stack([second, first]).ravel()
        receivers = np.column_stack([first, second]).ravel()
        cells = receivers * self.space.n_classes + self._labels.take(voters)
        return cells, self._weights.take(voters)

    def _ballots(self, first: np.ndarray, second: np.ndarray) -> csc_array:
        """Return those votes as a matrix of (rows x classes) x pairs."""
        cells, weights = self._votes_across(first, second)
        starts = np.arange(0, len(cells) + 1, 2)
        return csc_array((weights, cells, starts), shape=(self._votes.size, len(first)))

    def _counts(self, columns: Sequence[int]) -> np.ndarray:
        """Return the weight of each row's neighbors, itself included: rows x classes."""
        if not len(columns):
            return np.tile(self._votes.sum(axis=0), (len(self._votes), 1))
        first, second, _ = self._pairs(columns)
        others = np.bincount(*self._votes_across(first, second), minlength=self._votes.size)
        return np.asarray(self._votes + others.reshape(self._votes.shape))

    def _own_and_foes(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Turn rows x classes x sets into two arrays of rows x sets."""
        own = counts[np.arange(len(counts)), self._labels]
        foes = np.einsum("rcs,rc->rs", counts, 1.0 - self._is_own)
        return own, foes

    def _summed(self, counts: np.ndarray) -> np.ndarray:
        """Turn rows x classes x sets into sums."""
        request = self._request
        own, foes = self._own_and_foes(counts)
        total = own + foes
        outside = own < request.terms()[0] * total
        cost = np.zeros_like(own)
        if request.losses:
            costs = action_costs(counts / total[:, None], *request.losses)
            cost = np.einsum("rcs,c->rs", np.min(costs, axis=0), request.stakes)
        by_row = RowMeans(outside, np.log(total / own), foes, ~outside * foes / total, cost)
        groups = self._votes if request.by_class else self._weights[:, None]
        sums = groups.T @ (np.array(by_row) * (foes > 0))  # fields x groups x sets
        return np.ascontiguousarray(sums.transpose(1, 2, 0))
