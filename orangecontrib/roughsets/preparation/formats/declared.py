"""What the formats share: numbered lines, declared columns, and the Table made of them."""

import math
import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    TimeVariable,
    Variable,
    open_compressed,
)

from ...core.data.numerals import as_number
from ...core.options.checks import listing

Kind = Literal["numeric", "categorical", "time", "text"]
Role = Literal["condition", "decision", "meta"]


class FormatError(ValueError):
    """A file breaks its format. The message names the file and the line."""


class Line(NamedTuple):
    file: str
    number: int
    text: str

    def error(self, problem: str) -> FormatError:
        return FormatError(f"{self.file}, line {self.number}: {problem}")

    def expected(self, what: str) -> FormatError:
        found = repr(self.text[:60]) if self.text else "the end of the file"
        return self.error(f"expected {what}, but found {found}. Correct the file there.")


def read_lines(path: Path, comment: str) -> tuple[list[Line], Line]:
    """Return the lines that are neither blank nor a comment, and an empty one for the end."""
    with open_compressed(str(path), "rb") as file:
        content = file.read()
    try:
        texts = re.split(r"\r\n?|\n", content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = Line(path.name, error.object[: error.start].count(b"\n") + 1, "")
        raise line.error("this is not UTF-8 text. Save the file as UTF-8.") from None
    lines = [Line(path.name, number, text.strip()) for number, text in enumerate(texts, 1)]
    kept = [line for line in lines if line.text and not line.text.startswith(comment)]
    return kept, Line(path.name, kept[-1].number if kept else 1, "")


def words(text: str) -> list[str]:
    """Split at commas and spaces, except inside double quotes."""
    return [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|([^\s,]+)', text)]


def is_number(text: str) -> bool:
    return math.isfinite(as_number(text))


@dataclass
class Declaration:
    """What a file says about one of its columns."""

    line: Line  #: where it is declared
    name: str
    kind: Kind
    role: Role = "condition"
    values: Sequence[str] = ()  #: in their order; if none are declared, those that occur
    preference: str | None = None  #: "gain" or "cost"


class Row(NamedTuple):
    line: Line
    cells: Sequence[str]
    weight: float | None = None


@dataclass
class Declared:
    """A file's columns, and its rows as text."""

    columns: Sequence[Declaration]
    rows: Sequence[Row]
    missing: Iterable[str] = ("?",)

    def __post_init__(self) -> None:
        names: set[str] = set()
        for column in self.columns:
            if not column.name or column.name in names:
                raise column.line.error(f"'{column.name}' is empty or used twice. Rename it.")
            if len(set(column.values)) < len(column.values):
                raise column.line.error(f"'{column.name}' lists a value twice. Remove one.")
            names.add(column.name)
        for line, cells, _ in self.rows:
            if len(cells) != len(self.columns):
                raise wrong_width(line, len(cells), len(self.columns))

    def cells(self) -> dict[str, list[str]]:
        """Return each column's cells as written, with missing ones empty."""
        blank = dict.fromkeys(self.missing, "")
        return {
            column.name: [blank.get(row.cells[i], row.cells[i]) for row in self.rows]
            for i, column in enumerate(self.columns)
        }

    def table(self) -> Table:
        variables: dict[Role, list[Variable]] = {"condition": [], "decision": [], "meta": []}
        arrays: dict[Role, list[list]] = {role: [] for role in variables}
        for column, cells in zip(self.columns, self.cells().values(), strict=True):
            role = "meta" if column.kind == "text" else column.role
            variable = _variable(column, cells)
            variables[role].append(variable)
            arrays[role].append(self._values(variable, cells))

        def matrix(role: Role, kind: type) -> np.ndarray:
            shape = len(arrays[role]), len(self.rows)
            return np.array(arrays[role], kind).reshape(shape).T.copy()

        parts = matrix("condition", float), matrix("decision", float), matrix("meta", object)
        return Table.from_numpy(Domain(*variables.values()), *parts, self._weights())

    def _weights(self) -> np.ndarray | None:
        if all(row.weight is None for row in self.rows):
            return None
        return np.array([1 if row.weight is None else row.weight for row in self.rows], float)

    def _values(self, variable: Variable, cells: list[str]) -> list:
        if variable.is_string:
            return cells
        values = {"": math.nan}
        if variable.is_discrete:
            values |= {value: code for code, value in enumerate(variable.values)}
        for row, cell in zip(self.rows, cells, strict=True):
            if cell not in values:
                values[cell] = _value(variable, cell, row.line)
        return [values[cell] for cell in cells]


def wrong_width(line: Line, cells: int, columns: int) -> FormatError:
    return line.error(
        f"{columns} columns are declared, but the row has {cells}. Give each one value, "
        "with ? for a missing one."
    )


def _variable(column: Declaration, cells: list[str]) -> Variable:
    if column.kind == "text":
        return StringVariable(column.name)
    ordered = True
    if column.kind == "categorical":
        found = set(cells) - {""}
        numbers = all(map(is_number, found))
        ordered = numbers or bool(column.values)
        in_order = sorted(sorted(found), key=float if numbers else str.casefold)
        variable = DiscreteVariable(column.name, column.values or in_order)
    else:
        variable = (TimeVariable if column.kind == "time" else ContinuousVariable)(column.name)
    if column.preference and ordered:
        variable.attributes["preference"] = column.preference
    elif column.preference:
        problem = f"'{column.name}' has no order, so its direction is left out. List its values."
        warnings.warn(str(column.line.error(problem)), stacklevel=2)
    return variable


def _value(variable: Variable, cell: str, line: Line) -> float:
    if variable.is_time:
        return float(variable.parse(cell))
    if variable.is_continuous:
        if is_number(cell):
            return float(cell)
        raise line.error(
            f"'{cell}' in '{variable.name}' is not a number. Write one such as 1.5, or ? if it "
            "is missing."
        )
    for code, value in enumerate(variable.values):
        if is_number(cell) and is_number(value) and float(cell) == float(value):
            return code
    raise line.error(
        f"'{cell}' is not among the values of '{variable.name}' ({listing(variable.values)}). "
        "Correct it, or add it to the declaration."
    )


class DeclaredReader:
    """A parser, to be mixed into a `FileFormat`. It is none, since Orange registers each.

    A File widget stores the module and name of a reader that the user chose, so those are fixed.
    """

    PRIORITY = 20_000  # Orange's readers, and other add-ons', keep the extensions that we share
    COMMENT: str  #: what a comment line starts with
    OPENING: str  #: a pattern for the start of the first line that is not a comment
    filename: str

    def parse(self, lines: list[Line], end: Line) -> Declared:
        raise NotImplementedError

    def declared(self) -> Declared:
        return self.parse(*read_lines(Path(self.filename), self.COMMENT))

    def read(self) -> Table:
        table = self.declared().table()
        table.name = Path(self.filename).stem
        return table

    @classmethod
    def recognizes(cls, path: Path) -> bool:
        """Tell by its start whether a file is in this format, whatever its extension."""
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            texts = map(str.strip, file.read(100_000).splitlines())
        start = "\n".join(text for text in texts if text and not text.startswith(cls.COMMENT))
        return bool(re.match(cls.OPENING, start, re.IGNORECASE))


def another_format(first: Line, opening: str) -> FormatError:
    return first.error(
        f"expected {opening} at the start. If the file is in another format, choose its type in "
        "the File widget, or give it that format's extension."
    )
