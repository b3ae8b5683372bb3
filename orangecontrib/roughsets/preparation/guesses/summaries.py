"""Summary rows: those whose numbers are the sums, means or extremes of rows above them.

Only the arithmetic counts. `Total loss` may be a kind of claim, and a total may have any label.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas

from .contents import Content, contents_of, first_rows, is_word, numbers_in
from .guess import Guess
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
#: Subtotals come in numbers, and have many places to be lucky, so together they must show more.
_LUCK_OF_SUBTOTALS = 1e-6
#: A cell that is likelier than this to fit is no evidence. Ratings of 1 to 5 often are their mean.
_TELLING = 0.1
#: A summary row has a label, and perhaps the name of its block.
_MOST_WORDS = 2
#: Rounded cells may miss their sum by up to this share of it.
_SUM_TOLERANCE = 1e-3
#: A column is usually filled if at least this share of the rows has a cell there.
_FULL_SHARE = 0.5
#: The most rows that are tried as the end of one block.
_MOST_SUSPECTS = 20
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
    n_words: np.ndarray  #: per row, its cells in the columns of words

    @classmethod
    def of(cls, layout: Layout, rows: np.ndarray, contents: list[Content]) -> "_Rows":
        numeric = [i for i, content in enumerate(contents) if content.is_numeric][:_MOST_COLUMNS]
        read = (numbers_in(layout.grid.cells[rows, i], list(contents[i].counts)) for i in numeric)
        columns = [numbers for numbers in read if numbers is not None]
        numbers = np.transpose(columns).reshape(len(rows), len(columns))
        filled = layout.grid.filled[rows]
        n_words = filled[:, [not content.is_numeric for content in contents]].sum(axis=1)
        return cls(numbers, _are_odd(layout, rows, contents), ~filled, n_words)

    def summaries(self) -> list[int]:
        """Go down the table. Each run of summary rows ends a block, and may sum up all blocks."""
        found: dict[int, float] = {}  # by row, the chance that it fits by luck
        start = 0
        while self.numbers.shape[1] and start < len(self.numbers):
            suspects = [*self._running_fits(start), *self._closing(start)]
            run = self._first_run(suspects, start, list(found))
            if not run:
                break
            found |= run
            start = max(run) + 1
        has_subtotals = bool(found) and min(found) not in self._closing(0)
        if has_subtotals and np.prod(list(found.values())) > _LUCK_OF_SUBTOTALS:
            return list(self._first_run(self._closing(0), 0, []))
        return list(found)

    def _closing(self, start: int) -> range:
        return range(max(start + 1, len(self.numbers) - _MOST_CLOSING), len(self.numbers))

    def _running_fits(self, start: int) -> list[int]:
        """Return the first rows that are near a block's running sums or means."""
        block = self.numbers[start : start + _FIRST_ROWS]
        is_known = np.isfinite(block)
        sums = np.nancumsum(block, axis=0)[:-1]
        means = sums / is_known.cumsum(axis=0)[:-1].clip(1)
        below = block[1:]
        rounding = _rounding(below)
        fits = abs(below - sums) <= rounding + _SUM_TOLERANCE * abs(below)
        is_odd = self.are_odd[start + 1 : start + len(block), None]
        fits |= (abs(below - means) <= rounding) & is_odd
        rows = start + 1 + np.flatnonzero(2 * fits.sum(axis=1) > is_known[1:].sum(axis=1))
        return list(rows[self.n_words[rows] <= _MOST_WORDS][:_MOST_SUSPECTS])

    def _first_run(self, suspects: Iterable[int], start: int, found: list[int]) -> dict[int, float]:
        runs = (self._run_from(row, start, found) for row in sorted(set(suspects)))
        return next(filter(None, runs), {})

    def _run_from(self, first: int, start: int, found: list[int]) -> dict[int, float]:
        """Return the summary rows that begin at a row, if one of them is beyond doubt."""
        run: dict[int, float] = {}
        for row in range(first, min(first + _MOST_CLOSING, len(self.numbers))):
            if self.n_words[row] > _MOST_WORDS:
                break
            luck = _luck(self.numbers[row], self.numbers[start:first], self.are_odd[row])
            if luck is None and found:
                all_above = np.delete(self.numbers[:first], found, axis=0)
                luck = _luck(self.numbers[row], all_above, self.are_odd[row])
            if luck is None:
                break
            run[row] = luck
        proven = [row for row in run if self._is_proven(row, start, run[row], found)]
        # A row that fits but proves nothing, such as a maximum, counts if it has the same gaps.
        alike = {row: run[row] for row in run if self._has_gaps_of(row, proven)}
        return alike if first in alike else {}

    def _has_gaps_of(self, row: int, others: list[int]) -> bool:
        return any((self.gaps[row] == self.gaps[other]).all() for other in others)

    def _is_proven(self, row: int, start: int, luck: float, found: list[int]) -> bool:
        """Inside a table, each earlier row of the same look was another chance to be lucky."""
        n_alike = (self.are_odd[start : row + 1] == self.are_odd[row]).sum()
        if self.are_odd[row] and n_alike == 1 and self._has_gaps_of(row, found[-1:]):
            return True  # the next subtotal, which may be that of a single row
        tries = 1 if row in self._closing(0) else n_alike
        return bool(luck * tries <= (_LUCK_IF_ODD if self.are_odd[row] else _LUCK_IF_USUAL))


