"""A table cut into periods, and how well each is predicted from those before it."""

from dataclasses import dataclass, replace

import numpy as np

from ...stored import stored
from ..data.system import DecisionSystem
from ..evaluation.splits import Split, holdouts
from ..evaluation.units import units_of
from ..inference.evaluator import evaluator_of
from ..inference.quick_fits import FOLDS, held_out, other_columns
from ..runtime.progress import Watch

#: Their number is even, so that the two halves are compared too.
MOST_PERIODS = 6
#: With fewer rows, a period's AUC would be uncertain by more than 0.1.
ROWS_A_PERIOD = 150


@stored("period score")
@dataclass(frozen=True)
class PeriodScore:
    """`value` and half its 95% interval are None if the period's rows are too few to score."""

    n_rows: int
    value: float | None
    margin: float | None


def periods_of(times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's period, and the time at which each starts. No time may be missing."""
    ordered = np.sort(times)
    count = min(MOST_PERIODS, max(2, len(times) // ROWS_A_PERIOD // 2 * 2))
    starts = ordered[np.arange(count) * len(times) // count]
    starts[1:] = starts[1:].clip(ordered[ordered > ordered[0]][0])
    starts = np.unique(starts)
    return starts.searchsorted(times, side="right") - 1, starts


def scores_by_period(
    system: DecisionSystem, periods: np.ndarray, score: str, watch: Watch
) -> list[PeriodScore]:
    """Score each period by a model of the earlier ones, and the first by its own held-out rows."""
    found = []
    for period in range(periods.max() + 1):
        n_rows = int(np.count_nonzero(periods == period))
        splits = _splits(system, periods, period)
        try:
            evaluator = evaluator_of(system, splits)
        except ValueError:  # no rows of different decisions can be held out
            found.append(PeriodScore(n_rows, None, None))
            continue
        outcome = held_out(system, other_columns(system, ()), splits, watch)
        readings = evaluator.read(outcome)
        if score in readings:  # a new class in a second table leaves no AUC
            found.append(
                PeriodScore(n_rows, readings[score].value, evaluator.margin(outcome, score))
            )
        else:
            found.append(PeriodScore(n_rows, None, None))
    return found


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
