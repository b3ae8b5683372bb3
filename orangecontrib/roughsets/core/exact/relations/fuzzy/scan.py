"""Finds each row's degree in the lower approximation: min over y of min(1, d + S).

Rows are sorted by block and then by one attribute, the key. A scan goes outward from its row, and
ends once the gap in the key alone is more than any candidate's least d + S so far.
"""

import math

import numpy as np

from ....runtime.compiled.jit import inline, kernel

#: The rows in one step of a scan: enough to vectorize, and few to overshoot by.
STEP = 32


@inline
def _farther(distance: float, gap: float, power: float) -> float:
    """Take in one more attribute. NaN adds nothing, and Euclidean distances stay squared."""
    gap = gap * gap if power == 2 else abs(gap)
    gap = gap if gap > 0 else 0.0
    if power > 2:
        return gap if gap > distance else distance
    return distance + gap


@inline
def _lower(
    least: np.ndarray,
    own: np.ndarray,
    other: np.ndarray,
    distance: float,
    alike: float,
    power: float,
) -> None:
    """Let one row lower the degrees under all candidates."""
    for c in range(len(least)):
        total = _farther(distance, own[c] - other[c], power)
        total = (math.sqrt(total) if power == 2 else total) + alike
        least[c] = total if total < least[c] else least[c]


@kernel
def scan(
    queries: np.ndarray,
    blocks: np.ndarray,
    key: np.ndarray,
    coords: np.ndarray,
    tried: np.ndarray,
    decisions: np.ndarray,
    power: float,
    distances: np.ndarray,
    degrees: np.ndarray,
    has_foe: np.ndarray,
) -> None:
    """Lower `degrees`, queries x candidates, from 1. `blocks` gives each query's start and end.

    `coords` are attributes x rows, and `tried` is rows x candidates. Decisions that differ by 1 or
    more are not alike at all.
    """
    for q in range(len(queries)):
        row = queries[q]
        least = degrees[q]
        worst = 1.0
        low = row
        high = row
        while True:
            below = key[row] - key[low - 1] if low > blocks[q, 0] else 1.0
            above = key[high] - key[row] if high < blocks[q, 1] else 1.0
            if min(below, above) >= worst:
                break
            if below < above:
                start = max(low - STEP, blocks[q, 0])
                end = low
                low = start
            else:
                start = high
                end = min(high + STEP, blocks[q, 1])
                high = end
            first = np.uintp(start)
            size = np.uintp(end - start)
            for i in range(size):
                distances[i] = 0
            for a in range(len(coords)):
                x = coords[a]
                value = coords[a, row]
                for i in range(size):
                    distances[i] = _farther(distances[i], x[first + i] - value, power)
            lowered = False
            for i in range(size):
                alike = max(1 - abs(decisions[first + i] - decisions[row]), 0.0)
                room = max(worst - alike, 0.0)
                if distances[i] < (room * room if power == 2 else room):
                    _lower(least, tried[row], tried[first + i], distances[i], alike, power)
                    lowered = True
            if lowered:
                has_foe[q] = True
                worst = 0.0
                for c in range(len(least)):
                    worst = least[c] if least[c] > worst else worst
                    if worst == 1:
                        break
