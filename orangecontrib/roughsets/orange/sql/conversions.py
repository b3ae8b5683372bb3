"""A model's column as SQL: every step that computed it is repeated, or the export is refused.

The database is taken to hold the columns of the file that the model was fitted on.
"""

from collections.abc import Callable, Collection

import numpy as np
from Orange.data import Variable
from Orange.preprocess.discretize import Discretizer
from Orange.preprocess.impute import ReplaceUnknowns
from Orange.preprocess.transformation import Identity
from sqlglot import exp

from ...preparation.durations import DURATION
from ...preparation.made.base import Made
from ...preparation.made.calendar import DAY, DatePart, DaysBetween, Level
from ...preparation.made.texts import Mentions, TextLength
from ...preparation.recode import Recode, holds_dates
from ...preparation.ticks import Ticked
from ..door.profile import TrainingProfile
from .calendar import part_in_sql
from .categories import read_categories, read_ticks
from .dates import read_dates
from .dialects import Dialect, Sql, case, double, first_known, number
from .durations import read_durations
from .numbers import read_numbers
from .texts import read_length, read_mention


def value_of(
    variable: Variable,
    dialect: Dialect,
    profile: TrainingProfile | None = None,
    wanted: Collection[int] | None = None,
    named: Callable[[Sql], Sql] = exp.paren,
) -> Sql:
    """Return the number that the model gets for a cell, or NULL if that is missing.

    A date is its seconds since 1970. A category is its position among the variable's values, and an
    unseen one their count. If only some positions are `wanted`, the others may count as unseen.
    `named` is given the reading of the cell, and returns what stands for it in the later steps.
    """
    step = variable.compute_value
    recode = _reading(variable)
    if recode and variable.is_discrete:
        return named(read_categories(recode, dialect, wanted))
    if recode:
        if holds_dates(variable):
            value = named(read_dates(variable, recode, dialect))
        elif recode.spelling == DURATION:
            value = named(read_durations(recode, dialect))
        else:
            value = named(read_numbers(recode, dialect))
        marks = list(map(number, _marks(variable, recode, profile)))
        return case([(value.isin(*marks), exp.null())], value) if marks else value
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
        value = exp.Nullif(this=value, expression=number(len(step.variable.values)))
    if type(step) is ReplaceUnknowns and not np.isnan(step.value):
        return first_known(value, number(step.value))
    return value


def _made(step: Made, dialect: Dialect, named: Callable[[Sql], Sql]) -> Sql:
    def seconds(*variables: Variable) -> Sql:
        first, *others = (value_of(variable, dialect, named=named) for variable in variables)
        return exp.paren(sum(others, first))

    match step:
        case DatePart(date, part):
            return part_in_sql(_as_written(date, dialect, named), part)
        case DaysBetween(start, end):
            difference = exp.paren(seconds(*end) - seconds(*start))
            return exp.Div(this=difference, expression=double(DAY), typed=True)
        case Level(time, first, last):
            known = first_known(seconds(time), number(last))
            return dialect.fill(dialect.clipped, x=known, low=number(first), high=number(last))
        case TextLength(text):
            return named(read_length(text, dialect))
        case Mentions(text, word):
            return named(read_mention(text, word, dialect))
    raise ValueError(
        f"The model adds up all the words of '{step.sources[0]}', which are too many for SQL. "
        "A scorecard with a number of lines, and rules, use only the weightiest words."
    )


def _as_written(date: Variable, dialect: Dialect, named: Callable[[Sql], Sql]) -> Sql:
    recode = _reading(date)
    if recode is None:
        return value_of(date, dialect, named=named)
    value = named(read_dates(date, recode, dialect, as_written=True))
    marks = list(map(number, _marks(date, recode, None)))
    return case([(value.isin(*marks), exp.null())], value) if marks else value


def _reading(variable: Variable) -> Recode | None:
    """Return how a column is read from a file's cells, unless it is computed from another."""
    step = variable.compute_value
    if step is None:
        return Recode(variable, variable.values if variable.is_discrete else None, (), False)
    if isinstance(step, Recode) and step.variable.compute_value is None:
        return step
    return None


def _marks(variable: Variable, recode: Recode, profile: TrainingProfile | None) -> list[float]:
    """Return the numbers that stand for a missing cell."""
    marks = {mark for mark in map(recode.mark_value, recode.missing) if np.isfinite(mark)}
    if profile is not None and variable in profile.variables and not holds_dates(variable):
        marks.update(profile.columns[variable.name].later_codes)
    return sorted(marks)


def _range_of(value: Sql, cuts: Collection[float]) -> Sql:
    """A cut belongs to the range above it."""
    branches = [(value < number(cut), number(place)) for place, cut in enumerate(cuts)]
    return case([*branches, (value.is_(exp.null()).not_(), number(len(cuts)))])
