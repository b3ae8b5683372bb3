"""What differs between databases: how a cell is read as text, as a number or as a moment.

A column may have any type in the database, so each reading takes them all. A cell that cannot be
read gives NULL, and neither 0 nor an error.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from typing import cast

import numpy as np
import sqlglot
from sqlglot import exp

from ...core.options import checks

Sql = exp.Expression

# These patterns have no backslash, since its meaning in a literal depends on a server's mode.
_NUMBER = "^[[:space:]]*[-+]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:[eE][-+]?[0-9]+)?[[:space:]]*$"
_DAY = "^[1-9][0-9]{3}-[0-9][0-9]?-[0-9]"
_MOMENT = f"{_DAY}[0-9]?(?:[ T][0-9:.]+)?"
_ZONED = f"{_MOMENT} ?[-+][0-9:]+$"


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """Its templates are written in the dialect itself, with `x` for the cell or for its text."""

    name: str  #: for the `dialect` argument
    title: str
    sqlglot_name: str
    text: str  #: the cell without padding, in a form that is compared letter for letter
    spaced: str  #: a text with one space for each run of white space
    stripped: str  #: a text without any of the characters `signs` at its ends
    is_text: str  #: whether the cell's type is one of text
    #: The cell as a double. One of single precision goes through text: its 0.3 is above 0.3.
    number: str
    moment: str  #: the text of a date, year first, as a moment in UTC
    parses_dates: bool  #: whether it has a function that reads a date by a format
    clipped: str = "LEAST(GREATEST(x, low), high)"
    #: `{rows}` of numbers, which may name the outer query's columns, as a table of `{columns}`.
    table: str = "(VALUES\n{rows}\n  ) AS {name} ({columns})"
    row: str = "({cells})"
    heading: str = "{name}"  #: one of the `{columns}`, which has a `{place}` from 0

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
            return written(exp.to_identifier(name, quoted=True).sql("mysql"))
        return exp.column(name, quoted=True)

    def string(self, text: str) -> Sql:
        if self.name == "sqlserver":
            return exp.National(this=text)
        return exp.Literal.string(text)

    def is_in(self, text: Sql, options: Iterable[str]) -> Sql:
        literals = [self.string(option) for option in dict.fromkeys(options)]
        if len(literals) == 1:
            return exp.EQ(this=text.copy(), expression=literals[0])
        return exp.In(this=text.copy(), expressions=literals) if literals else any_of([])

    def is_like(self, text: Sql, pattern: str) -> Sql:
        return exp.Like(this=text.copy(), expression=self.string(pattern))

    def replaced(self, text: Sql, replacements: Mapping[str, str]) -> Sql:
        text = text.copy()
        for old, new in replacements.items():
            text = exp.Replace(this=text, expression=self.string(old), replacement=self.string(new))
        return text

    def joined(self, *parts: Sql | str) -> Sql:
        texts = [self.string(part) if isinstance(part, str) else part.copy() for part in parts]
        return reduce(lambda left, right: exp.DPipe(this=left, expression=right, safe=True), texts)

    def write(self, expression: Sql) -> str:
        return expression.sql(self.sqlglot_name, unsupported_level=sqlglot.ErrorLevel.RAISE)

    def write_case(
        self, branches: Sequence[tuple[Sql, Sql]], otherwise: Sql, subject: str = ""
    ) -> str:
        """Write a CASE with one branch a line."""
        if not branches:
            return self.write(otherwise)
        lines = [f"CASE {subject}".rstrip()]
        lines += [f"  WHEN {self.write(when)} THEN {self.write(then)}" for when, then in branches]
        lines += [f"  ELSE {self.write(otherwise)}", "END"]
        return "\n".join(lines)

    def write_table(self, name: str, columns: Sequence[str], rows: Iterable[Sequence[Sql]]) -> str:
        """Write a table for a FROM clause, with one row a line."""
        lines = [self.row.format(cells=", ".join(map(self.write, row))) for row in rows]
        headings = [self.heading.format(name=c, place=i) for i, c in enumerate(columns)]
        written_rows = ",\n".join(f"    {line}" for line in lines)
        return self.table.format(name=name, columns=", ".join(headings), rows=written_rows)

    def write_query(self, query: str, table: str) -> str:
        """Write a query in standard SQL as a subquery, on a table from `write_table`."""
        select = _parsed(query, "").copy()
        select.set("from_", exp.From(this=written(table)))
        return f"({self.write(select)})"


@cache
def _parsed(template: str, dialect: str) -> Sql:
    """Without the parentheses, a template that starts with REPLACE would be a statement."""
    return cast(Sql, sqlglot.parse_one(f"({template})", read=dialect).this)


def number(value: float) -> Sql:
    """Return a literal that is read back as the same double."""
    return cast(Sql, exp.Literal.number(repr(float(value)).removesuffix(".0")))


def double(value: float) -> Sql:
    """Return a literal with an exponent, which no database takes for a whole or a short number."""
    return exp.Literal(this=np.format_float_scientific(value, trim="0"), is_string=False)


def written(sql: str) -> Sql:
    """Return an expression that stands for SQL which is written already."""
    return exp.Var(this=sql)


def any_of(tests: Sequence[Sql]) -> Sql:
    return cast(Sql, exp.or_(*tests)) if tests else number(1).eq(0)


def all_of(tests: Sequence[Sql]) -> Sql:
    return cast(Sql, exp.and_(*tests)) if tests else number(1).eq(1)


def negated(test: Sql) -> Sql:
    return exp.Not(this=exp.paren(test))


def case(branches: Iterable[tuple[Sql, Sql]], otherwise: Sql) -> Sql:
    ifs = [exp.If(this=when.copy(), true=then.copy()) for when, then in branches]
    return exp.Case(ifs=ifs, default=otherwise.copy())


def _spaced_without_patterns(char: str, plus: str) -> str:
    """Each space becomes two marks. Those that meet inside a run go, which leaves one pair."""
    text = "x"
    for code in (9, 10, 13, 160):
        text = f"REPLACE({text}, {char}({code}), ' ')"
    pair = f"{char}(1) {plus} {char}(2)"
    inside = f"{char}(2) {plus} {char}(1)"
    return f"REPLACE(REPLACE(REPLACE({text}, ' ', {pair}), {inside}, ''), {pair}, ' ')"


_PADDING = "' ' || CHR(9) || CHR(10) || CHR(13) || CHR(160)"
_SPACED = "REGEXP_REPLACE(x, '[[:space:]' || CHR(160) || ']+', ' ', 'g')"
# SQLite needs two digits for each part of a date. It casts a text to the number that starts it.
_FROM_DAY = "SUBSTRING(LTRIM(SUBSTRING(x, 6), '0123456789'), 2)"
_FROM_HOUR = f"SUBSTRING(LTRIM({_FROM_DAY}, '0123456789'), 2)"
_SQL_SERVER_TEXT = "CONVERT(NVARCHAR(4000), x, 121)"  # style 121 writes dates year first

_ALL = (
    Dialect(
        name="sqlite",
        title="SQLite",
        sqlglot_name="sqlite",
        text="TRIM(x, CHAR(32, 9, 10, 13, 160))",
        spaced=_spaced_without_patterns("CHAR", "||"),
        stripped="TRIM(x, signs)",
        is_text="TYPEOF(x) = 'text'",
        # The comparison converts a text only if all of it is a number.
        number="CASE WHEN CAST(x AS NUM) = x THEN CAST(x AS REAL) END",
        moment=(
            "STRFTIME('%Y-%m-%d %H:%M:%f', PRINTF('%.5s%02d-%02d %s%s', "
            f"x, SUBSTRING(x, 6), {_FROM_DAY}, "
            f"CASE WHEN x LIKE '% _:%' THEN '0' END, {_FROM_HOUR}))"
        ),
        parses_dates=False,
        clipped="MIN(MAX(x, low), high)",
        table="(WITH {name} ({columns}) AS (VALUES\n{rows}\n  ) SELECT * FROM {name})",
    ),
    Dialect(
        name="postgresql",
        title="PostgreSQL",
        sqlglot_name="postgres",
        text=f"BTRIM(CAST(x AS TEXT), {_PADDING})",
        spaced=_SPACED,
        stripped="BTRIM(x, signs)",
        is_text="CAST(PG_TYPEOF(x) AS TEXT) IN ('text', 'character varying', 'character')",
        number=f"CAST(SUBSTRING(CAST(x AS TEXT) FROM '{_NUMBER}') AS DOUBLE PRECISION)",
        moment=(
            f"CASE WHEN x ~ '{_ZONED}' "
            "THEN CAST(x AS TIMESTAMPTZ) AT TIME ZONE 'UTC' "
            f"WHEN x ~ '{_DAY}' THEN CAST(x AS TIMESTAMP) END"
        ),
        parses_dates=True,
    ),
    Dialect(
        name="mysql",
        title="MySQL or MariaDB",
        sqlglot_name="mysql",
        text=(
            "REGEXP_REPLACE(CAST(x AS CHAR CHARACTER SET utf8mb4) COLLATE utf8mb4_bin, "
            "'^[[:space:]]+|[[:space:]]+$', '')"
        ),
        spaced="REGEXP_REPLACE(x, '[[:space:]]+', ' ')",
        stripped="REGEXP_REPLACE(x, CONCAT('^[', signs, ']+|[', signs, ']+$'), '')",
        is_text="CHARSET(x) <> 'binary'",
        number=f"CAST(NULLIF(REGEXP_SUBSTR(CAST(x AS CHAR), '{_NUMBER}'), '') AS DOUBLE)",
        # CONVERT_TZ would leave the years before 1970 as they are.
        moment=(
            f"SUBTIME(CAST(NULLIF(REGEXP_SUBSTR(x, '{_MOMENT}'), '') AS DATETIME(6)), COALESCE("
            "NULLIF(REPLACE(REGEXP_SUBSTR(x, '[-+][0-9][0-9]:[0-9][0-9]$'), '+', ''), ''), '0'))"
        ),
        parses_dates=True,
        # MariaDB lets no other kind of table name the outer query's columns.
        table="JSON_TABLE(JSON_ARRAY(\n{rows}\n  ), '$[*]' COLUMNS ({columns})) AS {name}",
        row="JSON_ARRAY({cells})",
        heading="{name} DOUBLE PATH '$[{place}]'",
    ),
    Dialect(
        name="sqlserver",
        title="SQL Server",
        sqlglot_name="tsql",
        text=(
            "TRIM(CONCAT(' ', NCHAR(9), NCHAR(10), NCHAR(13), NCHAR(160)) "
            f"FROM {_SQL_SERVER_TEXT}) COLLATE Latin1_General_100_BIN2"
        ),
        spaced=_spaced_without_patterns("NCHAR", "+"),
        stripped="TRIM(signs FROM x)",
        is_text="CAST(SQL_VARIANT_PROPERTY(x, 'BaseType') AS VARCHAR(20)) LIKE '%char'",
        # The text of a double has only six digits here, so only that of a REAL is used. That
        # type is named FLOAT(24), since sqlglot would write REAL as FLOAT.
        number=(
            "CASE WHEN TRY_CAST(x AS FLOAT) = "
            f"TRY_CAST(NULLIF({_SQL_SERVER_TEXT}, '') AS FLOAT(24)) "
            f"THEN TRY_CAST({_SQL_SERVER_TEXT} AS FLOAT) "
            f"WHEN {_SQL_SERVER_TEXT} <> '' THEN TRY_CAST(x AS FLOAT) END"
        ),
        moment="TRY_CAST(NULLIF(x, '') AS DATETIMEOFFSET)",
        parses_dates=False,
    ),
    Dialect(
        name="duckdb",
        title="DuckDB",
        sqlglot_name="duckdb",
        text=f"TRIM(CAST(x AS TEXT), {_PADDING})",
        spaced=_SPACED,
        stripped="TRIM(x, signs)",
        is_text="TYPEOF(x) = 'VARCHAR'",
        number=f"TRY_CAST(REGEXP_EXTRACT(CAST(x AS TEXT), '{_NUMBER}') AS DOUBLE)",
        moment=(
            f"CASE WHEN REGEXP_MATCHES(x, '{_ZONED}') "
            "THEN TRY_CAST(x AS TIMESTAMPTZ) AT TIME ZONE 'UTC' ELSE TRY_CAST(x AS TIMESTAMP) END"
        ),
        parses_dates=True,
    ),
)
DIALECTS = {dialect.name: dialect for dialect in _ALL}


def dialect_named(name: str) -> Dialect:
    return DIALECTS[checks.choice("dialect", name, DIALECTS)]
