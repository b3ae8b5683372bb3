"""The roles that a written file keeps, so that the next run does not learn from a Protected column.

A workbook lists them on a sheet of their own. A text file has them in Orange's third header line.
"""

from collections.abc import Mapping

from Orange.data import Domain, Table

from ...storage import recipe
from ..choices import DECISION, GROUP, IGNORED, PROTECTED, TIME, in_recipe, roles_in_recipe
from .cells import CellGrid

ROLES_SHEET = "Column roles"
ROLES_HEADER = ("Column", "Role")
#: In the third header line, as in `role=protected`.
ROLE = "role"
_ASIDE = (IGNORED, GROUP, TIME, PROTECTED)


def roles_to_save(table: Table) -> dict[str, str]:
    """Return the role of each column that is no condition."""
    named = roles_in_recipe(recipe.read(table)[0])
    roles = {variable.name: DECISION for variable in table.domain.class_vars}
    return roles | {v.name: named.get(v.name, IGNORED) for v in table.domain.metas}


def roles_in_sheet(grid: CellGrid) -> dict[str, str]:
    lines = grid.cells[:, :2].tolist()
    if lines[:1] != [list(ROLES_HEADER)]:
        return {}
    return {name: role.lower() for name, role in lines[1:]}


def roles_in_attributes(table: Table) -> dict[str, str]:
    """Take the roles out of the variables of a table that has just been read."""
    metas = [variable for variable in table.domain.metas if variable.attributes.get(ROLE) in _ASIDE]
    return {variable.name: variable.attributes.pop(ROLE) for variable in metas}


def with_saved_roles(table: Table, roles: Mapping[str, str]) -> Table:
    domain = table.domain
    roles = {name: role for name, role in roles.items() if name in domain}
    decisions = [variable for variable in domain.attributes if roles.get(variable.name) == DECISION]
    aside = [variable for variable in domain.attributes if roles.get(variable.name) in _ASIDE]
    if decisions or aside:
        attributes = [v for v in domain.attributes if v not in decisions and v not in aside]
        parts = attributes, (*domain.class_vars, *decisions), (*domain.metas, *aside)
        table = table.transform(Domain(*parts))
    carried = recipe.read(table)[0]
    saved = in_recipe(carried, roles)
    return recipe.attach(table, saved) if roles_in_recipe(saved) else table
