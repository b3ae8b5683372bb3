"""How much each column moves a row's prediction, and which columns move it most."""

from collections.abc import Sequence

import numpy as np

from ..runtime.progress import Progress, Watch
from .reference import Distribution
from .trials import Predict, moves_of, slabs, with_each_move

#: An estimated contribution below this share of the row's largest is too slight to name.
SLIGHT = 1e-3


def by_replacement(
    predict: Predict,
    values: np.ndarray,
    outputs: np.ndarray,
    reference: Sequence[Distribution],
    progress: Progress | None = None,
) -> np.ndarray:
    """Return rows x columns: the prediction, less its mean when reference values take the cell.

    `predict` returns rows x outputs, and `outputs` says for each row which one is explained.
    """
    stand_ins, shares = zip(*(column.stand_ins() for column in reference), strict=True)
    columns, cells = moves_of(list(stand_ins))
    firsts = columns.searchsorted(np.arange(len(reference)))
    contributions = np.empty(values.shape)
    watch = Watch(progress)
    for slab in slabs(len(values), len(cells)):
        watch(slab.start / len(values))
        rows = np.arange(len(values[slab]))
        own = predict(values[slab])[rows, outputs[slab]]
        replaced = with_each_move(predict, values[slab], columns, cells)[rows, :, outputs[slab]]
        is_same = np.isclose(own[:, None], replaced, rtol=1e-12, atol=0)
        falls = np.where(is_same, 0, own[:, None] - replaced)
        contributions[slab] = np.add.reduceat(falls * np.concatenate(shares), firsts, axis=1)
    return contributions


def main_columns(contributions: np.ndarray, top: int, is_exact: bool) -> np.ndarray:
    """Return rows x `top` columns, by falling positive contribution; -1 where none is left."""
    left = contributions.copy()
    least = (0 if is_exact else SLIGHT) * abs(contributions).max(axis=1)
    rows = np.arange(len(left))
    found = np.empty((len(left), top), int)
    for place in range(top):
        columns = left.argmax(axis=1)
        found[:, place] = np.where(left[rows, columns] > least, columns, -1)
        left[rows, columns] = -np.inf
    return found
