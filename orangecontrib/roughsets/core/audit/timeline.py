"""The periods into which an audit cuts its rows, and how well each is predicted."""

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

#: By name, the months in a period of the calendar.
UNITS = {"month": 1, "quarter": 3, "year": 12}
#: Effects are compared between few periods of equal rows. The count is even, so that the two halves
#: are compared too.
MOST_COMPARED = 6
#: With fewer rows, a period's AUC would be uncertain by more than 0.1.
ROWS_A_PERIOD = 150
#: Each period that is shown takes a fit, and a line of the table.
MOST_SHOWN = 36
#: A change is dated to its month over up to ten years, and beyond that to a longer period.
MOST_STEPS = 120
#: Dates in fewer months are cut by their rows, as any number is.
_FEWEST_MONTHS = 3


@dataclass(frozen=True, eq=False)
class Partition:
    """Rows in periods that follow each other."""

    periods: np.ndarray  #: per row, numbered from 0
    starts: np.ndarray  #: per period, its first time. With a unit, its first month since 1970
    unit: str | None = None

    def __getitem__(self, rows: np.ndarray) -> "Partition":
        used, periods = np.unique(self.periods[rows], return_inverse=True)
        return replace(self, periods=periods, starts=self.starts[used])

    def after(self, n_rows: int) -> "Partition":
        """Put the rows of an earlier table in front, as a period whose start is NaN."""
        periods = np.r_[np.zeros(n_rows, int), self.periods + 1]
        return replace(self, periods=periods, starts=np.r_[np.nan, self.starts])


@dataclass(frozen=True, eq=False)
class Timeline:
    compared: Partition  #: between which effects are tested. The first is the reference of the PSI
    steps: Partition  #: to which a change is dated
    shown: Partition  #: that are scored and listed

    def __getitem__(self, rows: np.ndarray) -> "Timeline":
        return Timeline(self.compared[rows], self.steps[rows], self.shown[rows])


def timeline_of(times: np.ndarray, are_dates: bool, unit: str | None = None) -> Timeline:
    """Cut rows by their times, of which none may be missing.

    are_dates: whether the times are seconds since 1970.
    unit: of the periods that are shown. By default the shortest that has enough rows.
    """
    months = _months(times, are_dates)
    if months is None:
        by_rows = _by_rows(times)
        return Timeline(by_rows, by_rows, by_rows)
    steps, shown = _by_calendar(months, unit)
    return Timeline(replace(_by_rows(steps.starts[steps.periods]), unit=steps.unit), steps, shown)


def two_tables(n_first: int, times: np.ndarray, are_dates: bool, unit: str | None) -> Timeline:
    """Return the timeline of a table and of a later one, whose `times` may be missing."""
    whole = Partition(np.zeros(len(times), int), np.array([np.nan])).after(n_first)
    months = _months(times, are_dates and not np.isnan(times).any())
    if months is None:
        return Timeline(whole, whole, whole)
    steps, shown = _by_calendar(months, unit)
    return Timeline(whole, steps.after(n_first), shown.after(n_first))


def _months(times: np.ndarray, are_dates: bool) -> np.ndarray | None:
    if not are_dates:
        return None
    months = np.floor(times).astype("datetime64[s]").astype("datetime64[M]").astype(int)
    return months if len(np.unique(months)) >= _FEWEST_MONTHS else None


def _by_calendar(months: np.ndarray, unit: str | None) -> tuple[Partition, Partition]:
    """Return the steps, and the periods that are shown."""
    by_unit = {}
    for name, length in UNITS.items():
        starts, periods = np.unique(months // length * length, return_inverse=True)
        by_unit[name] = Partition(periods, starts, name)
    usable = [one for one in by_unit.values() if len(one.starts) > 1]
    steps = next((one for one in usable if len(one.starts) <= MOST_STEPS), usable[-1])
    most = min(MOST_SHOWN, len(months) // ROWS_A_PERIOD)
    shown = next((one for one in usable if len(one.starts) <= most), usable[-1])
    return steps, by_unit[unit] if unit else shown


def _by_rows(times: np.ndarray) -> Partition:
    """Cut into periods of about equal rows. Rows of one time stay together."""
    ordered = np.sort(times)
    count = min(MOST_COMPARED, max(2, len(times) // ROWS_A_PERIOD // 2 * 2))
    starts = ordered[np.arange(count) * len(times) // count]
    later = ordered[ordered > ordered[0]]
    starts[1:] = starts[1:].clip(later[0] if len(later) else ordered[0])
    starts = np.unique(starts)
    return Partition(starts.searchsorted(times, side="right") - 1, starts)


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
