"""Tries many exact attributes on the blocks of a partition, in one pass over their rows.

Per block it fills a histogram of classes x (attribute, value), in which `offsets` gives each
attribute's first cell. Attributes of up to eight values are counted in the bytes of one word.
"""

import numpy as np

from ....runtime.compiled.jit import inline, kernel
from ....runtime.compiled.vectors import WIDTH, add_one_hot
from ..space import Space
from ..summing import add_block, is_priced
from ..sums import FOES, LOG_LOSS, OUTSIDE
from .partition import Partition, end_of_class, fetch_ahead

#: A histogram's most cells, which take 16 MB. Beyond that, every block is split sparsely.
_HISTOGRAM_CELLS = 1 << 21
#: Eight counts of up to this share one 64-bit word.
_BYTE = 255
#: Fewer rows are not worth unpacking their counts.
_LEAST_PACKED = 6
_N_LOG_N = np.arange(2048) * np.log(np.maximum(np.arange(2048), 1))


def sum_splits(
    space: Space, partition: Partition, columns: np.ndarray, terms: np.ndarray, sums: np.ndarray
) -> None:
    """Add the blocks as each of some exact attributes would split them."""
    slots = space.slot.take(columns)
    offsets = np.zeros(len(slots) + 1, np.intp)
    space.sizes.take(slots).cumsum(out=offsets[1:])
    n_cells = int(offsets[-1])
    fits = n_cells * space.n_classes <= _HISTOGRAM_CELLS
    histogram = np.zeros((space.n_classes if fits else 0, n_cells))
    _sum_splits(
        *partition,
        space.codes,
        slots.view(np.uintp),
        offsets.view(np.uintp),
        space.labels,
        space.weights,
        space.unweighted,
        terms,
        sums,
        histogram,
        np.empty(space.n_classes, np.intp),
        np.zeros((2, space.largest_size)),
        np.zeros(space.codes.shape[1], np.int64),
    )


@kernel
def _sum_splits(
    rows: np.ndarray,
    bounds: np.ndarray,
    codes: np.ndarray,
    slots: np.ndarray,
    offsets: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    unweighted: bool,
    terms: np.ndarray,
    sums: np.ndarray,
    histogram: np.ndarray,
    present: np.ndarray,
    scratch: np.ndarray,
    words: np.ndarray,
) -> None:
    """`present` lists the classes of a block, in the order of the histogram's rows."""
    first = np.intp(slots[0])
    last = np.intp(slots[0])
    small = unweighted
    for at in range(len(slots)):
        first = min(first, np.intp(slots[at]))
        last = max(last, np.intp(slots[at]))
        small &= offsets[at + 1] - offsets[at] <= 8
    # Packed counting reads every column in between, so it pays only if they lie close together.
    packable = small and last - first < 4 * len(slots)
    plain = unweighted and len(sums) == 1 and not is_priced(terms) and terms[0] > 1 - 1e-9

    for block in range(len(bounds) - 1):
        start = bounds[block]
        end = bounds[block + 1]
        is_mostly_empty = histogram.shape[1] > 4 * (end - start) * len(slots)
        if len(histogram) == 0 or is_mostly_empty:
            members = rows[start:end]
            for at in range(len(slots)):
                _split_sparsely(
                    members, codes, slots[at], at, labels, weights, terms, sums, scratch
                )
            continue
        n_present = 0
        while start < end:
            stop = end_of_class(rows, labels, start, end)
            present[n_present] = labels[rows[start]]
            cells = histogram[n_present]
            n_present += 1
            while start < stop:
                until = min(stop, start + _BYTE)
                if packable and until - start >= _LEAST_PACKED:
                    _count_packed(rows, start, until, codes, first, last, words)
                    for at in range(len(slots)):
                        word = words[slots[at]]
                        for cell in range(offsets[at], offsets[at + 1]):
                            cells[cell] += word & _BYTE
                            word >>= 8
                else:
                    for i in range(start, until):
                        fetch_ahead(rows, i, len(rows), codes, first, last)
                        values = codes[rows[i]]
                        weight = 1.0 if unweighted else weights[rows[i]]
                        for at in range(len(slots)):
                            cells[offsets[at] + np.uintp(values[slots[at]])] += weight
                start = until
        if plain and end - bounds[block] < len(_N_LOG_N):
            _add_plainly(histogram, n_present, offsets, sums)
            continue
        for at in range(len(slots)):
            for cell in range(offsets[at], offsets[at + 1]):
                total = 0.0
                most = 0.0
                for i in range(n_present):
                    total += histogram[i, cell]
                    most = max(most, histogram[i, cell])
                if most < total:
                    for i in range(n_present):
                        add_block(sums, present[i], at, histogram[i, cell], total, terms)
                for i in range(n_present):
                    histogram[i, cell] = 0


@inline
def _add_plainly(
    histogram: np.ndarray, n_present: int, offsets: np.ndarray, sums: np.ndarray
) -> None:
    """Do as `add_block` would for few whole rows at beta 1, and empty the histogram.

    Whether a small cell is pure cannot be foreseen, so this goes without asking.
    """
    for at in range(len(offsets) - 1):
        outside = 0.0
        log_loss = 0.0
        foes = 0.0
        for cell in range(offsets[at], offsets[at + 1]):
            total = 0.0
            squares = 0.0
            logs = 0.0
            for i in range(np.uintp(n_present)):
                own = histogram[i, cell]
                histogram[i, cell] = 0
                total += own
                squares += own * own
                logs += _N_LOG_N[np.uintp(np.int32(own))]
            outside += total * np.float64(squares < total * total)
            log_loss += _N_LOG_N[np.uintp(np.int32(total))] - logs
            foes += total * total - squares
        sums[0, at, OUTSIDE] += outside
        sums[0, at, LOG_LOSS] += log_loss
        sums[0, at, FOES] += foes


@inline
def _count_packed(
    rows: np.ndarray,
    start: int,
    end: int,
    codes: np.ndarray,
    first: int,
    last: int,
    words: np.ndarray,
) -> None:
    """Count each column's values in the bytes of its word, eight columns at a time."""
    first -= first % WIDTH
    for slot in range(first, (last | 7) + 1):
        words[np.uintp(slot)] = 0
    for i in range(start, end):
        fetch_ahead(rows, i, len(rows), codes, first, last)
        at = rows[np.uintp(i)] * codes.shape[1]
        for slot in range(first, last + 1, WIDTH):
            add_one_hot(words, slot, codes, at + slot)


@inline
def _split_sparsely(
    members: np.ndarray,
    codes: np.ndarray,
    slot: int,
    at: int,
    labels: np.ndarray,
    weights: np.ndarray,
    terms: np.ndarray,
    sums: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Split a block that has fewer rows than the attribute has values, touching only its rows."""
    total = scratch[0]
    own = scratch[1]
    for row in members:
        total[codes[row, slot]] += weights[row]
    start = 0
    for i in range(len(members)):
        label = np.intp(labels[members[i]])
        own[codes[members[i], slot]] += weights[members[i]]
        if i + 1 == len(members) or labels[members[i + 1]] != label:
            for j in range(start, i + 1):
                value = codes[members[j], slot]
                add_block(sums, label, at, own[value], total[value], terms)
                own[value] = 0
            start = i + 1
    for row in members:
        total[codes[row, slot]] = 0
