"""ARFF, Weka's format, through the copy of liac-arff that scikit-learn maintains.

SciPy's reader takes no text columns, sparse rows or letters outside ASCII. liac-arff's own last
release takes exponential time over a list of values with a mistake in it.
"""

import re
from collections.abc import Iterator
from datetime import datetime

from Orange.data.io import FileFormat

from .declared import Column, Declared, FormatError, Kind, Line, Row
from .reader import DeclaredReader, another_format

_ATTRIBUTE = re.compile(r"""@attribute\s+('.*?(?<!\\)'|".*?"|[^\s{]+)\s*(\{.*\}|\w+)(.*)""", re.I)
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["numeric", "real", "integer"], "numeric"),
    "date": "time",
    "string": "text",
}
_JAVA_DATES = {
    "yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d",
    "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "a": "%p", "mm": "%M", "ss": "%S",
    "SSS": "%f", "Z": "%z", "X": "%z", "XXX": "%z", "EEE": "%a",
}  # fmt: skip


class ArffReader(DeclaredReader, FileFormat):
    EXTENSIONS = (".arff",)
    DESCRIPTION = "Weka ARFF table"
    SUPPORT_COMPRESSED = True
    COMMENT = "%"
    OPENING = r"@relation\s"

    def parse(self, lines: list[Line], end: Line) -> Declared:
        from sklearn.externals import _arff

        if not lines or not lines[0].text.lower().startswith("@relation"):
            raise another_format((lines or [end])[0], "@relation")
        columns: list[Column] = []
        dates: dict[int, str] = {}
        current, wanted = lines[0], ""

        def texts() -> Iterator[str]:
            """Numbers and dates are declared as text: the library rounds and refuses some."""
            nonlocal current, wanted
            yield "@relation table"
            rest = iter(lines[1:])
            for current in rest:
                if current.text.lower().startswith("@data"):
                    break
                if current.text.lower().startswith(("@input", "@output")):  # KEEL's additions
                    continue
                wanted = "@attribute, a name, and numeric, string, date or {its, 'quoted values'}"
                found = _ATTRIBUTE.fullmatch(current.text)
                if not found or not (found[2][0] == "{" or found[2].lower() in _KINDS):
                    raise current.expected(wanted)
                name, kind, after = found.groups()
                if kind.lower() == "date":
                    dates[len(columns)] = re.sub(r"""^(["'])(.*)\1$""", r"\2", after.strip())
                name = name[1:-1].replace("\\'", "'") if name[0] in "'\"" else name
                columns.append(Column(current, name, _KINDS.get(kind.lower(), "categorical")))
                yield f"@attribute a{len(columns)} {kind if kind[0] == '{' else 'string'}"
            else:
                raise end.expected("@data")
            wanted = "@attribute before @data"
            yield "@data"
            wanted = (
                f"{len(columns)} values between commas, with quotes around any that has a space, "
                "and each category among its attribute's declared values"
            )
            for current in rest:
                yield current.text

        try:
            decoded = _arff.load(texts(), return_type=_arff.DENSE_GEN)
            rows = [Row(current, [cell or "" for cell in cells]) for cells in decoded["data"]]
        except FormatError:
            raise
        except Exception:  # beside its own errors, the library lets built-in ones through
            raise current.expected(wanted) from None
        for column, (_, values) in zip(columns, decoded["attributes"], strict=True):
            if column.kind == "categorical":
                column.values = [value for value in values if value]
        named = [column for column in columns if column.name.lower() == "class"]
        (named or columns)[-1].role = "decision"
        return Declared(columns, [_with_iso_dates(row, dates) for row in rows], missing=())


def _with_iso_dates(row: Row, dates: dict[int, str]) -> Row:
    cells = list(row.cells)
    for i, java in dates.items():
        pattern = re.sub(
            r"'([^']*)'|([a-zA-Z])\2*",
            lambda found: found[1] or _JAVA_DATES.get(found[0], found[0]),
            java.replace("\\'", "'"),
        )
        try:
            if cell := cells[i]:
                date = datetime.strptime(cell, pattern) if java else datetime.fromisoformat(cell)
                cells[i] = date.isoformat(" ").removesuffix(" 00:00:00")
        except (ValueError, re.error):
            raise row.line.error(
                f"'{cells[i]}' is not a date as {java or 'yyyy-MM-dd'}. Correct it or the pattern."
            ) from None
    return Row(row.line, cells)
