"""The cells of a text file, and the grid that holds those of any file."""

import csv
import io
import lzma
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import clevercsv
import numpy as np
from clevercsv.dialect import SimpleDialect
from Orange.data import open_compressed

from ...core.runtime.lazy import lazy
from ...core.runtime.progress import Watch
from ..damage import holds_rows
from .encodings import encoding_of

#: The separator is found in this many characters. All of a large file would take minutes.
_SAMPLE = 30_000
#: Without quotation marks only the separator is open, and this many lines show it.
_FIRST_LINES = 100
_SEPARATORS = ",;\t| "
#: For a file of one column. No line has it, since `_visible` takes it out.
_NO_SEPARATOR = "\ufeff"
#: Progress is shown after this many rows. With over 700, Python would collect garbage in each.
_CHUNK = 500
#: The most distinct texts that are remembered. More would be slower to look up than to keep twice.
_MOST_SHARED = 300_000


@dataclass(frozen=True)
class SheetFacts:
    """What a workbook says of its cells. Lines and columns are numbered from 0."""

    #: The fractions that it holds as numbers, so that their point is a decimal one.
    fractions: frozenset[str] = frozenset()
    merged: Sequence[tuple[slice, int]] = ()  #: the lines and the first column of each merged cell
    hidden_lines: Sequence[int] = ()
    hidden_columns: Sequence[int] = ()
    uncalculated: Sequence[tuple[int, int]] = ()  #: the formulas that have no stored value


@dataclass(frozen=True, eq=False)
class CellGrid:
    """Every line that was read, blank ones too."""

    cells: np.ndarray  #: lines x columns; trimmed, and empty where a line is short
    lengths: np.ndarray  #: per line, how many cells it had
    sheet: SheetFacts = SheetFacts()

    @lazy
    def filled(self) -> np.ndarray:
        return self.cells.astype(bool)

    def fill(self, places: Any, texts: str | Sequence[str]) -> None:
        self.cells[places] = texts
        self.filled[places] = self.cells[places].astype(bool)

    def reorder(self, lines: slice, columns: np.ndarray) -> None:
        self.filled[lines] = self.filled[lines, columns]
        self.cells[lines] = self.cells[lines, columns]


def text_grid(
    path: Path, separator: str | None, encoding: str | None, watch: Watch
) -> tuple[CellGrid, str]:
    """Return the cells, and the encoding that they were read by."""
    _require_options(separator, encoding)
    content = _content(path)
    encoding = encoding or encoding_of(content)
    if encoding is None:
        raise ValueError(f"{path.name} is no text. Save the table as .xlsx or as 'CSV UTF-8'.")
    stream = io.TextIOWrapper(io.BytesIO(content), encoding, newline="")
    try:
        dialect = _dialect(_visible(stream.read(_SAMPLE)), separator, path)
        stream.seek(0)
        lines = csv.reader(map(_visible, stream), **dialect)
        grid = grid_of(lines, lambda: watch(stream.buffer.tell() / (len(content) + 1)))
    except UnicodeError:
        raise ValueError(
            f"{path.name} is not {encoding} text throughout. Choose its encoding, such as utf-8 "
            "or cp1252, or save it as 'CSV UTF-8'."
        ) from None
    except (csv.Error, clevercsv.Error) as error:
        raise ValueError(
            f"{path.name} cannot be read as a table of text ({error}). Look for a quotation mark "
            "that is not closed, choose the separator and the encoding, or save it as .xlsx."
        ) from None
    if lines.line_num > len(grid.cells):  # some cell goes on over several lines
        _require_closed_quotes(grid, dialect["delimiter"], path)
    return grid, encoding


def _content(path: Path) -> bytes:
    try:
        with open_compressed(str(path), "rb") as file:
            return bytes(file.read())
    except (EOFError, zlib.error, lzma.LZMAError):
        raise ValueError(f"{path.name} is damaged or cut short. Copy or export it again.") from None


