"""A scorecard in words: its lines, and the scale from total to answer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.models.scorecard.card import CardTerm, Scorecard
from ..core.runtime.lazy import lazy
from .legend import Legend, bound, signed
from .wording import counted, percent

START = "Start"
OTHERWISE = "Any column"
#: The scale ends at odds of about 1,000 to 1.
_SURE_DOUBLINGS = 10
#: Its steps, in doublings of the odds, and how many of them fit across a page.
_STEPS = (0.25, 0.5, 1, 2)
_MOST_STEPS = 10


class CardLine(NamedTuple):
    column: str  #: a name, or two
    condition: str
    points: tuple[int, ...]  #: per total
    rows: int | None  #: of the training rows, those that meet it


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

    @lazy
    def lines(self) -> list[CardLine]:
        start = tuple(self.card.start.tolist())
        lines = [CardLine(START, "every row", start, None)]
        for term in self.card.terms:
            lines += [self._line(term, tuple(slots)) for slots in term.lines]
        nothing = tuple(0 for _ in start)
        lines.append(CardLine(OTHERWISE, "any other value, or missing", nothing, None))
        return lines

    def _line(self, term: CardTerm, slots: tuple[int, ...]) -> CardLine:
        names = [self.names[side.column] for side in term.ranges]
        labels = list(map(self.legend.label, names, term.ranges, slots))
        if len(names) == 2:
            labels = [f"{name} is {label}" for name, label in zip(names, labels, strict=True)]
        points = tuple(term.points[slots].tolist())
        return CardLine(" and ".join(names), ", and ".join(labels), points, int(term.rows[slots]))

    def table(self) -> tuple[list[str], list[list[str]]]:
        """Return a header, and a row of texts for each line. A column is named once."""
        rows = []
        previous = None
        for line in self.lines:
            points = [signed(f"{points:,}") for points in line.points]
            count = "" if line.rows is None else f"{line.rows:,}"
            name = "" if line.column == previous else line.column
            rows.append([name, line.condition, *points, count])
            previous = line.column
        return ["Column", "Condition", *self.totals, "Rows"], rows

    @property
    def outcome(self) -> str:
        return self.legend.outcome(self.classes, self.card.scale.target)

    def summary(self) -> str:
        card = self.card
        if not card.terms:
            return (
                f"In these rows no column predicts '{self.outcome}' beyond chance, "
                "so all get one answer."
            )
        columns = counted(len(card.columns), "column")
        return f"The scorecard for '{self.outcome}' has {card.n_lines:,} lines on {columns}."

    def instructions(self) -> str:
        """Say how to get from the lines to the answer."""
        scale = self.card.scale
        adding = "Add up the start and every line that a row meets."
        if scale.bounds:
            low, high = map(bound, scale.bounds)
            total = "total" if scale.unit == 1 else f"total times {bound(scale.unit)}"
            return f"{adding} '{self.outcome}' is the {total}, kept between {low} and {high}."
        if scale.target is None:
            return (
                f"{adding} Each class has its own total, and the greatest wins. "
                f"A lead of {scale.doubling} points makes a class twice as likely as another."
            )
        return (
            f"{adding} At a total of 0 the chance of '{self.outcome}' is 50%, and every "
            f"{scale.doubling} points double its odds."
        )

    def scale(self) -> tuple[list[str], list[list[str]]]:
        """For two classes, return round totals as a header, and a row of their probabilities."""
        scale = self.card.scale
        if scale.target is None:
            return [], []
        sure = _SURE_DOUBLINGS * scale.doubling
        low, high = np.clip(self.card.span, -sure, sure)
        steps = (int(share * scale.doubling) for share in _STEPS)
        step = next(step for step in steps if high - low <= _MOST_STEPS * step)
        totals = step * np.arange(low // step, math.ceil(high / step) + 1)
        shares = scale.predictions(totals[:, None])[:, scale.target]
        return ["Total", *map(str, totals)], [["Chance", *map(percent, shares)]]
