"""What a column of text holds, so that a line can be compared with the rows of data."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ...core.data.numerals import as_number, numeral
from ..dates import looks_like_date
from ..spelling import BLANKS, is_mark

#: So many distinct texts tell whether a column holds numbers.
_TEXTS_TRIED = 30
#: So many cells show what each column holds, in no fewer rows than that.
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
        numbers = [as_number(text) for text in self.counts]
        return min(numbers) <= as_number(cell) <= max(numbers)


def contents_of(rows: np.ndarray) -> list[Content]:
    return [Content.of(column) for column in rows.T]


def first_rows(cells: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """Return as many of these lines as are needed to see what the columns hold."""
    n_rows = max(_LEAST_SAMPLE_ROWS, _SAMPLE_CELLS // cells.shape[1])
    return cells[lines[:n_rows]]
