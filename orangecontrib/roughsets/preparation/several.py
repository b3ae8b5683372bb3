"""A table with several decisions, as the core reads it."""

import numpy as np
from Orange.data import Table

from ..core.data.several import SeveralDecisions
from ..core.data.system import DecisionSystem, decision_system, dense, require_rows
from .tables import levels_of, require_table


def several_of(data: Table) -> tuple[DecisionSystem, SeveralDecisions]:
    """Return the rows that have any decision, and the decisions of all rows."""
    require_table(data)
    require_rows(len(data))
    attributes, decisions = data.domain.attributes, data.domain.class_vars
    values = dense(data.Y)
    several = SeveralDecisions.of([v.name for v in decisions], values, levels_of(decisions))
    system = decision_system(
        data.X,
        np.where(np.isnan(values).all(axis=1), np.nan, several.strata()),
        levels=levels_of(attributes),
        names=[variable.name for variable in attributes],
        classes=None,
        weights=data.W.ravel() if data.has_weights() else None,
    )
    return system, several
