"""What differs between databases: how a cell is read as text, as a number or as a moment.

A column may have any type in the database, so each reading takes them all. A cell that cannot be
read gives NULL, and neither 0 nor an error.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import sqlglot
from sqlglot import exp

from ...core.options import checks

Sql = exp.Expression

# These patterns have no backslash, since its meaning in a literal depends on a server's mode.
_NUMBER = "^[[:space:]]*[-+]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:[eE][-+]?[0-9]+)?[[:space:]]*$"
_DAY = "^[1-9][0-9]{3}-[0-9][0-9]?-[0-9]"
_MOMENT = f"{_DAY}[0-9]?(?:[ T][0-9:.]+)?"


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """Its templates are written in the dialect itself, with `x` for the cell."""

    name: str  #: for the `dialect` argument
    title: str
    sqlglot_name: str
    text: str  #: the cell without padding, in a form that is compared letter for letter
    is_text: str  #: whether the cell's type is one of text
    #: The cell as a double. One of single precision goes through text: its 0.3 is above 0.3.
    number: str
    moment: str  #: the text of a date, as in ISO 8601, in UTC
    has_booleans: bool = False  #: whether a yes or a no may be stored as true or false

    def fill(self, template: str, **parts: Sql) -> Sql:
        """Return a template with expressions in place of its names."""

        def filled(node: Sql) -> Sql:
            if isinstance(node, exp.Column) and node.name in parts:
                return parts[node.name].copy()
            return node

        return _parsed(template, self.sqlglot_name).transform(filled)

    def column(self, name: str) -> Sql:
        if self.name == "sqlite":
            # It takes an unknown name in double quotes for a string, but not one in backticks.
            return exp.var(exp.to_identifier(name, quoted=True).sql("mysql"))
        return exp.column(name, quoted=True)

    def string(self, text: str) -> Sql:
        if self.name == "sqlserver":
            return exp.National(this=text)
        return exp.Literal.string(text)

    def write(self, expression: Sql) -> str:
        return expression.sql(self.sqlglot_name, unsupported_level=sqlglot.ErrorLevel.RAISE)

    def case(self, branches: Sequence[tuple[Sql, Sql]], otherwise: Sql, subject: str = "") -> str:
        """Write a CASE with one branch a line."""
        if not branches:
            return self.write(otherwise)
        lines = [f"CASE {subject}".rstrip()]
        lines += [f"  WHEN {self.write(when)} THEN {self.write(then)}" for when, then in branches]
        lines += [f"  ELSE {self.write(otherwise)}", "END"]
        return "\n".join(lines)


@cache
def _parsed(template: str, dialect: str) -> Sql:
    return sqlglot.parse_one(template, read=dialect)


def number(value: float) -> Sql:
    """Return a literal that is read back as the same double."""
    return exp.Literal.number(repr(float(value)).removesuffix(".0"))


_SQL_SERVER_TEXT = "CONVERT(NVARCHAR(4000), x, 121)"  # style 121 writes dates as in ISO 8601

_ALL = (
    Dialect(
        name="sqlite",
        title="SQLite",
        sqlglot_name="sqlite",
        text="TRIM(x, CHAR(32, 9, 10, 13, 160))",
        is_text="TYPEOF(x) = 'text'",
        # The comparison converts a text only if all of it is a number.
        number="CASE WHEN CAST(x AS NUM) = x THEN CAST(x AS REAL) END",
        moment="CASE WHEN x LIKE '____-__-__%' THEN STRFTIME('%Y-%m-%d %H:%M:%f', x) END",
    ),
    Dialect(
        name="postgresql",
        title="PostgreSQL",
        sqlglot_name="postgres",
        text="BTRIM(CAST(x AS TEXT), CONCAT(' ', CHR(9), CHR(10), CHR(13), CHR(160)))",
        is_text="CAST(PG_TYPEOF(x) AS TEXT) IN ('text', 'character varying', 'character')",
        number=f"CAST(SUBSTRING(CAST(x AS TEXT) FROM '{_NUMBER}') AS DOUBLE PRECISION)",
        moment=(
            f"CASE WHEN x ~ '{_MOMENT} ?[-+][0-9:]+$' "
            "THEN CAST(x AS TIMESTAMPTZ) AT TIME ZONE 'UTC' "
            f"WHEN x ~ '{_DAY}' THEN CAST(x AS TIMESTAMP) END"
        ),
        has_booleans=True,
    ),
    Dialect(
        name="mysql",
        title="MySQL or MariaDB",
        sqlglot_name="mysql",
        text=(
            "REGEXP_REPLACE(CAST(x AS CHAR CHARACTER SET utf8mb4) COLLATE utf8mb4_bin, "
            "'^[[:space:]]+|[[:space:]]+$', '')"
        ),
        is_text="CHARSET(x) <> 'binary'",
        number=f"CAST(NULLIF(REGEXP_SUBSTR(CAST(x AS CHAR), '{_NUMBER}'), '') AS DOUBLE)",
        moment=(
            f"CONVERT_TZ(CAST(NULLIF(REGEXP_SUBSTR(x, '{_MOMENT}'), '') AS DATETIME(6)), "
            "COALESCE(NULLIF(REGEXP_SUBSTR(x, '[-+][0-9][0-9]:[0-9][0-9]$'), ''), '+00:00'), "
            "'+00:00')"
        ),
    ),
    Dialect(
        name="sqlserver",
        title="SQL Server",
        sqlglot_name="tsql",
        text=(
            "TRIM(CONCAT(' ', NCHAR(9), NCHAR(10), NCHAR(13), NCHAR(160)) "
            f"FROM {_SQL_SERVER_TEXT}) COLLATE Latin1_General_100_BIN2"
        ),
        is_text="CAST(SQL_VARIANT_PROPERTY(x, 'BaseType') AS VARCHAR(20)) LIKE '%char'",
        # The text of a double has only six digits here, so only that of a REAL is used.
        number=(
            f"CASE WHEN TRY_CAST(x AS FLOAT) = TRY_CAST(NULLIF({_SQL_SERVER_TEXT}, '') AS REAL) "
            f"THEN TRY_CAST({_SQL_SERVER_TEXT} AS FLOAT) "
            f"WHEN {_SQL_SERVER_TEXT} <> '' THEN TRY_CAST(x AS FLOAT) END"
        ),
        moment="TRY_CAST(NULLIF(x, '') AS DATETIMEOFFSET)",
    ),
    Dialect(
        name="duckdb",
        title="DuckDB",
        sqlglot_name="duckdb",
        text="TRIM(CAST(x AS TEXT), CONCAT(' ', CHR(9), CHR(10), CHR(13), CHR(160)))",
        is_text="TYPEOF(x) = 'VARCHAR'",
        number="NULLIF(TRY_CAST(CAST(x AS TEXT) AS DOUBLE), CAST('NaN' AS DOUBLE))",
        moment="TRY_CAST(x AS TIMESTAMP)",
        has_booleans=True,
    ),
)
DIALECTS = {dialect.name: dialect for dialect in _ALL}


def dialect_named(name: str) -> Dialect:
    return DIALECTS[checks.choice("dialect", name, DIALECTS)]
