"""What the user should know about the columns that take part, and the click that would mend it."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.options.checks import listing
from .choices import CATEGORICAL, GROUP, IGNORED, NUMERIC, TIME, Choices
from .columns import Column
from .names import is_code_name, is_date_name, is_group_name
from .places import are_places
from .recode import NA, texts_of
from .spelling import is_mark, word

#: So many columns with one range of a few whole numbers are the items of a questionnaire.
_ITEMS_ON_A_SCALE = 5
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
        if marks and not {"+", "**"}.intersection(column.texts):
            for mark in marks:
                if mark != NA:  # which is still there only as a place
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


def far_values(found: Mapping[str, Sequence[str]]) -> Iterator[Hint]:
    values = list(dict.fromkeys(value for values in found.values() for value in values))
    if values:
        yield Hint(
            f"{listing(values)} in {listing(found)} lies far from all other values and is often "
            "repeated, so it is taken as a missing cell.",
            f"Keep {listing(values, 2)} as a number",
            Choices(keep_sentinels=True),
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
    kind = "dates" if column.has_dates else "numbers"
    odd = column.obstacles(marks)
    start = f"The {kind} in '{column.name}' were read as text"
    least = max(3 if column.variable.is_string else 10, 2 * len(odd))
    if len(column.spellings) > 1:
        example = next(text for text in column.texts if text not in column.odd)
        yield Hint(
            f"{start}, since in cells such as '{example}' either the day or the month may come "
            "first. Write them as 2024-12-31 in the file, or give the format in Edit Domain."
        )
    elif column.spellings and odd and column.distinct - len(odd) >= least:
        more = f" and {len(odd) - 1:,} more" if len(odd) > 1 else ""
        text = (
            f"{start} because of '{odd[0]}' in row {column.row_of(odd[0]):,}{more}. Mend the file"
        )
        if len(odd) > 5 or any(";" in cell for cell in odd):
            yield Hint(f"{text}.")
        else:
            change = Choices(missing=tuple(odd))
            yield Hint(
                f"{text}, or take that as missing.", f"Take {listing(odd, 2)} as missing", change
            )


def lost_category(columns: Sequence[Column]) -> Iterator[Hint]:
    names = [
        column.name
        for column in columns
        if column.missing and NA not in column.texts and are_places(column.name, column.texts)
    ]
    if names:
        yield Hint(
            f"Orange's File reads NA as a missing cell. If the missing cells in {listing(names)} "
            "stand for North America or Namibia, open the file in Decision Table itself."
        )


def total_row(columns: Sequence[Column]) -> Iterator[Hint]:
    for column in columns:
        for text in filter(_TOTAL.fullmatch, column.texts):
            row = column.row_of(text)
            if row == column.known + column.missing:
                yield Hint(
                    f"Row {row:,} has '{text}' in '{column.name}', and seems to sum up the others. "
                    "Delete it in the file, or open the file in Decision Table itself."
                )
                return


def whole_decision(column: Column) -> Hint:
    return Hint(
        f"'{column.name}' has {column.distinct} classes. If they are amounts, such as hours, make "
        "it numeric.",
        "Take it as a number",
        Choices(kinds={column.name: NUMERIC}),
    )


def codes(measured: Sequence[Column]) -> Iterator[Hint]:
    """Three codes are far enough apart as measurements too, so they are only named with more."""
    found = [column for column in measured if _looks_like_codes(column)]
    if found:
        scales = Counter(map(_scale, measured))
        found = [c for c in found if not _scale(c) or scales[_scale(c)] < _ITEMS_ON_A_SCALE]
    if any(column.distinct > 3 for column in found):
        names = [column.name for column in found]
        yield Hint(
            f"The whole numbers in {listing(names)} look like codes, but are taken as "
            "measurements. If they have no order, make those columns categorical.",
            "Make them categorical",
            Choices(kinds=dict.fromkeys(names, CATEGORICAL)),
        )


def _scale(column: Column) -> tuple[float, float] | None:
    """Return the ends of a column that may be a rating, such as from 1 to 7."""
    if not 0 < column.distinct <= 11 or is_code_name(column.name) or column.has_id_name:
        return None
    numbers = column.numbers()
    return np.nanmin(numbers), np.nanmax(numbers)


def _looks_like_codes(column: Column) -> bool:
    """Codes are numbered without gaps, and their frequencies do not fall off from one peak."""
    if not 3 <= column.distinct <= column.known / 4:
        return False
    if is_code_name(column.name) or column.has_id_name:
        return bool(len(_whole_values(column)[0]))
    if column.distinct > 30:
        return False
    values, counts = _whole_values(column)
    if not len(values):
        return False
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


def day_numbers(measured: Sequence[Column]) -> Iterator[Hint]:
    """A spreadsheet counts days from 1900. These are the years from 1927 to 2064."""
    for column in measured:
        if is_date_name(column.name) and column.distinct:
            numbers = column.numbers()
            if np.nanmin(numbers) >= 10_000 and np.nanmax(numbers) <= 60_000:
                yield Hint(
                    f"'{column.name}' seems to hold dates as a spreadsheet's day numbers, which "
                    "are taken as numbers. To see dates, format them as such in the file.",
                    f"Make '{column.name}' the Time",
                    Choices(roles={column.name: TIME}),
                )


def time(conditions: Sequence[Column], aside: Sequence[Column], is_wanted: bool) -> Iterator[Hint]:
    used = [column.name for column in conditions if column.has_dates]
    names = used + [column.name for column in aside if column.has_dates]
    doubt = f"The dates in {listing(used)} are a numeric condition, though new rows will be later."
    if is_wanted and names:
        offer = f"With '{names[0]}' as the Time, results are checked on the later rows."
        text = f"{doubt} {offer}" if used else offer
        yield Hint(text, f"Make '{names[0]}' the Time", Choices(roles={names[0]: TIME}))
    elif used:
        yield Hint(doubt)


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
    is_named = column.has_id_name or is_group_name(column.name)
    if column.distinct < (20, 10, 5)[is_named + is_aside]:
        return False
    if column.variable.is_continuous or column.spellings:
        cells = column.numbers()
        cells = cells[np.isfinite(cells)]
        if not len(cells) or (cells % 1).any():
            return False
        names_rows = np.isin(np.diff(cells), (0, 1)).all() and cells[0] in (0, 1)  # 1, 1, 2, 2, ...
    else:
        cells = texts_of(column.variable, column.cells)[1]
        cells = cells[cells >= 0]
        names_rows = _are_numbered(column.texts) or (is_aside and _are_names(column.texts))
    largest = np.unique(cells, return_counts=True)[1].max()
    return bool((is_named or names_rows) and largest <= column.known / 3)


def _are_numbered(texts: Sequence[str]) -> bool:
    """P1 and P2 count things of one kind. The grades A1 and B2, or the height 5'11, do not."""
    stems = {text.rstrip("0123456789") for text in texts}
    return len(stems) == 1 and not stems.intersection(texts)


def _are_names(texts: Sequence[str]) -> bool:
    """Tell people's names and long keys from grades and measurements."""
    return all(len(text) >= 8 or not any(map(str.isdigit, text)) for text in texts) and not all(
        text[0].isdigit() for text in texts
    )
