"""The cells of a workbook's sheets as text, with what the workbook says of them."""

import re
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import openpyxl
import xlrd
from openpyxl.styles.numbers import is_timedelta_format
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

from ...core.data.folding import folded
from ...core.options.checks import listing
from ...core.runtime.progress import Watch
from ..durations import duration_text
from .cells import CellGrid, SheetFacts, grid_of

WORKBOOKS = (".xlsx", ".xlsm", ".xls")

#: A sheet's header is among this many first lines.
_TOP_LINES = 30
# openpyxl gives what these find only if it holds the whole workbook, at 50 times the file's size.
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell [^>]*?ref="([A-Z]+\d+:[A-Z]+\d+)"')
_HIDDEN = re.compile(rb'<(?:\w+:)?(row|col) ([^>]*?\bhidden="(?:1|true)"[^>]*)>')
_FORMULA = re.compile(rb'<(?:\w+:)?c r="([A-Z]+\d+)"([^>]*)><(?:\w+:)?f[ >/]')
_TO_CALCULATE = re.compile(rb'fullCalcOnLoad="(?:1|true)"')


class Sheet(NamedTuple):
    is_visible: bool
    read: Callable[[Watch], CellGrid]


@contextmanager
def sheets_of(path: Path) -> Iterator[dict[str, Sheet]]:
    """Open a workbook, by its content and whatever its ending."""
    try:
        if not zipfile.is_zipfile(path):
            yield _old_sheets(xlrd.open_workbook(path, formatting_info=True))
            return
        with (
            path.open("rb") as file,
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
        ):
            with zipfile.ZipFile(path) as parts:
                names = [name for name in parts.namelist() if name.endswith("workbook.xml")]
                is_stale = any(_TO_CALCULATE.search(parts.read(name)) for name in names)
            yield {
                sheet.title: Sheet(sheet.sheet_state == "visible", partial(_grid, sheet, is_stale))
                for sheet in book.worksheets
            }
    except (KeyError, SyntaxError, zipfile.BadZipFile, xlrd.XLRDError, xlrd.compdoc.CompDocError):
        raise ValueError(
            f"{path.name} is no workbook, or is damaged or locked by a password. Open it in a "
            "spreadsheet program, and save it as .xlsx."
        ) from None


def named_sheet(sheets: Collection[str], name: str, path: Path) -> str:
    found = [sheet for sheet in sheets if folded(sheet) == folded(str(name))]
    if not found:
        raise ValueError(f"{path.name} has no sheet '{name}'. It has {listing(sheets, 12)}.")
    return found[0]


def likeliest_sheet(grids: dict[str, CellGrid], columns: Collection[str]) -> str:
    """Return the first large sheet that has these columns.

    A small one may list their names too, since it describes them.
    """
    wanted = set(map(folded, columns))

    def has_columns(grid: CellGrid) -> bool:
        return any(wanted <= set(map(folded, line)) for line in grid.cells[:_TOP_LINES])

    names = [name for name, grid in grids.items() if has_columns(grid)] or list(grids)
    sizes = {name: int(grids[name].filled.sum()) for name in names}
    return next(name for name in names if 2 * sizes[name] >= max(sizes.values()))


def _text(value: Any, fractions: set[str]) -> str:
    """Return a cell's value, whatever its format shows. Note it among `fractions` if it is one."""
    if value is None:
        return ""
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, timedelta):
        return duration_text(value.total_seconds())
    if isinstance(value, float) and not value.is_integer():
        fractions.add(str(value))
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _padded_grid(lines: Iterable[list[str]], report: Callable[[], None]) -> CellGrid:
    """In a sheet, every line has all cells."""
    grid = grid_of(iter(lines), report)
    width = np.flatnonzero(grid.filled.any(axis=0)).max(initial=-1) + 1
    return CellGrid(grid.cells[:, :width], np.full(len(grid.cells), width))


