"""A scorecard in words: its lines, and the scale from total to answer."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core.models.ranges import Ranges
from ...core.runtime.lazy import lazy
from ...core.scorecard.card import CardTerm, Scorecard
from ...core.scorecard.measures import weights_of_evidence
from ..legend import MISSING, Legend, amount, bound, signed
from ..wording import counted, percent

START = "Start"
ANY_COLUMN = "Any column"
OTHERWISE = "any other value, or missing"
EVIDENCE = "Weight of evidence"
INFORMATION = "Information value"
#: The scale ends at odds of about 1,000 to 1.
_SURE_DOUBLINGS = 10
#: Its steps, in doublings of the odds, and how many of them fit across a page.
_STEPS = (0.25, 0.5, 1, 2, 4)
_MOST_STEPS = 10


class CardLine(NamedTuple):
    column: str  #: a name, or two
    condition: str
    points: tuple[int, ...]  #: per total
    rows: int | None = None  #: of the training rows, those that meet it
    #: Among those, the rate of the bad class or the mean of the number.
    outcome: float | None = None
    evidence: float | None = None  #: its weight of evidence
    information: float | None = None  #: the information value of its whole column
    term: CardTerm | None = None
    slots: tuple[int, ...] = ()  #: none for a line that takes whatever has no other


@dataclass(frozen=True, eq=False)
class CardText:
    """`names` are those of the card's columns, and `classes` of the classes that had rows."""

    card: Scorecard
    names: Sequence[str]
    classes: Sequence[str]
    legend: Legend

    @property
    def totals(self) -> list[str]:
        """The title of each total's points."""
        if len(self.card.start) == 1:
            return ["Points"]
        return [f"Points for {name}" for name in self.classes]

    def names_in(self, term: CardTerm) -> list[str]:
        return [self.names[side.column] for side in term.ranges]

    def word_in(self, term: CardTerm) -> tuple[str, ...]:
        """Return the text and the phrase of a word's line. Any other term has neither."""
        return self.legend.words.get(self.names_in(term)[0], ())

    @lazy
    def lines(self) -> list[CardLine]:
        start = tuple(self.card.start.tolist())
        lines = [CardLine(START, "every row", start)]
        for term in sorted(self.card.terms, key=lambda term: self.word_in(term)[:1]):
            lines += self._lines_of(term)
        if not self.card.is_shifted:
            lines.append(CardLine(ANY_COLUMN, OTHERWISE, tuple(0 for _ in start)))
        return lines

    def _lines_of(self, term: CardTerm) -> Iterator[CardLine]:
        names = self.names_in(term)
        column = " and ".join(self.word_in(term)[:1] or names)
        evidences = None
        if len(names) == 1 and self.classes and term.tallies is not None:
            evidences, informations = weights_of_evidence(term.tallies)
        for slots in map(tuple, term.lines.tolist()):
            points = tuple(term.points[slots].tolist())
            rows = int(term.rows[slots])
            line = CardLine(column, self._condition(term, slots), points, rows, term=term)
            if rows and term.tallies is not None:
                weight, outcome = term.tallies[slots]
                line = line._replace(outcome=outcome / weight)
            if rows and evidences is not None:
                line = line._replace(evidence=evidences[slots], information=informations.sum())
            yield line._replace(slots=slots)
        if self.card.is_shifted and term.leaves_rows:
            side = term.ranges[0]
            other = CardLine(column, OTHERWISE, tuple(term.otherwise.tolist()), term=term)
            if self.word_in(term):
                yield other._replace(condition=f"unless it {self.word_in(term)[1]}")
            elif len(names) == 2:
                yield other._replace(condition="any other row")
            elif side.groups is None:
                yield other._replace(condition=MISSING, slots=(side.count,))
            else:
                yield other

    def _condition(self, term: CardTerm, slots: tuple[int, ...]) -> str:
        if self.word_in(term):
            return self.word_in(term)[1]
        names = self.names_in(term)
        labels = list(map(self.legend.label, names, term.ranges, slots))
        if len(names) == 1:
            return labels[0]
        exceptions = map(_but_codes, term.ranges, slots)
        parts = zip(names, labels, exceptions, strict=True)
        return ", and ".join(f"{name} is {label}{but}" for name, label, but in parts)

    @property
    def outcome_title(self) -> str:
        """The title of the lines' rates or means. It is empty if the card has none."""
        if all(line.outcome is None for line in self.lines):
            return ""
        return f"Rate of {self.bad}" if self.classes else f"Mean {self.outcome}"

    def details(self) -> dict[str, list[float | None]]:
        """Return by title each line's rate or mean and its evidence, where the card has those."""
        found = {self.outcome_title: [line.outcome for line in self.lines]}
        found[EVIDENCE] = [line.evidence for line in self.lines]
        found[INFORMATION] = [line.information for line in self.lines]
        return {title: own for title, own in found.items() if any(x is not None for x in own)}

    def table(self, evidence: bool = False) -> tuple[list[str], list[list[str]]]:
        """Return a header, and a row of texts for each line. A column is named once."""
        has_outcomes = bool(self.outcome_title)
        evidence = evidence and EVIDENCE in self.details()
        rows = []
        previous = None
        for line in self.lines:
            is_first = line.column != previous
            previous = line.column
            row = [line.column if is_first else "", line.condition, *map(self._points, line.points)]
            row.append("" if line.rows is None else f"{line.rows:,}")
            if has_outcomes:
                row.append("" if line.outcome is None else self._outcome(line.outcome))
            if evidence:
                row.append("" if line.evidence is None else f"{line.evidence:+.2f}")
                row.append(f"{line.information:.3f}" if is_first and line.information else "")
            rows.append(row)
        header = ["Column", "Condition", *self.totals, "Rows"]
        header += [self.outcome_title] * has_outcomes + [EVIDENCE, INFORMATION] * evidence
        return header, rows

    def _points(self, points: int) -> str:
        return f"{points:,}" if self.card.is_shifted else signed(f"{points:,}")

    def _outcome(self, value: float) -> str:
        scale = self.card.scale
        return amount(value, 20 * scale.unit) if scale.bounds else percent(value)

    @property
    def outcome(self) -> str:
        """What the points count toward."""
        return self.legend.outcome(self.classes, self.card.scale.target)

    @property
    def bad(self) -> str:
        """Of two classes, the one whose rate is shown."""
        return self.legend.outcome(self.classes, self.card.scale.bad)

    def summary(self) -> str:
        card = self.card
        outcome = self.explained
        if not card.terms:
            return (
                f"In these rows no column predicts '{outcome}' beyond chance, "
                "so all get one answer."
            )
        n_words = sum(bool(self.word_in(term)) for term in card.terms)
        columns = counted(len(card.columns) - n_words, "column")
        words = f", and {counted(n_words, 'word')}" if n_words else ""
        lines = f"{card.n_lines - n_words:,} lines"
        return f"The scorecard for '{outcome}' has {lines} on {columns}{words}."

    def instructions(self) -> str:
        """Say how to get from the lines to the answer."""
        scale = self.card.scale
        adding = "Add up the start and every line that a row meets."
        if any(side.codes for term in self.card.terms for side in term.ranges):
            adding += " A line with an exact value counts in place of its range."
        if scale.bounds:
            low, high = map(bound, scale.bounds)
            total = "total" if scale.unit == 1 else f"total times {bound(scale.unit)}"
            return f"{adding} '{self.outcome}' is the {total}, kept between {low} and {high}."
        doubling = bound(scale.doubling)
        if scale.target is None:
            return (
                f"{adding} Each class has its own total, and the greatest wins. "
                f"A lead of {doubling} points makes a class twice as likely as another."
            )
        if scale.wanted is None:
            reading = (
                f"At a total of 0 the chance of '{self.outcome}' is 50%, and every {doubling} "
                "points double its odds."
            )
        else:
            reading = (
                f"At a total of {bound(scale.wanted.points)} the odds are "
                f"{bound(scale.wanted.odds)} to 1 against '{self.bad}', and every {doubling} "
                "points more double those odds."
            )
        if scale.wanted is None and scale.cutoff is None:
            return f"{adding} {reading}"
        answer = f"A total of {scale.threshold} or more gives the answer '{self.outcome}'."
        return f"{adding} {reading} {answer}"

    @property
    def explained(self) -> str:
        """The class whose chance the scale shows."""
        return self.legend.outcome(self.classes, self.card.scale.shown)

    def scale(self) -> tuple[list[str], list[list[str]]]:
        """For two classes, return round totals as a header, and a row of their probabilities."""
        scale = self.card.scale
        if scale.target is None:
            return [], []
        sure = _SURE_DOUBLINGS * scale.doubling
        low, high = np.clip(self.card.span, scale.even - sure, scale.even + sure)
        steps = (math.ceil(share * scale.doubling) for share in _STEPS)
        step = next(step for step in steps if high - low <= _MOST_STEPS * step)
        totals = step * np.arange(math.floor(low / step), math.ceil(high / step) + 1)
        shares = scale.predictions(totals[:, None])[:, scale.shown]
        title = f"Chance of {self.bad}" if scale.wanted else "Chance"
        return ["Total", *map(str, totals)], [[title, *map(percent, shares)]]


def _but_codes(side: Ranges, slot: int) -> str:
    """Name the special codes that a reader of a pair's line would take to be in its range."""
    inside = [code for code in side.codes if side.cuts.searchsorted(code, "right") == slot]
    return f" but not {' or '.join(f'{code:.15g}' for code in inside)}" if inside else ""
