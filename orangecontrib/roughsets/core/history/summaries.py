"""What is measured of a case's rows: counts, times since, totals and the like."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ...stored import stored
from ..runtime.lazy import lazy
from ..runtime.progress import Watch
from .log import (
    Cases,
    Conditions,
    Log,
    RunningSum,
    Slices,
    is_new,
    paired,
    running_count,
    stable_order,
)

#: Tells the rows of the log that meet some conditions.
Matcher = Callable[[Conditions], np.ndarray]

COUNT = "count"
SHARE = "share"  #: of all the key's rows, in percent
ACTIVE_DAYS = "active days"  #: the days that have a row
ACTIVE_SHARE = "active share"  #: of the days since the key's first row, in percent
SINCE_FIRST = "since first"
SINCE_LAST = "since last"
DIFFERENT = "different"  #: the number of a category's values
TOTAL = "total"
MEAN = "mean"
LAST = "last"  #: the mean at the latest time, so that the order of ties does not matter
HIGHEST = "highest"
LOWEST = "lowest"


@stored("log summary")
@dataclass(frozen=True)
class Summary:
    """A statistic of the rows of a key before a date."""

    statistic: str
    column: str | None = None  #: only the rows that have a cell in it count
    where: Conditions = ()
    window: float | None = None  #: in days; always None for the extremes and DIFFERENT

    @property
    def sources(self) -> tuple[str, ...]:
        names = (self.column, *(name for name, _ in self.where))
        return tuple(dict.fromkeys(name for name in names if name is not None))


class _Rows:
    """The rows that some summaries are about, with the running sums that these share."""

    def __init__(self, log: Log, matches: Matcher, summary: Summary) -> None:
        column = summary.column
        self._log = log
        is_used = matches(summary.where)
        cells = log.times
        if column is not None and summary.statistic != DIFFERENT:
            cells = log.numbers[column]
            is_used = is_used & ~np.isnan(cells)
        elif column is not None:
            cells = log.categories[column]
            is_used = is_used & (cells >= 0)
        self._rows = None if is_used.all() else np.flatnonzero(is_used)
        taken = slice(None) if self._rows is None else self._rows
        self._keys = log.keys[taken]
        self._times = log.times[taken]
        self._cells = cells[taken]
        self._slices: dict[Slices, Slices] = {}

    def measure(self, statistic: str, whole: Slices, now: np.ndarray) -> np.ndarray:
        """Return the statistic for each case, given its slice of the whole log and its time."""
        if whole not in self._slices:
            self._slices[whole] = whole if self._rows is None else whole.among(self._rows)
        own = self._slices[whole]
        day = self._log.day
        ways: dict[str, Callable[[], np.ndarray]] = {
            COUNT: lambda: own.sizes,
            SHARE: lambda: _ratio(100 * own.sizes, whole.sizes),
            ACTIVE_DAYS: lambda: self._active_days(own),
            ACTIVE_SHARE: lambda: _ratio(100 * self._active_days(own), self._age(whole, now)),
            SINCE_FIRST: lambda: (now - own.first(self._times)) / day,
            SINCE_LAST: lambda: (now - own.last(self._times)) / day,
            DIFFERENT: lambda: own.total(self._running_firsts),
            TOTAL: lambda: self._running_sum.total(own),
            MEAN: lambda: self._mean(own),
            LAST: lambda: self._mean(self._latest(own)),
            HIGHEST: lambda: own.last(self._running_highest(self._cells)),
            LOWEST: lambda: -own.last(self._running_highest(-self._cells)),
        }
        return ways[statistic]()

    @lazy
    def _running_sum(self) -> RunningSum:
        return RunningSum(self._cells)

    def _mean(self, slices: Slices) -> np.ndarray:
        return _ratio(self._running_sum.total(slices), slices.sizes)

    def _latest(self, slices: Slices) -> Slices:
        moments = np.append(0, np.flatnonzero(is_new(self._keys, self._times)))
        starts = moments[moments[1:].searchsorted(slices.stops)]
        return Slices(np.maximum(starts, slices.starts), slices.stops)

    @lazy
    def _running_days(self) -> np.ndarray:
        return running_count(is_new(np.floor(self._times / self._log.day)))

    def _active_days(self, slices: Slices) -> np.ndarray:
        """The first row begins a day, and so does each later one whose day is new."""
        later = Slices(np.minimum(slices.starts + 1, slices.stops), slices.stops)
        return np.asarray((slices.sizes > 0) + later.total(self._running_days))

    def _age(self, whole: Slices, now: np.ndarray) -> np.ndarray:
        """Count the calendar days from that of the key's first row."""
        day = self._log.day
        return np.asarray(np.ceil(now / day) - np.floor(whole.first(self._log.times) / day))

    @lazy
    def _running_firsts(self) -> np.ndarray:
        """Count the rows in which a key has a value for the first time."""
        order = stable_order(self._cells)
        is_first = np.zeros(len(order), bool)
        is_first[order] = is_new(self._cells[order], self._keys[order])
        return running_count(is_first)

    def _running_highest(self, cells: np.ndarray) -> np.ndarray:
        """A new key is a higher pair, so the maximum starts anew with it."""
        return np.maximum.accumulate(paired(self._keys, cells)).imag


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.asarray(above / np.where(below > 0, below, np.nan))


def summarize(
    log: Log, matches: Matcher, summaries: Sequence[Summary], cases: Cases, watch: Watch
) -> np.ndarray:
    """Return cases x summaries, of the rows strictly before each case's time."""
    order = stable_order(cases.keys)  # bisection is several times faster in order
    cases = Cases(cases.keys[order], cases.times[order])
    windows = {}
    stops = log.bisect(cases.keys, cases.times)
    for window in {summary.window for summary in summaries}:
        start = -np.inf if window is None else cases.times - window * log.day
        windows[window] = Slices(log.bisect(cases.keys, start), stops)
        watch()

    def rows_of(place: int) -> tuple[Conditions, str]:
        return summaries[place].where, summaries[place].column or ""

    found = np.empty((len(cases.keys), len(summaries)), order="F")
    n_done = 0
    for _, alike in groupby(sorted(range(len(summaries)), key=rows_of), rows_of):
        places = list(alike)
        rows = _Rows(log, matches, summaries[places[0]])
        for place in places:
            summary = summaries[place]
            found[order, place] = rows.measure(
                summary.statistic, windows[summary.window], cases.times
            )
            n_done += 1
            watch(n_done / len(summaries))
    found[order[np.isnan(cases.times)]] = np.nan
    return found


def outcomes(log: Log, matches: Matcher, summary: Summary, cases: Cases) -> np.ndarray:
    """Return a count or a total of the rows from each case's time on. The window is the horizon."""
    assert summary.window is not None
    ahead = log.between(cases.keys, cases.times, cases.times + summary.window * log.day)
    rows = _Rows(log, matches, summary)
    return rows.measure(summary.statistic, ahead, cases.times).astype(float)
