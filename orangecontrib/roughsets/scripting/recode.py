"""Converted columns, which also convert new data."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable

from ..core.system import dense


def texts_of(variable: Variable, column: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Return a column's distinct values as text, and each row's index into them; -1 if missing."""
    if variable.is_discrete:
        return list(variable.values), np.nan_to_num(column.astype(float), nan=-1).astype(int)
    if variable.is_string:
        index: dict[str, int] = {}
        cells = (cell.strip() if isinstance(cell, str) else "" for cell in column)
        rows = [
            index.setdefault(cell, len(index)) if cell not in ("", "?") else -1 for cell in cells
        ]
        return list(index), np.array(rows, int)
    column = column.astype(float)
    known = np.unique(column[~np.isnan(column)])
    show = variable.str_val if variable.is_time else number_text
    return [show(value) for value in known], np.where(
        np.isnan(column), -1, known.searchsorted(column)
    )


def without_byte_order_mark(data: Table) -> Table:
    """Orange leaves the mark of a UTF-16 file in the first name, where nobody can type it."""
    parts = data.domain.attributes, data.domain.class_vars, data.domain.metas
    names = {v: v.name[1:] for part in parts for v in part if v.name.startswith("\ufeff")}
    renamed = {v: v.renamed(name) for v, name in names.items() if name and name not in data.domain}
    if not renamed:
        return data
    return data.transform(Domain(*([renamed.get(v, v) for v in part] for part in parts)))


def number_text(value: float) -> str:
    return f"{value + 0:.15g}"


def as_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


@dataclass(frozen=True)
class Recode:
    """Computes a column from the text of another. Saved models hold this, so its fields are fixed.

    It goes by text because Orange may read the same column of another file as another kind.
    """

    variable: Variable
    values: tuple[str, ...] | None  #: the categories, or None for numbers
    missing: tuple[str, ...]
    merge_case: bool

    InheritEq = True

    def __call__(self, data: Table, unseen: float = np.nan) -> np.ndarray:
        source = self.variable
        if source.compute_value is None:
            if source.name not in data.domain:
                return np.full(len(data), np.nan)
            source = data.domain[source.name]
        texts, rows = texts_of(source, data.get_column(source))
        index = {self._key(value): i for i, value in enumerate(self.values or ())}
        converted = [
            np.nan if text in self.missing
            else as_number(text) if self.values is None
            else index.get(self._key(text), unseen)
            for text in texts
        ]  # fmt: skip
        return dense([*converted, np.nan])[rows]

    def _key(self, text: str) -> str:
        return text.casefold() if self.merge_case else text


def unseen_rows(variable: DiscreteVariable, data: Table) -> np.ndarray | bool:
    """Return which rows of a table have a category that a model's variable lacks."""
    if variable in data.domain:
        source = data.domain[variable]
        unseen = [i for i, value in enumerate(source.values) if value not in variable.values]
        return bool(unseen) and np.isin(data.get_column(source), unseen)
    return isinstance(variable.compute_value, Recode) and variable.compute_value(data, -1) < 0


def recoded(
    variable: Variable, column: np.ndarray, numeric: bool, missing: Iterable[str], merge_case: bool
) -> Variable:
    """Return the variable as the wanted kind, without missing marks; itself if nothing changes."""
    missing = tuple(missing)
    if (
        numeric
        and variable.is_continuous
        and not np.isin(column, list(map(as_number, missing))).any()
    ):
        return variable
    if numeric:
        return ContinuousVariable(
            variable.name, compute_value=Recode(variable, None, missing, False)
        )
    texts, rows = texts_of(variable, column)
    counts = np.bincount(rows + 1, minlength=len(texts) + 1)[1:]
    values = [text for text in dict.fromkeys(texts) if text not in missing]
    if merge_case:  # the most common spelling stands for all
        spelling = {texts[i].casefold(): texts[i] for i in counts.argsort(kind="stable")}
        values = [text for text in values if spelling[text.casefold()] == text]
    if variable.is_discrete and tuple(values) == variable.values:
        return variable
    categories = tuple(sorted(values) if variable.is_string else values)
    recode = Recode(variable, categories, missing, merge_case)
    return DiscreteVariable(variable.name, categories, compute_value=recode)
