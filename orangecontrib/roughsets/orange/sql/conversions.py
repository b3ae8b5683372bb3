"""A model's column as SQL: every step that computed it is repeated, or the export is refused.

The database is taken to hold the columns of the file that the model was fitted on.
"""

from collections.abc import Callable, Collection

import numpy as np
from Orange.data import Variable
from Orange.preprocess.discretize import Discretizer
from Orange.preprocess.impute import ReplaceUnknowns
from Orange.preprocess.transformation import Identity

from ...preparation.durations import DURATION
from ...preparation.made.base import Made
from ...preparation.made.calendar import DAY, DatePart, DaysBetween, Level
from ...preparation.made.texts import Mentions, TextLength
from ...preparation.recode import Recode, holds_dates, reading_of
from ...preparation.ticks import Ticked
from ..door.profile import TrainingProfile
from .categories import read_categories, read_ticks
from .dates import part_in_sql, read_dates, read_durations
from .dialects import Dialect, case, double, is_among, number
from .numbers import read_numbers
from .texts import read_length, read_mention


def value_of(
    variable: Variable,
    dialect: Dialect,
    profile: TrainingProfile | None = None,
    wanted: Collection[int] | None = None,
    named: Callable[[str], str] = "({})".format,
    as_written: bool = False,
) -> str:
    """Return the number that the model gets for a cell, or NULL if that is missing.

    A date is its seconds since 1970. A category is its position among the variable's values, and an
    unseen one their count. If only some positions are `wanted`, the others may count as unseen.
    `named` is given the reading of the cell, and returns what stands for it in the later steps.
    `as_written` ignores the time zone of a date.
    """
    step = variable.compute_value
    recode = reading_of(variable)
    if recode.variable.compute_value is None:  # it is read from a file's cells, and not computed
        if variable.is_discrete:
            return named(read_categories(recode, dialect, wanted))
        if holds_dates(variable):
            value = named(read_dates(variable, recode, dialect, as_written))
        elif recode.spelling == DURATION:
            value = named(read_durations(recode, dialect))
        else:
            value = named(read_numbers(recode, dialect))
        marks = list(map(number, _marks(variable, recode, profile)))
        return case([(is_among(value, marks), "NULL")], value) if marks else value
    if isinstance(step, Ticked) and step.variable.compute_value is None:
        return named(read_ticks(step, dialect))
    if isinstance(step, Made) and not isinstance(step, Ticked):
        return _made(step, dialect, named)
    if type(step) not in (Identity, ReplaceUnknowns, Discretizer):
        raise ValueError(
            f"The model uses '{variable.name}', which a preprocessor computes in a way that SQL "
            "cannot follow. Leave that step out, or save the table with that column and learn "
            "from the saved file."
        )
    value = value_of(step.variable, dialect, profile, named=named)
    if type(step) is Discretizer:
        return _range_of(value, step.points)
    if variable.is_discrete:  # Orange's own steps take an unseen value for a missing cell
        value = f"NULLIF({value}, {len(step.variable.values)})"
    if type(step) is ReplaceUnknowns and not np.isnan(step.value):
        return f"COALESCE({value}, {number(step.value)})"
    return value


def _made(step: Made, dialect: Dialect, named: Callable[[str], str]) -> str:
    def seconds(*variables: Variable) -> str:
        return f"({' + '.join(value_of(own, dialect, named=named) for own in variables)})"

    match step:
        case DatePart(date, part):
            return part_in_sql(value_of(date, dialect, named=named, as_written=True), part)
        case DaysBetween(start, end):
            return f"({seconds(*end)} - {seconds(*start)}) / {double(DAY)}"
        case Level(time, first, last):
            known = f"COALESCE({seconds(time)}, {number(last)})"
            return dialect.fill(dialect.clipped, x=known, low=number(first), high=number(last))
        case TextLength(text):
            return named(read_length(text, dialect))
        case Mentions(text, word):
            return named(read_mention(text, word, dialect))
    raise ValueError(
        f"The model adds up all the words of '{step.sources[0]}', which are too many for SQL. "
        "A scorecard with a number of lines, and rules, use only the weightiest words."
    )


def _marks(variable: Variable, recode: Recode, profile: TrainingProfile | None) -> list[float]:
    """Return the numbers that stand for a missing cell."""
    marks = {mark for mark in map(recode.mark_value, recode.missing) if np.isfinite(mark)}
    if profile is not None and variable in profile.variables and not holds_dates(variable):
        marks.update(profile.columns[variable.name].later_codes)
    return sorted(marks)


def _range_of(value: str, cuts: Collection[float]) -> str:
    """A cut belongs to the range above it."""
    branches = [(f"{value} < {number(cut)}", str(place)) for place, cut in enumerate(cuts)]
    return case([*branches, (f"{value} IS NOT NULL", str(len(cuts)))])
