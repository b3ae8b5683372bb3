"""Searches of the tree: count a row's neighbors by class, or write them out as pairs.

A search goes depth first, with `group << 4 | level` on its stack, and tests eight boxes at a time.
Sets of items within a group are bit masks. `queries` are positions in the tree.
"""

from typing import NamedTuple

import numpy as np

from ....runtime.compiled import vectors
from ....runtime.compiled.jit import inline, kernel
from ....runtime.compiled.vectors import ALL, WIDTH
from .distance import CHEBYSHEV, across_boxes, limit_of, to_boxes, to_points
from .tree import BoxTree

#: How much to count: all neighbors; the own class only if there are foes; foes only; one foe.
EVERYONE, IF_FOES, FOES_ONLY, ANY_FOE = range(4)

UNLIMITED = 1 << 40
#: The parts of a row's block: the foes before its own class, that class, and the foes after it.
_BEFORE, _OWN, _AFTER = range(3)


class NeighborPairs(NamedTuple):
    """The neighbors of some rows that have foes. Rows are named by their positions in a tree."""

    #: Per row with foes: its position, and where its list starts, its foes end, and the list ends.
    heads: np.ndarray
    neighbors: np.ndarray
    room: np.ndarray  #: per neighbor, how much distance further attributes may still add


def count(tree: BoxTree, queries: np.ndarray, n_classes: int, mode: int) -> tuple[np.ndarray, int]:
    """Return the weight of each class among each query's neighbors, and the groups visited."""
    counts = np.zeros((len(queries), n_classes))
    return counts, _count(tree, queries, mode, counts, *_scratch(tree))


def gather(
    tree: BoxTree, queries: np.ndarray, foes_only: bool, most: int, capacity: int
) -> tuple[NeighborPairs, int]:
    """List neighbors until about `capacity` are found. Also return how many queries that took.

    A list may be cut short once it has `most` foes, the nearer ones by preference.
    """
    size = capacity + min(len(tree.rows), 2 * (most + WIDTH * WIDTH)) + WIDTH
    heads = np.empty((len(queries), 4), np.intp)
    pairs = NeighborPairs(heads, np.empty(size, np.uint32), np.empty(size))
    scratch = _scratch(tree)
    done, n_heads, filled = _gather(tree, queries, foes_only, most, capacity, pairs, *scratch)
    return NeighborPairs(pairs.heads[:n_heads], pairs.neighbors[:filled], pairs.room[:filled]), done


def _scratch(tree: BoxTree) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return room for a point, a stack and eight distances."""
    stack = np.empty(len(tree.levels) * WIDTH, np.intp)
    return np.full(tree.points.shape[1], np.nan), stack, np.empty(WIDTH)


@inline
def _overlapping(group: int, level: int, start: int, end: int) -> int:
    """Return a bit for each item of a group that has a position from `start` up to `end`."""
    first = max((start >> 3 * level) - group * WIDTH, 0)
    last = min(((end - 1) >> 3 * level) - group * WIDTH, WIDTH - 1)
    return (ALL >> (WIDTH - 1 - last)) & (ALL << first)


@inline
def _root(start: int, end: int) -> int:
    """Return the smallest group of boxes that holds the positions, as a stack entry."""
    level = 1
    while start >> 3 * (level + 1) != (end - 1) >> 3 * (level + 1):
        level += 1
    return (start >> 3 * (level + 1)) << 4 | level


@inline
def _read_point(points: np.ndarray, position: int, point: np.ndarray) -> bool:
    """Copy a row's coordinates, and tell whether they were there already."""
    same = True
    for d in range(len(point)):
        value = points[position >> 3, d, position & 7]
        same &= value == point[d]
        point[d] = value
    return same


