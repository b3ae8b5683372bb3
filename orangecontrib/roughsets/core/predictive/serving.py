"""With several decisions: what each one loses, and which ones each column serves."""

import numpy as np

from . import constants as c
from .search import ColumnChoice
from .table import SearchTable

#: A column serves the decisions on which it acts at least this share as much as on any.
_SERVES = 0.3


def losses_by_decision(choice: ColumnChoice) -> dict[str, float]:
    """Return by name how much of a decision's held-out R squared the chosen columns give up."""
    several = choice.eliminator.table.several
    curve = choice.found.curve
    if several is None or not curve:
        return {}
    kept = choice.found.on_curve(choice.columns) or choice.eliminator.gains(choice.columns)
    losses = (curve[max(curve)].by_decision - kept.by_decision).sum(axis=0, dtype=float)
    return dict(zip(several.names, losses.clip(0).tolist(), strict=True))


def served_decisions(table: SearchTable, columns: np.ndarray) -> list[tuple[str, ...]]:
    """Return for each column the decisions that its points move, the most moved first."""
    if table.several is None:
        return []
    fit = table.additive(columns, c.FIRST_SWEEPS)
    served = []
    for term in fit.centered_terms()[0]:
        shares = np.bincount(term.cells(table.codes), minlength=len(term.points)) / len(table)
        moved = np.bincount(table.several.owners, shares @ term.points**2)
        by_size = np.argsort(-moved, kind="stable")
        most = by_size[moved[by_size] > _SERVES * moved.max()]
        served.append(tuple(table.several.names[i] for i in most))
    return served
