"""What each column of a table holds."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse
from Orange.data import Table, Variable

from ..core.data.numerals import as_number
from ..core.data.system import dense
from ..core.runtime.lazy import lazy
from ..core.runtime.progress import Progress
from .names import is_id_name
from .recode import holds_dates, texts_of
from .spelling import Spelling, are_codes, is_no_number, spellings_of

#: In an identifier, at least this share of the cells differ. A few rows may be entered twice.
_DISTINCT_SHARE = 0.9


@dataclass(frozen=True, eq=False)
class Column:
    variable: Variable
    stored: Any  #: the cells, as sparse as the table has them
    distinct: int
    missing: int
    is_identifier: bool
    texts: tuple[str, ...] = ()  #: the values that occur, unless it is numeric
    spellings: tuple[Spelling, ...] = ()  #: if most texts are numbers or dates; two if that is open
    odd: tuple[str, ...] = ()  #: then, the other texts

    @lazy
    def name(self) -> str:
        return str(self.variable.name)

    @property
    def cells(self) -> np.ndarray:
        if self.variable.is_string:
            return np.asarray(self.stored)
        return dense(self.stored).ravel()

    @property
    def known(self) -> int:
        return int(self.stored.shape[0] - self.missing)

    @property
    def is_unnamed(self) -> bool:
        return bool(re.fullmatch(r"Feature \d+", self.name))

    @property
    def is_padding(self) -> bool:
        """Tell whether it is only a separator at the start or the end of each line."""
        return self.is_unnamed and not self.distinct

    @property
    def has_id_name(self) -> bool:
        return is_id_name(self.name) and not self.name.lower().endswith("index")

    @property
    def spelling(self) -> Spelling:
        return self.spellings[0] if self.spellings else Spelling()

    @property
    def has_dates(self) -> bool:
        return holds_dates(self.variable) or self.spelling.is_date

    def obstacles(self, marks: Collection[str]) -> list[str]:
        """Return the texts that keep it from being numbers or dates."""
        texts = self.odd if self.spellings else self.texts
        return [text for text in texts if text not in marks and not is_no_number(text)]

    def is_misread(self, marks: Collection[str]) -> bool:
        """Tell numbers or dates that were left as text, for their spelling or a mark like *."""
        if len(self.spellings) != 1 or self.obstacles(marks) or are_codes(self.texts):
            return False
        has_cause = not all(np.isfinite(as_number(text)) for text in self.texts)
        return has_cause and (self.variable.is_string or self.distinct > 3 or self.has_dates)

    def numbers(self) -> np.ndarray:
        """Return the cells as numbers, and NaN for those that are none."""
        if self.variable.is_continuous:
            return self.cells
        texts, rows = texts_of(self.variable, self.cells)
        return np.append(self.spelling.read(texts), np.nan)[rows]

    def row_of(self, text: str) -> int:
        """Return the first row with the text, counted from 1."""
        texts, rows = texts_of(self.variable, self.cells)
        return int(np.argmax(rows == texts.index(text))) + 1


def survey(data: Table, progress: Progress | None = None) -> list[Column]:
    """Describe the attributes, the targets and the metas, in that order."""
    domain = data.domain
    parts = data.X, data.Y.reshape(len(data), len(domain.class_vars)), data.metas
    parts = tuple(part.tocsc() if scipy.sparse.issparse(part) else part for part in parts)
    stored = (part[:, i] for part in parts for i in range(part.shape[1]))
    columns: list[Column] = []
    variables = (*domain.variables, *domain.metas)
    for variable, cells in zip(variables, stored, strict=True):
        describe = _numeric if variable.is_continuous else _textual
        columns.append(describe(variable, cells))
        if progress:
            progress(len(columns) / len(variables))
    return columns


def _numeric(variable: Variable, stored: Any) -> Column:
    cells = dense(stored).ravel()
    known = cells[~np.isnan(cells)]
    distinct = len(np.unique(known))
    is_mostly_known = 2 * len(known) > len(cells)
    is_identifier = is_mostly_known and not variable.is_time and _counts_rows(variable.name, known)
    return Column(variable, stored, distinct, len(cells) - len(known), is_identifier)


def _textual(variable: Variable, stored: Any) -> Column:
    values, rows = texts_of(variable, stored if variable.is_string else dense(stored).ravel())
    known = rows[rows >= 0]
    used = np.flatnonzero(np.bincount(known))
    texts = tuple(values[i] for i in used)
    is_identifier = len(texts) >= max(5, _DISTINCT_SHARE * len(known))
    spellings = tuple(spellings_of(texts))
    odd: tuple[str, ...] = ()
    if spellings and not np.isfinite(list(map(as_number, texts))).all():
        numbers = spellings[0].read(values)
        odd = tuple(values[i] for i in used if np.isnan(numbers[i]))
        cells = numbers[known]
        cells = cells[~np.isnan(cells)]
        is_identifier = not spellings[0].is_date and _counts_rows(variable.name, cells)
    is_identifier = is_identifier and 2 * len(known) > len(rows)
    missing = len(rows) - len(known)
    return Column(variable, stored, len(texts), missing, is_identifier, texts, spellings, odd)


def _counts_rows(name: str, known: np.ndarray) -> bool:
    """Tell whole numbers that name or count the rows from measurements that happen to differ."""
    if (known != np.floor(known)).any():
        return False
    distinct = len(np.unique(known))
    if distinct < max(4, _DISTINCT_SHARE * len(known)):
        return False
    steps = np.diff(known)
    is_sorted = (steps > 0).all() or (steps < 0).all()
    counts_on = is_sorted and np.median(abs(steps)) <= 2
    # A shuffled counter fills its range. A long one may have lost a fifth of its rows.
    widest_range = distinct * 1.25 if distinct >= 20 else distinct
    fills_range = np.ptp(known) + 1 <= widest_range
    return bool(is_id_name(name) or counts_on or fills_range)


def oranges_most_values(n_rows: int) -> int:
    """Return up to how many distinct texts Orange takes a column for categories."""
    return min(100, round(n_rows**0.7))
