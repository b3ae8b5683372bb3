"""Reads numbers and dates in SQL as `Recode` reads them."""

import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import cast

import numpy as np
from Orange.data import Variable
from sqlglot import exp

from ...core.data.numerals import COMMA, NO_CENTS, POINT, UNDETECTED, is_currency
from ...preparation.dates import ISO
from ...preparation.recode import Recode, holds_dates
from ...preparation.spelling import unit_key
from .dialects import Dialect, Sql, all_of, case, number

_COMPARISONS = {"==": exp.EQ, "<": exp.LT, "<=": exp.LTE, ">=": exp.GTE}
_SPACES = " \xa0\u202f"
#: By the decimal sign, what else may stand between groups of digits.
_GAPS = {POINT: ",'’", COMMA: ".'"}
#: What may stand around the digits. The minus comes first, where a pattern takes it as it is.
_SIGNS = "-−()/"
_LIMITS = "<>≤≥="
#: The formats of a day that all three databases with a function for it read alike.
_PLAIN_DAY = re.compile(r"%[dm]([-./])%[dm]\1%Y")


@dataclass(frozen=True)
class NumberColumn:
    """A column of numbers or of moments, which is NULL where the cell is missing."""

    value: Sql
    dialect: Dialect
    holds_moments: bool

    def literal(self, value: float) -> Sql:
        if not self.holds_moments:
            return number(value)
        moment = datetime(1970, 1, 1) + timedelta(seconds=float(value))
        # SQLite compares these as text, and has three decimals of a second.
        decimals = "microseconds" if moment.microsecond % 1000 else "milliseconds"
        return exp.Literal.string(moment.isoformat(" ", decimals))

    def is_missing(self) -> Sql:
        return exp.Is(this=exp.paren(self.value), expression=exp.null())

    def compare(self, operator: str, value: float) -> Sql:
        comparison = _COMPARISONS[operator]
        return cast(Sql, comparison(this=self.value.copy(), expression=self.literal(value)))

    def is_within(self, low: float | None, high: float | None) -> Sql:
        """Test for `low` or more and less than `high`, where None is no bound."""
        if low is None and high is None:
            return exp.Not(this=self.is_missing())
        bounds = {">=": low, "<": high}
        return all_of([self.compare(sign, x) for sign, x in bounds.items() if x is not None])


def read_numbers(variable: Variable, recode: Recode, dialect: Dialect) -> NumberColumn:
    cell = dialect.column(recode.variable.name)
    if holds_dates(variable):
        value = _moment(variable, recode.spelling, cell, dialect)
    else:
        value = dialect.fill(dialect.number, x=cell)
        if not recode.variable.is_continuous:
            is_text = dialect.fill(dialect.is_text, x=cell)
            value = case([(is_text, _spelt_number(recode, cell, dialect))], value)
    column = NumberColumn(value, dialect, holds_dates(variable))
    for mark in dict.fromkeys(map(recode.mark_value, recode.missing)):
        if np.isfinite(mark):
            unmarked = exp.Nullif(this=column.value, expression=column.literal(mark))
            column = replace(column, value=unmarked)
    return column


def _spelt_number(recode: Recode, cell: Sql, dialect: Dialect) -> Sql:
    """Read a text such as `(1,200.50)`, `5.300,25 €`, `170 cm` or `<0.5`."""
    text = exp.Lower(this=dialect.fill(dialect.text, x=cell))
    size = _size(recode, text, dialect)
    value = cast(Sql, exp.Mul(this=size, expression=_factor(recode, text, dialect)))
    zeros = _zeros_without_digits(recode)
    if not zeros:
        return value
    without_spaces = dialect.replaced(text, dict.fromkeys(_SPACES, ""))
    return case([(dialect.is_in(without_spaces, zeros), number(0))], value)


