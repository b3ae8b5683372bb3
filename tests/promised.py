"""Made-up cases whose true risks are known, so that a promise can be judged exactly."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from orangecontrib.roughsets.core.inference.dependence import time_clusters
from orangecontrib.roughsets.core.threeway.sample import PERIODS, CalibrationSample
from orangecontrib.roughsets.core.threeway.top_cases import forecast_hits, ranking


class World(NamedTuple):
    """The log odds of the class are `level + slope * x`, plus what a row's cluster shares."""

    level: float = 0.0
    slope: float = 2.5
    boldness: float = 1.0  #: how many times the true log odds the model states
    is_useless: bool = False  #: whether the model's scores are unrelated to the class
    n_rows: int = 1000
    n_groups: int | None = None
    group_spread: float = 0.0
    one_class_a_group: bool = False  #: as for a patient's visits
    in_time: bool = False  #: whether the groups are unnamed spells, one after the other


def draw(world, random, n_rows=None):
    """Return the model's scores, the true risks, the classes and the groups of some rows."""
    n = n_rows or world.n_rows
    n_groups = n if n_rows or not world.n_groups else world.n_groups
    groups = np.arange(n) * n_groups // n
    x = random.normal(size=n)
    luck = random.random(n)
    if world.one_class_a_group:
        x = random.normal(size=n_groups)[groups]
        luck = random.random(n_groups)[groups]
    shared = world.group_spread * random.normal(size=n_groups)[groups]
    risks = expit(world.level + world.slope * x + shared)
    seen = random.normal(size=n) if world.is_useless else x + 0.05 * random.normal(size=n)
    scores = expit(world.boldness * (world.level + world.slope * seen))
    return scores, risks, luck < risks, groups


def sample_of(world, random):
    scores, _, is_member, groups = draw(world, random)
    clusters = time_clusters(np.arange(len(scores)) * 1.0, PERIODS) if world.in_time else groups
    return CalibrationSample(scores, is_member, np.ones(len(scores)), (clusters,))


class Future:
    """So many new cases, each of a new group, that their errors are the true ones."""

    def __init__(self, world, n_rows=400_000):
        scores, risks, _, _ = draw(world, np.random.default_rng(2**31), n_rows)
        order = scores.argsort()
        self._scores = scores[order]
        self._members = np.append(0, risks[order].cumsum())

    def outcome(self, thresholds):
        """Return the share that is decided, and the errors of accepting and of rejecting."""
        n = len(self._scores)
        first_accepted = self._scores.searchsorted(thresholds.accept_from)
        rejected = min(self._scores.searchsorted(thresholds.reject_up_to, "right"), first_accepted)
        accepted = n - first_accepted
        rightly = self._members[-1] - self._members[first_accepted]
        errors = (accepted - rightly) / max(accepted, 1), self._members[rejected] / max(rejected, 1)
        return (accepted + rejected) / n, errors

    def breaks(self, policy):
        decided, errors = self.outcome(policy.thresholds)
        pairs = [*zip(errors, policy.promise.errors, strict=True)]
        pairs.append((1 - decided, policy.promise.most_deferred))
        return any(bound is not None and found > bound for found, bound in pairs)


def covers(world, n_new, n_listed, random):
    """Tell whether the interval of the top cases holds the hits of a new file."""
    sample = sample_of(world, random)
    n_groups = world.n_groups and max(world.n_groups * n_new // world.n_rows, 1)
    scores, _, is_member, groups = draw(world._replace(n_rows=n_new, n_groups=n_groups), random)
    listed = ranking(scores)[:n_listed]
    clusters = np.zeros(n_listed, int) if world.in_time else groups[listed]
    forecast = forecast_hits(scores[listed], [clusters], sample)
    return forecast.low <= is_member[listed].sum() <= forecast.high
