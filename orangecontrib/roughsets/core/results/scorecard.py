"""A scorecard in words: its lines, and the scale from total to answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..models.scorecard.card import CardTerm, Scorecard
from .legend import Legend, bound
from .wording import counted, percent

START = "Start"
OTHERWISE = "Any column"
#: The probabilities whose totals the scale lists.
_LANDMARKS = 0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.999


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

    def lines(self) -> list[CardLine]:
        start = tuple(self.card.start.tolist())
        lines = [CardLine(START, "every row", start, None)]
        for term in self.card.terms:
            lines += [self._line(term, tuple(slots)) for slots in term.lines]
        nothing = tuple(0 for _ in start)
        lines.append(CardLine(OTHERWISE, "missing or new, where no line has that", nothing, None))
        return lines

    def _line(self, term: CardTerm, slots: tuple[int, ...]) -> CardLine:
        names = [self.names[side.column] for side in term.ranges]
        labels = list(map(self.legend.label, names, term.ranges, slots))
        if len(names) == 2:
            labels = [f"{name} is {label}" for name, label in zip(names, labels, strict=True)]
        points = tuple(term.points[slots].tolist())
        return CardLine(" and ".join(names), ", and ".join(labels), points, int(term.rows[slots]))

    @property
    def outcome(self) -> str:
        target = self.card.scale.target
        return self.legend.outcome(None if target is None else self.classes[target])

    def summary(self) -> str:
        card = self.card
        if not card.terms:
            return f"No column tells anything about '{self.outcome}', so all rows get one answer."
        columns = counted(len(card.columns), "column")
        return f"{counted(card.n_lines, 'line')} on {columns} score '{self.outcome}'."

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

    def scale(self) -> list[tuple[str, str]]:
        """Return some totals that rows reach, each with its probability. Only for two classes."""
        scale = self.card.scale
        if scale.target is None:
            return []
        low, high = self.card.span
        odds = np.array(_LANDMARKS) / (1 - np.array(_LANDMARKS))
        totals = np.round(np.log(odds) / scale.unit).astype(int)
        margin = scale.doubling // 4
        totals = np.unique([low, *totals[(low + margin < totals) & (totals < high - margin)], high])
        shares = scale.predictions(totals[:, None])[:, scale.target]
        return [(str(total), percent(share)) for total, share in zip(totals, shares, strict=True)]
