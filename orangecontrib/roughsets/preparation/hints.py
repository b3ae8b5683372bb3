"""What the user should know about the columns that take part, and the click that would mend it."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.data.folding import word
from ..core.options.checks import listing
from .choices import CATEGORICAL, GROUP, IGNORED, NUMERIC, TIME, Choices
from .columns import Column
from .names import is_amount_name, is_code_name, is_date_name, is_group_name
from .places import are_places
from .recode import NA, texts_of
from .spelling import is_mark

#: So many columns with one range of a few whole numbers are the items of a questionnaire.
_ITEMS_ON_A_SCALE = 5
#: The longest usual scale runs from 0 to 10.
_MOST_STEPS = 11
#: Without a name that says so, more values than this are not taken for codes.
_MOST_CODES = 30
#: Where lists of codes start.
_FIRST_CODES = (0, 1, 100, 101, 1000, 1001)
#: Serial numbers have at least so many digits, and fewer rows may all differ by chance.
_SERIAL_DIGITS = 5
_SERIAL_ROWS = 20
#: A spreadsheet counts days from 1900. These are the years from 1927 to 2064.
_DAY_NUMBERS = (10_000, 60_000)
#: The fewest values of a Group, by how many signs speak for it: its name, and being set aside.
_LEAST_GROUPS = (20, 10, 5)
#: A hint lists so many cases, and offers to take so many texts as missing.
_MOST_LISTED = 5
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
        text = " ".join(
            f"'{mark}' in {listing(names)} looks like a missing cell."
            for mark, names in found.items()
        )
        yield Hint(text, f"Take {listing(found)} as missing", Choices(missing=tuple(found)))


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
            spellings[word(text, merge_case=True)][word(text, merge_case=False)] = text
        alike = (same.values() for same in spellings.values() if len(same) > 1)
        variants += [f"{listing(same)} in '{column.name}'" for same in alike]
    if variants:
        listed = "; ".join(variants[:_MOST_LISTED])
        text = f"Some values differ only in case or in a detail: {listed}."
        yield Hint(text, "Merge them", Choices(merge_case=True))


def left_as_text(column: Column, marks: Collection[str]) -> Iterator[Hint]:
    """Name the cell that keeps a column from being numbers or dates."""
    kind = "dates" if column.has_dates else "numbers"
    odd = column.obstacles(marks)
    start = f"The {kind} in '{column.name}' were read as text"
    # A few numbers beside a word are categories, such as 2, 3, 4 and "more".
    least_numbers = max(3 if column.variable.is_string else 10, 2 * len(odd))
    if len(column.spellings) > 1:
        example = next(text for text in column.texts if text not in column.odd)
        yield Hint(
            f"{start}, since in cells such as '{example}' either the day or the month may come "
            "first. Write them as 2024-12-31 in the file, or give the format in Edit Domain."
        )
    elif column.spellings and odd and column.distinct - len(odd) >= least_numbers:
        cause = f"'{odd[0]}' in row {column.row_of(odd[0]):,}"
        if len(odd) > 1:
            cause += f" and {len(odd) - 1:,} more"
        text = f"{start} because of {cause}."
        # The widget's list of missing marks is parted by semicolons.
        if len(odd) > _MOST_LISTED or any(";" in cell for cell in odd):
            yield Hint(f"{text} Mend the file.")
        else:
            yield Hint(
                f"{text} Mend the file, or take that as missing.",
                f"Take {listing(odd, 2)} as missing",
                Choices(missing=tuple(odd)),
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
    if not 0 < column.distinct <= _MOST_STEPS or is_code_name(column.name) or column.has_id_name:
        return None
    numbers = column.numbers()
    return np.nanmin(numbers), np.nanmax(numbers)


def _looks_like_codes(column: Column) -> bool:
    """Codes are numbered without gaps, and their frequencies do not fall off from one peak."""
    if not 3 <= column.distinct <= column.known / 4:
        return False
    if is_code_name(column.name) or column.has_id_name:
        return bool(len(_whole_values(column)[0]))
    if column.distinct > _MOST_CODES or is_amount_name(column.name):
        return False
    values, counts = _whole_values(column)
    if not len(values):
        return False
    is_run = values[0] in _FIRST_CODES and np.ptp(values) < 1.25 * len(values)  # few are unused
    return bool(is_run and not _has_one_peak(counts))


def _has_one_peak(counts: np.ndarray) -> bool:
    """The counts rise about once, to their greatest, and one end is far below that."""
    rise = np.diff(counts, prepend=0).clip(0).sum()
    return bool(rise <= 1.25 * counts.max() and 4 * min(counts[0], counts[-1]) < counts.max())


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
        if column.distinct < max(column.known, _SERIAL_ROWS):
            return False
        values, _ = _whole_values(column)
        lengths = {len(f"{value:.0f}") for value in (*values[:1], *values[-1:])}
        return len(lengths) == 1 and min(lengths) >= _SERIAL_DIGITS

    names = [column.name for column in measured if is_serial(column)]
    if names:
        yield Hint(
            f"{listing(names)} looks like an identifier: its long whole numbers all differ. If it "
            "is one, ignore it, since it tells every row apart.",
            f"Ignore {listing(names, 2)}",
            Choices(roles=dict.fromkeys(names, IGNORED)),
        )


def day_numbers(measured: Sequence[Column]) -> Iterator[Hint]:
    first, last = _DAY_NUMBERS
    for column in measured:
        if is_date_name(column.name) and column.distinct:
            numbers = column.numbers()
            if np.nanmin(numbers) >= first and np.nanmax(numbers) <= last:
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
    candidates = (c for c in (*aside, *others) if looks_like_groups(c, is_aside=c in aside))
    found = next(candidates, None)
    if found:
        yield Hint(
            f"'{found.name}' has {found.distinct:,} values in {found.known:,} rows. If rows with "
            "one value belong together, as a patient's visits do, make it the Group in Decision "
            "Table, or results will look better than they are.",
            f"Make '{found.name}' the Group",
            Choices(roles={found.name: GROUP}),
        )


def guessed_group(column: Column, other_role: str) -> Hint:
    return Hint(
        f"'{column.name}' has {column.distinct:,} values in {column.known:,} rows, and is taken as "
        "the Group: the rows of one value are held out together, and no model uses it.",
        f"Do not group by '{column.name}'",
        Choices(roles={column.name: other_role}),
    )


def looks_like_groups(column: Column, is_aside: bool) -> bool:
    """Many values repeat, none fills a third of the rows, and they are names or named so."""
    is_named = column.has_id_name or is_group_name(column.name)
    least = _LEAST_GROUPS[is_named + is_aside]
    if not least <= column.distinct <= 0.8 * column.known or column.has_dates:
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
    has_short_number = any(len(text) < 8 and re.search(r"\d", text) for text in texts)
    return not has_short_number and not all(text[:1].isdigit() for text in texts)
