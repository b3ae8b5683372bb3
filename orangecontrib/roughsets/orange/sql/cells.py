"""The cells that a model reads, each converted once, in a subquery around the model's own SQL."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import cast

from Orange.data import Variable
from sqlglot import exp

from ..door.profile import TrainingProfile
from .conversions import value_of
from .dialects import Dialect, Sql, any_of, negated, number
from .limits import checked

_COMPARISONS = {"==": exp.EQ, "<": exp.LT, "<=": exp.LTE, ">=": exp.GTE}


@dataclass(frozen=True, eq=False)
class Column:
    """Tests of one converted cell. Only a missing cell makes one NULL."""

    name: str
    asked: set[int] = field(default_factory=set)  #: the categories that a test has named

    def is_missing(self) -> Sql:
        return exp.Is(this=exp.column(self.name), expression=exp.null())

    def compare(self, operator: str, value: float) -> Sql:
        comparison = _COMPARISONS[operator]
        return cast(Sql, comparison(this=exp.column(self.name), expression=number(value)))

    def is_among(self, values: Collection[float]) -> Sql:
        """`values` are the positions of categories, or numbers."""
        self.asked.update(int(value) for value in values)
        options = list(map(number, sorted(values)))
        return exp.In(this=exp.column(self.name), expressions=options) if options else any_of([])

    def is_none_of(self, values: Collection[float]) -> Sql:
        """A category that the model has never seen passes, and a missing cell does not."""
        return negated(self.is_among(values)) if values else negated(self.is_missing())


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
        readings: list[Sql] = []

        def named(reading: Sql) -> Sql:
            readings.append(reading)
            return exp.column(f"cell_{len(readings)}")

        values = [
            value_of(variable, self.dialect, self._profile, column.asked, named)
            for variable, column in self._columns.items()
        ]
        names = [column.name for column in self._columns.values()]
        if not all(isinstance(value, exp.Column) for value in values):  # there are later steps
            sql = self._selected(sql, "prepared", names, values)
            names = [f"cell_{place + 1}" for place in range(len(readings))]
        return checked(self._selected(sql, "cells", names, readings), self.dialect, len(names))

    def _selected(self, sql: str, table: str, names: list[str], values: list[Sql]) -> str:
        rows = self.dialect.write_table(table, names, [values], between=",\n     ")
        return f"(SELECT {sql}\nFROM {rows})"
