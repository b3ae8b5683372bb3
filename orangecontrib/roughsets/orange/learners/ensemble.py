"""Ensembles of models, each on a reduct of its own."""

from collections import Counter
from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from Orange.base import Learner, Model, SklLearner
from Orange.data import Domain, Table
from Orange.modelling import Fitter
from sklearn.tree import DecisionTreeClassifier

from ...core.data.system import DecisionSystem, dense
from ...core.exact.search.settings import Settings
from ...core.models.ensemble import reducts as ensemble
from ...core.models.ensemble.committee import Committee, convene
from ...core.models.ensemble.growing import prepare
from ...core.models.ensemble.tree import Tree
from ...core.models.voting import winners
from ...core.options import checks
from ...core.results.doubts import misfits
from ...core.runtime.jobs import run_jobs
from ...core.runtime.progress import Progress, Watch, part
from ...preparation.roles import with_roles
from ...preparation.tables import incompatibility, labelled, levels_of, select, system_of, warn
from ...stored import stored
from ..entropy_tree import entropy_tree
from ..fitting import fit, require_learner
from ..reducers.exact import RoughReducer, settings_of
from ..reducers.predictive import PredictiveReducer
from .base import RoughLearner, RoughModel

#: A reduct, the model on it, and how many votes that has.
Member = tuple[tuple[str, ...], Model, int]


