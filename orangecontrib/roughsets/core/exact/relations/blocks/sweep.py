"""One numeric attribute inside blocks: a row's neighbors are a window in sorted order.

One window slides over all blocks at once, and keeps its weights apart by block and by class.
`spans` tells where a position's block and class begin (see `partition.runs`).
"""

import numpy as np

from ....runtime.compiled.jit import inline, kernel
from ..granulation import REACH
from ..space import Space
from ..summing import add_rows, is_priced, price
from ..sums import COST
from .partition import Partition


def sum_windows(
    space: Space,
    partition: Partition,
    spans: np.ndarray,
    columns: np.ndarray,
    terms: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add the rows of the blocks, with their neighbors under each of the attributes."""
    rows = partition.rows
    values = space.coords[columns].take(rows, axis=1)
    labels = space.labels[rows]
    weights = space.weights[rows]
    window = np.empty((len(rows), 4))
    _sweep(values, values.argsort(axis=1), spans, labels, weights, terms, sums, window)


# The window's weight and number of rows: for a block at its first position, for a class in a block
# at that class's first position. The numbers tell exactly when no foe is left; weights round.
_BLOCK_WEIGHT, _BLOCK_ROWS, _CLASS_WEIGHT, _CLASS_ROWS = range(4)


@inline
def _move(window: np.ndarray, spans: np.ndarray, i: int, weight: float, sign: float) -> None:
    block = np.uintp(spans[i, 0])
    run = np.uintp(spans[i, 1])
    window[block, _BLOCK_WEIGHT] += sign * weight
    window[block, _BLOCK_ROWS] += sign
    window[run, _CLASS_WEIGHT] += sign * weight
    window[run, _CLASS_ROWS] += sign


@kernel
def _sweep(
    values: np.ndarray,
    orders: np.ndarray,
    spans: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    terms: np.ndarray,
    sums: np.ndarray,
    window: np.ndarray,
) -> None:
    for at in range(len(values)):
        x = values[at]
        order = orders[at]
        for i in range(len(x)):
            window[i, 0] = 0
            window[i, 1] = 0
            window[i, 2] = 0
            window[i, 3] = 0
        known = len(x)
        while known and np.isnan(x[order[known - 1]]):  # sorted last, and in every window
            known -= 1
            _move(window, spans, order[known], weights[order[known]], 1.0)
        low = 0
        high = 0
        for rank in range(len(x)):
            i = order[rank]
            while high < known and not x[order[high]] - x[i] > REACH:
                _move(window, spans, order[high], weights[order[high]], 1.0)
                high += 1
            while x[i] - x[order[low]] > REACH:
                _move(window, spans, order[low], weights[order[low]], -1.0)
                low += 1
            while rank >= known and low:  # a missing cell sees its whole block
                low -= 1
                _move(window, spans, order[low], weights[order[low]], 1.0)
            block = spans[i, 0]
            run = spans[i, 1]
            if window[block, _BLOCK_ROWS] == window[run, _CLASS_ROWS]:
                continue
            own = max(window[run, _CLASS_WEIGHT], weights[i])
            total = window[block, _BLOCK_WEIGHT]
            add_rows(sums, np.intp(labels[i]), at, weights[i], own, total - own, terms)
            if is_priced(terms):
                run = block
                while run < spans[i, 3]:
                    share = window[run, _CLASS_WEIGHT] / total
                    sums[0, at, COST] += weights[i] * price(np.intp(labels[run]), share, terms)
                    run = spans[run, 2]
