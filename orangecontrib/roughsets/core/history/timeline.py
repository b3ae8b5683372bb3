"""Where a log begins and ends, its pace, and the as-of dates, horizon and windows that suit it."""

from dataclasses import dataclass

import numpy as np

from .log import Cases, Log, is_new

#: In days, the lengths that people think in.
_DAYS = 1 / 24, 0.25, 1, 7, 30, 90, 180, 365, 730, 1095, 1825, 3650
_PLAIN_LENGTHS = tuple(digit * 10.0**power for power in range(-3, 10) for digit in (1, 3))
#: More dates repeat the same keys, and only make the search slower.
_MOST_DATES = 8
_ENOUGH_CASES = 200_000
_MOST_WINDOWS = 3
#: Where this many rows are usual, it is no chance that there is none.
_MANY_ROWS = 20
#: This share of the cases may be too early for the longest window.
_SHORT_OF_HISTORY = 0.05
#: At most this share of the rows at either end can be strays, such as those dated 9999-12-31.
_STRAY_SHARE = 0.01
#: Strays lie beyond a gap of this many times the log's widest, and of this share of its span.
_STRAY_GAP = 3
_STRAY_SPAN = 0.05


@dataclass(frozen=True)
class Extent:
    """The times of a log's first and last row, strays apart."""

    first: float
    last: float
    day: float
    has_whole_days: bool  #: a row then stands for any time of its day

    @property
    def end(self) -> float:
        """The time up to which the log is known to be whole."""
        return self.last + self.day if self.has_whole_days else self.last

    @property
    def today(self) -> float:
        """The first midnight after all rows."""
        return float((np.floor(self.last / self.day) + 1) * self.day)


def extent_of(times: np.ndarray, day: float) -> Extent:
    """A mistyped year must not stretch the log: all keys would seem to fall silent in between."""
    ordered = np.sort(times)
    n_outer = int(np.ceil(_STRAY_SHARE * len(ordered))) if len(ordered) > 20 else 0
    gaps = np.diff(ordered)
    inner = gaps[n_outer : len(gaps) - n_outer]
    widest = max(_STRAY_GAP * inner.max(initial=0), _STRAY_SPAN * inner.sum(), _STRAY_GAP * day)
    breaks = np.flatnonzero(gaps > widest)
    first = breaks[breaks < n_outer].max(initial=-1) + 1
    last = breaks[breaks >= n_outer].min(initial=len(gaps))
    return Extent(float(ordered[first]), float(ordered[last]), day, not (ordered % day).any())


def pace_of(log: Log, before: float) -> float:
    """Return the median number of days between a key's rows, or 0 if no key has two."""
    is_taken = is_new(log.keys, log.times) & (log.times < before)
    gaps = np.diff(log.times[is_taken])[np.diff(log.keys[is_taken]) == 0] / log.day
    # Rows within hours are one visit, unless the log has next to nothing else.
    between_days = gaps[gaps >= 0.5]
    gaps = between_days if len(between_days) > 0.01 * len(gaps) else gaps
    return float(np.median(gaps)) if len(gaps) else 0.0


def _lengths(day: float) -> np.ndarray:
    return np.array(_PLAIN_LENGTHS if day == 1 else _DAYS, float)


def usual_horizon(log: Log, extent: Extent) -> float:
    """Return a round number of days in which an active key has a few rows, if the log has room."""
    lengths = _lengths(log.day)
    lengths = lengths[lengths >= 1]
    fitting = lengths[lengths <= max((extent.end - extent.first) / log.day / 3, 1)]
    ample = fitting[fitting >= 3 * pace_of(log, np.inf)]
    return float(ample[0] if len(ample) else fitting[-1])


def usual_history(log: Log, dates: np.ndarray, first: float) -> float:
    """Return the days that nearly all cases can look back on."""
    return float(np.quantile(dates, _SHORT_OF_HISTORY, method="lower") - first) / log.day


def windows_for(log: Log, before: float, history: float) -> tuple[float, ...]:
    """Return lengths in days, from about the log's pace to what most cases can look back on.

    A longer window would be cut short by the log's start, and mean more at a later date.
    """
    lengths = _lengths(log.day)
    fitting = lengths[lengths <= history]
    paced = fitting[fitting >= pace_of(log, before) / 2]
    if len(paced) <= _MOST_WINDOWS:
        return tuple(map(float, paced if len(paced) else fitting[-1:]))
    places = np.linspace(0, len(paced) - 1, _MOST_WINDOWS).round().astype(int)
    return tuple(map(float, paced[places]))


def as_of_dates(log: Log, extent: Extent, horizon: float) -> np.ndarray:
    """Return dates whose horizons do not overlap, the last of which ends with the log.

    The first third of the time before the last date is only looked back on, and so is one horizon.
    """
    tick = log.day if horizon >= 1 or extent.has_whole_days else log.day / 24
    reach = horizon * log.day
    last = np.floor((extent.end - reach) / tick) * tick
    if last <= extent.first:
        return np.empty(0)
    room = max(last - extent.first - max(reach, (last - extent.first) / 3), 0)
    most = int(np.clip(_ENOUGH_CASES // np.count_nonzero(log.first_times < last), 2, _MOST_DATES))
    step = max(np.ceil(reach / tick), np.floor(room / (most - 1) / tick)) * tick
    return np.asarray(last - step * np.arange(min(most, room // step + 1))[::-1])


def are_silent(log: Log, extent: Extent, dates: np.ndarray, horizon: float) -> np.ndarray:
    """Tell the dates whose horizon falls into a hole of the log, such as a month not exported."""
    reach = horizon * log.day
    expected = len(log.times) * reach / (extent.today - extent.first)
    has_rows = [((date <= log.times) & (log.times < date + reach)).any() for date in dates]
    return np.asarray(np.logical_not(has_rows) & (expected >= _MANY_ROWS) & (dates > extent.first))


def cases_at(log: Log, dates: np.ndarray) -> Cases:
    """Return a case for each date and each key that has a row before it."""
    keys = [np.flatnonzero(log.first_times < date) for date in dates]
    return Cases(np.concatenate(keys), np.repeat(dates, list(map(len, keys))))
