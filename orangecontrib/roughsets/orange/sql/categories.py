"""Reads categories in SQL as `Recode` and `Ticked` read them."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain

import numpy as np
from Orange.data import Variable

from ...core.data.folding import word
from ...core.data.numerals import as_number
from ...preparation.recode import Recode, holds_dates
from ...preparation.spelling import BLANKS, MISSING_MARKS, NO, YES, truth
from ...preparation.ticks import Ticked
from .dialects import Dialect, case, is_among, number

#: Longer codes may be the same double, so they are compared as text.
_MOST_DIGITS = 15
#: Stands for a missing cell while NULL still means that no spelling has matched.
_MISSING = -1
_WHITE_SPACE = " \t\r\xa0"


def read_categories(recode: Recode, dialect: Dialect, wanted: Collection[int] | None) -> str:
    """A text has the value that it equals, or else the only one that it is a spelling of."""
    assert recode.values is not None
    source = recode.variable
    if holds_dates(source) or len(set(map(str.strip, recode.values))) < len(recode.values):
        raise ValueError(
            f"The model uses '{source.name}', whose values are dates or differ only in spaces. "
            "SQL cannot tell them apart safely. Give them other names."
        )
    positions = _positions(recode.values, wanted)
    marks = [mark for mark in (*sorted(BLANKS), *recode.missing) if mark not in recode.values]
    exact = dict.fromkeys(marks, _MISSING) | positions
    text = f"COALESCE({dialect.text_in(source.name)}, {dialect.string('')})"
    lookups = [
        _looked_up(text, [(dialect.string(t.strip()), i) for t, i in exact.items()]),
        *_by_number(exact, source, dialect),
        *_by_spelling(positions, recode, text, dialect),
    ]
    return f"NULLIF(COALESCE({', '.join(lookups)}, {len(recode.values)}), {_MISSING})"


def _positions(values: Sequence[str], wanted: Collection[int] | None) -> dict[str, int]:
    """Return the wanted values, and those that could be taken for a spelling of one."""

    def likeness(value: str) -> Hashable:
        if truth(value) is not None:
            return float(bool(truth(value)))
        return as_number(value) if _is_number(value) else _folded(value)

    asked = {likeness(value) for i, value in enumerate(values) if wanted is None or i in wanted}
    return {value: i for i, value in enumerate(values) if likeness(value) in asked}


def _by_number(positions: Mapping[str, int], source: Variable, dialect: Dialect) -> Iterator[str]:
    """01 is 1. As text, 1.10 is not 1.1, but a numeric type of the database has lost that."""
    numbers = {text: i for text, i in positions.items() if _is_number(text)}
    codes: list[tuple[str, int]] = []
    fractions: list[tuple[str, int]] = []
    for text, position in _unambiguous(numbers, as_number).items():
        is_code = source.is_continuous or as_number(text) % 1 == 0 or position == _MISSING
        (codes if is_code else fractions).append((number(as_number(text)), position))
    value = dialect.number_in(source.name)
    if codes:
        yield _looked_up(value, codes)
    if fractions:
        is_typed = f"NOT ({dialect.fill(dialect.is_text, x=dialect.column(source.name))})"
        yield case([(is_typed, _looked_up(value, fractions))])


def _by_spelling(
    positions: Mapping[str, int], recode: Recode, text: str, dialect: Dialect
) -> Iterator[str]:
    """Spacing never counts, and letter case only between values that differ in nothing else."""
    assert recode.values is not None
    is_yes_or_no = all(truth(value) is not None for value in recode.values)
    caseless = _unambiguous(positions, truth if is_yes_or_no else _folded)
    if is_yes_or_no or any(" " in _spaced(value) for value in positions):
        text = dialect.fill(dialect.spaced, x=text)

    cased = {value: i for value, i in positions.items() if value not in caseless}
    cased = {f: i for v, i in _unambiguous(cased, _spaced).items() for f in _forms(v)}
    if cased:
        yield _looked_up(text, [(dialect.string(form), i) for form, i in cased.items()])

    seen = defaultdict(list)  # the training file's own casings
    for spelling in recode.variable.values if recode.variable.is_discrete else ():
        seen[_folded(spelling)].append(spelling)
    lowered: dict[str, int] = {}
    for value, position in caseless.items():
        spellings = [] if _is_number(value) else _lowered([value, *seen[_folded(value)]])
        if is_yes_or_no:
            spellings += _lowered(sorted(YES if truth(value) else NO), with_stop=False)
        lowered |= dict.fromkeys(spellings, position)
    if lowered:
        entries = [(dialect.string(spelling), i) for spelling, i in lowered.items()]
        yield _looked_up(f"LOWER({text})", entries)


def read_ticks(ticked: Ticked, dialect: Dialect) -> str:
    """Return 1 if an answer of a tick-all question was ticked, and 0 if not."""
    text = f"LOWER(COALESCE({dialect.text_in(ticked.variable.name)}, {dialect.string('')}))"
    if ticked.separator:
        return case([(_has_answer(ticked, text, dialect), "1")], "0")
    noes = [*sorted(BLANKS | MISSING_MARKS), *_lowered(sorted(NO), with_stop=False)]
    yeses = [*_lowered(sorted(YES), with_stop=False), *_lowered([ticked.answer])]
    meanings = dict.fromkeys(noes, 0) | dict.fromkeys(yeses, 1)
    entries = [(dialect.string(spelling), tick) for spelling, tick in meanings.items()]
    return _looked_up(dialect.fill(dialect.spaced, x=text), entries)


def _has_answer(ticked: Ticked, text: str, dialect: Dialect) -> str:
    """A cell without the training file's separator is split at the other ones."""
    separator = ticked.separator
    mark = dialect.string(separator)
    others = dict.fromkeys(ticked.other_separators.replace(separator, ""), separator)
    has_separator = dialect.standard("STR_POSITION(x, mark) > 0", x=text, mark=mark)
    separated = case([(has_separator, text)], dialect.replaced(text, others))
    tight = dialect.replaced(separated, dict.fromkeys(_WHITE_SPACE, ""))
    test = "STR_POSITION(mark || x || mark, mark || answer || mark) > 0"
    answers = (own.replace(" ", "") for own in _lowered([ticked.answer]))
    return " OR ".join(
        dialect.standard(test, x=tight, mark=mark, answer=dialect.string(own)) for own in answers
    )