def _grid(sheet: Any, is_stale: bool, watch: Watch) -> CellGrid:
    fractions: set[str] = set()
    sheet.reset_dimensions()  # some programs state them wrongly
    lines = ([_text(value, fractions) for value in row] for row in sheet.values)
    grid = _padded_grid(lines, watch)
    with sheet._get_source() as source:
        xml = source.read()
    ranges = (range_boundaries(found.decode()) for found in _MERGED.findall(xml))
    hidden = _HIDDEN.findall(xml) if b"hidden=" in xml else []
    facts = SheetFacts(
        fractions=frozenset(fractions),
        merged=_inside([(slice(top - 1, end), left - 1) for left, top, _, end in ranges], grid),
        hidden_lines=[_number("r", tag) - 1 for kind, tag in hidden if kind == b"row"],
        hidden_columns=[
            column
            for kind, tag in hidden
            if kind == b"col"
            for column in range(_number("min", tag) - 1, _number("max", tag))
        ],
        uncalculated=_uncalculated(xml, grid, is_stale),
    )
    return replace(grid, sheet=facts)


def _number(attribute: str, tag: bytes) -> int:
    found = re.search(rf'\b{attribute}="(\d+)"', tag.decode())
    return int(found[1]) if found else 0


def _inside(merged: Iterable[tuple[slice, int]], grid: CellGrid) -> list[tuple[slice, int]]:
    n_lines, n_columns = grid.cells.shape
    inside = [(lines, i) for lines, i in merged if lines.start < n_lines and i < n_columns]
    return sorted(inside, key=lambda place: (place[0].start, place[1]))


def _uncalculated(xml: bytes, grid: CellGrid, is_stale: bool) -> list[tuple[int, int]]:
    """Return the formulas without a value. If all give 0 and ask to be worked out, 0 is none."""
    stored = {}
    for address, attributes in _FORMULA.findall(xml):
        line, column = (place - 1 for place in coordinate_to_tuple(address.decode()))
        if line < grid.cells.shape[0] and column < grid.cells.shape[1]:
            is_text = b't="str"' in attributes  # whose value may well be empty
            stored[line, column] = None if is_text else grid.cells[line, column]
    lacking = {"", "0"} if is_stale and set(stored.values()) <= {"", "0"} else {""}
    return [place for place, text in stored.items() if text in lacking]


def _old_sheets(book: Any) -> dict[str, Sheet]:
    """Of a workbook in the format of Excel 2003."""
    return {s.name: Sheet(not s.visibility, partial(_old_grid, book, s)) for s in book.sheets()}


def _old_grid(book: Any, sheet: Any, watch: Watch) -> CellGrid:
    fractions: set[str] = set()

    def text(cell: Any) -> str:
        known = book.format_map.get(book.xf_list[cell.xf_index].format_key)
        form = known.format_str if known else None
        return _text(_old_value(cell, form, book.datemode), fractions)

    grid = _padded_grid((list(map(text, row)) for row in sheet.get_rows()), watch)
    facts = SheetFacts(
        fractions=frozenset(fractions),
        merged=_inside([(slice(top, end), left) for top, end, left, _ in sheet.merged_cells], grid),
        hidden_lines=sorted(line for line, row in sheet.rowinfo_map.items() if row.hidden),
        hidden_columns=sorted(i for i, column in sheet.colinfo_map.items() if column.hidden),
    )
    return replace(grid, sheet=facts)


def _old_value(cell: Any, form: str | None, date_mode: int) -> Any:
    if cell.ctype in (xlrd.XL_CELL_DATE, xlrd.XL_CELL_NUMBER) and is_timedelta_format(form):
        return timedelta(days=cell.value)
    if cell.ctype == xlrd.XL_CELL_DATE:
        moment = xlrd.xldate_as_datetime(cell.value, date_mode)
        return moment.time() if cell.value < 1 else moment
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(cell.value)
    return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
