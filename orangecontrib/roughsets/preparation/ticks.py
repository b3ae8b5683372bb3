"""Tick-all questions, whose answers become a yes/no column each."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names

from ..core.data.folding import word
from ..stored import stored
from .made.base import Made
from .recode import source_in, texts_of
from .spelling import is_mark, spellings_of, truth

VALUES = ("no", "yes")

#: In the order in which they are tried: the later ones also occur inside answers.
_SEPARATORS = "\n┋;；|、，,/+"
#: More answers than a form would offer are free text.
_MOST_ANSWERS = 40
#: On a form, few people write an answer of their own.
_OFFERED_SHARE = 0.9
#: In this many cells, an answer that one in a thousand gave is seen twenty times.
_MOST_CELLS = 20_000


@stored("ticked answer", version=2)
@dataclass(frozen=True)
class Ticked(Made):
    """Computes whether an answer was ticked. An empty cell means that it was not."""

    variable: Variable
    answer: str
    separator: str  #: between the answers in a cell; empty if the column is one answer's box
    offered: tuple[str, ...] = field(default=(), compare=False)  #: all of the question's answers

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.variable.name,)

    def computed(self, data: Table) -> np.ndarray:
        source = source_in(data, self.variable)
        if source is None:
            return np.full(len(data), np.nan)
        ticks = self.convert(source, data.get_column(source))[0]
        return np.where(ticks < len(VALUES), ticks, np.nan)

    def convert(self, source: Variable, cells: np.ndarray) -> tuple[np.ndarray, list[str]]:
        """Return the column, and as `Recode` does the texts that were not understood."""
        texts, rows = texts_of(source, cells)
        ticks = [self._is_in(text) for text in texts]
        odd = [text for text, tick in zip(texts, ticks, strict=True) if tick is None]
        unknown = iter(range(len(VALUES), len(VALUES) + len(odd)))
        numbers = [next(unknown) if tick is None else tick for tick in ticks]
        return np.array([*numbers, False], float)[rows], odd

    def _is_in(self, text: str) -> bool | None:
        answer = _key(self.answer)
        if self.separator:
            return answer in map(_key, self._answers_in(text))
        if _key(text) == answer:
            return True
        return False if is_mark(text) else truth(text)

    def _answers_in(self, text: str) -> list[str]:
        """Another export may use another separator: any that none of the answers contains."""
        if self.separator in text:
            return _parts(text, self.separator)
        return re.split(f"[{re.escape(self.other_separators)}]", text)

    @property
    def other_separators(self) -> str:
        inside = "".join(self.offered) if self.offered else _SEPARATORS
        return "".join(s for s in _SEPARATORS if s not in inside or s == self.separator)


def _key(text: str) -> str:
    return word(text, merge_case=True)


def _parts(text: str, separator: str) -> list[str]:
    return [part.strip() for part in text.split(separator) if part.strip()]


def question_of(variable: Variable) -> str | None:
    """Return the name of the column that a yes/no column was made from, if it is one."""
    compute = variable.compute_value
    return str(compute.variable.name) if isinstance(compute, Ticked) else None


def with_answers(data: Table) -> Table:
    """Return the table with a column for each answer. The questions' own columns become metas."""
    domain = data.domain
    if data.is_sparse():
        return data
    made = {question_of(variable) for variable in domain}
    texts = [v for v in domain.metas if v.is_string]
    ticks = [*_boxes(data)]
    for variable in (*domain.attributes, *texts):
        if not variable.is_continuous and variable.name not in made:
            ticks += _in_one_cell(variable, data.get_column(variable))
    if not ticks:
        return data
    answers: dict[Variable, list[Variable]] = {}
    for name, tick in zip(_names(ticks, domain), ticks, strict=True):
        answers.setdefault(tick.variable, []).append(DiscreteVariable(name, VALUES, tick))
    attributes = [new for v in texts for new in answers.get(v, [])]
    attributes += [new for v in domain.attributes for new in answers.get(v, [v])]
    taken = {variable.name for variable in attributes}
    questions = [v for v in domain.attributes if v.name not in taken]
    return data.transform(Domain(attributes, domain.class_vars, (*domain.metas, *questions)))


def _names(ticks: Sequence[Ticked], domain: Domain) -> list[str]:
    """Name each column by its answer, and also by its question if that is needed."""
    counts = Counter(tick.answer for tick in ticks)
    names: list[str] = []
    taken = [variable.name for variable in domain]
    for tick in ticks:
        question, answer = tick.variable.name, tick.answer
        is_cross = len(answer) == 1 or truth(answer) or counts[answer] > 1
        if not tick.separator and (is_cross or answer == question or answer in domain):
            names.append(question)
            continue
        is_clear = counts[answer] == 1 and answer not in domain and not answer.isdigit()
        name = answer if is_clear else f"{question}: {answer}"
        names.append(get_unique_names([*taken, *names], name))
    return names


def _boxes(data: Table) -> Iterator[Ticked]:
    """Find neighboring columns that each hold one text or nothing."""

    def is_box(variable: Variable) -> bool:
        if not variable.is_discrete or len(set(map(str.casefold, variable.values))) != 1:
            return False
        if is_mark(variable.values[0]):
            return False
        return bool(np.isnan(data.get_column(variable)).any())

    for are_boxes, run in groupby(data.domain.attributes, is_box):
        variables = list(run)
        if are_boxes and len(variables) > 1:
            yield from (Ticked(variable, variable.values[0], "") for variable in variables)


def _in_one_cell(variable: Variable, cells: np.ndarray) -> list[Ticked]:
    """Find cells such as `Bus, Bike`. Unlike in `Paris, France`, an answer has no fixed place."""
    if variable.is_discrete and not any(s in v for v in variable.values for s in _SEPARATORS):
        return []
    texts, rows = texts_of(variable, cells[:: 1 + len(cells) // _MOST_CELLS])
    for separator in _SEPARATORS:
        if not any(separator in text for text in texts):
            continue
        lists = [[] if is_mark(text) else _parts(text, separator) for text in texts]
        offered = _offered_answers(lists, rows[rows >= 0])
        if offered and not _are_numbers(texts):
            return [Ticked(variable, answer, separator, tuple(offered)) for answer in offered]
    return []


def _offered_answers(lists: Sequence[list[str]], rows: np.ndarray) -> list[str]:
    """Return the answers of a form, if the lists are such. `rows` index the lists."""
    counts = Counter(answer for row in rows for answer in lists[row])
    # What only one person wrote is the text beside "Other".
    offered = [answer for answer, count in counts.most_common(_MOST_ANSWERS) if count > 1]
    is_covered = sum(counts[answer] for answer in offered) >= _OFFERED_SHARE * counts.total()
    first = {answer for answers in lists for answer in answers[:1]}
    later = {answer for answers in lists for answer in answers[1:]}
    is_movable = 2 * len(first.intersection(later, offered)) >= len(offered) > 1
    has_any_length = len({len(answers) for answers in lists if answers}) > 1
    return sorted(offered) if is_covered and is_movable and has_any_length else []


def _are_numbers(texts: Sequence[str]) -> bool:
    """`1,5` is a number, unless the column also has `1,3,5`."""
    return bool(spellings_of(texts)) and not any(text.count(",") > 1 for text in texts)
