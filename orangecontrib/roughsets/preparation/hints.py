"""What the user should know about the columns that take part, and the click that would mend it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.options.checks import listing
from .choices import CATEGORICAL, GROUP, IGNORED, TIME, Choices
from .columns import Column
from .recode import texts_of
from .spelling import is_mark, word

_CODE_NAME = re.compile(r"(?i)(^|[\W_])(code|zip|postcode|type|category)$")
_GROUP_NAME = re.compile(
    r"(?i)(^|[\W_])(patient|subject|participant|person|customer|client|user|household|family|"
    r"student|school|hospital|site|batch|speaker|group)$"
)
_PLACE_NAME = re.compile(r"(?i)region|continent|country|market|territory")
_PLACES = frozenset({"EU", "AS", "AF", "SA", "OC", "EMEA", "APAC", "LATAM", "LAC", "MEA"})
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|average|mean):?")


@dataclass(frozen=True)
class Hint:
    text: str
    click: str = ""  #: the label of the button that mends it
    change: Choices = Choices()  #: what that button adds to the user's choices


def missing_marks(columns: Sequence[Column], known: Collection[str]) -> Iterator[Hint]:
    found = defaultdict(list)
    for column in columns:
        marks = [text for text in column.texts if is_mark(text) and text not in known]
        # A dash is a real value beside a plus, and among other dashes or stars.
        for mark in () if {"+", "**"}.intersection(column.texts) else marks:
            found[mark].append(column.name)
    if found:
        yield Hint(
            " ".join(
                f"'{m}' in {listing(names)} looks like a missing cell."
                for m, names in found.items()
            ),
            f"Take {listing(found)} as missing",
            Choices(missing=tuple(found)),
        )


def case_variants(columns: Sequence[Column]) -> Iterator[Hint]:
    variants = []
    for column in columns:
        spellings: dict[str, dict[str, str]] = defaultdict(dict)
        for text in column.texts:
            spellings[word(text, True)][word(text, False)] = text
        alike = (same.values() for same in spellings.values() if len(same) > 1)
        variants += [f"{listing(same)} in '{column.name}'" for same in alike]
    if variants:
        text = f"Some values differ only in case or in a detail: {'; '.join(variants[:5])}."
        yield Hint(text, "Merge them", Choices(merge_case=True))


def left_as_text(column: Column, marks: Collection[str]) -> Iterator[Hint]:
    """Name the cell that keeps a column from being numbers or dates."""
    kind, odd = "dates" if column.has_dates else "numbers", column.obstacles(marks)
    start = f"The {kind} in '{column.name}' were read as text"
    least = max(3 if column.variable.is_string else 10, 2 * len(odd))
    if len(column.spellings) > 1:
        example = next(text for text in column.texts if text not in column.odd)
        yield Hint(
            f"{start}, since in cells such as '{example}' either the day or the month may come "
            "first. Write them as 2024-12-31 in the file, or give the format in Edit Domain."
        )
    elif column.spellings and odd and column.distinct - len(odd) >= least:
        text = f"{start} because of '{odd[0]}' in row {column.row_of(odd[0]):,}"
        text += f" and {len(odd) - 1:,} more" * (len(odd) > 1) + ". Mend the file"
        if len(odd) > 5 or any(";" in cell for cell in odd):
            yield Hint(f"{text}.")
        else:
            change = Choices(missing=tuple(odd))
            yield Hint(
                f"{text}, or take that as missing.", f"Take {listing(odd, 2)} as missing", change
            )


def lost_category(columns: Sequence[Column]) -> Iterator[Hint]:
    def is_place(column: Column) -> bool:
        codes = [text for text in column.texts if re.fullmatch("[A-Z]{2,5}", text)]
        is_named = _PLACE_NAME.search(column.name) and len(codes) >= max(1, 0.8 * column.distinct)
        return bool(is_named) or len(_PLACES.intersection(codes)) >= max(2, column.distinct / 2)

    if names := [c.name for c in columns if c.missing and is_place(c)]:
        yield Hint(
            f"Orange reads NA as a missing cell. If the missing cells in {listing(names)} stand "
            "for North America or Namibia, spell that out in the file and load it again."
        )


def total_row(columns: Sequence[Column]) -> Iterator[Hint]:
    for column in columns:
        for text in filter(_TOTAL.fullmatch, column.texts):
            if (row := column.row_of(text)) == column.known + column.missing:
                yield Hint(
                    f"Row {row:,} has '{text}' in '{column.name}', and seems to sum up the others. "
                    "Delete it in the file."
                )
                return


def codes(measured: Sequence[Column]) -> Iterator[Hint]:
    """Three codes are far enough apart as measurements too, so they are only named with more."""
    found = [column for column in measured if _looks_like_codes(column)]
    if any(column.distinct > 3 for column in found):
        names = [column.name for column in found]
        yield Hint(
            f"The whole numbers in {listing(names)} look like codes, but are taken as "
            "measurements. If they have no order, make those columns categorical.",
            "Make them categorical",
            Choices(kinds=dict.fromkeys(names, CATEGORICAL)),
        )


def _looks_like_codes(column: Column) -> bool:
    """Codes are numbered without gaps, and their frequencies do not fall off from one peak."""
    if not 3 <= column.distinct <= column.known / 4:
        return False
    if _CODE_NAME.search(column.name) or column.has_id_name:
        return bool(len(_whole_values(column)[0]))
    if column.distinct > 30 or not len((found := _whole_values(column))[0]):
        return False
    values, counts = found
    is_run = values[0] in (0, 1, 100, 101, 1000, 1001) and np.ptp(values) < 1.25 * len(values)
    rise = np.diff(counts, prepend=0).clip(0).sum()
    has_peak = rise <= 1.25 * counts.max() and 4 * counts[[0, -1]].min() < counts.max()
    return bool(is_run and not has_peak)


def _whole_values(column: Column) -> tuple[np.ndarray, np.ndarray]:
    """Return the values with their counts, or none if any has a fraction."""
    numbers = column.numbers()
    numbers = numbers[np.isfinite(numbers)]
    if (numbers != np.floor(numbers)).any():
        return np.empty(0), np.empty(0)
    return np.unique(numbers, return_counts=True)


def serial_numbers(measured: Sequence[Column]) -> Iterator[Hint]:
    """Amounts repeat or differ in length. Serial numbers do neither."""

    def is_serial(column: Column) -> bool:
        if column.distinct < max(column.known, 20):
            return False
        values, _ = _whole_values(column)
        return bool(len(values) and len(f"{values[0]:.0f}") == len(f"{values[-1]:.0f}") >= 5)

    if names := [column.name for column in measured if is_serial(column)]:
        yield Hint(
            f"{listing(names)} looks like an identifier: its long whole numbers all differ. If it "
            "is one, ignore it, since it tells every row apart.",
            f"Ignore {listing(names, 2)}",
            Choices(roles=dict.fromkeys(names, IGNORED)),
        )


def time(conditions: Sequence[Column], aside: Sequence[Column], is_wanted: bool) -> Iterator[Hint]:
    used, unused = ([c.name for c in some if c.has_dates] for some in (conditions, aside))
    text = f"The dates in {listing(used)} are a numeric condition, though new rows will be later. "
    text *= bool(used)
    if is_wanted and (names := used + unused):
        text += f"With '{names[0]}' as the Time, results are checked on the later rows."
        yield Hint(text, f"Make '{names[0]}' the Time", Choices(roles={names[0]: TIME}))
    elif used:
        yield Hint(text.strip())


def group(aside: Sequence[Column], others: Sequence[Column]) -> Iterator[Hint]:
    candidates = [*((c, True) for c in aside), *((c, False) for c in others)]
    if found := next((c for c, is_aside in candidates if _looks_like_groups(c, is_aside)), None):
        yield Hint(
            f"'{found.name}' has {found.distinct:,} values in {found.known:,} rows. If rows with "
            "one value belong together, as a patient's visits do, make it the Group in Decision "
            "Table, or results will look better than they are.",
            f"Make '{found.name}' the Group",
            Choices(roles={found.name: GROUP}),
        )


def _looks_like_groups(column: Column, is_aside: bool) -> bool:
    if not 5 <= column.distinct <= 0.8 * column.known or column.has_dates:
        return False
    is_named = column.has_id_name or bool(_GROUP_NAME.search(column.name))
    if column.distinct < (20, 10, 5)[is_named + is_aside]:
        return False
    if column.variable.is_continuous or column.spellings:
        cells = column.numbers()
        cells = cells[np.isfinite(cells)]
        if (cells % 1).any():
            return False
        steps = np.diff(cells)
        is_code = np.isin(steps, (0, 1)).all() and cells[0] in (0, 1)  # 1, 1, 1, 2, 2, 3, ...
    else:
        cells = texts_of(column.variable, column.cells)[1]
        cells, is_code = cells[cells >= 0], all(text[-1:].isdigit() for text in column.texts)
    if not (is_named or is_aside or is_code):
        return False
    return bool(np.unique(cells, return_counts=True)[1].max() <= column.known / 3)
