"""The parts of a date, the days between two dates, and the Time as a level."""

from dataclasses import dataclass

import numpy as np
from Orange.data import Table, Variable

from ...core.data.cycles import DAY_OF_MONTH, HOUR, TIME_OF_YEAR, WEEKDAY
from ...stored import stored
from ..dates import offsets_name, utc_offsets
from ..recode import holds_dates, reading_of, texts_of
from .base import Made, namesake

DAY = 86_400


def seconds_in(data: Table, variable: Variable, as_written: bool = False) -> np.ndarray:
    """Return a column of dates, read as in training. `as_written` ignores their time zones."""
    source = namesake(data.domain, variable.name)
    assert source is not None
    cells = data.get_column(source)
    seconds = reading_of(variable).convert(source, cells)[0]
    if not as_written:
        return seconds
    if not source.is_continuous:
        texts, rows = texts_of(source, cells)
        return np.asarray(seconds + np.append(utc_offsets(texts), 0)[rows])
    if offsets_name(source.name) in data.domain:
        hours = [float(text or 0) for text in data.get_column(offsets_name(source.name))]
        return np.asarray(seconds + 3600 * np.array(hours))
    offset = source.timezone.utcoffset(None) if source.is_time else None
    return seconds + (offset.total_seconds() if offset else 0)


def part_of(seconds: np.ndarray, part: str) -> np.ndarray:
    """Return the part's numbers: those of its cycle's values, or the day of the month."""
    days = np.floor(np.nan_to_num(seconds) / DAY).astype(np.int64)
    months = days.astype("M8[D]").astype("M8[M]")
    numbers = {
        HOUR: lambda: np.floor(np.nan_to_num(seconds) % DAY / 3600),
        WEEKDAY: lambda: (days + 3) % 7,  # the first of January 1970 was a Thursday
        DAY_OF_MONTH: lambda: days - months.astype("M8[D]").astype(np.int64) + 1,
        TIME_OF_YEAR: lambda: months.astype(np.int64) % 12,
    }[part]()
    return np.where(np.isnan(seconds), np.nan, numbers)


@stored("date part")
@dataclass(frozen=True)
class DatePart(Made):
    date: Variable
    part: str

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.date.name,)

    def computed(self, data: Table) -> np.ndarray:
        if self.part == HOUR and not _has_clock(data, self.date.name):
            return self.without_sources(len(data))  # or every row would be at midnight
        return part_of(seconds_in(data, self.date, as_written=True), self.part)


def _has_clock(data: Table, name: str) -> bool:
    source = namesake(data.domain, name)
    assert source is not None
    if source.is_continuous:
        return holds_dates(source) and bool(source.have_time)
    return any(":" in text for text in texts_of(source, data.get_column(source))[0])


@stored("days between")
@dataclass(frozen=True)
class DaysBetween(Made):
    """Each end is a date, or a date and its time of day in two columns."""

    start: tuple[Variable, ...]
    end: tuple[Variable, ...]

    @property
    def sources(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in (*self.start, *self.end))

    def computed(self, data: Table) -> np.ndarray:
        start, end = (sum(seconds_in(data, v) for v in own) for own in (self.start, self.end))
        return np.asarray((end - start) / DAY)


@stored("level")
@dataclass(frozen=True)
class Level(Made):
    """The Time within the span of training. A later row, and one without a Time, is at its end."""

    time: Variable
    first: float
    last: float

    is_optional = True

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.time.name,)

    def computed(self, data: Table) -> np.ndarray:
        return np.nan_to_num(seconds_in(data, self.time), nan=self.last).clip(self.first, self.last)

    def without_sources(self, n_rows: int) -> np.ndarray:
        return np.full(n_rows, self.last)
