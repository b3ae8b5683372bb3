"""Nguyen's MD heuristic: the next cut separates the most pairs of rows of different classes."""

from collections.abc import Collection

import numpy as np

from ....data.rounding import roundest
from ....data.system import DecisionSystem
from ....runtime.progress import Watch


def find_cuts(
    system: DecisionSystem, tolerance: float, watch: Watch, times: Collection[int] = ()
) -> dict[int, np.ndarray]:
    """Return per numeric attribute where its ranges start, but for the first.

    Pairs are separated beforehand by categories, and by a cell that only one of them lacks.
    tolerance: the share of the other pairs that may stay together.
    times: the columns that count seconds.
    """
    from .sweep import best_cut

    values, weights = system.values.T.copy(), system.weights / system.weights.mean()
    blocks, orders = np.zeros(len(weights), np.intp), {}
    for column, x in enumerate(values):
        watch()
        if system.levels[column]:
            blocks = _split(blocks, np.fmin(x, system.levels[column]).astype(int))
        else:
            orders[column] = x.argsort(kind="stable")[: np.count_nonzero(~np.isnan(x))]
            blocks = _split(blocks, np.isnan(x)) if len(orders[column]) < len(x) else blocks
    cuts, at_first = {column: list[float]() for column in orders}, 0.0
    while True:
        cells = _split(blocks, system.labels)
        is_mixed = np.bincount(blocks)[blocks] > np.bincount(cells)[cells]
        foes = (
            np.bincount(blocks, weights)[blocks] - np.bincount(cells, weights)[cells]
        ) * is_mixed
        left = weights @ foes / 2
        at_first = at_first or left
        if left <= tolerance * at_first:
            break
        most, chosen, place = 1e-12 * left, -1, 0
        for column, order in orders.items():
            watch(1 - np.log1p(left) / np.log1p(at_first))
            order = orders[column] = order[is_mixed[order]]
            room = np.zeros(blocks.max() + 1), np.zeros(cells.max() + 1)
            gain, at = best_cut(order, values[column], blocks, cells, weights, foes, *room)
            if gain > most * (1 + 1e-12):
                most, chosen, place = gain, column, at
        if chosen < 0:
            break
        below, above = values[chosen][orders[chosen][place - 1 : place + 1], None]
        cuts[chosen].append(float(roundest(above, below, chosen in times)[0]))
        blocks = _split(blocks, values[chosen] >= cuts[chosen][-1])
    return {column: np.sort(found) for column, found in cuts.items()}


def _split(blocks: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return np.unique(blocks * (int(codes.max()) + 1) + codes, return_inverse=True)[1]
