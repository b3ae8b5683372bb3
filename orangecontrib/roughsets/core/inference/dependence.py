"""How much rows count that depend on each other: copies, a group's rows, and neighbors in time.

Such rows form clusters. A *clustering* gives each row the number of its cluster.

- The error of a figure that is a sum over rows is the cluster-robust (sandwich) variance.
- The number of independent rows that some rows are worth is Kish's effective sample size.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import fdtri, ndtri, stdtr, stdtrit

from ..data.system import DecisionSystem
from ..evaluation.content import row_hashes
from ..evaluation.units import units_of

#: Each of five folds then has ten periods, so that it spans the whole time.
_SHORT_PERIODS = 50
#: The blocks that a time is cut into. With fewer, their variance would be too uncertain, and more
#: would split a slow drift among many blocks that count as independent.
TIME_BLOCKS = 20


def renumbered(codes: np.ndarray) -> np.ndarray:
    """Return the codes as 0, 1, 2 and so on, with no number left out."""
    return np.unique(codes, return_inverse=True)[1]


def sums_by(clusters: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return the sum of the rows of `values` in each cluster."""
    members = csr_array((np.ones(len(clusters)), (clusters, np.arange(len(clusters)))))
    return np.asarray(members @ values)


def centered(values: np.ndarray, strata: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return rows x columns, less their weighted means in each row's stratum."""
    sums = sums_by(strata, values * weights[:, None])[strata]
    return np.asarray(values - sums / np.bincount(strata, weights)[strata, None])


def time_clusters(times: np.ndarray, count: int = TIME_BLOCKS) -> np.ndarray:
    """Cut rows into `count` blocks of time, of equal size. Rows without a time join the last."""
    bounds = np.nanquantile(times, np.arange(1, count) / count)
    return np.asarray(bounds.searchsorted(times))


def across_periods(system: DecisionSystem) -> DecisionSystem:
    """Return a table whose folds hold out short periods, or else its groups, from all of time."""
    if system.times is None:
        return system
    if system.groups is not None:
        return replace(system, times=None)
    times = np.nan_to_num(system.times, nan=np.nanmin(system.times))
    return replace(system, times=None, groups=renumbered(time_clusters(times, _SHORT_PERIODS)))


def clusterings_of(
    system: DecisionSystem, rows: np.ndarray | slice = slice(None), n_blocks: int = TIME_BLOCKS
) -> list[np.ndarray]:
    """Return the ways in which some rows of a table belong together. The first is their units."""
    found = [units_of(system)[rows]]
    if system.groups is not None:  # copies count once, in whichever groups they lie
        found.append(units_of(replace(system, groups=None))[rows])
    if system.times is not None:
        places = np.lexsort((row_hashes(system)[rows], system.times[rows])).argsort()
        found.append(time_clusters(places, n_blocks))
    return [renumbered(clusters) for clusters in found]


class Variance(NamedTuple):
    """The estimated variance of a figure, with the degrees of freedom of that estimate."""

    value: float
    freedom: float

    @property
    def error(self) -> float:
        """The standard error."""
        return float(self.value**0.5)

    def margin(self, confidence: float = 0.95) -> float:
        """Return half the width of Student's interval."""
        return float(stdtrit(self.freedom, (1 + confidence) / 2) * self.error)

    def z_score(self, figure: float) -> float:
        """Return the standard normal score that is as unlikely as the figure's t statistic."""
        if not self.value:
            return 0.0
        tail = max(stdtr(self.freedom, -abs(figure) / self.error), 1e-300)
        return float(-np.sign(figure) * ndtri(tail))


def cluster_variance(terms: np.ndarray, clusters: np.ndarray | None = None) -> Variance:
    """Return the variance of the sum of one term a row. Without clusters, rows are independent.

    The correction for few and uneven clusters is that of Bell and McCaffrey (CR2), and the degrees
    of freedom are the effective number of clusters, less one.
    """
    deviations = terms - terms.mean()
    if clusters is None:
        freedom = max(len(terms) - 1, 1)
        return Variance(float(deviations @ deviations) * len(terms) / freedom, freedom)
    shares = np.bincount(clusters) / len(terms)
    squares = np.bincount(clusters, deviations) ** 2 / np.maximum(1 - shares, 1 / len(terms))
    return Variance(float(squares.sum()), max(1 / float(shares @ shares) - 1, 1))


def variance_of_sum(terms: np.ndarray, clusterings: Sequence[np.ndarray] = ()) -> Variance:
    """Return the `cluster_variance` that gives the widest interval.

    Independent rows are among the candidates, since a few clusters can agree by luck.
    """
    candidates = [cluster_variance(terms, clusters) for clusters in (None, *clusterings)]
    return max(candidates, key=Variance.margin)


def design_effect(terms: np.ndarray, clusters: np.ndarray) -> float:
    """Return the factor, 1 or more, by which clusters inflate the variance of a sum."""
    independent = cluster_variance(terms).value
    return max(1.0, cluster_variance(terms, clusters).value / independent) if independent else 1.0


def intraclass_correlation(
    values: np.ndarray, clusters: np.ndarray, confidence: float | None = None
) -> float:
    """Return how alike the rows of a cluster are, from 0 to 1, by the analysis of variance.

    values: one a row, or rows x outputs.
    confidence: return an upper bound, since few clusters cannot show that rows are independent.
    """
    clusters = renumbered(clusters)
    values = values.reshape(len(clusters), -1)
    sizes = np.bincount(clusters)
    n_rows = len(clusters)
    n_clusters = len(sizes)
    if n_clusters == n_rows:
        return 0.0
    means = sums_by(clusters, values) / sizes[:, None]
    within = ((values - means[clusters]) ** 2).sum() / (n_rows - n_clusters)
    if n_clusters == 1 or within == 0:
        return 1.0
    between = (sizes @ (means - values.mean(axis=0)) ** 2).sum() / (n_clusters - 1)
    ratio = between / within
    if confidence is not None:
        ratio /= fdtri(n_clusters - 1, n_rows - n_clusters, 1 - confidence)
    typical_size = (n_rows - sizes @ sizes / n_rows) / (n_clusters - 1)
    return float(max(ratio - 1, 0) / (max(ratio, 1) + typical_size - 1))


def effective_sizes(weights: np.ndarray, clusters: np.ndarray, correlation: float) -> np.ndarray:
    """Return how many independent rows the first row is worth, the first two, and so on."""
    order = np.argsort(clusters, kind="stable")
    totals = np.bincount(clusters, weights)
    of_other_clusters = (totals.cumsum() - totals)[clusters[order]]
    earlier_in_cluster = np.empty(len(weights))
    earlier_in_cluster[order] = weights[order].cumsum() - weights[order] - of_other_clusters
    variance = np.cumsum(weights**2 + 2 * correlation * weights * earlier_in_cluster)
    return np.asarray(np.cumsum(weights) ** 2 / variance)


def effective_weights(decision: np.ndarray, weights: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Return what each row is worth as evidence about a decision, which is rows x outputs.

    What the rows of a unit share counts as in `effective_sizes`. What varies inside the units
    counts in full, since a column can be tested there however few they are.
    """
    correlation = intraclass_correlation(decision, units)
    between_units = 1 / (1 + (np.bincount(units)[units] - 1) * correlation)
    inside_units = 1 - correlation
    weights = weights / weights.max()
    by_weight = weights * weights.sum() / (weights @ weights)
    return np.asarray(by_weight * np.minimum(1, between_units + inside_units))


def case_worths(system: DecisionSystem) -> np.ndarray:
    """Return the `effective_weights` of a table's rows."""
    is_in_class = system.labels[:, None] == np.arange(system.labels.max() + 1)
    return effective_weights(is_in_class.astype(np.float32), system.weights, units_of(system))
