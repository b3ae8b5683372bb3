"""What the texts in a column stand for: names, numbers, categories or missing cells."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from ...core.data.folding import word
from ...core.data.numerals import as_number
from ...core.options.checks import listing
from ...results.wording import counted
from ..choices import CATEGORICAL, CONDITION, DECISION, IGNORED, NUMERIC, Choices
from ..columns import Column
from ..damage import REMEDY
from ..names import is_amount_name, is_code_name, is_total_label
from ..reading.cells import CellGrid
from ..recode import NA, Texts
from ..spelling import (
    PROGRAM_MARKS,
    Spelling,
    are_codes,
    are_places,
    are_strays,
    is_mark,
    oranges_most_values,
)
from ..ticks import question_of
from .contents import is_blank
from .guess import Guess, Offer
from .header import count_headers
from .identifiers import names_rows
from .lines import title_lines
from .plan import ColumnPlan

#: The steps that are also made while a file is read, where the cells' text is still at hand.
NUMBERS_IN_TEXT = "numbers_in_text"
STRAY_TEXTS = "stray_texts"
#: The most entries of one kind, and the most texts that one click takes as missing.
_MOST_LISTED = 5
#: The header is judged by this many of the first rows, and of the columns at either end.
_ROWS_SEEN = 200
_COLUMNS_SEEN = 50
#: Text is taken for categories up to this many values.
_FEW_WORDS = 20
#: This many columns with one range of a few whole numbers are the items of a questionnaire.
_ITEMS_ON_A_SCALE = 5
#: The longest usual scale runs from 0 to 10.
_MOST_STEPS = 11
#: Without a name that says so, more values than this are not taken for codes.
_MOST_CODES = 30
#: Where lists of codes start.
_FIRST_CODES = (0, 1, 100, 101, 1000, 1001)


def check_header(plan: ColumnPlan) -> Iterator[Guess]:
    """Orange takes the first line for the header. Write the table out again, and look for ours."""
    columns = list(dict.fromkeys([*plan.columns[:_COLUMNS_SEEN], *plan.columns[-_COLUMNS_SEEN:]]))
    columns = [c for c in columns if c.distinct and not question_of(c.variable) and not c.is_made]
    fault = _on_one_column(plan.columns)
    n_headers = 1
    if not fault and not all(column.is_unnamed for column in columns):
        cells = np.array([_as_written(column) for column in columns], object).T
        grid = CellGrid(cells, np.full(len(cells), len(columns)))
        n_headers = count_headers(cells)
        if all(c.texts for c in columns) and len(title_lines(grid, np.arange(len(cells)))):
            fault = "Orange has misread the header: it has taken a title line for it."
        elif not n_headers:
            fault = (
                "Orange has misread the header: the column names are like the cells below them. "
                "The file seems to have no header line, so that its first row was taken for one."
            )
    if fault and plan.is_decision_open:
        plan.refusal = plan.refusal or f"{fault} {REMEDY}"
    elif fault:
        yield Guess(f"{fault} {REMEDY}")
    elif n_headers > 1:
        yield _empty_further_headers(plan, n_headers - 1)


def _on_one_column(columns: Sequence[Column]) -> str | None:
    filled = [column for column in columns if column.distinct]
    if len(columns) != 1 and not (len(filled) == 1 and filled[0].texts):
        return None
    return (
        f"Only one column was read, '{(filled or columns)[0].name}'. Perhaps the separator was "
        "missed, or a title line was taken for the header."
    )


def _as_written(column: Column, n_rows: int = _ROWS_SEEN) -> list[str]:
    """Return a column's name and first cells. Orange numbers empty and repeated names."""
    name = "" if column.is_unnamed else re.sub(r" \(\d+\)$", "", column.name)
    return [name, *column.as_texts(slice(n_rows)).cells()]


def _empty_further_headers(plan: ColumnPlan, n_rows: int) -> Guess:
    found = []
    for column in plan.columns:
        if column.texts and not (len(column.texts) == 1 and column.missing):  # no tick box
            texts = [text for text in _as_written(column, n_rows)[1:] if not is_blank(text)]
            if texts and not question_of(column.variable):
                plan.take_as_missing(column, texts)
                found.append(texts[0])
    which = "first row" if n_rows == 1 else f"first {n_rows} rows"
    saw = f"A second header stands in the {which} ({listing(dict.fromkeys(found), 3)})."
    return Guess(saw, "Its cells are taken as missing.", "Take it as data")


