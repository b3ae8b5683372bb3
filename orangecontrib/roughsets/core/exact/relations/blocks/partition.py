"""Blocks of rows that agree on exact attributes.

A partition is a permutation of the rows, with bounds. Rows stay sorted by class inside a block,
so a block is pure if its first and last rows agree, and a class's rows are found by bisection.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....runtime.compiled.jit import inline, kernel
from ....runtime.compiled.vectors import AHEAD, prefetch
from ..space import Space
from ..summing import add_block

#: The most combinations of values among the attributes by which one pass splits.
_JOINT_VALUES = 4096


class Partition(NamedTuple):
    rows: np.ndarray  #: block after block, and by class inside each
    bounds: np.ndarray  #: where each block starts, and where the last one ends


def one_block(space: Space) -> Partition:
    rows = np.argsort(space.labels.astype(np.int16), kind="stable").astype(np.uint32)
    return Partition(rows, np.array([0, len(rows)]))


def refine(
    space: Space, partition: Partition, columns: Sequence[int], keep_pure: bool = False
) -> Partition:
    """Split the blocks by exact attributes. Blocks of one class are dropped unless kept."""
    n_rows = len(partition.rows)
    if not (n_rows and len(columns)):
        return partition
    rows = np.empty((3, n_rows), np.uint32)
    bounds = np.empty((2, n_rows + 1), np.int64)
    seen = np.empty((4, max(_JOINT_VALUES, space.largest_size)), np.int32)
    side, n_blocks, n_rows = _refine(
        *partition,
        space.codes,
        space.sizes,
        space.slot.take(columns),
        space.labels,
        keep_pure,
        rows,
        bounds,
        seen,
    )
    return Partition(rows[side, :n_rows].copy(), bounds[side, : n_blocks + 1].copy())


@kernel
def _refine(
    old: np.ndarray,
    old_bounds: np.ndarray,
    codes: np.ndarray,
    sizes: np.ndarray,
    slots: np.ndarray,
    labels: np.ndarray,
    keep_pure: bool,
    rows: np.ndarray,
    bounds: np.ndarray,
    seen: np.ndarray,
) -> tuple[int, int, int]:
    """Sort each block by counting, several attributes a pass, between the two sides of `rows`.

    Return the side that holds the result, and its numbers of blocks and of rows. Per joint value,
    `seen` keeps its rows' number, the first and the last of them; and the values met in a block.
    """
    size = seen[0]
    first = seen[1]
    last = seen[2]
    met = seen[3]
    values = rows[2]
    side = 1
    n_blocks = len(old_bounds) - 1
    while len(slots) and n_blocks:
        side = 1 - side
        new = rows[side]
        new_bounds = bounds[side]
        joined = 1
        n_values = sizes[slots[0]]
        low = slots[0]
        high = slots[0]
        while joined < len(slots) and n_values * sizes[slots[joined]] <= _JOINT_VALUES:
            n_values *= sizes[slots[joined]]
            low = min(low, slots[joined])
            high = max(high, slots[joined])
            joined += 1
        for i in range(n_values):
            size[i] = 0
        n_rows = old_bounds[n_blocks]
        for i in range(n_rows):
            fetch_ahead(old, i, n_rows, codes, low, high)
            cells = codes[old[i]]
            joint = 0
            for j in range(joined):
                slot = np.uintp(slots[j])
                joint = joint * sizes[slot] + cells[slot]
            values[i] = joint
        filled = 0
        made = 0
        new_bounds[0] = 0
        for block in range(n_blocks):
            start = np.uintp(old_bounds[block])
            end = np.uintp(old_bounds[block + 1])
            n_met = 0
            for i in range(start, end):
                value = values[i]
                if size[value] == 0:
                    met[n_met] = value
                    first[value] = old[i]
                    n_met += 1
                size[value] += 1
                last[value] = old[i]
            for j in range(n_met):
                code = met[j]
                if keep_pure or labels[first[code]] != labels[last[code]]:
                    first[code] = filled
                    filled += size[code]
                    made += 1
                    new_bounds[made] = filled
                else:
                    first[code] = -1
                size[code] = 0
            for i in range(start, end):
                at = first[values[i]]
                if at >= 0:
                    new[at] = old[i]
                    first[values[i]] = at + 1
        old = new
        old_bounds = new_bounds
        n_blocks = made
        slots = slots[joined:]
    return side, n_blocks, old_bounds[n_blocks]


@kernel
def sum_blocks(
    rows: np.ndarray,
    bounds: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    unweighted: bool,
    terms: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add the blocks as they are."""
    for block in range(len(bounds) - 1):
        start = bounds[block]
        end = bounds[block + 1]
        total = _weight(rows, weights, unweighted, start, end)
        while start < end:
            stop = end_of_class(rows, labels, start, end)
            own = _weight(rows, weights, unweighted, start, stop)
            add_block(sums, np.intp(labels[rows[start]]), np.intp(0), own, total, terms)
            start = stop


@inline
def _weight(rows: np.ndarray, weights: np.ndarray, unweighted: bool, start: int, end: int) -> float:
    if unweighted:
        return float(end - start)
    total = 0.0
    for i in range(start, end):
        total += weights[rows[i]]
    return total


@inline
def fetch_ahead(rows: np.ndarray, i: int, end: int, codes: np.ndarray, low: int, high: int) -> None:
    """Ask for the cells of a coming row. They may lie in two cache lines."""
    at = rows[np.uintp(min(i + AHEAD, end - 1))] * codes.shape[1]
    prefetch(codes, at + low)
    prefetch(codes, at + high)


@inline
def end_of_class(rows: np.ndarray, labels: np.ndarray, start: int, end: int) -> int:
    """Return where the class that begins at `start` ends, by bisection."""
    label = labels[rows[start]]
    while start + 1 < end:
        middle = (start + end) >> 1
        if labels[rows[middle]] == label:
            start = middle
        else:
            end = middle
    return end


def runs(space: Space, partition: Partition) -> np.ndarray:
    """Return per position where its block starts, its class starts and ends, its block ends."""
    spans = np.empty((len(partition.rows), 4), np.int32)
    _runs(*partition, space.labels, spans)
    return spans


@kernel
def _runs(rows: np.ndarray, bounds: np.ndarray, labels: np.ndarray, spans: np.ndarray) -> None:
    for block in range(len(bounds) - 1):
        start = bounds[block]
        end = bounds[block + 1]
        first = start
        for i in range(start, end):
            if i + 1 == end or labels[rows[i + 1]] != labels[rows[i]]:
                for j in range(first, i + 1):
                    spans[j, 0] = start
                    spans[j, 1] = first
                    spans[j, 2] = i + 1
                    spans[j, 3] = end
                first = i + 1


@kernel
def own_and_foes(
    rows: np.ndarray,
    bounds: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    unweighted: bool,
    counts: np.ndarray,
) -> None:
    """Fill in, per row, the weight in its block of its own class and of the others."""
    for block in range(len(bounds) - 1):
        start = bounds[block]
        end = bounds[block + 1]
        total = _weight(rows, weights, unweighted, start, end)
        while start < end:
            stop = end_of_class(rows, labels, start, end)
            own = _weight(rows, weights, unweighted, start, stop)
            for row in rows[start:stop]:
                counts[row, 0] = own
                counts[row, 1] = total - own
            start = stop
