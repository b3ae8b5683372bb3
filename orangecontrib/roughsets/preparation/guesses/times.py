"""The Time: the date on which a case arose. As a condition, it passes drift off as skill."""

import time
from collections.abc import Iterator, Sequence

import numpy as np

from ...core.options.checks import listing
from ..choices import CONDITION, TIME, Choices
from ..columns import Column
from ..names import is_birth_name, is_date_name, is_start_name
from .guess import Guess, Offer
from .plan import ColumnPlan

YEAR = 365.25 * 86_400
#: Every case has the date on which it arose, and only some have one on which they were closed.
_KNOWN_SHARE = 0.9
#: With fewer dates, they are rather categories, and too few to hold the later ones out.
_FEWEST_DATES = 5
#: Births spread over a generation and end a childhood ago, or spread over a whole life.
_GENERATION = 20 * YEAR
_CHILDHOOD = 15 * YEAR
_LIFE = 60 * YEAR
#: A spreadsheet counts days from 1900. These are the years from 1927 to 2064.
_DAY_NUMBERS = (10_000, 60_000)


def choose_time(plan: ColumnPlan) -> Iterator[Guess]:
    if plan.having(TIME) or not plan.decisions:
        return
    column = date_of_cases(plan)
    if column and len(plan.having(CONDITION)) > 1:
        plan.roles[column.name] = TIME
        yield Guess(
            f"'{column.name}' seems to be the date on which each case arose.",
            "It is taken as the Time: results are checked on the later rows.",
            "Use it as a condition",
        )
    else:
        yield from _day_numbers(plan)


def date_of_cases(plan: ColumnPlan) -> Column | None:
    dates = [c for c in plan.unset(CONDITION) if plan.is_numeric(c) and c.has_days]
    dates = [c for c in dates if c.missing <= (1 - _KNOWN_SHARE) * len(c.cells)]
    dates = [c for c in dates if c.distinct >= _FEWEST_DATES and not _is_birth(c)]
    return _first_event(dates) if dates else None


def _is_birth(column: Column) -> bool:
    if is_birth_name(column.name):
        return True
    if _is_sorted(column) or is_start_name(column.name):
        return False
    earliest, latest = _ends(column)
    is_of_adults = latest - earliest > _GENERATION and time.time() - latest > _CHILDHOOD
    return is_of_adults or latest - earliest > _LIFE


def _first_event(dates: Sequence[Column]) -> Column:
    """A case is opened before it is closed. A date of far wider span is that of its customer."""
    spans = {column: np.ptp(_ends(column)) for column in dates}

    def rank(column: Column) -> tuple[bool, bool, float]:
        is_wide = spans[column] > 2 * min(spans.values())
        is_unsigned = not _is_sorted(column) and not is_start_name(column.name)
        return is_wide and not _is_sorted(column), is_unsigned, np.median(column.known_numbers())

    return min(dates, key=rank)


def _ends(column: Column) -> tuple[float, float]:
    """Return the first and the last date, but for a few placeholders such as 1900-01-01."""
    earliest, latest = np.quantile(column.known_numbers(), [0.02, 0.98])
    return float(earliest), float(latest)


def _is_sorted(column: Column) -> bool:
    steps = np.diff(column.known_numbers())
    return bool((steps >= 0).all() or (steps <= 0).all())


def _day_numbers(plan: ColumnPlan) -> Iterator[Guess]:
    first, last = _DAY_NUMBERS
    for column in plan.unset(CONDITION):
        if is_date_name(column.name) and column.distinct and plan.is_numeric(column):
            numbers = column.known_numbers()
            is_in_range = first <= numbers.min(initial=last) <= numbers.max(initial=0) <= last
            if is_in_range and not is_birth_name(column.name):
                yield Guess(
                    f"{listing([column.name])} seems to hold dates as a spreadsheet's day numbers, "
                    "which are taken as numbers. To see dates, format them as such in the file.",
                    offer=Offer("Make it the Time", Choices(roles={column.name: TIME})),
                )
