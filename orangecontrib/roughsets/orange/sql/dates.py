"""Reads dates in SQL as `Recode` reads them, as the seconds since 1970."""

import re

from Orange.data import Variable
from sqlglot import exp

from ...core.data.numerals import POINT
from ...preparation.dates import ISO
from ...preparation.recode import Recode
from .dialects import Dialect, Sql, case, first_known, number

#: Such as 31.12.2024 and 12/31/2024.
_YEAR_LAST = re.compile(r"%[dm]([-./])%[dm]\1%Y")


def read_dates(
    variable: Variable, recode: Recode, dialect: Dialect, as_written: bool = False
) -> Sql:
    """`as_written` ends a date after its minutes, and so ignores its time zone."""
    text = dialect.fill(dialect.text, x=dialect.column(recode.variable.name))
    if not variable.have_date:
        year_first: Sql = exp.paren(dialect.joined("1970-01-01 ", text))
    elif recode.spelling not in (ISO, POINT):
        year_first = _with_year_first(variable, recode.spelling, text, dialect)
    else:
        year_first = dialect.replaced(text, {"/": "-"})
        if not variable.have_time:
            is_month = dialect.is_like(text, "____-__")
            year_first = case([(is_month, dialect.joined(text, "-01"))], year_first)
    seconds = dialect.fill(dialect.seconds, x=year_first)
    if not (as_written and variable.have_date and variable.have_time):
        return seconds
    to_minutes = exp.Substring(this=year_first.copy(), start=number(1), length=number(16))
    return first_known(dialect.fill(dialect.seconds, x=to_minutes), seconds)


def _with_year_first(variable: Variable, form: str, text: Sql, dialect: Dialect) -> Sql:
    """A column that has a type for dates gives its text with the year first already."""
    year_last = _YEAR_LAST.fullmatch(form)
    if not year_last or variable.have_time:
        raise ValueError(
            f"The model uses '{variable.name}', whose dates SQL cannot read as they are written. "
            "Write them as 2024-12-31 or 2024-12-31 23:59, and fit the model again."
        )
    sign = year_last[1]
    first_sign = exp.StrPosition(this=text.copy(), substr=dialect.string(sign))
    length = exp.Length(this=text.copy())

    def part(start: Sql, size: Sql) -> Sql:
        return exp.Substring(this=text.copy(), start=start, length=size)

    first = part(number(1), first_sign - 1)
    second = part(first_sign + 1, length - first_sign - 5)
    year = part(length - 3, number(4))
    month, day = (second, first) if form.startswith("%d") else (first, second)
    is_as_written = dialect.is_like(text, f"%{sign}%{sign}____")
    return case([(is_as_written, dialect.joined(year, "-", month, "-", day))], text)
