"""A log sorted by key and time, in which the rows of any case and window are one slice."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..runtime.lazy import lazy

#: Pairs of a column and some of its values. A row must have one of the values in each column.
Conditions = tuple[tuple[str, tuple[str, ...]], ...]

#: Digits of this many bits can be added up in 64 bits for two billion rows.
_DIGIT_BITS = 32
_LEAST_EXPONENT = -1074


@dataclass(frozen=True, eq=False)
class Cases:
    """Keys, each with its as-of time. A key of -1 has no rows."""

    keys: np.ndarray
    times: np.ndarray


@dataclass(frozen=True, eq=False)
class Slices:
    """Per case, its rows from `starts` up to `stops`."""

    starts: np.ndarray
    stops: np.ndarray

    @lazy
    def sizes(self) -> np.ndarray:
        return np.asarray(self.stops - self.starts)

    def among(self, rows: np.ndarray) -> "Slices":
        """Return the slices in a log that has only some of the rows."""
        return Slices(rows.searchsorted(self.starts), rows.searchsorted(self.stops))

    def first(self, cells: np.ndarray) -> np.ndarray:
        return self._at(cells, self.starts)

    def last(self, cells: np.ndarray) -> np.ndarray:
        return self._at(cells, self.stops - 1)

    def _at(self, cells: np.ndarray, rows: np.ndarray) -> np.ndarray:
        found = np.full(len(rows), np.nan)
        has_rows = self.sizes > 0
        found[has_rows] = cells[rows[has_rows]]
        return found

    def total(self, running: np.ndarray) -> np.ndarray:
        return np.asarray(running[self.stops] - running[self.starts])


@dataclass(frozen=True, eq=False)
class Log:
    """Rows in the order of their keys, and within a key in that of their times."""

    keys: np.ndarray  #: numbered from 0
    times: np.ndarray  #: all 0 in a detail table
    day: float  #: the length of a day in `times`; 1 where they are plain numbers
    numbers: Mapping[str, np.ndarray]  #: NaN if missing
    categories: Mapping[str, np.ndarray]  #: numbered from 0; -1 if missing

    @lazy
    def _places(self) -> np.ndarray:
        return paired(self.keys, self.times)

    def bisect(self, keys: np.ndarray, times: np.ndarray | float) -> np.ndarray:
        """Return where the rows of each key from a time on begin."""
        return np.asarray(self._places.searchsorted(paired(keys, times)))

    def between(self, keys: np.ndarray, start: np.ndarray | float, end: np.ndarray) -> Slices:
        """Return the rows of each key from `start` on and strictly before `end`."""
        return Slices(self.bisect(keys, start), self.bisect(keys, end))

    @lazy
    def first_times(self) -> np.ndarray:
        """By key, the time of its first row. It is infinite for a key that has none."""
        is_first = is_new(self.keys)
        found = np.full(self.keys[-1] + 1, np.inf)
        found[self.keys[is_first]] = self.times[is_first]
        return found


def log_order(keys: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Return the rows that have a key and a time, sorted by both."""
    rows = np.flatnonzero((keys >= 0) & ~np.isnan(times))
    by_time = rows[times[rows].argsort()]
    return np.asarray(by_time[stable_order(keys[by_time])])


def stable_order(codes: np.ndarray) -> np.ndarray:
    """Return a stable `argsort` of whole numbers, by NumPy's far quicker plain sort."""
    count = max(len(codes), 1)
    return np.asarray(np.sort(codes.astype(np.int64) * count + np.arange(len(codes))) % count)


def paired(major: np.ndarray, minor: np.ndarray | float) -> np.ndarray:
    """Return pairs as complex numbers, which NumPy compares by their first part, then the other."""
    pairs = np.empty(len(major), complex)
    pairs.real = major
    pairs.imag = minor
    return pairs


def is_new(*columns: np.ndarray) -> np.ndarray:
    """Tell the rows that differ from the row before them in any of the columns."""
    found = np.zeros(len(columns[0]), bool)
    found[:1] = True
    for cells in columns:
        found[1:] |= cells[1:] != cells[:-1]
    return found


def running_count(cells: np.ndarray) -> np.ndarray:
    """Return the running sum of whole numbers, starting with 0."""
    running = np.zeros(len(cells) + 1, np.int64)
    np.cumsum(cells, dtype=np.int64, out=running[1:])
    return running


class RunningSum:
    """Running sums in fixed-point digits, as in Kulisch's long accumulator.

    Their differences are exact, so no row outside a slice changes a bit of its total. In plain
    floating point, one huge amount would blur all the totals after it.
    """

    def __init__(self, amounts: np.ndarray) -> None:
        self._digits: list[tuple[float, np.ndarray]] = []
        rest = amounts.copy()
        while largest := abs(rest).max(initial=0):
            exponent = (int(np.frexp(largest)[1]) - 1) // _DIGIT_BITS * _DIGIT_BITS
            unit = 2.0 ** max(exponent, _LEAST_EXPONENT)
            digits = np.trunc(rest / unit)
            rest -= digits * unit
            self._digits.append((unit, running_count(digits.astype(np.int64))))

    def total(self, slices: Slices) -> np.ndarray:
        found = np.zeros(len(slices.starts))
        for unit, running in self._digits:
            found += unit * slices.total(running)
        return found
