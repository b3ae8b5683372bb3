"""Whether a model can read a new table's column: one that is empty, rescaled or recoded it cannot.

This is no test for a shift. A segment of the customers is shifted as far as can be, and yet each
of its cells means what it meant in training.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from enum import Enum, auto

import numpy as np
from scipy.stats import betabinom, binom

from ..data.profile import ColumnProfile

#: Fewer rows cannot tell a damaged column from a few unusual cases.
FEWEST_ROWS = 5
#: A model reads many columns of many files, so a fault must be this unlikely by chance.
_SIGNIFICANCE = 1e-4
#: A column that may give the decision away is doubted already, and needs less.
_SUSPECT_SIGNIFICANCE = 0.01
#: A column is empty with this share of the filled cells that such rows had in training.
_EMPTY = 1 / 3
#: A category of this share is missed if it vanishes, and noticed if it is new.
_COMMON = 0.1
#: A suspect column's value of this share is the one that it has before anything has happened.
_USUAL = 0.7
#: The least change of unit that is looked for. Pounds are 2.2; a few years' growth was 1.6.
_LEAST_FACTOR = 1.9
#: Segments differ severalfold, so amounts within the training range need this. Dozens are 12.
_LEAST_FACTOR_INSIDE = 8
#: The Kolmogorov distance that two honest months may have, beside that of sampling.
_ALIKE = 0.1
#: A factor is estimated at each of these quantiles, since one may fall into a gap.
_MATCHED = (0.25, 0.5, 0.75, 0.9)
#: The share beyond the training range that, with an unchanged shape, shows a change of unit.
_OUTSIDE = 0.05
#: Within that range only the shape tells, and a few amounts have none.
_FEWEST_FOR_A_SHAPE = 20
#: A model leans on columns that move its answers by this share of what all its columns do.
_LEANS = 0.05
_TRIAL_ROWS = 300


class Fault(Enum):
    EMPTY = auto()
    RESCALED = auto()
    UNKNOWN = auto()  #: its categories are not those of training
    NOT_YET_RECORDED = auto()  #: it may be a leak, and here it lacks its telling values


def unreadable_columns(
    profiles: Sequence[ColumnProfile], values: np.ndarray, suspects: Collection[int] = ()
) -> Iterator[tuple[int, Fault]]:
    """Compare rows x columns with training. `suspects` are the columns that may be leaks."""
    for column, profile in enumerate(profiles if len(values) >= FEWEST_ROWS else ()):
        cells = values[:, column]
        if column in suspects and _has_lost_its_variety(profile, cells):
            yield column, Fault.NOT_YET_RECORDED
        elif _is_empty(profile, cells, values):
            yield column, Fault.EMPTY
        elif profile.counts is not None and _is_recoded(profile, profile.counts, cells):
            yield column, Fault.UNKNOWN
        elif profile.counts is None and _is_rescaled(profile, cells):
            yield column, Fault.RESCALED


def leans_on(
    predict: Callable[[np.ndarray], np.ndarray],
    profiles: Sequence[ColumnProfile],
    columns: Sequence[int],
) -> bool:
    """Tell by permutation importance, on rows that are drawn from the profiles."""
    random = np.random.default_rng(0)
    rows, others = (np.column_stack([p.draw(_TRIAL_ROWS, random) for p in profiles]) for _ in "ab")
    changed = rows.copy()
    changed[:, columns] = others[:, columns]
    before, after, unrelated = np.split(predict(np.vstack([rows, changed, others])), 3)
    return bool(abs(after - before).mean() > _LEANS * abs(unrelated - before).mean())


def is_rarer(
    count: int | np.integer, n_rows: int, expected: float, level: float = _SIGNIFICANCE
) -> bool:
    """Tell a count of at most a third of the expected share, by a binomial test."""
    return bool(count <= _EMPTY * expected * n_rows and binom.cdf(count, n_rows, expected) < level)


def _is_empty(profile: ColumnProfile, cells: np.ndarray, values: np.ndarray) -> bool:
    gaps = profile.gaps
    missing = max(profile.missing, gaps.expected(values[:, gaps.column]) if gaps else 0)
    filled = (1 - missing) * profile.n_rows / (profile.n_rows + 1)
    return is_rarer(np.count_nonzero(~np.isnan(cells)), len(cells), filled)


def _has_lost_its_variety(profile: ColumnProfile, cells: np.ndarray) -> bool:
    """Tell whether nearly all cells have one value, or a common value or the gaps have gone."""
    if profile.counts is None:
        values, counts = np.unique(profile.percentiles, return_counts=True)
        shares = (1 - profile.missing) * counts / max(counts.sum(), 1)
    else:
        values, shares = np.arange(len(profile.counts)), profile.counts / profile.n_rows
    usual = shares.argmax() if len(shares) else None
    if usual is not None and shares[usual] >= _USUAL and not (cells == values[usual]).any():
        return False  # these are the rows with the telling values, and so a segment
    kinds = [(cells == value, share) for value, share in zip(values, shares, strict=True)]
    kinds.append((np.isnan(cells), profile.missing))
    given, counts = np.unique(cells, return_counts=True)
    commonest = given[counts.argmax()]
    share = profile.missing if np.isnan(commonest) else shares[values == commonest].sum()
    counted = [(np.count_nonzero(is_kind), own) for is_kind, own in kinds if own >= _COMMON / 2]
    counted.append((len(cells) - counts.max(), 1 - share))
    return any(is_rarer(n, len(cells), own, _SUSPECT_SIGNIFICANCE) for n, own in counted)


def _is_recoded(profile: ColumnProfile, counts: np.ndarray, cells: np.ndarray) -> bool:
    """Tell whether most categories are unknown, or a common one has a new name."""
    cells = cells[~np.isnan(cells)]
    n_unknown = np.count_nonzero(profile.is_unknown(cells))
    expected = (np.count_nonzero(counts == 1) + 1) / (counts.sum() + 1)  # Good and Turing's
    if not n_unknown or binom.sf(n_unknown - 1, len(cells), expected) >= _SIGNIFICANCE:
        return False
    surplus = n_unknown / len(cells) - expected
    shares = counts / counts.sum()
    gone = shares[(shares >= _COMMON) & ~np.isin(np.arange(len(counts)), cells)].sum()
    is_renamed = surplus >= _COMMON and gone / 2 <= surplus <= 2 * gone
    return bool(is_renamed or (n_unknown >= FEWEST_ROWS and surplus > (1 - expected) / 2))


def size_ratio(profile: ColumnProfile, cells: np.ndarray) -> float:
    """Return how many times as large as in training the amounts are, by the medians."""
    amounts = _nonzero(profile, cells)
    if not len(amounts) or not len(profile.nonzero):
        return 1.0
    return float(np.median(abs(amounts)) / np.median(abs(profile.nonzero)))


def _nonzero(profile: ColumnProfile, cells: np.ndarray) -> np.ndarray:
    return cells[np.isfinite(cells) & ~np.isin(cells, (0, *profile.codes))]


def _is_rescaled(profile: ColumnProfile, cells: np.ndarray) -> bool:
    amounts = np.sort(_nonzero(profile, cells))
    known = profile.nonzero
    ratio = size_ratio(profile, cells)
    factor = max(ratio, 1 / ratio)
    if len(amounts) < FEWEST_ROWS or factor < _LEAST_FACTOR:
        return False
    # A segment lies within the training range, and a trend leaves it gradually.
    size = np.median(abs(amounts))
    n_outside = np.count_nonzero((amounts < known[0]) | (known[-1] < amounts))
    is_outside = _is_beyond_range(profile, n_outside, len(amounts))
    if is_outside and (size > 2 * abs(known).max() or ((known > 0).all() and size < known[0] / 2)):
        return True
    if profile.is_whole and np.mean(amounts % 1 > 0) > 0.5:
        return True

    # Otherwise a change of unit shows by keeping the distribution's shape.
    ratios = np.quantile(abs(amounts), _MATCHED) / np.quantile(abs(known), _MATCHED)
    as_rescaled = min(_distance(amounts / one, known) for one in ratios)
    if as_rescaled > _ALIKE + 1 / len(amounts) ** 0.5:
        return False
    if is_outside and n_outside >= max(FEWEST_ROWS, _OUTSIDE * len(amounts)):
        return True
    if len(amounts) < _FEWEST_FOR_A_SHAPE or (profile.is_whole and ratio < 1):
        return False  # small whole numbers are as likely a segment's
    segment = known[(amounts[0] <= known) & (known <= amounts[-1])]
    as_segment = _distance(amounts, segment) if len(segment) > 1 else 1.0
    return factor >= _LEAST_FACTOR_INSIDE and as_segment > as_rescaled + _ALIKE


def _is_beyond_range(profile: ColumnProfile, n_outside: int | np.integer, n_amounts: int) -> bool:
    """Tell whether more amounts lie outside the training range than chance would put there.

    A column that is mostly zeros has shown little of its range. This is Wilks's exceedance test.
    """
    share = (1 - profile.missing) * np.mean(profile.percentiles != 0)
    n_known = max(share * profile.n_rows, 2)
    return bool(betabinom.sf(n_outside - 1, n_amounts, 2, n_known - 1) < _SIGNIFICANCE)


def _distance(ordered: np.ndarray, percentiles: np.ndarray) -> float:
    """Return Kolmogorov's distance. Values within 2% are equal, since a factor is estimated."""

    def excess(first: np.ndarray, second: np.ndarray) -> float:
        shares = first.searchsorted(first, "right") / len(first)
        return float(
            (shares - second.searchsorted(first + 0.02 * abs(first), "right") / len(second)).max()
        )

    return max(excess(ordered, percentiles), excess(percentiles, ordered))
