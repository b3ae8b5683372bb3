"""Which columns could stand in for which."""

import numpy as np

from ..inference.screening.permutation import range_counts
from . import constants as c
from .table import SearchTable

#: A category is described by its most frequent values only.
_MOST_VALUES = 8
#: A granule's mean decision is shrunk as if these average rows were in it too.
_PRIOR_ROWS = 5
#: Rows times features times columns in one call of the kernel, so that cancelling stays quick.
_TASK = 200_000_000


def stand_in_shares(table: SearchTable, columns: np.ndarray) -> np.ndarray:
    """Return all columns x these: the share of each of these that the other's granule explains.

    It is the adjusted correlation ratio, of the column's values or of what they say about the
    decision, whichever is greater. So a grade of 35 values can stand in for a rate, and the rate
    for the grade.
    """
    return likeness_to(table, columns)[0]


def likeness_to(table: SearchTable, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the `stand_in_shares`, and which of those pairs are near copies.

    Two categories may tell the same by one value that they share, such as "No internet service".
    They are near copies only if one explains the other's values.
    """
    codes = np.ascontiguousarray(table.codes[:, : c.OVERLAP_ROWS])
    parts = []
    for column in columns:
        table.pause()
        parts += _described(table, column, codes[column])
    features = np.hstack(parts, dtype=np.float32)
    starts = np.cumsum([0, *(part.shape[1] for part in parts[:-1])])
    n_ranges = range_counts(table.granules)
    step = max(_TASK // features.size, 1)
    shares = []
    for start in range(0, len(codes), step):
        table.pause()
        some = slice(start, start + step)
        shares.append(_explained(codes[some], table.sizes[some], n_ranges[some], features, starts))
    of_values, of_effect = np.concatenate(shares).reshape(len(codes), -1, 2).transpose(2, 0, 1)
    greater = np.maximum(of_values, of_effect)
    are_categories = (n_ranges == 0)[:, None] & (n_ranges[columns] == 0)
    return greater, np.where(are_categories, of_values, greater) >= c.COPY


def _explained(
    codes: np.ndarray,
    sizes: np.ndarray,
    n_ranges: np.ndarray,
    features: np.ndarray,
    starts: np.ndarray,
) -> np.ndarray:
    """Return columns x groups of features: the share of each group that the granules explain."""
    from ..inference.screening.shuffling import chi_squares

    n_rows, n_features = features.shape
    statistics = np.zeros((len(codes), 3, n_features), np.float32)
    freedoms = np.zeros((len(codes), 3))
    counts = np.empty(sizes.max() + 6)
    sums = np.empty((len(counts), n_features), np.float32)
    chi_squares(codes, sizes, n_ranges, features, 0.0, counts, sums, statistics, freedoms)

    explained = np.add.reduceat(statistics[:, 2], starts, axis=1)
    free_rows = n_rows - 1 - freedoms[:, [2]]
    adjusted = 1 - (1 - explained) * (n_rows - 1) / np.maximum(free_rows, 1)
    adjusted *= 2 * free_rows >= n_rows  # an identifier explains everything, and nothing
    return np.asarray(adjusted.clip(0, 1))


def _described(table: SearchTable, column: int, codes: np.ndarray) -> list[np.ndarray]:
    """Return a column's values and its effect, each as centered features with a length of 1."""
    counts = np.bincount(codes, minlength=table.sizes[column])
    if table.granules.levels[column]:
        frequent = np.argsort(-counts, kind="stable")[:_MOST_VALUES]
        values = 1.0 * (codes[:, None] == frequent)
    else:
        n_ranges = table.granules.n_ordered(column)
        ranks = (counts.cumsum() - counts / 2) / max(counts[:n_ranges].sum(), 1)
        ranks[n_ranges:] = 0.5
        is_apart = codes[:, None] == np.arange(n_ranges, len(counts))
        values = np.column_stack([ranks[codes], is_apart / 2])
    contrasts = table.contrasts[: len(codes)]
    sums = [np.bincount(codes, contrast, len(counts)) for contrast in contrasts.T]
    effect = max(((own / (counts + _PRIOR_ROWS))[codes] for own in sums), key=np.std)
    centered = [part - part.mean(axis=0) for part in (values, effect[:, None])]
    return [part / max(np.linalg.norm(part), 1e-6) for part in centered]
