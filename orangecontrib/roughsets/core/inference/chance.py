"""Whether held-out predictions follow the decision more closely than chance would let them.

The statistic is their covariance within folds, so a level that differs between folds is no skill.
It is given as a z score: in standard errors of what unrelated predictions would give, if they were
as alike within a unit, and moved as slowly through time, as these do.
"""

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from ..data.system import DecisionSystem
from ..data.target import decision_in
from ..evaluation.content import row_hashes
from ..evaluation.out_of_fold import HeldOut
from .dependence import centered, clusterings_of, renumbered, sums_by


def critical_z(level: float = 0.025, n_tries: int = 1) -> float:
    """Return the z score that the best of some tries passes by luck in at most `level` of tables.

    Each pair of rows meets in two folds, which can double the variance, hence the root of 2.

    >>> round(critical_z(), 1)
    2.8
    """
    return float(-ndtri(level / n_tries) * 2**0.5)


def critical_evidence(n_candidates: int = 1) -> float:
    """Return the log Bayes factor that proves a term of the additive model, among candidates.

    A useless column reaches 2.5 in about one table of 150.
    """
    return float(np.log(n_candidates) + 2.5)


class Chance:
    """Tests predictions of the held-out rows of some splits.

    truth: held-out rows x outputs, in place of the table's own decision.
    """

    def __init__(
        self, system: DecisionSystem, held_out: HeldOut, truth: np.ndarray | None = None
    ) -> None:
        rows = held_out.rows
        self._folds = held_out.folds
        self._weights = system.weights[rows] / system.weights[rows].mean()
        self._truth = decision_in(system)[0][rows].outputs if truth is None else truth
        self.clusterings = clusterings_of(system, rows)
        self._has_groups = system.groups is not None
        self._in_time = None
        if system.times is not None:
            self._in_time = np.lexsort((row_hashes(system)[rows], system.times[rows]))

    def z_score(self, predictions: np.ndarray) -> float:
        """Return the statistic of rows x the shares of the classes, or x one number."""
        predicted, truth = self._comparable(predictions)
        units = self.clusterings[0]
        z = self._z_within(self._folds, units, predicted, truth)
        if not self._has_groups:
            return z
        # What varies inside groups can be proven inside them, however few they are.
        groups_in_folds = renumbered(units * (self._folds.max() + 1) + self._folds)
        return max(z, self._z_within(groups_in_folds, self.clusterings[1], predicted, truth))

    def _comparable(self, predictions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Use ranks where there is an order, or a few far values would be all that counts."""
        if self._truth.shape[1] > 1:
            return predictions, self._truth
        ranks = np.empty((len(predictions), 1))
        for fold in np.unique(self._folds):
            inside = self._folds == fold
            ranks[inside, 0] = rankdata(predictions[inside, -1]) / (inside.sum() + 1)
        return ranks, rankdata(self._truth, axis=0) / len(ranks)

    def _z_within(
        self, strata: np.ndarray, units: np.ndarray, predicted: np.ndarray, truth: np.ndarray
    ) -> float:
        weights = self._weights
        predicted = centered(predicted, strata, weights)
        truth = centered(truth, strata, weights)
        covariance = float(weights @ (predicted * truth).sum(axis=1))
        z = _ratio(covariance, _null_variance(predicted, truth, units, weights))
        if self._in_time is None:
            return z
        order = self._in_time[np.argsort(strata[self._in_time], kind="stable")]
        return min(z, _z_over_lags(predicted[order], truth[order], self._folds[order]))


def _ratio(covariance: float, variance: float) -> float:
    """Of what is constant, centering leaves rounding errors, and they are no evidence."""
    return float(covariance / variance**0.5) if variance > 1e-18 else 0.0


def _null_variance(
    predicted: np.ndarray, truth: np.ndarray, units: np.ndarray, weights: np.ndarray
) -> float:
    """Return the variance of the weighted sum of products, if the two were unrelated (Moulton).

    Each row adds the product of the two variances. Each pair of rows in one unit adds the product
    of the two covariances between such rows. Unlike `cluster_variance`, this does not grow with
    the signal, and does not vanish where a few rows of a rare class agree by luck.
    """
    own_weight = weights @ weights
    pair_weight = (np.bincount(units, weights) ** 2).sum() - own_weight
    own = []
    paired = []
    for values in (predicted * weights[:, None], truth * weights[:, None]):
        sums = sums_by(units, values)
        own.append(values.T @ values)
        paired.append(sums.T @ sums - own[-1])
    variance = (own[0] * own[1]).sum() / own_weight
    if units.max() + 1 < len(units):
        variance += max(0, (paired[0] * paired[1]).sum() / pair_weight)
    return float(variance)


def _z_over_lags(predicted: np.ndarray, truth: np.ndarray, folds: np.ndarray) -> float:
    """Compare the covariance of two series with that at every circular lag within a fold.

    Both are first whitened by the decision's autocorrelation, as in Cochrane and Orcutt's method.
    Slow movements meet by chance, and would otherwise drown the quick ones, which do not.
    """
    autocorrelation = max(0, (truth[1:] * truth[:-1]).sum() / ((truth**2).sum() or 1))

    def spectrum(series: np.ndarray) -> np.ndarray:
        return np.fft.rfft(series[1:] - autocorrelation * series[:-1], axis=0)

    covariance = 0.0
    variance = 0.0
    for fold in np.flatnonzero(np.bincount(folds) > 2):
        inside = folds == fold
        cross_spectrum = spectrum(predicted[inside]) * spectrum(truth[inside]).conj()
        by_lag = np.fft.irfft(cross_spectrum.sum(axis=1), int(inside.sum()) - 1)
        covariance += by_lag[0] - by_lag.mean()
        variance += by_lag.var()
    return _ratio(covariance, variance)
