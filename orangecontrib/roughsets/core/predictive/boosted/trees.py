"""Gradient boosted trees over granules, which find what columns do only together.

xgboost in their place chooses as good columns on most tables (benchmarks/libraries.py). But it
misses three columns that decide only together, since its first splits cannot be given, and with 26
classes it takes eight times as long, since it grows a tree for each.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...data.target import Decision

#: Few trees with a high rate are enough, since they only rank columns.
MOST_TREES, LEARNING_RATE, DEPTH = 50, 0.3, 6
#: Early stopping: after six trees that do not lower the held-out loss by this share of it.
PATIENCE, LEAST_TREE_GAIN = 6, 5e-4
#: A tree may begin with one of the first 20 columns, each with 70% of the last one's chance.
MOST_STARTS, NEXT_START = 20, 0.7
#: With three levels a tree can still join three columns, however few the rows.
LEAST_DEPTH = 3
#: Up to these rows, all of them choose a tree's splits. On half as many, trees did not find what
#: further measurements of one thing add.
FEW_TREE_ROWS = 4_000
#: The fewest rows for each leaf of a tree, and the L2 penalty on a leaf, in average rows.
LEAF_ROWS, LEAF_RIDGE = 16, 15
#: Keeps the leaves of a class without doubtful rows from growing without end.
LEAST_RIDGE = 0.5
#: The chi-square that a split must reach: about what one test passes by luck in 5% of the cases.
LEAST_SPLIT = 4.0


class BinnedRows(NamedTuple):
    """Training or held-out rows. Boosting adds to their scores in place."""

    bins: np.ndarray  #: rows x columns
    decision: Decision
    scores: np.ndarray


class BoostedTree(NamedTuple):
    tested: np.ndarray
    cuts: np.ndarray
    values: np.ndarray  #: leaves x outputs
    held_leaves: np.ndarray


def boost(
    train: BinnedRows, held: BinnedRows, starts: Sequence[np.ndarray], pause: Callable[[], object]
) -> list[BoostedTree]:
    """Add trees for as long as the held-out rows gain, and return them.

    What the additive model leaves shows in no single column, so a greedy first split is a guess.
    The trees therefore take turns: one is greedy, and for each of `starts`, which are columns with
    the most promising first, one begins by halving two of them.
    """
    from ...additive.counting import tally
    from .growing import route

    random = np.random.default_rng(0)
    width = train.scores.shape[1]
    sizes = train.bins.max(axis=0).astype(np.int64) + 1
    leaves = np.empty(len(train.bins), np.uint16)
    scores = held.scores.copy()
    least_loss = held.decision.loss(held.scores)
    trees: list[BoostedTree] = []
    turns = [own[:MOST_STARTS] for own in starts if len(own) > 1] + [np.empty(0, int)]
    n_useful = 0
    while len(trees) < min(n_useful + PATIENCE, MOST_TREES):
        pause()
        given = _two_of(turns[len(trees) % len(turns)], random)
        derivatives = train.decision.derivatives(train.scores)
        tested, cuts = _grown(train.bins, sizes, derivatives, given, random)

        route(train.bins, tested, cuts, leaves)
        sums = np.zeros((len(cuts) + 1, 2 * width))
        tally(leaves, derivatives, sums)
        gradients, curvatures = np.hsplit(sums, 2)
        ridge = LEAF_RIDGE * curvatures.sum(axis=0) / len(leaves) + LEAST_RIDGE
        values = (LEARNING_RATE * gradients / (curvatures + ridge)).astype(np.float32)
        train.scores[:] += values.take(leaves, axis=0)

        held_leaves = np.empty(len(held.bins), np.uint16)
        route(held.bins, tested, cuts, held_leaves)
        scores += values.take(held_leaves, axis=0)
        trees.append(BoostedTree(tested, cuts, values, held_leaves))
        loss = held.decision.loss(scores)
        if loss < least_loss * (1 - LEAST_TREE_GAIN):
            least_loss = loss
            n_useful = len(trees)
            held.scores[:] = scores
    return trees[:n_useful]


def _two_of(promising: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Draw two columns without replacement, the earlier ones more often."""
    chances = NEXT_START ** np.arange(len(promising))
    arrivals = random.exponential(size=len(chances)) / chances
    return np.asarray(promising[np.argsort(arrivals)[:2]])


def _grown(
    bins: np.ndarray,
    sizes: np.ndarray,
    derivatives: np.ndarray,
    given: np.ndarray,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Choose the splits on half of the rows, so that the other half keeps the leaves honest."""
    from .growing import grow

    size = max(len(bins) // 2, min(len(bins), FEW_TREE_ROWS))
    start = random.integers(len(bins) - size + 1)
    rows = slice(start, start + size)
    sketch = _sketched(derivatives[rows], random)
    depth = int(np.clip(np.log2(size / LEAF_ROWS), LEAST_DEPTH, DEPTH))
    n_nodes = 2**depth - 1
    tested = np.zeros(n_nodes, np.uint16)
    cuts = np.zeros(n_nodes, np.uint8)
    sums = np.zeros((n_nodes, len(sizes), sizes.max(), sketch.shape[1]), np.float32)
    scratch = np.zeros(size, np.int32), np.zeros(n_nodes, bool), sums
    ridge = LEAF_RIDGE * float(sketch[:, 0].mean())
    least_gain = LEAST_SPLIT * float((sketch[:, 1:] ** 2).sum() / (sketch[:, 0].sum() or 1))
    for level, column in enumerate(given):
        below = np.bincount(bins[rows, column]).cumsum()
        nodes = slice(2**level - 1, 2 ** (level + 1) - 1)
        tested[nodes] = column
        cuts[nodes] = abs(below - size / 2).argmin()
    n_given = 2 ** len(given) - 1
    grow(bins[rows], sizes, sketch, ridge, least_gain, n_given, *scratch, tested, cuts)
    return tested, cuts


def _sketched(derivatives: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return a curvature and the gradient or, of several outputs, three random mixes of theirs."""
    width = derivatives.shape[1] // 2
    mixing = np.zeros((2 * width, 2 if width == 1 else 4), np.float32)
    mixing[width:, 0] = 1 / width
    if width <= 3:
        mixing[:width, 1 : width + 1] = np.eye(width)
    else:
        mixing[:width, 1:] = random.normal(size=(width, 3))
    return np.asarray(derivatives @ mixing)


def add_swap_changes(
    trees: list[BoostedTree], bins: np.ndarray, others: np.ndarray, changes: np.ndarray
) -> None:
    """Add to columns x rows x outputs how the first held-out rows change with others' cells."""
    from .growing import swap_changes

    for tested, cuts, values, leaves in trees:
        seen = np.full(bins.shape[1], -1)
        swap_changes(bins, others, tested, cuts, values, leaves, seen, changes)
