"""The columns that say which rows to hold out, and so predict nothing: the Group and the Time."""

from collections.abc import Iterable, Sized
from dataclasses import replace

import numpy as np
from Orange.data import Domain, Table, Variable

from ..core.data.system import DecisionSystem
from ..storage import recipe
from .made.sources import with_made
from .recode import texts_of
from .tables import HORIZON, as_metas, select


def with_roles(
    system: DecisionSystem, data: Table, groups: str | None = None, time: str | None = None
) -> DecisionSystem:
    """Add the groups and the times: by default, those of the columns in the table's recipe.

    Those columns leave the attributes, and so do the Protected ones. A column of the recipe may
    have one value, as it has in the training rows of a table with two groups. It then says nothing.
    """
    carried = recipe.read(data)[0]
    if carried.reduced:
        system = replace(system, is_reduced=True)
    group_name = groups or carried.groups
    time_name = time or carried.time
    if group_name:
        codes = group_codes(data, group_name)[system.row_ids]
        if np.ptp(codes):
            system = replace(system, groups=np.unique(codes, return_inverse=True)[1])
        elif groups:
            raise ValueError(f"All rows are in one group of '{groups}'. Choose another column.")
    if time_name:
        times = times_in(data, time_name)[system.row_ids]
        if np.fmin.reduce(times) < np.fmax.reduce(times):
            horizon = float(data.domain[time_name].attributes.get(HORIZON, 0))
            system = replace(system, times=times, horizon=horizon)
        elif time:
            raise ValueError(f"No row is later than another in '{time}'. Choose another column.")
    aside = (group_name, time_name, *with_made(data.domain, carried.protected))
    others = [i for i, name in enumerate(system.names) if name not in aside]
    _require_attributes(others)
    return system if len(others) == len(system.names) else system.restrict(others)


def group_codes(data: Table, name: str) -> np.ndarray:
    """Return a number for each row's group. A row without one is a group of its own."""
    _, codes = texts_of(role_column(data, name, "group"), data.get_column(name))
    return np.where(codes < 0, codes.max() + 1 + np.arange(len(codes)), codes)


def times_in(data: Table, name: str) -> np.ndarray:
    if not role_column(data, name, "time").is_continuous:
        raise ValueError(
            f"'{name}' holds neither dates nor numbers, so its order is not known. Convert it "
            "in Decision Table, or choose another time column."
        )
    return np.asarray(data.get_column(name), float)


def role_column(data: Table, name: str, role: str) -> Variable:
    if name not in data.domain:
        raise ValueError(
            f"The table lacks its {role} column '{name}'. Keep that column as a meta, or choose "
            f"another {role} column in Decision Table."
        )
    return data.domain[name]


def roles_aside(data: Table) -> Table:
    """Return the table with its recipe's Group, Time and Protected columns among the metas."""
    protected = with_made(data.domain, recipe.read(data)[0].protected)
    names = {*_role_names(data), *protected}
    table = as_metas(data, [v for v in data.domain.attributes if v.name in names])
    if table is not data:
        _require_attributes(table.domain.attributes)
    return table


def select_with_roles(data: Table, names: Iterable[str]) -> Table:
    """Return a table to fit on: the named attributes, their sources, and the metas with a role."""
    domain = data.domain
    own = select(data[:0], names, metas=False).domain
    roles = [domain[name] for name in _role_names(data) if name in domain and name not in own]
    return data.transform(Domain(own.attributes, domain.class_vars, (*own.metas, *roles)))


def _role_names(data: Table) -> list[str]:
    carried = recipe.read(data)[0]
    return list(dict.fromkeys(filter(None, (carried.groups, carried.time, *carried.protected))))


def _require_attributes(attributes: Sized) -> None:
    if not attributes:
        raise ValueError("The table has no attributes but its group and its time. Add some.")
