"""What each column of a table holds."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas
import scipy.sparse
from Orange.data import Table, Variable

from ..core.data.numerals import as_number
from ..core.data.system import dense
from ..core.runtime.lazy import lazy
from ..core.runtime.progress import Progress
from .made.base import Made
from .names import is_id_name
from .recode import Texts, holds_dates, texts_of
from .spelling import MOST_STRAYS, Spelling, are_codes, is_no_number, spellings_of
from .tables import FROM_LOG, PERIODS
from .ticks import question_of


@dataclass(frozen=True, eq=False)
class Column:
    variable: Variable
    stored: Any  #: the cells, as sparse as the table has them
    distinct: int
    missing: int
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

    @property
    def has_days(self) -> bool:
        """Tell dates from times of day."""
        return self.spelling.is_date or bool(self.variable.is_time and self.variable.have_date)

    @property
    def is_made(self) -> bool:
        """Tell a column that was made from a date, a text or a log. There is nothing to guess."""
        if isinstance(self.variable.compute_value, Made) and not question_of(self.variable):
            return True
        return FROM_LOG in self.variable.attributes or PERIODS in self.variable.attributes

    @lazy
    def is_spelt_as_numbers(self) -> bool:
        """Codes such as 007 and many texts beside the numbers make it a column of names."""
        if self.variable.is_continuous:
            return True
        return (
            bool(self.spellings)
            and len(self.obstacles(())) <= MOST_STRAYS
            and not are_codes(self.texts)
        )

    @lazy
    def is_whole(self) -> bool:
        numbers = self.known_numbers()
        return len(numbers) > 0 and not (numbers % 1).any()

    def numbers(self) -> np.ndarray:
        """Return the cells as numbers, and NaN for those that are none."""
        return self.cells if self.variable.is_continuous else self._read_numbers

    @lazy
    def _read_numbers(self) -> np.ndarray:
        texts, rows = self.as_texts()
        return np.append(self.spelling.read(texts), np.nan)[rows]

    def known_numbers(self) -> np.ndarray:
        numbers = self.numbers()
        return np.asarray(numbers[np.isfinite(numbers)])

    def codes(self) -> np.ndarray:
        """Return a whole number for each row's value, and NaN for a missing cell."""
        if self.variable.is_continuous:
            rows = pandas.factorize(self.cells)[0]
        else:
            rows = self.as_texts().rows
        return np.where(rows < 0, np.nan, rows)

    def as_texts(self, rows: slice = slice(None)) -> Texts:
        return texts_of(self.variable, self.cells[rows])

    def row_of(self, text: str) -> int:
        """Return the first row with the text, counted from 1."""
        return int(self.as_texts().having([text])[0]) + 1


def survey(data: Table, progress: Progress | None = None) -> list[Column]:
    """Describe the attributes, the targets and the metas, in that order."""
    domain = data.domain
    parts = data.X, data.Y.reshape(len(data), len(domain.class_vars)), data.metas
    parts = tuple(part.tocsc() if scipy.sparse.issparse(part) else part for part in parts)
    stored = (part[:, i] for part in parts for i in range(part.shape[1]))
    columns: list[Column] = []
    for variable, cells in zip(domain, stored, strict=True):
        describe = _numeric if variable.is_continuous else _textual
        columns.append(describe(variable, cells))
        if progress:
            progress(len(columns) / len(domain))
    return columns


def _numeric(variable: Variable, stored: Any) -> Column:
    cells = dense(stored).ravel()
    known = cells[~np.isnan(cells)]
    return Column(variable, stored, len(np.unique(known)), len(cells) - len(known))


def _textual(variable: Variable, stored: Any) -> Column:
    own = texts_of(variable, stored if variable.is_string else dense(stored).ravel())
    texts = tuple(compress(own.texts, own.counts()))
    spellings = tuple(spellings_of(texts))
    odd: tuple[str, ...] = ()
    if spellings and not np.isfinite(list(map(as_number, texts))).all():
        odd = tuple(compress(texts, np.isnan(spellings[0].read(texts))))
    return Column(variable, stored, len(texts), int((own.rows < 0).sum()), texts, spellings, odd)
