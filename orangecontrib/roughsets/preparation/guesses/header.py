"""How many of a table's first rows are its header, and the names that they give."""

from collections import Counter
from collections.abc import Sequence
from itertools import count

import numpy as np
from Orange.data.util import get_unique_names_duplicates

from ...core.data.folding import word
from ...core.data.numerals import as_number
from ..dates import looks_like_date
from ..names import is_heading
from .contents import Content, contents_of, is_blank, is_number, is_word

#: Surveys have up to three header rows, and a row of group names may stand above them.
_MOST_HEADERS = 4
#: A table no longer than this needs its first ones too, to show what its columns hold.
_SHORT_TABLE = 4 * _MOST_HEADERS
#: The evidence that a further header row needs. One word among numbers gives 2, and is a typo.
_ENOUGH_EVIDENCE = 3

#: A cell of the row in question, and what its column holds further down.
_Cell = tuple[str, Content]


def count_headers(rows: np.ndarray) -> int:
    """Return how many of the rows are the header; 0 if the first is like the others."""
    rows = _without_repeats(rows)
    if len(rows) == 1:
        return 1
    is_short = len(rows) <= _SHORT_TABLE
    contents = contents_of(rows[1:] if is_short else rows[_MOST_HEADERS:])
    if _is_data(rows[0], contents):
        return 0
    found = 1
    while found < min(_MOST_HEADERS, len(rows) - 2):
        if is_short:
            contents = contents_of(rows[found + 1 :])
        if not _goes_on_with_header(rows[found], rows[found - 1], contents):
            break
        found += 1
    return found


def names_numbers(rows: np.ndarray) -> bool:
    """Tell whether the first row has a word above every column of numbers, as no data has."""
    cells = zip(rows[0], contents_of(rows[1:]), strict=True)
    above_numbers = [cell for cell, content in cells if content.is_numeric]
    return bool(above_numbers) and all(map(is_word, above_numbers))


def _without_repeats(rows: np.ndarray) -> np.ndarray:
    """Leave out where the first rows come again. A repeated header would look like usual cells."""
    is_repeat = np.zeros(len(rows), bool)
    names = set(rows[0])
    for start in range(1, len(rows)):
        if rows[start, 0] in names and set(rows[start]) == names:
            is_repeat[start] = True
            for i in range(1, min(_MOST_HEADERS, start, len(rows) - start)):
                is_repeat[start + i] |= (rows[start + i] == rows[i]).all()
    return rows[~is_repeat]


def _is_data(row: np.ndarray, contents: Sequence[Content]) -> bool:
    """Tell whether the first row is like those below it, so that the file has no header."""
    cells = [
        (cell, content)
        for cell, content in zip(row, contents, strict=True)
        if content.counts and not content.is_box
    ]
    words = [(cell, content) for cell, content in cells if is_word(cell)]
    if any(content.is_numeric and cell not in content.counts for cell, content in words):
        return False
    numbers = [(cell, content) for cell, content in cells if is_number(cell) and content.is_numeric]
    if numbers and _are_labels(numbers):
        numbers = []
    n_familiar = sum(cell in content.counts for cell, content in words)
    n_strange = sum(content.repeats and cell not in content.counts for cell, content in words)
    if not n_familiar and not n_strange:
        return len(numbers) >= max(len(words), 1)
    # A rare class in the first row is strange too, but it stands beside several usual numbers.
    n_usual = sum(content.spans(cell) for cell, content in numbers)
    return n_familiar > n_strange or n_usual >= max(3 * n_strange, 0.8 * len(numbers), 3)


def _are_labels(numbers: Sequence[_Cell]) -> bool:
    """Years and wavelengths rise from column to column, and are unlike the cells below them."""
    if all(looks_like_date(cell) for cell, _ in numbers):
        return not any(looks_like_date(next(iter(content.counts))) for _, content in numbers)
    steps = np.diff([as_number(cell) for cell, _ in numbers])
    if not len(steps) or not ((steps > 0).all() or (steps < 0).all()):
        return False
    is_even = len(steps) >= 4 and np.ptp(steps) == 0
    return is_even or not any(content.spans(cell) for cell, content in numbers)


def _goes_on_with_header(row: np.ndarray, above: np.ndarray, contents: Sequence[Content]) -> bool:
    """Such a row has no cell like those in its column, and several that stand out."""
    if any(row) and not "".join(row).strip("-"):  # a rule, or the units of columns without any
        return True
    evidence = 0
    has_rare_gap = False  # it counts once, since a case may lack all cells but its name
    for cell, upper, content in zip(row, above, contents, strict=True):
        if not content.counts:
            continue
        if is_blank(cell):
            has_rare_gap |= content.is_full and cell.strip("-") == ""
        elif content.is_box and cell in content.counts:
            evidence += not upper
        elif cell in content.counts or (content.is_numeric and is_number(cell)):
            return False
        elif content.is_numeric or is_heading(cell):
            evidence += 2
        else:
            evidence += content.repeats or not upper
    return evidence + has_rare_gap >= _ENOUGH_EVIDENCE


def names_in(headers: np.ndarray) -> list[str]:
    """Take the first row, but the second where the first only names groups of columns."""
    if not len(headers):
        return [""] * headers.shape[1]
    upper = [word(cell, merge_case=False) for cell in headers[0]]
    if len(headers) == 1:
        return upper
    lower = [word(cell, merge_case=False) for cell in headers[1]]
    groups = list(upper)
    in_group = [False] * len(upper)
    for i in range(1, len(upper)):
        if lower[i] and upper[i] in ("", groups[i - 1]):
            groups[i] = groups[i - 1]
            in_group[i - 1] = in_group[i] = True
    named = [name for name, group in zip(lower, groups, strict=True) if name or group]
    if any(in_group) and all(named) and not any(map(is_heading, named)):
        in_group = [True] * len(upper)
    names = [lower[i] if in_group[i] and lower[i] else upper[i] for i in range(len(upper))]
    counts = Counter(names)
    return [
        f"{group}: {name}" if counts[name] > 1 and group not in ("", name) else name
        for name, group in zip(names, groups, strict=True)
    ]


def unique_names(names: Sequence[str]) -> list[str]:
    """Name the unnamed and number the repeated, as Orange does."""
    numbers = count(1)
    named = [name or f"Feature {next(numbers)}" for name in names]
    return list(get_unique_names_duplicates(named))
