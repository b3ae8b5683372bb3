"""Extremely randomized trees (Geurts, Ernst and Wehenkel), one of Prediction's judges.

A search asks for hundreds of small forests, each used once. So no tree is stored: the held-out rows
go down with the training rows as a tree grows, and take the mean of the leaf that they end in.
Branches without held-out rows are not grown. `cells` are parts x rows, training rows first.
"""

import numpy as np

from ...data.target import Decision
from ...runtime.compiled.jit import inline, kernel
from ...runtime.threads import Threads

#: A node with no more rows is a leaf.
_LEAF = 3
#: The rows for which the trees are split into one more batch, so that each call is short.
_ROWS_A_BATCH = 500


@inline
def _mix(state: np.uint64) -> np.uint64:
    """SplitMix64's finalizer."""
    state = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ state >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return state ^ state >> np.uint64(31)


@inline
def _bit(category: float) -> np.uint64:
    return np.uint64(1) << np.uint64(np.int64(category) & 63)


@inline
def _goes_left(value: float, cut: float, subset: np.uint64) -> bool:
    """Numbers go by a cut, and categories by the bits of a `subset` that is not 0."""
    return bool(subset & _bit(value)) if subset else value <= cut


@inline
def _partition(
    order: np.ndarray, start: int, end: int, x: np.ndarray, cut: float, subset: np.uint64
) -> int:
    """Move the rows that go left to the front of a range, and return where the others start."""
    for i in range(start, end):
        row = order[i]
        order[i] = order[start]
        order[start] = row
        start += _goes_left(x[row], cut, subset)
    return start


@inline
def _push(stack: np.ndarray, depth: int, start: int, end: int, first: int, last: int) -> int:
    """Keep a node's ranges of training rows and held-out rows, if it has any of the latter."""
    stack[depth, 0] = start
    stack[depth, 1] = end
    stack[depth, 2] = first
    stack[depth, 3] = last
    return depth + (first < last)


@inline
def _random_split(
    state: np.uint64, low: float, high: float, is_category: bool
) -> tuple[float, np.uint64]:
    """Return a cut and a subset that send the lowest value left, and the highest right."""
    cut = low + (high - low) * np.float64(state >> np.uint64(40)) / 2**24
    subset = (_mix(state) | _bit(low)) & ~_bit(high) if is_category else np.uint64(0)
    return cut, subset


@kernel
def _grow(
    cells: np.ndarray,
    categorical: np.ndarray,
    slots: np.ndarray,
    sizes: np.ndarray,
    weights: np.ndarray,
    tries: int,
    seeds: np.ndarray,
    order: np.ndarray,
    stack: np.ndarray,
    sums: np.ndarray,
    predictions: np.ndarray,
) -> None:
    """Add each tree's predictions. `order`, `stack` and `sums` are room to work in."""
    n_train = len(slots)
    whole = sums[0]
    left = sums[1]
    for state in seeds:
        depth = _push(stack, 0, 0, n_train, n_train, len(order))
        while depth:
            depth -= 1
            start = stack[depth, 0]
            end = stack[depth, 1]
            first = stack[depth, 2]
            last = stack[depth, 3]
            rows = order[start:end]
            total = 0.0
            is_pure = True
            for k in range(len(whole)):
                whole[k] = 0
            for row in rows:
                whole[slots[row]] += sizes[row] * weights[row]
                total += weights[row]
                is_pure &= slots[row] == slots[rows[0]] and sizes[row] == sizes[rows[0]]

            best_merit = -1.0
            best_part = np.int64(-1)
            best_cut = 0.0
            best_subset = np.uint64(0)
            tried = 0
            # A part that is constant in this node is no try, so some more draws are allowed.
            draws = 0 if is_pure or len(rows) <= _LEAF else tries + 2 * len(cells)
            for _ in range(draws):
                state = _mix(state + np.uint64(1))
                part = np.int64(state % np.uint64(len(cells)))
                x = cells[part]
                low = x[rows[0]]
                high = low
                for row in rows:
                    low = min(low, x[row])
                    high = max(high, x[row])
                if low == high:
                    continue
                cut, subset = _random_split(state, low, high, categorical[part])
                weight = 0.0
                n_left = 0
                for k in range(len(left)):
                    left[k] = 0
                for row in rows:
                    goes = _goes_left(x[row], cut, subset)
                    left[slots[row]] += goes * sizes[row] * weights[row]
                    weight += goes * weights[row]
                    n_left += goes
                merit = 0.0
                for k in range(len(left)):
                    merit += left[k] ** 2 / weight + (whole[k] - left[k]) ** 2 / (total - weight)
                if 0 < n_left < len(rows) and merit > best_merit:
                    best_merit = merit
                    best_part = part
                    best_cut = cut
                    best_subset = subset
                tried += 1
                if tried == tries:
                    break

            if best_part < 0:
                for row in order[first:last]:
                    for k in range(len(whole)):
                        predictions[row - n_train, k] += whole[k] / total
                continue
            middle = _partition(order, start, end, cells[best_part], best_cut, best_subset)
            between = _partition(order, first, last, cells[best_part], best_cut, best_subset)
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
        order = np.arange(cells.shape[1], dtype=np.uint32)
        stack = np.empty((len(new) + 2, 4), np.intp)
        sums = np.empty((2, decision.width))
        decided = decision.slots, decision.sizes, decision.weights
        _grow(cells, caps == 1, *decided, tries, seeds, order, stack, sums, predictions)
        return predictions

    seeds = np.random.default_rng(0).integers(2**63, size=n_trees, dtype=np.uint64)
    batches = np.array_split(seeds, min(n_trees, 2 + len(known) // _ROWS_A_BATCH))
    return np.asarray(np.sum(threads.map(work, batches), axis=0) / n_trees)
