"""Ensembles of models, each on a reduct of its own."""

from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from Orange.base import Learner, Model, SklLearner
from Orange.data import Domain, Table
from Orange.modelling import Fitter
from sklearn.tree import DecisionTreeClassifier

from ...core.data.system import DecisionSystem, dense
from ...core.evaluation.scores import Scores
from ...core.exact.relations.dominance import Dominance
from ...core.exact.relations.granulation import Granulation
from ...core.exact.search.settings import Settings
from ...core.models.ensemble import reducts as exact
from ...core.models.ensemble.fitting import (
    EnsembleSettings,
    FittedEnsemble,
    drawn_reducts,
    fit_ensemble,
)
from ...core.models.ensemble.model import median_classes
from ...core.models.ensemble.outliers import lone_far_rows
from ...core.models.ensemble.tree import Tree
from ...core.models.voting import winners
from ...core.options import checks
from ...core.predictive.learned_granulation import resolved
from ...core.results.doubts import misfits
from ...core.results.ensemble import UNTESTED, held_out_sentence
from ...core.runtime.jobs import run_jobs
from ...core.runtime.progress import Progress, Watch, part
from ...preparation.roles import select_with_roles, with_roles
from ...preparation.tables import incompatibility, labelled, levels_of, select, system_of, warn
from ...stored import stored
from ..entropy_tree import entropy_tree
from ..fitting import fit, require_learner
from ..reducers.base import find_quietly
from ..reducers.exact import RoughReducer, settings_of
from ..reducers.predictive import PredictiveReducer
from .base import RoughLearner, RoughModel

#: A reduct, the model on it, and how many votes that has.
Voter = tuple[tuple[str, ...], Model, int]


