"""A table as a file, with the cells of the input."""

import csv
import io
import os
import re
import secrets
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from math import isfinite
from pathlib import Path
from typing import Any

import numpy as np
import xlsxwriter
from Orange.data import Table, Variable
from Orange.data.io import CSVReader, ExcelReader, FileFormat, Flags

from ..preparation.choices import GROUP, PROTECTED, TIME
from ..preparation.reading.saved_roles import ROLE, ROLES_HEADER, ROLES_SHEET, roles_to_save
from ..preparation.reading.table import Opened
from ..preparation.recode import Recode
from ..preparation.tables import in_own_columns
from ..results.new_rows import FORMULAS_ESCAPED

#: Text that starts with = or @, or with a sign unless it is a number or only signs.
_FORMULA = re.compile(r"\s*(?:[=@].|[+-](?![\d.,]+(?:[eE][+-]?\d+|\s?%)?\s*$)(?![+-]*\s*$))", re.S)
#: A number that a spreadsheet shows as it was written.
_PLAIN = re.compile(r"(?=.{1,15}$)-?(?:0|[1-9][0-9]*)(?:\.([0-9]+))?")
#: Leading zeros and long runs of digits, which a spreadsheet's number would lose.
_CODE = re.compile(r"\s*0\d|\s*\d{16}")


@dataclass(frozen=True)
class _Written:
    name: str
    kind: str  #: as in the second line of Orange's header
    flags: list[str]  #: its third line
    cells: list[str]
    order: tuple[str, ...] = ()  #: the categories, if the input has them
    is_as_spelt: bool = False  #: whether the cells are the input's own texts


def require_writable(output: Path, endings: Sequence[str], inputs: Sequence[Path]) -> None:
    """Refuse before the search, which may be long."""
    if os.path.exists(output) and any(os.path.exists(i) and output.samefile(i) for i in inputs):
        raise ValueError(f"{output} would replace the input. Give another name.")
    has_folder = os.path.isdir(os.path.dirname(os.path.realpath(output)))
    if not output.name.lower().endswith(tuple(endings)) or not has_folder:
        raise _cannot_write(output, f"Give a {endings[0]} file in a folder that exists.")
    if os.path.exists(output) and not (output.is_file() and os.access(output, os.W_OK)):
        raise _cannot_write(output, "It is read-only, or not a file. Give another name.")


def write(output: Path, source: Opened, table: Table, *, with_roles: bool) -> list[str]:
    """Write a table that has the input's rows. Return what to tell the user.

    `with_roles` gives a .csv file Orange's three header lines, which a .tab file always has, and a
    workbook a sheet with the roles. The next run reads them from there.
    """
    writer = next(w for end, w in FileFormat.writers.items() if output.name.lower().endswith(end))
    table = in_own_columns(table)
    with replacing(output) as draft:
        if issubclass(writer, CSVReader):
            is_tab = bool(re.search(r"\.tab(\.\w+)?$", output.name.lower()))
            has_kinds = with_roles or is_tab
            columns = list(_columns(table, source, plain_numbers=has_kinds))
            # A spreadsheet opens a .csv file, and would run =1+1 even in quotes.
            written = columns if is_tab else list(map(_without_formulas, columns))
            _write_text(draft, writer, written, has_kinds)
            return [] if written == columns else [FORMULAS_ESCAPED]
        if writer is ExcelReader:
            columns = list(_columns(table, source, plain_numbers=False))
            draft.write_bytes(_workbook(columns, roles_to_save(table) if with_roles else {}))
        else:
            writer.write_file(str(draft), table)
    return []


def _cannot_write(output: Path, why: str) -> ValueError:
    return ValueError(f"Cannot write {output}. {why}")


