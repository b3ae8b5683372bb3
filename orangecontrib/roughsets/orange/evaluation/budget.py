"""What each price buys on unseen rows, with the choice made anew inside each fold."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np
from Orange.base import Learner
from Orange.data import Domain, Table

from ...core.evaluation.scores import LOSSES, TITLES, scores_for
from ...core.runtime.progress import Progress
from ...preparation.tables import system_of
from ...results.prediction import PredictiveReduct
from ...results.verdict import figure
from ...results.wording import money, percent
from ..reducers.predictive import PredictiveReducer
from .check import Check, checks_of
from .folds import Folds, Names

FOLDS = 5
#: Visibly better is a score that rises this much, or a loss that falls by this share of a guess's.
_VISIBLE = 0.01


@dataclass(frozen=True)
class Returns:
    """The check of each price as a budget, the cheapest first.

    Several decisions have one score together: the mean of what the set gains over guessing, each as
    a share of what all columns gain.
    """

    checks: dict[float, Check]

    @property
    def _dearest(self) -> Check:
        return self.checks[max(self.checks)]

    @property
    def title(self) -> str:
        check = self._dearest
        return "share kept of what all columns predict" if check.decisions else TITLES[check.score]

    @property
    def with_all_columns(self) -> float:
        check = self._dearest
        return 1.0 if check.decisions else float(getattr(check.all_attributes, check.score))

    def score(self, price: float) -> float:
        check = self.checks[price]
        if not check.decisions:
            return float(getattr(check.reduct, check.score))
        # A decision that not even all columns predict has no gain to share.
        gains = [_gains(each) for each in check.decisions.values()]
        shares = [own / full for own, full in gains if full > _VISIBLE]
        return float(np.mean(shares)) if shares else 1.0

    def shown(self, score: float) -> str:
        check = self._dearest
        return percent(score) if check.decisions else figure(check.score, score)

    def columns(self) -> dict[str, list[str]]:
        """Return the scores of each price as text, under their titles."""
        found = {f"Unseen rows: {self.title}": [self.shown(self.score(p)) for p in self.checks]}
        for name, dearest in self._dearest.decisions.items():
            key = dearest.score
            scores = (getattr(check.decisions[name].reduct, key) for check in self.checks.values())
            found[f"{name}: {TITLES[key]}"] = [figure(key, score) for score in scores]
        return found

    def next_step(self, price: float) -> str:
        """Say what more money buys: the first dearer set that scores visibly better."""
        check = self._dearest
        is_loss = check.score in LOSSES and not check.decisions
        unit = -getattr(check.guessing, check.score) if is_loss else 1
        now = self.score(price)
        steps = {f"Another {money(p - price)}": self.score(p) for p in self.checks if p > price}
        steps["Buying all columns"] = self.with_all_columns
        for step, score in steps.items():
            if (score - now) / unit >= _VISIBLE:
                change = f"from {self.shown(now)} to {self.shown(score)}"
                return f"{step} takes the {self.title} {change}."
        return "More money buys no better prediction."


def _gains(check: Check) -> tuple[float, float]:
    """Return how far the reduct is ahead of guessing, and how far all columns are."""
    own, full, guess = (
        getattr(scores, check.score)
        for scores in (check.reduct, check.all_attributes, check.guessing)
    )
    unit = -guess if check.score in LOSSES else 1
    return (own - guess) / unit, (full - guess) / unit


def within(bargains: Mapping[float, Names], budget: float) -> Names:
    """Return the dearest set within a budget, or else the cheapest."""
    return bargains[max((price for price in bargains if price <= budget), default=min(bargains))]


def returns(
    data: Table,
    reducer: PredictiveReducer,
    learner: Learner,
    budgets: Sequence[float],
    score: str | None,
    progress: Progress | None,
) -> Returns:
    reducer = _unlimited(reducer)
    folds = Folds(data, n_folds=FOLDS, reducer=reducer, sparing=True)

    def sets_of(found: PredictiveReduct) -> list[Names]:
        return [within(found.bargains, budget) for budget in budgets]

    checks = checks_of(folds, reducer, learner, sets_of, score, progress)
    return Returns(dict(zip(budgets, checks, strict=True)))


def _unlimited(reducer: PredictiveReducer) -> PredictiveReducer:
    reducer = copy(reducer)
    reducer.budget = None
    return reducer


def offered_scores(data: Table) -> tuple[str, ...]:
    """Return the scores that apply to any of the table's decisions."""
    offered: list[str] = []
    for decision in data.domain.class_vars:
        alone = data.transform(Domain(data.domain.attributes[:1], decision))
        offered += scores_for(system_of(alone, numbers=True))
    return tuple(dict.fromkeys(offered))
