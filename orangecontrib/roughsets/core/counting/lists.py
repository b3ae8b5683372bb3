"""Work on lists of neighbors. Neighborhoods only shrink, so a list under B serves every B + a."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..space import Space
from . import lanes
from .distance import CHEBYSHEV, EUCLIDEAN
from .jit import inline, kernel
from .lanes import WIDTH
from .rows import COST, OUTSIDE, is_priced, price, tally
from .walk import Lists


class Candidates(NamedTuple):
    """What the rows that lists name hold in the attributes to try."""

    tiles: np.ndarray  #: groups of eight attributes x positions x 8
    labels: np.ndarray
    weights: np.ndarray
    metric: int


def candidates(space: Space, rows: np.ndarray, columns: np.ndarray) -> Candidates:
    tiles = np.empty((-(-len(columns) // WIDTH), len(rows), WIDTH))
    _tile(space.coords, columns, rows, tiles)
    return Candidates(tiles, space.labels[rows], space.weights[rows], space.metric)


@kernel
def _tile(coords: np.ndarray, columns: np.ndarray, rows: np.ndarray, tiles: np.ndarray) -> None:
    for start in range(0, len(rows), 256):
        for at in range(len(tiles) * WIDTH):
            x, tile = coords[columns[min(at, len(columns) - 1)]], tiles[at >> 3]
            for i in range(np.uintp(start), np.uintp(min(start + 256, len(rows)))):
                tile[i, at & 7] = x[rows[i]]


@inline
def _weigh(
    tile: np.ndarray,
    point: Any,
    neighbors: np.ndarray,
    room: np.ndarray,
    weights: np.ndarray,
    start: int,
    end: int,
    metric: int,
) -> Any:
    """Return the weight of the listed rows that stay neighbors under each of eight attributes."""
    total = lanes.spread(0.0)
    for i in range(np.uintp(start), np.uintp(end)):
        gap = lanes.subtract(lanes.load(tile, np.intp(neighbors[i]) * WIDTH), point)
        gap = lanes.multiply(gap, gap) if metric == EUCLIDEAN else lanes.absolute(gap)
        weight = lanes.spread(weights[neighbors[i]])
        total = lanes.add(total, lanes.if_within(gap, lanes.spread(room[i]), weight))
    return total


@kernel
def tally_candidates(
    heads: np.ndarray,
    neighbors: np.ndarray,
    room: np.ndarray,
    tiles: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    metric: int,
    terms: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add each listed row under each candidate."""
    for t in range(len(tiles)):
        tile, used = tiles[t], (1 << min(WIDTH, sums.shape[1] - t * WIDTH)) - 1
        for h in range(len(heads)):
            row, start, split, end = heads[h, 0], heads[h, 1], heads[h, 2], heads[h, 3]
            point = lanes.load(tile, row * WIDTH)
            foes = _weigh(tile, point, neighbors, room, weights, start, split, metric)
            mixed = ~lanes.within(foes, lanes.spread(0.0)) & used
            if not mixed:
                continue
            own = _weigh(tile, point, neighbors, room, weights, split, end, metric)
            for i in range(WIDTH):
                if mixed >> i & 1:
                    friends, others = lanes.lane(own, i), lanes.lane(foes, i)
                    label = np.intp(labels[row])
                    tally(sums, label, t * WIDTH + i, weights[row], friends, others, terms)
            while is_priced(terms) and start < end:
                label, stop = np.intp(labels[neighbors[start]]), start
                while stop < end and labels[neighbors[stop]] == label:
                    stop += 1
                members = _weigh(tile, point, neighbors, room, weights, start, stop, metric)
                for i in range(WIDTH):
                    if mixed >> i & 1:
                        share = lanes.lane(members, i) / lanes.lane(lanes.add(own, foes), i)
                        sums[0, t * WIDTH + i, COST] += weights[row] * price(label, share, terms)
                start = stop


def tally_any_foe(lists: Lists, tried: Candidates, most: int, sums: np.ndarray) -> np.ndarray:
    """Add to `outside` from lists of foes. Return the rows whose cut lists left a doubt."""
    doubtful = np.empty(len(lists.heads), np.intp)
    marks = np.empty(len(tried.tiles), np.intp)
    return doubtful[: _tally_any_foe(*lists, *tried, most, sums, marks, doubtful)]


@kernel
def _tally_any_foe(
    heads: np.ndarray,
    neighbors: np.ndarray,
    room: np.ndarray,
    tiles: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    metric: int,
    most: int,
    sums: np.ndarray,
    cleared: np.ndarray,
    doubtful: np.ndarray,
) -> int:
    n_doubtful, zero = 0, lanes.spread(0.0)
    for h in range(len(heads)):
        row, start, end = heads[h, 0], heads[h, 1], heads[h, 2]
        for t in range(len(tiles)):
            point, clear, at = lanes.load(tiles[t], row * WIDTH), lanes.ALL, start
            while clear and at < end:
                stop = min(at + 16, end)
                foes = _weigh(tiles[t], point, neighbors, room, weights, at, stop, metric)
                clear, at = clear & lanes.within(foes, zero), stop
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


def narrow(space: Space, rows: np.ndarray, lists: Lists, columns: Sequence[int]) -> Lists:
    """Return the lists under more attributes, without those of rows that have no foe left."""
    heads, neighbors, room = map(np.empty_like, lists)
    n_lists, filled = _narrow(
        *lists, space.coords, np.array(columns), rows, space.metric, heads, neighbors, room
    )
    return Lists(heads[:n_lists], neighbors[:filled].copy(), room[:filled].copy())


@kernel
def _narrow(
    heads: np.ndarray,
    neighbors: np.ndarray,
    room: np.ndarray,
    coords: np.ndarray,
    columns: np.ndarray,
    rows: np.ndarray,
    metric: int,
    new_heads: np.ndarray,
    new_neighbors: np.ndarray,
    new_room: np.ndarray,
) -> tuple[int, int]:
    for column in columns:
        x = coords[column]
        n_lists = filled = 0
        for h in range(len(heads)):
            row, begun, split = heads[h, 0], filled, filled
            value = x[rows[row]]
            for part in range(1, 3):
                split = filled
                for i in range(np.uintp(heads[h, part]), np.uintp(heads[h, part + 1])):
                    gap = abs(x[rows[neighbors[i]]] - value)
                    gap = gap if gap > 0 else 0.0
                    before = room[i]
                    left = before - (gap * gap if metric == EUCLIDEAN else gap)
                    new_neighbors[np.uintp(filled)] = neighbors[i]
                    new_room[np.uintp(filled)] = before if metric == CHEBYSHEV else left
                    filled += left >= 0
                if filled == begun:
                    break
            if filled > begun:
                head = new_heads[n_lists]
                head[0], head[1], head[2], head[3] = row, begun, split, filled
                n_lists += 1
        heads, neighbors, room = new_heads[:n_lists], new_neighbors, new_room
    return n_lists, filled


def class_counts(space: Space, rows: np.ndarray, lists: Lists) -> np.ndarray:
    """Return the weight of each class in each list."""
    counts = np.zeros((len(lists.heads), space.n_classes))
    _class_counts(lists.heads, lists.neighbors, rows, space.labels, space.weights, counts)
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
