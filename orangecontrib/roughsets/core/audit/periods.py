"""How well each period is predicted from those before it."""

from dataclasses import dataclass, replace

import numpy as np

from ...stored import stored
from ..data.system import DecisionSystem
from ..data.target import decision_in
from ..evaluation.splits import Split, holdouts
from ..evaluation.units import units_of
from ..inference.evaluator import evaluator_of
from ..inference.quick_fits import FOLDS, held_out, other_columns
from ..runtime.progress import Watch


@stored("period score", version=2)
@dataclass(frozen=True)
class PeriodScore:
    """`value` and half its 95% interval are None if the period's rows are too few to score."""

    n_rows: int
    value: float | None = None
    margin: float | None = None
    mean: float | None = None  #: the share of the audit's class, or the mean number


def scores_by_period(
    system: DecisionSystem, periods: np.ndarray, score: str, target: int, watch: Watch
) -> list[PeriodScore]:
    """Score each period by a model of the earlier ones, and the first by its own held-out rows."""
    decision, origin, unit = decision_in(system)
    found = []
    for period in range(periods.max() + 1):
        rows = np.flatnonzero(periods == period)
        mean = float(origin + unit * decision[rows].guess[target])
        value, margin = _score(system, _splits(system, periods, period), score, watch)
        found.append(PeriodScore(len(rows), value, margin, mean))
    return found


def _score(
    system: DecisionSystem, splits: list[Split], score: str, watch: Watch
) -> tuple[float | None, float | None]:
    try:
        evaluator = evaluator_of(system, splits)
    except ValueError:  # no rows of different decisions can be held out
        return None, None
    outcome = held_out(system, other_columns(system, ()), splits, watch)
    readings = evaluator.read(outcome)
    if score not in readings:  # a new class in a second table leaves no AUC
        return None, None
    return readings[score].value, evaluator.margin(outcome, score)


def _splits(system: DecisionSystem, periods: np.ndarray, period: int) -> list[Split]:
    random = np.random.default_rng(0)
    if period == 0:
        rows = np.flatnonzero(periods == 0)
        splits = holdouts(system.subset(rows), FOLDS, random) if len(rows) else []
        return [(rows[train], rows[test]) for train, test in splits]
    if system.groups is None:
        units = units_of(system)
        inside = periods == period
        sides = [((periods < period) & ~np.isin(units, units[inside]), inside)]
    else:
        every = np.arange(len(periods))
        sides = [
            ((periods < period) & np.isin(every, train), (periods == period) & np.isin(every, test))
            for train, test in holdouts(replace(system, times=None), FOLDS, random)
        ]
    return [(np.flatnonzero(a), np.flatnonzero(b)) for a, b in sides if a.any() and b.any()]
