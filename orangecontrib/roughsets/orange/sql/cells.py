"""The cells that a model reads, each converted once, in a subquery around the model's own SQL."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from Orange.data import Variable

from ..door.profile import TrainingProfile
from .conversions import value_of
from .dialects import Dialect, is_among, number
from .limits import checked


@dataclass(frozen=True, eq=False)
class Column:
    """Tests of one converted cell. Only a missing cell makes one NULL."""

    name: str
    asked: set[int] = field(default_factory=set)  #: the categories that a test has named

    def is_missing(self) -> str:
        return f"{self.name} IS NULL"

    def compare(self, operator: str, value: float) -> str:
        return f"{self.name} {'=' if operator == '==' else operator} {number(value)}"

    def is_among(self, values: Collection[float]) -> str:
        """`values` are the positions of categories, or numbers."""
        self.asked.update(int(value) for value in values)
        return is_among(self.name, map(number, sorted(values)))

    def is_none_of(self, values: Collection[float]) -> str:
        """A category that the model has never seen passes, and a missing cell does not."""
        return f"NOT ({self.is_among(values) if values else self.is_missing()})"


class Cells:
    """Gives out columns to test, and then puts their conversions around the finished SQL."""

    def __init__(self, dialect: Dialect, profile: TrainingProfile | None = None) -> None:
        self.dialect = dialect
        self._profile = profile
        self._columns: dict[Variable, Column] = {}

    def column(self, variable: Variable) -> Column:
        if variable not in self._columns:
            # The number keeps names apart from each other and from SQL's own words.
            plain = "_".join(re.findall("[a-z0-9]+", variable.name.lower()))
            self._columns[variable] = Column(f"c{len(self._columns) + 1}_{plain[:40]}")
        return self._columns[variable]

    def around(self, sql: str) -> str:
        """Return an expression on the file's columns, for one on the columns given out."""
        if not self._columns:
            return sql
        readings: list[str] = []

        def named(reading: str) -> str:
            readings.append(reading)
            return f"cell_{len(readings)}"

        values = [
            value_of(variable, self.dialect, self._profile, column.asked, named)
            for variable, column in self._columns.items()
        ]
        names = [column.name for column in self._columns.values()]
        read = [f"cell_{place + 1}" for place in range(len(readings))]
        if values != read:  # there are later steps
            sql = self._selected(sql, "prepared", names, values)
            names = read
        return checked(self._selected(sql, "cells", names, readings), self.dialect, len(names))

    def _selected(self, sql: str, table: str, names: list[str], values: list[str]) -> str:
        rows = self.dialect.table_of(table, names, [values], between=",\n     ")
        return f"(SELECT {sql}\nFROM {rows})"
