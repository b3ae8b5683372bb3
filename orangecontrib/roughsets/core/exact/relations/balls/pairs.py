"""Work on neighbor pairs. Neighborhoods only shrink, so the pairs under B serve every B + a.

Each pair carries its `room`: the distance that further attributes may add before the two rows
part. So trying a candidate is one comparison a pair, made for eight candidates at once.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ....runtime.compiled import vectors
from ....runtime.compiled.jit import inline, kernel
from ....runtime.compiled.vectors import WIDTH
from ..space import Space
from ..summing import add_rows, is_priced, price
from ..sums import COST, OUTSIDE
from .distance import CHEBYSHEV, EUCLIDEAN
from .walk import NeighborPairs


class Candidates(NamedTuple):
    """What the rows that lists name hold in the attributes to try."""

    tiles: np.ndarray  #: groups of eight attributes x positions x 8
    labels: np.ndarray
    weights: np.ndarray
    metric: int


def candidates(space: Space, rows: np.ndarray, columns: np.ndarray) -> Candidates:
    tiles = np.empty((math.ceil(len(columns) / WIDTH), len(rows), WIDTH))
    _tile(space.coords, columns, rows, tiles)
    return Candidates(tiles, space.labels[rows], space.weights[rows], space.metric)


@kernel
def _tile(coords: np.ndarray, columns: np.ndarray, rows: np.ndarray, tiles: np.ndarray) -> None:
    """Copy 256 rows at a time, which stay in the cache. The last attribute fills up its tile."""
    for start in range(0, len(rows), 256):
        for at in range(len(tiles) * WIDTH):
            x = coords[columns[min(at, len(columns) - 1)]]
            tile = tiles[at >> 3]
            for i in range(np.uintp(start), np.uintp(min(start + 256, len(rows)))):
                tile[i, at & 7] = x[rows[i]]


@inline
def _weigh(
    pairs: NeighborPairs, tried: Candidates, t: int, point: Any, start: int, end: int
) -> Any:
    """Return the weight of some pairs' rows that stay neighbors under each attribute of a tile."""
    _, neighbors, room = pairs
    _, _, weights, metric = tried
    tile = tried.tiles[t]
    total = vectors.spread(0.0)
    for i in range(np.uintp(start), np.uintp(end)):
        gap = vectors.subtract(vectors.load(tile, np.intp(neighbors[i]) * WIDTH), point)
        gap = vectors.multiply(gap, gap) if metric == EUCLIDEAN else vectors.absolute(gap)
        weight = vectors.spread(weights[neighbors[i]])
        total = vectors.add(total, vectors.if_within(gap, vectors.spread(room[i]), weight))
    return total


@kernel
def sum_candidates(
    pairs: NeighborPairs, tried: Candidates, terms: np.ndarray, sums: np.ndarray
) -> None:
    """Add each listed row under each candidate."""
    heads, neighbors, _ = pairs
    tiles, labels, weights, _ = tried
    for t in range(len(tiles)):
        tile = tiles[t]
        used = (1 << min(WIDTH, sums.shape[1] - t * WIDTH)) - 1
        for h in range(len(heads)):
            row = heads[h, 0]
            start = heads[h, 1]
            split = heads[h, 2]
            end = heads[h, 3]
            point = vectors.load(tile, row * WIDTH)
            foes = _weigh(pairs, tried, t, point, start, split)
            mixed = ~vectors.within(foes, vectors.spread(0.0)) & used
            if not mixed:
                continue
            own = _weigh(pairs, tried, t, point, split, end)
            for i in range(WIDTH):
                if mixed >> i & 1:
                    friends = vectors.element(own, i)
                    others = vectors.element(foes, i)
                    label = np.intp(labels[row])
                    add_rows(sums, label, t * WIDTH + i, weights[row], friends, others, terms)
            while is_priced(terms) and start < end:  # a cost needs each class's share
                label = np.intp(labels[neighbors[start]])
                stop = start
                while stop < end and labels[neighbors[stop]] == label:
                    stop += 1
                members = _weigh(pairs, tried, t, point, start, stop)
                for i in range(WIDTH):
                    if mixed >> i & 1:
                        total = vectors.element(vectors.add(own, foes), i)
                        share = vectors.element(members, i) / total
                        sums[0, t * WIDTH + i, COST] += weights[row] * price(label, share, terms)
                start = stop


