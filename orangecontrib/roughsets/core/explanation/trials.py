"""Asks a model about rows in which one cell is replaced."""

from collections.abc import Callable, Iterator

import numpy as np

from ..runtime.progress import Watch

#: Takes rows x columns, and returns an array with something for each row.
Predict = Callable[[np.ndarray], np.ndarray]

#: A model is given this many cells at once, which bounds the memory and the wait for a cancel.
CELLS_AT_ONCE = 1_000_000


def slabs(n_rows: int, width: int) -> Iterator[slice]:
    """Yield slices of rows that together cover them. There is always at least one."""
    step = max(1, CELLS_AT_ONCE // max(width, 1))
    for start in range(0, max(n_rows, 1), step):
        Watch()()
        yield slice(start, start + step)


def with_each_move(
    predict: Predict, values: np.ndarray, columns: np.ndarray, cells: np.ndarray
) -> np.ndarray:
    """Return rows x moves x the prediction. Move `i` puts `cells[i]` into `columns[i]`."""
    trials = np.arange(len(values) * len(cells))
    predictions = []
    for slab in slabs(len(trials), values.shape[1]):
        rows, moves = np.divmod(trials[slab], len(cells))
        changed = values[rows]
        changed[np.arange(len(rows)), columns[moves]] = cells[moves]
        predictions.append(predict(changed))
    return np.concatenate(predictions).reshape(len(values), len(cells), -1)


def moves_of(cells_by_column: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Return the columns and the cells of all moves."""
    sizes = [len(cells) for cells in cells_by_column]
    return np.repeat(np.arange(len(sizes)), sizes), np.concatenate(cells_by_column)