def _left_as_text(plan: ColumnPlan) -> list[Column]:
    """Return the columns of mostly numbers or dates that the table has as categories or text."""
    loose = set(plan.loose_texts())
    return [
        column
        for column in plan.columns
        if column.spellings
        and column.name not in plan.choices.kinds
        and not plan.is_numeric(column)
        and (column.name not in plan.metas or column.name in plan.choices.roles or column in loose)
    ]


def _take_as_numbers(plan: ColumnPlan, column: Column) -> None:
    plan.kinds[column.name] = NUMERIC
    if column in plan.loose_texts():
        plan.roles[column.name] = CONDITION


def read_numbers_in_text(plan: ColumnPlan) -> list[Guess]:
    """Convert what Orange left as text for its spelling, or for a mark such as `n/a`."""
    found = []
    for column in _left_as_text(plan):
        if len(column.spellings) > 1 or column.obstacles(plan.marks(column)):
            continue
        has_cause = not all(np.isfinite(as_number(text)) for text in column.texts)
        has_many = column.variable.is_string or column.distinct > 3 or column.has_dates
        if has_cause and has_many and not are_codes(column.texts):
            _take_as_numbers(plan, column)
            marks = [text for text in column.odd if text not in plan.marks(column)]
            if plan.roles[column.name] != IGNORED:
                found.append(on_spelling(column.name, column.spelling, column.texts, marks))
    return abridged(found)


def on_spelling(name: str, spelling: Spelling, texts: Sequence[str], marks: Sequence[str]) -> Guess:
    saw = f"'{name}' is read as {spelling.noun}:"
    did = f"{spelling.describe(texts, marks) or 'as written'}."
    return Guess(saw, did, "Leave as text", step=NUMBERS_IN_TEXT)


def abridged(guesses: Sequence[Guess]) -> list[Guess]:
    """Return the first few entries on how columns are read, and a count of the others."""
    if len(guesses) <= _MOST_LISTED:
        return list(guesses)
    more = counted(len(guesses) - _MOST_LISTED, "more column")
    last = guesses[_MOST_LISTED - 1]
    likewise = f"The same goes for {more}."
    if last.did:
        longer = replace(last, did=f"{last.did} {likewise}")
    else:
        longer = replace(last, saw=f"{last.saw} {likewise}")
    return [*guesses[: _MOST_LISTED - 1], longer]


def read_numbers_beside_stray_texts(plan: ColumnPlan) -> list[Guess]:
    """A few cells such as `####` or `none` do not make a column of numbers into one of text."""
    found = []
    for column in _left_as_text(plan):
        strays = column.obstacles(plan.marks(column))
        if not strays or len(column.spellings) > 1:
            continue
        if guess := on_strays(column.name, column.spelling, column.as_texts(), strays):
            plan.take_as_missing(column, strays)
            _take_as_numbers(plan, column)
            found.append(guess)
    return abridged(found)


def on_strays(name: str, spelling: Spelling, column: Texts, strays: Sequence[str]) -> Guess | None:
    """Return the entry that takes these texts for missing, unless they are values."""
    rows, counts = column.having(strays), column.counts()
    if not are_strays(strays, len(rows), int(np.count_nonzero(counts)), counts.sum()):
        return None
    return Guess(
        f"'{name}' holds {spelling.noun}, except for {listing(strays)} in "
        f"{counted(len(rows), 'cell')}, first in row {rows[0] + 1:,}.",
        "That is taken as missing. If it stands for a value, such as 0, write that in the file.",
        "Leave as text",
        step=STRAY_TEXTS,
    )


