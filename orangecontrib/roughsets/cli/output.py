"""A table as a file, with the cells of the input."""

import csv
import io
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import xlsxwriter
from Orange.data import Table, Variable
from Orange.data.io import CSVReader, ExcelReader, FileFormat, Flags

from ..preparation.reading.table import Opened
from ..preparation.recode import Recode

_FORMULA = re.compile(r"\s*(?:[=@].|[+-](?![\d.,]+(?:[eE][+-]?\d+|\s?%)?\s*$)(?![+-]*\s*$))", re.S)
#: A number that a spreadsheet shows as it was written.
_PLAIN = re.compile(r"(?=.{1,15}$)-?(?:0|[1-9][0-9]*)(?:\.([0-9]+))?")


@dataclass(frozen=True)
class _Written:
    name: str
    kind: str  #: as in the second line of Orange's header
    flags: list[str]  #: its third line
    cells: list[str]
    order: tuple[str, ...] = ()  #: the categories, if the input has them


def require_writable(output: Path, source: Path) -> None:
    """Refuse before the search, which may be long."""
    if os.path.exists(output) and output.samefile(source):
        raise ValueError("The output would replace the input and lose columns. Give another name.")
    if not _writer(output) or not os.path.isdir(os.path.dirname(os.path.realpath(output))):
        raise _cannot_write(output, "Give a .csv, .tab or .xlsx file in a folder that exists.")
    if os.path.exists(output) and not (output.is_file() and os.access(output, os.W_OK)):
        raise _cannot_write(output, "It is read-only, or not a file. Give another name.")


def write(output: Path, source: Opened, table: Table) -> list[str]:
    """Write a table that has the input's rows. Return what to tell the user."""
    writer = _writer(output)
    with replacing(output) as draft:
        if issubclass(writer, CSVReader):
            guard = not re.search(r"\.tab(\.\w+)?$", output.name.lower())
            return _write_text(draft, writer, list(_columns(table, source)), guard)
        if writer is ExcelReader:
            draft.write_bytes(_workbook(list(_columns(table, source))))
        else:
            writer.write_file(str(draft), table)
    return []


def require_free(file: Path, endings: Sequence[str], *others: Path | None) -> None:
    """Refuse a page or a model that cannot be written, or that would replace another file."""
    if file.suffix.lower() not in endings or not file.resolve().parent.is_dir():
        raise _cannot_write(file, f"Give a {endings[0]} file in a folder that exists.")
    if any(other and other.resolve() == file.resolve() for other in others):
        raise ValueError(f"{file} would replace another file of this call. Give another name.")


def _writer(output: Path) -> Any:
    name = output.name.lower()
    found = (w for end, w in FileFormat.writers.items() if name.endswith(end))
    return next(found, None)


def _cannot_write(output: Path, why: str) -> ValueError:
    return ValueError(f"Cannot write {output}. {why}")


@contextmanager
def replacing(output: Path) -> Iterator[Path]:
    """Yield a file that replaces the output once it is whole. Its mode and any link to it stay."""
    target = output.resolve()
    try:
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            draft = Path(folder, output.name.lower())
            yield draft
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        remedy = "Close the file if it is open, or choose another folder."
        raise _cannot_write(output, f"{error.strerror or error}. {remedy}") from None


def _columns(table: Table, source: Opened) -> Iterator[_Written]:
    domain = table.domain
    read = source.table.domain
    roles = {v.name: ["class"] for v in domain.class_vars}
    roles |= {v.name: ["meta"] for v in domain.metas}
    names = [*source.cells, *(variable.name for variable in domain.variables + domain.metas)]
    for name in dict.fromkeys(filter(domain.__contains__, names)):
        variable = domain[name]
        as_read = (read if name in read else domain)[name]
        if name in source.cells:
            cells = list(source.cells[name])
            if isinstance(as_read.compute_value, Recode):  # Orange cannot read such numbers
                as_read = as_read.compute_value.variable
        else:
            cells = _texts(source.table if name in read else table, as_read)
        order = tuple(getattr(as_read, "values", ()))
        yield _Written(
            name,
            (variable if variable.is_discrete else as_read).TYPE_HEADERS[0],
            [*roles.get(name, []), *(f"{k}={v}" for k, v in sorted(as_read.attributes.items()))],
            cells,
            order if len(order) > 1 else (),
        )
    if table.has_weights():
        weights = list(map(repr, table.W.ravel().tolist()))
        yield _Written("weights", "continuous", ["weight"], weights)


def _texts(table: Table, variable: Variable) -> list[str]:
    cells = table.get_column(variable)
    if variable.is_string:
        return [cell if isinstance(cell, str) else "" for cell in cells]
    if variable.is_continuous and not variable.is_time:
        return ["" if np.isnan(x) else repr(float(x)).removesuffix(".0") for x in cells]
    return ["" if np.isnan(x) else variable.repr_val(x) for x in cells]


def _as_text(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def _write_text(file: Path, writer: Any, columns: list[_Written], guard: bool) -> list[str]:
    """Write with Orange's three header lines. A spreadsheet would run =1+1 even in quotes."""
    shown = _as_text if guard else str
    written = [
        replace(c, name=shown(c.name), cells=[*map(shown, c.cells)], order=(*map(shown, c.order),))
        for c in columns
    ]
    # Orange takes ' for the quotation mark of a file that has no other.
    quoted = any("'" in text for c in written for text in (c.name, *c.order, *c.cells[:10]))
    quoting: Any = csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL
    with writer.open(str(file), mode="wt", newline="", encoding="utf-8") as stream:
        lines = csv.writer(stream, delimiter=writer.DELIMITERS[0], quoting=quoting)
        lines.writerow(c.name for c in written)
        kinds = (Flags.join(c.order) or c.kind for c in written)
        # A list that starts with a negative number would be a formula too.
        lines.writerow(" " + kind if shown(kind) != kind else kind for kind in kinds)
        lines.writerow(shown(Flags.join(c.flags)) for c in written)
        lines.writerows(zip(*(c.cells for c in written), strict=True))
    if written == columns:
        return []
    return [
        "Text that a spreadsheet would run as a formula is written with ' before it. "
        "To keep it as it is, write an .xlsx or .tab file."
    ]


def _workbook(columns: list[_Written]) -> bytes:
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        shapes = [book.add_format({"num_format": f"{0:.{n}f}"}) for n in range(15)]
        for j, column in enumerate(columns):
            numeric = column.kind == "continuous" and not any(
                re.match(r"\s*0\d|\s*\d{16}", cell) for cell in column.cells
            )  # leading zeros and long runs of digits mark codes
            for i, cell in enumerate([column.name, *column.cells]):
                plain = _PLAIN.fullmatch(cell) if i and numeric else None
                if plain:
                    failed = sheet.write_number(i, j, float(cell), shapes[len(plain[1] or "")])
                else:
                    failed = cell and sheet.write_string(i, j, cell)
                if failed:
                    raise ValueError(
                        f"A spreadsheet has no room for row {i:,} of '{column.name}': the table "
                        "or the text is too long. Write a .csv or .tab file."
                    )
    return stream.getvalue()
