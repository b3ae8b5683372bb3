"""ARFF, Weka's format, read by the rules of Weka's own loader.

SciPy's reader takes no text columns, sparse rows or letters outside ASCII. liac-arff takes no row
weights, no spaces between values and no comment after a row.
"""

import math
import re
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from Orange.data.io import FileFormat

from ...core.data.numerals import as_number
from .declared import (
    Declaration,
    Declared,
    DeclaredReader,
    Kind,
    Line,
    Row,
    another_format,
    wrong_width,
)

#: Commas count as spaces. Outside quotes, % starts a comment and a brace stands by itself.
_TOKEN = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|([{}%'"]|[^\s,{}%'"]+)""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["numeric", "real", "integer"], "numeric"),
    "date": "time",
    "string": "text",
}
_JAVA_DATES = {
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m"},
    **{"dd": "%d", "d": "%d", "EEE": "%a"},
    **{"HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "a": "%p", "mm": "%M", "ss": "%S"},
    **{"SSS": "%f", "Z": "%z", "X": "%z", "XXX": "%z"},
}


class _Token(NamedTuple):
    text: str
    is_quoted: bool = False


_OPEN = _Token("{")
_CLOSE = _Token("}")
_MISSING = _Token("?")


class ArffReader(DeclaredReader, FileFormat):
    EXTENSIONS = (".arff",)
    DESCRIPTION = "Weka ARFF table"
    SUPPORT_COMPRESSED = True
    COMMENT = "%"
    OPENING = r"@relation\s"

    def parse(self, lines: list[Line], end: Line) -> Declared:
        if not lines or not lines[0].text.lower().startswith("@relation"):
            raise another_format((lines or [end])[0], "@relation")
        columns: list[Declaration] = []
        patterns: dict[int, str] = {}
        rest = iter(lines[1:])
        for line in rest:
            if line.text.lower().startswith("@data"):
                break
            if line.text.lower().startswith(("@input", "@output")):  # KEEL's additions
                continue
            tokens = _tokens(line)
            columns.append(_declaration(line, tokens))
            if columns[-1].kind == "time":
                patterns[len(columns) - 1] = tokens[3].text if tokens[3:] else ""
        else:
            raise end.expected("@data")
        if not columns:
            raise line.expected("@attribute before @data")
        named = [column for column in columns if column.name.lower() == "class"]
        (named or columns)[-1].role = "decision"
        split = ((line, _tokens(line)) for line in rest)
        rows = [_row(line, tokens, columns) for line, tokens in split if tokens]
        return Declared(columns, [_with_iso_dates(row, patterns) for row in rows], missing=())


def _tokens(line: Line) -> list[_Token]:
    tokens = []
    for found in _TOKEN.finditer(line.text):
        bare = found[3]
        if bare == "%":
            break
        if bare in ("'", '"'):
            raise line.error(f"a {bare} is not closed. Close it, or put the value in quotes.")
        if bare:
            tokens.append(_Token(bare))
        else:
            text = re.sub(r"\\(.)", lambda e: _ESCAPES.get(e[1], e[1]), found[0][1:-1])
            tokens.append(_Token(text, is_quoted=True))
    return tokens


def _declaration(line: Line, tokens: Sequence[_Token]) -> Declaration:
    if len(tokens) >= 3 and tokens[0].text.lower() == "@attribute":
        name = tokens[1].text
        if tokens[2] == _OPEN and _CLOSE in tokens:
            listed = tokens[3 : tokens.index(_CLOSE)]
            values = [token.text for token in listed if token.text and token != _MISSING]
            return Declaration(line, name, "categorical", values=values)
        kind = tokens[2].text.lower().partition("[")[0]  # KEEL adds the range
        if kind in _KINDS:
            return Declaration(line, name, _KINDS[kind])
    raise line.expected("@attribute, a name, and numeric, string, date or {its, 'quoted values'}")


def _row(line: Line, tokens: list[_Token], columns: Sequence[Declaration]) -> Row:
    weight = None
    if len(tokens) > 3 and tokens[-3] == _OPEN and tokens[-1] == _CLOSE:
        weight = as_number(tokens[-2].text)
        if not 0 <= weight < math.inf:
            raise line.error(f"the weight {tokens[-2].text} is no number of 0 or more. Correct it.")
        tokens = tokens[:-3]
    if tokens[0] == _OPEN:
        tokens = _filled(line, tokens, columns)
    if len(tokens) != len(columns):
        raise wrong_width(line, len(tokens), len(columns))
    return Row(line, list(map(_cell, tokens, columns)), weight)


def _filled(line: Line, tokens: list[_Token], columns: Sequence[Declaration]) -> list[_Token]:
    """A sparse row lists places and values. The others are 0, or the first category."""
    places = [token.text for token in tokens[1:-1:2]]
    are_places = all(re.fullmatch("[0-9]{1,9}", p) and int(p) < len(columns) for p in places)
    if tokens[-1] != _CLOSE or len(tokens) % 2 or not are_places:
        raise line.expected(f"pairs of a place below {len(columns)} and a value, as in {{0 1.5}}")
    zeros = {"numeric": _Token("0"), "time": _MISSING, "text": _MISSING, "categorical": _MISSING}
    cells = [_Token(c.values[0], True) if c.values else zeros[c.kind] for c in columns]
    for place, token in zip(places, tokens[2::2], strict=True):
        cells[int(place)] = token
    return cells


def _cell(token: _Token, column: Declaration) -> str:
    """A ? in quotes is a value. Among numbers, NaN is missing too."""
    is_no_number = column.kind == "numeric" and token.text.lower() == "nan"
    return "" if token == _MISSING or is_no_number else token.text


def _with_iso_dates(row: Row, patterns: dict[int, str]) -> Row:
    cells = list(row.cells)
    for i, java in patterns.items():
        cell = cells[i]
        if not cell:
            continue
        try:
            date = datetime.strptime(cell, _pattern(java)) if java else datetime.fromisoformat(cell)
        except (ValueError, re.error):
            raise row.line.error(
                f"'{cell}' is not a date as {java or 'yyyy-MM-dd'}. Correct it or the pattern."
            ) from None
        cells[i] = date.isoformat(" ").removesuffix(" 00:00:00")
    return row._replace(cells=cells)


def _pattern(java: str) -> str:
    """Translate Java's pattern of a date, in which quoted letters stand for themselves."""

    def translated(found: re.Match[str]) -> str:
        return found[1] or _JAVA_DATES.get(found[0], found[0])

    return re.sub(r"'([^']*)'|([a-zA-Z])\2*", translated, java)
