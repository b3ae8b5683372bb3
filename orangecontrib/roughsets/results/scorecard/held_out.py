"""How a scorecard does on rows that it has not seen, and what its size and its edits cost."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core.evaluation.scores import LOSSES, TITLES
from ...core.scorecard.measures import TotalsTally
from ..legend import Legend
from ..verdict import figure, gap
from ..wording import percent


class EditCost(NamedTuple):
    """What an edit changes in the held-out score, given the edits before it."""

    edit: str
    change: float
    margin: float  #: half the width of the change's 95% interval


@dataclass(frozen=True, eq=False)
class CardCheck:
    """A scorecard's results on held-out rows. Each fold fits its own card, with the same edits.

    score, value, guessing: the kind of score, such as "auc", with the card's and that of guessing.
    costs: each edit in words, with the `change` of the score and the `margin` of its 95% interval.
    """

    score: str
    value: float
    guessing: float
    beats_guessing: bool | None  #: None if the rows are too few to tell
    costs: tuple[EditCost, ...] = ()
    total_cost: EditCost | None = None
    tally: TotalsTally | None = None  #: with two classes
    bad: str = ""  #: the name of the class whose rates are given
    is_bad_assumed: bool = False  #: whether that is so only because it is the rarer

    @property
    def gini(self) -> float | None:
        """With two classes, twice the AUC less 1."""
        return 2 * self.value - 1 if self.score == "auc" else None

    @property
    def ks(self) -> float | None:
        """With two classes, the Kolmogorov-Smirnov distance between their totals."""
        return None if self.tally is None else self.tally.ks

    def __str__(self) -> str:
        sentences = [self.verdict(), self.separation(), self.acceptance(), *self.edit_lines()]
        return "\n".join(filter(None, sentences))

    def verdict(self) -> str:
        sentence = f"On unseen rows its {TITLES[self.score]} is {figure(self.score, self.value)}"
        if self.beats_guessing is None:
            return f"{sentence}, but the rows are too few to tell that from chance."
        if not self.beats_guessing:
            return f"{sentence}, which does not clearly beat guessing."
        return f"{sentence}, where guessing gets {figure(self.score, self.guessing)}."

    def edit_lines(self) -> list[str]:
        """Return each edit with its cost, and after several the cost of all."""
        costs = filter(None, [*self.costs, self.total_cost])
        return [f"{cost.edit} {self._cost_words(cost)}" for cost in costs]

    def _cost_words(self, cost: EditCost) -> str:
        title = TITLES[self.score]
        if not cost.change:
            return f"The {title} on unseen rows stays the same."
        ends = cost.change - cost.margin, cost.change + cost.margin
        change, low, high = (self._gap(value) for value in (cost.change, *ends))
        is_loss = (cost.change > 0) == (self.score in LOSSES)
        meaning = "a real loss" if is_loss else "a real gain"
        if abs(cost.change) <= cost.margin:
            meaning = "within chance"
        return f"{title} on unseen rows: {change}, {meaning} (95% interval {low} to {high})."

    def _gap(self, value: float) -> str:
        """An edit moves the AUC by ten-thousandths, so it gets one more digit than elsewhere."""
        return f"{round(value, 4) + 0:+.4f}" if self.score == "auc" else gap(self.score, value)

    def separation(self) -> str:
        if self.gini is None or self.ks is None:
            return ""
        return f"On unseen rows the Gini coefficient is {self.gini:.2f}, and KS is {self.ks:.2f}."

    def acceptance(self) -> str:
        """Say what the card's cut-off does."""
        if self.tally is None:
            return ""
        scale = self.tally.scale
        found = self.tally.at(scale.threshold)
        side = "totals below {}" if scale.target == scale.bad else "totals of {} or more"
        accepted = side.format(found.cutoff)
        opening = f"Accepting {accepted} takes {percent(found.share)} of the unseen rows."
        if self.is_bad_assumed:
            opening = (
                f"'{self.bad}' is the rarer class, and is taken for the bad one. If it is not, "
                f"name the good class in Decision Table or in the scale. {opening}"
            )
        if np.isnan([found.bad_rate, found.bad_rate_of_others]).any():
            return opening
        return (
            f"{opening} The rate of '{self.bad}' is {percent(found.bad_rate)} among those, and "
            f"{percent(found.bad_rate_of_others)} among the others."
        )

    def bands(self) -> tuple[list[str], list[list[str]]]:
        """Return a header, and for each band of totals a row of texts. Needs two classes."""
        if self.tally is None:
            return [], []
        ranges, bands = self.tally.bands()
        rows = [
            [
                Legend().label("total", ranges, band.slot) if ranges.count > 1 else "any",
                f"{band.n_rows:,}",
                *map(percent, (band.share, band.bad_rate, band.expected)),
            ]
            for band in bands
        ]
        return ["Total", "Unseen rows", "Share", f"Rate of {self.bad}", "By the scale"], rows


@dataclass(frozen=True)
class Brevity:
    """The held-out scores of unedited cards, by the most lines; None is the most accurate card."""

    score: str  #: a key of `TITLES`
    scores: dict[int | None, float]
    is_behind: dict[int | None, bool]  #: whether the most accurate card leads beyond chance
    doubts: tuple[str, ...]

    @property
    def title(self) -> str:
        return TITLES[self.score]

    def price(self, lines: int | None, is_edited: bool = False) -> str:
        if lines is None:
            return "Fewer lines are easier to read. The plot shows what they cost."
        opening = "Without edits and with" if is_edited else "With"
        best = figure(self.score, self.scores[None])
        ours = figure(self.score, self.scores[lines])
        sentence = f"{opening} all lines the {self.title} is {best}"
        if not self.is_behind[lines]:
            return f"{sentence}, and these rows show no loss with at most {lines}."
        if ours == best:
            return f"{sentence}, and nearly the same with at most {lines}."
        return f"{sentence}, against {ours} with at most {lines}."
