"""The values that real rows have in a column, against which one row is explained."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..data.profile import ColumnProfile

#: A column is replaced by this many of its values. Each costs one more prediction of every row.
STAND_INS = 8
#: A what-if first tries a number at these quantiles, and then looks between them.
QUANTILES = np.r_[0, 0.005, 0.015, np.arange(1, 32) / 32, 0.985, 0.995, 1]
#: It tries this many categories, the commonest.
MOST_CATEGORIES = 500
#: Another category, or an amount for a missing cell or a code, is as far as passing half the rows.
JUMP = 0.5


@dataclass(frozen=True, eq=False)
class Distribution:
    """One column of the reference rows. Special codes stand outside its values and ranks."""

    is_numeric: bool
    values: np.ndarray  #: the distinct amounts or categories, ascending
    counts: np.ndarray
    n_missing: float
    codes: tuple[float, ...] = ()

    @classmethod
    def of(cls, cells: np.ndarray, is_numeric: bool, codes: Sequence[float] = ()) -> "Distribution":
        is_missing = np.isnan(cells)
        values, counts = np.unique(cells[~is_missing & ~np.isin(cells, codes)], return_counts=True)
        return cls(is_numeric, values, counts, int(is_missing.sum()), tuple(codes))

    @classmethod
    def of_profile(cls, profile: ColumnProfile) -> "Distribution":
        """A number's values are then its percentiles, which are real cells."""
        n_missing = profile.missing * profile.n_rows
        if profile.counts is not None:
            seen = np.flatnonzero(profile.counts)
            return cls(False, seen.astype(float), profile.counts[seen], n_missing)
        values, counts = np.unique(profile.percentiles, return_counts=True)
        counts = counts * (profile.n_rows - n_missing) / max(len(profile.percentiles), 1)
        return cls(True, values, counts, n_missing, profile.codes)

    def stand_ins(self) -> tuple[np.ndarray, np.ndarray]:
        """Return a few values that represent the column, missing ones too, and their shares."""
        values = np.r_[self.values, np.nan]
        counts = np.r_[self.counts, self.n_missing if len(self.values) else 1]
        if np.count_nonzero(counts) > STAND_INS:
            middles = (np.arange(STAND_INS) + 0.5) / STAND_INS * counts.sum()
            counts = np.bincount(counts.cumsum().searchsorted(middles), minlength=len(values))
        return values[counts > 0], counts[counts > 0] / counts.sum()

    def only(self, is_kept: np.ndarray) -> "Distribution":
        return replace(self, values=self.values[is_kept], counts=self.counts[is_kept])

    def amounts(self, cells: np.ndarray) -> np.ndarray:
        """Return the cells with NaN in place of special codes."""
        return np.where(np.isin(cells, self.codes), np.nan, cells) if self.codes else cells

    def candidates(self) -> np.ndarray:
        """Return the values to which a what-if may change a cell."""
        if not self.is_numeric:
            return self.values[np.argsort(-self.counts, kind="stable")[:MOST_CATEGORIES]]
        if len(self.values) <= len(QUANTILES):
            return self.values
        totals = self.counts.cumsum()
        positions = totals.searchsorted(QUANTILES * totals[-1])
        return self.values[np.unique(positions)]

    def ranks(self, cells: np.ndarray) -> np.ndarray:
        """Return the share of the rows below each number. Equal ones count half."""
        if not len(self.values):
            return np.full(np.shape(cells), np.nan)
        has_no_rank = np.isnan(self.amounts(cells))
        middles = (self.counts.cumsum() - self.counts / 2) / self.counts.sum()
        return np.where(has_no_rank, np.nan, np.interp(cells, self.values, middles))

    def distances(self, old: np.ndarray, new: np.ndarray) -> np.ndarray:
        """Return how large changes are, from 0 to 1. The arguments broadcast."""
        if not self.is_numeric:
            return JUMP * differs(old, new)
        passed = np.nan_to_num(abs(self.ranks(old) - self.ranks(new)), nan=JUMP)
        return np.asarray(passed * differs(old, new))


def differs(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Compare cells. Two missing ones are the same."""
    return np.asarray((old != new) & ~(np.isnan(old) & np.isnan(new)))