def _luck(row: np.ndarray, terms: np.ndarray, is_odd: bool) -> float | None:
    """Return how likely a case is to fit the rows above as well; None if this row does not fit."""
    is_known = np.isfinite(row) & np.isfinite(terms).any(axis=0)
    if not is_known.any():
        return None
    row, terms = row[is_known], terms[:, is_known]
    rounding = _rounding(row)
    are_rounded = np.nansum(terms % 1, axis=0) > 0
    slack = np.minimum(_SUM_TOLERANCE * abs(row), rounding * np.sqrt(len(terms))) * are_rounded
    is_sum = abs(row - np.nansum(terms, axis=0)) <= rounding + slack
    fits = is_sum | (abs(row - np.nanmean(terms, axis=0)) <= rounding)
    # A row of totals may also hold a ratio of them.
    has_totals = is_odd and 2 * (is_sum & (row != 0)).sum() > np.count_nonzero(row)
    if not fits.all() and not has_totals:
        if not any((abs(row - one) <= rounding).all() for one in _other_statistics(terms)):
            return None
        fits = np.full(len(row), is_odd)  # a complete case may well be the largest
    if (terms == row).all(axis=1).any():  # it may be the copy of a case
        return 1.0 if is_odd else None
    chances = [_chance(row[i], terms[:, i], rounding[i] + slack[i]) for i in np.flatnonzero(fits)]
    return float(np.prod([chance for chance in chances if chance <= _TELLING]))


def _other_statistics(terms: np.ndarray) -> list[np.ndarray]:
    counts, spread = np.isfinite(terms).sum(axis=0), np.nanstd(terms, axis=0)
    sample_spread = spread * np.sqrt(counts / (counts - 1).clip(1))
    return [
        counts,
        spread,
        sample_spread,
        *(f(terms, 0) for f in (np.nanmin, np.nanmax, np.nanmedian)),
    ]


def _chance(cell: float, terms: np.ndarray, slack: float) -> float:
    """Return the chance that a number like those above it comes this near to a given one."""
    terms = terms[np.isfinite(terms)]
    if len(terms) < 2 or np.ptp(np.diff([*terms, cell])) < 1e-9:  # a counter's 1 + 2 is 3
        return 1.0
    by_width = 2 * slack / (np.ptp([terms.min(), terms.max(), cell]) + 2 * slack)
    if not terms.min() <= cell <= terms.max():
        return float(by_width * 2 / (len(terms) + 1))  # the chance of a new extreme
    return float(max(by_width, np.mean(abs(terms - cell) <= slack)))


def _rounding(numbers: np.ndarray) -> np.ndarray:
    """Return half a unit in the last decimal place of each number."""
    units = np.full(numbers.shape, 10.0**-_MOST_DECIMALS)
    for decimals in range(_MOST_DECIMALS - 1, -1, -1):
        units[abs(numbers - numbers.round(decimals)) < 1e-9] = 10.0**-decimals
    return units / 2
