"""The lines of a file that are no rows: titles, headers and remarks. And lines that lack a cell."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np

from ...core.data.folding import folded
from ...core.options.checks import listing
from ...results.wording import counted
from ..reading.cells import CellGrid
from .contents import Content, contents_of, first_rows, is_number, is_word
from .guess import Guess
from .header import count_headers, names_numbers
from .layout import Layout

#: The most lines that stand above a table, or below it.
_MOST_LINES = 30
#: A title, or a detail such as `Exported, today`, usually fills no more cells.
_FEW_CELLS = 2
#: The number of full rows that show what a column holds.
_ROWS_COMPARED = 1000
#: With more short lines than this share, the exporter leaves off empty cells at the end of a line.
_RARE_SHARE = 0.05


def leave_out_titles(layout: Layout) -> list[Guess]:
    return layout.leave_out(title_lines(layout.grid, layout.lines), "is a title above the header")


def title_lines(grid: CellGrid, lines: np.ndarray) -> np.ndarray:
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


def leave_out_margin(layout: Layout) -> Iterator[Guess]:
    """Notes and small summaries beside a table lie beyond an empty column, and fill few rows."""
    grid, lines = layout.grid, layout.lines
    _add_cell_for_row_names(grid, lines)
    layout.require_width()  # or else the end of a line that is too long would pass for a note
    shares = grid.filled[lines].mean(axis=0)
    last_full = np.flatnonzero(shares >= shares.max() / 2)[-1]
    empty = np.flatnonzero(shares[last_full:] == 0)
    if not len(empty):
        return
    width = last_full + empty[0]
    texts = grid.cells[lines, width:][grid.filled[lines, width:]]
    if len(texts):
        layout.grid = CellGrid(grid.cells[:, :width], grid.lengths.clip(max=width), grid.sheet)
        layout.lines = lines[layout.grid.filled[lines].any(axis=1)]
        saw = f"A few cells stand beside the table, beyond an empty column: {listing(texts, 3)}."
        yield Guess(saw, "They are left out.", "Keep the cells")


def take_header(layout: Layout) -> Iterator[Guess]:
    layout.n_headers = count_headers(first_rows(layout.grid.cells, layout.lines))
    if not layout.n_headers:
        yield Guess(
            "The file seems to have no header, since its first row is like the others.",
            "That row is taken for data, and the columns are numbered.",
            "Take it as the header",
        )
    elif layout.n_headers > 1:
        texts = dict.fromkeys(filter(None, layout.grid.cells[layout.headers[1]]))
        yield Guess(
            f"A second header row ({listing(texts, 3)}) is unlike the rows below it.",
            f"The header has {layout.n_headers} rows in all.",
            "Take it as data",
        )


def _add_cell_for_row_names(grid: CellGrid, lines: np.ndarray) -> None:
    """R writes a name before each row, and no cell for it in the header."""
    header, rows = lines[0], lines[1:]
    length = grid.lengths[header]
    if len(rows) < 2 or (grid.lengths[rows] != length + 1).any():
        return
    are_names = len(set(grid.cells[rows, 0])) == len(rows)
    if are_names and grid.filled[rows, length].any():
        grid.reorder(slice(header, header + 1), np.roll(np.arange(grid.cells.shape[1]), 1))
        grid.lengths[header] += 1


def leave_out_repeated_headers(layout: Layout) -> list[Guess]:
    repeats = _repeated_headers(layout.grid, layout.rows, layout.headers)
    return layout.leave_out(repeats, "repeats the header")


def _repeated_headers(grid: CellGrid, lines: np.ndarray, headers: np.ndarray) -> list[int]:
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


def leave_out_remarks(layout: Layout) -> list[Guess]:
    """Leave out section titles, and closing lines such as the table's source.

    A case may have nothing but its name, so few cells alone do not make a remark.
    """
    grid, rows = layout.grid, layout.rows
    counts = grid.filled.sum(axis=1)
    full = rows[counts[rows] > _FEW_CELLS][:_ROWS_COMPARED]
    found = set(_above_repeated_headers(layout, counts))
    if len(full):  # in a narrow table, a row of data may well have one cell
        short = rows[counts[rows] <= _FEW_CELLS]
        found.update(_section_titles(grid, rows, short[counts[short] == 1], full))
        found.update(_closing_remarks(grid, rows, counts, full))
    return layout.leave_out(sorted(found), "is a remark and no row of the table")


def _first_cell(grid: CellGrid, line: int) -> str:
    return str(grid.cells[line, grid.filled[line].argmax()])


def _above_repeated_headers(layout: Layout, counts: np.ndarray) -> Iterator[int]:
    """If the first header has a title, so have those of the further blocks."""
    grid, rows = layout.grid, layout.rows
    left_out = np.setdiff1d(np.flatnonzero(counts), layout.lines, assume_unique=True)
    title = left_out[left_out < layout.lines[0]]
    for repeat in left_out[left_out > layout.lines[0]] if len(title) else ():
        above = rows[: rows.searchsorted(repeat)][::-1][: len(title)]
        is_title = counts[above] <= counts[title].max()
        is_title &= [is_word(_first_cell(grid, line)) for line in above]
        yield from above[np.logical_and.accumulate(is_title)]


def _section_titles(
    grid: CellGrid, rows: np.ndarray, lone: np.ndarray, full: np.ndarray
) -> Iterator[int]:
    """Yield lone words such as `January`: among numbers, or if several head the rows."""
    if 2 * len(lone) > len(rows):
        return
    columns = grid.filled[lone].argmax(axis=1)
    for column in np.unique(columns):
        content = Content.of(grid.cells[full, column])
        texts = {line: grid.cells[line, column] for line in lone[columns == column]}
        words = [line for line in texts if is_word(texts[line])]
        words = [line for line in words if texts[line] not in content.counts]
        head_sections = len(words) > 1 and words[0] == rows[0] and content.repeats
        if content.counts and (content.is_numeric or head_sections):
            yield from words


def _closing_remarks(
    grid: CellGrid, rows: np.ndarray, counts: np.ndarray, full: np.ndarray
) -> list[int]:
    """Return the last few short texts, if a blank line or their length sets them apart."""

    def is_short_text(line: int) -> bool:
        return counts[line] <= _FEW_CELLS and not is_number(_first_cell(grid, line))

    closing = list(takewhile(is_short_text, rows[::-1][:_MOST_LINES]))[::-1]
    rows_are_adjacent = len(full) < 2 or np.median(np.diff(full)) == 1
    rows_are_padded = np.ptp(grid.lengths[full]) == 0
    for place, line in enumerate(closing):
        is_apart = rows_are_adjacent and not counts[line - 1]
        is_unpadded = rows_are_padded and grid.lengths[line] < grid.lengths[full[0]]
        if is_apart or (is_unpadded and counts[line] == 1):
            return closing[place:]
    return []


def align_short_lines(layout: Layout) -> Iterator[Guess]:
    """A lost separator has moved the cells after it one column to the left."""
    grid, rows = layout.grid, layout.rows
    if not len(rows):
        return
    width = int(np.median(grid.lengths[rows]))
    short = rows[grid.lengths[rows] < width]
    if not 0 < len(short) <= min(max(1, _RARE_SHARE * len(rows)), _ROWS_COMPARED):
        return
    contents = contents_of(grid.cells[rows[grid.lengths[rows] >= width][:_ROWS_COMPARED], :width])
    first = short[0]
    cells = listing(grid.cells[first, : grid.lengths[first]], 8)
    saw = f"Line {first + 1:,} has {grid.lengths[first]} cells, and most have {width}: {cells}."
    if len(short) > 1:
        saw += f" The same goes for {counted(len(short) - 1, 'more line')}."
    is_changed = False
    for line in short:
        aligned = _aligned(grid.cells[line, : grid.lengths[line]].tolist(), contents)
        is_changed |= aligned != grid.cells[line, :width].tolist()
        grid.fill(np.s_[line, :width], aligned)
    if is_changed:
        did = "Cells that fit only one column are put there, and the others are missing."
        yield Guess(saw, did, "Leave the cells where they are")
    else:
        yield Guess(f"{saw} If a cell is lacking elsewhere than at the end, mend the file.")


def _aligned(cells: list[str], contents: Sequence[Content]) -> list[str]:
    """Put the gap where the cells fit best, and keep those on which all best places agree."""
    gap = [""] * (len(contents) - len(cells))
    at_left = [content.misfit(cell) for cell, content in zip(cells, contents, strict=False)]
    shifted = zip(cells, contents[len(gap) :], strict=True)
    at_right = [content.misfit(cell) for cell, content in shifted]
    misfits = np.cumsum([0, *at_left]) + np.cumsum([0, *at_right[::-1]])[::-1]
    best = np.flatnonzero(misfits == misfits.min())
    if best[-1] == len(cells):
        return cells + gap
    earliest, latest = ([*cells[:place], *gap, *cells[place:]] for place in best[[0, -1]])
    return [
        one if one == other and content.is_of_kind(one) else ""
        for one, other, content in zip(earliest, latest, contents, strict=True)
    ]
