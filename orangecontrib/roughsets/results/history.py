"""The names of the columns that are made from a log or from durations, and the notes on them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from ..core.history import summaries as s
from ..core.history.log import Conditions
from ..core.history.summaries import Summary
from ..core.options.checks import listing
from ..stored import stored
from .wording import counted, percent

AS_OF = "as of"
CLASSES = "no", "yes"
#: PostgreSQL cuts names off after this many bytes.
LONGEST_NAME = 63

_NOUNS = re.compile(
    r"(?<![a-z])(purchase|order|sale|visit|payment|transaction|invoice|call|ticket|claim|booking|"
    r"login|click|session|trip|donation|coupon|item|message|admission|complaint|event|loan)s?"
    r"(?![a-z])"
)
_UNITS = re.compile(r"(?<![a-z])(hour|day|week|month|quarter|year)s?(?![a-z])")
_OF_NUMBERS = {
    s.TOTAL: "total",
    s.MEAN: "mean",
    s.LAST: "last",
    s.HIGHEST: "highest",
    s.LOWEST: "lowest",
}


def noun_in(name: str) -> str:
    """Return what a log of this name calls a row."""
    found = _NOUNS.findall(name.lower())
    return str(found[-1]) if found else "row"


def unit_in(name: str) -> str:
    """Return what a column of this name counts time in."""
    found = _UNITS.search(name.lower())
    return found[1] if found else "time unit"


def _length(length: float, unit: str) -> str:
    if unit == "day" and length < 1:
        return _length(24 * length, "hour")
    return unit if length == 1 else f"{length:,.10g} {unit}s"


@stored("log words")
@dataclass(frozen=True)
class LogWords:
    """How a log's rows and times are spoken of."""

    noun: str
    unit: str  #: of windows and horizons
    has_dates: bool

    def column(self, summary: Summary) -> str:
        """Return a name that needs no key. A long one has its window before its values."""
        where = _with(summary.where)
        if summary.window is None:
            return self._column(summary, where)
        lately = f" in the last {_length(summary.window, self.unit)}"
        name = self._column(summary, f"{where}{lately}")
        is_long = len(name.encode()) > LONGEST_NAME
        return self._column(summary, f"{lately}{where}") if is_long else name

    def _column(self, summary: Summary, which: str) -> str:
        if summary.statistic in _OF_NUMBERS:
            return f"{_OF_NUMBERS[summary.statistic]} {summary.column}{which}"
        rows = f"{self.noun}s{which}"
        active = f"{self.unit}s with {rows}"
        names = {
            s.COUNT: rows if summary.window else f"number of {rows}",
            s.SHARE: f"% of {rows}",
            s.ACTIVE_DAYS: active,
            s.ACTIVE_SHARE: f"% of {active}",
            s.SINCE_FIRST: f"{self.unit}s since the first {self.noun}{which}",
            s.SINCE_LAST: f"{self.unit}s since the last {self.noun}{which}",
            s.DIFFERENT: f"different values of {summary.column}",
        }
        return names[summary.statistic]

    def decision(self, outcome: Summary, absent: bool) -> str:
        assert outcome.window is not None
        what = f"total {outcome.column}" if outcome.column else self.noun
        ahead = f"in the next {_length(outcome.window, self.unit)}"
        return f"{'no ' if absent else ''}{what}{_with(outcome.where)} {ahead}"

    def time(self, time: float) -> str:
        if not self.has_dates:
            return f"{time:.10g}"
        moment = datetime(1970, 1, 1) + timedelta(seconds=float(time))
        return moment.isoformat(" ", "minutes").removesuffix(" 00:00")

    def times(self, times: Sequence[float] | np.ndarray) -> str:
        return listing(dict.fromkeys(map(self.time, np.unique(times)[:50])), 3)

    def length(self, length: float) -> str:
        return f"{'1 ' * (length == 1)}{_length(length, self.unit)}"

    def guessed_horizon(self, horizon: float) -> str:
        return f"No horizon was set, so it is the next {_length(horizon, self.unit)}."

    def strays(self, times: np.ndarray, first: float, last: float) -> str:
        return (
            f"The log is taken to run from {self.time(first)} to {self.time(last)}. Far outside "
            f"that it has {counted(len(times), 'row')}, dated {self.times(times)}. Check the dates."
        )

    def open_horizons(self, times: np.ndarray, last: float, what: str) -> str:
        return (
            f"The log ends on {self.time(last)}, before the horizon from {self.times(times)} is "
            f"over. So there is {what} for {'that date' if np.ptp(times) == 0 else 'those dates'}."
        )

    def silent_horizons(self, times: np.ndarray) -> str:
        return (
            f"The log has no row at all in the horizon from {self.times(times)}, so no cases are "
            "made there. Check whether a part of the log is missing, or choose a longer horizon."
        )

    def too_early(self, times: np.ndarray) -> str:
        return f"The log has no rows before {self.times(times)}, which therefore gives no cases."

    def later_than_log(self, times: np.ndarray, last: float) -> str:
        return (
            f"The log ends on {self.time(last)}, well before the date of "
            f"{counted(len(times), 'case')}. Their latest {self.noun}s may be missing from it."
        )

    def as_of_today(self, today: float) -> str:
        return f"The new cases have no date, so they are taken as of {self.time(today)}."

    def dates(self, dates: np.ndarray) -> str:
        if len(dates) == 1:
            return f"as of {self.time(dates[0])}"
        return f"at {len(dates):,} dates from {self.time(dates[0])} to {self.time(dates[-1])}"


