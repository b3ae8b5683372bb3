"""Whether a column's values differ between periods, or between two tables, beyond chance.

Each column is cut into a few bins, and each border between periods parts the rows into earlier and
later ones. The later rows' share by bin gets Pearson's chi-squared test and the Cochran-Armitage
test for a trend, with Bonferroni's correction for all columns and borders. The size of a shift is
its population stability index (PSI).
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, chdtri, fdtrc

from ..additive.granules import Granules
from ..data.special_codes import SpecialCodes
from ..runtime.progress import Watch
from .dependence import centered, cluster_variance

#: The chance of naming any column of a table in which nothing has shifted.
LEVEL = 0.01
#: The variance of the bins' log odds, which for values is the PSI. It is a shift of a tenth of a
#: standard deviation. Very many rows prove smaller ones, but those are no news.
LEAST_SIZE = 0.01
#: A number gets few ranges, so that each has rows of a rare class in each period.
N_RANGES = 5
#: The commonest categories get a bin each, and the others share one.
N_CATEGORIES = 12
#: Pearson's test overrates a bin in which the smaller side expects fewer rows.
_LEAST_EXPECTED = 3
#: Fewer clusters say too little about how much they vary.
_FEWEST_CLUSTERS = 10


class Bins(NamedTuple):
    codes: np.ndarray  #: per row
    positions: np.ndarray  #: per bin, its place along a trend; NaN if it has none

    def totals(self, periods: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
        """Return periods x bins: the sums of the values, or the counts of the rows."""
        shape = periods.max() + 1, len(self.positions)
        cells = periods * shape[1] + self.codes
        return np.bincount(cells, values, shape[0] * shape[1]).reshape(shape)


class BinTest(NamedTuple):
    """A test at one border."""

    p_value: float
    statistic: float  #: chi-squared
    freedom: int
    since: int  #: the first period of the later side
    contrast: np.ndarray  #: per bin, how much its difference counts in the statistic

    @property
    def rank(self) -> tuple[float, float]:
        """A key that sorts the strongest test first."""
        return self.p_value, -self.statistic


def bins_of(
    values: np.ndarray, levels: np.ndarray, special: SpecialCodes | None = None
) -> list[Bins]:
    """Return each column's bins. Missing cells and special codes stand outside a trend."""
    granules = Granules.of(values, levels, N_RANGES, special=special)
    found = []
    for column, (codes, size) in enumerate(
        zip(granules.codes(values), granules.sizes, strict=True)
    ):
        counts = np.bincount(codes, minlength=size)
        if levels[column]:
            places = np.argsort(-counts, kind="stable").argsort().clip(max=N_CATEGORIES)
            found.append(Bins(places[codes], np.full(places.max() + 1, np.nan)))
        else:
            positions = counts.cumsum() - counts / 2
            positions[granules.n_ordered(column) :] = np.nan
            found.append(Bins(codes.astype(np.intp), positions))
    return found


def bin_tests(
    differences: np.ndarray, precisions: np.ndarray, bins: Bins, since: int
) -> Iterator[BinTest]:
    """Yield tests of whether the bins' differences vary at all, and whether along a trend."""
    precisions = np.where(precisions > 1e-6, precisions, 0)
    if np.count_nonzero(precisions) < 2:
        return
    deviations = differences - np.average(differences, weights=precisions)
    shapes = [(deviations, int(np.count_nonzero(precisions)) - 1)]
    along = np.where(np.isnan(bins.positions), 0, precisions)
    if np.count_nonzero(along) > 2:
        middle = np.average(np.nan_to_num(bins.positions), weights=along)
        shapes.append((np.nan_to_num(bins.positions - middle), 1))
    for shape, freedom in shapes:
        contrast = precisions * shape
        statistic = float((contrast @ differences) ** 2 / (contrast @ shape or 1))
        if statistic >= LEAST_SIZE * precisions.sum():
            yield BinTest(float(chdtrc(freedom, statistic)), statistic, freedom, since, contrast)


