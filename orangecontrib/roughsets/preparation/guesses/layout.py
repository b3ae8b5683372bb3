"""Which of a file's lines are the header, and which are the rows."""

from collections.abc import Sequence

import numpy as np

from ...core.options.checks import listing
from ...results.wording import counted
from ..reading.cells import CellGrid
from .guess import Guess
from .header import names_in, unique_names


class Layout:
    """The steps narrow it down. At first, one line is the header and all others are rows."""

    def __init__(self, grid: CellGrid) -> None:
        self.grid = grid
        #: The numbers of the lines that belong to the table, from 0.
        self.lines = np.flatnonzero(grid.filled.any(axis=1))
        if not len(self.lines):
            raise ValueError("The file is empty. Check the export that made it.")
        self.n_headers = 1
        self.guesses: list[Guess] = []

    @property
    def headers(self) -> np.ndarray:
        return self.lines[: self.n_headers]

    @property
    def rows(self) -> np.ndarray:
        return self.lines[self.n_headers :]

    def leave_out(self, lines: Sequence[int] | np.ndarray, what: str) -> list[Guess]:
        """Drop some lines, and return the entry that says so. `what` the first of them is."""
        if not len(lines):
            return []
        self.lines = np.setdiff1d(self.lines, lines, assume_unique=True)
        text = next(filter(None, self.grid.cells[lines[0]]))[:40]
        saw = f"Line {lines[0] + 1:,}, '{text}', {what}."
        if len(lines) == 1:
            return [Guess(saw, "It is left out.", "Keep the line")]
        did = f"It is left out, with {counted(len(lines) - 1, 'more line')} like it."
        return [Guess(saw, did, "Keep the lines")]

    def columns(self) -> dict[str, np.ndarray]:
        """Return the cells of the rows, by the name of their column."""
        names = names_in(self.grid.cells[self.headers])
        used = [i for i, name in enumerate(names) if name or self.grid.filled[self.rows, i].any()]
        cells = (self.grid.cells[self.rows, i] for i in used)
        return dict(zip(unique_names([names[i] for i in used]), cells, strict=True))

    def require_width(self) -> None:
        """A separator inside a cell has moved the cells after it into the wrong columns."""
        grid = self.grid
        width = int(np.median(grid.lengths[self.lines]))
        if width > 1:
            width = max(width, grid.lengths[self.lines[0]])
        too_long = self.lines[grid.filled[self.lines, width:].any(axis=1)]
        if len(too_long):
            line = too_long[0]
            length = grid.lengths[line]
            raise ValueError(
                f"Line {line + 1:,} has {length} cells, and most lines have {width}: "
                f"{listing(grid.cells[line, :length], 8)}. Choose the separator, and put quotes "
                "around any cell that holds it."
            )
