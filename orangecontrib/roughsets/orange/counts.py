"""A table of counts, such as a pivot table, as one row for each case."""

import numpy as np
from Orange.data import Table

from ..core.evaluation.units import is_tabulation
from ..preparation.roles import roles_aside
from ..preparation.tables import system_of

#: More cases share rows, which keep weights. These rows give a rate to a third of a point.
MOST_ROWS = 100_000


def one_row_a_case(data: Table) -> Table:
    """Repeat each row of a table of counts by its weight. Any other table is returned as it is.

    Other weights, such as a survey's, say which rows matter, and are no further evidence.
    """
    if not data.has_weights() or len(data.domain.class_vars) != 1:
        return data
    system = system_of(roles_aside(data), numbers=True)
    if not is_tabulation(system):
        return data
    counts = system.weights
    repeats = np.ceil(counts * min(1, MOST_ROWS / counts.sum())).astype(int)
    cases = data[system.row_ids.repeat(repeats)].copy()
    with cases.unlocked_reference():
        cases.W = (counts / repeats).repeat(repeats)
    return cases
