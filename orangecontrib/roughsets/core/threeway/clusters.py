"""How many independent cases rows are worth, when they come in groups or in periods.

This is Kish's effective sample size: rows of one cluster share their luck, to the degree of the
intraclass correlation.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import fdtri

#: A time is cut into so many periods. Fewer would leave their correlation too uncertain, and more
#: would split a slow drift among many clusters that count as independent.
PERIODS = 12
#: Few clusters cannot show that their rows are independent, so the correlation is taken at its
#: upper bound of this confidence. At 0.8, a drifting rate broke a promise in 21 runs of 200.
_CAUTION = 0.9


def time_clusters(times: np.ndarray) -> np.ndarray:
    """Return each row's period. Rows without a time fall into the last."""
    bounds = np.nanquantile(times, np.linspace(0, 1, PERIODS + 1)[1:-1])
    return np.asarray(bounds.searchsorted(times))


def intraclass_correlation(values: np.ndarray, clusters: np.ndarray) -> float:
    """Return its upper bound by the analysis of variance. Clusters are numbered from 0."""
    sizes = np.bincount(clusters)
    n_rows = len(values)
    n_clusters = len(sizes)
    if n_clusters == n_rows:
        return 0.0
    means = np.bincount(clusters, values) / sizes
    within = ((values - means[clusters]) ** 2).sum() / (n_rows - n_clusters)
    if n_clusters == 1 or within == 0:
        return 1.0
    between = sizes @ (means - values.mean()) ** 2 / (n_clusters - 1)
    ratio = between / within / fdtri(n_clusters - 1, n_rows - n_clusters, 1 - _CAUTION)
    typical_size = (n_rows - sizes @ sizes / n_rows) / (n_clusters - 1)
    return float(max(ratio - 1, 0) / (max(ratio, 1) + typical_size - 1))


def effective_sizes(
    values: np.ndarray, weights: np.ndarray, clusterings: Sequence[np.ndarray]
) -> np.ndarray:
    """Return how many independent cases the first row is worth, the first two, and so on."""
    apart = np.cumsum(weights**2)
    variance = apart
    for numbers in clusterings:
        clusters = np.unique(numbers, return_inverse=True)[1]
        earlier = _earlier_weights(weights, clusters)
        together = np.cumsum((earlier + weights) ** 2 - earlier**2)
        correlation = intraclass_correlation(values, clusters)
        variance = np.maximum(variance, apart + correlation * (together - apart))
    return np.asarray(np.cumsum(weights) ** 2 / variance)


def _earlier_weights(weights: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Return for each row the weight of the rows of its cluster that come before it."""
    order = np.argsort(clusters, kind="stable")
    totals = np.bincount(clusters, weights)
    of_other_clusters = (totals.cumsum() - totals)[clusters[order]]
    earlier = np.empty(len(weights))
    earlier[order] = weights[order].cumsum() - weights[order] - of_other_clusters
    return earlier
