"""The engine's answers for a small table from n x n matrices, which need no compiling."""

from collections.abc import Callable, Sequence

import numpy as np

from ...runtime.threads import Threads
from .granulation import NORM_POWERS, REACH
from .space import Space
from .sums import Request, RowMeans, action_costs

#: A table is small up to so many rows, and so many pairs of rows times attributes.
_MOST_ROWS, _MOST_CELLS = 2_500, 50_000_000
_SLAB_CELLS = 1 << 17


class Matrices:
    """See `Engine` for its methods. Sums differ from the kernels' by rounding only."""

    #: The cells that this process may still compare: ten seconds, after which compiling pays.
    allowance = 1.2e9

    def __init__(self, space: Space, request: Request, threads: Threads) -> None:
        self.space, self.threads, self._request = space, threads, request
        self._coords, self._power = space.places(), list(NORM_POWERS.values())[space.metric]
        self._limit = REACH**2 if self._power == 2 else REACH
        self._votes = (space.labels[:, None] == np.arange(space.n_classes)) * space.weights[:, None]
        self._everyone = np.arange(len(space.labels))
        self._last = frozenset[int](), self._everyone, np.zeros((len(space.labels), 1))

    @classmethod
    def suit(cls, space: Space) -> bool:
        n_rows = len(space.labels)
        cells = n_rows * max(n_rows, space.n_classes * 8) * len(space.exact)
        return cls.allowance > 0 and n_rows <= _MOST_ROWS and cells <= _MOST_CELLS

    def sums(self, columns: Sequence[int]) -> np.ndarray:
        rows, distances = self._open(columns)
        return self._summed(rows, self._counts(distances)[None])

    def try_each(self, columns: Sequence[int], candidates: np.ndarray) -> np.ndarray:
        rows, distances = self._open(columns)
        step = _SLAB_CELLS // max(distances.size, 1) + 1
        slabs = (candidates[start : start + step] for start in range(0, len(candidates), step))
        counts = (self._counts(self._farther(distances, rows, some)) for some in slabs)
        return np.concatenate([self._summed(rows, some) for some in counts], axis=1)

    def prepare(self, columns: Sequence[int]) -> None:
        self._open(columns)

    def count(
        self,
        columns: Sequence[int],
        use: Callable[[np.ndarray, np.ndarray], object],
        foes_of: int | None = None,
    ) -> None:
        rows = self._everyone if foes_of is None else np.flatnonzero(self.space.labels == foes_of)
        counts = self._counts(self._under(rows, np.zeros((len(rows), 1)), columns))
        if foes_of is not None:
            counts[:, foes_of] = 0
        use(rows, counts)

    def own_and_foes(self, columns: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        rows = self._everyone
        return self._split(rows, self._counts(self._under(rows, np.zeros((len(rows), 1)), columns)))

    def clashes(self, columns: Sequence[int], among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows, distances = self._open(columns)
        rows, distances = rows[among[rows]], distances[among[rows]]
        return rows, self._foes(rows, distances).argmax(axis=1)

    def _open(self, columns: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows that have a foe, and their distances to all rows."""
        known, rows, distances = self._last
        if not known <= set(columns):
            known, rows, distances = frozenset(), self._everyone, np.zeros((len(self._votes), 1))
        distances = self._under(rows, distances, [c for c in columns if c not in known])
        has_foe = self._foes(rows, distances).any(axis=1)
        self._last = frozenset(columns), rows[has_foe], distances[has_foe]
        return self._last[1:]

    def _foes(self, rows: np.ndarray, distances: np.ndarray) -> np.ndarray:
        labels = self.space.labels
        return np.asarray((distances <= self._limit) & (labels[rows, None] != labels))

    def _under(self, rows: np.ndarray, distances: np.ndarray, columns: Sequence[int]) -> np.ndarray:
        for column in columns:
            distances = self._farther(distances, rows, np.array([column]))[0]
        return np.broadcast_to(distances, (len(rows), len(self._everyone)))

    def _farther(self, distances: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return the distances with each column added. Euclidean ones stay squared."""
        self.threads.pause()
        coords = self._coords[columns]
        gaps = coords[:, rows, None] - coords[:, None, :]
        Matrices.allowance -= gaps.size + 20_000
        (np.square if self._power == 2 else np.abs)(gaps, out=gaps)
        if np.isnan(coords).any():
            np.fmax(gaps, 0, out=gaps)
        return np.asarray((np.maximum if self._power > 2 else np.add)(gaps, distances, out=gaps))

    def _counts(self, distances: np.ndarray) -> np.ndarray:
        return np.asarray((distances <= self._limit).astype(float) @ self._votes)

    def _split(self, rows: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        is_own = self.space.labels[rows, None] == np.arange(self.space.n_classes)
        return (counts * is_own).sum(axis=-1), (counts * ~is_own).sum(axis=-1)

    def _summed(self, rows: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Turn sets x rows x classes into sums."""
        request, (own, foes) = self._request, self._split(rows, counts)
        total, cost = own + foes, np.zeros_like(own)
        outside = own < request.terms()[0] * total
        if request.losses:
            costs = action_costs(counts / total[..., None], *request.losses)
            cost = np.min(costs, axis=0) @ request.stakes
        fields = RowMeans(outside, np.log(total / own), foes, ~outside * foes / total, cost)
        groups = self._votes[rows] if request.by_class else self.space.weights[rows, None]
        return np.asarray(((np.array(fields) * (foes > 0)) @ groups).T.copy())
