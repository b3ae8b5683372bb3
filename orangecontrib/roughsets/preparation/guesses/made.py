"""Which dates and texts give columns. That loses nothing: the file's own columns all stay."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ...core.data.cycles import DAY_OF_MONTH, HOUR, TIME_OF_YEAR, WEEKDAY
from ...core.options.checks import listing
from ...core.words.vocabulary import FEWEST_UNITS, WHOLE, words_of
from ..choices import CONDITION, GROUP, TIME
from ..columns import Column
from ..made.calendar import DAY, part_of
from ..made.plan import MadePlan
from ..made.sources import sources_of
from ..recode import Texts
from ..tables import HORIZON
from ..ticks import question_of
from .guess import Guess
from .plan import ColumnPlan

MADE = "made"
#: A smaller table is an exercise, or too small to show what a weekday or a word does.
_FEWEST_ROWS = 50
#: The days that dates must span for a part to come round again. Until then it is only the date.
_SPANS = {HOUR: 0, WEEKDAY: 14, DAY_OF_MONTH: 60, TIME_OF_YEAR: 540}
#: Words are looked for in this many rows, of which this share must have one that others have too.
_TEXT_ROWS = 2_000
_SHARED = 0.2
#: With more categories than this, their names' words may tell what the rare ones are like.
_MANY_CATEGORIES = 100
#: ASCII without spaces, with a digit and no @.
_CODE = re.compile(r"(?=.*[0-9])[!-?A-~]+")


def make_columns(plan: ColumnPlan) -> Iterator[Guess]:
    if not plan.columns or len(plan.columns[0].cells) < _FEWEST_ROWS or not plan.decisions:
        return
    used = {name for c in plan.columns if c.is_made for name in sources_of(c.variable)}
    columns = [c for c in plan.having(CONDITION, TIME) if not c.is_made and c.name not in used]
    # Case History's as-of dates are its own choice, and their calendar says nothing.
    columns = [c for c in columns if HORIZON not in c.variable.attributes]
    dates = [c for c in columns if plan.is_numeric(c) and c.has_dates and c.distinct > 1]
    parts = {column.name: own for column in dates if (own := _parts(column))}
    gaps = _gaps(plan, dates)
    texts = [c.name for c in _texts(plan) if c.name not in used and _shares_words(c, plan)]
    plan.made = MadePlan(parts, gaps, tuple(texts))

    saw, did = [], []
    if names := [c.name for c in dates if c.name in plan.made.sources]:
        kinds = [part for part in _SPANS if any(part in own for own in parts.values())]
        saw.append(f"There are dates or times in {listing(names)}.")
        did.append(f"Columns are made for: {', '.join(kinds + ['days between'] * bool(gaps))}.")
    if texts:
        saw.append(f"There is text in {listing(texts)}.")
        did.append("Its words take part.")
    if saw:
        yield Guess(" ".join(saw), " ".join(did), "Make no columns")


def _has_clock(column: Column) -> bool:
    return bool((column.known_numbers() % DAY).any())


def _is_clock(column: Column) -> bool:
    return not column.has_days or bool((column.known_numbers() < DAY).all())


def _parts(column: Column) -> tuple[str, ...]:
    seconds = column.known_numbers()
    days = 0 if _is_clock(column) else np.ptp(seconds) / DAY
    parts = (part for part, span in _SPANS.items() if days >= span)
    # Midnight in another time zone is a day too, and its hour tells only the summer time.
    least = {HOUR: 3}
    return tuple(p for p in parts if len(np.unique(part_of(seconds, p))) >= least.get(p, 2))


def _gaps(plan: ColumnPlan, dates: Sequence[Column]) -> tuple[tuple[tuple[str, ...], ...], ...]:
    """Pair each date with the next in time, and with the Time: fewer than two pairs a date."""
    days = sorted(
        (c for c in dates if not _is_clock(c)), key=lambda c: np.median(c.known_numbers())
    )
    pairs = list(pairwise(days))
    for time in (c for c in plan.having(TIME) if c in days):
        place = days.index(time)
        pairs += [(day, time) for day in days[:place]] + [(time, day) for day in days[place + 1 :]]
    varied = [
        (start, end)
        for start, end in dict.fromkeys(pairs)
        if len(np.unique((gap := end.numbers() - start.numbers())[np.isfinite(gap)])) > 1
    ]
    return tuple((_moment(start, dates, plan), _moment(end, dates, plan)) for start, end in varied)


def _moment(day: Column, dates: Sequence[Column], plan: ColumnPlan) -> tuple[str, ...]:
    """A time of day that stands right after a bare date belongs to it."""
    after = plan.columns[plan.columns.index(day) + 1 :][:1]
    clocks = [c for c in after if c in dates and _is_clock(c) and not _has_clock(day)]
    return (day.name, *(clock.name for clock in clocks))


def _texts(plan: ColumnPlan) -> list[Column]:
    """A Group's words count too, since whole groups are held out."""
    named = [c for c in plan.having(CONDITION) if c.distinct > _MANY_CATEGORIES]
    named = [c for c in named if not plan.is_numeric(c) and not question_of(c.variable)]
    guessed = [c for c in plan.unset(GROUP) if not c.variable.is_continuous]
    wanted = {*plan.loose_texts(), *named, *guessed}
    return [c for c in plan.columns if c in wanted and not c.spellings and not _are_codes(c)]


def _sample(column: Column) -> Texts:
    return column.as_texts(np.s_[:: 1 + len(column.cells) // _TEXT_ROWS])


def _are_codes(column: Column) -> bool:
    """A code such as MUSK-211 names its row, and its parts often spell what is to be predicted."""
    texts = _sample(column).texts
    return 2 * sum(bool(_CODE.fullmatch(text)) for text in texts) > len(texts)


def _shares_words(column: Column, plan: ColumnPlan) -> bool:
    """Serial numbers share no word, or one that all of them have."""
    texts, rows = _sample(column)
    is_loose = column in plan.loose_texts()
    known = rows[rows >= 0] if is_loose else np.unique(rows[rows >= 0])
    words = [{w for w in words_of(text) if is_loose or not w.startswith(WHOLE)} for text in texts]
    counts = Counter(word for row in known for word in words[row])
    shared = {word for word, n in counts.items() if FEWEST_UNITS <= n <= len(known) - FEWEST_UNITS}
    n_sharing = sum(not shared.isdisjoint(words[row]) for row in known)
    return n_sharing >= max(_SHARED * len(known), 1)
