"""What a spreadsheet leaves in its cells: merged ones, hidden ones and formulas."""

from collections.abc import Iterator

import numpy as np
from openpyxl.utils import get_column_letter

from ...core.options.checks import listing
from ...results.wording import counted
from .contents import first_rows, numbers_in
from .evidence import are_alike
from .guess import Guess
from .layout import Layout

#: With fewer labels, their rows could be alike by chance.
_FEWEST_BLOCKS = 10
#: A block's rows must be alike in a third of this many columns.
_MOST_COMPARED = 24
#: A header lies within this many first lines.
_TOP_LINES = 30


def fill_merged_cells(layout: Layout) -> Iterator[Guess]:
    """A cell that is merged over several rows is stored in the first, and holds for all of them."""
    grid = layout.grid
    is_row = np.asarray(grid.filled.any(axis=1))
    filled = []
    merged = [(lines, i) for lines, i in grid.sheet.merged if lines.stop > lines.start + 1]
    for lines, column in merged or _exported_merges(layout):
        below = np.arange(len(is_row))[lines][1:]
        below = below[is_row[below]]
        if len(below) and grid.filled[lines.start, column] and not _in_header(layout, lines):
            grid.fill(np.s_[below, column], grid.cells[lines.start, column])
            filled.append(_address(lines.start, column))
    if filled:
        saw = f"Some cells stand for several rows, as merged cells do: {listing(filled, 3)}."
        yield Guess(saw, "Each of those rows gets the value.", "Give it to the first row only")


def _exported_merges(layout: Layout) -> list[tuple[slice, int]]:
    """An export leaves a merged key in the first row of its block. The block's rows are alike."""
    grid, lines = layout.grid, layout.lines
    column = int(grid.filled[lines[:_TOP_LINES]].any(axis=0).argmax())
    has_label = grid.filled[lines, column]
    starts = lines[has_label]
    if not _FEWEST_BLOCKS < len(starts) <= 0.6 * len(lines):
        return []
    if len(set(grid.cells[starts, column])) < len(starts):
        return []
    rows = first_rows(grid.cells, lines[1:])
    blocks = has_label[1 : len(rows) + 1].cumsum()
    others = [
        numbers_in(cells, list(filter(None, dict.fromkeys(cells))))
        for cells in rows.T[column + 1 :][:_MOST_COMPARED]
    ]
    n_alike = sum(are_alike(numbers, True, blocks) for numbers in others if numbers is not None)
    if 3 * n_alike < max(len(others), 4):
        return []
    ends = [*starts[1:], lines[-1] + 1]
    return [(slice(start, end), column) for start, end in zip(starts, ends, strict=True)]


def _in_header(layout: Layout, lines: slice) -> bool:
    """A name that is merged over two header rows starts no later than the first wide line."""
    counts = layout.grid.filled[layout.lines[:_TOP_LINES]].sum(axis=1)
    are_words = not any(cell[:1].isdigit() for cell in layout.grid.cells[lines.start])
    return bool(lines.start <= layout.lines[np.argmax(counts > 1)] and are_words)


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
