"""Whether the decision itself moves with the Time, as pay does with the date of hire."""

from typing import NamedTuple

import numpy as np

from ..data.system import DecisionSystem
from ..data.target import answers_in, decision_in
from ..evaluation.units import units_of
from .dependence import renumbered, sums_by, time_clusters
from .shifts import bins_of, find_shifts

_N_PERIODS = 6


class Drift(NamedTuple):
    label: int | None  #: the class whose share moves most; None for a number
    means: np.ndarray  #: that share, or the mean number, in each of some periods of equal rows


def decision_drift(system: DecisionSystem) -> Drift | None:
    """Return how the decision differs between periods, if it does beyond chance."""
    if system.times is None:
        return None
    dated = np.flatnonzero(~np.isnan(system.times))
    if not len(dated):
        return None
    periods = renumbered(time_clusters(system.times[dated], _N_PERIODS))
    bins = bins_of(answers_in(system)[dated, None], np.array([len(system.classes)]))
    if not find_shifts(bins, periods, [renumbered(units_of(system)[dated])]):
        return None
    decision, origin, unit = decision_in(system)
    weights = decision.weights[dated, None]
    totals = sums_by(periods, decision.vectors[dated] * weights)
    means = origin + unit * totals / sums_by(periods, weights)
    # Two classes move alike, and then the rarer one is named.
    output = np.lexsort((decision.guess, -np.ptp(means, axis=0).round(9)))[0]
    return Drift(int(output) if system.classes else None, means[:, output])
