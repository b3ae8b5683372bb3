"""Tells whether new rows are unlike those that a promise rests on, column by column."""

import numpy as np
from scipy.special import chdtrc

from ..runtime.progress import Watch

#: A column has shifted if at least this share of the rows would have to change their range to make
#: both tables alike (the total variation distance). That is a quarter of a standard deviation.
_LEAST_SHIFT = 0.1
#: The chance of a false alarm for the whole table.
_LEVEL = 0.01
_RANGES = 8


def shifted_columns(
    old: np.ndarray, new: np.ndarray, levels: list[int], n_old: int, n_new: int
) -> list[int]:
    """Return the columns that moved far, and beyond chance by Pearson's test; the farthest first.

    `levels` is 0 for a numeric column. `n_old` and `n_new` count independent cases, which are the
    groups if there are any.
    """
    watch = Watch()
    shifts = {}
    for column, level in enumerate(levels):
        watch()
        before, after = _histograms(old[:, column], new[:, column], is_categorical=level > 0)
        pooled = (n_old * before + n_new * after) / (n_old + n_new)
        # Pearson's test overrates a range in which the smaller table expects under a few rows.
        expected = np.maximum(pooled, 3 / min(n_old, n_new))
        statistic = ((after - before) ** 2 / expected).sum() * n_old * n_new / (n_old + n_new)
        chance = chdtrc(max(np.count_nonzero(pooled) - 1, 1), statistic)
        shift = np.abs(after - before).sum() / 2
        if shift >= _LEAST_SHIFT and chance < _LEVEL / len(levels):
            shifts[column] = shift
    return sorted(shifts, key=shifts.__getitem__, reverse=True)


def _histograms(old: np.ndarray, new: np.ndarray, is_categorical: bool) -> list[np.ndarray]:
    """Return both tables' shares of rows in a few ranges, and last in the missing cells."""
    values = np.concatenate([old, new])
    is_known = ~np.isnan(values)
    _, distinct, counts = np.unique(values[is_known], return_inverse=True, return_counts=True)
    if is_categorical:  # the most frequent ones, and the rest as one
        range_of = np.argsort(-counts, kind="stable").argsort().clip(max=_RANGES - 1)
    else:
        range_of = (_RANGES * (counts.cumsum() - counts / 2) / counts.sum()).astype(int)
    ranges = np.full(len(values), _RANGES)
    ranges[is_known] = range_of[distinct]
    parts = np.split(ranges, [len(old)])
    return [np.bincount(part, minlength=_RANGES + 1) / len(part) for part in parts]
