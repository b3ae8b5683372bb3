"""Two thresholds on a model's score, from a promise or from costs."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...stored import stored
from ..exact.measures.losses import ACCEPT, DEFER, REJECT, Losses
from ..exact.relations.sums import SHARE_SLACK
from .calibration import UNCALIBRATED, Calibration, calibration_of
from .learn_then_test import growth_needed, laxest_proven
from .promise import Promise
from .sample import CalibrationSample, Side, upper_bound

#: The bounds that are offered, since people promise round numbers.
ROUND_ERRORS = np.array([0.1, 0.2, 0.5, 1, 2, 3, 4, 5, 8, 10, 12, 15, 20, 25, 30, 35, 40]) / 100
#: Where a band of deferred rows may lie: the share of the decided rows that are accepted. Each
#: place that is tried widens the bounds, so they are few, and closer at the ends for rare classes.
_PLACES = np.array([0, 0.01, 0.025, *np.linspace(0.05, 0.95, 19), 0.975, 0.99, 1])


@stored("thresholds")
class Thresholds(NamedTuple):
    """On the model's own scores. An infinite one is never reached, or always."""

    accept_from: float = np.inf
    reject_up_to: float = -np.inf

    def actions(self, scores: np.ndarray) -> np.ndarray:
        """Return ACCEPT, REJECT or DEFER for each score."""
        reached = [scores >= self.accept_from, scores <= self.reject_up_to]
        return np.select(reached, [ACCEPT, REJECT], DEFER)


@stored("shortfall")
class Shortfall(NamedTuple):
    """A bound that could not be proven, so that its answer is never given."""

    action: int
    asked: float
    possible: float | None  #: the strictest round bound that these rows prove
    more_rows: int | None  #: that would prove the one that was asked for, if any number would


@stored("three-way policy")
@dataclass(frozen=True, eq=False)
class Policy:
    thresholds: Thresholds
    calibration: Calibration = UNCALIBRATED
    #: The one threshold that does best on the calibration rows, if there were any.
    single_threshold: float | None = None
    losses: Losses | None = None  #: what it was made from, unless that was a promise
    promise: Promise | None = None  #: what was proven. An answer without a bound is never given
    shortfalls: tuple[Shortfall, ...] = ()
    #: If the bounds on the errors leave more to review than was allowed: what that share proves.
    within_capacity: Promise | None = None

    def doubts(self, scores: np.ndarray) -> np.ndarray:
        """Return numbers that are greatest where both answers are equally good."""
        even = self.losses.break_even if self.losses else 0.5
        return -np.abs(self.calibration(scores) - even)


def policy_by_costs(losses: Losses, sample: CalibrationSample | None) -> Policy:
    """Give each row the cheapest action. Without a sample, the model is taken at its word."""
    reject, accept = losses.thresholds
    if sample is None:
        return Policy(Thresholds(accept - SHARE_SLACK, reject + SHARE_SLACK), losses=losses)
    calibration = calibration_of(sample)
    thresholds = Thresholds(calibration.score_of(accept), calibration.score_of(reject))
    return Policy(thresholds, calibration, best_single_threshold(sample, losses), losses)


def policy_by_promise(promise: Promise, sample: CalibrationSample) -> Policy:
    single = best_single_threshold(sample, Losses())
    blank = Policy(Thresholds(), calibration_of(sample), single)
    if not promise.n_bounds and promise.most_deferred is not None:
        thresholds, proven = within_capacity(sample, promise.most_deferred, promise.confidence)
        return replace(blank, thresholds=thresholds, promise=proven)
    if not promise.n_bounds:
        policy = _within_bounds(blank, suited_promise(sample, promise.confidence), sample)
        # Nobody asked for both answers, and a rare class often allows only one.
        return replace(policy, shortfalls=()) if len(policy.shortfalls) == 1 else policy
    policy = _within_bounds(blank, promise, sample)
    is_deferred = policy.thresholds.actions(sample.scores) == DEFER
    capacity = promise.most_deferred
    if capacity is not None and np.average(is_deferred, weights=sample.weights) > capacity:
        _, possible = within_capacity(sample, capacity, promise.confidence)
        return replace(policy, within_capacity=possible)
    return policy


def _within_bounds(blank: Policy, promise: Promise, sample: CalibrationSample) -> Policy:
    """Decide as many rows as the bounds allow. They share the chance of being broken."""
    level = (1 - promise.confidence) / promise.n_bounds
    thresholds = list(Thresholds())
    proven: list[float | None] = [None, None]
    shortfalls = []
    for action, (side, bound) in enumerate(zip(sample.sides, promise.errors, strict=True)):
        if bound is None:
            continue
        index = laxest_proven(side, bound, level)
        if index is None:
            shortfalls.append(_shortfall(sample, action, bound, level))
        else:
            thresholds[action] = float(side.thresholds[index])
            proven[action] = bound
    accept_from, reject_up_to = thresholds
    if accept_from <= reject_up_to:  # some rows may get either answer, so both can be stricter
        accept_from = float(np.clip(blank.single_threshold or 0, accept_from, reject_up_to))
        reject_up_to = accept_from
    kept = Promise(
        accept_error=proven[ACCEPT], reject_error=proven[REJECT], confidence=promise.confidence
    )
    return replace(
        blank,
        thresholds=Thresholds(accept_from, reject_up_to),
        promise=kept,
        shortfalls=tuple(shortfalls),
    )


