"""A table of counts, such as a pivot table, as one row for each case."""

from Orange.data import Table

from ..core.evaluation.units import by_case
from ..preparation.roles import roles_aside
from ..preparation.tables import system_of


def one_row_a_case(data: Table) -> Table:
    """Do what `by_case` does, to an Orange Table."""
    if not data.has_weights() or len(data.domain.class_vars) != 1:
        return data
    system = system_of(roles_aside(data), numbers=True)
    repeated = by_case(system)
    if repeated is system:
        return data
    cases = data[repeated.row_ids].copy()
    with cases.unlocked_reference():
        cases.W = repeated.weights
    return cases
