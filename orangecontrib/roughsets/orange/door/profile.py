"""What a model keeps of its training table, to read new rows by."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from Orange.data import Domain, Table, Variable

from ...core.data.cycles import HOUR
from ...core.data.profile import ColumnProfile, profiles_of
from ...core.data.system import dense
from ...core.inference.readability import FEWEST_ROWS, is_rarer
from ...core.runtime.lazy import lazy
from ...core.words.vocabulary import words_of
from ...preparation.made.base import namesake
from ...preparation.made.calendar import DAY, DatePart, DaysBetween, seconds_in
from ...preparation.made.texts import Mentions, WordSum, texts_in
from ...preparation.tables import levels_of, special_codes_in
from ...results import new_rows as say
from ...stored import stored

#: Splitting texts is slow, and a share that falls to a third shows in this many.
_MOST_ROWS = 500

#: By a column's name, how many of its dates or words the model can use, and how many there are.
Usable = dict[str, tuple[int, int]]


@stored("training profile")
@dataclass(frozen=True, eq=False)
class TrainingProfile:
    variables: tuple[Variable, ...]  #: those of the training table that the model reads
    profiles: tuple[ColumnProfile, ...]
    suspects: tuple[str, ...] = ()  #: the columns that may give the decision away
    timed: Usable = field(default_factory=dict)
    words: Usable = field(default_factory=dict)

    @classmethod
    def of(
        cls, data: Table, variables: Sequence[Variable], suspects: Iterable[str] = ()
    ) -> "TrainingProfile":
        codes = special_codes_in(variables)
        special = {i: codes[v.name] for i, v in enumerate(variables) if v.name in codes}
        values = dense(data.transform(Domain(variables)).X)
        profiles = profiles_of(values, levels_of(variables), special)
        usable = _timed_dates(data, variables), _known_words(data, variables)
        return cls(tuple(variables), tuple(profiles), tuple(suspects), *usable)

    @lazy
    def columns(self) -> dict[str, ColumnProfile]:
        return {v.name: own for v, own in zip(self.variables, self.profiles, strict=True)}

    def on_sources(self, data: Table) -> Iterator[str]:
        """Name the dates that have lost their times, and the texts that have lost their words.

        A batch may be all at midnight, or mention none of the words, so neither is refused.
        """
        for training, count, note in (
            (self.timed, _timed_dates, say.lost_times),
            (self.words, _known_words, say.unknown_words),
        ):
            new = count(data, self.variables) if training and len(data) >= FEWEST_ROWS else {}
            for name in sorted(training.keys() & new.keys()):
                n_usable, n_all = training[name]
                if is_rarer(*new[name], n_usable / (n_all + 1)):
                    yield note(name)

    def cells_in(self, data: Table) -> np.ndarray:
        """Return rows x our columns. Categories that a variable lacks get one more number."""
        values = dense(data.transform(Domain(self.variables)).X).copy()
        for column, variable in enumerate(self.variables):
            if variable.is_discrete and variable in data.domain:
                given = data.domain[variable]
                known = set(variable.values)
                unseen = [i for i, value in enumerate(given.values) if value not in known]
                if unseen:
                    values[np.isin(data.get_column(given), unseen), column] = len(known)
        return values


def _sample(data: Table) -> Table:
    return data[:: 1 + len(data) // _MOST_ROWS]


def _timed_dates(data: Table, variables: Sequence[Variable]) -> Usable:
    """Count the dates that are not at midnight, in the columns whose times of day are used."""
    found = {}
    for date in set(_with_used_times(variables)):
        if namesake(data.domain, date.name):
            seconds = seconds_in(_sample(data), date, as_written=True)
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


def _known_words(data: Table, variables: Sequence[Variable]) -> Usable:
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
            texts, rows = texts_in(_sample(data), name)
            words = [word for row in rows[rows >= 0] for word in words_of(texts[row])]
            found[name] = sum(word in known[name] for word in words), len(words)
    return found
