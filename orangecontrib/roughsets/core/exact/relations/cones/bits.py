"""Who dominates whom, as bits: a slab of rows at a time, so never n x n.

Under one attribute, the rows of a slab that are at least as good as any given row are the first so
many in their sorted order. So each attribute costs a row one look-up of bits, and one AND.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ....runtime.threads import Threads

#: The rows that one row's bits stand for. Their table of prefixes, 128 kB, stays in the cache.
_SLAB = 1024
#: The rows that share one such table, which takes 2 MB of bits...
_ROWS_AT_ONCE = 16_384
#: ...and those of them whose bits are handled in one step, to stay in the cache too.
_IN_CACHE = 1024
#: The ratio of ranks to rows from which bisection beats a table over all ranks.
_RANKS_PER_ROW = 20
_BITS_OF_BYTES = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")


def _words(n_bits: int) -> int:
    return math.ceil(n_bits / 64)


class Ranks:
    """ranks: attributes x rows, whole numbers from 0, or NaN. directions: 1, -1, or 0 for none.

    `labels` and `weights` are those of the first rows, which are the only ones to be counted.
    """

    def __init__(
        self,
        ranks: np.ndarray,
        directions: np.ndarray,
        labels: np.ndarray,
        weights: np.ndarray,
        threads: Threads,
    ) -> None:
        self._ranks = np.nan_to_num(ranks, nan=-1).astype(np.int32, order="C")
        self._n_ranks = self._ranks.max(axis=1) + 1
        self._directions = directions
        self._weights = weights
        self._threads = threads

        # An attribute counts in `_scores` by how it rises with the class. Integers add exactly.
        spans = self._n_ranks.clip(1)
        rises = directions * (self._ranks[:, : len(labels)] @ (labels - labels.mean())) / spans
        importances = (rises / (abs(rises).max() or 1)).clip(0.01) * abs(directions)
        self._points_per_rank = np.ceil(importances * 2**24 / spans).astype(np.int64)

    def weigh(
        self,
        columns: Sequence[int],
        sign: int,
        rows: np.ndarray,
        others: np.ndarray,
        enough: np.ndarray,
    ) -> np.ndarray:
        """Return per row the weight of the others that dominate it, or at sign -1 are dominated.

        A row's count may stop once it is above `enough`.
        """
        needed = self._scores(columns, sign, rows, missing=-1)
        scores = self._scores(columns, sign, others, missing=1)
        best_first = (-scores).argsort()
        sums = np.zeros(len(rows))
        active = np.arange(len(rows))
        for start in range(0, len(others), _SLAB):
            best_left = scores[best_first[start]]
            active = active[(sums[active] <= enough[active]) & (needed[active] <= best_left)]
            if not len(active):
                break
            slab = others[best_first[start : start + _SLAB]]
            for part, bits in self._dominating(columns, sign, rows[active], slab):
                sums[active[part]] += _weight_of(bits, self._weights[slab])
        return sums

    def pairs(
        self, columns: Sequence[int], sign: int, rows: np.ndarray, others: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield rows, and beside each one of the others that `weigh` would count for it."""
        for start in range(0, len(others), _SLAB):
            slab = others[start : start + _SLAB]
            for part, bits in self._dominating(columns, sign, rows, slab):
                some = np.flatnonzero(bits.any(axis=1))
                for few in np.array_split(some, len(some) // _IN_CACHE + 1):
                    flags = np.unpackbits(bits[few].view(np.uint8), axis=1, bitorder="little")
                    at, other = flags.nonzero()
                    yield rows[part][few[at]], slab[other]

    def falls_short(self, sign: int, row: int, others: np.ndarray) -> np.ndarray:
        """Return others x attributes: whether the attribute keeps the other from dominating."""
        own = self._ranks[:, row]
        theirs = self._ranks[:, others].T
        is_worse = sign * self._directions * (theirs - own) < 0
        is_unlike = (self._directions == 0) & (theirs != own)
        return np.asarray((is_worse | is_unlike) & (own >= 0) & (theirs >= 0))

    def _scores(
        self, columns: Sequence[int], sign: int, rows: np.ndarray, missing: int
    ) -> np.ndarray:
        """Return sums that are no lower in a row that dominates.

        They follow the class, so that few rows of a worse one need to be compared at all.
        missing: 1 to take a missing cell for the best, -1 for the worst.
        """
        scores = np.zeros(len(rows), np.int64)
        for column in columns:
            ranks = self._ranks[column].take(rows)
            side = sign * self._directions[column]
            merits = np.where(ranks < 0, missing * self._n_ranks[column], side * ranks)
            scores += self._points_per_rank[column] * merits
        return scores

    def _dominating(
        self, columns: Sequence[int], sign: int, rows: np.ndarray, slab: np.ndarray
    ) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield parts of the rows, each row with a bit for every row of the slab."""
        in_slab = np.arange(64 * _words(len(slab))) < len(slab)
        everyone = np.packbits(in_slab, bitorder="little").view(np.uint64)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            bits = np.tile(everyone, (len(rows[part]), 1))
            for column, side in self._sides(columns, sign):
                self._threads.pause()
                prefixes, counts = self._lookup(column, side, rows[part], slab)
                for at in range(0, len(bits), _IN_CACHE):
                    bits[at : at + _IN_CACHE] &= prefixes.take(counts[at : at + _IN_CACHE], axis=0)
            yield part, bits

    def _sides(self, columns: Sequence[int], sign: int) -> Iterator[tuple[int, int]]:
        """Without a direction a value must be equal: at least as great, and at least as small."""
        for column in columns:
            if self._directions[column]:
                yield column, sign * self._directions[column]
            else:
                yield column, 1
                yield column, -1

    def _lookup(
        self, column: int, side: int, rows: np.ndarray, slab: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the bits of the slab's best 0, 1, 2 and so on, and how many each row takes."""
        top = self._n_ranks[column]
        # Places count from the best. A missing cell dominates all, and is dominated by all.
        theirs = self._ranks[column].take(slab)
        theirs = np.where(theirs < 0, 0, top - theirs if side > 0 else theirs + 1)
        own = self._ranks[column].take(rows)
        own = np.where(own < 0, top, top - own if side > 0 else own + 1)

        order = theirs.argsort()
        bit_in_word = np.uint64(1) << (order % 64).astype(np.uint64)
        prefixes = np.zeros((len(slab) + 1, _words(len(slab))), np.uint64)
        prefixes[np.arange(1, len(slab) + 1), order // 64] = bit_in_word
        np.cumsum(prefixes, axis=0, out=prefixes)
        if _RANKS_PER_ROW * len(rows) < top:
            return prefixes, theirs[order].searchsorted(own, "right")
        lengths = np.diff(theirs[order], prepend=0, append=top + 1)
        count_by_place = np.arange(len(slab) + 1, dtype=np.uint16).repeat(lengths)
        return prefixes, count_by_place.take(own)


def _weight_of(bits: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return per row of bits the sum of the weights whose bit is set."""
    if not np.ptp(weights):
        return np.asarray(weights[0] * np.bitwise_count(bits).sum(axis=1, dtype=np.uint16))
    in_bytes = np.pad(weights, (0, -len(weights) % 64)).reshape(-1, 8)
    by_byte = in_bytes @ _BITS_OF_BYTES.T  # per byte of a row, the weight of each of its values
    cells = bits.view(np.uint8) + 256 * np.arange(len(by_byte))
    return np.asarray(by_byte.take(cells).sum(axis=1))
