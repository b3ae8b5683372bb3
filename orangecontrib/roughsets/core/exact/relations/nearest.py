"""The classes of the training rows nearest to new rows.

Cells are attributes x rows, so that distances to all training rows grow one attribute at a time.
"""

import numpy as np

from ...runtime.compiled.jit import inline, kernel

#: Distances that differ by less than this factor are tied.
_TIED = 1 + 1e-9
#: What a mismatch weighs: the mean squared difference of two standardized numbers.
_MISMATCH = 2.0
#: A tile of training rows stays in the processor's cache while several new rows meet it.
_TILE = 512
#: Distances are looked at one by one only if one in a run of this many is among the least so far.
_STRIDE = 64


@inline
def _vote(
    distance: np.ndarray,
    least: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Add the weights of the `len(least)` nearest rows, and of those tied with them.

    A weight above 1 counts as that many rows. `least` is scratch space with two columns.
    """
    for j in range(len(least)):
        least[j, 0] = np.inf
        least[j, 1] = 0.0
    farthest = np.inf
    for i in range(len(distance)):
        if distance[i] < farthest:
            j = len(least) - 1
            while j and least[j - 1, 0] > distance[i]:
                least[j, 0] = least[j - 1, 0]
                least[j, 1] = least[j - 1, 1]
                j -= 1
            least[j, 0] = distance[i]
            least[j, 1] = max(weights[i], 1.0)
            farthest = least[len(least) - 1, 0]
    counted = 0.0
    for j in range(len(least)):
        counted += least[j, 1]
        if counted >= len(least):
            farthest = min(farthest, least[j, 0])
    for i in range(len(distance)):
        if distance[i] <= farthest * _TIED:
            votes[labels[i]] += weights[i]


@inline
def _add_gaps(
    x: np.ndarray,
    value: float,
    factor: float,
    power: float,
    distance: np.ndarray,
    blend: np.ndarray,
) -> None:
    """Take one numeric attribute into both distances. A missing cell adds nothing."""
    for i in range(len(x)):
        gap = abs(x[i] - value)
        gap = gap if gap > 0 else 0.0
        summed = distance[i] + (gap * gap if power == 2 else gap)
        distance[i] = max(distance[i], gap) if power > 2 else summed
        blend[i] += (gap * factor) * (gap * factor)


@kernel
def vote_nearest(
    cells: np.ndarray,
    new_cells: np.ndarray,
    categorical: np.ndarray,
    to_deviations: np.ndarray,
    gapped: np.ndarray,
    power: float,
    labels: np.ndarray,
    weights: np.ndarray,
    scratch: np.ndarray,
    least: np.ndarray,
    nearest: np.ndarray,
    around: np.ndarray,
) -> None:
    """Fill in two votes, new rows x classes, for cells in radii under a norm of some power.

    nearest: the rows with the fewest mismatches and, among them, the least distance.
    around: the `len(least)` rows nearest by one distance that weighs both.
    gapped: the attributes in which a missing cell can mismatch.
    scratch: zeros, new rows x 3 x training rows.
    """
    for start in range(0, len(labels), _TILE):
        end = start + _TILE
        for q in range(new_cells.shape[1]):
            mismatches = scratch[q, 0][start:end]
            distance = scratch[q, 1][start:end]
            blend = scratch[q, 2][start:end]
            for a in range(len(cells)):
                x = cells[a][start:end]
                value = new_cells[a, q]
                if gapped[a]:
                    for i in range(len(x)):
                        mismatches[i] += np.isnan(x[i]) != np.isnan(value)
                if categorical[a]:
                    for i in range(len(x)):
                        mismatches[i] += abs(x[i] - value) > 0
                elif power == 2:  # a constant lets the compiler drop the other norms
                    _add_gaps(x, value, to_deviations[a], 2.0, distance, blend)
                else:
                    _add_gaps(x, value, to_deviations[a], power, distance, blend)
    for q in range(new_cells.shape[1]):
        mismatches = scratch[q, 0]
        distance = scratch[q, 1]
        blend = scratch[q, 2]
        fewest = np.inf
        for i in range(len(distance)):
            fewest = min(fewest, mismatches[i])
        for i in range(len(distance)):
            blend[i] += _MISMATCH * mismatches[i]
            distance[i] = min(distance[i], 1e300) if mismatches[i] == fewest else np.inf
        _vote(distance, least[:1], labels, weights, nearest[q])
        _vote(blend, least, labels, weights, around[q])


@kernel
def mark_near(
    rough: np.ndarray, margins: np.ndarray, least: np.ndarray, is_near: np.ndarray
) -> None:
    """Mark the rows that may be among the `len(least)` nearest to any new row.

    rough: new rows x training rows, distances that are right to within each new row's margin.
    """
    last = len(least) - 1
    for q in range(len(rough)):
        distances = rough[q]
        least[:] = np.inf
        for start in range(0, len(distances), _STRIDE):
            some = distances[start : start + _STRIDE]
            if _count_below(some, least[last]):
                for distance in some:
                    j = last
                    if distance < least[j]:
                        while j and least[j - 1] > distance:
                            least[j] = least[j - 1]
                            j -= 1
                        least[j] = distance
        limit = np.float32(least[last] + 2 * margins[q])
        for i in range(len(distances)):
            is_near[i] |= distances[i] <= limit


@inline
def _count_below(distances: np.ndarray, limit: float) -> int:
    count = 0
    for i in range(len(distances)):
        count += distances[i] < limit
    return count