def clustered_p_value(
    test: BinTest, terms: np.ndarray, periods: np.ndarray, clusterings: Sequence[np.ndarray]
) -> float:
    """Return a test's greatest p-value under Rao and Scott's correction for each clustering.

    `terms` are what each row adds to the test's contrast.
    """
    terms = centered(terms[:, None], periods, np.ones(len(terms)))[:, 0]
    independent = cluster_variance(terms).value or 1
    p_values = [test.p_value]
    for clusters in clusterings:
        if clusters.max() + 1 >= _FEWEST_CLUSTERS:
            variance = cluster_variance(terms, clusters)
            freedom = max(variance.freedom - periods.max(), 1)  # the periods' means are estimated
            inflation = max(variance.value / independent * variance.freedom / freedom, 1e-9)
            p_values.append(fdtrc(test.freedom, freedom, test.statistic / test.freedom / inflation))
    return float(max(p_values))


def _value_tests(
    bins: Bins, periods: np.ndarray, weights: np.ndarray | None = None
) -> Iterator[BinTest]:
    """Yield the tests of one column's values, at every border."""
    counts = bins.totals(periods, weights)
    totals = counts.sum(axis=0)
    for since in range(1, len(counts)):
        share = counts[since:].sum() / totals.sum()
        surplus = counts[since:].sum(axis=0) - share * totals
        variances = np.maximum(totals * share * (1 - share), _LEAST_EXPECTED)
        yield from bin_tests(surplus / variances, variances * (totals > 0), bins, since)


def find_shifts(
    columns: Sequence[Bins],
    periods: np.ndarray,
    clusterings: Sequence[np.ndarray] = (),
    weights: np.ndarray | None = None,
    watch: Watch | None = None,
) -> dict[int, int]:
    """Return the columns that have shifted, the surest first, each with its first later period.

    weights: what each row counts for, where its clusters are not known.
    """
    watch = watch or Watch()
    level = LEVEL / (2 * len(columns) * max(periods.max(), 1))
    found = {}
    for column, bins in enumerate(columns):
        watch()
        totals = bins.totals(periods).sum(axis=0)
        tests = [test for test in _value_tests(bins, periods, weights) if test.p_value < level]
        for test in sorted(tests, key=lambda test: test.rank):
            is_later = periods >= test.since
            terms = (is_later - is_later.mean()) * (test.contrast / totals.clip(1))[bins.codes]
            if clustered_p_value(test, terms, is_later.astype(int), clusterings) < level:
                found[column] = test
                break
    return {column: found[column].since for column in sorted(found, key=lambda c: found[c].rank)}


def shifted_columns(
    old: np.ndarray,
    new: np.ndarray,
    levels: Sequence[int],
    n_old: float,
    n_new: float,
    special: SpecialCodes | None = None,
) -> list[int]:
    """Return `find_shifts` of two tables of cells, which are worth `n_old` and `n_new` rows."""
    sizes = len(old), len(new)
    weights = np.repeat([n_old / len(old), n_new / len(new)], sizes)
    columns = bins_of(np.vstack([old, new]), np.asarray(levels), special)
    return list(find_shifts(columns, np.repeat([0, 1], sizes), weights=weights))


def stability_index(reference: np.ndarray, counts: np.ndarray) -> float:
    """Return the PSI of rows counted by bin. Half a row is added, so that no bin is empty."""
    is_used = reference + counts > 0
    before, after = (
        (own[is_used] + 0.5) / (own[is_used] + 0.5).sum() for own in (reference, counts)
    )
    return float((after - before) @ np.log(after / before))


def stability_by_chance(n_reference: int, n_rows: np.ndarray, n_bins: float) -> np.ndarray:
    """Return the PSI that one unshifted column in twenty exceeds, by its chi-squared law."""
    return np.asarray(chdtri(max(n_bins - 1, 1), 0.05) * (1 / n_reference + 1 / n_rows))
