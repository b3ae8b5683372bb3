"""Signs that a file was damaged when Orange read it. Such a table cannot be mended afterwards."""

import re
from collections.abc import Sequence

import numpy as np

from .columns import Column
from .recode import has_three_decimals

REMEDY = (
    "Open the file in Decision Table itself, with nothing connected to it, or with read_table(). "
    "There, as in CSV File Import, its separator and encoding can be chosen."
)
_SEPARATORS = ",;\t"
#: This many lines that each have the separators of one row are no prose.
_EVEN_LINES = 5
#: What two-byte letters look like when each byte is taken for a western one.
_GARBLED = re.compile("[\x80-\x9f\ufffd]|[\xa1-\xff]{4}")


def damage(columns: Sequence[Column]) -> str | None:
    """Return what went wrong, with the remedy."""
    for find in (_split_elsewhere, _swallowed_rows, _garbled, _lost_thousands):
        fault = find(columns)
        if fault:
            return f"The file was misread: {fault}. {REMEDY}"
    return None


def _split_elsewhere(columns: Sequence[Column]) -> str | None:
    """Split at spaces, the names and the cells still have the real separator in them."""
    for separator in _SEPARATORS:
        inside = re.compile(rf"\S{separator}\S")
        named = [column for column in columns if inside.search(column.name)]
        if 2 * len(named) < len(columns) or len(columns) < 2:
            continue
        for column in columns:
            texts = () if column.spellings else column.texts[:100]
            if 2 * sum(bool(inside.search(text)) for text in texts) > len(texts):
                return f"its lines were split in the wrong places, as in '{named[0].name}'"
    return None


def _swallowed_rows(columns: Sequence[Column]) -> str | None:
    """An apostrophe that is taken for a quotation mark puts whole lines into one cell."""
    for column in columns:
        if any(holds_rows(text, len(columns)) for text in column.texts):
            return f"a quotation mark or an apostrophe in '{column.name}' has swallowed rows"
    return None


def holds_rows(cell: str, n_columns: int, separators: str = _SEPARATORS) -> bool:
    """Tell lines of a table from lines of prose, whose commas have a space after them."""
    if "\n" not in cell:
        return False
    lines = cell.split("\n")
    whole_lines = lines[1:-1]
    per_row = max(2, n_columns - 1)
    for sign in separators:
        n_tight = cell.count(sign) - cell.count(f"{sign} ")
        if n_tight >= (len(lines) - 1) * per_row:
            return True
        counts = {line.count(sign) for line in whole_lines}
        if len(whole_lines) >= _EVEN_LINES and counts == {n_columns - 1} and n_columns > 1:
            return True
    return False


def _garbled(columns: Sequence[Column]) -> str | None:
    garbled = [column.name for column in columns if _GARBLED.search(column.name)]
    if 2 * len(garbled) >= len(columns) > 0:
        return f"its letters are garbled, as in {garbled[0]!r}, so it has another encoding"
    for column in columns:
        texts = [text for text in column.texts[:100] if _GARBLED.search(text)]
        if column.variable.is_discrete and 2 * len(texts) > column.distinct > 1:
            return f"its letters are garbled, as in {texts[0]!r}, so it has another encoding"
    return None


def _lost_thousands(columns: Sequence[Column]) -> str | None:
    """From 950 and 1.250, all large numbers are whole, and lie far above all that are not."""
    for column in columns:
        if not has_three_decimals(column.variable):
            continue
        sizes = np.unique(abs(column.cells[np.isfinite(column.cells)]))
        fractions = sizes[sizes % 1 > 0]
        if not len(fractions) or fractions[0] < 1 or sizes[-1] >= 1000:
            continue
        large = sizes[sizes > max(99, 2 * fractions[-1])]
        if len(large[large < 999]) >= 2:  # a single one may be a mark for a missing cell
            return (
                f"'{column.name}' seems to have points for thousands, since {fractions[0]:.3f} "
                f"stands beside {large[-1]:.0f}"
            )
    return None
