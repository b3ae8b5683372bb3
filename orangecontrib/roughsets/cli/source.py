"""The input file: its table, and its cells as they were written."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from Orange.data import Table, dataset_dirs
from Orange.data.io import FileFormat
from Orange.data.io_base import DataTableMixin, Flags, _TableHeader

from ..preparation.formats import READERS
from ..preparation.formats.declared import FormatError
from ..preparation.formats.reader import DeclaredReader
from ..preparation.recode import without_byte_order_mark

_SAVE_AS = "Save the table as .xlsx, or as 'CSV UTF-8' with one header line."


@dataclass
class Source:
    table: Table
    #: By column, in the file's order. Empty for a format that holds numbers and not their text.
    cells: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def locate(name: str) -> Path:
    """Return the file that is meant. Orange also finds one without its extension, and its own."""
    try:
        return Path(FileFormat.locate(name, dataset_dirs))
    except OSError:
        raise ValueError(f"Orange cannot read {name}: no such file. Check the name.") from None


def read(path: Path) -> Source:
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            source = _read(_reader(path))
    except FormatError:
        raise
    except Exception as error:  # Orange's readers raise all kinds
        remedy = "Check the name and its permissions." if getattr(error, "errno", 0) else _SAVE_AS
        raise ValueError(f"Orange cannot read {path}: {str(error).rstrip('.')}. {remedy}") from None
    if any("\0" in name for name in source.cells):
        raise ValueError(f"Orange cannot read {path}: it seems to be UTF-16 text. {_SAVE_AS}")
    source.table = without_byte_order_mark(source.table)
    source.cells = {name.removeprefix("\ufeff"): cells for name, cells in source.cells.items()}
    source.notes = [str(w.message) for w in caught if w.category is UserWarning]
    return source


def _reader(path: Path) -> Any:
    """The field's files go by their content, since they come with any extension, even .tab."""
    by_content = (reader for reader in READERS if reader.recognizes(path))
    by_name = (r for end, r in FileFormat.readers.items() if _has_extension(path, end))
    if kind := next(by_content, None) or next(by_name, None):
        return kind(str(path))
    raise ValueError("its extension is not known. If it is text, rename it to end in .csv or .tab")


def _has_extension(path: Path, extension: str) -> bool:
    return extension not in (".gz", ".bz2", ".xz") and path.name.lower().endswith(extension)


def _read(reader: Any) -> Source:
    if isinstance(reader, DeclaredReader):
        declared = reader.declared()
        return Source(declared.table(), declared.cells())
    cells: dict[str, list[str]] = {}

    def data_table(lines: Iterable[list[str]]) -> Table:
        """Take the cells as Orange has split them, before it turns them into numbers."""
        nonlocal cells
        headers, body = DataTableMixin.parse_headers(lines)
        rows = [row for row in body if any(row)]
        table = DataTableMixin.data_table([*headers, *rows])
        cells = {
            name: [row[i] if i < len(row) else "" for row in rows]
            for i, name in _names(headers, rows).items()
        }
        return table

    reader.data_table = data_table
    table = reader.read()
    return Source(table, cells)


def _names(headers: list[list[str]], rows: list[list[str]]) -> dict[int, str]:
    """Return the name that Orange gives each column that it reads, by position in the file."""
    header, unnamed = _TableHeader(headers), count(1)
    DataTableMixin.adjust_data_width([list(row) for row in rows[:1]], header)
    return {
        i: name or f"Feature {next(unnamed)}"
        for i, (name, text) in enumerate(zip(header.names, header.flags, strict=False))
        if not ((flags := Flags(Flags.split(text))).i or flags.w)
    }