def sort_out_texts(plan: ColumnPlan) -> Iterator[Guess]:
    """Use text with a few values as categories, and name the text that takes no part."""
    # Digits such as 0001 are text only to keep their zeros. They are judged as numbers would be.
    padded = [c for c in plan.loose_texts() if are_codes(c.texts) and names_rows(c)]
    plan.roles |= {column.name: CONDITION for column in padded}
    words = list(filter(_has_few_words, plan.loose_texts()))
    if words:
        plan.roles |= {column.name: CONDITION for column in words}
        saw = f"There are only a few different texts in {listing(c.name for c in words)}."
        yield Guess(saw, "They are taken as categories.", "Leave as text")
    doubts = (doubt for column in _left_as_text(plan) for doubt in _on_obstacles(plan, column))
    yield from islice(doubts, _MOST_LISTED)


def name_ticked_answers(plan: ColumnPlan) -> Iterator[Guess]:
    """Their columns are made before the plan, by ticks.py, unless this step is switched off."""
    answers = [c.name for c in plan.having(CONDITION) if question_of(c.variable)]
    if answers:
        saw = f"Some columns hold the answers to a tick-all question: {listing(answers)}."
        yield Guess(saw, "Each answer is a yes/no column.", "Keep them as written")


def _has_few_words(column: Column) -> bool:
    """Orange takes words for free text if the table is short, or if its first rows are numbers."""
    if not 1 < column.distinct <= min(_FEW_WORDS, 0.8 * column.known):
        return False
    if column.spellings:  # such as 2, 3, 4 and "5 or more"
        return bool(column.odd)
    is_short = column.distinct + bool(column.missing) > oranges_most_values(len(column.cells))
    are_words = all(len(text.split()) <= 3 and not text[-1].isdigit() for text in column.texts)
    return is_short and are_words and not column.has_id_name and column.missing < column.known


def _on_obstacles(plan: ColumnPlan, column: Column) -> Iterator[Guess]:
    """Name the cell that keeps a column from being numbers or dates."""
    odd = column.obstacles(plan.marks(column))
    start = f"The {column.spelling.noun} in '{column.name}' were read as text"
    # A few numbers beside a word are categories, such as 2, 3, 4 and "more".
    least_numbers = max(3 if column.variable.is_string else 10, 2 * len(odd))
    if len(column.spellings) > 1:
        example = next(text for text in column.texts if text not in column.odd)
        yield Guess(
            f"{start}, since in cells such as '{example}' either the day or the month may come "
            "first. Write them as 2024-12-31 in the file, or give the format in Edit Domain."
        )
    elif odd and column.distinct - len(odd) >= least_numbers:
        cause = f"'{odd[0]}' in row {column.row_of(odd[0]):,}"
        if len(odd) > 1:
            cause += f" and {counted(len(odd) - 1, 'other text')}"
        offer = Offer(f"Take {listing(odd, 2)} as missing", Choices(missing_in={column.name: odd}))
        saw = f"{start} because of {cause}. Mend the file if that is a mistake."
        yield Guess(saw, offer=offer if len(odd) <= _MOST_LISTED else None)


def take_missing_marks(plan: ColumnPlan) -> Iterator[Guess]:
    """What programs write for a missing cell is one. What people write may be an answer."""
    taken: dict[str, list[str]] = defaultdict(list)
    doubted: dict[str, list[str]] = defaultdict(list)
    columns = [c for c in plan.columns if plan.roles[c.name] != IGNORED] + plan.loose_texts()
    columns = [c for c in columns if c.texts and not plan.is_numeric(c) and not names_rows(c)]
    for column in columns:
        # A dash is a real value beside a plus, and among other dashes or stars.
        if {"+", "**"}.intersection(column.texts):
            continue
        marks = [text for text in column.texts if is_mark(text) and text not in plan.marks(column)]
        has_others = column.distinct - len(marks) > 1
        for mark in marks:
            if mark in PROGRAM_MARKS and has_others and column.name not in plan.choices.kinds:
                plan.take_as_missing(column, [mark])
                taken[mark].append(column.name)
            elif mark != NA:  # which is still there only as a place
                doubted[mark].append(column.name)
    for mark, names in taken.items():
        saw = f"'{mark}' in {listing(names)} is how programs write a missing cell."
        yield Guess(saw, "It is taken as one.", "Keep it as a value")
    for mark, names in doubted.items():
        offer = Offer(f"Take '{mark}' as missing", Choices(missing=(mark,)))
        yield Guess(f"'{mark}' in {listing(names)} looks like a missing cell.", offer=offer)
    yield from _on_lost_places(columns)


