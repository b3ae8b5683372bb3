"""The one fitted encoder: attributes as the numbers that distances, regressions and trees read.

It works in two steps. `columns` gives each attribute as it is, and also target-encoded if it has
very many categories. Three views then turn the columns into numbers:

- `cells`, for soft distances, in which a category stays one code;
- `standardized`, for linear models;
- `tamed`, for trees and kernels.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...stored import stored
from .far_values import NARROW
from .special_codes import SpecialCodes, amounts
from .target_encoding import places_in_table, target_means

#: A number's rank is read off this many quantiles.
_KNOTS = 33
#: This many categories of an attribute, the commonest, get an indicator each.
MOST_INDICATORS = 32


@stored("encoding", version=3)
@dataclass(frozen=True, eq=False)
class Encoding:
    """A missing number or a special code stands at the median, with an indicator of its own.

    A missing category is one more category.
    """

    sources: np.ndarray  #: per column, its attribute
    rates: dict[int, np.ndarray]  #: by target-encoded column, its table of means
    levels: np.ndarray  #: per column, its number of categories; 0 for a number
    knots: np.ndarray  #: columns x quantiles, the ends being the fences
    mean: np.ndarray  #: of the values within the fences, as a share of the way between them
    deviation: np.ndarray
    flagged: np.ndarray  #: per indicator of a cell that is no amount, its numeric column
    flags: np.ndarray  #: and its special code; NaN for a missing cell
    indicated: np.ndarray  #: per indicator of a category, its column
    codes: np.ndarray  #: and its category; -1 for a missing cell

    @classmethod
    def of(
        cls,
        values: np.ndarray,
        levels: np.ndarray,
        most_indicators: int = MOST_INDICATORS,
        special: SpecialCodes | None = None,
    ) -> "Encoding":
        """Fit it without a look at the decision. The columns are then the attributes themselves."""
        special = special or {}
        ordered = np.sort(amounts(values, special), axis=0)
        n_known = (~np.isnan(ordered)).sum(axis=0)
        places = np.linspace(0, np.maximum(n_known - 1, 0), _KNOTS).round().astype(int)
        knots = np.take_along_axis(ordered, places, 0).clip(*NARROW.of_sorted(ordered, n_known))
        indicated, codes = _indicators(values, levels, most_indicators)
        with_gaps = np.flatnonzero((levels == 0) & np.isnan(values).any(axis=0))
        flags = [(column, np.nan) for column in with_gaps]
        flags += [(column, code) for column, own in special.items() for code in own]
        unscaled = cls(
            sources=np.arange(len(levels)),
            rates={},
            levels=levels,
            knots=np.nan_to_num(knots.T),
            mean=np.zeros(len(levels)),
            deviation=np.ones(len(levels)),
            flagged=np.array([column for column, _ in flags], int),
            flags=np.array([flag for _, flag in flags], float),
            indicated=indicated,
            codes=codes,
        )
        shares = unscaled.scores(values)
        deviation = shares.std(axis=0)
        deviation[deviation == 0] = 1
        return replace(unscaled, mean=shares.mean(axis=0), deviation=deviation)

    @classmethod
    def with_target_means(
        cls,
        values: np.ndarray,
        levels: np.ndarray,
        targets: np.ndarray,
        units: np.ndarray,
        special: SpecialCodes | None = None,
    ) -> tuple["Encoding", np.ndarray]:
        """Fit it with further, target-encoded columns for attributes of too many categories.

        Also return the columns of these rows, in which each has the means of other units.
        """
        sources = list(range(len(levels)))
        parts = [values]
        tables: dict[int, np.ndarray] = {}
        for attribute in np.flatnonzero(levels > MOST_INDICATORS).tolist():
            own, by_row = target_means(values[:, attribute], levels[attribute], targets, units)
            tables |= dict(enumerate(own, len(sources)))
            sources += [attribute] * len(own)
            parts.append(by_row)
        columns = np.hstack(parts)
        encoding = cls.of(columns, np.pad(levels, (0, len(tables))), special=special)
        return replace(encoding, sources=np.array(sources), rates=tables), columns

    def columns(self, values: np.ndarray) -> np.ndarray:
        """Return the columns of new rows."""
        columns = values[:, self.sources]
        for column, table in self.rates.items():
            columns[:, column] = table[places_in_table(columns[:, column], len(table))]
        return columns

    @property
    def special_codes(self) -> SpecialCodes:
        """By attribute."""
        found: dict[int, tuple[float, ...]] = {}
        for attribute, flag in zip(self.sources[self.flagged].tolist(), self.flags, strict=True):
            if not np.isnan(flag):
                found[attribute] = (*found.get(attribute, ()), float(flag))
        return found

    @property
    def owners(self) -> np.ndarray:
        """Per part of `cells`, its column."""
        return np.r_[np.arange(len(self.levels)), self.flagged]

    @property
    def caps(self) -> np.ndarray:
        """Per part of `cells`, the most by which two rows differ in it."""
        return np.r_[np.where(self.levels > 0, 1, 1e9), np.ones(len(self.flagged))]

    @property
    def term_owners(self) -> np.ndarray:
        """Per term of `standardized` and `tamed`, its column."""
        return np.r_[np.flatnonzero(self.levels == 0), self.flagged, self.indicated]

    @property
    def unit(self) -> np.ndarray:
        """Per column, about how much of its own units make a distance of 1."""
        return np.asarray((self.knots[:, -1] - self.knots[:, 0]) * self.deviation)

    def scores(self, columns: np.ndarray) -> np.ndarray:
        """Return standard scores within the fences."""
        low = self.knots[:, 0] / 2  # halves, since the distance between the fences may overflow
        half = self.knots[:, -1] / 2 - low
        shares = (self._fenced(columns) / 2 - low) / np.where(half > 0, half, 1)
        return np.asarray((shares - self.mean) / self.deviation)

    def ranks(self, columns: np.ndarray) -> np.ndarray:
        """Return the numbers' ranks from 0 to 1, read off the knots. Ties share the middle one."""
        fenced = self._fenced(columns) / 2
        steps = np.linspace(0, 1, _KNOTS)
        ranks = np.zeros(columns.shape)
        for i in np.flatnonzero(self.levels == 0):
            knots = self.knots[i] / 2
            last_of_ties = np.interp(fenced[:, i], knots, steps)
            first_of_ties = np.interp(-fenced[:, i], -knots[::-1], steps[::-1])
            ranks[:, i] = (first_of_ties.clip(0, 1) + last_of_ties.clip(0, 1)) / 2
        return ranks

    def cells(self, columns: np.ndarray) -> np.ndarray:
        """Return rows x parts: a category's code or a number's blend, then the flags."""
        cells = np.nan_to_num(columns, nan=-1)
        if not self.levels.all():
            cells = np.where(self.levels > 0, cells, self._blend(columns))
        return np.hstack([cells, self._is_flagged(columns)], dtype=np.float32)

    def standardized(self, columns: np.ndarray) -> np.ndarray:
        """Return rows x terms that keep a linear relation linear. Two categories are 2 apart."""
        numbers = self.scores(columns)[:, self.levels == 0]
        flags = 2.0 * self._is_flagged(columns)
        categories = self._is_category(columns) * (2 * self._steps**0.5)
        return np.hstack([numbers, flags, categories], dtype=np.float32)

    def tamed(self, columns: np.ndarray) -> np.ndarray:
        """Return rows x terms with skew evened out, and far values drawn in but kept in order."""
        known = self._amounts(columns)
        with np.errstate(over="ignore"):
            beyond = known - known.clip(self.knots[:, 0], self.knots[:, -1])
            beyond = np.nan_to_num(beyond / np.where(self.unit > 0, self.unit, 1))
        numbers = self._blend(columns).astype(np.float32) + np.arcsinh(beyond)
        flags = self._is_flagged(columns)
        categories = self._is_category(columns) * self._steps
        return np.hstack([numbers[:, self.levels == 0], flags, categories], dtype=np.float32)

    def _is_flagged(self, columns: np.ndarray) -> np.ndarray:
        cells = columns[:, self.flagged]
        return np.where(np.isnan(self.flags), np.isnan(cells), cells == self.flags)

    def _amounts(self, columns: np.ndarray) -> np.ndarray:
        """Return the columns with NaN in place of special codes."""
        if np.isnan(self.flags).all():
            return columns
        rows, flags = self._is_flagged(columns).nonzero()
        columns = columns.astype(float)
        columns[rows, self.flagged[flags]] = np.nan
        return columns

    def _fenced(self, columns: np.ndarray) -> np.ndarray:
        columns = self._amounts(columns)
        filled = np.where(np.isnan(columns), self.knots[:, _KNOTS // 2], columns)
        return filled.clip(self.knots[:, 0], self.knots[:, -1])

    def _blend(self, columns: np.ndarray) -> np.ndarray:
        """The mean of a number's score and of its rank, both with a deviation of 1."""
        return (self.scores(columns).clip(-4, 4) + (self.ranks(columns) - 0.5) * 12**0.5) / 2

    def _is_category(self, columns: np.ndarray) -> np.ndarray:
        return np.asarray(np.nan_to_num(columns, nan=-1)[:, self.indicated] == self.codes)

    @property
    def _steps(self) -> np.ndarray:
        """Per indicator, its size, so that two categories are 1 apart in sum."""
        is_alone = np.bincount(self.indicated)[self.indicated] == 1
        return np.where(is_alone, 1.0, 0.5)


def _indicators(values: np.ndarray, levels: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the column and the category of each indicator. Two categories need only one."""
    columns: list[int] = []
    codes: list[int] = []
    for column in np.flatnonzero(levels).tolist():
        counts = np.bincount(np.nan_to_num(values[:, column], nan=-1).astype(int) + 1)
        commonest = np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts))]
        shown = np.sort(commonest) - 1
        if len(shown) == 2:
            shown = shown[1:]
        columns += [column] * len(shown)
        codes += shown.tolist()
    return np.array(columns, int), np.array(codes, int)
