"""A small profile of each training column, by which a model reads new rows. It holds no row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...stored import stored
from .special_codes import SpecialCodes

_PERCENTS = np.linspace(0, 1, 101)
#: What loggers and forms write for "no value". -1 is left out, since it is often a real amount.
_CUSTOMARY_CODES = (
    *(sign * (10.0**digits - 1) for digits in range(2, 10) for sign in (1, -1)),
    *(-9.0, -99.9, -999.9, -99.99, -999.99, 999.9, 9999.9, -32768.0, 32767.0, 65535.0),
)
#: A customary code is no amount if it is this many times as large as any in training.
_BEYOND = 5
#: The search for why cells are missing reads this many rows, and this many pairs of columns.
_GAP_ROWS = 5_000
_GAP_PAIRS = 10_000


@stored("gap pattern")
@dataclass(frozen=True, eq=False)
class GapPattern:
    """How often a column is missing, by the value of the other column that tells that best.

    A last payment is missing for the newest customers, so a file of only those is no damaged file.
    """

    column: int
    bounds: tuple[float, float] | None  #: of a number: where it lies when the cell is missing
    rates: np.ndarray  #: by `_bins`

    def expected(self, cells: np.ndarray) -> float:
        """Return the share of missing cells among rows with these values in the other column."""
        return float(self.rates[_bins(cells, self.bounds, len(self.rates) - 1)].mean())


@stored("column profile")
@dataclass(frozen=True, eq=False)
class ColumnProfile:
    """A category is its number, and one that the variable lacks is any greater number."""

    n_rows: int
    missing: float  #: the share of the rows
    counts: np.ndarray | None  #: per category; None for a number
    percentiles: np.ndarray  #: of the amounts, from the least to the greatest; empty if none
    nonzero: np.ndarray  #: the same without zeros, which are alike on every scale
    mean: float
    is_whole: bool
    codes: tuple[float, ...] = ()  #: its special codes
    gaps: GapPattern | None = None

    @classmethod
    def of(cls, cells: np.ndarray, levels: int, codes: Sequence[float] = ()) -> "ColumnProfile":
        known = cells[np.isfinite(cells)]
        missing = 1 - len(known) / max(len(cells), 1)
        if levels:
            counts = np.bincount(known.astype(int), minlength=levels)[:levels]
            return cls(len(cells), missing, counts, np.empty(0), np.empty(0), np.nan, True)
        amounts = np.sort(known[~np.isin(known, codes)])
        return cls(
            n_rows=len(cells),
            missing=missing,
            counts=None,
            percentiles=_percentiles(amounts),
            nonzero=_percentiles(amounts[amounts != 0]),
            mean=float((amounts / len(amounts)).sum()) if len(amounts) else np.nan,
            is_whole=not (amounts % 1).any(),
            codes=tuple(codes),
        )

    def rank(self, values: np.ndarray | float) -> np.ndarray:
        """Return the share of the training amounts below each value. Ties count half."""
        below = self.percentiles.searchsorted(values, "left")
        up_to = self.percentiles.searchsorted(values, "right")
        ranks = (below + up_to) / (2 * max(len(self.percentiles), 1))
        return np.where(np.isnan(values), np.nan, ranks)

    def is_unknown(self, cells: np.ndarray) -> np.ndarray:
        """Tell the cells whose category no training row had."""
        if self.counts is None:
            return np.zeros(len(cells), bool)
        return ~np.isnan(cells) & ~np.isin(cells, np.flatnonzero(self.counts))

    def draw(self, count: int, random: np.random.Generator) -> np.ndarray:
        """Return cells like those of training, the missing ones too."""
        cells = np.full(count, np.nan)
        if self.counts is not None and self.counts.any():
            cells[:] = random.choice(len(self.counts), count, p=self.counts / self.counts.sum())
        elif len(self.percentiles):
            cells[:] = random.choice(self.percentiles, count)
        cells[random.random(count) < self.missing] = np.nan
        return cells

    @property
    def later_codes(self) -> tuple[float, ...]:
        """The customary codes, such as -999, that cannot be amounts of this column."""
        if not len(self.percentiles):
            return ()
        low = _BEYOND * min(self.percentiles[0], 0)
        high = _BEYOND * max(self.percentiles[-1], 0)
        far = (code for code in _CUSTOMARY_CODES if not low <= code <= high)
        return tuple(sorted(code for code in far if code not in self.codes))


def profiles_of(
    values: np.ndarray, levels: Sequence[int], special: SpecialCodes
) -> list[ColumnProfile]:
    """Return the profile of each column of rows x columns."""
    profiles = [
        ColumnProfile.of(values[:, column], count, special.get(column, ()))
        for column, count in enumerate(levels)
    ]
    gappy = [column for column, profile in enumerate(profiles) if 0 < profile.missing < 1]
    if len(gappy) * len(levels) <= _GAP_PAIRS:
        sample = values[:: 1 + len(values) // _GAP_ROWS]
        for column in gappy:
            profiles[column] = replace(profiles[column], gaps=_gap_pattern(sample, levels, column))
    return profiles


def _percentiles(ordered: np.ndarray) -> np.ndarray:
    places = np.round(_PERCENTS * (len(ordered) - 1)).astype(int)
    return ordered[places] if len(ordered) else np.empty(0)


def _gap_pattern(values: np.ndarray, levels: Sequence[int], gappy: int) -> GapPattern | None:
    """Return the pattern of the column that explains most of the gaps' variance, if any does."""
    is_missing = np.isnan(values[:, gappy])
    share = is_missing.mean()
    best, most_explained = None, 0.0
    for column, count in enumerate(levels):
        if column == gappy:
            continue
        cells = values[:, column]
        there = _percentiles(np.sort(cells[is_missing & ~np.isnan(cells)]))
        bounds = None
        if not count:
            bounds = (float(there[2]), float(there[-3])) if len(there) else (np.inf, np.inf)
        n_bins = count + 1 if count else 2
        bins = _bins(cells, bounds, n_bins)
        rows = np.bincount(bins, minlength=n_bins + 1)
        rates = np.where(rows, np.bincount(bins, is_missing, n_bins + 1) / rows.clip(1), share)
        by_chance = np.count_nonzero(rows) * share * (1 - share)
        explained = rows @ (rates - share) ** 2 - 2 * by_chance  # as in Mallows's Cp
        if explained > most_explained:
            best, most_explained = GapPattern(column, bounds, rates), explained
    return best


def _bins(cells: np.ndarray, bounds: tuple[float, float] | None, n_bins: int) -> np.ndarray:
    """Return a cell's category, or whether it is within the bounds. Missing cells come last."""
    bins = cells if bounds is None else (bounds[0] <= cells) & (cells <= bounds[1])
    return np.where(np.isnan(cells), n_bins, np.fmin(bins, n_bins - 1)).astype(int)
