"""Converted columns, which also convert new data."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    Instance,
    Table,
    TimeVariable,
    Variable,
)
from Orange.preprocess.impute import ReplaceUnknowns
from Orange.preprocess.transformation import Identity

from ..core.data.folding import word
from ..core.data.numerals import COMMA, POINT, as_number, numeral
from ..stored import stored
from .dates import ISO
from .spelling import (
    BLANKS,
    Spelling,
    is_no_number,
    number_text,
    plain_text,
    spellings_of,
    truth,
    unit_key,
)

#: In a variable's attributes, how `read_table` took numbers such as 5.300: with POINT as the
#: decimal sign for a reason, or OPEN if all its cells are like that and nothing decided.
DECIMAL = "decimal"
OPEN = "open"
#: Namibia or North America, where a column has it as a value.
NA = "NA"


class Texts(NamedTuple):
    """A column by its distinct values."""

    texts: list[str]
    rows: np.ndarray  #: per row, an index into the texts; -1 for a missing cell

    def cells(self) -> list[str]:
        """Return each row's text, which is empty if it is missing."""
        return [self.texts[row] if row >= 0 else "" for row in self.rows]

    def counts(self) -> np.ndarray:
        return np.bincount(self.rows + 1, minlength=len(self.texts) + 1)[1:]

    def having(self, texts: Collection[str]) -> np.ndarray:
        """Return the rows that have one of the texts."""
        wanted = set(texts)
        is_wanted = np.array([*(text in wanted for text in self.texts), False])
        return np.flatnonzero(is_wanted[self.rows])


def texts_of(variable: Variable, column: np.ndarray) -> Texts:
    if variable.is_discrete:
        return Texts(list(variable.values), np.nan_to_num(column.astype(float), nan=-1).astype(int))
    if variable.is_string:
        cells = (cell.strip() if isinstance(cell, str) else "" for cell in column)
        known = np.array([None if cell in BLANKS else cell for cell in cells], object)
        rows, texts = pandas.factorize(known)
        return Texts(list(texts), rows)
    rows, numbers = pandas.factorize(column.astype(float), sort=True)
    show = variable.str_val if holds_dates(variable) else number_text
    return Texts([show(number) for number in numbers], rows)


def holds_dates(variable: Variable) -> bool:
    return bool(variable.is_time and (variable.have_date or variable.have_time))


def is_in_percent(variable: Variable, data: Table) -> bool:
    """Tell whether a table's column was written with percent signs, or still is."""
    if variable.is_continuous:
        return isinstance(variable.compute_value, Recode) and "%" in variable.compute_value.units
    return any("%" in text for text in texts_of(variable, data.get_column(variable)).texts)


def has_three_decimals(variable: Variable) -> bool:
    """Tell a column that Orange read from cells such as 1.250, and whose text is gone."""
    if not variable.is_continuous or variable.is_time or variable.compute_value:
        return False
    is_from_text = variable.adjust_decimals != 2  # three decimals are also Orange's default
    return is_from_text and variable.number_of_decimals == 3 and DECIMAL not in variable.attributes


def is_as_written(variable: Variable) -> bool:
    """Tell whether a column's name still says what its cells mean, unlike after Normalize."""
    while variable.is_continuous and variable.compute_value is not None:
        if not isinstance(variable.compute_value, Recode | Identity | ReplaceUnknowns):
            return False
        variable = variable.compute_value.variable
    return True


def source_in(data: Table, variable: Variable) -> Variable | None:
    """Return the variable by which a table gives a column. One from a file goes by its name."""
    if variable.compute_value is not None:
        return variable
    if variable.name in data.domain and is_as_written(data.domain[variable.name]):
        return data.domain[variable.name]
    return None


def without_byte_order_mark(data: Table) -> Table:
    """Orange leaves the mark of a UTF-16 file in the first name, where nobody can type it."""
    parts = data.domain.attributes, data.domain.class_vars, data.domain.metas
    names = {v: v.name[1:] for part in parts for v in part if v.name.startswith("\ufeff")}
    renamed = {v: v.renamed(name) for v, name in names.items() if name and name not in data.domain}
    if not renamed:
        return data
    return data.transform(Domain(*([renamed.get(v, v) for v in part] for part in parts)))


