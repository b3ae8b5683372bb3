"""Blocks of rows that agree on exact attributes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..space import Space
from .jit import inline, kernel
from .rows import COST, is_priced, price, tally

_HISTOGRAM_CELLS = 1 << 21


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
    slots = space.slot.take(columns)
    rows = np.empty((2, n_rows), np.uint32)
    bounds = np.empty((2, n_rows + 1), np.int64)
    n_blocks = len(partition.bounds) - 1
    rows[0], bounds[0, : n_blocks + 1] = partition
    seen = np.zeros((4, space.sizes.take(slots).max()), np.int32)
    values = np.empty(n_rows, np.uint32)
    side, n_blocks = _refine(
        space.codes, slots, space.labels, keep_pure, rows, bounds, n_blocks, seen, values
    )
    ends = bounds[side, : n_blocks + 1].copy()
    return Partition(rows[side, : ends[-1]].copy(), ends)


@kernel
def _refine(
    codes: np.ndarray,
    slots: np.ndarray,
    labels: np.ndarray,
    keep_pure: bool,
    rows: np.ndarray,
    bounds: np.ndarray,
    n_blocks: int,
    seen: np.ndarray,
    values: np.ndarray,
) -> tuple[int, int]:
    """Sort each block by counting, back and forth between the two sides of `rows`."""
    size, first, last, met = seen[0], seen[1], seen[2], seen[3]
    side = 0
    for slot in slots:
        old, new = rows[side], rows[1 - side]
        old_bounds, new_bounds = bounds[side], bounds[1 - side]
        for i in range(old_bounds[n_blocks]):  # on its own, so that cache misses overlap
            values[i] = codes[old[i], slot]
        filled = made = new_bounds[0] = 0
        for block in range(n_blocks):
            start, end = np.uintp(old_bounds[block]), np.uintp(old_bounds[block + 1])
            n_met = 0
            for i in range(start, end):
                value = values[i]
                if size[value] == 0:
                    met[n_met], first[value] = value, old[i]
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
        side, n_blocks = 1 - side, made
    return side, n_blocks


@inline
def _tally_cell(
    sums: np.ndarray, label: int, at: int, own: float, total: float, terms: np.ndarray
) -> None:
    if 0 < own < total:
        tally(sums, label, at, own, own, total - own, terms)
        if is_priced(terms):
            sums[0, at, COST] += total * price(label, own / total, terms)


@kernel
def tally_blocks(
    rows: np.ndarray,
    bounds: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    terms: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add the blocks as they are."""
    for block in range(len(bounds) - 1):
        end, total, own = bounds[block + 1], 0.0, 0.0
        for i in range(bounds[block], end):
            total += weights[rows[i]]
        for i in range(bounds[block], end):
            own += weights[rows[i]]
            label = np.intp(labels[rows[i]])
            if i + 1 == end or labels[rows[i + 1]] != label:
                _tally_cell(sums, label, np.intp(0), own, total, terms)
                own = 0.0


def tally_splits(
    space: Space, partition: Partition, columns: np.ndarray, terms: np.ndarray, sums: np.ndarray
) -> None:
    """Add the blocks as each of some exact attributes would split them."""
    slots = space.slot[columns]
    sizes = space.sizes[slots]
    offsets = np.zeros(len(slots) + 1, np.uintp)
    offsets[1:] = sizes.cumsum()
    fits = int(offsets[-1]) * space.n_classes <= _HISTOGRAM_CELLS
    histogram = np.zeros((space.n_classes * fits, offsets[-1]))
    _tally_splits(
        *partition, space.codes, slots.view(np.uintp), offsets, space.labels, space.weights,
        terms, sums, histogram, np.empty(space.n_classes, np.intp), np.zeros((2, sizes.max())),
    )  # fmt: skip


@kernel
def _tally_splits(
    rows: np.ndarray,
    bounds: np.ndarray,
    codes: np.ndarray,
    slots: np.ndarray,
    offsets: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    terms: np.ndarray,
    sums: np.ndarray,
    histogram: np.ndarray,
    present: np.ndarray,
    scratch: np.ndarray,
) -> None:
    for block in range(len(bounds) - 1):
        members = rows[bounds[block] : bounds[block + 1]]
        if len(histogram) == 0 or histogram.shape[1] > 4 * len(members) * len(slots):
            for at in range(len(slots)):
                _split_sparsely(members, codes, slots[at], at, labels, weights, terms, sums, scratch)
            continue
        n_present = 0
        for row in members:
            if n_present == 0 or present[n_present - 1] != labels[row]:
                present[n_present] = labels[row]
                n_present += 1
            cells, values, weight = histogram[n_present - 1], codes[row], weights[row]
            for at in range(len(slots)):
                cells[offsets[at] + np.uintp(values[slots[at]])] += weight
        for at in range(len(slots)):
            for cell in range(offsets[at], offsets[at + 1]):
                total = 0.0
                for i in range(n_present):
                    total += histogram[i, cell]
                if total > 0:
                    for i in range(n_present):
                        _tally_cell(sums, present[i], at, histogram[i, cell], total, terms)
                        histogram[i, cell] = 0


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
    total, own = scratch[0], scratch[1]
    for row in members:
        total[codes[row, slot]] += weights[row]
    start = 0
    for i in range(len(members)):
        label = np.intp(labels[members[i]])
        own[codes[members[i], slot]] += weights[members[i]]
        if i + 1 == len(members) or labels[members[i + 1]] != label:
            for j in range(start, i + 1):
                value = codes[members[j], slot]
                _tally_cell(sums, label, at, own[value], total[value], terms)
                own[value] = 0
            start = i + 1
    for row in members:
        total[codes[row, slot]] = 0


def runs(space: Space, partition: Partition) -> np.ndarray:
    """Return per position where its block starts, its class starts and ends, its block ends."""
    spans = np.empty((len(partition.rows), 4), np.int32)
    _runs(*partition, space.labels, spans)
    return spans


@kernel
def _runs(rows: np.ndarray, bounds: np.ndarray, labels: np.ndarray, spans: np.ndarray) -> None:
    for block in range(len(bounds) - 1):
        start, end = bounds[block], bounds[block + 1]
        first = start
        for i in range(start, end):
            if i + 1 == end or labels[rows[i + 1]] != labels[rows[i]]:
                for j in range(first, i + 1):
                    spans[j, 0], spans[j, 1], spans[j, 2], spans[j, 3] = start, first, i + 1, end
                first = i + 1


@kernel
def own_and_foes(
    rows: np.ndarray,
    bounds: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    own: np.ndarray,
    foes: np.ndarray,
) -> None:
    """Fill in, per row, the weight in its block of its own class and of the others."""
    for block in range(len(bounds) - 1):
        first, end, total, same = bounds[block], bounds[block + 1], 0.0, 0.0
        for i in range(first, end):
            total += weights[rows[i]]
        for i in range(first, end):
            same += weights[rows[i]]
            if i + 1 == end or labels[rows[i + 1]] != labels[rows[i]]:
                for j in range(first, i + 1):
                    own[rows[j]], foes[rows[j]] = same, total - same
                first, same = i + 1, 0.0
