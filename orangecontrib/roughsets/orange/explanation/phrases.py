"""Cells, reasons and changes in the user's words."""

from collections.abc import Sequence

import numpy as np
from Orange.data import Variable

from ...core.explanation.reference import Distribution, differs
from ...preparation.made.calendar import DaysBetween
from ...preparation.made.texts import Mentions
from ...preparation.tables import FROM_LOG
from ...results.words import mention

CAVEAT = "This is the model's view of the row. It does not say what causes what."
#: A number is low or high within this share of the reference rows from either end.
OUTER = 1 / 3
#: With fewer, a minute less than a day would read as a whole one, and so be on another line.
_DAY_DECIMALS = 3


def cell_text(variable: Variable, cell: float) -> str:
    return cell_texts(variable, np.array([cell], float))[0]


def cell_texts(variable: Variable, cells: np.ndarray) -> list[str]:
    if isinstance(variable.compute_value, DaysBetween):
        cells = cells.round(_DAY_DECIMALS)
    if variable.is_discrete or variable.is_time:
        texts = [variable.str_val(cell) for cell in cells.tolist()]
    else:
        texts = [f"{cell:.7g}" if abs(cell) < 1e6 else f"{cell:,.15g}" for cell in cells.tolist()]
    for position in np.flatnonzero(np.isnan(cells)):
        texts[position] = "missing"
    return texts


def reason_texts(variable: Variable, cells: np.ndarray, usual: Distribution) -> np.ndarray:
    """Return a phrase for each cell, such as "rate is high (21.3)" or "purpose is car"."""
    distinct, positions = np.unique(cells, return_inverse=True)
    texts = np.array(cell_texts(variable, distinct), object)
    if variable.is_continuous and len(usual.values) > 2:
        ranks = usual.ranks(distinct)
        low, high = ("early", "late") if variable.is_time else ("low", "high")
        for word, is_so in ((low, ranks < OUTER), (high, ranks > 1 - OUTER)):
            texts[is_so] = f"{word} (" + texts[is_so] + ")"
    phrases = f"{variable.name} is " + texts
    if isinstance(made := variable.compute_value, Mentions):
        phrases[distinct == 1] = variable.name
        phrases[distinct == 0] = f"{made.text} {mention(made.word, is_there=False)}"
        phrases[np.isnan(distinct)] = f"{made.text} is missing"
    if FROM_LOG in variable.attributes:  # the log had no row to compute the cell from
        phrases[np.isnan(distinct)] = f"{variable.name}: there was none"
    return np.asarray(phrases[positions])


def change_text(variables: Sequence[Variable], old: np.ndarray, new: np.ndarray) -> str:
    """Return a phrase such as "rate from 21.3 to 14; term from 60 to 36"."""
    phrases = []
    for i in np.flatnonzero(differs(old, new)):
        before, after = cell_texts(variables[i], np.array([old[i], new[i]]))
        phrases.append(f"{variables[i].name} from {before} to {after}")
    return "; ".join(phrases)
