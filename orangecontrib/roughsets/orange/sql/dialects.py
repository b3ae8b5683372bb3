"""What differs between databases: how a cell is read as text, as a number or as a date.

A column may have any type in the database, so each reading takes them all. A cell that cannot be
read gives NULL, and neither 0 nor an error.

SQL is built as text. Names and strings enter it only by `identifier`, `column` and `string`.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import sqlglot
from sqlglot import exp

from ...core.options import checks

# PostgreSQL aborts a query at a cast that fails, and so does MySQL when it stores the result. So
# only what these patterns match is cast. They have no backslash, whose meaning in a literal depends
# on a server's mode.
_DECIMAL = "[0-9]{1,99}(?:[.][0-9]{0,99})?|[.][0-9]{1,99}"
#: With these lengths it is within a double's range.
_SCIENTIFIC = "(?:[0-9]{1,8}(?:[.][0-9]{0,20})?|[.][0-9]{1,20})[eE][-+]?[0-2]?[0-9]{1,2}"
_NUMBER = f"^[[:space:]]*[-+]?(?:{_DECIMAL}|{_SCIENTIFIC})[[:space:]]*$"
_MONTH_AND_DAY = (
    "(?:0?[1-9]|1[0-2])-(?:0?[1-9]|1[0-9]|2[0-8])"
    "|(?:0?[13-9]|1[0-2])-(?:29|30)"
    "|(?:0?[13578]|1[02])-31"
)
_LEAP_YEAR = "[1-9][0-9](?:0[48]|[2468][048]|[13579][26])|(?:[2468][048]|[13579][26])00"
_DAY = f"(?:[1-9][0-9]{{3}}-(?:{_MONTH_AND_DAY})|(?:{_LEAP_YEAR})-0?2-29)"
_CLOCK = "[ T](?:[01]?[0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:[.][0-9]{1,9})?)?"
_ZONE = " ?(?:Z|UTC|[-+](?:0[0-9]|1[0-4])(?::?[0-5][0-9])?)"
_DATE = f"^{_DAY}(?:{_CLOCK}(?:{_ZONE})?)?$"
#: These two only take apart a text that is known to be a date.
_BEFORE_ZONE = "^[0-9-]+(?:[ T][0-9:.]+)?"
_OFFSET = ":.*[-+]"


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """Its templates are written in the dialect itself, with `x` for the cell or for its text."""

    name: str  #: for the `dialect` argument
    title: str
    sqlglot_name: str
    character: str  #: the character with the ASCII code `x`
    text: str  #: the cell without padding, in a form that is compared letter for letter
    spaced: str  #: a text with one space for each run of white space
    stripped: str  #: a text without any of the characters `signs` at its ends
    is_text: str  #: whether the cell's type is one of text
    #: The cell as a double. One of single precision goes through text: its 0.3 is above 0.3.
    number: str
    seconds: str  #: the text of a date, year first, as a double: the seconds since 1970 in UTC
    found: str | None = None  #: a text's first match of a regular `pattern`, or NULL
    clipped: str = "LEAST(GREATEST(x, low), high)"
    #: `{rows}` of numbers, which may name the outer query's columns, as a table of `{columns}`.
    table: str = "(VALUES\n{rows}\n  ) AS {name} ({columns})"
    row: str = "({cells})"
    heading: str = "{name}"  #: one of the `{columns}`, which has a `{place}` from 0

    def fill(self, template: str, **parts: str) -> str:
        """Return a template with expressions in place of its names."""
        literal_or_name = r"'[^']*'|\w+"
        return re.sub(literal_or_name, lambda found: parts.get(found[0], found[0]), template)

    def standard(self, template: str, **parts: str) -> str:
        """Fill a template in standard SQL, which sqlglot translates into the dialect."""
        return self.fill(_translated(template, self.sqlglot_name), **parts)

    def identifier(self, name: str) -> str:
        return exp.to_identifier(name, quoted=True).sql(self.sqlglot_name)

    def column(self, name: str) -> str:
        # SQLite takes an unknown name in double quotes for a string, but not one in backticks.
        return (DIALECTS["mysql"] if self.name == "sqlite" else self).identifier(name)

    def text_in(self, name: str) -> str:
        return self.fill(self.text, x=self.column(name))

    def number_in(self, name: str) -> str:
        return self.fill(self.number, x=self.column(name))

    def string(self, text: str) -> str:
        if text in ("\t", "\n", "\r"):  # an editor may change these in a literal
            return self.fill(self.character, x=str(ord(text)))
        literal = exp.National(this=text) if self.name == "sqlserver" else exp.Literal.string(text)
        return literal.sql(self.sqlglot_name)

    def is_in(self, text: str, options: Iterable[str]) -> str:
        return is_among(text, map(self.string, options))

    def is_like(self, text: str, pattern: str) -> str:
        return f"{text} LIKE {self.string(pattern)}"

    def replaced(self, text: str, replacements: Mapping[str, str]) -> str:
        for old, new in replacements.items():
            text = f"REPLACE({text}, {self.string(old)}, {self.string(new)})"
        return text

    def name_at(self, place: str, names: Sequence[str]) -> str:
        """Return the name that has a place. NULL gives the first."""
        (_, first), *others = ((str(i), self.string(name)) for i, name in enumerate(names))
        return case(others, first, place, in_lines=True)

    def table_of(
        self, name: str, columns: Sequence[str], rows: Iterable[Sequence[str]], between: str = ", "
    ) -> str:
        """Write a table for a FROM clause, with one row a line."""
        lines = ",\n".join(f"    {self.row.format(cells=between.join(row))}" for row in rows)
        headings = [self.heading.format(name=c, place=i) for i, c in enumerate(columns)]
        return self.table.format(name=name, columns=", ".join(headings), rows=lines)


@cache
def _translated(template: str, dialect: str) -> str:
    return sqlglot.parse_one(template).sql(dialect, unsupported_level=sqlglot.ErrorLevel.RAISE)


def number(value: float) -> str:
    """Return a literal that is read back as the same double."""
    text = repr(float(value)).removesuffix(".0")
    # DuckDB rounds a longer decimal twice on its way to a double.
    return double(value) if len(text) > 15 else text


def double(value: float) -> str:
    """Return a literal with an exponent, which no database takes for a whole or a short number."""
    return np.format_float_scientific(value, trim="0")


def is_among(value: str, literals: Iterable[str]) -> str:
    listed = ", ".join(dict.fromkeys(literals))
    return f"{value} IN ({listed})" if listed else "1 = 0"


def case(
    branches: Iterable[tuple[str, str]],
    otherwise: str = "",
    subject: str = "",
    in_lines: bool = False,
) -> str:
    """With a `subject`, each branch starts with a value to compare it with, and not with a test."""
    parts = [f"WHEN {when} THEN {then}" for when, then in branches]
    if not parts:
        return otherwise or "NULL"
    parts = [f"CASE {subject}".rstrip(), *parts, *([f"ELSE {otherwise}"] if otherwise else [])]
    return "\n  ".join(parts) + "\nEND" if in_lines else " ".join(parts) + " END"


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
_SQL_SERVER_TEXT = "CONVERT(NVARCHAR(4000), x, 121)"  # style 121 writes dates year first

# SQLite needs two digits for each part of a date, and a zone as +02:00. It casts a text to the
# number that starts it. It takes 30 February for a day in March, which the round trip shows.
_FROM_DAY = "SUBSTR(LTRIM(SUBSTR(cell, 6), '0123456789'), 2)"
_AFTER_DAY = f"LTRIM({_FROM_DAY}, '0123456789')"
_SQLITE_CLOCK = (
    "CASE WHEN clock GLOB '?:*' THEN '0' ELSE '' END || CASE "
    "WHEN clock GLOB '*[-+]????' THEN SUBSTR(clock, 1, LENGTH(clock) - 2) || ':' "
    "|| SUBSTR(clock, -2) WHEN clock GLOB '*[-+]??' THEN clock || ':00' "
    "ELSE REPLACE(clock, 'UTC', 'Z') END"
)
_SQLITE_SECONDS = (
    "(SELECT CASE WHEN DATE(day, '+0 days') = day AND clock NOT GLOB '24*' "
    "AND (rest = '' OR rest GLOB '[ T][0-9]*') "
    f"THEN ROUND((JULIANDAY(day || ' ' || {_SQLITE_CLOCK}) - 2440587.5) * 86400, 3) END "
    f"FROM (SELECT PRINTF('%.5s%02d-%02d', cell, SUBSTR(cell, 6), {_FROM_DAY}) AS day, "
    f"{_AFTER_DAY} AS rest, SUBSTR({_AFTER_DAY}, 2) AS clock FROM (SELECT x AS cell)))"
)
# Its zone is read as a time, such as -53000 for -05:30:00. CONVERT_TZ ignores years before 1970.
_MYSQL_SECONDS = (
    f"CASE WHEN x REGEXP '{_DATE}' THEN TIMESTAMPDIFF(MICROSECOND, '1970-01-01', "
    f"CAST(REGEXP_SUBSTR(x, '{_BEFORE_ZONE}') AS DATETIME(6))) / 1e6 - TIME_TO_SEC(CAST("
    f"RPAD(REGEXP_REPLACE(x, '{_BEFORE_ZONE}|[^-+0-9]', ''), 7, '0') AS SIGNED)) END"
)

_ALL = (
    Dialect(
        name="sqlite",
        title="SQLite",
        sqlglot_name="sqlite",
        character="CHAR(x)",
        text="TRIM(x, CHAR(32, 9, 10, 13, 160))",
        spaced=_spaced_without_patterns("CHAR", "||"),
        stripped="TRIM(x, signs)",
        is_text="TYPEOF(x) = 'text'",
        # The comparison converts a text only if all of it is a number. 1e999 is infinite.
        number="CASE WHEN CAST(x AS NUMERIC) = x THEN NULLIF(NULLIF(x + 0.0, 9e999), -9e999) END",
        seconds=_SQLITE_SECONDS,
        clipped="MIN(MAX(x, low), high)",
        table="(WITH {name} ({columns}) AS (VALUES\n{rows}\n  ) SELECT * FROM {name})",
    ),
    Dialect(
        name="postgresql",
        title="PostgreSQL",
        sqlglot_name="postgres",
        character="CHR(x)",
        text=f"BTRIM(CAST(x AS TEXT), {_PADDING})",
        spaced=_SPACED,
        stripped="BTRIM(x, signs)",
        is_text="CAST(PG_TYPEOF(x) AS TEXT) IN ('text', 'character varying', 'character')",
        number=f"CAST(SUBSTRING(CAST(x AS TEXT) FROM '{_NUMBER}') AS DOUBLE PRECISION)",
        seconds=(
            f"CASE WHEN x ~ '{_DATE}' THEN CAST(CASE "
            f"WHEN x ~ '{_OFFSET}' THEN EXTRACT(EPOCH FROM CAST(x AS TIMESTAMPTZ)) "
            "ELSE EXTRACT(EPOCH FROM CAST(x AS TIMESTAMP)) END AS DOUBLE PRECISION) END"
        ),
        found="SUBSTRING(x FROM pattern)",
        # Without the OFFSET, it would compute a cell anew wherever it is used.
        table="(VALUES\n{rows}\n  OFFSET 0) AS {name} ({columns})",
    ),
    Dialect(
        name="mysql",
        title="MySQL or MariaDB",
        sqlglot_name="mysql",
        character="CHAR(x USING utf8mb4)",
        text=(
            "REGEXP_REPLACE(CAST(x AS CHAR CHARACTER SET utf8mb4) COLLATE utf8mb4_bin, "
            "'^[[:space:]]+|[[:space:]]+$', '')"
        ),
        spaced="REGEXP_REPLACE(x, '[[:space:]]+', ' ')",
        stripped="REGEXP_REPLACE(x, CONCAT('^[', signs, ']+|[', signs, ']+$'), '')",
        is_text="CHARSET(x) <> 'binary'",
        number=f"CAST(NULLIF(REGEXP_SUBSTR(CAST(x AS CHAR), '{_NUMBER}'), '') AS DOUBLE)",
        seconds=_MYSQL_SECONDS,
        found="NULLIF(REGEXP_SUBSTR(x, pattern), '')",
        # MariaDB lets no other kind of table name the outer query's columns.
        table="JSON_TABLE(JSON_ARRAY(\n{rows}\n  ), '$[*]' COLUMNS ({columns})) AS {name}",
        row="JSON_ARRAY({cells})",
        heading="{name} DOUBLE PATH '$[{place}]'",
    ),
    Dialect(
        name="sqlserver",
        title="SQL Server",
        sqlglot_name="tsql",
        character="NCHAR(x)",
        text=(
            "TRIM(CONCAT(' ', NCHAR(9), NCHAR(10), NCHAR(13), NCHAR(160)) "
            f"FROM {_SQL_SERVER_TEXT}) COLLATE Latin1_General_100_BIN2"
        ),
        spaced=_spaced_without_patterns("NCHAR", "+"),
        stripped="TRIM(signs FROM x)",
        # Only a text has the bytes of its own text. SQL_VARIANT_PROPERTY refuses VARCHAR(MAX).
        is_text=(
            "CAST(x AS VARBINARY(MAX)) IN (CAST(CAST(x AS VARCHAR(MAX)) AS VARBINARY(MAX)), "
            "CAST(CAST(x AS NVARCHAR(MAX)) AS VARBINARY(MAX)))"
        ),
        # The text of a double has only six digits here, so only that of a REAL is used.
        number=(
            f"CASE WHEN TRY_CAST(x AS FLOAT) = TRY_CAST(NULLIF({_SQL_SERVER_TEXT}, '') AS REAL) "
            f"THEN TRY_CAST({_SQL_SERVER_TEXT} AS FLOAT) "
            f"WHEN {_SQL_SERVER_TEXT} <> '' THEN TRY_CAST(x AS FLOAT) END"
        ),
        seconds=(
            "(DATEDIFF_BIG(MICROSECOND, CAST('1970-01-01' AS DATETIMEOFFSET), "
            "TRY_CAST(NULLIF(x, '') AS DATETIMEOFFSET)) / 1e6)"
        ),
    ),
    Dialect(
        name="duckdb",
        title="DuckDB",
        sqlglot_name="duckdb",
        character="CHR(x)",
        text=f"TRIM(CAST(x AS TEXT), {_PADDING})",
        spaced=_SPACED,
        stripped="TRIM(x, signs)",
        is_text="TYPEOF(x) = 'VARCHAR'",
        number=f"TRY_CAST(REGEXP_EXTRACT(CAST(x AS TEXT), '{_NUMBER}') AS DOUBLE)",
        seconds=(
            f"CASE WHEN REGEXP_MATCHES(x, '{_DATE}') THEN CASE "
            f"WHEN REGEXP_MATCHES(x, '{_OFFSET}') THEN EPOCH(TRY_CAST(x AS TIMESTAMPTZ)) "
            "ELSE EPOCH(TRY_CAST(x AS TIMESTAMP)) END END"
        ),
        found="NULLIF(REGEXP_EXTRACT(x, pattern), '')",
    ),
)
DIALECTS = {dialect.name: dialect for dialect in _ALL}


def dialect_named(name: str) -> Dialect:
    return DIALECTS[checks.choice("dialect", name, DIALECTS)]
