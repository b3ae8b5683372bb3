"""Headers that Orange's File took for data, and data that it took for the header.

Such a table's text is gone. For the files that we read ourselves, see reading/header_rows.py.
"""

import re
from collections.abc import Sequence

import numpy as np

from ..core.data.numerals import as_number
from ..core.options.checks import listing
from .columns import Column
from .damage import REMEDY
from .names import is_heading
from .recode import texts_of
from .spelling import BLANKS, is_mark
from .ticks import question_of

_MOST_TITLES = 10
_MOST_EXTRA_HEADERS = 3
#: The evidence for a further header row. A word among numbers gives 2, and one alone is a typo.
_ENOUGH_EVIDENCE = 4
#: The header is a row of data if this share of the names are like the cells below them.
_ECHO_SHARE = 0.7


def misread_header(columns: Sequence[Column]) -> str | None:
    """Say so if the names of the columns cannot be the file's real header."""
    filled = [column for column in columns if column.distinct]
    if len(columns) == 1 or (len(filled) == 1 and filled[0].texts):
        return (
            f"Only one column was read, '{(filled or columns)[0].name}'. Perhaps the separator "
            f"was missed, or a title line was taken for the header. {REMEDY}"
        )
    if _is_under_a_title(filled):
        return (
            "Orange has misread the header: the column names seem to stand in a row of "
            f"data, as when a title line is above them. {REMEDY}"
        )
    echoes = _names_that_are_cells(columns)
    if echoes:
        return (
            f"Orange has misread the header: the column names ({listing(echoes)}) "
            "are also values in their columns. The file seems to have no header line, so that its "
            f"first row was taken for one, or to repeat it. {REMEDY}"
        )
    return None


def _is_under_a_title(filled: Sequence[Column]) -> bool:
    unnamed = [c for c in filled if c.is_unnamed]
    if not (2 * len(unnamed) >= len(filled) > 0 and all(c.texts for c in filled)):
        return False
    cells = [texts_of(c.variable, c.cells)[1] for c in unnamed]
    rare = max(1, len(cells[0]) // 20)  # the header may stand above several blocks

    def has_rare_texts_only(row: int) -> bool:
        return all(rows[row] >= 0 and (rows == rows[row]).sum() <= rare for rows in cells)

    return any(map(has_rare_texts_only, range(min(_MOST_TITLES, len(cells[0])))))


def _names_that_are_cells(columns: Sequence[Column]) -> list[str]:
    names = {c: re.sub(r" \(\d+\)$", "", c.name) for c in columns}  # Orange numbers repeated ones
    values = {c: as_number(name) for c, name in names.items()}
    numbers = [c for c in columns if c.variable.is_continuous and np.isfinite(values[c])]
    steps = np.diff([value for value in values.values() if np.isfinite(value)])
    are_labels = (steps > 0).all() or (steps < 0).all()  # such as years or wavelengths

    def is_cell(column: Column) -> bool:
        name = names[column]
        is_missing = name in BLANKS or (is_mark(name) and name.lower() != "missing")
        was_empty = column.is_unnamed and column.distinct > 0 and not are_labels
        return name in column.texts or is_missing or was_empty

    echoes = list(filter(is_cell, columns))
    judged = {*echoes, *(c for c in columns if c.variable.is_primitive() and c.distinct)}
    worded = any(np.isnan(values[c]) for c in echoes)
    if worded and len(echoes) + len(numbers) >= max(2, _ECHO_SHARE * len(judged)):
        return [c.name for c in echoes]
    return []


def extra_header(columns: Sequence[Column]) -> tuple[int, dict[str, tuple[str, ...]]]:
    """Return how many first rows go on with the header, as with units, and their texts by column.

    Such a row has no cell like any other in its column, and several that stand out.
    """
    found: dict[str, tuple[str, ...]] = {}
    n_rows = columns[0].stored.shape[0] if columns else 0
    for row in range(min(_MOST_EXTRA_HEADERS, n_rows - 3)):  # some rows must be left to compare
        cells = {}
        evidence = 0
        for column in columns:
            weighed = _as_heading(column, row)
            if weighed is None:
                return row, found
            text, weight = weighed
            evidence += weight
            if text:
                cells[column.name] = (*found.get(column.name, ()), text)
        if evidence < _ENOUGH_EVIDENCE:
            return row, found
        found |= cells
    return max(map(len, found.values()), default=0), found


def _as_heading(column: Column, row: int) -> tuple[str, int] | None:
    """Return a cell's text and how much it speaks for a header; None if it is surely data."""
    if question_of(column.variable) or (len(column.texts) == 1 and column.missing):
        return "", 0  # the box of a tick-all question has its name in its cells too
    if column.variable.is_continuous:
        return ("", 0) if np.isnan(column.cells[row]) else None
    texts, rows = texts_of(column.variable, column.cells)
    if rows[row] < 0:
        return "", 0
    text = texts[rows[row]]
    if text in column.odd:
        return text, 0 if is_mark(text) else 2
    if column.spellings or ((rows == rows[row]).sum() > 1 and not is_mark(text)):
        return None
    return text, 2 if is_heading(text) else int(2 * column.distinct <= column.known)
