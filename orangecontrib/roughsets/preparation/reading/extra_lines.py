"""The lines of a file that are neither its header nor data: titles, remarks and totals.

Each function takes the numbers of the lines that are still in question, and returns some of them.
"""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from ...core.data.folding import folded
from ...core.data.numerals import COMMA, POINT, numeral
from .cells import CellGrid
from .contents import Content, first_rows, is_blank, is_number, is_word
from .header_rows import names_numbers

#: The most lines that stand above a table, or below it.
_MOST_LINES = 30
#: The most rows of statistics that end a table, from its total to its maximum.
_MOST_TOTALS = 8
#: A title, or a detail such as `Exported, today`, usually fills no more cells.
_FEW_CELLS = 2
#: A text is usual in its column if one of so many first rows has it.
_ROWS_COMPARED = 1000
#: Sums may be rounded, or be those of cells that were.
_SUM_TOLERANCE = 1e-3
_TOTAL = re.compile(
    r"(?i)((grand|sub)[ -]?)?(totals?|sum)\b.*|.* total|(totale?|totaal|summe|gesamt\w*|somme|suma|"
    r"razem|celkem|toplam|итого|всего|合计|总计|合計|総計|小计|小計|합계):?"
)
_STATISTIC = re.compile(
    r"(?i)(average|mean|avg|median|min(imum)?|max(imum)?|count|sd|std?\.? ?(dev)?|"
    r"standard deviation|mittelwert|moyenne|promedio|média|平均值?)\.?:?"
)
#: Alone in a full row, these are more likely a person or South Dakota than a statistic.
_ALSO_NAMES = ("Max", "Min", "SD")