@stored("recode", version=2)
@dataclass(frozen=True)
class Recode:
    """Computes a column from the text of another.

    It goes by text because the same column of another file may be read as another kind.
    """

    variable: Variable
    values: tuple[str, ...] | None  #: the categories, or None for numbers and dates
    missing: tuple[str, ...]
    merge_case: bool
    spelling: str = POINT  #: the decimal sign of numbers, or the format of dates
    units: tuple[str, ...] = ()  #: the ways in which the numbers' one unit is written
    limits: bool = field(default=False, compare=False)  #: whether cells such as `<0.5` were seen
    typical: float = field(default=0.0, compare=False)  #: the median size of the numbers

    InheritEq = True

    def __call__(self, data: Table | Instance, unseen: float = np.nan) -> Any:
        if isinstance(data, Instance):
            return self(Table.from_list(data.domain, [data]), unseen)[0]
        source = source_in(data, self.variable)
        if source is None:
            return np.full(len(data), np.nan)
        cells, _ = self.convert(source, data.get_column(source))
        return cells if self.values is None else np.where(cells >= len(self.values), unseen, cells)

    def convert(self, source: Variable, cells: np.ndarray) -> tuple[np.ndarray, list[str]]:
        """Return the column, and the texts in it that are no category or no number.

        Such categories are numbered on from the known ones, and such numbers are missing.
        """
        if self.values is None and source.is_continuous and holds_dates(source) == self._has_dates:
            if isinstance(source.compute_value, Recode):
                self._require_unit(source.compute_value.units)
            return self._unmarked(self._with_thousands(source, cells.astype(float))), []
        texts, rows = column = texts_of(source, cells)
        used = [i for i in np.flatnonzero(column.counts()) if texts[i] not in self.missing]
        converted = np.full(len(texts) + 1, np.nan)  # the last is for the missing cells
        if self.values is None:
            converted[used], odd = self._numbers([texts[i] for i in used])
        else:
            as_text = partial(plain_text, merge_case=self.merge_case)
            key = _as_number_text if source.is_continuous else as_text
            values = _as_read_in(source, self.values)
            converted[used], odd = _indices([texts[i] for i in used], values, key)
            if NA in self.values and NA not in texts:  # Orange has taken it for a missing cell
                converted[-1] = self.values.index(NA)
        return converted[rows], odd

    @property
    def _has_dates(self) -> bool:
        return Spelling(self.spelling).is_date or holds_dates(self.variable)

    def _require_unit(self, units: Sequence[str]) -> None:
        if units and self.units and unit_key(units[0]) not in map(unit_key, self.units):
            raise ValueError(
                f"'{self.variable.name}' is in {units[0]} here, but was in {self.units[0]} for "
                "training. Convert it in the file."
            )

    def _with_thousands(self, source: Variable, numbers: np.ndarray) -> np.ndarray:
        """After decimal commas, 5.300 in another file may have been read as 5.3."""
        earlier = getattr(source.compute_value, "spelling", POINT)
        if (earlier, self.spelling) != (POINT, COMMA):
            return numbers
        if source.attributes.get(DECIMAL) == OPEN:
            return np.round(numbers * self._factor(numbers), 6)
        has_fraction = numbers % 1 > 0
        if not has_three_decimals(source) or not has_fraction.any():
            return numbers
        sizes = abs(numbers[has_fraction])
        if sizes.min() < 1 or (self.typical and self._factor(sizes) != 1000):
            return numbers
        doubtful = numbers[~has_fraction & (numbers != 0) & (abs(numbers) <= 2 * sizes.max())]
        if len(doubtful):
            raise ValueError(
                f"'{source.name}' has points for thousands, and was read with decimal points, so "
                f"{doubtful[0]:g} may be {doubtful[0]:g} or {1000 * doubtful[0]:g}. Open the file "
                "in Decision Table itself, or with read_table()."
            )
        return np.where(has_fraction, np.round(1000 * numbers), numbers)

    def _factor(self, numbers: np.ndarray) -> float:
        """Return the power of 1,000 that brings numbers nearest to those of training."""
        size = typical_size(numbers)
        power = np.round(np.log10(self.typical / size) / 3) if size and self.typical else 0
        return float(1000.0 ** np.clip(power, -1, 1))

    def _unmarked(self, numbers: np.ndarray) -> np.ndarray:
        marks = [self.mark_value(mark) for mark in self.missing]
        return np.where(np.isin(numbers, marks), np.nan, numbers)

    def mark_value(self, mark: str) -> float:
        """Return the number or the date that a mark of missing cells stands for, or NaN."""
        if not self._has_dates:
            parts = numeral(mark)
            if np.isfinite(as_number(mark)) or parts is None or parts.limit:
                return as_number(mark)
            return float(Spelling(self.spelling, self.units).read([mark])[0])
        try:
            return float(TimeVariable("mark").parse_exact_iso(mark))
        except ValueError:
            is_own = self.spelling not in (ISO, POINT)
            found = [Spelling(self.spelling)] if is_own else spellings_of([mark])
            return float(found[0].read([mark])[0]) if found and found[0].is_date else np.nan

    def _numbers(self, texts: list[str]) -> tuple[np.ndarray, list[str]]:
        spelling = Spelling(self.spelling, self.units)
        if spelling.is_date != self._has_dates:
            spelling = Spelling(ISO)
        numbers = spelling.read(texts)
        if _unread(texts, numbers):  # another file may be spelt in another way
            own = spellings_of(texts, None if spelling.is_date else spelling.form)
            if len(own) == 1 and own[0].is_date == spelling.is_date:
                self._require_unit(own[0].units)
                numbers = min(numbers, own[0].read(texts), key=lambda v: np.isnan(v).sum())
        return self._unmarked(numbers), _unread(texts, numbers)


