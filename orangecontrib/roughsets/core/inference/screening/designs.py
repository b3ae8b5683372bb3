"""The designs of the permutation test: the decision as contrasts, and how they may be shuffled.

Plain rows are shuffled freely, with one row for each set of copies. With groups there are two
designs: rows are shuffled inside their group, and the groups' means among the groups. With a time,
only the later half counts, less its slow drift, and rows are shifted so that they keep their order.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import ndtri
from scipy.stats import rankdata

from ...data.target import Decision

#: More classes are tested in this number of random mixes of them, which bounds the time.
MOST_CONTRASTS = 8
#: The drift of a decision is its moving mean over a tenth of the later rows.
DRIFT_WINDOWS = 10
#: Stretches of that length are shifted each by itself, or one shift in seven would meet a weekly
#: column again, and hide it. Shorter ones let random walks pass. A stretch has at least these rows.
SHORTEST_STRETCH = 8


@dataclass(frozen=True, eq=False)
class Design:
    """Rows whose contrasts can be exchanged if no column tells anything."""

    rows: np.ndarray
    #: Per row or, with `members`, per group. Each has a mean of 0 and a variance of 1.
    contrasts: np.ndarray
    bounds: np.ndarray  #: contrasts are exchanged only between two of these
    shifts: bool = False
    members: np.ndarray | None = None  #: each row's group

    @property
    def is_free(self) -> bool:
        """Whether any row may take any other's place, so that the textbook's variances hold."""
        return len(self.bounds) == 2 and not self.shifts and self.members is None

    def orders(self, count: int) -> np.ndarray:
        """Return rows x (1 + count): whose contrast each row has, as it is and in each shuffle."""
        from .shuffling import shuffle

        random = np.random.default_rng(0)
        orders = np.tile(np.arange(len(self.contrasts), dtype=np.int32), (count + 1, 1))
        for order in orders[1:]:
            shuffle(order, self.bounds, random.random(len(order)), self.shifts)
        if self.members is not None:
            orders = orders[:, self.members]
        return np.ascontiguousarray(orders.T)


def _contrast_axes(decision: Decision) -> np.ndarray:
    """Return the decision's width x a few independent directions in which it varies."""
    vectors = decision.vectors - decision.vectors.mean(axis=0)
    variances, axes = np.linalg.eigh(vectors.T @ vectors / len(vectors))
    varies = variances > 1e-9 * variances.max()
    axes = axes[:, varies] / variances[varies] ** 0.5
    if axes.shape[1] > MOST_CONTRASTS:  # mix them, so that every class is in each
        mixing = np.random.default_rng(0).normal(size=(axes.shape[1], MOST_CONTRASTS))
        axes = axes @ np.linalg.qr(mixing)[0]
    return np.asarray(axes)


def contrasts_of(decision: Decision) -> np.ndarray:
    """Return rows x contrasts. A number goes by its normal score, which no far value upsets."""
    contrasts = decision.vectors @ _contrast_axes(decision)
    if not decision.by_class:
        contrasts = ndtri(rankdata(contrasts, axis=0) / (len(contrasts) + 1))
    return np.asarray(contrasts)


def plain_design(contrasts: np.ndarray, rows: np.ndarray) -> Design:
    return Design(rows, _standardized(contrasts[rows]), np.array([0, len(rows)]))


def designs_of(
    contrasts: np.ndarray, units: np.ndarray, groups: np.ndarray | None, times: np.ndarray | None
) -> list[Design]:
    rows = np.arange(len(units))
    if groups is None:
        rows = np.sort(np.unique(units, return_index=True)[1])
    if times is not None:
        rows = rows[np.argsort(times[rows], kind="stable")]
        rows = rows[times[rows] >= np.nanmedian(times)]
    if groups is None and times is None:
        return [plain_design(contrasts, rows)]

    contrasts = contrasts[rows]
    if times is not None:
        window = max(len(rows) // DRIFT_WINDOWS, 3)
        contrasts = contrasts - uniform_filter1d(contrasts, window, axis=0)
    if groups is None:
        bounds = np.r_[0 : len(rows) : max(window, SHORTEST_STRETCH), len(rows)]
        return [Design(rows, _standardized(contrasts), bounds, shifts=True)]

    by_group = np.argsort(groups[rows], kind="stable")
    rows, contrasts = rows[by_group], contrasts[by_group]
    _, members, sizes = np.unique(groups[rows], return_inverse=True, return_counts=True)
    bounds = np.r_[0, sizes.cumsum()]
    means = np.add.reduceat(contrasts, bounds[:-1]) / sizes[:, None]
    inside = Design(rows, _standardized(contrasts - means[members]), bounds, times is not None)
    between = Design(rows, _standardized(means), np.array([0, len(sizes)]), members=members)
    return [design for design in (inside, between) if design.contrasts.size]


def _standardized(contrasts: np.ndarray) -> np.ndarray:
    """Leave out the contrasts that do not vary."""
    deviations = contrasts.std(axis=0)
    varying = contrasts[:, deviations > 1e-6]
    return np.asarray((varying - varying.mean(axis=0)) / deviations[deviations > 1e-6], np.float32)
