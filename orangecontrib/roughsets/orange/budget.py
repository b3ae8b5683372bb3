"""One set of columns for every case, and what each price buys on unseen rows."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

from Orange.base import Learner, Model
from Orange.data import Domain, Table

from ..core.evaluation.scores import scores_for
from ..core.runtime.progress import Progress, part
from ..preparation.roles import roles_aside
from ..preparation.tables import labelled, quiet, select, system_of
from ..results.budget import Returns
from ..results.prediction import PredictiveReduct
from ..results.wording import money
from .evaluation.check import checks_of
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
    if scored is None or list(scored.checks) != list(found.bargains):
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
    return Returns(dict(zip(prices, checks, strict=True)))


def _with_budget(reducer: PredictiveReducer, budget: float | None) -> PredictiveReducer:
    reducer = copy(reducer)
    reducer.budget = budget
    return reducer


def offered_scores(data: Table) -> tuple[str, ...]:
    """Return the scores that apply to any of the table's decisions."""
    offered: list[str] = []
    for decision in data.domain.class_vars:
        alone = data.transform(Domain(data.domain.attributes[:1], decision))
        offered += scores_for(system_of(alone, numbers=True))
    return tuple(dict.fromkeys(offered))
