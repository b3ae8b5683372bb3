"""ISF, the format of ROSE, 4eMka and jMAF.

**ATTRIBUTES
+ price: (continuous)
+ grade: [poor, fair, good]
decision: grade
**PREFERENCES
price: cost
grade: gain
**EXAMPLES
9.5 good
**END
"""

import re

from Orange.data.io import FileFormat

from .declared import Declaration, Declared, DeclaredReader, Kind, Line, Row, another_format, words

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["continuous", "real", "integer", "cardinal"], "numeric"),
    **dict.fromkeys(["nominal", "numbercoded"], "categorical"),
    **dict.fromkeys(["string", "omit"], "text"),
}
_SECTIONS = ("FILEINFO", "ATTRIBUTES", "PREFERENCES", "EXAMPLES", "END")
_PREFERENCES = {"gain": "gain", "cost": "cost", "none": None}
_ATTRIBUTE = re.compile(r"([+-]?)([^:]+):\s*(?:\(?\[([^\[\]]*)\]\)?|\(\s*(\w+)\s*\))(.*)")


class IsfReader(DeclaredReader, FileFormat):
    EXTENSIONS = (".isf",)
    DESCRIPTION = "ROSE or jMAF table"
    COMMENT = "#"
    OPENING = r"\*\*(ATTRIBUTES|FILEINFO)"

    def parse(self, lines: list[Line], end: Line) -> Declared:
        attributes, preferences, examples = _sections(lines, end)
        declared = [line for line in attributes if _ATTRIBUTE.fullmatch(line.text)]
        columns = list(map(_column, declared))
        if not columns:
            raise (attributes or lines)[0].expected("an attribute, such as + age: (integer)")
        named = {column.name: column for column in columns}
        for line in sorted({*attributes} - {*declared}):
            key, _, name = line.text.partition(":")
            if key.strip().lower() != "decision":
                raise line.expected("name: (continuous), name: [low, high] or decision: name")
            _named(named, name, line).role = "decision"
        for line in preferences:
            name, _, direction = line.text.lower().rpartition(":")
            if not name or direction.strip() not in _PREFERENCES:
                raise line.expected("name: gain, name: cost or name: none")
            column = _named(named, line.text.rpartition(":")[0], line)
            column.preference = _PREFERENCES[direction.strip()]
        return Declared(columns, [Row(line, words(line.text)) for line in examples])


def _sections(lines: list[Line], end: Line) -> tuple[list[Line], list[Line], list[Line]]:
    if not lines or not lines[0].text.startswith("**"):
        raise another_format((lines or [end])[0], "**ATTRIBUTES")
    sections: dict[str, list[Line]] = {}
    for line in lines:
        if "END" in sections:
            raise line.expected("nothing after **END")
        if not line.text.startswith("**"):
            sections[next(reversed(sections))].append(line)
            continue
        name = line.text[2:].strip().upper()
        if name in sections or name not in _SECTIONS:
            raise line.expected("**ATTRIBUTES, **PREFERENCES, **EXAMPLES or **END, each once")
        sections[name] = []
    for name in ("ATTRIBUTES", "EXAMPLES", "END"):
        if name not in sections:
            raise end.error(f"the file ends without **{name}. If it is whole, add that line.")
    return sections["ATTRIBUTES"], sections.get("PREFERENCES", []), sections["EXAMPLES"]


def _column(line: Line) -> Declaration:
    sign, name, listed, kind, options = _ATTRIBUTE.findall(line.text)[0]
    values = words(listed)
    if not values and kind.lower() not in _KINDS:
        raise line.expected("the type (continuous), (integer), (nominal) or [its, values]")
    column = Declaration(line, name.strip(), _KINDS.get(kind.lower(), "categorical"), values=values)
    for option in words(options.partition("#")[0].lower()):
        if option in _PREFERENCES:
            column.preference = _PREFERENCES[option]
        elif option in ("decision", "description"):
            column.role = "decision" if option == "decision" else "meta"
        else:
            raise line.expected("gain, cost, none, decision or description after the type")
    if sign == "-":
        column.role = "meta"
    return column


def _named(columns: dict[str, Declaration], name: str, line: Line) -> Declaration:
    if name.strip() not in columns:
        raise line.error(f"no attribute is called '{name.strip()}'. Correct the name.")
    return columns[name.strip()]