def titles(grid: CellGrid, lines: np.ndarray) -> np.ndarray:
    """Return the lines above the header."""
    top = lines[: 2 * _MOST_LINES]
    filled = grid.filled[top]
    counts = filled.sum(axis=1)
    width = np.sort(counts)[-1 - len(counts) // 10]  # a few lines may have remarks beside them
    is_title = counts <= min(_FEW_CELLS, width - 1)
    if width == _FEW_CELLS + 1:  # the header of a table with row names lacks its first cell
        has_first_cell = filled[:, filled.any(axis=0).argmax()]
        is_title &= (counts == 1) | has_first_cell

    # A title of more cells shows by its other length, or by a blank line below it.
    has_usual_length = grid.lengths[top] == int(np.median(grid.lengths[lines]))
    first_full = int(np.argmax(has_usual_length & (counts >= width)))
    if first_full and names_numbers(first_rows(grid.cells, lines[first_full:])):
        above = np.arange(first_full)
        is_apart = top[first_full] - top[above] > first_full - above
        is_title[above] |= is_apart | ~has_usual_length[above]
    return top[: min(int(np.argmin(is_title)), _MOST_LINES)]


def repeated_headers(grid: CellGrid, lines: np.ndarray, headers: np.ndarray) -> list[int]:
    """Return the lines that repeat the header. Columns that it lists in another order are moved."""
    if not len(headers):
        return []
    header = _folded_line(grid, headers[0])
    starts = [
        line
        for line in _starting_with_a_name(grid, lines, headers[0])
        if sorted(_folded_line(grid, line)) == sorted(header)
    ]
    found = []
    for start, end in zip(starts, [*starts[1:], len(grid.cells)], strict=False):
        order = np.empty(len(header), int)
        order[header.argsort(kind="stable")] = _folded_line(grid, start).argsort(kind="stable")
        grid.reorder(slice(start, end), order)
        following = lines[lines.searchsorted(start) :]
        for line, original in zip(following, headers, strict=False):
            if (_folded_line(grid, line) == _folded_line(grid, original)).all():
                found.append(line)
    return found


def _folded_line(grid: CellGrid, line: int) -> np.ndarray:
    return np.array([folded(cell) for cell in grid.cells[line]], object)


def _starting_with_a_name(grid: CellGrid, lines: np.ndarray, header: int) -> np.ndarray:
    """Folding a million cells would take seconds, so the names' likely spellings are looked for."""
    names = grid.cells[header, grid.filled[header]]
    spellings = {cased(name) for name in names for cased in (str, str.lower, str.upper, str.title)}
    first_cells = grid.cells[lines, grid.filled[header].argmax()]
    return lines[np.fromiter(map(spellings.__contains__, first_cells), bool, len(lines))]


def remarks(grid: CellGrid, lines: np.ndarray, repeats: Sequence[int]) -> list[int]:
    """Return the texts that end a block, such as the table's source, and those that divide it."""
    if not len(lines):
        return []
    width = grid.filled[lines[:_MOST_LINES]].sum(axis=1).max()
    is_narrow = width <= _FEW_CELLS  # a row of data may then well have one cell
    ends = list(repeats) if is_narrow else [*repeats, len(grid.cells)]
    found = set() if is_narrow else set(_section_titles(grid, lines))
    for end in ends:
        block = lines[: lines.searchsorted(end)]
        found.update(_closing_remarks(grid, block))
    return sorted(found)


def _closing_remarks(grid: CellGrid, lines: np.ndarray) -> list[int]:
    """Two cells are a remark only below a blank line. Otherwise they are a row with gaps."""
    upwards = lines[::-1][:_MOST_LINES]

    def has_few_cells(line: int, most: int) -> bool:
        return grid.filled[line].sum() <= most and _starts_with_a_new_word(grid, line, lines)

    lone = list(takewhile(lambda line: has_few_cells(line, 1), upwards))
    short = list(takewhile(lambda line: has_few_cells(line, _FEW_CELLS), upwards))
    while len(short) > len(lone) and grid.filled[short[-1] - 1].any():
        short.pop()
    return [line for line in short if not _TOTAL.fullmatch(_first_cell(grid, line))]


def _first_cell(grid: CellGrid, line: int) -> str:
    return str(grid.cells[line, grid.filled[line].argmax()])


def _starts_with_a_new_word(grid: CellGrid, line: int, lines: np.ndarray) -> bool:
    column = grid.filled[line].argmax()
    compared = lines[:_ROWS_COMPARED]
    usual = grid.cells[compared[compared != line], column]
    return not is_number(grid.cells[line, column]) and grid.cells[line, column] not in usual


def _section_titles(grid: CellGrid, lines: np.ndarray) -> list[int]:
    """Return lone words such as `January`, in a column of numbers or of other, repeated words."""
    is_lone = grid.filled.sum(axis=1)[lines] == 1
    if 2 * is_lone.sum() > len(lines):
        return []
    found = []
    columns = grid.filled[lines[is_lone]].argmax(axis=1)
    for column in np.unique(columns):
        content = Content.of(grid.cells[lines[~is_lone][:_ROWS_COMPARED], column])
        if content.counts and (content.is_numeric or content.repeats):
            for line in lines[is_lone][columns == column]:
                text = grid.cells[line, column]
                if is_word(text) and text not in content.counts:
                    found.append(line)
    return found


def totals(grid: CellGrid, lines: np.ndarray) -> list[int]:
    """Return the rows that sum up others. Those inside the table have empty cells."""
    if len(lines) < 3:
        return []
    filled = grid.filled[lines]
    has_gaps = (~filled & (filled.mean(axis=0) > 0.5)).any(axis=1)
    gapped = lines[has_gaps]
    labels = grid.cells[gapped, filled[has_gaps].argmax(axis=1)]
    known = set(filter(_TOTAL.fullmatch, set(labels)))
    suspects = {line for line, label in zip(gapped, labels, strict=True) if label in known}
    upwards = lines[::-1][:_MOST_TOTALS]
    suspects.update(takewhile(lambda line: _label_of(grid, line) is not None, upwards))

    ordinary = lines[~np.isin(lines, list(suspects))][:_ROWS_COMPARED]
    if not len(ordinary):  # every row has such a word, so they are the data
        return []
    found = []
    for line in sorted(suspects):
        column = _label_of(grid, line)
        if column is not None and grid.cells[line, column] not in grid.cells[ordinary, column]:
            found.append(line)
    if found == [lines[-1]] and not has_gaps[-1] and _first_cell(grid, lines[-1]) in _ALSO_NAMES:
        return []
    if not found and _has_sums(grid, lines, has_gaps[-1]):
        return [lines[-1]]
    return found


def _label_of(grid: CellGrid, line: int) -> int | None:
    """Return the column of a row's one word, if that is such as Total, and numbers follow."""
    cells = grid.cells[line]
    known = [i for i, cell in enumerate(cells) if not is_blank(cell)]
    words = [i for i in known if not is_number(cells[i])]
    if len(words) != 1 or len(known) < 2:
        return None
    (column,) = words
    is_statistic = column == known[0] and _STATISTIC.fullmatch(cells[column])
    return column if is_statistic or _TOTAL.fullmatch(cells[column]) else None


def _has_sums(grid: CellGrid, lines: np.ndarray, has_gaps: bool) -> bool:
    """Tell a last row, under any label or none, whose numbers are the sums of their columns."""
    last = grid.cells[lines[-1]]
    columns = [i for i, cell in enumerate(last) if numeral(cell)]
    # In a full row, one sum may be chance.
    if len(columns) < (1 if has_gaps else 2) or sum(map(is_word, last)) > 1:
        return False
    return all(_ends_with_sum(grid.cells[lines, column]) for column in columns)


def _ends_with_sum(cells: np.ndarray) -> bool:
    # The sum of many terms is longer than they are. This spares reading a large column.
    if len(cells) > _ROWS_COMPARED and len(cells[-1]) <= max(map(len, cells[:_ROWS_COMPARED])):
        return False
    numerals = list(filter(None, map(numeral, cells)))
    for sign in (POINT, COMMA):
        *terms, total = (parts.value(sign) for parts in numerals)
        if np.count_nonzero(terms) >= 3 and np.isclose(sum(terms), total, _SUM_TOLERANCE):
            return True
    return False