def sum_any_foe(pairs: NeighborPairs, tried: Candidates, most: int, sums: np.ndarray) -> np.ndarray:
    """Add to `outside` from lists of foes. Return the rows whose cut lists left a doubt."""
    doubtful = np.empty(len(pairs.heads), np.intp)
    marks = np.empty(len(tried.tiles), np.intp)
    return doubtful[: _sum_any_foe(pairs, tried, most, sums, marks, doubtful)]


@kernel
def _sum_any_foe(
    pairs: NeighborPairs,
    tried: Candidates,
    most: int,
    sums: np.ndarray,
    cleared: np.ndarray,
    doubtful: np.ndarray,
) -> int:
    """`cleared` gets a bit for each candidate that parts a row from all its listed foes."""
    heads = pairs.heads
    tiles, labels, weights, _ = tried
    n_doubtful = 0
    zero = vectors.spread(0.0)
    for h in range(len(heads)):
        row = heads[h, 0]
        start = heads[h, 1]
        end = heads[h, 2]
        for t in range(len(tiles)):
            point = vectors.load(tiles[t], row * WIDTH)
            clear = vectors.ALL
            at = start
            while clear and at < end:
                stop = min(at + 16, end)
                foes = _weigh(pairs, tried, t, point, at, stop)
                clear = clear & vectors.within(foes, zero)
                at = stop
            cleared[t] = clear
            if clear and end - start >= most:
                doubtful[n_doubtful] = row
                n_doubtful += 1
                break
        else:
            group = labels[row] if len(sums) > 1 else 0
            for at in range(sums.shape[1]):
                sums[group, at, OUTSIDE] += weights[row] * (~cleared[at >> 3] >> (at & 7) & 1)
    return n_doubtful


def narrow(
    space: Space, rows: np.ndarray, pairs: NeighborPairs, columns: Sequence[int]
) -> NeighborPairs:
    """Return the lists under more attributes, without those of rows that have no foe left."""
    new = NeighborPairs(*map(np.empty_like, pairs))
    n_heads, filled = _narrow(pairs, space.coords, np.array(columns), rows, space.metric, new)
    heads, neighbors, room = new
    return NeighborPairs(heads[:n_heads], neighbors[:filled].copy(), room[:filled].copy())


@kernel
def _narrow(
    old: NeighborPairs,
    coords: np.ndarray,
    columns: np.ndarray,
    rows: np.ndarray,
    metric: int,
    new: NeighborPairs,
) -> tuple[int, int]:
    heads, neighbors, room = old
    new_heads, new_neighbors, new_room = new
    for column in columns:
        x = coords[column]
        n_heads = 0
        filled = 0
        for h in range(len(heads)):
            row = heads[h, 0]
            begun = filled
            split = filled
            value = x[rows[row]]
            for part in range(1, 3):  # the foes, then the own class
                split = filled
                for i in range(np.uintp(heads[h, part]), np.uintp(heads[h, part + 1])):
                    gap = abs(x[rows[neighbors[i]]] - value)
                    gap = gap if gap > 0 else 0.0  # NaN adds nothing
                    before = room[i]
                    left = before - (gap * gap if metric == EUCLIDEAN else gap)
                    new_neighbors[np.uintp(filled)] = neighbors[i]
                    new_room[np.uintp(filled)] = before if metric == CHEBYSHEV else left
                    filled += left >= 0
                if filled == begun:  # no foe is left
                    break
            if filled > begun:
                head = new_heads[n_heads]
                head[0] = row
                head[1] = begun
                head[2] = split
                head[3] = filled
                n_heads += 1
        heads = new_heads[:n_heads]
        neighbors = new_neighbors
        room = new_room
    return n_heads, filled


def class_counts(space: Space, rows: np.ndarray, pairs: NeighborPairs) -> np.ndarray:
    """Return the weight of each class in each list."""
    counts = np.zeros((len(pairs.heads), space.n_classes))
    _class_counts(pairs.heads, pairs.neighbors, rows, space.labels, space.weights, counts)
    return counts


@kernel
def _class_counts(
    heads: np.ndarray,
    neighbors: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    counts: np.ndarray,
) -> None:
    for h in range(len(heads)):
        for i in range(heads[h, 1], heads[h, 3]):
            row = rows[neighbors[i]]
            counts[h, labels[row]] += weights[row]