def _size(recode: Recode, text: Sql, dialect: Dialect) -> Sql:
    """Signs are trimmed in one call, since SQLite parses only some twenty nested ones."""
    removed = [*_SPACES, *_spellings_of_unit(recode.units), *_GAPS[recode.spelling]]
    replacements = dict.fromkeys(removed, "")
    if recode.spelling == COMMA:
        replacements[COMMA] = POINT
    signs = dialect.string(_SIGNS + _LIMITS if recode.limits else _SIGNS)
    digits = dialect.fill(dialect.stripped, x=dialect.replaced(text, replacements), signs=signs)
    return dialect.fill(dialect.number, x=digits)


def _factor(recode: Recode, text: Sql, dialect: Dialect) -> Sql:
    """Return the sign. A number beyond a limit also lies half of the limit's size further on."""
    other_dashes = dict.fromkeys([*NO_CENTS, "e-"], "")
    signed = dialect.replaced(text, other_dashes | {"(": "-", "−": "-"})
    is_negative = dialect.is_like(signed, "%-%")

    def by_sign(if_negative: float, otherwise: float) -> Sql:
        return case([(is_negative, number(if_negative))], number(otherwise))

    if not recode.limits:
        return by_sign(-1, 1)
    first = exp.Substring(this=text.copy(), start=number(1), length=number(1))
    below = dialect.is_in(first, "<≤"), by_sign(-1.5, 0.5)
    above = dialect.is_in(first, ">≥"), by_sign(-0.5, 1.5)
    return case([below, above], by_sign(-1, 1))


def _zeros_without_digits(recode: Recode) -> list[str]:
    """Return texts such as `$-` and `<lod`, in small letters and without spaces."""
    currencies = _spellings_of_unit(tuple(filter(is_currency, recode.units)))
    zeros = [zero for unit in currencies for zero in (f"{unit}-", f"-{unit}")]
    return [*zeros, *UNDETECTED] if recode.limits else zeros


def _spellings_of_unit(units: tuple[str, ...]) -> list[str]:
    """Return them in small letters and without spaces, and `years` before `year`.

    Some databases leave capitals beyond ASCII as they are.
    """
    spellings = {form for unit in units for form in (unit.lower(), unit.encode().lower().decode())}
    spellings |= {unit_key(unit) for unit in units}
    spellings |= {f"{key}s" for key in map(unit_key, units) if key.isalpha() and len(key) > 3}
    spellings = {spelling.replace(" ", "") for spelling in spellings}
    return sorted(spellings, key=lambda unit: (-len(unit), unit))


def _moment(variable: Variable, spelling: str, cell: Sql, dialect: Dialect) -> Sql:
    text = dialect.fill(dialect.text, x=cell)
    if not variable.have_date:
        return dialect.fill(dialect.moment, x=exp.paren(dialect.joined("1970-01-01 ", text)))
    if spelling not in (ISO, POINT):
        return _day_by_format(variable, spelling, text, dialect)
    written = dialect.replaced(text, {"/": "-"})
    if not variable.have_time:
        is_month = dialect.is_like(text, "____-__")
        written = case([(is_month, dialect.joined(text, "-01"))], written)
    return dialect.fill(dialect.moment, x=written)


def _day_by_format(variable: Variable, form: str, text: Sql, dialect: Dialect) -> Sql:
    """A column that has a type for dates gives its text with the year first."""
    plain = _PLAIN_DAY.fullmatch(form)
    if not plain or variable.have_time or not dialect.parses_dates:
        raise ValueError(
            f"The model uses '{variable.name}', whose dates {dialect.title} cannot read as they "
            "are written. Write them as 2024-12-31 or 2024-12-31 23:59, and fit the model again."
        )
    day = exp.StrToDate(this=text.copy(), format=exp.Literal.string(form), safe=True)
    is_as_written = dialect.is_like(text, f"%{plain[1]}%{plain[1]}____")
    midnight = exp.cast(day, "datetime")
    return case([(is_as_written, midnight)], dialect.fill(dialect.moment, x=text))