@contextmanager
def replacing(output: Path) -> Iterator[Path]:
    """Yield a file that replaces the output once it is whole. Its mode and any link to it stay."""
    target = output.resolve()
    # Not from tempfile: on Windows its folders give their files owner-only rights, and it retries
    # almost without end where it may not write.
    folder = target.with_name(f".draft-{secrets.token_hex(8)}")
    draft = folder / output.name.lower()
    try:
        folder.mkdir()
        if target.exists():
            draft.touch()
            shutil.copymode(target, draft)
        yield draft
        draft.replace(target)
    except OSError as error:
        remedy = "Close the file if it is open, or choose another folder."
        raise _cannot_write(output, f"{error.strerror or error}. {remedy}") from None
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _columns(table: Table, source: Opened, *, plain_numbers: bool) -> Iterator[_Written]:
    """`plain_numbers` writes `R$ 1.250` as 1250, since text is no attribute or target to Orange."""
    domain = table.domain
    read = source.table.domain
    roles = {v.name: ["class"] for v in domain.class_vars}
    roles |= {v.name: ["meta"] for v in domain.metas}
    for name, role in roles_to_save(table).items():
        if role in (GROUP, TIME, PROTECTED):
            roles[name].append(f"{ROLE}={role}")
    names = [*source.cells, *(variable.name for variable in domain)]
    for name in dict.fromkeys(filter(domain.__contains__, names)):
        variable = domain[name]
        as_read = (read if name in read else domain)[name]
        if name in source.cells:
            cells = list(source.cells[name])
            if isinstance(as_read.compute_value, Recode):  # Orange cannot read such numbers
                as_read = as_read.compute_value.variable
        else:
            cells = _texts(source.table if name in read else table, as_read)
        takes_part = variable not in domain.metas
        if plain_numbers and takes_part and variable.is_continuous and not as_read.is_continuous:
            as_read = variable
            cells = _texts(table, variable)
        order = tuple(getattr(as_read, "values", ()))
        yield _Written(
            name,
            (variable if variable.is_discrete else as_read).TYPE_HEADERS[0],
            [*roles.get(name, []), *(f"{k}={v}" for k, v in sorted(as_read.attributes.items()))],
            cells,
            order if len(order) > 1 else (),
            is_as_spelt=name in source.cells,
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


def _without_formulas(column: _Written) -> _Written:
    return replace(
        column,
        name=_as_text(column.name),
        cells=list(map(_as_text, column.cells)),
        order=tuple(map(_as_text, column.order)),
    )


def _write_text(file: Path, writer: Any, columns: list[_Written], with_roles: bool) -> None:
    # Orange takes ' for the quotation mark of a file that has no other.
    quoted = any("'" in text for c in columns for text in (c.name, *c.order, *c.cells[:10]))
    quoting: Any = csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL
    # Excel needs the byte order mark to read UTF-8.
    encoding = "utf-8" if with_roles else "utf-8-sig"
    with writer.open(str(file), mode="wt", newline="", encoding=encoding) as stream:
        lines = csv.writer(stream, delimiter=writer.DELIMITERS[0], quoting=quoting)
        lines.writerow(column.name for column in columns)
        if with_roles:
            lines.writerow(map(_kind_of, columns))
            lines.writerow(_as_text(Flags.join(column.flags)) for column in columns)
        lines.writerows(zip(*(column.cells for column in columns), strict=True))


def _kind_of(column: _Written) -> str:
    """A list of values that starts with a negative number would be a formula, but for a space."""
    kind = Flags.join(column.order) or column.kind
    return f" {kind}" if _FORMULA.match(kind) else kind


def _workbook(columns: list[_Written], roles: Mapping[str, str]) -> bytes:
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        shapes = [book.add_format({"num_format": f"{0:.{n}f}"}) for n in range(15)]
        for j, column in enumerate(columns):
            has_codes = any(map(_CODE.match, column.cells))
            numeric = column.kind == "continuous" and not has_codes
            for i, cell in enumerate([column.name, *column.cells]):
                plain = _PLAIN.fullmatch(cell) if i and numeric else None
                if plain:
                    failed = sheet.write_number(i, j, float(cell), shapes[len(plain[1] or "")])
                elif i and numeric and cell and not column.is_as_spelt and isfinite(float(cell)):
                    failed = sheet.write_number(i, j, float(cell))  # such as 1/3, in all its digits
                else:
                    failed = cell and sheet.write_string(i, j, cell)
                if failed:
                    raise ValueError(
                        f"A spreadsheet has no room for row {i:,} of '{column.name}': the table "
                        "or the text is too long. Write a .csv or .tab file."
                    )
        if roles:
            sheet = book.add_worksheet(ROLES_SHEET)
            for i, (name, role) in enumerate([ROLES_HEADER, *roles.items()]):
                sheet.write_string(i, 0, name)
                sheet.write_string(i, 1, role)
    return stream.getvalue()
