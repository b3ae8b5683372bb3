"""Which of a file's cells are the table, with a note on all that is left out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.options.checks import listing
from ...results.wording import counted
from . import extra_lines
from .cells import CellGrid
from .contents import first_rows
from .header_rows import count_headers, names_in, unique_names


@dataclass(frozen=True, eq=False)
class Layout:
    names: list[str]
    cells: np.ndarray  #: the rows of data x the names
    notes: list[str]


def layout_of(grid: CellGrid) -> Layout:
    lines = np.flatnonzero(grid.filled.any(axis=1))
    if not len(lines):
        raise ValueError("The file is empty. Check the export that made it.")
    titles = extra_lines.titles(grid, lines)
    notes = [_left_out("A title above the header", grid, titles)]
    lines = lines[len(titles) :]

    _add_cell_for_row_names(grid, lines)
    _require_width(grid, lines)
    width = _table_width(grid, lines)
    notes.append(_on_margin(grid, lines, width))
    grid = CellGrid(grid.cells[:, :width], grid.lengths)
    lines = lines[grid.filled[lines].any(axis=1)]

    headers = lines[: count_headers(first_rows(grid.cells, lines))]
    notes.append(_on_header(grid.cells[headers]))
    lines = lines[len(headers) :]

    repeats = extra_lines.repeated_headers(grid, lines, headers)
    notes.append(_left_out("A repeated header", grid, repeats))
    lines = _without(lines, repeats)

    remarks = extra_lines.remarks(grid, lines, repeats)
    notes.append(_left_out("A line that is no row of the table", grid, remarks))
    lines = _without(lines, remarks)

    totals = extra_lines.totals(grid, lines)
    notes.append(_left_out("A row of totals", grid, totals))
    lines = _without(lines, totals)

    names = names_in(grid.cells[headers])
    used = [i for i, name in enumerate(names) if name or grid.filled[lines, i].any()]
    cells = grid.cells[lines[:, None], used]
    return Layout(unique_names([names[i] for i in used]), cells, list(filter(None, notes)))


def _without(lines: np.ndarray, others: Sequence[int]) -> np.ndarray:
    return np.setdiff1d(lines, others, assume_unique=True)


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


def _require_width(grid: CellGrid, lines: np.ndarray) -> None:
    """A separator inside a cell has moved the cells after it into the wrong columns."""
    width = int(np.median(grid.lengths[lines]))
    if width > 1:
        width = max(width, grid.lengths[lines[0]])
    too_long = lines[grid.filled[lines, width:].any(axis=1)]
    if len(too_long):
        line = too_long[0]
        length = grid.lengths[line]
        raise ValueError(
            f"Line {line + 1:,} has {length} cells, and most lines have {width}: "
            f"{listing(grid.cells[line, :length], 8)}. Choose the separator, and put quotes "
            "around any cell that holds it."
        )


def _table_width(grid: CellGrid, lines: np.ndarray) -> int:
    """Notes and small summaries beside a table lie beyond an empty column, and fill few rows."""
    shares = grid.filled[lines].mean(axis=0)
    last_full = np.flatnonzero(shares >= shares.max() / 2)[-1]
    empty = np.flatnonzero(shares[last_full:] == 0)
    return int(last_full + empty[0]) if len(empty) else len(shares)


def _on_margin(grid: CellGrid, lines: np.ndarray, width: int) -> str:
    texts = grid.cells[lines, width:][grid.filled[lines, width:]]
    return f"Cells beside the table are left out: {listing(texts, 3)}." if len(texts) else ""


def _on_header(headers: np.ndarray) -> str:
    if not len(headers):
        return (
            "The file seems to have no header: its first row is like the others, so it is taken "
            "for data and the columns are numbered. To name them, add a header line to the file."
        )
    if len(headers) == 1:
        return ""
    texts = listing(dict.fromkeys(filter(None, headers[1])), 3)
    return f"A second header row ({texts}) is no data. The header has {len(headers)} rows in all."


def _left_out(what: str, grid: CellGrid, lines: Sequence[int] | np.ndarray) -> str:
    if not len(lines):
        return ""
    text = next(filter(None, grid.cells[lines[0]]))[:40]
    first = f"{what} is left out: line {lines[0] + 1:,}, '{text}'"
    if len(lines) == 1:
        return f"{first}."
    return f"{first}, and {counted(len(lines) - 1, 'more line')} like it."
