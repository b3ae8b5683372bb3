"""The learner of ensembles, whose members each have a reduct of their own."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from Orange.base import Learner
from Orange.data import Domain, Table

from ...core.data.far_values import WIDE
from ...core.data.system import DecisionSystem, dense
from ...core.exact.relations.dominance import Dominance
from ...core.exact.relations.granulation import Granulation
from ...core.models.ensemble.fitting import EnsembleSettings, drawn_reducts, fit_ensemble
from ...core.models.ensemble.reducts import DEFAULT_MEMBERS
from ...core.options import checks
from ...core.predictive.learned_granulation import resolved
from ...core.runtime.progress import Progress, part
from ...preparation.order import out_of_order
from ...preparation.roles import select_with_roles, with_roles
from ...preparation.tables import incompatibility, labelled, select, system_of, warn
from ...results.doubts import misfits
from ...results.ensemble import far_value_notes
from ...stored import stored
from ..entropy_tree import entropy_tree
from ..fitting import require_learner
from ..level import levels_in
from ..reducers.base import Reducer, find_quietly
from ..reducers.exact import RoughReducer, settings_of
from ..reducers.predictive import PredictiveReducer
from ..words import Reads
from .base import RoughLearner
from .ensemble_models import LearnedEnsembleModel, ReductEnsembleModel
from .voters import alpha_voters, random_voters, voters_on


@stored("reduct ensemble learner")
class ReductEnsembleLearner(RoughLearner):
    """Fits many members, each on a reduct of its own, and combines what they predict.

    base_learner: what each member is. Members then vote with equal weights. By default, learned
        members are of several kinds, weighed on held-out rows, and the others are trees.
    reducer: with none, members may use all attributes. Under a `PredictiveReducer` they use the
        kept and the replaceable ones, and only the kept ones if it has a size or prices. Under a
        `RoughReducer` they are reducts by its measure and granulation.
    diversity: by default "random" under a `RoughReducer`, and else "learned".
        "learned" draws attributes by their importance, and is the most accurate. Of a
        `RoughReducer` it reads only `keep`.
        "random" searches samples of the rows with random candidates, alphas and radii; for a
        numeric decision or a `PredictiveReducer` it is "learned".
        "alpha" is Wang and Zheng's ensemble: `Hybrid` with evenly spaced alphas from 0.
    granulation: learned members treat the values in each range that it sets as alike. By default
        it is the `PredictiveReducer`'s.
    order: a `Dominance`, which the prediction then obeys exactly. The members are the two kinds
        that can: boosted trees and the additive model.
    n_members: by default 100, and 20 for "alpha". On over 1,500 rows the default learned members
        are at most that many, since a kind that earns little weight gets fewer.
    n_jobs: joblib's workers; None is all. The model depends on `random_state` alone.

    >>> from Orange.data import Table
    >>> len(ReductEnsembleLearner(n_members=10)(Table("iris")).reducts)
    10
    """

    def __init__(
        self,
        base_learner: Learner | None = None,
        reducer: RoughReducer | PredictiveReducer | None = None,
        *,
        diversity: str | None = None,
        granulation: Granulation | None = None,
        order: Dominance | None = None,
        n_members: int | None = None,
        random_state: int | None = 0,
        n_jobs: int | None = None,
        preprocessors: Any = None,
    ) -> None:
        super().__init__(preprocessors)
        if base_learner is not None:
            require_learner("base_learner", base_learner)
        if reducer is not None:
            checks.instance("reducer", reducer, Reducer, "PredictiveReducer() or RoughReducer()")
            if reducer.is_exact or diversity == "alpha":
                settings_of(reducer)  # refuses all but a RoughReducer
        if diversity is None:
            diversity = "random" if reducer and reducer.is_exact else "learned"
        self.base_learner = base_learner
        self.reducer = reducer
        self.diversity = checks.choice("diversity", diversity, DEFAULT_MEMBERS)
        if granulation is not None:
            checks.instance("granulation", granulation, Granulation, "Granulation(bins=5)")
        if order is not None:
            checks.instance("order", order, Dominance, "Dominance(gain='income')")
        if (granulation or order) and (base_learner is not None or self.diversity != "learned"):
            raise ValueError(
                "granulation and order bind only the default learned members. Leave out "
                "base_learner and diversity, or give the granulation to the RoughReducer."
            )
        self.granulation = granulation
        self.order = order
        self.n_members = None if n_members is None else checks.whole("n_members", n_members, 1)
        self.random_state = checks.seed(random_state)
        self.n_jobs = checks.jobs(n_jobs)

    @property
    def fitted_parameters(self) -> list[Any]:
        return [self.FittedParameter("n_members", "Members", int, 1, 500)]

    @property
    def reads_text(self) -> Reads:
        reads_all = not (self.reducer or self.base_learner) and self.diversity == "learned"
        return Reads.REST | Reads.THEMES if reads_all else Reads.SUM

    def incompatibility_reason(self, domain: Domain) -> str | None:
        reason = incompatibility(domain, numbers=self.diversity != "alpha")
        return reason or (self.base_learner and self.base_learner.incompatibility_reason(domain))

    def _learn(self, data: Table, progress: Progress | None) -> ReductEnsembleModel:
        data = labelled(data, numbers=self.diversity != "alpha")
        reason = self.base_learner and self.base_learner.incompatibility_reason(data.domain)
        if reason:
            raise ValueError(f"The members cannot learn this table. {reason} Give another learner.")
        is_exact = self.diversity != "learned" and self._selector is None
        if is_exact and data.domain.has_discrete_class:
            return self._searched(data, progress)
        return self._learned(_without_far_decisions(data), progress)

    def _learned(self, data: Table, progress: Progress | None) -> ReductEnsembleModel:
        reducer = self.reducer
        roles = (reducer.groups, reducer.time) if reducer else (None, None)
        system = with_roles(system_of(data, numbers=True), data, *roles)
        settings = self._learned_settings(data, system)
        seeds = np.random.SeedSequence(self.random_state)
        if self.base_learner is None:
            fitted = fit_ensemble(system, settings, seeds, self.n_jobs, progress)
            domain = select(data[:0], fitted.names).domain
            return LearnedEnsembleModel(domain, system, fitted)
        reducts = drawn_reducts(system, settings, seeds, part(progress, 0, 0.2))
        used = {name for reduct in reducts for name in reduct}
        data = select_with_roles(data, [name for name in system.names if name in used])
        progress = part(progress, 0.2, 1)
        members = voters_on(reducts, self.base_learner, data, seeds, self.n_jobs, progress)
        return ReductEnsembleModel(data.domain, system, members)

    def _learned_settings(self, data: Table, system: DecisionSystem) -> EnsembleSettings:
        reducer = self.reducer
        granulation = self.granulation
        selecting = None
        if self._selector:
            granulation = granulation or self._selector.granulation
            selecting = partial(_usable_columns, self._selector, data)
        order = self.order
        if isinstance(granulation, Dominance):
            order = order or granulation
        if order is not None and not self.preprocessors:  # they may drop columns
            system.columns([*order.gain, *order.cost])
        warn(out_of_order(data, order))
        return EnsembleSettings(
            n_members=self._size,
            keep=system.named(system.columns(reducer.keep)) if reducer else (),
            granulation=granulation,
            order=order,
            select=selecting,
        )

    def _searched(self, data: Table, progress: Progress | None) -> ReductEnsembleModel:
        system = system_of(data)
        data = select_with_roles(data, system.names)
        settings = settings_of(self.reducer)
        settings = replace(settings, granulation=resolved(settings.granulation, system))
        warn(misfits(system, settings.granulation))
        learner = self.base_learner or entropy_tree(random_state=None)
        seeds = np.random.SeedSequence(self.random_state)
        fit_voters = alpha_voters if self.diversity == "alpha" else random_voters
        members = fit_voters(learner, data, settings, self._size, seeds, self.n_jobs, progress)
        return ReductEnsembleModel(data.domain, system, members)

    @property
    def _selector(self) -> Any:
        """The reducer, if it chooses columns for all members rather than a reduct for each."""
        return None if self.reducer is None or self.reducer.is_exact else self.reducer

    @property
    def _size(self) -> int:
        return self.n_members or DEFAULT_MEMBERS[self.diversity]


def _without_far_decisions(data: Table) -> Table:
    """A typing error would bend every member."""
    if data.domain.has_discrete_class:
        return data
    numbers = dense(data.Y).ravel()
    drawn_in = WIDE.drawn_in(numbers)
    warn(far_value_notes(data.domain.class_var.name, numbers))
    if np.array_equal(numbers, drawn_in):
        return data
    data = data.copy()
    with data.unlocked_reference():
        data.Y = drawn_in
    return data


def _usable_columns(
    reducer: PredictiveReducer, data: Table, rows: np.ndarray, progress: Progress | None
) -> tuple[str, ...]:
    found = find_quietly(reducer, data[np.sort(rows)], progress)
    level = levels_in(data.domain)
    if reducer.size or reducer.max_loss or reducer.prices is not None:
        return (*found.names, *level)
    twins = [name for name, verdict in found.verdicts.items() if verdict == "replaceable"]
    return (*found.names, *twins, *level)
