"""Opens a file, as Decision Table and the command line do."""

import os
import re
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from Orange.data import Table, dataset_dirs
from Orange.data.io import CSVReader, FileFormat

from ...core.data.numerals import COMMA, POINT
from ...core.options import checks
from ...core.runtime.progress import Progress, Watch, part
from ..formats import READERS
from ..formats.declared import FormatError
from ..guesses.guess import Guess, for_scripts
from ..guesses.steps import layout_of, step_names
from ..tables import warn
from .cells import CellGrid, text_grid
from .encodings import is_certain
from .kinds import typed_table
from .saved_roles import ROLES_SHEET, roles_in_attributes, roles_in_sheet, with_saved_roles
from .workbooks import WORKBOOKS, likeliest_sheet, named_sheet, sheets_of

#: Read here. Any other ending that Orange knows is read by Orange, and the rest is taken for text.
_TEXTS = (".csv", ".tsv", ".tab", ".txt", ".dat", ".data")
_TABS = (".tsv", ".tab")
_COMPRESSED = (".gz", ".bz2", ".xz")
#: Orange's way to give a column's kind and role in its name, as in `cD#class`. Not `C# skill`.
_FLAGS = re.compile(r"([cimw][CNDST]?|[CNDST][cimw]?)#(?=\S)")


@dataclass(frozen=True)
class FileOptions:
    """How to read a file. What is None is found out."""

    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    no_guess: tuple[str, ...] = ()  #: the steps of guesses/steps.py that are switched off


@dataclass(frozen=True, eq=False)
class Opened:
    table: Table
    guesses: Sequence[Guess] = ()
    #: By column, in the file's order, the cells as they were written, if the format has them.
    cells: Mapping[str, Collection[str]] = field(default_factory=dict)
    sheets: Sequence[str] = ()
    sheet: str | None = None

    @property
    def notes(self) -> list[str]:
        return [guess.text for guess in self.guesses]


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    no_guess: str | Iterable[str] = (),
) -> Table:
    """Return the table in a file. What was left out or converted is a `RoughSetWarning`.

    path: a text file, a workbook, or any file that Orange reads.
    sheet: of a workbook. By default the first visible one, unless another is twice as large.
    separator, encoding: of a text file, such as ";" and "cp1252". By default they are detected.
    decimal: "." or ",", for numbers such as 1.250 where the file leaves that open.
    no_guess: guesses to switch off, such as "summary_rows". Each warning gives its name.

    >>> len(read_table("iris"))
    150
    """
    options = FileOptions(sheet, separator, encoding, decimal, step_names(no_guess))
    opened = open_file(locate(path), options)
    warn(map(for_scripts, opened.guesses))
    return opened.table


def locate(path: str | os.PathLike[str]) -> Path:
    """Return the file that is meant. Orange also finds one without its ending, and its own."""
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"path is {path!r}. Give the name of a file, such as 'loans.csv'.")
    try:
        return Path(FileFormat.locate(os.fspath(path), dataset_dirs))
    except OSError:
        raise ValueError(f"Cannot read {path}: there is no such file. Check the name.") from None


def open_file(
    path: Path,
    options: FileOptions,
    columns: Collection[str] = (),
    progress: Progress | None = None,
) -> Opened:
    """Read a file. Of a workbook's sheets, one that has the named columns is preferred."""
    if options.decimal is not None:
        checks.choice("decimal", options.decimal, (POINT, COMMA))
    is_workbook = path.suffix.lower() in WORKBOOKS
    if options.sheet is not None and not is_workbook:
        raise ValueError(f"{path.name} has no sheets. Name a sheet only for an Excel workbook.")
    try:
        if is_workbook:
            opened = _workbook(path, options, columns, progress)
        else:
            opened = _other_file(path, options, progress)
    except OSError as error:
        reason = error.strerror or error
        raise ValueError(f"Cannot read {path}: {reason}. Check the name and the file.") from None
    opened.table.name = path.stem
    return opened


