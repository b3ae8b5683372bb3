r"""The two formats that Rseslib reads: its own, and that of RSES 2.

    \beginheader                        TABLE "loans"
    missing_value none                  ATTRIBUTES 2
    income conditional, numeric         income numeric 1
    granted decision, nominal           granted symbolic
    \endheader                          OBJECTS 1
    2.5,yes                             2.5 yes

Rseslib's header may instead be a file of its own, with the extension .hdr.
"""

import re
from pathlib import Path

from Orange.data.io import FileFormat

from .declared import (
    Declaration,
    Declared,
    DeclaredReader,
    Line,
    Row,
    another_format,
    read_lines,
    words,
)

_FEATURES = ("conditional", "decision", "text", "skip", "numeric", "nominal")


class RsesReader(DeclaredReader, FileFormat):
    EXTENSIONS = (".rses", ".dat", ".data", ".tab")
    DESCRIPTION = "Rseslib or RSES table"
    COMMENT = "#"
    OPENING = r"\\beginheader|(%.*\n)*TABLE\b.*\n(%.*\n)*ATTRIBUTES\s+\d"

    @classmethod
    def recognizes(cls, path: Path) -> bool:
        has_header = path.suffix.lower() in (".dat", ".data") and path.with_suffix(".hdr").is_file()
        return has_header or super().recognizes(path)

    def parse(self, lines: list[Line], end: Line) -> Declared:
        first = next((line for line in lines if not line.text.startswith("%")), end)
        if re.match(r"TABLE\b", first.text, re.IGNORECASE):
            return _rses([line for line in lines if not line.text.startswith("%")], end)
        if first.text.lower() == r"\beginheader":
            return _rseslib(*_split(lines[lines.index(first) :], end), first)
        beside = Path(self.filename).with_suffix(".hdr")
        if beside.is_file():
            header, header_end = read_lines(beside, self.COMMENT)
            if header and header[0].text.lower() == r"\beginheader":
                header, _ = _split(header, header_end)
            return _rseslib(header, lines, header_end)
        raise another_format(first, rf"a file {beside.name} beside it, or TABLE or \beginheader")


def _rses(lines: list[Line], end: Line) -> Declared:
    lines = [*lines, end]
    width = _count(lines[1], "ATTRIBUTES")
    if not width:
        raise lines[1].expected("at least one attribute")
    columns = []
    for line in lines[2 : 2 + width]:
        name, *kind = words(line.text) or [""]
        if not re.fullmatch(r"symbolic|numeric( \d+)?", " ".join(kind).lower()):
            raise line.expected(f"{width} attributes, such as age numeric 0 or town symbolic")
        numeric = kind[0].lower() == "numeric"
        columns.append(Declaration(line, name, "numeric" if numeric else "categorical"))
    columns[-1].role = "decision"
    if kind[1:] == ["0"]:  # whole numbers are the codes of classes
        columns[-1].kind = "categorical"
    objects = lines[2 + width]
    rows = lines[3 + width : -1]
    count = _count(objects, "OBJECTS")
    if count != len(rows):
        raise objects.error(
            f"{count} rows are announced, but {len(rows)} follow. If the file is whole, correct "
            "the number."
        )
    missing = ("?", "MISSING", "missing", "NULL", "null")
    return Declared(columns, [Row(line, words(line.text)) for line in rows], missing)


def _count(line: Line, keyword: str) -> int:
    found = re.fullmatch(rf"{keyword}\s+([0-9]{{1,12}})", line.text, re.IGNORECASE)
    if not found:
        raise line.expected(f"{keyword} and their number")
    return int(found[1])


def _split(lines: list[Line], end: Line) -> tuple[list[Line], list[Line]]:
    for i, line in enumerate(lines):
        if line.text.lower() == r"\endheader":
            return lines[1:i], lines[i + 1 :]
    raise end.error(r"the file ends without \endheader. Add that line after the last attribute.")


def _rseslib(header: list[Line], lines: list[Line], start: Line) -> Declared:
    columns = []
    missing = ["?"]
    for line in header:
        name, *rest = words(line.text) or [""]
        if name.lower() == "missing_value":
            missing += rest
        else:
            columns.append(_column(line))
    if not columns:
        raise start.error("the header has no attribute. Add lines such as: age numeric")
    texts = [line.text for line in lines]
    if all(text.endswith(".") for text in texts):  # as in C4.5's files
        texts = [text[:-1] for text in texts]
    separator = "," if 2 * sum("," in text for text in texts) >= len(texts) else None
    rows = [
        Row(line, [cell.strip() for cell in text.split(separator)])
        for line, text in zip(lines, texts, strict=True)
    ]
    declared = Declared(columns, rows, missing)
    for column, cells in zip(columns, declared.cells().values(), strict=True):
        if column.values:  # the list gives an order, and need not be complete
            column.values = [*dict.fromkeys([*column.values, *filter(None, cells)])]
    return declared


def _column(line: Line) -> Declaration:
    declaration, brace, listed = line.text.partition("{")
    name, *given = words(declaration) or [""]
    # A feature may be cut short, to any start that no other has.
    meant = [[f for f in _FEATURES if f.startswith(word.lower())] for word in given]
    features = {found[0] for found in meant if len(found) == 1}
    if features & {"text", "skip"}:
        return Declaration(line, name, "text")
    kinds = features & {"numeric", "nominal"}
    roles = features & {"conditional", "decision"}
    if len(features) < len(given) or len(kinds) != 1 or len(roles) > 1:
        raise line.expected("a name, conditional or decision, and numeric or nominal")
    if brace and ("numeric" in kinds or not listed.endswith("}")):
        raise line.expected('a list such as {"low", "high"}, and only after nominal')
    return Declaration(
        line,
        name,
        "numeric" if "numeric" in kinds else "categorical",
        "decision" if "decision" in roles else "condition",
        words(listed[:-1]),
    )
