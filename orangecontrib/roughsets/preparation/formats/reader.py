"""A parser as one of Orange's readers."""

import re
from pathlib import Path

from Orange.data import Table

from .declared import Declared, FormatError, Line, read_lines


class DeclaredReader:
    """Mixed into a `FileFormat`. It is none itself, since Orange registers every subclass.

    A File widget stores the module and name of a reader that the user chose, so those are fixed.
    """

    PRIORITY = 20_000  # Orange's readers, and other add-ons', keep the extensions that we share
    COMMENT: str  #: what a comment line starts with
    OPENING: str  #: a pattern for the start of the first line that is not a comment
    filename: str

    def parse(self, lines: list[Line], end: Line) -> Declared:
        raise NotImplementedError

    def declared(self) -> Declared:
        return self.parse(*read_lines(Path(self.filename), self.COMMENT))

    def read(self) -> Table:
        table = self.declared().table()
        table.name = Path(self.filename).stem
        return table

    @classmethod
    def recognizes(cls, path: Path) -> bool:
        """Tell by its start whether a file is in this format, whatever its extension."""
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            texts = map(str.strip, file.read(100_000).splitlines())
        start = "\n".join(text for text in texts if text and not text.startswith(cls.COMMENT))
        return bool(re.match(cls.OPENING, start, re.IGNORECASE))


def another_format(first: Line, opening: str) -> FormatError:
    return first.error(
        f"expected {opening} at the start. If the file is in another format, choose its type in "
        "the File widget, or give it that format's extension."
    )