def _require_closed_quotes(grid: CellGrid, separator: str, path: Path) -> None:
    n_columns = int(np.median(grid.lengths[grid.lengths > 0]))
    for line, cells in enumerate(grid.cells.tolist(), 1):
        if "\n" in "".join(cells) and any(holds_rows(c, n_columns, separator) for c in cells):
            raise ValueError(
                f"A quotation mark in line {line:,} of {path.name} is not closed, so that the rows "
                "below it would be lost in one cell. Close it or remove it."
            )


def _visible(text: str) -> str:
    """Exports of fixed width pad with NUL, and joined files have a byte order mark each."""
    return text.replace("\0", "").replace("\ufeff", "")


def _dialect(sample: str, separator: str | None, path: Path) -> dict[str, Any]:
    """Return the arguments of `csv.reader`. A file's first quoted cell may follow the sample."""
    if not sample.strip():
        raise ValueError(f"{path.name} is empty. Check the export that made it.")
    has_quotes = any(sign in sample for sign in "\"'")
    head = sample if has_quotes else "".join(sample.splitlines(keepends=True)[:_FIRST_LINES])
    found = clevercsv.Detector().detect(head, delimiters=separator or _candidates(sample))
    found = found or SimpleDialect("", "", "")
    dialect = {
        "delimiter": separator or found.delimiter or _NO_SEPARATOR,
        "quotechar": found.quotechar or '"',
        "escapechar": "\\" if found.escapechar == "\\" else None,
        "skipinitialspace": True,
    }
    if separator or _is_table(sample, dialect):
        return dialect
    return {"delimiter": _NO_SEPARATOR, "skipinitialspace": True}


def _candidates(sample: str) -> str:
    """Under a line such as `comment,happy`, spaces part words, however even their number is."""
    in_first_line = set(sample.partition("\n")[0]) & set(_SEPARATORS)
    return _SEPARATORS.strip(" ") if in_first_line and " " not in in_first_line else _SEPARATORS


def _is_table(sample: str, dialect: dict[str, Any]) -> bool:
    """One column of prose has spaces and commas too, but its lines differ in how many."""
    lengths = [len(line) for line in csv.reader(io.StringIO(sample, newline=""), **dialect) if line]
    is_even = 2 * np.bincount(lengths)[2:].max(initial=0) > len(lengths)
    return bool(is_even or (lengths[0] > 1 and dialect["delimiter"] != " "))


def _require_options(separator: str | None, encoding: str | None) -> None:
    is_sign = isinstance(separator, str) and len(separator) == 1 and separator not in '"\r\n'
    if separator is not None and not is_sign:
        raise ValueError(
            f"separator is {separator!r}. Give the one character between cells, such as ';'."
        )
    try:
        io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
    except (LookupError, TypeError):
        raise ValueError(f"encoding is {encoding!r}. Give one such as 'utf-8' or 'gbk'.") from None


def grid_of(lines: Iterator[list[str]], report: Callable[[], None]) -> CellGrid:
    blocks = [(np.empty(0, object), np.empty(0, int))]
    shared: dict[str, str] = {}  # equal cells share one text, which saves most of the memory
    for first in lines:
        report()
        chunk = [first, *islice(lines, _CHUNK - 1)]
        counts = np.fromiter(map(len, chunk), int)
        texts = list(map(str.strip, chain.from_iterable(chunk)))
        if len(shared) > _MOST_SHARED:
            shared.clear()
        blocks.append((np.fromiter(map(shared.setdefault, texts, texts), object), counts))
    lengths = np.concatenate([counts for _, counts in blocks])
    places = np.arange(lengths.max(initial=0))
    grid = np.full((len(lengths), len(places)), "", object)
    start = 0
    for cells, counts in blocks:
        grid[start : start + len(counts)][places < counts[:, None]] = cells
        start += len(counts)
    return CellGrid(grid, lengths)