def _shortfall(sample: CalibrationSample, action: int, bound: float, level: float) -> Shortfall:
    side = sample.sides[action]
    laxer = ROUND_ERRORS[(bound < ROUND_ERRORS) & (side.blind_error > ROUND_ERRORS)]
    provable = (float(error) for error in laxer if laxest_proven(side, error, level) is not None)
    growth = growth_needed(side, bound, level)
    more_rows = None if growth is None else int(np.ceil((growth - 1) * len(sample.scores)))
    return Shortfall(action, bound, next(provable, None), more_rows)


def suited_promise(sample: CalibrationSample, confidence: float) -> Promise:
    """Return round bounds that are well below the errors of a blind answer, and within reach."""
    accept, reject = (_suited_bound(side, 1 - confidence) for side in sample.sides)
    return Promise(accept_error=accept, reject_error=reject, confidence=confidence)


def _suited_bound(side: Side, level: float) -> float:
    """Aim at two thirds of the answer's class. A weak model gets a smaller part of it."""
    # Under a tenth of the blind error, a bound defers rows for little gain. Over three quarters
    # of it, or over 30%, nobody would call the answer safe.
    strictest = side.blind_error / 10
    laxest = min(0.75 * side.blind_error, 0.3)
    worthwhile = ROUND_ERRORS[(strictest <= ROUND_ERRORS) & (laxest >= ROUND_ERRORS)]
    if not len(worthwhile):
        return float(ROUND_ERRORS[0])
    for part in (2 / 3, 1 / 3):
        index = side.shares.searchsorted(part * (1 - side.blind_error))
        # A start of the test gets about this much of the level.
        reachable = upper_bound(side.errors[index], side.cases[index], level / 8)
        if reachable <= worthwhile[-1]:
            return float(worthwhile[worthwhile.searchsorted(reachable)])
    return float(worthwhile[-1])


def within_capacity(
    sample: CalibrationSample, most_deferred: float, confidence: float
) -> tuple[Thresholds, Promise]:
    """Defer the band of rows that leaves the fewest errors, and return what that proves.

    The share deferred and the two errors each get a third of the chance of a broken promise. The
    errors' bounds hold for all places of the band at once, since the best one is picked.
    """
    level = (1 - confidence) / 3
    # The most that may be deferred here, if new rows are to stay within the capacity.
    decided = upper_bound(1 - most_deferred, sample.cases, level) if most_deferred else 1.0
    accepting, rejecting = sample.sides
    n_thresholds = len(accepting.thresholds)
    # These count thresholds, so that 0 stands for an answer that is never given.
    accepted_shares = np.append(0, accepting.shares)
    rejected_shares = np.append(0, rejecting.shares)
    accepted = accepted_shares.searchsorted(_PLACES * decided)
    rejected = rejected_shares.searchsorted(decided - accepted_shares[accepted] - SHARE_SLACK)
    rejected = np.minimum(rejected, n_thresholds - accepted)
    wrongly_accepted = np.append(0, accepting.shares * accepting.errors)[accepted]
    wrongly_rejected = np.append(0, rejecting.shares * rejecting.errors)[rejected]
    best = (wrongly_accepted + wrongly_rejected).argmin()

    thresholds = list(Thresholds())
    bounds: list[float | None] = [None, None]
    for action, count in ((ACCEPT, accepted[best]), (REJECT, rejected[best])):
        if count:
            side = sample.sides[action]
            index = count - 1
            bound = upper_bound(side.errors[index], side.cases[index], level / len(_PLACES))
            thresholds[action] = float(side.thresholds[index])
            bounds[action] = _rounded_up(bound)
    if accepted[best] + rejected[best] == n_thresholds:  # no new row may fall between the two
        if rejected[best]:
            thresholds[REJECT] = min(thresholds[ACCEPT], 1.0)
        else:
            thresholds[ACCEPT] = 0.0
    proven = Promise(
        accept_error=bounds[ACCEPT],
        reject_error=bounds[REJECT],
        confidence=confidence,
        most_deferred=most_deferred,
    )
    return Thresholds(*thresholds), proven


def _rounded_up(share: float) -> float:
    """Round to a whole percent, or to a tenth of one below 10%. No promise is of 100%."""
    steps = 1000 if share < 0.1 else 100
    return min(float(np.ceil(share * steps)) / steps, 1 - SHARE_SLACK)


def best_single_threshold(sample: CalibrationSample, losses: Losses) -> float:
    """Return the score from which accepting costs least, if no row is deferred."""
    side = sample.sides[ACCEPT]
    wrongly = side.shares * side.errors
    rightly = side.shares - wrongly
    savings = losses.false_reject * rightly - losses.false_accept * wrongly
    return float(side.thresholds[savings.argmax()]) if savings.max() > 0 else np.inf
