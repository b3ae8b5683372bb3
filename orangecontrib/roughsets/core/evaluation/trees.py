"""Extremely randomized trees (Geurts, Ernst and Wehenkel), the judge where no learner is given.

A search asks for hundreds of small forests, each used once. So no tree is stored: the held-out rows
go down with the training rows as a tree grows, and take the mean of the leaf that they end in.
Branches without held-out rows are not grown. `cells` are parts x rows, training rows first.
"""

import numpy as np

from ..data.target import Decision
from ..runtime.compiled.jit import inline, kernel
from ..runtime.threads import Threads


@inline
def _mix(state: np.uint64) -> np.uint64:
    """SplitMix64's finalizer."""
    state = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ state >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return state ^ state >> np.uint64(31)


@inline
def _goes_left(value: float, cut: float, subset: np.uint64) -> bool:
    """Numbers go by a cut, and categories by the bits of a `subset` that is not 0."""
    return (
        bool(subset >> np.uint64(np.int64(value) & 63) & np.uint64(1)) if subset else value <= cut
    )


@inline
def _part(
    order: np.ndarray, start: int, end: int, x: np.ndarray, cut: float, subset: np.uint64
) -> int:
    for i in range(start, end):
        row = order[i]
        order[i], order[start] = order[start], row
        start += _goes_left(x[row], cut, subset)
    return start


@inline
def _push(stack: np.ndarray, depth: int, start: int, end: int, first: int, last: int) -> int:
    """Keep a node's ranges of training rows and held-out rows, if it has any of the latter."""
    stack[depth, 0], stack[depth, 1], stack[depth, 2], stack[depth, 3] = start, end, first, last
    return depth + (first < last)


@kernel
def _grow(
    cells: np.ndarray, categorical: np.ndarray, slots: np.ndarray, sizes: np.ndarray,
    weights: np.ndarray, tries: int, leaf: int, seeds: np.ndarray, order: np.ndarray,
    stack: np.ndarray, sums: np.ndarray, predictions: np.ndarray,
) -> None:  # fmt: skip
    n_train, whole, left = len(slots), sums[0], sums[1]
    for state in seeds:
        depth = _push(stack, 0, 0, n_train, n_train, len(order))
        while depth:
            depth -= 1
            start, end = stack[depth, 0], stack[depth, 1]
            first, last = stack[depth, 2], stack[depth, 3]
            rows, total, pure = order[start:end], 0.0, True
            for k in range(len(whole)):
                whole[k] = 0
            for row in rows:
                whole[slots[row]] += sizes[row] * weights[row]
                total += weights[row]
                pure &= slots[row] == slots[rows[0]] and sizes[row] == sizes[rows[0]]

            best, chosen, best_cut, best_subset, tried = -1.0, np.int64(-1), 0.0, np.uint64(0), 0
            for _ in range(0 if pure or len(rows) <= leaf else tries + 2 * len(cells)):
                state = _mix(state + np.uint64(1))
                part = np.int64(state % np.uint64(len(cells)))
                x = cells[part]
                low = high = x[rows[0]]
                for row in rows:
                    low, high = min(low, x[row]), max(high, x[row])
                if low == high:
                    continue
                cut = low + (high - low) * np.float64(state >> np.uint64(40)) / 2**24
                subset = np.uint64(0)
                if categorical[part]:
                    subset = _mix(state) | np.uint64(1) << np.uint64(np.int64(low) & 63)
                    subset &= ~(np.uint64(1) << np.uint64(np.int64(high) & 63))
                weight, n_left, merit = 0.0, 0, 0.0
                for k in range(len(left)):
                    left[k] = 0
                for row in rows:
                    goes = _goes_left(x[row], cut, subset)
                    left[slots[row]] += goes * sizes[row] * weights[row]
                    weight, n_left = weight + goes * weights[row], n_left + goes
                for k in range(len(left)):
                    merit += left[k] ** 2 / weight + (whole[k] - left[k]) ** 2 / (total - weight)
                if 0 < n_left < len(rows) and merit > best:
                    best, chosen, best_cut, best_subset = merit, part, cut, subset
                if (tried := tried + 1) == tries:
                    break

            if chosen < 0:
                for row in order[first:last]:
                    for k in range(len(whole)):
                        predictions[row - n_train, k] += whole[k] / total
                continue
            middle = _part(order, start, end, cells[chosen], best_cut, best_subset)
            between = _part(order, first, last, cells[chosen], best_cut, best_subset)
            depth = _push(stack, depth, start, middle, first, between)
            depth = _push(stack, depth, middle, end, between, last)


def forest_predict(
    known: np.ndarray,
    new: np.ndarray,
    caps: np.ndarray,
    decision: Decision,
    threads: Threads,
    n_trees: int = 40,
) -> np.ndarray:
    """Predict `new` rows by trees grown on the `known` ones. Both are rows x parts."""
    cells = np.ascontiguousarray(np.vstack([known, new]).T)
    tries = min(len(cells), int(2 * len(cells) ** 0.5))

    def work(seeds: np.ndarray) -> np.ndarray:
        predictions = np.zeros((len(new), decision.width))
        _grow(
            cells, caps == 1, decision.slots, decision.sizes, decision.weights, tries, 3, seeds,
            np.arange(cells.shape[1], dtype=np.uint32), np.empty((len(new) + 2, 4), np.intp),
            np.empty((2, decision.width)), predictions,
        )  # fmt: skip
        return predictions

    seeds = np.random.default_rng(0).integers(2**63, size=n_trees, dtype=np.uint64)
    batches = np.array_split(seeds, min(n_trees, 2 + len(known) // 500))
    return np.asarray(np.sum(threads.map(work, batches), axis=0) / n_trees)