def _on_lost_places(columns: Sequence[Column]) -> Iterator[Guess]:
    gapped = [c for c in columns if c.missing and c.variable.is_discrete and NA not in c.texts]
    names = [column.name for column in gapped if are_places(column.name, column.texts)]
    if names:
        yield Guess(
            f"Orange's File reads NA as a missing cell. If the missing cells in {listing(names)} "
            "stand for North America or Namibia, open the file in Decision Table itself."
        )


def doubt_total_row(plan: ColumnPlan) -> Iterator[Guess]:
    """Name a last row that is labelled as a total. Only a file's own lines can be left out."""
    for column in plan.columns:
        for text in filter(is_total_label, column.texts[:_ROWS_SEEN] + column.texts[-1:]):
            row = column.row_of(text)
            if row == column.known + column.missing:
                yield Guess(
                    f"Row {row:,} has '{text}' in '{column.name}', and is taken for a case. If it "
                    "sums up the others, delete it in the file."
                )
                return


def doubt_letter_case(plan: ColumnPlan) -> Iterator[Guess]:
    variants = []
    used = [] if plan.choices.merge_case else plan.having(CONDITION, DECISION)
    for column in (c for c in used if not plan.is_numeric(c)):
        spellings: dict[str, dict[str, str]] = defaultdict(dict)
        for text in column.texts:
            spellings[word(text, merge_case=True)][word(text, merge_case=False)] = text
        alike = (same.values() for same in spellings.values() if len(same) > 1)
        variants += [f"{listing(same)} in '{column.name}'" for same in alike]
    if variants:
        saw = (
            f"Some values differ only in case or in a detail: {'; '.join(variants[:_MOST_LISTED])}."
        )
        yield Guess(saw, offer=Offer("Merge them", Choices(merge_case=True)))


def doubt_coded_categories(plan: ColumnPlan) -> Iterator[Guess]:
    """Three codes are far enough apart as measurements too, so they are only named with more."""
    numeric = [c for c in plan.unset(CONDITION) if plan.is_numeric(c) and not c.has_dates]
    measured = [column for column in numeric if column.name not in plan.directions]
    found = [column for column in measured if _looks_like_codes(column)]
    if found:
        scales = Counter(map(_scale, measured))
        found = [c for c in found if not _scale(c) or scales[_scale(c)] < _ITEMS_ON_A_SCALE]
    if any(column.distinct > 3 for column in found):
        names = [column.name for column in found]
        yield Guess(
            f"The whole numbers in {listing(names)} look like codes, but are taken as "
            "measurements. If they have no order, make those columns categorical.",
            offer=Offer("Make them categorical", Choices(kinds=dict.fromkeys(names, CATEGORICAL))),
        )


def _scale(column: Column) -> tuple[float, float] | None:
    """Return the ends of a column that may be a rating, such as from 1 to 7."""
    if not 0 < column.distinct <= _MOST_STEPS or is_code_name(column.name) or column.has_id_name:
        return None
    numbers = column.numbers()
    return np.nanmin(numbers), np.nanmax(numbers)


def _looks_like_codes(column: Column) -> bool:
    """Codes are numbered without gaps, and their frequencies do not fall off from one peak."""
    if not 3 <= column.distinct <= column.known / 4 or not column.is_whole:
        return False
    if is_code_name(column.name) or column.has_id_name:
        return True
    if column.distinct > _MOST_CODES or is_amount_name(column.name):
        return False
    values, counts = np.unique(column.known_numbers(), return_counts=True)
    is_run = values[0] in _FIRST_CODES and np.ptp(values) < 1.25 * len(values)  # few are unused
    return bool(is_run and not _has_one_peak(counts))


def _has_one_peak(counts: np.ndarray) -> bool:
    """The counts rise about once, to their greatest, and one end is far below that."""
    rise = np.diff(counts, prepend=0).clip(0).sum()
    return bool(rise <= 1.25 * counts.max() and 4 * min(counts[0], counts[-1]) < counts.max())