@stored("reduct ensemble model")
class ReductEnsembleModel(RoughModel):
    """reducts: the attribute names of each member, equal ones as often as they vote."""

    def __init__(self, domain: Domain, system: DecisionSystem, members: Sequence[Member]) -> None:
        super().__init__(domain, system)
        self._members = tuple(members)

    @property
    def reducts(self) -> tuple[tuple[str, ...], ...]:
        return tuple(names for names, _, votes in self._members for _ in range(votes))

    def predict(self, X: Any) -> Any:
        if self.domain.has_continuous_class:
            return self._say(dense(X))[:, 0]
        return super().predict(X)

    def _classify(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shares = self._say(values)
        return winners(shares, self._class_weights), shares

    def _say(self, values: np.ndarray) -> np.ndarray:
        """Return rows x the shares of the classes, or x one number."""
        levels = np.array(levels_of(self.domain.attributes))
        values = np.where((levels > 0) & (values >= levels), np.nan, values)  # unseen categories
        sums, classes = np.zeros((len(values), len(self._class_ids) or 1)), self._class_ids
        for names, model, weight in self._members if len(values) else ():
            Watch()()
            columns = [self.domain.index(name) for name in names]
            rows = Table.from_numpy(Domain(model.original_domain.attributes), values[:, columns])
            said = model(rows)[:, None]
            sums += weight * (said == classes if len(classes) else said)
        return sums / len(self.reducts)


@stored("learned ensemble model")
class LearnedEnsembleModel(ReductEnsembleModel):
    def __init__(self, domain: Domain, system: DecisionSystem, committee: Committee) -> None:
        super().__init__(domain, system, ())
        self._committee = committee

    @property
    def reducts(self) -> tuple[tuple[str, ...], ...]:
        attributes = self.domain.attributes
        return tuple(tuple(attributes[i].name for i in drawn) for drawn in self._committee.reducts)

    def _say(self, values: np.ndarray) -> np.ndarray:
        return self._committee.predict(values)


@stored("reduct ensemble learner")
class ReductEnsembleLearner(RoughLearner):
    """Fits a model on each of many reducts and lets them vote.

    base_learner: what each member is. By default a tree, or under "learned" trees and
        neighborhoods, each kind weighted by how it predicts rows that it has not seen.
    reducer: gives the members their granulation and search settings. "learned" reads only the
        attributes to keep, and of a `PredictiveReducer` also `never`, `groups` and `time`.
    diversity: "learned" draws attributes by their importance, and is the most accurate.
        "random" searches samples of the rows with random candidates, alphas and radii; for a
        numeric decision or a `PredictiveReducer` it is "learned".
        "alpha" is Wang and Zheng's ensemble: `Hybrid` with evenly spaced alphas from 0.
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
        diversity: str = "random",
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
        self.base_learner = base_learner
        self.reducer = reducer
        self.diversity = checks.choice("diversity", diversity, ensemble.DEFAULT_MEMBERS)
        self.n_members = None if n_members is None else checks.whole("n_members", n_members, 1)
        self.random_state = checks.seed(random_state)
        self.n_jobs = checks.jobs(n_jobs)

    def incompatibility_reason(self, domain: Domain) -> str | None:
        reason = incompatibility(domain, numbers=self.diversity != "alpha")
        return reason or (self.base_learner and self.base_learner.incompatibility_reason(domain))

    def _learn(self, data: Table, progress: Progress | None) -> ReductEnsembleModel:
        data = labelled(data, numbers=self.diversity != "alpha")
        if reason := self.base_learner and self.base_learner.incompatibility_reason(data.domain):
            raise ValueError(f"The members cannot learn this table. {reason} Give another learner.")
        system, reducer = system_of(data, numbers=True), self.reducer or RoughReducer()
        if isinstance(reducer, PredictiveReducer):
            system = with_roles(system, data, reducer.groups, reducer.time)
            allowed = np.delete(np.arange(len(system.names)), [*system.columns(reducer.never)])
            if not len(allowed):
                raise ValueError("Every column is marked as never kept. Allow at least one.")
            return self._learned(data, system.restrict(allowed.tolist()), reducer.keep, progress)
        if self.diversity == "learned" or not system.classes:
            return self._learned(data, with_roles(system, data), reducer.keep, progress)
        return self._searched(data, system, settings_of(reducer), progress)

    def _learned(
        self, data: Table, system: DecisionSystem, keep: Iterable[str], progress: Progress | None
    ) -> ReductEnsembleModel:
        data, seeds = (
            select(data, system.names, metas=False),
            np.random.SeedSequence(self.random_state),
        )
        random, watch = np.random.default_rng(seeds), Watch(part(progress, 0, 0.2))
        ground = prepare(system, system.columns(keep), random, self.n_jobs, watch)
        size, rest = self.n_members or ensemble.DEFAULT_MEMBERS["learned"], part(progress, 0.2, 1)
        if self.base_learner is None:
            committee = convene(ground, size, seeds, self.n_jobs, rest)
            return LearnedEnsembleModel(data.domain, system, committee)
        reducts = [system.named(ground.attributes(ground.draw(1.5, random))) for _ in range(size)]
        jobs = [
            (self.base_learner, data, system.labels, names, np.random.default_rng(seed))
            for names, seed in zip(reducts, seeds.spawn(size), strict=True)
        ]
        return ReductEnsembleModel(data.domain, system, run_jobs(_member, jobs, self.n_jobs, rest))

    def _searched(
        self, data: Table, system: DecisionSystem, settings: Settings, progress: Progress | None
    ) -> ReductEnsembleModel:
        data = select(data, system.names, metas=False)
        warn(misfits(system, settings.granulation))
        learner = self.base_learner or entropy_tree(random_state=None)
        size = self.n_members or ensemble.DEFAULT_MEMBERS[self.diversity]
        seeds, rest = np.random.SeedSequence(self.random_state), part(progress, 0.1, 1)
        if self.diversity == "alpha":
            found = ensemble.alpha_reducts(system, settings, size, self.n_jobs, part(rest, 0, 0.8))
            votes = Counter(system.named(sorted(columns)) for columns in found)
            seed = int(seeds.generate_state(1)[0])
            jobs = [(learner, select(data, names), seed) for names in votes]
            models = run_jobs(_fit, jobs, self.n_jobs, part(rest, 0.8, 1))
            members = list(zip(votes, models, votes.values(), strict=True))
        else:
            sizes = [min(ensemble.TEAM, size - done) for done in range(0, size, ensemble.TEAM)]
            teams = [
                (learner, data, settings, n_members, seed)
                for n_members, seed in zip(sizes, seeds.spawn(len(sizes)), strict=True)
            ]
            members = sum(run_jobs(_fit_team, teams, self.n_jobs, rest), [])
        return ReductEnsembleModel(data.domain, system, members)


def _fit_team(
    learner: Learner,
    data: Table,
    settings: Settings,
    n_members: int,
    seed: np.random.SeedSequence,
    progress: Progress | None,
) -> list[Member]:
    system, random = system_of(data), np.random.default_rng(seed)
    members: list[Member] = []
    for columns in ensemble.random_reducts(
        system, settings, n_members, random, part(progress, 0, 0.5)
    ):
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
) -> Member:
    rows = select(data, names)[ensemble.training_rows(labels, random)]
    return names, _fit(learner, rows, int(random.integers(2**31)), progress), 1


def _fit(learner: Learner, data: Table, seed: int, progress: Progress | None) -> Model:
    if progress:
        progress(0)
    learner = deepcopy(learner)
    _seed(learner, data, seed)
    model = fit(learner, data)
    model.original_data = None  # or each member would keep a copy of the table
    if type(getattr(model, "skl_model", None)) is DecisionTreeClassifier:
        tree, width = model.skl_model, len(data.domain.class_var.values)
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
