"""The small tables that describe a result."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table
from Orange.data.util import get_unique_names


def side_table(name: str, key: str, keys: Sequence[str], numbers: Mapping[str, Any]) -> Table:
    """Return columns of numbers, with a text meta that names each row."""
    values = np.array(list(numbers.values()), float).reshape(len(numbers), len(keys)).T
    variables = [
        ContinuousVariable(title, 4 if np.nansum(column % 1) else 0)
        for title, column in zip(numbers, values.T, strict=True)
    ]
    domain = Domain(variables, metas=[StringVariable(key)])
    table = Table.from_numpy(domain, values, metas=np.array(keys, object).reshape(-1, 1))
    table.name = name
    return table


def reducts_table(
    reducts: Sequence[Sequence[str]], names: Sequence[str], cells: np.ndarray
) -> Table:
    """Return a row for each reduct: its attributes as text, its size, and yes or no for each."""
    text, size = get_unique_names(list(names), ["Reduct", "Size"])
    domain = Domain(
        [DiscreteVariable(name, ("no", "yes")) for name in names],
        metas=[StringVariable(text), ContinuousVariable(size, 0)],
    )
    metas = np.array([(", ".join(reduct), float(len(reduct))) for reduct in reducts], object)
    table = Table.from_numpy(domain, cells.T.astype(float), metas=metas.reshape(-1, 2))
    table.name = "Reducts"
    return table
