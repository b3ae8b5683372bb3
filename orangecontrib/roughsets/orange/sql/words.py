"""Reads categories in SQL as `Recode` and `Ticked` read them."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np
from sqlglot import exp

from ...core.data.folding import word
from ...core.data.numerals import as_number
from ...preparation.recode import Recode, holds_dates
from ...preparation.spelling import BLANKS
from ...preparation.ticks import NO_CROSS, Ticked
from .categories import CategoryColumn
from .dialects import Dialect, Sql, all_of, any_of, negated, number

#: Longer codes may be the same double, so they are compared as text.
_MOST_DIGITS = 15
#: How a database writes a boolean, for each word that it may have been loaded from.
_BOOLEANS = dict.fromkeys(("yes", "y", "true", "t", "1"), ("true", "1")) | dict.fromkeys(
    ("no", "n", "false", "f", "0"), ("false", "0")
)


class Words(CategoryColumn):
    """A text has the value that it equals, or else the last one that it is another spelling of."""

    def __init__(self, recode: Recode, dialect: Dialect) -> None:
        assert recode.values is not None
        source = recode.variable
        self._values = recode.values
        if holds_dates(source) or len(set(map(str.strip, self._values))) < len(self._values):
            raise ValueError(
                f"The model uses '{source.name}', whose values are dates or differ only in spaces. "
                "SQL cannot tell them apart safely. Give them other names."
            )
        self._recode = recode
        self._dialect = dialect
        cell = dialect.column(source.name)
        self._text = dialect.fill(dialect.text, x=cell)
        self._number = dialect.fill(dialect.number, x=cell)
        self._is_typed = negated(dialect.fill(dialect.is_text, x=cell))
        self._marks = [m for m in (*sorted(BLANKS), *recode.missing) if m not in self._values]
        self._owners = {recode.text_key(value): value for value in self._values}
        #: By key, the spellings that the training table had.
        self._seen = defaultdict(list)
        for text in (*self._values, *(source.values if source.is_discrete else ())):
            self._seen[recode.text_key(text)].append(text)

    def is_missing(self) -> Sql:
        text = exp.Coalesce(this=self._text.copy(), expressions=[self._dialect.string("")])
        tests = [self._dialect.is_in(text, self._marks)]
        numeric_marks = list(filter(_is_number, self._marks))
        if numeric_marks:
            tests.append(self._is_number_in(numeric_marks))
        return any_of(tests)

    def is_among(self, codes: Collection[int]) -> Sql:
        key = self._recode.text_key
        members = [self._values[code] for code in sorted(codes)]
        owners = [value for value in members if self._owners[key(value)] == value]
        keys = set(map(key, owners))
        rivals = [t for t in (*self._values, *self._marks) if key(t) in keys and t not in members]
        test = any_of(list(self._spelling_tests(owners)))
        if rivals:
            test = all_of([test, negated(self._is_exactly(rivals))])
        if len(owners) < len(members):
            test = any_of([test, self._is_exactly([m for m in members if m not in owners])])
        return test

    def _is_exactly(self, texts: Iterable[str]) -> Sql:
        return self._dialect.is_in(self._text, map(str.strip, texts))

    def _spelling_tests(self, values: Sequence[str]) -> Iterable[Sql]:
        """Yield tests of which any spelling of one of the values passes one."""
        was_numeric = self._recode.variable.is_continuous
        numbers = list(filter(_is_number, values))
        codes = [text for text in numbers if was_numeric or as_number(text) % 1 == 0]
        if codes:
            yield self._is_number_in(codes)
        words = [text for text in values if text not in codes]
        if words:
            yield self._is_word_in(words)
        # As text, 1.10 is not 1.1, and true is not yes. A type of the database has lost that.
        fractions = [text for text in numbers if text not in codes]
        if fractions:
            yield all_of([self._is_typed, self._is_number_in(fractions)])
        if values and all(value.lower() in _BOOLEANS for value in self._values):
            stored = [text for value in values for text in _BOOLEANS[value.lower()]]
            yield all_of([self._is_typed, self._is_exactly(stored)])

    def _is_number_in(self, texts: Sequence[str]) -> Sql:
        numbers = sorted(set(map(as_number, texts)))
        other = number(-1 - abs(numbers[0]))
        value = exp.Coalesce(this=self._number.copy(), expressions=[other])
        return exp.In(this=value, expressions=list(map(number, numbers)))

    def _is_word_in(self, values: Sequence[str]) -> Sql:
        spellings = [
            unicodedata.normalize(form, word(text, merge_case=False))
            for value in values
            for text in self._seen[self._recode.text_key(value)]
            for form in ("NFC", "NFD")
        ]
        text = self._text
        if any(" " in spelling for spelling in spellings):
            text = self._dialect.fill(self._dialect.spaced, x=text)
        if self._recode.merge_case:
            text = exp.Lower(this=text.copy())
            spellings = [lowered for spelling in spellings for lowered in _lowered(spelling)]
        return self._dialect.is_in(text, spellings)


def _is_number(text: str) -> bool:
    return bool(np.isfinite(as_number(text))) and sum(map(str.isdigit, text)) <= _MOST_DIGITS


def _lowered(text: str) -> Iterable[str]:
    """Yield what LOWER makes of a word's usual casings. In some databases it knows ASCII only."""
    key = word(text, merge_case=True)
    for cased in (key, text, text.lower(), text.upper(), text.title(), text.capitalize()):
        for lowered in (cased.lower(), cased.encode().lower().decode()):
            yield lowered
            if lowered[-1:].isalpha():
                yield f"{lowered}."


class Ticks(CategoryColumn):
    """No or yes, for one answer to a tick-all question."""

    def __init__(self, ticked: Ticked, dialect: Dialect) -> None:
        cell = dialect.fill(dialect.text, x=dialect.column(ticked.variable.name))
        text: Sql = exp.Coalesce(this=cell, expressions=[dialect.string("")])
        separator = ticked.separator
        if separator == "\n":  # it would go with the other white space
            text = dialect.replaced(text, {separator: "|"})
            separator = "|"
        if separator:
            spaced = dialect.fill(dialect.spaced, x=text)
            tight = dialect.replaced(
                spaced, {f" {separator}": separator, f"{separator} ": separator}
            )
            answer = f"{separator}{word(ticked.answer, merge_case=False)}{separator}"
            framed = dialect.joined(separator, tight, separator)
            self._is_ticked: Sql = exp.StrPosition(this=framed, substr=dialect.string(answer)) > 0
        else:
            is_blank = dialect.is_in(text, sorted(BLANKS))
            says_no = dialect.is_in(exp.Lower(this=text), sorted(NO_CROSS))
            self._is_ticked = negated(any_of([is_blank, says_no]))

    def is_missing(self) -> Sql:
        return any_of([])

    def is_among(self, codes: Collection[int]) -> Sql:
        by_code = negated(self._is_ticked), self._is_ticked
        return any_of([by_code[code] for code in codes])
