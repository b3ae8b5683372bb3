"""Cells as texts, for the sentences of `results/explanation.py`."""

import math
from collections.abc import Sequence

import numpy as np
from Orange.data import Variable

from ...core.explanation.reference import Distribution, differs
from ...preparation.made.calendar import DaysBetween
from ...preparation.made.texts import Mentions
from ...preparation.tables import FROM_LOG
from ...results.explanation import change, none_in_log, reason
from ...results.legend import MISSING
from ...results.words import mention

#: With fewer, a minute less than a day would read as a whole one, and so be on another line.
_DAY_DECIMALS = 3


def cell_text(variable: Variable, cell: float) -> str:
    if math.isnan(cell):
        return MISSING
    if variable.is_discrete or variable.is_time:
        return str(variable.str_val(float(cell)))
    if isinstance(variable.compute_value, DaysBetween):
        cell = round(cell, _DAY_DECIMALS)
    return f"{cell:.7g}" if abs(cell) < 1e6 else f"{cell:,.15g}"


def answer_text(decision: Variable, answer: float) -> str:
    """A predicted number gets four digits."""
    return cell_text(decision, answer if decision.is_discrete else float(f"{answer:.4g}"))


def reason_texts(variable: Variable, cells: np.ndarray, usual: Distribution) -> np.ndarray:
    made = variable.compute_value

    def phrase(cell: float, rank: float) -> str:
        if isinstance(made, Mentions) and not math.isnan(cell):
            return f"{made.text} {mention(made.word, is_there=bool(cell))}"
        if FROM_LOG in variable.attributes and math.isnan(cell):
            return none_in_log(variable.name)
        name = made.text if isinstance(made, Mentions) else variable.name
        return reason(name, cell_text(variable, cell), rank, variable.is_time)

    distinct, positions = np.unique(cells, return_inverse=True)
    has_ranks = variable.is_continuous and len(usual.values) > 2
    ranks = usual.ranks(distinct) if has_ranks else np.full(len(distinct), np.nan)
    return np.array(list(map(phrase, distinct.tolist(), ranks.tolist())), object)[positions]


def change_text(variables: Sequence[Variable], old: np.ndarray, new: np.ndarray) -> str:
    return change(
        (variables[i].name, cell_text(variables[i], old[i]), cell_text(variables[i], new[i]))
        for i in np.flatnonzero(differs(old, new))
    )
