"""The parts of a date in SQL, by arithmetic on its seconds, which every database does alike."""

from sqlglot import exp

from ...core.data.cycles import HOUR, TIME_OF_YEAR, WEEKDAY
from ...preparation.made.calendar import DAY
from .dialects import Sql, double

#: The days from the first of March of the year 0 to 1970.
_EPOCH = 719_468


def _whole(value: Sql, divisor: float) -> Sql:
    return exp.Floor(this=exp.Div(this=exp.paren(value), expression=double(divisor), typed=True))


def _rest(value: Sql, divisor: int) -> Sql:
    return exp.paren(value - divisor * _whole(value, divisor))


def part_in_sql(seconds: Sql, part: str) -> Sql:
    """Return what `part_of` does. Months and days are found as by Neri and Schneider."""
    if part == HOUR:
        return _rest(_whole(seconds, 3600), 24)
    days = _whole(seconds, DAY)
    if part == WEEKDAY:
        return _rest(days + 3, 7)
    centuries = _whole(4 * (days + _EPOCH) + 3, 146_097)
    with_every_leap_day = days + _EPOCH + centuries - _whole(centuries, 4)
    from_march = _whole(_rest(4 * with_every_leap_day + 3, 1461), 4)
    if part == TIME_OF_YEAR:
        return _rest(_whole(5 * from_march + 2, 153) + 2, 12)
    return exp.paren(_whole(_rest(5 * from_march + 2, 153), 5) + 1)
