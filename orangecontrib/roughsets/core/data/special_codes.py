"""Special codes: cells of a numeric column, such as -999, that may be no amount.

They stay in the table. Each is a granule of its own, outside its column's order, scale and
distances. That is also safe for a far value that is real: it merely gets its own effect.
"""

from collections.abc import Mapping, Sequence

import numpy as np

#: By the position of a column, its codes in rising order. Most columns have none.
SpecialCodes = Mapping[int, tuple[float, ...]]


def code_numbers(cells: np.ndarray, codes: Sequence[float]) -> np.ndarray:
    """Return for each cell of a column which of the codes it is, or -1."""
    found = np.full(len(cells), -1)
    for number, code in enumerate(codes):
        found[cells == code] = number
    return found


def amounts(values: np.ndarray, special: SpecialCodes) -> np.ndarray:
    """Return rows x columns with NaN in place of the codes."""
    if not special:
        return values
    values = values.copy()
    for column, codes in special.items():
        values[np.isin(values[:, column], codes), column] = np.nan
    return values
