"""Columns that tell the decision too well to be known before it."""

from collections.abc import Iterable

import numpy as np
from scipy.stats import rankdata

from ..data.system import DecisionSystem
from ..evaluation.content import cell_hashes
from ..evaluation.splits import sample_of
from ..runtime.progress import Progress, Watch

#: A leak is a strong effect, which so many rows show as well as all would.
SAMPLE = 5_000
#: How much of the decision's variation a column must remove: by its categories, or as a number.
BY_CATEGORY, BY_NUMBER = 0.9, 0.95
#: With fewer changes of the decision to be expected, a column could remove them all by luck.
EVIDENCE = 12
#: A column with more values is no numeric decision cut into ranges.
_MOST_RANGES = 20
#: A number with more values is an amount, in which 0 may stand for "not filled in".
_MOST_CODES = 10


def leaking_columns(
    system: DecisionSystem, columns: Iterable[int], progress: Progress | None = None
) -> dict[int, str | None]:
    """Return such columns, each with the one class that it is filled in for, if that is how."""
    watch = Watch(progress)
    random = np.random.default_rng(0)
    sample = system.subset(random.permutation(sample_of(system, SAMPLE, random)))
    # Equal rows are next to each other in every column, so they speak for none.
    units = cell_hashes(sample) if sample.groups is None else sample.groups
    found: dict[int, str | None] = {}
    is_class = sample.numbers is None
    decision = sample.labels if sample.numbers is None else rankdata(sample.numbers) / len(units)
    for column in columns:
        watch()
        x = sample.values[:, column]
        is_category = bool(system.levels[column])
        codes = np.unique(x, return_inverse=True)[1]
        label = _filled_in_for(x, is_category, sample.labels, units) if is_class else None
        if label is not None:
            found[column] = system.classes[label]
            continue
        is_range = not is_class and _is_range(codes, decision, units)
        if is_range or _follows(decision, is_class, codes, is_category, units):
            found[column] = None
    return found


def _follows(
    y: np.ndarray, is_class: bool, x: np.ndarray, is_category: bool, units: np.ndarray
) -> bool:
    """Tell whether y hardly changes between rows that are next to each other in x.

    This is Chatterjee's rank correlation, without the pairs that lie within one unit.
    """
    order = x.argsort(kind="stable")
    is_tied = np.diff(x[order]) == 0
    pairs = np.diff(units[order]) != 0
    if is_category:
        if 2 * np.count_nonzero(pairs & is_tied) < np.count_nonzero(pairs):
            return False
        pairs &= is_tied
    steps = abs(np.diff(y[order]))[pairs]
    if is_class:
        shares = np.bincount(y) / len(y)
        borders = 0 if is_category else len(shares) - 1
        changes = np.count_nonzero(steps) - borders
        expected = float(1 - shares @ shares) * len(steps) - borders
    else:
        changes = steps.sum()
        expected = _mean_distance(y) * len(steps)
    left = 1 - (BY_CATEGORY if is_category else BY_NUMBER)
    return bool(expected >= EVIDENCE and changes <= left * expected)


def _mean_distance(y: np.ndarray) -> float:
    """Return how far two rows are apart on average, also where most of them are tied."""
    below = np.arange(1, len(y)) / len(y)
    return float(2 * np.diff(np.sort(y)) @ (below * (1 - below)))


def _is_range(codes: np.ndarray, ranks: np.ndarray, units: np.ndarray) -> bool:
    """Tell whether a column is the numeric decision, cut into a few ranges."""
    by_rank = np.unique(ranks, return_inverse=True)[1]
    return codes.max() < _MOST_RANGES and _follows(codes, True, by_rank, False, units)


def _filled_in_for(
    x: np.ndarray, is_category: bool, labels: np.ndarray, units: np.ndarray
) -> int | None:
    """Return the class that alone has values, in half of its rows or more. An amount that is 0
    for the other of two classes counts as not filled in."""
    sizes = np.bincount(labels)
    filled = ~np.isnan(x)
    if filled.all() and not is_category and len(sizes) == 2 and len(np.unique(x)) > _MOST_CODES:
        filled = x != 0
    counts = np.bincount(labels[filled], minlength=len(sizes))
    label = int(counts.argmax())
    if 2 * counts[label] < sizes[label] or counts[label] < 0.99 * counts.sum():
        return None
    by_luck = len(np.unique(units[filled])) * (1 - sizes[label] / len(labels))
    return label if by_luck >= EVIDENCE else None
