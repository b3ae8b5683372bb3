"""Whether the dates and texts behind a model's made columns still hold what it reads in them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from Orange.data import Table, Variable

from ...core.data.cycles import HOUR
from ...core.words.vocabulary import words_of
from ...preparation.made.base import namesake
from ...preparation.made.calendar import DAY, DatePart, DaysBetween, seconds_in
from ...preparation.made.texts import Mentions, WordSum, texts_in

#: Splitting texts is slow, and a share that falls to a third shows in this many.
_MOST_ROWS = 500

#: By a column's name, how many of its dates or words the model can use, and how many there are.
Usable = dict[str, tuple[int, int]]


def sample_of(data: Table) -> Table:
    return data[:: 1 + len(data) // _MOST_ROWS]


def timed_dates(data: Table, variables: Sequence[Variable]) -> Usable:
    """Count the dates that are not at midnight, in the columns whose times of day are used."""
    found = {}
    for date in set(_with_used_times(variables)):
        if namesake(data.domain, date.name):
            seconds = seconds_in(data, date, as_written=True)
            seconds = seconds[~np.isnan(seconds)]
            found[date.name] = int(np.count_nonzero(seconds % DAY)), len(seconds)
    return found


def _with_used_times(variables: Sequence[Variable]) -> Iterator[Variable]:
    for variable in variables:
        match variable.compute_value:
            case DatePart(date, part) if part == HOUR:
                yield date
            case DaysBetween(start, end):
                yield from (*start, *end)


def known_words(data: Table, variables: Sequence[Variable]) -> Usable:
    """Count the words of each text that the model reads."""
    known: dict[str, set[str]] = defaultdict(set)
    for variable in variables:
        match variable.compute_value:
            case Mentions(text, word):
                known[text].add(word)
            case WordSum(text, points):
                known[text].update(points.names)
    found = {}
    for name in known:
        if namesake(data.domain, name):
            texts, rows = texts_in(data, name)
            words = [word for row in rows[rows >= 0] for word in words_of(texts[row])]
            found[name] = sum(word in known[name] for word in words), len(words)
    return found