def _workbook(
    path: Path, options: FileOptions, columns: Collection[str], progress: Progress | None
) -> Opened:
    with sheets_of(path) as sheets:
        wanted = [name for name in sheets if sheets[name].is_visible and name != ROLES_SHEET]
        if options.sheet is not None:
            wanted = [named_sheet(sheets, options.sheet, path)]
        wanted = wanted or list(sheets)
        shares = np.linspace(0, 0.7, len(wanted) + 1)
        grids = {
            name: sheets[name].read(Watch(part(progress, *shares[i : i + 2])))
            for i, name in enumerate(wanted)
        }
        roles = (
            roles_in_sheet(sheets[ROLES_SHEET].read(Watch(None))) if ROLES_SHEET in sheets else {}
        )
    sheet = likeliest_sheet(grids, columns)
    opened = _of_grid(grids[sheet], options, part(progress, 0.7, 1))
    guesses = list(opened.guesses)
    others = [name for name in grids if name != sheet and grids[name].cells.size]
    others += [name for name in sheets if not sheets[name].is_visible and name != sheet]
    if others and options.sheet is None:
        saw = f"The sheet '{sheet}' is read. The file also has {checks.listing(others)}."
        guesses.insert(0, Guess(saw, "Choose a sheet to read another."))
    table = with_saved_roles(opened.table, roles)
    return replace(opened, table=table, guesses=guesses, sheets=list(sheets), sheet=sheet)


def _other_file(path: Path, options: FileOptions, progress: Progress | None) -> Opened:
    for reader in READERS:  # they go by the content, since their files may even end with .tab
        if reader.recognizes(path):
            return _declared(reader(str(path)))
    inner = Path(path.stem) if path.suffix in _COMPRESSED else path
    for ending, reader in FileFormat.readers.items() if inner.suffix.lower() not in _TEXTS else ():
        if path.name.lower().endswith(ending) and ending not in _COMPRESSED:
            return Opened(_read_by(reader(str(path))))
    if inner.suffix.lower() in _TABS:
        options = replace(options, separator=options.separator or "\t")
    return _text(path, options, progress)


def _text(path: Path, options: FileOptions, progress: Progress | None) -> Opened:
    watch = Watch(part(progress, 0, 0.5))
    grid, encoding = text_grid(path, options.separator, options.encoding, watch)
    opened = _of_grid(grid, options, part(progress, 0.5, 1))
    CSVReader.set_table_metadata(str(path), opened.table)
    if options.encoding or is_certain(encoding):
        return opened
    guess = Guess(
        f"The file is read as {encoding} text.", "If letters look wrong, choose its encoding."
    )
    return replace(opened, guesses=[guess, *opened.guesses])


def _of_grid(grid: CellGrid, options: FileOptions, progress: Progress | None) -> Opened:
    n_headers = _count_oranges_headers(grid)
    if n_headers:
        return _annotated(grid, n_headers)
    layout = layout_of(grid, options.no_guess)
    cells = layout.columns()
    fractions = grid.sheet.fractions
    table, guesses = typed_table(
        cells, options.decimal, fractions, options.no_guess, Watch(progress)
    )
    return Opened(table, [*layout.guesses, *guesses], cells)


def _count_oranges_headers(grid: CellGrid) -> int:
    """Orange saves the columns' kinds and roles in two more lines, or before their names."""
    top = grid.cells[:3].tolist()
    if len(top) == 3 and all(top[0]) and any(top[1]) and len(CSVReader.parse_headers(top)[0]) == 3:
        return 3
    return int(bool(top) and any(map(_FLAGS.match, top[0])))


def _annotated(grid: CellGrid, n_headers: int) -> Opened:
    rows = grid.cells[n_headers:]
    rows = rows[(rows != "").any(axis=1)]
    table = CSVReader.data_table(rows.tolist(), grid.cells[:n_headers].tolist())
    names = [_FLAGS.sub("", name) if n_headers == 1 else name for name in grid.cells[0]]
    columns = zip(names, rows.T, strict=True)
    table = with_saved_roles(table, roles_in_attributes(table))
    return Opened(table, cells={name: cells for name, cells in columns if name in table.domain})


def _declared(reader: Any) -> Opened:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        declared = reader.declared()
        table = declared.table()
    return Opened(table, [Guess(str(warning.message)) for warning in caught], declared.cells())


def _read_by(reader: Any) -> Table:
    try:
        return reader.read()
    except FormatError:  # it names the line and the remedy
        raise
    except Exception as error:  # Orange's readers raise all kinds
        raise ValueError(
            f"Cannot read {reader.filename}: {str(error).rstrip('.')}. Save the table as .xlsx or "
            "as 'CSV UTF-8'."
        ) from None