def _as_number_text(text: str) -> str:
    """A column that was read as numbers has lost its spelling."""
    number = as_number(text)
    return number_text(number) if np.isfinite(number) else text


def reading_of(variable: Variable) -> Recode:
    """Return how another file's cells are read as this variable's were."""
    if isinstance(variable.compute_value, Recode):
        return variable.compute_value
    return Recode(variable, variable.values if variable.is_discrete else None, (), False)


def _as_read_in(source: Variable, values: Sequence[str]) -> Sequence[str]:
    """Categories such as `36 months` have become numbers in a file that has few rows of them."""
    reading = source.compute_value
    if not isinstance(reading, Recode) or not source.is_continuous or source.is_time:
        return values
    spelling = Spelling(reading.spelling, reading.units)

    def as_read(value: str) -> str:
        number = spelling.read([value])[0]
        is_spelt = np.isfinite(number) and np.isnan(as_number(value))
        return number_text(number) if is_spelt else value

    return list(map(as_read, values))


def _indices(
    texts: Sequence[str], values: Sequence[str], key: Callable[[str], str]
) -> tuple[np.ndarray, list[str]]:
    """Number texts by the category that they spell. Other texts are numbered on from those."""
    is_yes_or_no = all(truth(value) is not None for value in values)

    def loosely(text: str) -> str:
        meaning = truth(text) if is_yes_or_no else None
        return word(text, merge_case=True) if meaning is None else str(meaning)

    index = {value: i for i, value in enumerate(values)}
    others = [text for text in texts if text not in index]
    for spelling in (key, loosely) if others else ():
        alike = _unambiguous(values, spelling)
        others = [text for text in others if text not in index]
        index |= {text: alike[spelling(text)] for text in others if spelling(text) in alike}
    odd = [text for text in others if text not in index]
    index |= {text: i for i, text in enumerate(odd, len(values))}
    return np.array([index[text] for text in texts], float), odd


def _unambiguous(values: Sequence[str], key: Callable[[str], str]) -> dict[str, int]:
    keys = list(map(key, values))
    counts = Counter(keys)
    return {own: i for i, own in enumerate(keys) if counts[own] == 1}


def _unread(texts: Sequence[str], numbers: np.ndarray) -> list[str]:
    return [texts[i] for i in np.flatnonzero(np.isnan(numbers)) if not is_no_number(texts[i])]


def typical_size(numbers: np.ndarray) -> float:
    """Return the median size of the numbers but zero, or 0 if there are none."""
    sizes = abs(numbers[np.isfinite(numbers) & (numbers != 0)])
    return float(np.median(sizes)) if len(sizes) else 0.0


def as_numbers(
    variable: Variable, texts: Sequence[str], spelling: Spelling, missing: tuple[str, ...]
) -> Variable:
    """Return the variable as numbers or dates, without missing marks.

    Marks are kept with every column, since the next file may have them where this one has none.
    """
    if variable.is_continuous:
        return _without_marks(variable, missing) if missing else variable
    typical = typical_size(spelling.read(texts[:: 1 + len(texts) // 1000]))
    recode = Recode(
        variable, None, missing, False, spelling.form, spelling.units, spelling.limits, typical
    )
    if spelling.is_date:
        timed = any(":" in text for text in texts)
        converted = TimeVariable(variable.name, compute_value=recode, have_date=1, have_time=timed)
    else:
        converted = ContinuousVariable(variable.name, compute_value=recode)
    converted.attributes = dict(variable.attributes)
    return converted


def _without_marks(variable: Variable, missing: tuple[str, ...]) -> Variable:
    earlier = variable.compute_value
    if isinstance(earlier, Recode) and earlier.variable.compute_value is None:
        recode = replace(earlier, missing=tuple(dict.fromkeys(earlier.missing + missing)))
    else:
        recode = Recode(variable, None, missing, False)
    converted = variable.copy(compute_value=recode)
    if variable.is_time:
        converted.timezone = variable.timezone
    return converted


def categories_of(
    variable: Variable, column: np.ndarray, missing: tuple[str, ...], merge_case: bool
) -> tuple[str, ...]:
    """Return the values without missing marks. The most common spelling stands for all."""
    own = texts_of(variable, column)
    texts, counts = own.texts, own.counts()
    rarest_first = (texts[i] for i in counts.argsort(kind="stable") if texts[i] not in missing)
    common = set({word(text, merge_case): text for text in rarest_first}.values())
    values = [text for text in dict.fromkeys(texts) if text in common]
    return tuple(sorted(values) if variable.is_string else values)


def as_categories(
    variable: Variable, values: tuple[str, ...], missing: tuple[str, ...], merge_case: bool
) -> Variable:
    """Return the variable with these values; itself if that changes nothing, in any file."""
    if variable.is_discrete and values == variable.values and not missing and not merge_case:
        return variable
    recode = Recode(variable, values, missing, merge_case)
    converted = DiscreteVariable(variable.name, values, compute_value=recode)
    converted.attributes = dict(variable.attributes)
    return converted
