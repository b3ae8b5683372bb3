"""A column of a log or of its cases as numbers, times or categories, however the file spells it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date
from numbers import Real
from typing import Any

import numpy as np
import pandas
from Orange.data import DiscreteVariable, Table, TimeVariable, Variable

from ...core.data.numerals import as_number
from ...core.options.checks import listing
from ...core.runtime.lazy import lazy
from ..made.base import namesake
from ..matching import read_as
from ..recode import as_numbers, holds_dates, reading_of, texts_of
from ..spelling import spellings_of

#: By their number of digits, the dates that files hold as numbers, such as 20241231.
DIGIT_DATES = {8: "%Y%m%d", 6: "%Y%m"}
#: In a time's attributes, the number of digits of such dates.
DIGITS = "_digits"


def column_named(data: Table, name: str, table: str) -> Variable:
    found = namesake(data.domain, name)
    if found is None:
        others = listing((variable.name for variable in data.domain), 12)
        raise ValueError(f"There is no column '{name}' in the {table}, only {others}.")
    return found


@dataclass(frozen=True, eq=False)
class Distinct:
    """A column by its distinct values, in their order."""

    variable: Variable
    cells: np.ndarray  #: one for each value
    codes: np.ndarray  #: per row; -1 if missing

    @classmethod
    def of(cls, data: Table, variable: Variable) -> "Distinct":
        rows, cells = pandas.factorize(data.get_column(variable), sort=True)
        if variable.is_continuous:
            return cls(variable, cells, rows.astype(np.int32))
        texts, places = texts_of(variable, cells)
        places[places == (texts.index("") if "" in texts else -1)] = -1
        used, first = np.unique(places, return_index=True)
        first = first[used >= 0]
        used = used[used >= 0]
        codes = np.append(np.where(places < 0, -1, used.searchsorted(places)), -1).astype(np.int32)
        return cls(variable, cells[first], codes[rows])

    @lazy
    def texts(self) -> list[str]:
        return self.texts_at(slice(None))

    def texts_at(self, codes: np.ndarray | slice) -> list[str]:
        """Spell only some values, of which there may be millions."""
        return texts_of(self.variable, self.cells[codes]).cells()

    def counts(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        return np.bincount(self.codes[rows] + 1, minlength=len(self.cells) + 1)[1:]

    def as_values_of(self, known: Variable) -> np.ndarray:
        """Return which of a category's values each distinct one spells. Others lie beyond."""
        found = np.full(len(self.cells), float(len(known.values)))
        may_be = np.full(len(self.cells), bool(known.values))
        numbers = list(map(as_number, known.values))
        if self.variable.is_continuous and np.isfinite(numbers).all():  # spare a million codes
            may_be = np.isin(self.cells, numbers)
        found[may_be] = known.compute_value.convert(self.variable, self.cells[may_be])[0]
        return found


def places_among(column: Distinct, values: tuple[str, ...], row: str) -> np.ndarray:
    """Return which of a user's values each distinct one spells, and refuse those that none does."""
    spelt = column.as_values_of(with_values(column.variable, values))
    if lacking := [value for place, value in enumerate(values) if place not in spelt]:
        raise ValueError(
            f"No {row} has {listing(lacking)} in '{column.variable.name}'. Choose among "
            f"{listing(column.texts, 12)}."
        )
    return spelt


def with_values(variable: Variable, values: tuple[str, ...]) -> Variable:
    """Return a column as a category of which only some values are known."""
    return DiscreteVariable(variable.name, values, replace(reading_of(variable), values=values))


def numbers_in(data: Table, known: Variable, table: str) -> np.ndarray:
    """Return the numbers or times in a column, read as those of the known variable were."""
    source = column_named(data, known.name, table)
    if DIGITS in known.attributes and not holds_dates(source):
        return _digit_dates(Distinct.of(data, source), known.attributes[DIGITS])
    numbers, _ = read_as(known, source, data.get_column(source))
    return np.where(np.isinf(numbers), np.nan, numbers)


def _digit_dates(column: Distinct, n_digits: int) -> np.ndarray:
    texts = [text if len(text) == n_digits and "19" <= text < "21" else "" for text in column.texts]
    dates = pandas.to_datetime(texts, format=DIGIT_DATES[n_digits], errors="coerce")
    seconds = (dates - pandas.Timestamp(0)) / pandas.Timedelta(seconds=1)
    return np.asarray(np.append(seconds, np.nan)[column.codes])


def as_time(data: Table, variable: Variable) -> Variable:
    """Return the variable by which a column is read as dates, or as numbers that count time."""
    if holds_dates(variable):
        return variable
    column = Distinct.of(data, variable)
    for n_digits in DIGIT_DATES:
        if np.isfinite(_digit_dates(column, n_digits)).sum() > 0.9 * (column.codes >= 0).sum():
            dated = TimeVariable(variable.name, have_date=1)
            dated.attributes[DIGITS] = n_digits
            return dated
    if variable.is_continuous:
        return variable
    spellings = spellings_of(column.texts)
    if len(spellings) != 1:
        fault = "may have the day or the month first" if spellings else "holds no dates or numbers"
        raise ValueError(
            f"'{variable.name}' {fault}, as in {listing(column.texts[:2])}. Choose another column, "
            "or write its dates as 2024-12-31."
        )
    return as_numbers(variable, column.texts, spellings[0], ())


def times_given(as_of: Any, has_dates: bool) -> np.ndarray:
    """Return one or several dates, or numbers where the log counts time so, in their order."""
    several = isinstance(as_of, Iterable) and not isinstance(as_of, str)
    times = [_time_given(one, has_dates) for one in (as_of if several else [as_of])]
    if not times or not np.isfinite(times).all():
        example = "dates such as '2024-12-31'" if has_dates else "numbers, as the log has them"
        raise ValueError(f"as_of is {as_of!r}. Give {example}.")
    return np.unique(times)


def _time_given(given: Any, has_dates: bool) -> float:
    try:
        if not has_dates:
            return float(given) if isinstance(given, str | Real) else np.nan
        if isinstance(given, str | date | np.datetime64):
            return float(pandas.to_datetime(given, format="ISO8601", utc=True).timestamp())
    except ValueError:
        pass
    return np.nan