@stored("reduct ensemble model")
class ReductEnsembleModel(RoughModel):
    """reducts: the attribute names of each member, equal ones as often as they vote."""

    def __init__(self, domain: Domain, system: DecisionSystem, members: Sequence[Voter]) -> None:
        super().__init__(Domain(domain.attributes, domain.class_vars), system)
        self._members = tuple(members)

    @property
    def reducts(self) -> tuple[tuple[str, ...], ...]:
        return tuple(names for names, _, votes in self._members for _ in range(votes))

    def used_columns(self) -> tuple[str, ...]:
        used = {name for reduct in self.reducts for name in reduct}
        return tuple(variable.name for variable in self.domain.attributes if variable.name in used)

    def predict(self, X: Any) -> Any:
        if self.domain.has_continuous_class:
            return self._outputs(dense(X))[:, 0]
        return super().predict(X)

    def _classify(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shares = self._outputs(values)
        return winners(shares, self._class_weights), shares

    def _outputs(self, values: np.ndarray) -> np.ndarray:
        """Return rows x the shares of the classes, or x one number."""
        levels = np.array(levels_of(self.domain.attributes))
        values = np.where((levels > 0) & (values >= levels), np.nan, values)  # unseen categories
        classes = self._class_ids
        sums = np.zeros((len(values), len(classes) or 1))
        if not len(values):
            return sums
        for names, model, votes in self._members:
            Watch()()
            columns = [self.domain.index(name) for name in names]
            rows = Table.from_numpy(Domain(model.original_domain.attributes), values[:, columns])
            answers = model(rows)[:, None]
            sums += votes * (answers == classes if len(classes) else answers)
        return sums / len(self.reducts)


@stored("learned ensemble model", version=2)
class LearnedEnsembleModel(ReductEnsembleModel):
    """held_out: its `Scores` on rows that it had not seen, or None if there were too few.
    summary: those in a sentence.
    """

    def __init__(self, domain: Domain, system: DecisionSystem, fitted: FittedEnsemble) -> None:
        super().__init__(domain, system, ())
        self._ensemble = fitted.ensemble
        self.held_out: Scores | None = None
        self.summary = UNTESTED
        if fitted.held_out is not None:
            judge, outcome = fitted.held_out
            self.held_out = judge.scores(outcome)
            self.summary = held_out_sentence(judge, outcome)

    @property
    def reducts(self) -> tuple[tuple[str, ...], ...]:
        names = [variable.name for variable in self.domain.attributes]
        return tuple(tuple(names[i] for i in reduct) for reduct in self._ensemble.reducts)

    @property
    def weights(self) -> dict[str, float]:
        """Each kind of member's share of the prediction."""
        return self._ensemble.stacking.shares(self._ensemble.kinds)

    def _classify(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        answers, shares = super()._classify(values)
        return median_classes(shares) if self._ensemble.is_ordered else answers, shares

    def _outputs(self, values: np.ndarray) -> np.ndarray:
        return self._ensemble.predict(values)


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
    n_members: by default 100, and 20 for "alpha".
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
        if diversity == "alpha" or not isinstance(reducer, PredictiveReducer):
            settings_of(reducer)
        if diversity is None:
            diversity = "random" if isinstance(reducer, RoughReducer) else "learned"
        self.base_learner = base_learner
        self.reducer = reducer
        self.diversity = checks.choice("diversity", diversity, exact.DEFAULT_MEMBERS)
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

    def incompatibility_reason(self, domain: Domain) -> str | None:
        reason = incompatibility(domain, numbers=self.diversity != "alpha")
        return reason or (self.base_learner and self.base_learner.incompatibility_reason(domain))

    def _learn(self, data: Table, progress: Progress | None) -> ReductEnsembleModel:
        data = labelled(data, numbers=self.diversity != "alpha")
        reason = self.base_learner and self.base_learner.incompatibility_reason(data.domain)
        if reason:
            raise ValueError(f"The members cannot learn this table. {reason} Give another learner.")
        is_exact = self.diversity != "learned" and not isinstance(self.reducer, PredictiveReducer)
        if is_exact and data.domain.has_discrete_class:
            return self._searched(data, progress)
        return self._learned(_without_slips(data), progress)

    def _learned(self, data: Table, progress: Progress | None) -> ReductEnsembleModel:
        reducer = self.reducer
        roles = getattr(reducer, "groups", None), getattr(reducer, "time", None)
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
        jobs = [
            (self.base_learner, data, system.labels, names, np.random.default_rng(seed))
            for names, seed in zip(reducts, seeds.spawn(len(reducts)), strict=True)
        ]
        members = run_jobs(_member, jobs, self.n_jobs, part(progress, 0.2, 1))
        return ReductEnsembleModel(data.domain, system, members)

    def _learned_settings(self, data: Table, system: DecisionSystem) -> EnsembleSettings:
        reducer = self.reducer
        granulation = self.granulation
        selecting = None
        if isinstance(reducer, PredictiveReducer):
            granulation = granulation or reducer.granulation
            selecting = partial(_usable_columns, reducer, data)
        order = self.order
        if isinstance(granulation, Dominance):
            order = order or granulation
        if order is not None and not self.preprocessors:  # they may drop columns
            system.columns([*order.gain, *order.cost])
        return EnsembleSettings(
            n_members=self.n_members or exact.DEFAULT_MEMBERS["learned"],
            keep=system.named(system.columns(reducer.keep)) if reducer else (),
            granulation=granulation,
            order=order,
            select=selecting,
        )

    def _searched(self, data: Table, progress: Progress | None) -> ReductEnsembleModel:
        system = system_of(data)
        data = select_with_roles(data, system.names)
        settings = settings_of(self.reducer)  # type: ignore[arg-type]
        settings = replace(settings, granulation=resolved(settings.granulation, system))
        warn(misfits(system, settings.granulation))
        learner = self.base_learner or entropy_tree(random_state=None)
        size = self.n_members or exact.DEFAULT_MEMBERS[self.diversity]
        seeds = np.random.SeedSequence(self.random_state)
        if self.diversity == "alpha":
            found = exact.alpha_reducts(system, settings, size, self.n_jobs, part(progress, 0, 0.8))
            votes = Counter(system.named(sorted(columns)) for columns in found)
            seed = int(seeds.generate_state(1)[0])
            jobs = [(learner, select(data, names), seed) for names in votes]
            models = run_jobs(_fit, jobs, self.n_jobs, part(progress, 0.8, 1))
            members = list(zip(votes, models, votes.values(), strict=True))
        else:
            sizes = [min(exact.TEAM, size - done) for done in range(0, size, exact.TEAM)]
            teams = [
                (learner, data, settings, n_members, seed)
                for n_members, seed in zip(sizes, seeds.spawn(len(sizes)), strict=True)
            ]
            members = sum(run_jobs(_fit_team, teams, self.n_jobs, progress), [])
        return ReductEnsembleModel(data.domain, system, members)


def _without_slips(data: Table) -> Table:
    if data.domain.has_discrete_class:
        return data
    numbers = dense(data.Y).ravel()
    slips = lone_far_rows(numbers)
    warn(
        f"One row has {numbers[row]:g} as its '{data.domain.class_var.name}', over a hundred "
        "times as far out as any other. It is taken for a slip and left out."
        for row in slips
    )
    return data[np.delete(np.arange(len(data)), slips)] if slips else data


def _usable_columns(
    reducer: PredictiveReducer, data: Table, rows: np.ndarray, progress: Progress | None
) -> tuple[str, ...]:
    found = find_quietly(reducer, data[np.sort(rows)], progress)
    if reducer.size is not None or reducer.prices is not None:
        return tuple(found.names)
    twins = [name for name, verdict in found.verdicts.items() if verdict == "replaceable"]
    return (*found.names, *twins)


def _fit_team(
    learner: Learner,
    data: Table,
    settings: Settings,
    n_members: int,
    seed: np.random.SeedSequence,
    progress: Progress | None,
) -> list[Voter]:
    system = system_of(data)
    random = np.random.default_rng(seed)
    members: list[Voter] = []
    reducts = exact.random_reducts(system, settings, n_members, random, part(progress, 0, 0.5))
    for columns in reducts:
        if progress:
            progress(0.5 + 0.5 * len(members) / n_members)
        members.append(_member(learner, data, system.labels, system.named(columns), random, None))
    return members


def _member(
    learner: Learner,
    data: Table,
    labels: np.ndarray,
    names: tuple[str, ...],
    random: np.random.Generator,
    progress: Progress | None,
) -> Voter:
    rows = select(data, names)[exact.training_rows(labels, random)]
    return names, _fit(learner, rows, int(random.integers(2**31)), progress), 1


def _fit(learner: Learner, data: Table, seed: int, progress: Progress | None) -> Model:
    if progress:
        progress(0)
    learner = deepcopy(learner)
    _seed(learner, data, seed)
    model = fit(learner, data)
    model.original_data = None  # or each member would keep a copy of the table
    if type(getattr(model, "skl_model", None)) is DecisionTreeClassifier:
        tree = model.skl_model
        width = len(data.domain.class_var.values)
        model.skl_model = Tree.of(tree, np.arange(tree.n_features_in_), width)
    return model


def _seed(learner: Any, data: Table, seed: int) -> None:
    """Seed a learner that has no seed, and the learners that it holds."""
    if isinstance(learner, Fitter):
        _seed(learner.get_learner(data), data, seed)
    elif isinstance(learner, SklLearner):
        if learner.params.get("random_state", 0) is None:
            learner.params["random_state"] = seed
    elif isinstance(learner, Learner):
        if vars(learner).get("random_state", 0) is None:
            learner.random_state = seed
        _seed(list(vars(learner).values()), data, seed)
    elif isinstance(learner, list | tuple):
        for held in learner:
            _seed(held, data, seed)
