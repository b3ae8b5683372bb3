"""Summary rows: those whose numbers are the sums, means or extremes of rows above them.

Only the arithmetic counts. `Total loss` may be a kind of claim, and a total may have any label.
"""

from dataclasses import dataclass

import numpy as np
import pandas

from ..spelling import spellings_of
from .contents import Content, contents_of, first_rows, is_word
from .entry import Guess
from .layout import Layout

#: The most rows of statistics that end a table, from its total to its maximum.
_MOST_CLOSING = 8
#: A report with subtotals has one within these first rows. They spare reading a large file twice.
_FIRST_ROWS = 5_000
#: A wide table is judged by its first columns of numbers.
_MOST_COLUMNS = 30
#: The most that a row of data may be likely to fit as well, by luck. A row that has gaps, or a word
#: among numbers, needs less proof than one that looks like any case.
_LUCK_IF_ODD = 0.01
_LUCK_IF_USUAL = 1e-4
#: Rounded cells may miss their sum by up to this share of it.
_SUM_TOLERANCE = 1e-3
#: A column is usually filled if at least this share of the rows has a cell there.
_FULL_SHARE = 0.5
_MOST_DECIMALS = 6


def leave_out_summary_rows(layout: Layout) -> list[Guess]:
    rows = layout.rows
    if len(rows) < 3:
        return []
    contents = contents_of(first_rows(layout.grid.cells, rows[: max(3, len(rows) - 1)]))
    if len(rows) > _FIRST_ROWS and not _may_have_summaries(layout, contents):
        return []
    found = _Rows.of(layout, rows, contents).summaries()
    return layout.leave_out(rows[found], "holds totals or other statistics of the rows above it")


def _may_have_summaries(layout: Layout, contents: list[Content]) -> bool:
    """The sum of thousands of terms has more digits than they have."""
    first, last = layout.rows[:_FIRST_ROWS], layout.rows[-1:]
    cells = layout.grid.cells
    numeric = [i for i, content in enumerate(contents) if content.is_numeric][:_MOST_COLUMNS]
    is_longer = any(len(cells[last[0], i]) > 1 + max(map(len, cells[first, i])) for i in numeric)
    if is_longer or _are_odd(layout, last, contents)[0]:
        return True
    return bool(_Rows.of(layout, first, contents).summaries())


def _are_odd(layout: Layout, rows: np.ndarray, contents: list[Content]) -> np.ndarray:
    """Tell the rows that lack a usual cell, or have a word in a column of numbers."""
    grid = layout.grid
    is_usual = grid.filled[layout.rows[:_FIRST_ROWS]].mean(axis=0) > _FULL_SHARE
    are_odd = ~grid.filled[rows][:, is_usual].all(axis=1)
    for column, content in enumerate(contents[:_MOST_COLUMNS]):
        if content.is_numeric:
            codes, texts = pandas.factorize(grid.cells[rows, column])
            are_odd |= np.isin(codes, [i for i, text in enumerate(texts) if _is_label(text)])
    return np.asarray(are_odd)


def _is_label(text: str) -> bool:
    return not text[:1].isdigit() and is_word(text)


