"""Dates as the seconds since 1970, their parts, and lengths of time, as `Recode` reads them."""

import re

from Orange.data import Variable

from ...core.data.cycles import HOUR, TIME_OF_YEAR, WEEKDAY
from ...core.data.numerals import POINT
from ...preparation.dates import ISO
from ...preparation.durations import PARTS
from ...preparation.made.calendar import DAY
from ...preparation.recode import Recode
from .dialects import Dialect, case, double

#: Such as 31.12.2024 and 12/31/2024.
_YEAR_LAST = re.compile(r"%[dm]([-./])%[dm]\1%Y")
#: The days from the first of March of the year 0 to 1970.
_EPOCH = 719_468
_AMOUNT = "[0-9]+(?:[.][0-9]+)?"
_IN_WORDS = "^-?" + "".join(f"(?:{_AMOUNT} ?(?:{unit}),? ?)?" for unit in PARTS) + "$"
_AS_CLOCK = "^-?[0-9]+:[0-5][0-9](?::[0-5][0-9])?$"


def read_dates(variable: Variable, recode: Recode, dialect: Dialect, as_written: bool) -> str:
    """`as_written` ends a date after its minutes, and so ignores its time zone."""
    text = dialect.text_in(recode.variable.name)
    if not variable.have_date:
        year_first = dialect.standard("('1970-01-01 ' || x)", x=text)
    elif recode.spelling not in (ISO, POINT):
        year_first = _with_year_first(variable, recode.spelling, text, dialect)
    else:
        year_first = dialect.replaced(text, {"/": "-"})
        if not variable.have_time:
            first_day = dialect.standard("x || '-01'", x=text)
            year_first = case([(dialect.is_like(text, "____-__"), first_day)], year_first)
    seconds = dialect.fill(dialect.seconds, x=year_first)
    if not (as_written and variable.have_date and variable.have_time):
        return seconds
    to_minutes = dialect.standard("SUBSTRING(x, 1, 16)", x=year_first)
    return f"COALESCE({dialect.fill(dialect.seconds, x=to_minutes)}, {seconds})"


def _with_year_first(variable: Variable, form: str, text: str, dialect: Dialect) -> str:
    """A column that has a type for dates gives its text with the year first already."""
    year_last = _YEAR_LAST.fullmatch(form)
    if not year_last or variable.have_time:
        raise ValueError(
            f"The model uses '{variable.name}', whose dates SQL cannot read as they are written. "
            "Write them as 2024-12-31 or 2024-12-31 23:59, and fit the model again."
        )
    sign = year_last[1]
    first_sign = f"STR_POSITION(x, '{sign}')"
    first = f"SUBSTRING(x, 1, {first_sign} - 1)"
    second = f"SUBSTRING(x, {first_sign} + 1, LENGTH(x) - {first_sign} - 5)"
    month, day = (second, first) if form.startswith("%d") else (first, second)
    turned = f"SUBSTRING(x, LENGTH(x) - 3, 4) || '-' || {month} || '-' || {day}"
    is_as_written = dialect.is_like(text, f"%{sign}%{sign}____")
    return case([(is_as_written, dialect.standard(turned, x=text))], text)


def part_in_sql(seconds: str, part: str) -> str:
    """Return what `part_of` does, by arithmetic, which every database does alike.

    Months and days are found as by Neri and Schneider.
    """
    if part == HOUR:
        return _rest(_whole(seconds, 3600), 24)
    days = _whole(seconds, DAY)
    if part == WEEKDAY:
        return _rest(f"{days} + 3", 7)
    centuries = _whole(f"4 * ({days} + {_EPOCH}) + 3", 146_097)
    with_every_leap_day = f"({days} + {_EPOCH} + {centuries} - {_whole(centuries, 4)})"
    from_march = _whole(_rest(f"4 * {with_every_leap_day} + 3", 1461), 4)
    if part == TIME_OF_YEAR:
        return _rest(_whole(f"5 * {from_march} + 2", 153) + " + 2", 12)
    return f"({_whole(_rest(f'5 * {from_march} + 2', 153), 5)} + 1)"


def _whole(value: str, divisor: int) -> str:
    return f"FLOOR(({value}) / {double(divisor)})"


def _rest(value: str, divisor: int) -> str:
    return f"({value} - {divisor} * {_whole(value, divisor)})"


def read_durations(recode: Recode, dialect: Dialect) -> str:
    """Return minutes."""
    template = dialect.found
    if template is None:
        raise ValueError(
            f"The model uses '{recode.variable.name}', whose lengths of time, such as 2h 50m, "
            f"{dialect.title} cannot read. Write them as a number of minutes, and fit the model "
            "again."
        )
    text = f"LOWER({dialect.text_in(recode.variable.name)})"

    def found(pattern: str, whole: str = text) -> str:
        return dialect.fill(template, x=whole, pattern=dialect.string(pattern))

    def amount(around: str, inside: str = "[0-9]+") -> str:
        return f"COALESCE({dialect.fill(dialect.number, x=found(inside, found(around)))}, 0)"

    # A unit's first letter tells it from the others.
    parts = (f"{amount(f'{_AMOUNT} ?{u[0]}', _AMOUNT)} * {double(n)}" for u, n in PARTS.items())
    is_in_words = f"{found(_IN_WORDS)} IS NOT NULL AND {found('[0-9]')} IS NOT NULL"
    hours, minutes = amount("[0-9]+:"), amount(":[0-9]+")
    by_clock = f"60 * {hours} + {minutes} + {amount(':[0-9]+:[0-9]+', '[0-9]+$')} / 60"
    size = case([(f"{found(_AS_CLOCK)} IS NOT NULL", by_clock), (is_in_words, " + ".join(parts))])
    return f"{size} * {case([(dialect.is_like(text, '-%'), '-1')], '1')}"
