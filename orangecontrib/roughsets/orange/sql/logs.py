"""A model's columns from a log, as one SELECT."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from Orange.data import Variable

from ...core.history import summaries as s
from ...core.options import checks
from ...preparation.history.cells import DIGITS, times_given
from ...preparation.history.later import origins_like
from ...preparation.history.origins import LogForm, Origin
from ...preparation.spelling import BLANKS
from ...results.history import LONGEST_NAME
from .conversions import value_of
from .dialects import Dialect, dialect_named, double
from .limits import checked


def log_sql(
    model: Any,
    *,
    log: str,
    dialect: str = "sqlite",
    cases: str | None = None,
    as_of: Any = None,
) -> str:
    """Return a SELECT that makes from a log in a database the columns that a model uses.

    It gives a row for each key. The model's own `to_sql` can be selected from it.

    model: one that was fitted on a table from `from_log`, or that table for all its columns.
    log: the name of the log's table, which may start with a schema and a point.
    dialect: "sqlite", "postgresql", "mysql", "sqlserver" or "duckdb".
    cases: the name of a table of cases. Its rows are then given, with the columns added.
    as_of: one date for all. By default the cases' own, as in training, or else the log's end.
    """
    checks.instance("log", log, str, "'purchases', the name of a table")
    if cases is not None:
        checks.instance("cases", cases, str, "'loans', the name of a table")
    form, origins = origins_like(model, log)
    writer = _Writer(form, origins, dialect_named(dialect), log, as_of)
    sql = writer.for_keys() if cases is None else writer.for_cases(cases)
    return checked(sql, writer.dialect, len(origins))


class _Writer:
    """Its inner queries pair each case's key and time with the rows before that time."""

    def __init__(
        self, form: LogForm, origins: Mapping[str, Origin], dialect: Dialect, log: str, as_of: Any
    ) -> None:
        self.dialect = dialect
        self._form = form
        self._origins = origins
        self._log = self._table(log)
        self._day = double(form.day)
        self._as_of = None if as_of is None else self._one_date(as_of)
        #: By what is read of a row, its name in the inner queries.
        self._cells: dict[str, str] = {}
        #: By the test of some rows, the name of the latest time among them.
        self._latest: dict[str, str] = {}
        self._aggregates = [self._aggregate(origin) for origin in origins.values()]
        cut = {name.encode()[:LONGEST_NAME] for name in origins}
        if dialect.name == "postgresql" and len(cut) < len(origins):
            raise ValueError(
                f"The names of two made columns differ only after {LONGEST_NAME} letters, where "
                "PostgreSQL cuts them off. Shorten the log's names, and fit the model again."
            )

    def for_keys(self) -> str:
        key = self.dialect.identifier(self._form.key)
        rows = (
            f"SELECT row_key AS case_key, case_time, log_rows.*\n"
            f"FROM {_nested(self._rows(), 'log_rows')}\n"
            f"CROSS JOIN {_nested(self._today(), 'today')}\n"
            "WHERE row_time < case_time"
        )
        columns = _listed([f"case_key AS {key}", *self._named_columns()])
        return f"SELECT\n{columns}\nFROM {_nested(self._summed(rows), 'summed')}"

    def for_cases(self, cases: str) -> str:
        form = self._form
        key = self.dialect.column(form.cases_key or form.key)
        source = f"{self._table(cases)} AS cases"
        if self._as_of is None and form.cases_when is not None:
            time = self._time(form.cases_when)
        else:
            time = f"({self._today()})"
        if form.has_whole_days and form.when is not None:
            time = f"FLOOR(({time}) / {self._day}) * {self._day}"
        distinct = f"SELECT DISTINCT {key} AS case_key, {time} AS case_time\nFROM {source}"
        rows = (
            "SELECT case_key, case_time, log_rows.*\n"
            f"FROM {_nested(distinct, 'dated')}\n"
            f"LEFT JOIN {_nested(self._rows(), 'log_rows')}\n"
            "ON row_key = case_key AND row_time < case_time"
        )
        return (
            f"SELECT\n{_listed(['cases.*', *self._named_columns()])}\nFROM {source}\n"
            f"LEFT JOIN {_nested(self._summed(rows), 'summed')}\n"
            f"ON case_key = {key} AND case_time = {time}"
        )

    def _named_columns(self) -> list[str]:
        return [
            f"made_{i} AS {self.dialect.identifier(name)}" for i, name in enumerate(self._origins)
        ]

    def _summed(self, rows: str) -> str:
        if self._latest:
            by_case = "OVER (PARTITION BY case_key, case_time)"
            latest = [
                f"MAX(CASE WHEN {test} THEN row_time END) {by_case} AS {name}"
                for test, name in self._latest.items()
            ]
            rows = f"SELECT\n{_listed(['past.*', *latest])}\nFROM {_nested(rows, 'past')}"
        made = [f"{aggregate} AS made_{i}" for i, aggregate in enumerate(self._aggregates)]
        return (
            f"SELECT\n{_listed(['case_key', 'case_time', *made])}\n"
            f"FROM {_nested(rows, 'past')}\nGROUP BY case_key, case_time"
        )

    def _rows(self) -> str:
        key = self.dialect.column(self._form.key)
        is_blank = self.dialect.is_in(self.dialect.text_in(self._form.key), sorted(BLANKS))
        time = "0" if self._form.when is None else self._time(self._form.when)
        cells = [f"{cell} AS {name}" for cell, name in self._cells.items()]
        columns = _listed([f"{key} AS row_key", f"{time} AS row_time", *cells])
        return f"SELECT\n{columns}\nFROM {self._log}\nWHERE NOT ({is_blank})"

    def _today(self) -> str:
        if self._form.when is None:
            return "SELECT 1 AS case_time"
        if self._as_of is not None:
            return f"SELECT {double(self._as_of)} AS case_time"
        last = f"MAX({self._time(self._form.when)})"
        return (
            f"SELECT (FLOOR({last} / {self._day}) + 1) * {self._day} AS case_time FROM {self._log}"
        )

    def _aggregate(self, origin: Origin) -> str:
        summary = origin.summary
        # Not the time: MySQL keeps a constant one in the empty rows of an outer join.
        cell = "row_key" if summary.column is None else self._measured(origin)
        test = " AND ".join([f"{cell} IS NOT NULL", *self._tests(origin)])

        def own(value: str) -> str:
            return f"CASE WHEN {test} THEN {value} END"

        if summary.statistic == s.LAST:
            latest = self._latest.setdefault(test, f"latest_{len(self._latest)}")
            return f"AVG(CASE WHEN {test} AND row_time = {latest} THEN {cell} END)"
        day = self._day
        hundred = double(100)
        active = f"COUNT(DISTINCT {own(f'FLOOR(row_time / {day})')})"
        age = f"-FLOOR(-case_time / {day}) - FLOOR(MIN(row_time) / {day})"
        return {
            s.COUNT: f"COUNT({own('1')})",
            s.SHARE: f"{hundred} * COUNT({own('1')}) / NULLIF(COUNT(row_key), 0)",
            s.ACTIVE_DAYS: active,
            s.ACTIVE_SHARE: f"{hundred} * {active} / ({age})",
            s.SINCE_FIRST: f"(case_time - MIN({own('row_time')})) / {day}",
            s.SINCE_LAST: f"(case_time - MAX({own('row_time')})) / {day}",
            s.DIFFERENT: f"COUNT(DISTINCT {own(cell)})",
            s.TOTAL: f"COALESCE(SUM({own(cell)}), 0)",
            s.MEAN: f"AVG({own(cell)})",
            s.HIGHEST: f"MAX({own(cell)})",
            s.LOWEST: f"MIN({own(cell)})",
        }[summary.statistic]

    def _tests(self, origin: Origin) -> list[str]:
        summary = origin.summary
        tests = []
        for name, values in summary.where:
            variable = origin.variable(name)
            codes = ", ".join(str(variable.values.index(value)) for value in values)
            tests.append(f"{self._read(value_of(variable, self.dialect))} IN ({codes})")
        if summary.window is not None:
            tests.append(f"row_time >= case_time - {double(summary.window * self._form.day)}")
        return tests

    def _measured(self, origin: Origin) -> str:
        """Return the name of a number, or of what tells a category's values apart."""
        assert origin.summary.column is not None
        variable = origin.variable(origin.summary.column)
        value = value_of(variable, self.dialect)
        if variable.is_continuous:
            return self._read(value)
        was_numeric = variable.compute_value.variable.is_continuous
        cell = (self.dialect.number_in if was_numeric else self.dialect.text_in)(variable.name)
        return self._read(f"CASE WHEN ({value}) IS NOT NULL THEN {cell} END")

    def _read(self, cell: str) -> str:
        return self._cells.setdefault(cell, f"cell_{len(self._cells)}")

    def _time(self, variable: Variable) -> str:
        if DIGITS not in variable.attributes:
            return value_of(variable, self.dialect)
        day = "SUBSTRING(x, 7, 2)" if variable.attributes[DIGITS] == 8 else "'01'"
        date = f"(SUBSTRING(x, 1, 4) || '-' || SUBSTRING(x, 5, 2) || '-' || {day})"
        date = self.dialect.standard(date, x=self.dialect.text_in(variable.name))
        return self.dialect.fill(self.dialect.seconds, x=date)

    def _one_date(self, as_of: Any) -> float:
        dates = times_given(as_of, self._form.words.has_dates)
        if len(dates) > 1 or self._form.when is None:
            raise ValueError("The SQL takes one as-of date, and only for a log that has dates.")
        day = self._form.day
        return float(np.floor(dates[0] / day) * day if self._form.has_whole_days else dates[0])

    def _table(self, name: str) -> str:
        return ".".join(map(self.dialect.identifier, name.split(".")))


def _listed(columns: list[str]) -> str:
    return ",\n".join(f"  {column}" for column in columns)


def _nested(query: str, name: str) -> str:
    """It is not indented, since a name or a value in it may have a line break."""
    return f"(\n{query}\n) AS {name}"
