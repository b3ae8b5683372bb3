"""A tree of bounding boxes over the rows, eight children to a node.

Rows are ordered by block, then class, then as a k-d tree would order them. Item i of level l covers
the 8**l positions from i * 8**l, so the tree needs no pointers, and a search can be confined to
any run of positions: one block, one class in it, or its foes.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....runtime.compiled.jit import inline, kernel
from ....runtime.compiled.vectors import WIDTH
from ..blocks.partition import Partition, runs
from ..space import Space

#: The dimensions among which a split chooses, and the rows that measure their spread. Both only
#: bound the time that building takes: any tree gives the same counts.
_SPLIT_DIMENSIONS = 24
_SPREAD_SAMPLE = 24
#: A gap of more radii than this parts two rows no better.
_WIDEST_GAP = 3.0


class BoxTree(NamedTuple):
    rows: np.ndarray  #: the row at each position
    spans: np.ndarray  #: see `partition.runs`
    labels: np.ndarray
    weights: np.ndarray  #: per item; the items of level l start at `levels[l] * 8`
    points: np.ndarray  #: groups of eight rows x dimensions x 8
    low: np.ndarray  #: the same for boxes; the groups of level l start at `levels[l] - levels[1]`
    high: np.ndarray
    levels: np.ndarray
    metric: int


def build(space: Space, partition: Partition, columns: Sequence[int]) -> BoxTree:
    """Index the rows of a partition by their coordinates in the given attributes."""
    dimensions = np.array(columns, np.intp)
    rows = partition.rows.copy()
    spans = runs(space, partition)
    if len(dimensions):
        keys = np.empty(len(rows))
        stack = np.empty((128, 2), np.intp)
        _order(space.coords, dimensions[:_SPLIT_DIMENSIONS], rows, spans, keys, stack)
    groups = [math.ceil(len(rows) / WIDTH)]
    while len(groups) < 2 or groups[-1] > 1:
        groups.append(math.ceil(groups[-1] / WIDTH))
    levels = np.array([0, *groups]).cumsum()
    weights = np.zeros(levels[-1] * WIDTH)
    weights[: len(rows)] = space.weights[rows]
    points = np.zeros((groups[0], len(dimensions), WIDTH))
    low = np.full((levels[-1] - levels[1], len(dimensions), WIDTH), np.inf)
    high = -low
    _enclose(space.coords, dimensions, rows, levels, points, low, high, weights)
    return BoxTree(
        rows, spans, space.labels[rows], weights, points, low, high, levels, space.metric
    )


@kernel
def _order(
    coords: np.ndarray,
    dimensions: np.ndarray,
    rows: np.ndarray,
    spans: np.ndarray,
    keys: np.ndarray,
    stack: np.ndarray,
) -> None:
    """Split each class of each block, always at the position that the largest items end at."""
    run = 0
    while run < len(rows):
        stack[0, 0] = run
        stack[0, 1] = spans[run, 2]
        depth = 1
        run = spans[run, 2]
        while depth:
            depth -= 1
            start = stack[depth, 0]
            end = stack[depth, 1]
            size = WIDTH
            if start // size == (end - 1) // size:
                continue
            while start // (2 * size) != (end - 1) // (2 * size):
                size *= 2
            middle = (end - 1) // size * size
            x = coords[_widest(coords, dimensions, rows, start, end)]
            for i in range(start, end):
                keys[i] = np.inf if np.isnan(x[rows[i]]) else x[rows[i]]
            _select(keys, rows, start, end - 1, middle)
            stack[depth, 1] = middle
            stack[depth + 1, 0] = middle
            stack[depth + 1, 1] = end
            depth += 2


@inline
def _widest(
    coords: np.ndarray, dimensions: np.ndarray, rows: np.ndarray, start: int, end: int
) -> int:
    """Return the dimension in which a sample of the rows differs most, outliers capped."""
    step = (end - start) // _SPREAD_SAMPLE + 1
    half = (end - start) // 2
    best = dimensions[0]
    widest = 0.0
    for dimension in dimensions:
        x = coords[dimension]
        spread = 0.0
        for i in range(start, end - half, step):
            gap = abs(x[rows[i]] - x[rows[i + half]])
            spread += min(gap, _WIDEST_GAP) if gap > 0 else 0.0
        if spread > widest:
            best = dimension
            widest = spread
    return best


@inline
def _select(keys: np.ndarray, rows: np.ndarray, first: int, last: int, middle: int) -> None:
    """Bring the smaller keys before `middle`. Swapping every time spares the loops a branch."""
    while first < last:
        a = keys[first]
        b = keys[(first + last) // 2]
        c = keys[last]
        pivot = max(min(a, b), min(max(a, b), c))  # the median of the three
        below = _bring_forward(keys, rows, first, last, pivot)
        if middle < below:
            last = below - 1
        elif below > first:
            first = below
        else:
            first = _bring_forward(keys, rows, first, last, np.nextafter(pivot, np.inf))
            if middle < first or first == below:
                return


@inline
def _bring_forward(keys: np.ndarray, rows: np.ndarray, first: int, last: int, limit: float) -> int:
    """Move the keys below a limit to the front, and return where the others start."""
    at = np.uintp(first)
    for i in range(np.uintp(first), np.uintp(last + 1)):
        key = keys[i]
        row = rows[i]
        keys[i] = keys[at]
        rows[i] = rows[at]
        keys[at] = key
        rows[at] = row
        at += np.uintp(key < limit)
    return int(np.intp(at))


@kernel
def _enclose(
    coords: np.ndarray,
    dimensions: np.ndarray,
    rows: np.ndarray,
    levels: np.ndarray,
    points: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Fill the points, boxes and weights. A box with a cell that matches anything is unbounded."""
    for d in range(len(dimensions)):
        x = coords[dimensions[d]]
        for group in range(len(points)):
            least = np.inf
            most = -np.inf
            for i in range(group * WIDTH, min(len(rows), (group + 1) * WIDTH)):
                value = x[rows[i]]
                points[group, d, i & 7] = value
                if np.isnan(value):
                    least = -np.inf
                    most = np.inf
                least = value if value < least else least
                most = value if value > most else most
            low[group >> 3, d, group & 7] = least
            high[group >> 3, d, group & 7] = most
    for level in range(len(levels) - 2):
        for group in range(levels[level + 1] - levels[level]):
            child = levels[level] + group
            parent = levels[level + 1] + (group >> 3)
            for i in range(WIDTH):
                weights[parent * WIDTH + (group & 7)] += weights[child * WIDTH + i]
            if level:
                child = child - levels[1]
                parent = parent - levels[1]
                for d in range(len(dimensions)):
                    least = np.inf
                    most = -np.inf
                    for i in range(WIDTH):
                        least = min(least, low[child, d, i])
                        most = max(most, high[child, d, i])
                    low[parent, d, group & 7] = least
                    high[parent, d, group & 7] = most
