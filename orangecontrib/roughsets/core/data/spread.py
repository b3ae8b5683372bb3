"""How widely the known values of columns vary. Arrays are rows x columns."""

import numpy as np

#: The interquartile range of a normal distribution, in standard deviations.
_NORMAL_QUARTILES = 1.349


def deviation(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return each column's weighted population deviation."""
    known = ~np.isnan(values)
    total = np.maximum(np.einsum("i,ij->j", weights, known), np.finfo(float).tiny)
    mean = np.einsum("i,ij->j", weights, np.where(known, values, 0)) / total
    return np.sqrt(np.einsum("i,ij->j", weights, np.where(known, values - mean, 0) ** 2) / total)


def robust_deviation(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the deviation that each column's quartiles imply. It may be 0.

    Quartiles are interpolated between copies of rows, and no copy is heavier than a row.
    """
    order = values.argsort(axis=0)
    columns = np.arange(values.shape[1])
    ordered = np.take_along_axis(values, order, axis=0)
    copy = min(weights.min(), 1)  # the weight of one copy
    known = ~np.isnan(ordered)
    reached = (weights[order] * known).cumsum(axis=0)
    last = known.sum(axis=0) - 1

    def quantile(share: float) -> np.ndarray:
        start = share * (reached[-1] - copy)
        at = np.minimum((reached <= start).sum(axis=0), last)
        here = ordered[at, columns]
        after = ordered[np.minimum(at + 1, last), columns]
        beyond = np.clip(1 - (reached[at, columns] - start) / copy, 0, 1).round(12)
        return np.asarray(here + beyond * (after - here))

    return np.nan_to_num(quantile(0.75) - quantile(0.25)) / _NORMAL_QUARTILES


def central_width(values: np.ndarray, tail: float) -> np.ndarray:
    """Return each column's range without a share of the rows, and at least one, at either end."""
    ordered = np.sort(values, axis=0)
    columns = np.arange(values.shape[1])
    last = (~np.isnan(ordered)).sum(axis=0) - 1
    cut = np.ceil(tail * last).astype(int)
    return np.nan_to_num(ordered[last - cut, columns] - ordered[cut, columns])
