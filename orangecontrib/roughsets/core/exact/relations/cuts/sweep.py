"""Finds one attribute's best cut, in one pass over its sorted rows."""

import numpy as np

from ....runtime.compiled.jit import kernel


@kernel
def best_cut(
    order: np.ndarray,
    values: np.ndarray,
    blocks: np.ndarray,
    cells: np.ndarray,
    weights: np.ndarray,
    foes: np.ndarray,
    in_block: np.ndarray,
    in_cell: np.ndarray,
) -> tuple[float, int]:
    """Return the most weight of pairs that a cut separates, and the place in `order` above it.

    cells: per row, its block and class as one number. foes: its block's weight in other classes.
    in_block, in_cell: zeros, in which the weight below the cut is counted.
    """
    gain = 0.0
    best = 0.0
    place = 0
    for i in range(len(order) - 1):
        row = order[i]
        # Passing the cut, a row parts from its foes above and joins those below.
        gain += weights[row] * (foes[row] - 2 * (in_block[blocks[row]] - in_cell[cells[row]]))
        in_block[blocks[row]] += weights[row]
        in_cell[cells[row]] += weights[row]
        if gain > best * (1 + 1e-12) and values[row] < values[order[i + 1]]:
            best = gain
            place = i + 1
    return best, place
