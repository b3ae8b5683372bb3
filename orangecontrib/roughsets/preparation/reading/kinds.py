"""From columns of text to an Orange table: numbers, dates, categories or free text."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta, timezone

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
from ..dates import ISO, offsets_name, utc_offsets
from ..guesses.guess import Guess
from ..guesses.values import abridged, on_spelling, on_strays
from ..names import is_group_name, is_id_name
from ..order import recognised
from ..recode import DECIMAL, NA, OPEN, Texts, as_numbers
from ..spelling import (
    BLANKS,
    Spelling,
    are_codes,
    are_places,
    is_no_number,
    may_be_thousands,
    oranges_most_values,
    plain_numbers,
    spellings_of,
)

#: Text with more than Orange's 100 values is categories too, if each has this many rows on average.
_ROWS_PER_VALUE = 20
_MOST_VALUES = 5_000
#: Thousands that a spreadsheet took for decimals, and whose last zeros it dropped: 25.461 and 29.8.
_CLIPPED = re.compile(r"-?(0|[1-9]\d{0,2}(\.\d{0,2}[1-9])?)")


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
    guess: Guess | None = None
    sign: str | None = None  #: the decimal sign that the column proves
    is_open: bool = False  #: whether its decimal sign is a guess


def typed_table(
    cells: Mapping[str, np.ndarray],
    decimal: str | None,
    fractions: frozenset[str],
    no_guess: Collection[str],
    watch: Watch,
) -> tuple[Table, list[Guess]]:
    """Return the table, and an entry on each column that is spelt otherwise than programs do.

    A column that leaves its decimal sign open takes `decimal`, or else that of the other columns.
    One that has any of a workbook's `fractions` has decimal points.
    """
    columns = []
    typed = []
    for name, own in cells.items():
        column = _Texts.of(name, own)
        has_fractions = bool(fractions) and not fractions.isdisjoint(column.texts)
        columns.append(column)
        typed.append(_typed(column, POINT if has_fractions else decimal, no_guess))
        watch(len(typed) / len(cells))
    signs = {found.sign for found in typed if found.sign}
    for i, found in enumerate(typed):
        if found.is_open and len(signs) == 1:
            typed[i] = _typed(columns[i], next(iter(signs)), no_guess)
        elif COMMA in signs and not decimal and not fractions and _may_be_clipped(columns[i]):
            typed[i] = replace(found, guess=found.guess or _doubt(columns[i]))
    guesses = [found.guess for found in typed if found.guess]
    steps = dict.fromkeys(guess.step for guess in guesses)
    listed = [one for step in steps for one in abridged([g for g in guesses if g.step == step])]
    pairs = list(zip(columns, typed, strict=True))
    pairs += [(column, zones) for column, found in pairs if (zones := _zones(column, found))]
    return _table(pairs, len(columns[0].rows) if columns else 0), listed


def _zones(column: _Texts, dates: _Typed) -> _Typed | None:
    """Give dates their one time zone, or return a column of their several."""
    if not (dates.variable.is_time and dates.variable.have_date and dates.variable.have_time):
        return None
    offsets = utc_offsets(column.texts)
    if np.ptp(offsets):
        hours = np.array([f"{offset / 3600:g}" for offset in offsets], object)
        return _Typed(StringVariable(offsets_name(column.name)), hours)
    if offsets[0]:
        dates.variable.timezone = timezone(timedelta(seconds=offsets[0]))
    return None


def _table(columns: Sequence[tuple[_Texts, _Typed]], n_rows: int) -> Table:
    features = [(own.rows, typed) for own, typed in columns if not typed.variable.is_string]
    texts = [(own.rows, typed) for own, typed in columns if typed.variable.is_string]
    X = np.empty((n_rows, len(features)))
    metas = np.empty((n_rows, len(texts)), object)
    for part, chosen, missing in ((X, features, np.nan), (metas, texts, "")):
        for place, (rows, typed) in enumerate(chosen):
            part[:, place] = np.append(typed.values, missing)[rows]
    domain = Domain([t.variable for _, t in features], None, [t.variable for _, t in texts])
    return Table.from_numpy(domain, X, metas=metas)


def _typed(column: _Texts, decimal: str | None, no_guess: Collection[str]) -> _Typed:
    if are_codes(column.texts):
        return _words(column, rows_per_value=2)
    numbers = plain_numbers(column.texts)
    if numbers is not None:
        return _of_plain_numbers(column, numbers, decimal, no_guess)
    spellings = spellings_of(column.texts, decimal)
    spelt = _spelt(column, spellings[0], no_guess) if len(spellings) == 1 else None
    return spelt or _times(column) or _words(column, None if spellings else _ROWS_PER_VALUE)


def _of_plain_numbers(
    column: _Texts, numbers: np.ndarray, decimal: str | None, no_guess: Collection[str]
) -> _Typed:
    """Numbers that a program would read. Their points may still be for thousands."""
    is_comma_chosen = decimal == COMMA and any(POINT in text for text in column.texts)
    if not is_comma_chosen and not may_be_thousands(column.texts):
        return _plain(column, numbers)
    (spelling,) = spellings_of(column.texts, decimal) or [Spelling()]
    spelt = _spelt(column, spelling, no_guess) if spelling.form == COMMA else None
    if spelt:
        return spelt
    if not is_comma_chosen:
        return _with_decimal_points(column, numbers, spelling)
    if _may_be_clipped(column):
        return _with_clipped_thousands(column, numbers)
    unfit = np.flatnonzero(np.isnan(Spelling(COMMA).read(column.texts)))
    example = column.texts[unfit[0] if len(unfit) else 0]
    saw = f"'{column.name}' is read with decimal points, since '{example}' has no other reading."
    return replace(_plain(column, numbers), guess=Guess(saw))


def _may_be_clipped(column: _Texts) -> bool:
    """Of such numbers, nine in ten still have three digits after the point."""
    if not all(map(_CLIPPED.fullmatch, column.texts)):
        return False
    lengths = [len(text.partition(POINT)[2]) for text in column.texts if POINT in text]
    return 2 * lengths.count(3) > len(lengths)


def _with_clipped_thousands(column: _Texts, numbers: np.ndarray) -> _Typed:
    """Beside 29.8 and 30.1, a bare 30 has lost its point too. A bare 950 never had one."""
    has_point = np.array([POINT in text for text in column.texts])
    sizes = abs(numbers[has_point])
    is_clipped = has_point | (abs(numbers) <= np.ceil(sizes.max()))
    if (abs(numbers[~has_point]) > 2 * sizes.max()).any():  # then small ones may be real as well
        is_clipped = has_point
    numbers = np.where(is_clipped, np.round(1000 * numbers), numbers)
    example = min(np.flatnonzero(has_point), key=lambda i: len(column.texts[i]))
    saw = f"'{column.name}' has points for thousands, and has lost its last zeros."
    did = f"'{column.texts[example]}' is read as {numbers[example]:.0f}."
    return _Typed(ContinuousVariable(column.name), numbers, Guess(saw, did))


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
    doubt = _doubt(column) if spelling.is_open else None
    return _Typed(variable, numbers, doubt, is_open=spelling.is_open)


def _doubt(column: _Texts) -> Guess:
    return Guess(
        f"'{column.name}' is read with decimal points. If '{max(column.texts, key=len)}' has a "
        "point for thousands, choose the comma as the decimal sign."
    )


def _spelt(column: _Texts, spelling: Spelling, no_guess: Collection[str]) -> _Typed | None:
    """Return numbers or dates, if all texts are such but for marks and a few strays."""
    numbers = spelling.read(column.texts)
    marks = [column.texts[i] for i in np.flatnonzero(np.isnan(numbers))]
    if strays := [text for text in marks if not is_no_number(text)]:
        guess = on_strays(column.name, spelling, Texts(column.texts, column.rows), strays)
    else:
        guess = on_spelling(column.name, spelling, column.texts, marks)
    is_iso = spelling.form == ISO and not marks
    if guess is None or (guess.step in no_guess and not is_iso):
        return None
    has_fractions = np.nansum(numbers % 1) > 0
    is_few = len(numbers) <= 3 and not (spelling.is_date or has_fractions)
    if is_few and len(numbers) < np.count_nonzero(column.rows >= 0):  # such as 36 and 60 months
        return None
    variable = as_numbers(StringVariable(column.name), column.texts, spelling, ())
    if is_iso:  # as Orange reads it
        return _Typed(variable.copy(compute_value=None), numbers)
    if spelling.is_open and all(COMMA in text or text == "0" for text in column.texts):
        variable.attributes[DECIMAL] = OPEN
    is_proof = not spelling.is_open and spelling.form in (POINT, COMMA) and has_fractions
    return _Typed(variable, numbers, guess, spelling.form if is_proof else None, spelling.is_open)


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
    if any(text.startswith("<") for text in values[-1:]):  # `< 1 year` belongs first
        values = recognised(values) or values
    place = {value: i for i, value in enumerate(values)}
    codes = np.array([place[text] for text in column.texts], float)
    return _Typed(DiscreteVariable(column.name, values), codes)
