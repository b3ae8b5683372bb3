"""The marks of a leak that counts alone can show: a column explains nearly all, some of its cells
come with one class only, or it is a numeric decision cut into ranges."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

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


class Marks(NamedTuple):
    explained: float  #: the share of the decision's variance that the column's granules explain
    only_in: int | None  #: the class to which some of its cells are all but confined
    is_decision_cut: bool  #: whether it is the numeric decision in a few ranges

    @property
    def is_doubtful(self) -> bool:
        is_strong = self.explained >= _LEAST_EXPLAINED
        return is_strong or self.only_in is not None or self.is_decision_cut


def counted_granules(system: DecisionSystem, column: int) -> np.ndarray:
    """Number a column's values from 1, or its ranges if it has many. Missing cells get 0."""
    cells = system.values[:, column]
    is_known = ~np.isnan(cells)
    values, places, counts = np.unique(cells[is_known], return_inverse=True, return_counts=True)
    n_ranges = min(_RANGES, int(len(cells) ** 0.5))
    if not system.levels[column] and len(values) > n_ranges:
        places = ((counts.cumsum() - counts / 2) * n_ranges // len(places))[places]
    granules = np.zeros(len(cells), int)
    granules[is_known] = places + 1
    return granules


def marks_of(
    system: DecisionSystem, units: np.ndarray, columns: Iterable[int], watch: Watch
) -> Iterator[tuple[int, Marks]]:
    labels = system.labels
    n_labels = labels.max() + 1
    n_distinct = len(np.unique(cell_hashes(system)))
    order = None if system.numbers is None else system.numbers.argsort(kind="stable")
    for column in columns:
        watch()
        granules = counted_granules(system, column)
        counts = np.bincount(
            granules * n_labels + labels, minlength=(granules.max() + 1) * n_labels
        )
        counts = counts.reshape(-1, n_labels)
        has_few_values = (
            system.levels[column] or len(np.unique(system.values[:, column])) <= _RANGES
        )
        only_in = _only_in(counts, granules, units, has_few_values) if order is None else None
        is_cut = order is not None and _is_cut(granules[order], units[order])
        yield column, Marks(_explained(counts, n_distinct), only_in, is_cut)


def _explained(counts: np.ndarray, n_distinct: int) -> float:
    """Return Goodman and Kruskal's tau for classes of equal size, less what chance would give.

    A numeric decision's classes are its quartiles.
    """
    shares = counts[counts.any(axis=1)] / counts.sum(axis=0)
    tau = ((shares**2).sum(axis=1) / shares.sum(axis=1)).sum() - 1
    return float(tau / (counts.shape[1] - 1) - (len(shares) - 1) / n_distinct)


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
