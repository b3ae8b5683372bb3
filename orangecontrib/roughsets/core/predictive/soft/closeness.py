"""What the other rows say of a row, each weighed by its closeness.

    d(x, y) = sum over parts of  weight * min(|x - y|, cap)        closeness = exp(-d)

`cells` are parts x training rows in single precision, with both sizes padded, so that every loop
over the training rows runs in whole vectors. A query needs one row of distances, never a matrix.
A training row counts by its `votes`, and not at all in a query of its own unit.
"""

from typing import NamedTuple

import numpy as np

from ...runtime.compiled.jit import loose_inline, loose_kernel

_F = np.float32
#: Beyond this distance from the nearest training row, closeness is too small to matter.
_FAR = _F(40)


class Training(NamedTuple):
    cells: np.ndarray
    caps: np.ndarray  #: per part: 1 for categories, which differ by 0 or 1
    votes: np.ndarray
    units: np.ndarray
    answers: np.ndarray  #: a class's number, or the numeric decision
    by_class: bool


@loose_inline
def _distances(
    seen: Training, weights: np.ndarray, point: np.ndarray, unit: int, distance: np.ndarray
) -> None:
    """Four parts a pass, which spares three of four loads and stores of the distances."""
    cells, caps, votes, units = seen.cells, seen.caps, seen.votes, seen.units
    for j in range(len(distance)):
        distance[j] = _F(1e6) if (units[j] == unit) | (votes[j] == 0) else _F(0)
    for a in range(0, len(cells), 4):
        x0, x1, x2, x3 = cells[a], cells[a + 1], cells[a + 2], cells[a + 3]
        p0, p1, p2, p3 = point[a], point[a + 1], point[a + 2], point[a + 3]
        c0, c1, c2, c3 = caps[a], caps[a + 1], caps[a + 2], caps[a + 3]
        w0, w1, w2, w3 = weights[a], weights[a + 1], weights[a + 2], weights[a + 3]
        for j in range(len(distance)):
            distance[j] += (w0 * min(abs(x0[j] - p0), c0) + w1 * min(abs(x1[j] - p1), c1)) + (
                w2 * min(abs(x2[j] - p2), c2) + w3 * min(abs(x3[j] - p3), c3)
            )


@loose_inline
def _closeness(distance: np.ndarray, votes: np.ndarray, closeness: np.ndarray) -> np.float32:
    """Fill in exp(nearest - distance) as a short series, squared six times. Return the sum."""
    bits, least = distance.view(np.int32), np.int32(2**31 - 1)
    for j in range(len(bits)):  # the order of positive floats is that of their bits
        least = min(least, bits[j])
    nearest, total = np.int32(least).view(np.float32), _F(0)
    for j in range(len(distance)):
        x = min(distance[j] - nearest, _FAR) * _F(1 / 64)
        x = _F(1) - x * (_F(1) - x * (_F(1 / 2) - x * _F(1 / 6)))
        x *= x
        x *= x
        x *= x
        x *= x
        x *= x
        closeness[j] = x * x * votes[j]
        total += closeness[j]
    return total


@loose_kernel
def predict_left_out(
    seen: Training,
    weights: np.ndarray,
    queries: np.ndarray,
    scratch: np.ndarray,
    predicted: np.ndarray,
    derivatives: np.ndarray,
) -> None:
    """Predict some training rows from the others: the share of its own class, or the number.

    `derivatives`, queries x parts, gets the derivatives of that by the weights, unless it is empty.
    """
    cells, caps, answers = seen.cells, seen.caps, seen.answers
    n = cells.shape[1]
    distance, closeness, point = scratch[:n], scratch[n : 2 * n], scratch[2 * n :]
    for q in range(len(queries)):
        for a in range(len(cells)):
            point[a] = cells[a, queries[q]]
        _distances(seen, weights, point, seen.units[queries[q]], distance)
        total = _closeness(distance, seen.votes, closeness)
        own = answers[queries[q]]
        mean = _F(0)
        for j in range(n):  # the distances make way for what each training row says
            distance[j] = _F(answers[j] == own) if seen.by_class else answers[j]
            mean += closeness[j] * distance[j]
        predicted[q] = mean = mean / total
        if not len(derivatives):
            continue
        for j in range(n):
            closeness[j] *= mean - distance[j]
        for a in range(0, len(cells), 4):
            x0, x1, x2, x3 = cells[a], cells[a + 1], cells[a + 2], cells[a + 3]
            p0, p1, p2, p3 = point[a], point[a + 1], point[a + 2], point[a + 3]
            c0, c1, c2, c3 = caps[a], caps[a + 1], caps[a + 2], caps[a + 3]
            s0 = s1 = s2 = s3 = _F(0)
            for j in range(n):
                s0 += closeness[j] * min(abs(x0[j] - p0), c0)
                s1 += closeness[j] * min(abs(x1[j] - p1), c1)
                s2 += closeness[j] * min(abs(x2[j] - p2), c2)
                s3 += closeness[j] * min(abs(x3[j] - p3), c3)
            derivatives[q, a], derivatives[q, a + 1] = s0 / total, s1 / total
            derivatives[q, a + 2], derivatives[q, a + 3] = s2 / total, s3 / total


@loose_kernel
def weigh(
    seen: Training,
    weights: np.ndarray,
    points: np.ndarray,
    scratch: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Fill in each training row's share of the vote on new rows: `points` are rows x parts."""
    distance = scratch[: seen.cells.shape[1]]
    for q in range(len(points)):
        _distances(seen, weights, points[q], np.int32(-1), distance)
        closeness = shares[q]
        scale = _F(1) / _closeness(distance, seen.votes, closeness)
        for j in range(len(closeness)):
            closeness[j] *= scale
