"""Which lines of a file are its header, which are data, and which are neither."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, takewhile

import numpy as np
from Orange.data.util import get_unique_names_duplicates

from ...core.data.folding import word
from ...core.data.numerals import COMMA, POINT, as_number, numeral
from ...core.options.checks import listing
from ...core.results.wording import counted
from ..dates import looks_like_date
from ..names import is_heading
from ..spelling import BLANKS, is_mark
from .cells import Grid

_MOST_TITLES = 30
#: Surveys have up to three header rows, and a row of group names may stand above them.
_MOST_HEADERS = 4
#: So many cells below the header show what each column holds, in at least 30 rows.
_SAMPLE_CELLS = 20_000
_TOTAL = re.compile(
    r"(?i)((grand|sub)[ -]?)?(totals?|sum)\b.*|.* total|(totale?|totaal|summe|gesamt|somme|suma|"
    r"итого|всего|合计|总计|合計|小计|小計|합계):?"
)
_AVERAGE = re.compile(r"(?i)(average|mean|avg):?")


@dataclass(frozen=True, eq=False)
class Layout:
    names: list[str]
    cells: np.ndarray  #: the rows of data x the names
    notes: list[str]


@dataclass(frozen=True, eq=False)
class _Body:
    """What a column holds below its header."""

    counts: Counter[str]
    is_numeric: bool  #: numbers or dates
    is_full: bool

    @classmethod
    def of(cls, cells: np.ndarray) -> "_Body":
        counts = Counter(cell for cell in cells if not _is_blank(cell))
        some = list(counts)[:30]
        numbers = sum(counts[text] for text in some if _is_number(text))
        is_numeric = 2 * numbers > sum(counts[text] for text in some)
        return cls(counts, is_numeric, counts.total() == len(cells))

    @property
    def is_box(self) -> bool:
        """Tell the box of a tick-all question, whose one text is also its name."""
        return len(self.counts) == 1 and not self.is_full

    @property
    def repeats(self) -> bool:
        return 2 * len(self.counts) <= self.counts.total()


def _is_blank(text: str) -> bool:
    return text in BLANKS or is_mark(text)


def _is_number(text: str) -> bool:
    return numeral(text) is not None or looks_like_date(text)


def layout_of(grid: Grid) -> Layout:
    """Return the names and the rows of data, and a note on each thing that was left out."""
    filled = grid.cells != ""
    lines = np.flatnonzero(filled.any(axis=1))
    if not len(lines):
        raise ValueError("The file is empty. Check the export that made it.")
    n_titles = _count_titles(filled[lines[: 2 * _MOST_TITLES]])
    titles, lines = lines[:n_titles], lines[n_titles:]
    cells, lengths = _with_row_names(grid, lines)
    _require_width(cells, lengths, lines)
    sample = cells[lines[: max(30, _SAMPLE_CELLS // cells.shape[1])]]
    n_headers = _count_headers(sample)
    headers, lines = lines[:n_headers], lines[n_headers:]
    names = _names(cells[headers])
    repeats = _repeated_headers(cells, filled, lines, headers)
    lines = np.setdiff1d(lines, repeats, assume_unique=True)
    remarks = _remarks(cells, filled, lines, repeats)
    lines = np.setdiff1d(lines, remarks, assume_unique=True)
    totals = _totals(cells, filled, lines)
    lines = np.setdiff1d(lines, totals, assume_unique=True)
    used = [i for i, name in enumerate(names) if name or filled[lines, i].any()]
    notes = [
        _left_out("A title above the header", grid.cells, titles),
        _on_header(cells[headers]),
        _left_out("A repeated header", cells, repeats),
        _left_out("A line that is no row of the table", cells, remarks),
        _left_out("A row of totals", cells, totals),
    ]
    return Layout(
        _unique([names[i] for i in used]), cells[np.ix_(lines, used)], list(filter(None, notes))
    )


def _count_titles(filled: np.ndarray) -> int:
    """A title, or a detail such as `Exported: today`, fills one or two cells of a wider table."""
    counts = filled.sum(axis=1)
    width = np.sort(counts)[-1 - len(counts) // 10]  # a few lines may have remarks beside them
    is_title = counts <= min(2, width - 1)
    if width == 3:  # the header of a table with row names lacks its first cell
        is_title &= (counts == 1) | filled[:, filled.any(axis=0).argmax()]
    return min(int(np.argmin(is_title)), _MOST_TITLES)


def _with_row_names(grid: Grid, lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """R writes a name before each row, and no cell for it in the header. Add that cell."""
    cells, lengths = grid.cells, grid.lengths
    header, rows = lines[0], lines[1:]
    is_short = len(rows) > 1 and (lengths[rows] == lengths[header] + 1).all()
    if is_short and (cells[rows, lengths[header]] != "").any():
        cells[header] = np.roll(cells[header], 1)
        lengths[header] += 1
    return cells, lengths


def _require_width(cells: np.ndarray, lengths: np.ndarray, lines: np.ndarray) -> None:
    """A separator inside a cell has moved the cells after it into the wrong columns."""
    width = int(np.median(lengths[lines]))
    width = max(width, lengths[lines[0]]) if width > 1 else width
    too_long = lines[(cells[lines, width:] != "").any(axis=1)]
    if len(too_long):
        line = too_long[0]
        raise ValueError(
            f"Line {line + 1:,} has {lengths[line]} cells, and most lines have {width}: "
            f"{listing(cells[line, : lengths[line]], 8)}. Choose the separator, and put quotes "
            "around any cell that holds it."
        )


def _count_headers(sample: np.ndarray) -> int:
    sample = _without_repeats(sample)
    if len(sample) == 1:
        return 1
    # In a short table the first rows are needed too. They only make a column look less regular.
    below = sample[_MOST_HEADERS:] if len(sample) > 4 * _MOST_HEADERS else sample[1:]
    bodies = [_Body.of(column) for column in below.T]
    if _is_data(sample[0], bodies):
        return 0
    found = 1
    while found < min(_MOST_HEADERS, len(sample) - 2):
        if len(sample) <= 4 * _MOST_HEADERS:
            bodies = [_Body.of(column) for column in sample[found + 1 :].T]
        if not _goes_on_with_header(sample[found], sample[found - 1], bodies):
            break
        found += 1
    return found


def _without_repeats(sample: np.ndarray) -> np.ndarray:
    """Leave out where the first rows come again. A repeated header would look like usual cells."""
    is_repeat = np.zeros(len(sample), bool)
    names = set(sample[0])
    for start in range(1, len(sample)):
        if sample[start, 0] in names and set(sample[start]) == names:
            is_repeat[start] = True
            for i in range(1, min(_MOST_HEADERS, start, len(sample) - start)):
                is_repeat[start + i] |= (sample[start + i] == sample[i]).all()
    return sample[~is_repeat]


def _is_data(row: np.ndarray, bodies: Sequence[_Body]) -> bool:
    """Tell whether the first row is like those below it, so that the file has no header."""
    pairs = [(c, b) for c, b in zip(row, bodies, strict=True) if b.counts and not b.is_box]
    words = [(cell, body) for cell, body in pairs if not _is_blank(cell) and not _is_number(cell)]
    if any(body.is_numeric and cell not in body.counts for cell, body in words):
        return False
    numbers = [(cell, body) for cell, body in pairs if _is_number(cell) and body.is_numeric]
    are_cells = bool(numbers) and not _are_labels(numbers)
    familiar = sum(cell in body.counts for cell, body in words)
    strange = sum(body.repeats and cell not in body.counts for cell, body in words)
    if not familiar and not strange:
        return are_cells and len(numbers) >= len(words)
    # A rare class in the first row is strange too, but it stands beside usual numbers.
    n_usual = sum(_is_within(cell, body) for cell, body in numbers) if are_cells else 0
    return familiar > strange or n_usual >= max(3 * strange, 0.8 * len(numbers), 3)


def _is_within(cell: str, body: _Body) -> bool:
    below = [as_number(text) for text in body.counts]
    return min(below) <= as_number(cell) <= max(below)


def _are_labels(numbers: Sequence[tuple[str, _Body]]) -> bool:
    """Years and wavelengths rise from column to column, and are unlike the cells below them."""
    if all(looks_like_date(cell) for cell, _ in numbers):
        return not any(looks_like_date(next(iter(body.counts))) for _, body in numbers)
    values = np.array([as_number(cell) for cell, _ in numbers])
    steps = np.diff(values)
    if not len(steps) or not ((steps > 0).all() or (steps < 0).all()):
        return False
    if len(steps) >= 4 and np.ptp(steps) == 0:
        return True
    return not any(_is_within(cell, body) for cell, body in numbers)


def _goes_on_with_header(row: np.ndarray, above: np.ndarray, bodies: Sequence[_Body]) -> bool:
    """Such a row has no cell like those in its column, and several that stand out."""
    evidence = 0
    for cell, upper, body in zip(row, above, bodies, strict=True):
        if not body.counts:
            continue
        if _is_blank(cell):
            evidence += body.is_full and cell in ("", "-")
        elif body.is_box and cell in body.counts:
            evidence += not upper
        elif cell in body.counts or (body.is_numeric and _is_number(cell)):
            return False
        elif body.is_numeric or is_heading(cell):
            evidence += 2
        else:
            evidence += body.repeats or not upper
    return evidence >= 3 and any(row != "")


def _names(headers: np.ndarray) -> list[str]:
    """Take the first row, but the second where the first only names groups of columns."""
    if not len(headers):
        return [""] * headers.shape[1]
    upper = [word(cell, False) for cell in headers[0]]
    if len(headers) == 1:
        return upper
    lower = [word(cell, False) for cell in headers[1]]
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


def _unique(names: Sequence[str]) -> list[str]:
    """Name the unnamed and number the repeated, as Orange does."""
    numbers = count(1)
    return list(get_unique_names_duplicates([n or f"Feature {next(numbers)}" for n in names]))


def _repeated_headers(
    cells: np.ndarray, filled: np.ndarray, lines: np.ndarray, headers: np.ndarray
) -> list[int]:
    """Return the lines that repeat the header. Columns that it lists in another order are moved."""
    if not len(headers):
        return []
    header = cells[headers[0]]
    names = header[header != ""]
    first = cells[lines, np.argmax(header != "")]
    suspects = lines[np.fromiter(map(set(names).__contains__, first), bool, len(first))]
    starts = [line for line in suspects if sorted(cells[line]) == sorted(header)]
    found = []
    for start, end in zip(starts, [*starts[1:], len(cells)], strict=False):
        order = np.empty(len(header), int)
        order[header.argsort(kind="stable")] = cells[start].argsort(kind="stable")
        cells[start:end] = cells[start:end, order]
        filled[start:end] = filled[start:end, order]
        following = lines[lines.searchsorted(start) :]
        for line, original in zip(following, headers, strict=False):
            if (cells[line] == cells[original]).all():
                found.append(line)
    return found


def _remarks(
    cells: np.ndarray, filled: np.ndarray, lines: np.ndarray, repeats: Sequence[int]
) -> list[int]:
    """Return the lone texts that end a block: the next block's title, or the table's source."""

    def is_remark(line: int) -> bool:
        columns = np.flatnonzero(filled[line])
        if len(columns) > 1 or _is_number(cells[line, columns[0]]):
            return False
        is_short_table = filled[lines[0]].sum() < 3  # where a row may well have only one cell
        if is_short_table and line > max(repeats, default=-1):
            return False
        return cells[line, columns[0]] not in set(cells[lines[lines != line][:1000], columns[0]])

    found: list[int] = []
    for end in (*repeats, len(cells)):
        above = lines[: lines.searchsorted(end)][::-1]
        found += takewhile(is_remark, above[:_MOST_TITLES])
    return sorted(set(found))


def _totals(cells: np.ndarray, filled: np.ndarray, lines: np.ndarray) -> list[int]:
    """Return the rows that sum up others. Those inside the table have empty cells."""
    if len(lines) < 3:
        return []
    usual = filled[lines].mean(axis=0) > 0.5
    gapped = lines[(usual & ~filled[lines]).any(axis=1)]
    labels = cells[gapped, filled[gapped].argmax(axis=1)]
    known = {label for label in set(labels) if _TOTAL.fullmatch(label)}
    suspects = {line for line, label in zip(gapped, labels, strict=True) if label in known}
    ordinary = lines[~np.isin(lines, list(suspects))][:-3][:1000]
    found = [
        line for line in sorted({*suspects, *lines[-3:]}) if _has_total_label(cells, line, ordinary)
    ]
    if not found and lines[-1] in gapped[-1:] and _has_sums(cells, lines):
        return [lines[-1]]
    return found


def _has_total_label(cells: np.ndarray, line: int, ordinary: np.ndarray) -> bool:
    """Its one word is such as Total, which is no usual value of that column, and numbers follow."""
    known = [i for i, cell in enumerate(cells[line]) if not _is_blank(cell)]
    words = [i for i in known if not _is_number(cells[line, i])]
    if len(words) != 1 or len(known) < 2:
        return False
    label = cells[line, words[0]]
    is_label = _TOTAL.fullmatch(label) or (_AVERAGE.fullmatch(label) and words[0] == known[0])
    return bool(is_label) and label not in cells[ordinary, words[0]]


def _has_sums(cells: np.ndarray, lines: np.ndarray) -> bool:
    """Tell a last row without a label, all of whose cells are the sums of their columns."""
    columns = np.flatnonzero(cells[lines[-1]] != "")
    return all(_is_sum(cells[lines, column]) for column in columns)


def _is_sum(cells: np.ndarray) -> bool:
    if numeral(cells[-1]) is None:
        return False
    numerals = list(filter(None, map(numeral, cells)))
    for sign in (POINT, COMMA):
        numbers = np.array([parts.value(sign) for parts in numerals])
        if np.count_nonzero(numbers) > 3 and np.isclose(numbers[:-1].sum(), numbers[-1], 1e-3):
            return True
    return False


def _on_header(headers: np.ndarray) -> str:
    if not len(headers):
        return (
            "The file seems to have no header: its first row is like the others, so it is taken "
            "for data and the columns are numbered. To name them, add a header line to the file."
        )
    if len(headers) == 1:
        return ""
    texts = listing(dict.fromkeys(filter(None, headers[1])), 3)
    return f"A second header row ({texts}) is no data. The header has {len(headers)} rows in all."


def _left_out(what: str, cells: np.ndarray, lines: Sequence[int] | np.ndarray) -> str:
    if not len(lines):
        return ""
    text = next(filter(None, cells[lines[0]]))[:40]
    more = f", and {counted(len(lines) - 1, 'more line')} like it" if len(lines) > 1 else ""
    return f"{what} is left out: line {lines[0] + 1:,}, '{text}'{more}."
