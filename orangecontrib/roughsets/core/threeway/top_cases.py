"""The cases with the highest scores, and how many of them will be of the target class.

The share of hits is that of the held-out rows with such scores, post-stratified by score. Its
interval is Jeffreys's, for a sample size that holds the luck of the held-out rows and of the
listed ones (Korn and Graubard's effective sample size).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from ..inference.dependence import effective_sizes, intraclass_correlation
from .sample import CalibrationSample

CONFIDENCE = 0.9
#: A stratum has about this many held-out rows or more, and there are at most this many strata.
_STRATUM_ROWS = 40
_MOST_STRATA = 8
#: If fewer held-out rows score as high as the list, the next lower ones stand in.
_FEWEST_ROWS = 10
#: A gains curve has a point for each half percent of the cases.
_CURVE_SHARES = np.linspace(0, 1, 201)


class Forecast(NamedTuple):
    expected: float
    low: int
    high: int


def ranking(scores: np.ndarray) -> np.ndarray:
    """Return the rows, the highest score first.

    Ties go by lot, since a file may be sorted by something that tells the class.
    """
    return np.lexsort((np.random.default_rng(0).random(len(scores)), -scores))


def paying_count(chances: np.ndarray, value: float, cost: float) -> int:
    """Return for how many cases the expected value of a hit exceeds the cost of acting."""
    return int(np.count_nonzero(chances * value > cost))


def gains_curve(sample: CalibrationSample) -> tuple[np.ndarray, np.ndarray]:
    """Return shares of the cases from the top, and the shares of the class that those hold."""
    side = sample.sides[0]
    found = side.shares * (1 - side.errors)
    return _CURVE_SHARES, np.interp(_CURVE_SHARES, [0, *side.shares], [0, *found / found[-1]])


def forecast_hits(
    scores: np.ndarray, clusterings: Sequence[np.ndarray | None], sample: CalibrationSample
) -> Forecast:
    """Return the hits among the listed cases, which have these scores.

    clusterings: of the listed cases, one for each of the sample's. Where it is None, they are
        taken to be as dependent as the sample's rows.
    """
    if not len(scores):
        return Forecast(0.0, 0, 0)
    least = min(scores.min(), np.sort(sample.scores)[-_FEWEST_ROWS:][0])
    rows = np.flatnonzero(sample.scores >= least)
    n_strata = np.clip(len(rows) // _STRATUM_ROWS, 1, _MOST_STRATA)
    starts = np.sort(sample.scores[rows])[np.arange(n_strata) * len(rows) // n_strata]
    edges = np.unique(starts)[1:]  # rows of one score stay together
    strata = edges.searchsorted(sample.scores[rows], "right")
    n_listed = np.bincount(edges.searchsorted(scores, "right"), minlength=len(edges) + 1)
    listed_shares = n_listed / len(scores)
    weights = sample.weights[rows] / np.bincount(strata, sample.weights[rows])[strata]
    is_hit = sample.is_member[rows]
    rates = np.bincount(strata, weights * is_hit)
    rate = float(listed_shares @ rates)

    # The variance of the share of hits, in units of one row's variance.
    weights = weights * listed_shares[strata]
    is_used = weights > 0
    weights, rows, residuals = weights[is_used], rows[is_used], (is_hit - rates[strata])[is_used]
    independent = weights @ weights
    variance = independent + 1 / len(scores)
    step = 1 / len(scores)  # the share of the list that one independent case makes up
    for old, new in zip(sample.clusterings, clusterings, strict=True):
        correlation = intraclass_correlation(residuals, old[rows])
        held_out = 1 / effective_sizes(weights, old[rows], correlation)[-1]
        listed = held_out / independent / len(scores)
        if new is not None:
            listed = 1 / effective_sizes(np.ones(len(new)), new, correlation)[-1]
        variance = max(variance, held_out + listed)
        step = max(step, listed)
    if 0 < rate < 1:  # the scores explain a part of a row's variance
        counts = np.bincount(strata).clip(2)
        within = listed_shares @ (rates * (1 - rates) * counts / (counts - 1))
        variance *= np.clip(within / (rate * (1 - rate)), 0.25, 1)

    size = 1 / variance
    tails = np.array([1 - CONFIDENCE, 1 + CONFIDENCE]) / 2
    low, high = betaincinv(rate * size + 0.5, (1 - rate) * size + 0.5, tails)
    # A list of a few groups is often all hits or none, which a continuous law never is.
    low = 0 if low < step / 2 else min(low, rate)
    high = 1 if high > 1 - step / 2 else max(high, rate)
    return Forecast(rate * len(scores), round(low * len(scores)), round(high * len(scores)))
