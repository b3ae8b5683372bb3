"""What a workbook knows of its cells beyond their text."""

from collections.abc import Iterator

import numpy as np
from openpyxl.utils import get_column_letter

from ...core.options.checks import listing
from ...results.wording import counted
from .entry import Guess
from .layout import Layout


def fill_merged_cells(layout: Layout) -> Iterator[Guess]:
    """A cell that is merged over several rows is stored in the first, and holds for all of them."""
    grid = layout.grid
    is_row = np.asarray(grid.filled.any(axis=1))
    filled = []
    for lines, column in grid.sheet.merged:
        below = np.arange(len(is_row))[lines][1:]
        below = below[is_row[below]]
        if len(below) and grid.filled[lines.start, column] and not _in_header(layout, lines):
            grid.fill(np.s_[below, column], grid.cells[lines.start, column])
            filled.append(_address(lines.start, column))
    if filled:
        saw = f"Some cells are merged over several rows: {listing(filled, 3)}."
        yield Guess(saw, "Each of those rows gets the value.", "Give it to the first row only")


def _in_header(layout: Layout, lines: slice) -> bool:
    """A name that is merged over two header rows starts no later than the first wide line."""
    counts = layout.grid.filled[layout.lines[:30]].sum(axis=1)
    return bool(lines.start <= layout.lines[np.argmax(counts > 1)] and _are_words(layout, lines))


def _are_words(layout: Layout, lines: slice) -> bool:
    return not any(cell[:1].isdigit() for cell in layout.grid.cells[lines.start])


def empty_formulas_without_values(layout: Layout) -> Iterator[Guess]:
    """Programs write formulas with no value or with 0, for a spreadsheet to work them out."""
    places = layout.grid.sheet.uncalculated
    if places:
        layout.grid.fill(tuple(np.transpose(places)), "")
        yield Guess(
            f"The workbook has no values for {counted(len(places), 'formula')}, such as in "
            f"{_address(*places[0])}.",
            "They are taken as missing. Open it in a spreadsheet program and save it to get them.",
            "Take what is stored",
        )


def name_hidden_cells(layout: Layout) -> Iterator[Guess]:
    sheet, filled = layout.grid.sheet, layout.grid.filled
    rows = [f"{line + 1}" for line in sheet.hidden_lines if filled[line : line + 1].any()]
    columns = [get_column_letter(i + 1) for i in sheet.hidden_columns if filled[:, i : i + 1].any()]
    for noun, hidden in (("row", rows), ("column", columns)):
        if hidden:
            yield Guess(
                f"The sheet has {counted(len(hidden), f'hidden {noun}')}: {listing(hidden, 3)}. "
                "What is hidden or filtered out is read too. To leave it out, delete it."
            )


def _address(line: int, column: int) -> str:
    return f"{get_column_letter(column + 1)}{line + 1}"
