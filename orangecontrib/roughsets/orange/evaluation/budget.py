"""What each price buys on unseen rows, with the choice made anew inside each fold."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, replace

import numpy as np
from Orange.base import Learner
from Orange.data import Table

from ...core.evaluation.scores import LOSSES, TITLES
from ...core.evaluation.splits import sample_rows
from ...core.results.verdict import figure
from ...core.results.wording import money
from ...core.runtime.progress import Progress, part
from ...preparation.tables import system_of
from ..reducers.predictive import PredictiveReducer
from .check import Check, Names, Trial

FOLDS = 5
#: A larger table is checked on a sample, as every price takes a fit in every fold.
MOST_ROWS = 5_000


@dataclass(frozen=True)
class Returns:
    """The check of each price as a budget, and of the choice without a budget."""

    checks: dict[float, Check]
    unlimited: Check

    def score(self, price: float) -> float:
        return float(getattr(self.checks[price].reduct, self.unlimited.score))

    def next_step(self, price: float) -> str:
        """Say what more money buys: the first dearer set that scores visibly better."""
        key, now = self.unlimited.score, self.score(price)
        sign, unit = (-1, getattr(self.unlimited.guessing, key)) if key in LOSSES else (1, 1)
        steps = {f"Another {money(p - price)}": self.score(p) for p in self.checks if p > price}
        steps["Buying all columns"] = getattr(self.unlimited.all_attributes, key)
        for step, score in steps.items():
            if sign * (score - now) >= 0.01 * unit:
                scores = f"from {figure(key, now)} to {figure(key, score)}"
                return f"{step} takes the {TITLES[key]} {scores}."
        return "More money buys no better prediction."


def within(bargains: Mapping[float, Names], budget: float) -> Names:
    return bargains[max((price for price in bargains if price <= budget), default=min(bargains))]


def returns(
    data: Table, reducer: PredictiveReducer, learner: Learner, budgets: list[float],
    score: str | None, progress: Progress | None,
) -> Returns:  # fmt: skip
    system, reducer = system_of(data, numbers=True), copy(reducer)
    rows = system.row_ids[sample_rows(system.labels, MOST_ROWS, np.random.default_rng(0))]
    reducer.budget = None
    trial = Trial(data[rows], reducer, learner, FOLDS, score=score)
    sets = [
        [*(within(found.bargains, budget) for budget in budgets), found.names]
        for found in trial.reduce(part(progress, 0, 0.7))
    ]
    *outcomes, full = trial.predict(sets, part(progress, 0.7, 1))
    sampled = f" They are a sample of the {len(system.row_ids):,}." * (
        len(rows) < len(system.row_ids)
    )
    *checks, unlimited = (
        replace(check := trial.check(reducts, outcome, full), held_out=check.held_out + sampled)
        for reducts, outcome in zip(zip(*sets, strict=True), outcomes, strict=True)
    )
    return Returns(dict(zip(budgets, checks, strict=True)), unlimited)
