"""From columns of text to an Orange table: numbers, dates, categories or free text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    TimeVariable,
    Variable,
)
from Orange.misc.collections import natural_sorted

from ...core.data.numerals import COMMA, POINT
from ...core.runtime.progress import Watch
from ..columns import oranges_most_values
from ..dates import ISO
from ..names import is_group_name, is_id_name
from ..places import are_places
from ..recode import DECIMAL, NA, OPEN, as_numbers
from ..spelling import (
    BLANKS,
    Spelling,
    abridged,
    are_codes,
    is_no_number,
    may_be_thousands,
    spellings_of,
)
from .layout import Layout

#: Text with more than Orange's 100 values is categories too, if each has so many rows on average.
_ROWS_PER_VALUE = 20
_MOST_VALUES = 5_000


@dataclass(frozen=True, eq=False)
class _Texts:
    """A column by its distinct texts."""

    name: str
    texts: list[str]
    rows: np.ndarray  #: per row, an index into the texts; -1 for a missing cell

    @classmethod
    def of(cls, name: str, cells: np.ndarray) -> "_Texts":
        rows, texts = pandas.factorize(cells)
        is_known = ~pandas.Series(texts).isin(BLANKS).to_numpy()
        if len(texts) <= _MOST_VALUES and NA in texts and are_places(name, texts[is_known]):
            is_known |= texts == NA
        places = np.where(is_known, is_known.cumsum() - 1, -1)
        return cls(name, texts[is_known].tolist(), places[rows])


@dataclass(frozen=True, eq=False)
class _Typed:
    variable: Variable
    values: np.ndarray  #: per distinct text
    note: str = ""
    sign: str | None = None  #: the decimal sign that the column proves
    is_open: bool = False  #: whether its decimal sign is a guess


def typed_table(
    layout: Layout, decimal: str | None, fractions: frozenset[str], watch: Watch
) -> tuple[Table, list[str]]:
    """Return the table, and a note on each column that is spelt otherwise than programs do.

    A column that leaves its decimal sign open takes `decimal`, or else that of the other columns.
    One that has any of a workbook's `fractions` has decimal points.
    """
    columns = []
    typed = []
    for name, cells in zip(layout.names, layout.cells.T, strict=True):
        column = _Texts.of(name, cells)
        has_fractions = bool(fractions) and not fractions.isdisjoint(column.texts)
        columns.append(column)
        typed.append(_typed(column, POINT if has_fractions else decimal))
        watch(len(typed) / len(layout.names))
    signs = {found.sign for found in typed if found.sign}
    for i, found in enumerate(typed):
        if found.is_open and len(signs) == 1:
            typed[i] = _typed(columns[i], *signs)
    notes = abridged([found.note for found in typed if found.note])
    return _table(columns, typed, len(layout.cells)), notes


def _table(columns: Sequence[_Texts], typed: Sequence[_Typed], n_rows: int) -> Table:
    features = [i for i, found in enumerate(typed) if not found.variable.is_string]
    texts = [i for i, found in enumerate(typed) if found.variable.is_string]
    X = np.empty((n_rows, len(features)))
    metas = np.empty((n_rows, len(texts)), object)
    for part, chosen, missing in ((X, features, np.nan), (metas, texts, "")):
        for place, i in enumerate(chosen):
            part[:, place] = np.append(typed[i].values, missing)[columns[i].rows]
    domain = Domain([typed[i].variable for i in features], None, [typed[i].variable for i in texts])
    return Table.from_numpy(domain, X, metas=metas)


def _typed(column: _Texts, decimal: str | None) -> _Typed:
    if are_codes(column.texts):
        return _words(column, rows_per_value=2)
    numbers = _plain_numbers(column.texts)
    if numbers is not None and not may_be_thousands(column.texts):
        return _plain(column, numbers)
    spellings = spellings_of(column.texts, decimal)
    if numbers is not None and spellings[0].form == POINT:
        return _with_decimal_points(column, numbers, spellings[0])
    spelt = _spelt(column, spellings[0]) if len(spellings) == 1 else None
    return spelt or _times(column) or _words(column, None if spellings else _ROWS_PER_VALUE)


def _plain_numbers(texts: list[str]) -> np.ndarray | None:
    try:
        numbers = np.fromiter(map(float, texts), float, len(texts))
    except ValueError:
        return None
    # Python also reads `1_11` and `inf`.
    return None if "_" in "".join(texts) or np.isinf(numbers).any() else numbers


def _plain(column: _Texts, numbers: np.ndarray) -> _Typed:
    """As in Orange, 0 and 1, or 1 and 2, are categories."""
    values = set(numbers[:3])
    is_flag = len(values) == len(numbers) > 0 and (values <= {0, 1} or values <= {1, 2})
    if is_flag:
        return _categories(column)
    variable = ContinuousVariable(column.name)
    has_point = any(POINT in text for text in column.texts[:1000])
    return _Typed(variable, numbers, sign=POINT if has_point else None)


def _with_decimal_points(column: _Texts, numbers: np.ndarray, spelling: Spelling) -> _Typed:
    """Numbers such as 5.300. A model that knows the column better can still correct them."""
    variable = ContinuousVariable(column.name, number_of_decimals=3)
    if not spelling.is_open:
        variable.attributes[DECIMAL] = POINT
    elif all(POINT in text or text == "0" for text in column.texts):
        variable.attributes[DECIMAL] = OPEN
    note = _doubt(column.name, max(column.texts, key=len)) if spelling.is_open else ""
    return _Typed(variable, numbers, note, is_open=spelling.is_open)


def _doubt(name: str, example: str) -> str:
    return (
        f"'{name}' is read with decimal points. If '{example}' has a point for thousands, choose "
        "the comma as the decimal sign."
    )


def _spelt(column: _Texts, spelling: Spelling) -> _Typed | None:
    """Return numbers or dates, if all texts are such or are marks of missing cells."""
    numbers = spelling.read(column.texts)
    marks = [column.texts[i] for i in np.flatnonzero(np.isnan(numbers))]
    if not all(map(is_no_number, marks)):
        return None
    has_fractions = np.nansum(numbers % 1) > 0
    is_few = len(numbers) <= 3 and not (spelling.is_date or has_fractions)
    if is_few and len(numbers) < np.count_nonzero(column.rows >= 0):  # such as 36 and 60 months
        return None
    variable = as_numbers(StringVariable(column.name), column.texts, spelling, ())
    if spelling.form == ISO and not marks:  # as Orange reads it
        return _Typed(variable.copy(compute_value=None), numbers)
    if spelling.is_open and all(COMMA in text or text == "0" for text in column.texts):
        variable.attributes[DECIMAL] = OPEN
    is_proof = not spelling.is_open and not spelling.is_date and has_fractions
    note = spelling.describe(column.name, column.texts, marks)
    return _Typed(variable, numbers, note, spelling.form if is_proof else None, spelling.is_open)


def _times(column: _Texts) -> _Typed | None:
    """Return times of day or months, such as 12:30 and 2024-12, which Orange can read."""
    variable = TimeVariable(column.name)
    try:
        return _Typed(variable, np.array([variable.parse_exact_iso(t) for t in column.texts]))
    except ValueError:
        return None


def _words(column: _Texts, rows_per_value: int | None) -> _Typed:
    """Return categories by Orange's rule, or if there are many that each have enough rows."""
    n_values = len(column.texts)
    n_rows = len(column.rows)
    is_few = n_values <= oranges_most_values(n_rows)
    names_rows = is_id_name(column.name) or is_group_name(column.name)
    is_repeated = rows_per_value and n_values <= min(_MOST_VALUES, n_rows / rows_per_value)
    if is_few or NA in column.texts or (is_repeated and not names_rows):
        return _categories(column)
    return _Typed(StringVariable(column.name), np.array(column.texts, object))


def _categories(column: _Texts) -> _Typed:
    values = natural_sorted(column.texts)
    place = {value: i for i, value in enumerate(values)}
    codes = np.array([place[text] for text in column.texts], float)
    return _Typed(DiscreteVariable(column.name, values), codes)
