"""Nguyen's MD heuristic: the next cut separates the most pairs of rows of different classes."""

from collections.abc import Collection

import numpy as np

from ....data.rounding import roundest
from ....data.system import DecisionSystem
from ....runtime.progress import Watch

#: Gains that differ by less than this share are tied, and the earlier attribute wins.
_TIED = 1e-12


def find_cuts(
    system: DecisionSystem, tolerance: float, watch: Watch, times: Collection[int] = ()
) -> dict[int, np.ndarray]:
    """Return per numeric attribute where its ranges start, but for the first.

    Pairs are separated beforehand by categories, and by a cell that only one of them lacks.
    tolerance: the share of the other pairs that may stay together.
    times: the columns that count seconds.
    """
    from .sweep import best_cut

    values = system.values.T.copy()
    weights = system.weights / system.weights.mean()
    blocks, orders = _before_any_cut(values, system.levels, watch)
    cuts: dict[int, list[float]] = {column: [] for column in orders}
    pairs_at_first = 0.0
    while True:
        cells = _split(blocks, system.labels)
        is_mixed = np.bincount(blocks)[blocks] > np.bincount(cells)[cells]
        others = np.bincount(blocks, weights)[blocks] - np.bincount(cells, weights)[cells]
        foes = np.where(is_mixed, others, 0)
        pairs_left = weights @ foes / 2
        pairs_at_first = pairs_at_first or pairs_left
        if pairs_left <= tolerance * pairs_at_first:
            break

        best_gain = _TIED * pairs_left
        best = None
        for column in orders:
            watch(1 - np.log1p(pairs_left) / np.log1p(pairs_at_first))
            orders[column] = orders[column][is_mixed[orders[column]]]
            in_block = np.zeros(blocks.max() + 1)
            in_cell = np.zeros(cells.max() + 1)
            gain, place = best_cut(
                orders[column], values[column], blocks, cells, weights, foes, in_block, in_cell
            )
            if gain > best_gain * (1 + _TIED):
                best_gain = gain
                best = column, place
        if best is None:
            break

        column, place = best
        below = values[column, orders[column][[place - 1]]]
        above = values[column, orders[column][[place]]]
        cut = float(roundest(above, below, column in times)[0])
        cuts[column].append(cut)
        blocks = _split(blocks, values[column] >= cut)
    return {column: np.sort(found) for column, found in cuts.items()}


def _before_any_cut(
    values: np.ndarray, levels: np.ndarray, watch: Watch
) -> tuple[np.ndarray, dict[int, np.ndarray]]:
    """Return each row's block, and per numeric attribute the rows that have a value, sorted."""
    blocks = np.zeros(values.shape[1], np.intp)
    orders = {}
    for column, cells in enumerate(values):
        watch()
        if levels[column]:
            blocks = _split(blocks, np.fmin(cells, levels[column]).astype(int))
            continue
        is_missing = np.isnan(cells)
        orders[column] = cells.argsort(kind="stable")[: np.count_nonzero(~is_missing)]
        if is_missing.any():
            blocks = _split(blocks, is_missing)
    return blocks, orders


def _split(blocks: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return the blocks of the rows that agree on their block and on a code."""
    return np.unique(blocks * (int(codes.max()) + 1) + codes, return_inverse=True)[1]
