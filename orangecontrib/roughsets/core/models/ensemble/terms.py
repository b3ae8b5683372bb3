"""Attributes as the numbers that members read. Saved models hold these classes."""

from dataclasses import dataclass

import numpy as np

from ....stored import stored
from ...data.encoding import Encoding
from ...data.rates import rates

#: An attribute with more categories is read by how the rows of each decided.
MOST_CATEGORIES = 32


@stored("target encoding")
@dataclass(frozen=True, eq=False)
class Rating:
    """Turns attributes with very many categories into numeric columns."""

    plain: np.ndarray  #: the attributes that stay as they are
    tables: dict[int, np.ndarray]  #: for the others, categories x rates; the last is "missing"

    @classmethod
    def of(
        cls, values: np.ndarray, levels: np.ndarray, decided: np.ndarray, units: np.ndarray
    ) -> tuple["Rating", np.ndarray]:
        """Also return the training rows, rated by rows of other units."""
        plain, tables, rated = np.flatnonzero(levels <= MOST_CATEGORIES), {}, []
        for column in np.flatnonzero(levels > MOST_CATEGORIES).tolist():
            size = levels[column] + 1  # with one for a category that was not seen
            codes = np.nan_to_num(values[:, column], nan=size).astype(int)
            tables[column], by_row = rates(codes, size + 1, decided, units)
            rated.append(by_row)
        return cls(plain, tables), np.hstack([values[:, plain], *rated]) if rated else values

    @property
    def owners(self) -> np.ndarray:
        """Per column, its attribute."""
        rated = [np.full(table.shape[1], column) for column, table in self.tables.items()]
        return np.concatenate([self.plain, *rated])

    def columns(self, values: np.ndarray) -> np.ndarray:
        rated = [
            table[np.nan_to_num(values[:, column].clip(max=len(table) - 2), nan=-1).astype(int)]
            for column, table in self.tables.items()
        ]
        return np.hstack([values[:, self.plain], *rated])


@stored("terms")
@dataclass(frozen=True, eq=False)
class Terms:
    """A term for each number, for each number's being missing, and for each category."""

    encoding: Encoding
    numeric: np.ndarray
    categorical: np.ndarray  #: per category, its column
    codes: np.ndarray
    steps: np.ndarray  #: per category, the size of its term. Two categories are 1 apart in sum

    @classmethod
    def of(cls, values: np.ndarray, levels: np.ndarray) -> "Terms":
        found = []
        for column in np.flatnonzero(levels):
            codes = np.unique(np.nan_to_num(values[:, column], nan=-1))
            is_binary = len(codes) == 2
            found += [(column, code, 1 if is_binary else 0.5) for code in codes[int(is_binary) :]]
        columns, codes, steps = np.reshape(found, (-1, 3)).T
        numeric = np.flatnonzero(levels == 0)
        encoding = Encoding.of(values[:, numeric], levels[numeric])
        return cls(encoding, numeric, columns.astype(int), codes, steps)

    @property
    def owners(self) -> np.ndarray:
        """Per term, its column."""
        return np.r_[self.numeric[self.encoding.owners], self.categorical]

    def _categories(self, values: np.ndarray) -> np.ndarray:
        return (np.nan_to_num(values[:, self.categorical], nan=-1) == self.codes) * self.steps

    def tamed(self, values: np.ndarray) -> np.ndarray:
        """Skew is evened out, and far values are drawn in but keep their order."""
        x, (low, *_, high) = values[:, self.numeric], self.encoding.knots.T
        cells, unit = self.encoding.cells(x), self.encoding.unit
        with np.errstate(over="ignore"):
            beyond = np.nan_to_num((x - x.clip(low, high)) / np.where(unit > 0, unit, 1))
        cells[:, : len(self.numeric)] += np.arcsinh(beyond)
        return np.hstack([cells, self._categories(values)], dtype=np.float32)

    def straight(self, values: np.ndarray) -> np.ndarray:
        """Standard scores, which keep a linear relation linear."""
        x = values[:, self.numeric]
        gaps = 2.0 * np.isnan(x[:, self.encoding.gappy])
        parts = self.encoding.scores(x), gaps, 2 * self._categories(values) ** 0.5
        return np.hstack(parts, dtype=np.float32)