@dataclass(frozen=True, eq=False)
class _Rows:
    numbers: np.ndarray  #: rows x the columns of numbers; NaN for any other cell
    are_odd: np.ndarray
    gaps: np.ndarray  #: rows x all columns

    @classmethod
    def of(cls, layout: Layout, rows: np.ndarray, contents: list[Content]) -> "_Rows":
        columns = []
        for column in [i for i, c in enumerate(contents) if c.is_numeric][:_MOST_COLUMNS]:
            spellings = spellings_of(list(contents[column].counts))
            if spellings and not spellings[0].is_date:
                codes, texts = pandas.factorize(layout.grid.cells[rows, column])
                columns.append(spellings[0].read(texts)[codes])
        numbers = np.transpose(columns).reshape(len(rows), len(columns))
        return cls(numbers, _are_odd(layout, rows, contents), ~layout.grid.filled[rows])

    def summaries(self) -> list[int]:
        """Go down the table. Each run of summary rows ends a block, and may sum up all blocks."""
        found: list[int] = []
        start = 0
        while self.numbers.shape[1] and start < len(self.numbers):
            runs = (self._run_from(row, start, found) for row in self._suspects(start))
            run = next(filter(None, runs), None)
            if run is None:
                break
            found += run
            start = run[-1] + 1
        return found

    def _suspects(self, start: int) -> list[int]:
        """Return the rows with a block's running sums or means, and the table's last rows."""
        block = self.numbers[start : start + _FIRST_ROWS]
        is_known = np.isfinite(block)
        sums = np.nancumsum(block, axis=0)[:-1]
        means = sums / is_known.cumsum(axis=0)[:-1].clip(1)
        below = block[1:]
        slack = _rounding(below) + _SUM_TOLERANCE * abs(below)
        fits = abs(below - sums) <= slack
        fits |= (abs(below - means) <= slack) & self.are_odd[start + 1 : start + len(block), None]
        inside = start + 1 + np.flatnonzero(2 * fits.sum(axis=1) > is_known[1:].sum(axis=1))
        closing = range(max(start + 1, len(self.numbers) - _MOST_CLOSING), len(self.numbers))
        return sorted({*inside[:100].tolist(), *closing})

    def _run_from(self, first: int, start: int, found: list[int]) -> list[int]:
        """Return the summary rows that begin at a row, if one of them is beyond doubt."""
        scopes = [_Statistics.of(self.numbers[start:first])]
        run: list[int] = []
        proven: list[int] = []
        for row in range(first, min(first + _MOST_CLOSING, len(self.numbers))):
            lucks = [scope.luck(self.numbers[row], self.are_odd[row]) for scope in scopes]
            if found and len(scopes) == 1 and min(lucks) > 1:
                scopes.append(_Statistics.of(np.delete(self.numbers[:first], found, axis=0)))
                lucks.append(scopes[1].luck(self.numbers[row], self.are_odd[row]))
            if min(lucks) > 1:
                break
            run.append(row)
            if self._is_proven(row, start, min(lucks)) or self._is_like(row, found):
                proven.append(row)
        # A row that fits but proves nothing, such as a maximum, counts if it has the same gaps.
        alike = [row for row in run if any((self.gaps[row] == self.gaps[p]).all() for p in proven)]
        return alike if alike[:1] == [first] else []

    def _is_proven(self, row: int, start: int, luck: float) -> bool:
        """Inside a table, each earlier row of the same look was another chance to be lucky."""
        if row - start < 2:
            return False
        is_closing = row >= len(self.numbers) - _MOST_CLOSING
        tries = 1 if is_closing else (self.are_odd[start : row + 1] == self.are_odd[row]).sum()
        return bool(luck * tries <= (_LUCK_IF_ODD if self.are_odd[row] else _LUCK_IF_USUAL))

    def _is_like(self, row: int, found: list[int]) -> bool:
        """Tell a row with the gaps of the last subtotal. It may sum up a single row."""
        gaps = self.gaps[row]
        return bool(
            found and self.are_odd[row] and gaps.any() and (gaps == self.gaps[found[-1]]).all()
        )


@dataclass(frozen=True, eq=False)
class _Statistics:
    terms: np.ndarray  #: the rows that may be summed up x columns
    #: Statistics x columns: first the sum and the mean, which can prove a summary by themselves.
    values: np.ndarray

    @classmethod
    def of(cls, terms: np.ndarray) -> "_Statistics":
        frame = pandas.DataFrame(terms)
        kinds = frame.sum, frame.mean, frame.median, frame.min, frame.max, frame.std, frame.count
        return cls(terms, np.array([*(kind() for kind in kinds), frame.std(ddof=0)]))

    def luck(self, row: np.ndarray, is_odd: bool) -> float:
        """Return how likely a row of data is to fit as well; infinity if this one does not fit."""
        slack = np.tile(_rounding(row), (len(self.values), 1))
        slack[0] += np.minimum(_SUM_TOLERANCE * abs(row), slack[0] * np.sqrt(len(self.terms)))
        fits = abs(row - self.values) <= slack
        n_fitting, n_known = fits.any(axis=0).sum(), np.isfinite(row).sum()
        # A row of totals may also hold a ratio of them.
        if not n_known or not (2 * n_fitting > n_known if is_odd else n_fitting == n_known):
            return np.inf
        if len(self.terms) > 1 and np.nan_to_num(self.terms == row).sum(axis=1).max() == n_known:
            return np.inf if not is_odd else 1.0  # it may be the copy of a case
        proving = np.flatnonzero((fits if is_odd else fits[:2]).any(axis=0))
        return float(np.prod([self._chance(row[i], i, slack[:, i]) for i in proving]))

    def _chance(self, cell: float, column: int, slack: np.ndarray) -> float:
        """Return the chance that a cell like those above equals one of the column's statistics."""
        terms = self.terms[np.isfinite(self.terms[:, column]), column]
        if len(terms) < 2 or np.ptp(np.diff([*terms, cell])) < 1e-9:  # a counter's 1 + 2 is 3
            return 1.0
        by_width = 2 * slack[0] / (np.ptp([terms.min(), terms.max(), cell]) + 2 * slack[0])
        if not terms.min() <= cell <= terms.max():
            return float(by_width * 2 / (len(terms) + 1))  # the chance of a new extreme
        by_count = (abs(terms[:, None] - self.values[:, column]) <= slack).any(axis=1).mean()
        return float(max(by_width, by_count))


def _rounding(numbers: np.ndarray) -> np.ndarray:
    """Return half a unit in the last decimal place of each number."""
    units = np.full(numbers.shape, 10.0**-_MOST_DECIMALS)
    for decimals in range(_MOST_DECIMALS - 1, -1, -1):
        units[abs(numbers - numbers.round(decimals)) < 1e-9] = 10.0**-decimals
    return units / 2
