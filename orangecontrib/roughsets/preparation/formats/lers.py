"""The format of LERS: a letter for each column (attribute, decision, ignored), names, and rows.

< x a d >
[ patient fever flu ]
1 high yes ! a comment
"""

from collections.abc import Iterator

from Orange.data.io import FileFormat

from .declared import (
    Declaration,
    Declared,
    DeclaredReader,
    Kind,
    Line,
    Role,
    Row,
    another_format,
    is_number,
    wrong_width,
)

_ROLES: dict[str, Role] = {"a": "condition", "d": "decision", "x": "meta"}
#: Lost, "do not care", and "any value of its concept". Orange has one kind of missing cell.
_MISSING = ("?", "*", "-")


class LersReader(DeclaredReader, FileFormat):
    EXTENSIONS = (".lers", ".d")
    DESCRIPTION = "LERS table"
    COMMENT = "!"
    OPENING = r"<[adx\s]+>\s*\["

    def parse(self, lines: list[Line], end: Line) -> Declared:
        if not lines or not lines[0].text.startswith("<"):
            raise another_format((lines or [end])[0], "the columns' roles, such as < a a d >,")
        rest = [line._replace(text=line.text.partition("!")[0].strip()) for line in lines][::-1]
        roles = [(line, x) for line, word in _between("<", ">", rest, end) for x in word.lower()]
        names = _between("[", "]", rest, end)
        for line, letter in roles:
            if letter not in _ROLES:
                raise line.error(f"'{letter}' is no role. Write a, d for the decision, or x.")
        if len(names) != len(roles):
            raise names[0][0].error(
                f"there are {len(names)} names for {len(roles)} letters. Give each column both."
            )
        rows = list(_rows(rest[::-1], len(names)))
        columns = []
        for i, ((line, name), (_, letter)) in enumerate(zip(names, roles, strict=True)):
            known = {row.cells[i] for row in rows}.difference(_MISSING)
            kind: Kind = "categorical"
            if letter == "x":
                kind = "text"
            elif letter == "a" and all(map(is_number, known)):
                kind = "numeric"
            columns.append(Declaration(line, name, kind, _ROLES[letter]))
        return Declared(columns, rows, _MISSING)


def _between(opening: str, closing: str, rest: list[Line], end: Line) -> list[tuple[Line, str]]:
    """Take the words between two brackets off a stack of lines."""
    if not rest or not rest[-1].text.startswith(opening):
        raise (rest or [end])[-1].expected(opening)
    first = rest.pop()
    rest.append(first._replace(text=first.text[1:]))
    found: list[tuple[Line, str]] = []
    while rest:
        line = rest.pop()
        inside, closed, after = line.text.partition(closing)
        found += [(line, word) for word in inside.split()]
        if closed and found:
            if after.strip():
                rest.append(line._replace(text=after.strip()))
            return found
    raise first.error(f"{opening} needs a word for each column, and then {closing}. Add them.")


def _rows(lines: list[Line], width: int) -> Iterator[Row]:
    """A row may go on over several lines. One that ends inside a line has lost or gained a cell."""
    cells: list[str] = []
    for line in lines:
        if not cells:
            first = line
            first_width = len(line.text.split())
        cells += line.text.split()
        if len(cells) > width and (line is not first or len(cells) % width):
            raise wrong_width(first, first_width, width)
        if len(cells) >= width:
            yield from (Row(first, cells[i : i + width]) for i in range(0, len(cells), width))
            cells = []
    if cells:
        raise wrong_width(first, len(cells), width)
