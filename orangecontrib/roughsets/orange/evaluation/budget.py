"""What each price buys on unseen rows, with the choice made anew inside each fold."""

from collections.abc import Sequence
from copy import copy

import numpy as np
from Orange.base import Learner
from Orange.data import Domain, Table

from ...core.evaluation.scores import LOSSES, TITLES, scores_for
from ...core.runtime.progress import Progress
from ...preparation.tables import system_of
from ...results.budget import HOW_SCORED, VISIBLE, PricePoint, Returns
from ...results.prediction import PredictiveReduct
from ...results.verdict import figure, score_lines
from ..reducers.predictive import PredictiveReducer
from .check import Check, checks_of
from .folds import Folds, Names

FOLDS = 5
#: A fold's set stands for one that is this much cheaper. Otherwise one more cheap column would put
#: it beyond the price, and a far poorer set would be scored in its place.
_PRICE_SLACK = 1.05


def returns(
    data: Table,
    reducer: PredictiveReducer,
    learner: Learner,
    prices: Sequence[float],
    score: str | None,
    progress: Progress | None,
) -> Returns:
    reducer = with_budget(reducer, None)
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


def with_budget(reducer: PredictiveReducer, budget: float | None) -> PredictiveReducer:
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