def _looked_up(subject: str, entries: Sequence[tuple[str, int]]) -> str:
    """Return the position of the literal that the subject equals, or NULL."""
    literals = defaultdict(list)
    for literal, position in entries:
        literals[position].append(literal)
    if len(entries) > 10 * len(literals):  # many spellings of few values are shorter as lists
        return case((is_among(subject, own), str(position)) for position, own in literals.items())
    return case(((literal, str(position)) for literal, position in entries), subject=subject)


def _unambiguous(positions: Mapping[str, int], key: Callable[[str], Hashable]) -> dict[str, int]:
    counts = Counter(map(key, positions))
    return {text: i for text, i in positions.items() if counts[key(text)] == 1}


def _is_number(text: str) -> bool:
    return bool(np.isfinite(as_number(text))) and sum(map(str.isdigit, text)) <= _MOST_DIGITS


def _spaced(text: str) -> str:
    return word(text, merge_case=False)


def _folded(text: str) -> str:
    return word(text, merge_case=True)


def _forms(text: str) -> list[str]:
    """Return a text with its accents as part of their letters, and as characters of their own."""
    return [_spaced(text), unicodedata.normalize("NFD", _spaced(text))]


def _lowered(texts: Iterable[str], with_stop: bool = True) -> list[str]:
    """Return what LOWER makes of words' usual casings. In some databases it knows ASCII only."""
    found = []
    for text in chain.from_iterable(map(_forms, texts)):
        for cased in (_folded(text), text, text.upper(), text.title(), text.capitalize()):
            found += [cased.lower(), cased.encode().lower().decode()]
    if with_stop:
        found += [f"{lowered}." for lowered in found if lowered[-1:].isalpha()]
    return list(dict.fromkeys(found))
