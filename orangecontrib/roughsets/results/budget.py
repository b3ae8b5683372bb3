"""What each price buys on unseen rows, and the set that is taken when there is no budget."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..core.evaluation.scores import TITLES
from ..core.options.checks import listing
from .prediction import PredictiveReduct
from .verdict import figure
from .wording import counted, money, percent

#: Visibly better is a score that rises this much, or a loss that falls by this share of a guess's.
VISIBLE = 0.01
HOW_SCORED = "Each fold chose its own set for each price, so no score has seen its rows."


class PricePoint(NamedTuple):
    score: float
    by_decision: dict[str, str]  #: of several decisions, each score as text under its title
    holds: bool | None
    verdict: str
    details: Sequence[str]
    warnings: Sequence[str]


@dataclass(frozen=True)
class Returns:
    """The points of the plot by their prices, the cheapest first.

    kind: of the scores. Several decisions have None, and one score together: the mean of what the
        set gains over guessing, each as a share of what all columns gain.
    unit: by which a difference of scores is a gain. It is negative where less is better.
    """

    points: dict[float, PricePoint]
    kind: str | None
    unit: float
    with_all_columns: float

    @property
    def title(self) -> str:
        return TITLES[self.kind] if self.kind else "share kept of what all columns predict"

    @property
    def scores(self) -> dict[float, float]:
        return {price: point.score for price, point in self.points.items()}

    def shown(self, score: float) -> str:
        return figure(self.kind, score) if self.kind else percent(score)

    def columns(self) -> dict[str, list[str]]:
        """Return the scores of each price as text, under their titles."""
        found = {f"Unseen rows: {self.title}": list(map(self.shown, self.scores.values()))}
        for point in self.points.values():
            for title, text in point.by_decision.items():
                found.setdefault(title, []).append(text)
        return found

    def default(self, searched: float) -> float:
        """Return the price of the search's own choice, unless the plot speaks against it.

        A cheaper set that scores as well takes its place. If the set then loses to all columns,
        the next better one is taken, until one does not or there is no better.
        """
        scores = self.scores
        rising = [min(scores)]
        for price, score in scores.items():
            best = scores[rising[-1]]
            if (score - best) / self.unit > 0 and self.shown(score) != self.shown(best):
                rising.append(price)
        start = max(price for price in rising if price <= searched)
        holding = (p for p in rising if p >= start and self.points[p].holds is not False)
        return next(holding, rising[-1])

    def next_step(self, price: float) -> str:
        """Say what more money buys: the first dearer set that scores visibly better."""
        now = self.scores[price]
        steps = {f"Another {money(p - price)}": own for p, own in self.scores.items() if p > price}
        steps["Buying all columns"] = self.with_all_columns
        for step, score in steps.items():
            if (score - now) / self.unit >= VISIBLE:
                change = f"from {self.shown(now)} to {self.shown(score)}"
                return f"{step} takes the {self.title} {change}."
        return "More money buys no better prediction."


def set_summary(found: PredictiveReduct, price_of_all: float, returns: Returns | None) -> str:
    if not found.predicts:
        return found.summary
    price = found.price or 0
    columns = counted(len(found.order), "column")
    summary = (
        f"Keep {len(found.names):,} of {columns}: {listing(found.names, 6)}. That costs "
        f"{money(price)}, against {money(price_of_all)} for all."
    )
    if len(found.names) == len(found.order) > 1:
        summary = f"Keep all {columns}, for {money(price)}."
    return f"{summary} {returns.next_step(price)}" if returns else summary


def not_scored(reason: str) -> str:
    return f"The sets could not be scored. {reason}"


def sets_in_brief(bargains: Mapping[float, Sequence[str]], chosen: float) -> list[str]:
    """Name each set, or how it differs from the one before if that is shorter and not chosen."""
    texts = []
    before: Sequence[str] = ()
    for price, names in bargains.items():
        whole = ", ".join(names)
        added = ", ".join(name for name in names if name not in before)
        removed = ", ".join(name for name in before if name not in names)
        change = f"as above, with {added}"
        if removed:
            change = f"{change} in place of {removed}"
        is_brief = bool(added) and len(change) < len(whole) and price != chosen
        texts.append(change if is_brief else whole)
        before = names
    return texts
