"""A stage's model, as whole points over few round ranges, so that it can be added up by hand."""

from dataclasses import replace

import numpy as np
from scipy.special import xlogy

from ...additive.granules import Granules, granules_of, set_cuts
from ...additive.model import Additive, Term
from ...data.rounding import roundest
from ...data.special_codes import amounts
from ...data.system import DecisionSystem
from ...evaluation.splits import sample_of
from ...exact.relations.granulation import Granulation
from ...models.ranges import joinings, round_cuts
from ...runtime.progress import Progress, Watch

#: A further cut must lower the log loss of the best usual cut by this many nats, which luck does
#: not, and by this share. Where an effect is smooth, a further cut cost a tenth of a point.
_LEAST_GAIN = 6.0
_LEAST_SHARE = 0.1
#: This many rows place a cut to within a few rows in ten thousand.
_ROWS = 10_000
#: The log odds of a point. As a power of 2 it keeps sums exact, so paper and model agree on ties.
POINT = 1 / 16
_MOST_RANGES = 16
#: Joining a column's ranges may lose this share of what they explain, or this many nats. On the
#: tuning tables that costs 0.1 points of accuracy; at 0.01, one table lost half a point.
_LOST_SHARE = 0.003
_LOST_NATS = 0.25


def sharp_granules(
    system: DecisionSystem, granulation: Granulation | None, progress: Progress | None = None
) -> Granules:
    """Return ranges with round bounds, and a further cut where a number decides sharply.

    A test often settles the class at one value. Ranges by quantiles would leave all cases around
    that value in doubt, however much is paid. Ranges that the user has set stay.
    """
    watch = Watch(progress)
    granules = granules_of(system, granulation)
    fixed = set_cuts(system, granulation)
    sample = system.subset(sample_of(system, _ROWS, np.random.default_rng(0)))
    values = amounts(sample.values, system.special_codes)
    cuts = {int(column): granules.cuts[column] for column in np.flatnonzero(system.levels == 0)}
    for column in cuts.keys() - fixed.keys():
        watch()
        x = values[:, column]
        known = np.sort(x[~np.isnan(x)])
        is_inside = (known.min(initial=np.inf) < cuts[column]) & (
            cuts[column] <= known.max(initial=-np.inf)
        )
        inside = cuts[column][is_inside]
        usual = np.union1d(cuts[column][~is_inside], round_cuts(known, inside, is_time=False))
        sharp = _sharp_cut(sample, x, usual)
        cuts[column] = usual if sharp is None else np.append(usual, sharp)
    return Granules.of(system.values, system.levels, given=cuts, special=system.special_codes)


def _sharp_cut(system: DecisionSystem, x: np.ndarray, usual: np.ndarray) -> float | None:
    """Return the cut that best parts the classes, if it clearly beats the usual ones."""
    order = x.argsort()[: np.count_nonzero(~np.isnan(x))]
    x = x[order]
    is_gap = x[:-1] < x[1:]
    if np.count_nonzero(is_gap) <= len(usual):
        return None
    counts = np.eye(len(system.classes))[system.labels[order]].cumsum(axis=0)
    below = counts[:-1]
    losses = np.where(is_gap, _log_loss(below) + _log_loss(counts[-1] - below), np.inf)
    usual_gaps = (x.searchsorted(usual) - 1).clip(0, len(losses) - 1)
    usual_loss = losses[usual_gaps].min(initial=_log_loss(counts[-1:])[0])
    best = losses.argmin()
    if usual_loss - losses[best] < max(_LEAST_GAIN, _LEAST_SHARE * usual_loss):
        return None
    return float(roundest(x[[best + 1]], x[[best]], False)[0])


def _log_loss(counts: np.ndarray) -> np.ndarray:
    """Of each set of rows under its own shares. `counts` are sets x classes."""
    return np.asarray(-xlogy(counts, counts / counts.sum(axis=1, keepdims=True)).sum(axis=1))


def in_whole_points(model: Additive, curvatures: list[np.ndarray]) -> Additive:
    """`curvatures` are, for each term, how much the rows in each cell say about its points."""
    terms = []
    for term, curvature in zip(model.terms, curvatures, strict=True):
        points = term.points if term.coarse else _joined(term, curvature, model.granules)
        terms.append(replace(term, points=_whole(points)))
    return replace(model, terms=tuple(terms), intercept=_whole(model.intercept))


def has_whole_points(model: Additive) -> bool:
    is_whole = all((term.points == _whole(term.points)).all() for term in model.terms)
    return is_whole and len(model.intercept) == 1


def _whole(scores: np.ndarray) -> np.ndarray:
    return np.asarray(np.round(scores.astype(float) / POINT) * POINT)


def _joined(term: Term, curvature: np.ndarray, granules: Granules) -> np.ndarray:
    """Give neighboring ranges, or categories of like points, their common mean."""
    (column,) = term.columns
    is_number = not granules.levels[column]
    n_codes = len(granules.special[column])
    ways = joinings(term.points, curvature[:, None], _MOST_RANGES, is_number, n_codes)
    enough = ways[-1].gain - max(_LOST_SHARE * ways[-1].gain, _LOST_NATS)
    slots = next(way.slots for way in ways if way.gain >= enough)
    totals = np.bincount(slots, curvature)
    means = np.bincount(slots, curvature * term.points[:, 0]) / np.where(totals > 0, totals, 1)
    return np.asarray(means[slots, None])
