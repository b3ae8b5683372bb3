"""The small tables that describe a result."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    Variable,
)
from Orange.data.util import get_unique_names


def table_of(name: str, attributes: Mapping[Variable, Any], metas: Mapping[Variable, Any]) -> Table:
    """Return a table with these columns, of which at least one is a meta."""
    by_meta = np.array(list(metas.values()), object)
    by_attribute = np.array(list(attributes.values()), float)
    values = by_attribute.reshape(len(attributes), by_meta.shape[1]).T
    table = Table.from_numpy(Domain([*attributes], metas=[*metas]), values, metas=by_meta.T)
    table.name = name
    return table


def side_table(name: str, key: str, keys: Sequence[str], numbers: Mapping[str, Any]) -> Table:
    """Return columns of numbers, with a text meta that names each row."""
    attributes = {
        ContinuousVariable(title, 4 if np.nansum(np.array(column, float) % 1) else 0): column
        for title, column in numbers.items()
    }
    return table_of(name, attributes, {StringVariable(key): keys})


def reducts_table(
    reducts: Sequence[Sequence[str]], names: Sequence[str], cells: np.ndarray
) -> Table:
    """Return a row for each reduct: its attributes as text, its size, and yes or no for each."""
    text, size = get_unique_names(list(names), ["Reduct", "Size"])
    variables = [DiscreteVariable(name, ("no", "yes")) for name in names]
    metas = {
        StringVariable(text): [", ".join(reduct) for reduct in reducts],
        ContinuousVariable(size, 0): [float(len(reduct)) for reduct in reducts],
    }
    return table_of("Reducts", dict(zip(variables, cells, strict=True)), metas)
