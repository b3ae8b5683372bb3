"""Columns whose cells depend on each other, so that a what-if must change them together.

Only the cells prove a link, never the names. Three kinds are found: 0/1 columns of which at most
one is set, a column that follows from another (a country from a city), and values that only occur
together ("no internet" in each column about the internet).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ...stored import stored

#: The commonest combinations of a linked set are kept, up to this number.
MOST_COMBINATIONS = 2_000
#: A link must be e to this power times less likely than chance, beyond the number of links tried.
#: Independent columns then show a link in under one table in a hundred.
_LEAST_EVIDENCE = 5.0
#: A column is compared with others only if its values have this many rows each, on average.
_ROWS_PER_VALUE = 5
#: A column with more values may be a measurement that stays the same in a person's rows. Such
#: columns all seem to follow from each other.
_FEW_VALUES = 20
#: The work grows with the square of the columns, so only the first are compared.
_MOST_COLUMNS = 300


@stored("linked columns")
@dataclass(frozen=True, eq=False)
class LinkedColumns:
    columns: tuple[int, ...]
    combinations: np.ndarray  #: those that real rows have, the commonest first
    is_one_hot: bool = False  #: whether they are one category, so that a change of it counts once

    @classmethod
    def of(
        cls, values: np.ndarray, columns: Sequence[int], is_one_hot: bool = False
    ) -> "LinkedColumns":
        cells = values[:, list(columns)]
        found, counts = np.unique(cells[~np.isnan(cells).any(axis=1)], axis=0, return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[:MOST_COMBINATIONS]
        return cls(tuple(columns), found[commonest], is_one_hot)


def find_linked(
    values: np.ndarray,
    is_numeric: np.ndarray,
    witnesses: np.ndarray,
    given: Sequence[Sequence[int]] = (),
) -> list[LinkedColumns]:
    """Return disjoint sets of columns.

    witnesses: independent rows, which may prove a link.
    given: sets that the user has linked.
    """
    columns, codes = _few_valued(values[witnesses])
    bar = _LEAST_EVIDENCE + 2 * np.log(max(len(columns), 1))
    binary = np.flatnonzero(codes.max(axis=0) == 2)
    one_hot = [columns[binary[own]].tolist() for own in _exclusive(codes[:, binary] == 2, bar)]
    pairs = [*_following(codes, is_numeric[columns], bar), *_sharing_rows(codes, bar)]

    links = (*one_hot, *(columns[list(pair)] for pair in pairs), *given)
    edges = np.array([(each[0], column) for each in links for column in each], int).reshape(-1, 2)
    graph = coo_array((np.ones(len(edges)), tuple(edges.T)), shape=(values.shape[1],) * 2)
    numbers = connected_components(graph, directed=False)[1]
    several = np.flatnonzero(np.bincount(numbers) > 1)
    sets = [np.flatnonzero(numbers == number).tolist() for number in several]
    return [LinkedColumns.of(values, members, members in one_hot) for members in sets]


def _few_valued(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the columns with few values, and their cells numbered from 1. Missing ones are 0."""
    columns: list[int] = []
    codes = []
    for column, cells in enumerate(values.T):
        is_known = ~np.isnan(cells)
        distinct = np.unique(cells[is_known])
        if 1 < len(distinct) <= is_known.sum() / _ROWS_PER_VALUE and len(columns) < _MOST_COLUMNS:
            columns.append(column)
            codes.append(np.where(is_known, distinct.searchsorted(cells) + 1, 0))
    return np.array(columns, int), np.array(codes, np.int32).reshape(-1, len(values)).T


def _exclusive(is_set: np.ndarray, bar: float) -> Iterator[list[int]]:
    """Yield sets of 0/1 columns of which no row has two, where chance would have given many."""
    counts = is_set.sum(axis=0)
    never_both = is_set.T.astype(np.float32) @ is_set.astype(np.float32) == 0
    left = list(range(len(counts)))
    while left:
        # The columns of a category mostly stand side by side. If not, the commonest fit best.
        orders = left, [left[0], *sorted(left[1:], key=lambda column: -counts[column])]
        cliques = [_clique(order, never_both) for order in orders]
        members = max(cliques, key=lambda clique: counts[clique].sum())
        members = _proven(members, counts, len(is_set), bar)
        if len(members) > 1:
            yield sorted(members)
        left = [column for column in left[1:] if column not in members]


def _clique(order: list[int], never_both: np.ndarray) -> list[int]:
    members = [order[0]]
    fits = never_both[order[0]].copy()
    for column in order[1:]:
        if fits[column]:
            members.append(column)
            fits &= never_both[column]
    return members


def _proven(members: list[int], counts: np.ndarray, n_rows: int, bar: float) -> list[int]:
    """Drop the members whose rows could have missed all the others' by chance."""
    while len(members) > 1:
        own = counts[members]
        evidences = -own * np.log1p(-(own.sum() - own) / n_rows)
        # If every row has one, even a value that was seen once belongs.
        is_complete = own.sum() == n_rows and evidences.max() >= bar
        if is_complete or evidences.min() >= bar:
            return members
        members = members[: evidences.argmin()] + members[evidences.argmin() + 1 :]
    return []


def _following(codes: np.ndarray, is_numeric: np.ndarray, bar: float) -> Iterator[tuple[int, int]]:
    """Yield a column and one that follows from it: a functional dependency."""
    counts = [np.bincount(own) for own in codes.T]
    for column, own in enumerate(codes.T):
        _, first, value = np.unique(own, return_index=True, return_inverse=True)
        some = slice(None, None, len(codes) // 200 + 1)
        may_follow = (codes[some] == codes[first[value[some]]]).all(axis=0)
        may_follow[column] = False
        for other in np.flatnonzero(may_follow).tolist():
            cells = codes[:, other]
            n_values = np.count_nonzero(counts[other])
            are_ranges = np.count_nonzero(np.diff(cells[first])) < n_values <= _FEW_VALUES
            if is_numeric[column] and len(first) > _FEW_VALUES and not are_ranges:
                continue
            # Only rows with a rarer value, which an earlier row has foretold, are evidence.
            n_foretold = np.count_nonzero(np.delete(cells, first) != counts[other].argmax())
            evidence = -n_foretold * np.log1p(-counts[other].max() / len(codes))
            if evidence >= bar and (cells == cells[first[value]]).all():
                yield column, other


def _sharing_rows(codes: np.ndarray, bar: float) -> Iterator[tuple[int, int]]:
    """Yield columns that each have a value in exactly the same rows."""
    n_rows = len(codes)
    column_by_rows: dict[bytes, int] = {}
    for column in np.flatnonzero(codes.max(axis=0) <= _FEW_VALUES).tolist():
        for value in range(1, codes[:, column].max() + 1):
            has_value = codes[:, column] == value
            rarer = min(has_value.sum(), n_rows - has_value.sum())
            if rarer * np.log(n_rows / rarer) >= bar + np.log(n_rows):
                yield column, column_by_rows.setdefault(np.packbits(has_value).tobytes(), column)
