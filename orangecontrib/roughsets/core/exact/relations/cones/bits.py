"""Who dominates whom, as bits: a slab of rows at a time, so never n x n.

Under one attribute, the rows of a slab that are at least as good as any given row are the first so
many in their sorted order. So each attribute costs a row one look-up of bits, and one AND.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ....runtime.threads import Threads

_SLAB, _ROWS_AT_ONCE, _IN_CACHE = 1024, 16_384, 1024
_BITS_OF_BYTES = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")


class Ranks:
    """ranks: attributes x rows, whole numbers from 0, or NaN. directions: 1, -1, or 0 for none.

    `labels` and `weights` are those of the first rows, which are the only ones to be counted.
    """

    def __init__(
        self, ranks: np.ndarray, directions: np.ndarray, labels: np.ndarray, weights: np.ndarray,
        threads: Threads,
    ) -> None:  # fmt: skip
        self._ranks = np.nan_to_num(ranks, nan=-1).astype(np.int32, order="C")
        self._tops, self._directions = self._ranks.max(axis=1) + 1, directions
        self._weights, self._threads = weights, threads
        rises = (
            directions
            * (self._ranks[:, : len(labels)] @ (labels - labels.mean()))
            / self._tops.clip(1)
        )
        says = (rises / (abs(rises).max() or 1)).clip(0.01) * abs(directions)
        self._says = np.ceil(says * 2**24 / self._tops.clip(1)).astype(np.int64)

    def _scores(
        self, columns: Sequence[int], sign: int, rows: np.ndarray, blank: int
    ) -> np.ndarray:
        """Return sums that are no lower in a row that dominates. `blank` 1 makes a gap the best.

        They follow the class, so that few rows of a worse one need to be compared at all.
        """
        scores = np.zeros(len(rows), np.int64)
        for column in columns:
            side, ranks = sign * self._directions[column], self._ranks[column].take(rows)
            scores += self._says[column] * np.where(
                ranks < 0, blank * self._tops[column], side * ranks
            )
        return scores

    def weigh(
        self, columns: Sequence[int], sign: int, rows: np.ndarray, others: np.ndarray,
        enough: np.ndarray,
    ) -> np.ndarray:  # fmt: skip
        """Return per row the weight of the others that dominate it, or at sign -1 are dominated.

        A row's count may stop once it is above `enough`.
        """
        sums, needed = np.zeros(len(rows)), self._scores(columns, sign, rows, -1)
        scores = self._scores(columns, sign, others, 1)
        best_first, active = (-scores).argsort(), np.arange(len(rows))
        for start in range(0, len(others), _SLAB):
            slab, best = others[best_first[start : start + _SLAB]], scores[best_first[start]]
            active = active[(sums[active] <= enough[active]) & (needed[active] <= best)]
            if not len(active):
                break
            weights = self._weights[slab]
            by_byte = None
            if np.ptp(weights):
                by_byte = np.pad(weights, (0, -len(slab) % 64)).reshape(-1, 8) @ _BITS_OF_BYTES.T
            for part, bits in self._dominating(columns, sign, rows[active], slab):
                if by_byte is None:
                    sums[active[part]] += weights[0] * np.bitwise_count(bits).sum(
                        axis=1, dtype=np.uint16
                    )
                else:
                    cells = bits.view(np.uint8) + 256 * np.arange(len(by_byte))
                    sums[active[part]] += by_byte.take(cells).sum(axis=1)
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
        own, theirs = self._ranks[:, row], self._ranks[:, others].T
        is_worse = sign * self._directions * (theirs - own) < 0
        is_unlike = (self._directions == 0) & (theirs != own)
        return np.asarray((is_worse | is_unlike) & (own >= 0) & (theirs >= 0))

    def _dominating(
        self, columns: Sequence[int], sign: int, rows: np.ndarray, slab: np.ndarray
    ) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield parts of the rows, each row with a bit for every row of the slab."""
        everyone = np.packbits(np.arange(-(-len(slab) // 64) * 64) < len(slab), bitorder="little")
        sides = [
            (column, side)
            for column in columns
            for side in ([sign * self._directions[column]] if self._directions[column] else (1, -1))
        ]
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            bits = np.tile(everyone.view(np.uint64), (len(rows[part]), 1))
            for column, side in sides:
                self._threads.pause()
                prefixes, counts = self._lookup(column, side, rows[part], slab)
                for at in range(0, len(bits), _IN_CACHE):
                    bits[at : at + _IN_CACHE] &= prefixes.take(counts[at : at + _IN_CACHE], axis=0)
            yield part, bits

    def _lookup(
        self, column: int, side: int, rows: np.ndarray, slab: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the bits of the slab's best 0, 1, 2 and so on, and how many each row takes."""
        top = self._tops[column]
        theirs, own = (self._ranks[column].take(some) for some in (slab, rows))
        theirs = np.where(theirs < 0, 0, top - theirs if side > 0 else theirs + 1)
        own = np.where(own < 0, top, top - own if side > 0 else own + 1)
        order = theirs.argsort()
        prefixes = np.zeros((len(slab) + 1, -(-len(slab) // 64)), np.uint64)
        prefixes[np.arange(1, len(slab) + 1), order >> 6] = np.uint64(1) << (order & 63).astype(
            np.uint64
        )
        np.cumsum(prefixes, axis=0, out=prefixes)
        if 20 * len(rows) < top:
            return prefixes, theirs[order].searchsorted(own, "right")
        lengths = np.diff(theirs[order], prepend=0, append=top + 1)
        return prefixes, np.arange(len(slab) + 1, dtype=np.uint16).repeat(lengths).take(own)