@kernel
def _count(
    tree: BoxTree,
    queries: np.ndarray,
    mode: int,
    counts: np.ndarray,
    point: np.ndarray,
    stack: np.ndarray,
    _distances: np.ndarray,
) -> int:
    """A box that lies within the radius and holds one class is counted whole, and not opened."""
    _, spans, labels, weights, points, low, high, levels, metric = tree
    limit = vectors.spread(limit_of(metric))
    zero = vectors.spread(0.0)
    visited = 0
    for q in range(len(queries)):
        query = queries[q]
        repeated = _read_point(points, query, point)
        if q and repeated and spans[query, 1] == spans[queries[q - 1], 1]:
            for label in range(counts.shape[1]):
                counts[q, label] = counts[q - 1, label]
            continue
        found = False
        for part in (_BEFORE, _AFTER, _OWN):
            start = np.intp(spans[query, part])
            end = np.intp(spans[query, part + 1])
            wants_own = mode == EVERYONE or (mode == IF_FOES and found)
            if start == end or (part == _OWN and not wants_own):
                continue
            stack[0] = _root(start, end)
            depth = 1
            while depth and not (found and mode == ANY_FOE):
                depth -= 1
                group = stack[depth] >> 4
                level = stack[depth] & 15
                box = levels[level] - levels[1] + group
                near = vectors.within(to_boxes(point, low, high, box, metric, limit), limit)
                near &= _overlapping(group, level, start, end)
                visited += 2
                if not near:
                    continue
                inside = vectors.within(across_boxes(point, low, high, box, metric, limit), limit)
                first = max(start, group << 3 * (level + 1))
                last = min(end, (group + 1) << 3 * (level + 1)) - 1
                uniform = last + 1 - first == 8 << 3 * level and labels[first] == labels[last]
                if uniform and level == 1:  # the usual case: 64 rows of one class
                    found_weight = zero
                    open_items = near & ~inside
                    while open_items:
                        item = group * WIDTH + vectors.lowest_bit(open_items)
                        open_items &= open_items - 1
                        distance = to_points(point, points, item, metric, limit)
                        row_weights = vectors.load(weights, item * WIDTH)
                        weight = vectors.if_within(distance, limit, row_weights)
                        found_weight = vectors.add(found_weight, weight)
                        visited += 1
                    total = 0.0
                    for i in range(WIDTH):
                        whole = weights[np.uintp((levels[1] + group) * WIDTH + i)]
                        total += vectors.element(found_weight, i) + whole * (inside >> i & 1)
                    counts[q, labels[first]] += total
                    found |= total > 0
                    continue
                while near:
                    i = vectors.lowest_bit(near)
                    near &= near - 1
                    item = group * WIDTH + i
                    first = item << 3 * level
                    last = ((item + 1) << 3 * level) - 1
                    in_run = start <= first and last < end and labels[first] == labels[last]
                    if inside >> i & 1 and in_run:
                        counts[q, labels[first]] += weights[levels[level] * WIDTH + item]
                        found = True
                    elif level > 1:
                        stack[depth] = item << 4 | (level - 1)
                        depth += 1
                    else:
                        hits = vectors.within(to_points(point, points, item, metric, limit), limit)
                        hits &= _overlapping(item, np.intp(0), start, end)
                        found |= hits != 0
                        visited += 1
                        while hits:
                            position = first + vectors.lowest_bit(hits)
                            hits &= hits - 1
                            counts[q, labels[position]] += weights[position]
    return visited


@kernel
def _gather(
    tree: BoxTree,
    queries: np.ndarray,
    foes_only: bool,
    most: int,
    capacity: int,
    pairs: NeighborPairs,
    point: np.ndarray,
    stack: np.ndarray,
    distances: np.ndarray,
) -> tuple[int, int, int]:
    _, spans, _, _, points, low, high, levels, metric = tree
    heads, neighbors, room = pairs
    limit = vectors.spread(limit_of(metric))
    n_heads = 0
    filled = 0
    for q in range(len(queries)):
        if filled >= capacity:
            return q, n_heads, filled
        query = queries[q]
        _read_point(points, query, point)
        begun = filled
        split = filled
        for part in (_BEFORE, _AFTER, _OWN):
            start = np.intp(spans[query, part])
            end = np.intp(spans[query, part + 1])
            if part == _OWN:
                split = filled
            if start == end or (part == _OWN and (foes_only or filled == begun)):
                continue
            stack[0] = _root(start, end)
            depth = 1
            while depth and filled - begun < most:
                depth -= 1
                group = stack[depth] >> 4
                level = stack[depth] & 15
                box = levels[level] - levels[1] + group
                gaps = to_boxes(point, low, high, box, metric, limit)
                near = vectors.within(gaps, limit) & _overlapping(group, level, start, end)
                if level > 1:
                    depth = _push(stack, depth, group, level, near, gaps, most, distances)
                    continue
                while near:
                    item = group * WIDTH + vectors.lowest_bit(near)
                    near &= near - 1
                    distance = to_points(point, points, item, metric, limit)
                    hits = vectors.within(distance, limit)
                    hits &= _overlapping(item, np.intp(0), start, end)
                    if not hits:
                        continue
                    left = limit if metric == CHEBYSHEV else vectors.subtract(limit, distance)
                    for i in range(WIDTH):  # a miss is overwritten, which spares a branch
                        neighbors[np.uintp(filled)] = item * WIDTH + i
                        room[np.uintp(filled)] = vectors.element(left, i)
                        filled += hits >> i & 1
        if filled > begun:
            head = heads[n_heads]
            head[0] = query
            head[1] = begun
            head[2] = split
            head[3] = filled
            n_heads += 1
    return len(queries), n_heads, filled


@inline
def _push(
    stack: np.ndarray,
    depth: int,
    group: int,
    level: int,
    near: int,
    gaps: object,
    most: int,
    distances: np.ndarray,
) -> int:
    """Stack the near children to come off in order, or the nearest first if the list is cut."""
    vectors.store(distances, 0, gaps)
    bottom = depth
    for i in range(WIDTH - 1, -1, -1):
        stack[depth] = (group * WIDTH + i) << 4 | (level - 1)
        depth += near >> i & 1
    if most < UNLIMITED:
        for j in range(bottom, depth - 1):
            if distances[stack[j] >> 4 & 7] < distances[stack[depth - 1] >> 4 & 7]:
                stack[j], stack[depth - 1] = stack[depth - 1], stack[j]
    return depth
