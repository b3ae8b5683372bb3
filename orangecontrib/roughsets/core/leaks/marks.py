"""The marks of a leak that counts alone can show: a column explains nearly all, some of its cells
come with one class only, or it is a numeric decision cut into ranges."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from ..data.system import DecisionSystem
from ..evaluation.content import cell_hashes
from ..runtime.progress import Watch

#: A nearly perfect column explains at least this share of the variance, with classes of equal size.
_LEAST_EXPLAINED = 0.45
#: A one-sided cell is in this share of one class, and this many times rarer in all other rows.
_LEAST_COVERED = 0.25
_ONE_SIDED = 25
#: With fewer units, some cell is one-sided by luck.
_FEWEST_MARKED = 12
#: Along the decision, a cut of it changes at most this share as often as an unrelated column.
_STRAY_CHANGES = 0.02
#: The ranges in which a number is counted. A copy of a numeric decision keeps an R² of 0.999.
_RANGES = 32
#: The rows times classes times columns that are counted at once.
_SLAB_CELLS = 500_000


class Marks(NamedTuple):
    explained: float  #: the share of the decision's variance that the column's granules explain
    only_in: int | None  #: the class to which some of its cells are all but confined
    is_decision_cut: bool  #: whether it is the numeric decision in a few ranges

    @property
    def is_doubtful(self) -> bool:
        is_strong = self.explained >= _LEAST_EXPLAINED
        return is_strong or self.only_in is not None or self.is_decision_cut


def counted_granules(
    system: DecisionSystem, columns: Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    """Number each column's values from 1, or its ranges if it has many. Missing cells get 0.

    Return columns x rows, and how many distinct values each column has.
    """
    cells = system.values[:, columns].T
    is_known = ~np.isnan(cells)
    cells = np.where(is_known, cells, np.inf)
    values = np.where(is_known, rankdata(cells, "dense", axis=1), 0)
    n_values = values.max(axis=1)
    n_ranges = min(_RANGES, int(cells.shape[1] ** 0.5))
    n_known = is_known.sum(axis=1, keepdims=True).clip(1)
    ranges = is_known * (1 + (rankdata(cells, axis=1) - 0.5) * n_ranges // n_known)
    is_ranged = (system.levels[columns] == 0) & (n_values > n_ranges)
    return np.where(is_ranged[:, None], ranges, values).astype(int), n_values


def marks_of(
    system: DecisionSystem, units: np.ndarray, columns: Sequence[int], watch: Watch
) -> Iterator[tuple[int, Marks]]:
    labels = system.labels
    n_distinct = len(np.unique(cell_hashes(system)))
    order = None if system.numbers is None else system.numbers.argsort(kind="stable")
    step = max(_SLAB_CELLS // (len(labels) * (labels.max() + 1)), 1)
    for start in range(0, len(columns), step):
        some = columns[start : start + step]
        granules, n_values = counted_granules(system, some)
        counts = np.zeros((len(some), granules.max() + 1, labels.max() + 1))
        np.add.at(counts, (np.arange(len(some))[:, None], granules, labels), 1)
        has_gaps = counts[:, 0].sum(axis=1) > 0
        has_few_values = (system.levels[some] > 0) | (n_values + has_gaps <= _RANGES)
        # A measurement without gaps is one-sided only if a range has nearly all of a class.
        shares = counts / counts.sum(axis=1, keepdims=True)
        has_crowd = shares.max(axis=(1, 2)) > 1 - 2 / _ONE_SIDED
        explained = _explained(shares, n_distinct).tolist()
        for i, column in enumerate(some):
            watch()
            only_in = None
            if order is None and (has_gaps[i] or has_few_values[i] or has_crowd[i]):
                only_in = _only_in(counts[i], granules[i], units, has_few_values[i])
            is_cut = order is not None and _is_cut(granules[i, order], units[order])
            yield column, Marks(explained[i], only_in, is_cut)


def _explained(shares: np.ndarray, n_distinct: int) -> np.ndarray:
    """Return Goodman and Kruskal's tau for classes of equal size, less what chance would give.

    shares: of each class's rows, as columns x granules x classes. A numeric decision's classes are
        its quartiles.
    """
    is_filled = shares.any(axis=2)
    tau = ((shares**2).sum(axis=2) / np.where(is_filled, shares.sum(axis=2), 1)).sum(axis=1) - 1
    return np.asarray(tau / (shares.shape[2] - 1) - (is_filled.sum(axis=1) - 1) / n_distinct)


def _only_in(
    counts: np.ndarray, granules: np.ndarray, units: np.ndarray, has_few_values: bool
) -> int | None:
    """Return the class to which the filled cells are confined, or some other kind of cell.

    Of more than two classes, each may well have values of its own, as birds have feathers.
    """
    each = np.arange(len(counts))
    kinds = [each > 0]
    if counts.shape[1] == 2:
        common = np.flatnonzero((counts >= _LEAST_COVERED * counts.sum(axis=0)).any(axis=1))
        common = common if has_few_values else common[common == 0]  # of a measurement, its gaps
        kinds += [each != counts.sum(axis=1).argmax(), *(each == granule for granule in common)]
    sizes = counts.sum(axis=0)
    for is_of_kind in kinds:
        rows = counts[is_of_kind].sum(axis=0)
        label = int((rows / sizes).argmax())
        inside = rows[label] / sizes[label]
        outside = (rows.sum() - rows[label]) / (sizes.sum() - sizes[label])
        if inside >= max(_LEAST_COVERED, _ONE_SIDED * outside):
            n_units = len(np.unique(units[is_of_kind[granules]]))
            if n_units * (1 - sizes[label] / sizes.sum()) >= _FEWEST_MARKED:
                return label
    return None


def _is_cut(granules: np.ndarray, units: np.ndarray) -> bool:
    """Tell whether few granules, in the order of the decision, hardly ever change."""
    is_pair = np.diff(units) != 0
    shares = np.bincount(granules) / len(granules)
    n_borders = np.count_nonzero(shares) - 1
    changes = np.count_nonzero(np.diff(granules)[is_pair]) - n_borders
    expected = (1 - shares @ shares) * np.count_nonzero(is_pair) - n_borders
    return bool(expected >= _FEWEST_MARKED and changes <= _STRAY_CHANGES * expected)