def _with(where: Conditions) -> str:
    tests = [f"{name} = {' or '.join(values)}" for name, values in where]
    return f" with {' and '.join(tests)}" if tests else ""


def _rows(rows: np.ndarray) -> str:
    """Name some rows, counted from 1."""
    numbers = ", ".join(f"{row + 1}" for row in rows[:3])
    return f"row {numbers}" if len(rows) == 1 else f"rows {numbers}{', …' * (len(rows) > 3)}"


def guessed(role: str, name: str) -> str:
    return f"'{name}' is taken for the {role}."


def log_rows_without(name: str, rows: np.ndarray) -> str:
    return (
        f"'{name}' is missing or unreadable in {counted(len(rows), 'row')} of the log "
        f"({_rows(rows)}), which no column counts."
    )


def cases_without(name: str, rows: np.ndarray) -> str:
    return (
        f"'{name}' is missing or unreadable for {counted(len(rows), 'case')} ({_rows(rows)}), "
        "whose columns from the log stay empty."
    )


def _pairs(pairs: Sequence[tuple[str, str]]) -> str:
    return "; ".join(f"'{first}' and '{second}'" for first, second in pairs[:3])


def spelt_twice(table: str, pairs: Sequence[tuple[str, str]]) -> str:
    return (
        f"In the {table}, {counted(len(pairs), 'pair')} of keys may be one key in two spellings "
        f"({_pairs(pairs)}). They are kept apart. If they are the same, spell them alike."
    )


def matched_by_spelling(pairs: Sequence[tuple[str, str]]) -> str:
    return (
        f"The cases and the log spell {counted(len(pairs), 'key')} differently ({_pairs(pairs)}). "
        "They are matched all the same."
    )


def keys_without_rows(keys: Sequence[str]) -> str:
    return (
        f"The log has no rows for {counted(len(keys), 'key')} of the cases ({listing(keys, 3)}). "
        "Their counts and totals are 0."
    )


def keys_without_cases(keys: Sequence[str]) -> str:
    return f"The cases lack {counted(len(keys), 'key')} of the log ({listing(keys, 3)})."


def repeated_keys(keys: Sequence[str]) -> str:
    return (
        f"Several cases have the same key, for {counted(len(keys), 'key')} ({listing(keys, 3)}). "
        "All stay, and those of one key are held out together."
    )


def codes_left_out(name: str, codes: Sequence[float]) -> str:
    texts = listing(f"{code:.15g}" for code in codes)
    return (
        f"{texts} in '{name}' is taken as a code for a missing cell, and adds to no total or mean. "
        "If it is an amount, say so in Decision Table first, or by --keep-sentinels."
    )


