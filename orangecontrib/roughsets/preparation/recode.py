"""Converted columns, which also convert new data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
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

from ..stored import stored
from .spelling import ISO, POINT, as_number, is_date, is_mark, number_text, read, spellings_of, word

#: What Orange takes for a missing cell in every column but one of text.
_BLANK = frozenset({"", "?", ".", "~", "NA", "nan"})


def texts_of(variable: Variable, column: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Return a column's distinct values as text, and each row's index into them; -1 if missing."""
    if variable.is_discrete:
        return list(variable.values), np.nan_to_num(column.astype(float), nan=-1).astype(int)
    if variable.is_string:
        index: dict[str, int] = {}
        cells = (cell.strip() if isinstance(cell, str) else "" for cell in column)
        rows = [index.setdefault(cell, len(index)) if cell not in _BLANK else -1 for cell in cells]
        return list(index), np.array(rows, int)
    column = column.astype(float)
    known = np.unique(column[~np.isnan(column)])
    show = variable.str_val if holds_dates(variable) else number_text
    return [show(value) for value in known], np.where(
        np.isnan(column), -1, known.searchsorted(column)
    )


def holds_dates(variable: Variable) -> bool:
    return bool(variable.is_time and (variable.have_date or variable.have_time))


def is_as_written(variable: Variable) -> bool:
    """Tell whether a column's name still says what its cells mean, unlike after Normalize."""
    while variable.is_continuous and (compute := variable.compute_value) is not None:
        if not isinstance(compute, Recode | Identity | ReplaceUnknowns):
            return False
        variable = compute.variable
    return True


def without_byte_order_mark(data: Table) -> Table:
    """Orange leaves the mark of a UTF-16 file in the first name, where nobody can type it."""
    parts = data.domain.attributes, data.domain.class_vars, data.domain.metas
    names = {v: v.name[1:] for part in parts for v in part if v.name.startswith("\ufeff")}
    renamed = {v: v.renamed(name) for v, name in names.items() if name and name not in data.domain}
    if not renamed:
        return data
    return data.transform(Domain(*([renamed.get(v, v) for v in part] for part in parts)))


@stored("recode")
@dataclass(frozen=True)
class Recode:
    """Computes a column from the text of another. Saved models hold this, so its fields are fixed.

    It goes by text because Orange may read the same column of another file as another kind.
    """

    variable: Variable
    values: tuple[str, ...] | None  #: the categories, or None for numbers and dates
    missing: tuple[str, ...]
    merge_case: bool
    spelling: str = POINT

    InheritEq = True

    def __call__(self, data: Table | Instance, unseen: float = np.nan) -> Any:
        if isinstance(data, Instance):
            return self(Table.from_list(data.domain, [data]), unseen)[0]
        source = self.variable
        if source.compute_value is None:
            if source.name not in data.domain or not is_as_written(data.domain[source.name]):
                return np.full(len(data), np.nan)
            source = data.domain[source.name]
        cells, _ = self.convert(source, data.get_column(source))
        return cells if self.values is None else np.where(cells >= len(self.values), unseen, cells)

    def convert(self, source: Variable, cells: np.ndarray) -> tuple[np.ndarray, list[str]]:
        """Return the column, and the texts in it that are no category or no number.

        Such categories are numbered on from the known ones, and such numbers are missing.
        """
        dates = is_date(self.spelling) or holds_dates(self.variable)
        if self.values is None and source.is_continuous and holds_dates(source) == dates:
            return self._unmarked(cells.astype(float), dates), []
        texts, rows = texts_of(source, cells)
        occurs = np.bincount(rows + 1, minlength=len(texts) + 1)[1:] > 0
        used = [i for i in np.flatnonzero(occurs) if texts[i] not in self.missing]
        texts, converted = [texts[i] for i in used], np.full(len(texts) + 1, np.nan)
        converted[used], odd = (
            self._numbers(texts, dates)
            if self.values is None
            else self._indices(texts, self.values)
        )
        return converted[rows], odd

    def _unmarked(self, numbers: np.ndarray, dates: bool) -> np.ndarray:
        marks = [_mark_value(mark, self.spelling, dates) for mark in self.missing]
        return np.where(np.isin(numbers, marks), np.nan, numbers)

    def _numbers(self, texts: list[str], dates: bool) -> tuple[np.ndarray, list[str]]:
        numbers = read(texts, self.spelling if is_date(self.spelling) == dates else ISO)
        # Another file may be spelt in another way.
        if any(not is_mark(texts[i]) for i in np.flatnonzero(np.isnan(numbers))):
            own = spellings_of(texts)
            if len(own) == 1 and is_date(own[0]) == dates:
                numbers = min(numbers, read(texts, own[0]), key=lambda v: np.isnan(v).sum())
        odd = [texts[i] for i in np.flatnonzero(np.isnan(numbers)) if not is_mark(texts[i])]
        return self._unmarked(numbers, dates), odd

    def _indices(self, texts: list[str], values: Sequence[str]) -> tuple[np.ndarray, list[str]]:
        index: dict[str | float, int] = {value: i for i, value in enumerate(values)}
        if others := [text for text in texts if text not in index]:
            alike = {self._key(value): i for i, value in enumerate(values)}
            index |= {text: alike[key] for text in others if (key := self._key(text)) in alike}
        odd = [text for text in others if text not in index]
        index |= {text: i for i, text in enumerate(odd, len(values))}
        return np.array([index[text] for text in texts], float), odd

    def _key(self, text: str) -> str | float:
        """Orange reads the codes 01 and 1.0 as the number 1 if a file has enough of them."""
        return number if np.isfinite(number := as_number(text)) else word(text, self.merge_case)


def _mark_value(mark: str, spelling: str, dates: bool) -> float:
    if not dates:
        return as_number(mark)
    try:
        return float(TimeVariable("mark").parse_exact_iso(mark))
    except ValueError:
        own = [spelling] if is_date(spelling) and spelling != ISO else spellings_of([mark])
        return float(read([mark], own[0])[0]) if own and is_date(own[0]) else np.nan


def as_numbers(
    variable: Variable, texts: Sequence[str], spelling: str, missing: tuple[str, ...]
) -> Variable:
    """Return the variable as numbers or dates, without missing marks.

    Marks are kept with every column, since the next file may have them where this one has none.
    """
    if variable.is_continuous and not missing:
        return variable
    recode = Recode(variable, None, missing, False, spelling)
    if variable.is_continuous:
        converted = variable.copy(compute_value=recode)
        if variable.is_time:
            converted.timezone = variable.timezone
        return converted
    if is_date(spelling):
        timed = any(":" in text for text in texts)
        converted = TimeVariable(variable.name, compute_value=recode, have_date=1, have_time=timed)
    else:
        converted = ContinuousVariable(variable.name, compute_value=recode)
    converted.attributes = dict(variable.attributes)
    return converted


def categories_of(
    variable: Variable, column: np.ndarray, missing: tuple[str, ...], merge_case: bool
) -> tuple[str, ...]:
    """Return the values without missing marks. The most common spelling stands for all."""
    texts, rows = texts_of(variable, column)
    counts = np.bincount(rows + 1, minlength=len(texts) + 1)[1:]
    order = (i for i in counts.argsort(kind="stable") if texts[i] not in missing)
    common = set({word(texts[i], merge_case): texts[i] for i in order}.values())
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
