"""One set of columns for every case, and what each price buys on unseen rows."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np
from Orange.base import Learner, Model
from Orange.data import Domain, Table

from ..core.evaluation.scores import LOSSES, TITLES, scores_for
from ..core.runtime.progress import Progress, part
from ..preparation.roles import roles_aside
from ..preparation.tables import labelled, quiet, select, system_of
from ..results.budget import HOW_SCORED, VISIBLE, PricePoint, Returns
from ..results.prediction import PredictiveReduct
from ..results.verdict import figure, score_lines
from ..results.wording import money
from .evaluation.check import Check, checks_of
from .evaluation.folds import Folds, Names
from .fitting import fit
from .learners.base import equipped
from .learners.reduced import ReducedLearner
from .level import levels_in
from .reducers.base import find_quietly
from .reducers.predictive import PredictiveReducer

FOLDS = 5
#: A fold's set stands for one that is this much cheaper. Otherwise one more cheap column would put
#: it beyond the price, and a far poorer set would be scored in its place.
_PRICE_SLACK = 1.05


@dataclass(frozen=True, eq=False)
class OneSet:
    found: PredictiveReduct
    learner: ReducedLearner
    model: Model | None  #: there is none for several decisions
    returns: Returns | None
    obstacle: str  #: why there are no returns


def find_set(
    learner: ReducedLearner,
    data: Table,
    score: str | None,
    scored: Returns | None,
    progress: Progress,
) -> OneSet:
    """The scores hold for every budget. Without a budget, they have a say in the choice."""
    reducer = learner.reducer
    found = find_quietly(reducer, data, part(progress, 0, 0.15))
    obstacle = ""
    if scored is None or list(scored.points) != list(found.bargains):
        try:
            prices = list(found.bargains)
            scored = _returns(
                data, reducer, learner.learner, prices, score, part(progress, 0.15, 0.8)
            )
        except ValueError as error:
            scored, obstacle = None, str(error)
    if scored and reducer.budget is None and not reducer.max_loss:
        price = scored.default(found.price or 0)
        if price != found.price:
            learner = budget_learner(learner.learner, _with_budget(reducer, price))
            found = find_quietly(learner.reducer, data, part(progress, 0.8, 0.95))
    model = None
    if len(data.domain.class_vars) == 1:
        names = [*found.names, *levels_in(data.domain)]
        reduced = labelled(select(roles_aside(data), names), numbers=True)
        with quiet():
            model = fit(learner.learner, reduced, part(progress, 0.95, 1))
            model = equipped(model, data, learner)
        model.name = learner.name
    return OneSet(found, learner, model, scored, obstacle)


def budget_learner(base: Learner, reducer: PredictiveReducer) -> ReducedLearner:
    learner = ReducedLearner(base, reducer)
    learner.name += " (cheapest)" if reducer.budget is None else f" (for {money(reducer.budget)})"
    return learner


def _returns(
    data: Table,
    reducer: PredictiveReducer,
    learner: Learner,
    prices: Sequence[float],
    score: str | None,
    progress: Progress | None,
) -> Returns:
    reducer = _with_budget(reducer, None)
    folds = Folds(data, n_folds=FOLDS, reducer=reducer, sparing=True)

    def sets_of(found: PredictiveReduct) -> list[Names]:
        own = found.bargains
        limits = (max(_PRICE_SLACK * price, min(own)) for price in prices)
        return [own[max(price for price in own if price <= limit)] for limit in limits]

    checks = checks_of(folds, reducer, learner, sets_of, score, progress)
    points = {p: _point(check, learner.name) for p, check in zip(prices, checks, strict=True)}
    last = checks[-1]
    if last.decisions:
        return Returns(points, None, 1, 1.0)
    return Returns(points, last.score, _unit(last), getattr(last.all_attributes, last.score))


def _with_budget(reducer: PredictiveReducer, budget: float | None) -> PredictiveReducer:
    reducer = copy(reducer)
    reducer.budget = budget
    return reducer


def _unit(check: Check) -> float:
    return -getattr(check.guessing, check.score) if check.score in LOSSES else 1


def _point(check: Check, learner: str) -> PricePoint:
    details = [check.held_out, HOW_SCORED]
    by_decision = {}
    shares = []
    for name, each in check.decisions.items():
        own, full, guess = (
            getattr(scores, each.score)
            for scores in (each.reduct, each.all_attributes, each.guessing)
        )
        if (full - guess) / _unit(each) > VISIBLE:  # or there is no gain to share
            shares.append((own - guess) / (full - guess))
        by_decision[f"{name}: {TITLES[each.score]}"] = figure(each.score, own)
        details.append(f"{name}: {each.verdict}")
    score = float(np.mean(shares or 1))
    if not check.decisions:
        score = getattr(check.reduct, check.score)
        details += score_lines(check.reduct, check.all_attributes, check.guessing, learner)
    return PricePoint(score, by_decision, check.holds, check.verdict, details, check.warnings)


def offered_scores(data: Table) -> tuple[str, ...]:
    """Return the scores that apply to any of the table's decisions."""
    offered: list[str] = []
    for decision in data.domain.class_vars:
        alone = data.transform(Domain(data.domain.attributes[:1], decision))
        offered += scores_for(system_of(alone, numbers=True))
    return tuple(dict.fromkeys(offered))
