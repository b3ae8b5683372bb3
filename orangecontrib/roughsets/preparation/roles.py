"""A table with all that validation needs: either kind of decision, its groups and its times."""

from dataclasses import replace

import numpy as np
from Orange.data import Table, Variable

from ..core.data.system import DecisionSystem
from ..storage import recipe
from .recode import texts_of


def with_roles(
    system: DecisionSystem, data: Table, groups: str | None = None, time: str | None = None
) -> DecisionSystem:
    """Add the columns that say which rows to hold out: by default, those in the table's recipe.

    Such a column predicts nothing, so it leaves the attributes if it is among them.
    """
    carried = recipe.read(data)[0]
    if groups := groups or carried.groups:
        _, codes = texts_of(_role(data, groups, "group"), data.get_column(groups))
        codes = codes[system.row_ids]
        codes[codes < 0] = codes.max() + 1 + np.arange((codes < 0).sum())  # each is on its own
        system = replace(system, groups=np.unique(codes, return_inverse=True)[1])
        if not np.ptp(codes):
            raise ValueError(f"All rows are in one group of '{groups}'. Choose another column.")
    if time := time or carried.time:
        if not _role(data, time, "time").is_continuous:
            raise ValueError(
                f"'{time}' holds neither dates nor numbers, so its order is not known. Convert it "
                "in Decision Table, or choose another time column."
            )
        times = data.get_column(time).astype(float)[system.row_ids]
        if len(np.unique(times[~np.isnan(times)])) < 2:
            raise ValueError(f"No row is later than another in '{time}'. Choose another column.")
        system = replace(system, times=times)
    others = [i for i, name in enumerate(system.names) if name not in (groups, time)]
    if not others:
        raise ValueError("The table has no attributes but its group and its time. Add some.")
    return system if len(others) == len(system.names) else system.restrict(others)


def _role(data: Table, name: str, role: str) -> Variable:
    if name not in data.domain:
        raise ValueError(
            f"The table lacks its {role} column '{name}'. Keep that column as a meta, or choose "
            f"another {role} in Decision Table."
        )
    return data.domain[name]
