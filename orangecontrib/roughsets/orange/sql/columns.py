"""A model's column as SQL: every step that computed it is repeated, or the export is refused.

The database is taken to hold the columns of the file that the model was fitted on.
"""

from dataclasses import replace

import numpy as np
from Orange.data import Variable
from Orange.preprocess.discretize import Discretizer
from Orange.preprocess.impute import ReplaceUnknowns
from Orange.preprocess.transformation import Identity
from sqlglot import exp

from ...preparation.recode import Recode
from ...preparation.ticks import Ticked
from .categories import Binned, CategoryColumn, Copied
from .dialects import Dialect
from .numbers import NumberColumn, read_numbers
from .words import Ticks, Words


def number_column(variable: Variable, dialect: Dialect) -> NumberColumn:
    step = variable.compute_value
    recode = _reading(variable)
    if recode:
        return read_numbers(variable, recode, dialect)
    if type(step) is Identity:
        return number_column(step.variable, dialect)
    if type(step) is ReplaceUnknowns:
        source = number_column(step.variable, dialect)
        if np.isnan(step.value):
            return source
        filled = exp.Coalesce(this=source.value, expressions=[source.literal(step.value)])
        return replace(source, value=filled)
    raise _refusal(variable)


def category_column(variable: Variable, dialect: Dialect) -> CategoryColumn:
    step = variable.compute_value
    recode = _reading(variable)
    if recode:
        return Words(recode, dialect)
    if isinstance(step, Ticked) and step.variable.compute_value is None:
        return Ticks(step, dialect)
    if type(step) is Discretizer:
        return Binned(number_column(step.variable, dialect), step.points)
    if type(step) is Identity:
        return Copied(category_column(step.variable, dialect), len(variable.values))
    if type(step) is ReplaceUnknowns:
        filling = None if np.isnan(step.value) else int(step.value)
        return Copied(category_column(step.variable, dialect), len(variable.values), filling)
    raise _refusal(variable)


def _reading(variable: Variable) -> Recode | None:
    """Return how a column is read from a file's cells, unless it is computed from another."""
    step = variable.compute_value
    if step is None:
        return Recode(variable, variable.values if variable.is_discrete else None, (), False)
    if isinstance(step, Recode) and step.variable.compute_value is None:
        return step
    return None


def _refusal(variable: Variable) -> ValueError:
    return ValueError(
        f"The model uses '{variable.name}', which a preprocessor computes in a way that SQL "
        "cannot follow. Leave that step out, or save the table with that column and learn from "
        "the saved file."
    )