def unused_columns(names: Sequence[str]) -> str:
    return (
        f"No column is made from {listing(names)}. Further dates, free text, row numbers and "
        "columns with one value give none."
    )


def values_lacking(name: str, values: Sequence[str]) -> str:
    return (
        f"No row of this log has {listing(values)} in '{name}', so such rows are counted as 0. If "
        "the log now calls them otherwise, write them as in training."
    )


def too_many_cells(n_made: int, n_possible: int) -> str:
    return (
        f"With this many cases, only the first {n_made:,} of {n_possible:,} columns fit into "
        "memory. For all of them, use the log of a sample of the keys."
    )


def cases_made(n_cases: int, n_keys: int, key: str, dates: str, n_columns: int) -> str:
    return (
        f"{counted(n_cases, 'case')}{dates and ' '}{dates}, from {counted(n_keys, 'value')} of "
        f"“{key}”, with {counted(n_columns, 'column')} made from the log."
    )


def to_predict(name: str, values: Sequence[str], cells: np.ndarray) -> str:
    """Say what the decision is, and what it usually is."""
    known = cells[~np.isnan(cells)]
    if not values:
        return f"To predict: {name}, which is {known.mean():,.5g} on average."
    shares = np.bincount(known.astype(int), minlength=len(values)) / len(known)
    shown = 1 if len(values) == 2 else int(shares.argmax())
    return (
        f"To predict: {name}, which is “{values[shown]}” in {percent(shares[shown])} of the table."
    )


def of_new_cases(note: str) -> str:
    return f"New Cases: {note}"


def ready_to_decide(n_cases: int, n_columns: int, dates: str) -> str:
    return (
        f"{counted(n_cases, 'case')} to decide{dates and ' '}{dates}, with the "
        f"{counted(n_columns, 'column')} that the model uses of this log."
    )


def chances_given(name: str, chances: np.ndarray) -> str:
    return (
        f"For {counted(len(chances), 'case')} still running, the {name} is "
        f"{percent(chances.mean())} on average, by the model."
    )


def so_far_name(duration: str) -> str:
    return f"{duration} so far"


def ending_name(event: str, duration: str, length: float) -> str:
    return f"{event} in the next {_length(length, unit_in(duration))}"


def chance_name(event: str, duration: str, horizon: float) -> str:
    return f"chance of {ending_name(event, duration, horizon)}"


def periods_made(n_cases: int, n_ended: int, n_rows: int, duration: str, length: float) -> str:
    period = _length(length, unit_in(duration))
    return (
        f"Of {counted(n_cases, 'case')}, {n_ended:,} have ended and {n_cases - n_ended:,} have not "
        f"yet. They give {counted(n_rows, 'row')}, one for each {period} that a case was at risk."
    )


def means_ended(name: str, ended: Sequence[str], running: str) -> str:
    return (
        f"In '{name}', {listing(ended)} is taken to mean that a case has ended, and '{running}' "
        "that it has not yet."
    )


def cases_without_duration(names: Sequence[str], rows: np.ndarray) -> str:
    return (
        f"{' or '.join(map(repr, names))} is missing for {counted(len(rows), 'case')} "
        f"({_rows(rows)}), from which no rows are made."
    )


def too_young(rows: np.ndarray) -> str:
    return (
        f"No rows are made from {counted(len(rows), 'case')} ({_rows(rows)}) that did not end and "
        "ran for half a period at most."
    )


def too_old(rows: np.ndarray, n_periods: int) -> str:
    return (
        f"Only the first {n_periods} periods are made of {counted(len(rows), 'case')} "
        f"({_rows(rows)}). For all of their time, choose a longer period."
    )


def tell_duration(names: Sequence[str]) -> str:
    return (
        f"Set aside, for giving away how long a case was watched or whether it ended: "
        f"{listing(names)}. To use such a column, make it a condition in Decision Table."
    )


def beyond_training(count: int, duration: str, longest: float) -> str:
    return (
        f"For {counted(count, 'row')} the horizon goes past {longest:,.10g} in '{duration}', the "
        "most that the model has seen. The risk is taken to stay as it was then."
    )
