"""Whether predictions follow the decision more closely than chance would let them.

The statistic is their covariance within folds, so a level that differs between folds is no skill.
It is given in standard errors of what unrelated predictions would give, if they were as alike
within a unit, and moved as slowly through time, as these do.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array
from scipy.stats import rankdata

from ..data.system import DecisionSystem
from ..runtime.lazy import lazy
from .content import row_hashes
from .out_of_fold import HeldOut
from .units import units_of


class Chance:
    """Tests predictions of the held-out rows of some splits."""

    def __init__(self, system: DecisionSystem, held_out: HeldOut) -> None:
        self._system = system
        self._rows = held_out.rows
        self._folds = held_out.folds
        self._weights = system.weights[self._rows] / system.weights[self._rows].mean()
        self.units = renumbered(units_of(system)[self._rows])

    @lazy
    def cases(self) -> np.ndarray:
        """Each held-out row's unit if there were no groups: the row with its copies."""
        if self._system.groups is None:
            return self.units
        return renumbered(units_of(replace(self._system, groups=None))[self._rows])

    @lazy
    def in_time(self) -> np.ndarray:
        """The places of the held-out rows, from the earliest to the latest."""
        assert self._system.times is not None
        return np.lexsort((row_hashes(self._system)[self._rows], self._system.times[self._rows]))

    def lead(self, predictions: np.ndarray) -> float:
        """Return the statistic of rows x the shares of the classes, or x one number."""
        said, truth = self._comparable(predictions)
        lead = self._lead_within(self._folds, self.units, said, truth)
        if self._system.groups is None:
            return lead
        # What varies inside groups can be proven inside them, however few they are.
        groups_in_folds = renumbered(self.units * (self._folds.max() + 1) + self._folds)
        return max(lead, self._lead_within(groups_in_folds, self.cases, said, truth))

    def _comparable(self, predictions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Use ranks where there is an order, or a few far values would be all that counts."""
        system = self._system
        if len(system.classes) > 2:
            return predictions, np.eye(len(system.classes))[system.labels[self._rows]]
        truth = system.labels if system.numbers is None else system.numbers
        said = np.empty(len(self._rows))
        for fold in np.unique(self._folds):
            inside = self._folds == fold
            said[inside] = rankdata(predictions[inside, -1]) / (inside.sum() + 1)
        return said[:, None], rankdata(truth[self._rows])[:, None] / len(said)

    def _lead_within(
        self, strata: np.ndarray, units: np.ndarray, said: np.ndarray, truth: np.ndarray
    ) -> float:
        weights = self._weights
        said = centered(said, strata, weights)
        truth = centered(truth, strata, weights)
        covariance = float(weights @ (said * truth).sum(axis=1))
        lead = _in_errors(covariance, _variance_by_units(said, truth, units, weights))
        if self._system.times is None:
            return lead
        order = self.in_time[np.argsort(strata[self.in_time], kind="stable")]
        return min(lead, _lead_over_shifts(said[order], truth[order], self._folds[order]))


def renumbered(codes: np.ndarray) -> np.ndarray:
    """Return the codes as 0, 1, 2 and so on, with no number left out."""
    return np.unique(codes, return_inverse=True)[1]


def sums_by(sets: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return the sum of the rows of `values` in each set."""
    members = csr_array((np.ones(len(sets)), (sets, np.arange(len(sets)))))
    return np.asarray(members @ values)


def centered(values: np.ndarray, strata: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return rows x columns, less their weighted means in each row's stratum."""
    sums = sums_by(strata, values * weights[:, None])[strata]
    return np.asarray(values - sums / np.bincount(strata, weights)[strata, None])


def _in_errors(covariance: float, variance: float) -> float:
    """Of what is constant, centering leaves rounding errors, and they are no evidence."""
    return float(covariance / variance**0.5) if variance > 1e-18 else 0.0


def _variance_by_units(
    said: np.ndarray, truth: np.ndarray, units: np.ndarray, weights: np.ndarray
) -> float:
    """Return the variance of the weighted sum of products, if the two were unrelated.

    Each row adds the product of the two variances. Each pair of rows in one unit adds the product
    of the two covariances between such rows.
    """
    own_weight = weights @ weights
    pair_weight = (np.bincount(units, weights) ** 2).sum() - own_weight
    own = []
    paired = []
    for values in (said * weights[:, None], truth * weights[:, None]):
        sums = sums_by(units, values)
        own.append(values.T @ values)
        paired.append(sums.T @ sums - own[-1])
    variance = (own[0] * own[1]).sum() / own_weight
    if units.max() + 1 < len(units):
        variance += max(0, (paired[0] * paired[1]).sum() / pair_weight)
    return float(variance)


def _lead_over_shifts(said: np.ndarray, truth: np.ndarray, folds: np.ndarray) -> float:
    """Compare two series with themselves, shifted against each other in every way within a fold.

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
        cross_spectrum = spectrum(said[inside]) * spectrum(truth[inside]).conj()
        by_shift = np.fft.irfft(cross_spectrum.sum(axis=1), int(inside.sum()) - 1)
        covariance += by_shift[0] - by_shift.mean()
        variance += by_shift.var()
    return _in_errors(covariance, variance)
