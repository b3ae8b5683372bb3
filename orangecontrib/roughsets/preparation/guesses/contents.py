"""What a column of text holds, so that a line can be compared with the rows of data."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas

from ...core.data.numerals import as_number, numeral
from ...core.runtime.lazy import lazy
from ..dates import looks_like_date
from ..spelling import BLANKS, Spelling, is_mark, may_be_thousands, plain_numbers, spellings_of

#: The number of distinct texts that tell whether a column holds numbers.
_TEXTS_TRIED = 30
#: The number of cells that show what each column holds, and the fewest rows that do.
_SAMPLE_CELLS = 20_000
_LEAST_SAMPLE_ROWS = 30


def is_blank(text: str) -> bool:
    return text in BLANKS or is_mark(text)


def is_number(text: str) -> bool:
    """Dates count as numbers."""
    return numeral(text) is not None or looks_like_date(text)


def is_word(text: str) -> bool:
    return not is_blank(text) and not is_number(text)


@dataclass(frozen=True, eq=False)
class Content:
    """The known cells of a column."""

    counts: Counter[str]
    is_numeric: bool
    is_full: bool

    @classmethod
    def of(cls, cells: np.ndarray) -> "Content":
        counts = Counter(cell for cell in cells if not is_blank(cell))
        tried = list(counts)[:_TEXTS_TRIED]
        n_numbers = sum(counts[text] for text in tried if is_number(text))
        is_numeric = 2 * n_numbers > sum(counts[text] for text in tried)
        return cls(counts, is_numeric, counts.total() == len(cells))

    @property
    def is_box(self) -> bool:
        """Tell the box of a tick-all question, whose one text is also its name."""
        return len(self.counts) == 1 and not self.is_full

    @property
    def repeats(self) -> bool:
        return 2 * len(self.counts) <= self.counts.total()

    def spans(self, cell: str) -> bool:
        """Tell whether a number lies within the column's range."""
        least, greatest = self._range
        return least <= as_number(cell) <= greatest

    @lazy
    def _range(self) -> tuple[float, float]:
        numbers = [as_number(text) for text in self.counts]
        return np.fmin.reduce(numbers, initial=np.inf), np.fmax.reduce(numbers, initial=-np.inf)

    def is_of_kind(self, cell: str) -> bool:
        """Tell a number in a column of numbers, and a known value in one of categories."""
        if is_blank(cell) or cell in self.counts:
            return True
        return is_number(cell) if self.is_numeric else not self.repeats

    def misfit(self, cell: str) -> int:
        """Return 0 for a usual cell, 1 for a number out of range, and 2 for another kind."""
        if not self.is_of_kind(cell):
            return 2
        return int(self.is_numeric and np.isfinite(as_number(cell)) and not self.spans(cell))


def contents_of(rows: np.ndarray) -> list[Content]:
    return [Content.of(column) for column in rows.T]


def numbers_in(cells: np.ndarray, usual: list[str]) -> np.ndarray | None:
    """Return a column's amounts, spelt as its usual texts are; None if those are words or dates."""
    is_plain = usual and plain_numbers(usual) is not None and not may_be_thousands(usual)
    spellings = [Spelling()] if is_plain else spellings_of(usual)
    if not spellings or spellings[0].is_date:
        return None
    codes, texts = pandas.factorize(cells)
    return np.asarray(spellings[0].read(texts)[codes])


def first_rows(cells: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """Return as many of these lines as are needed to see what the columns hold."""
    n_rows = max(_LEAST_SAMPLE_ROWS, _SAMPLE_CELLS // cells.shape[1])
    return cells[lines[:n_rows]]
