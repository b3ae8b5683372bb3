"""Ensembles of models, each on a reduct of its own."""

from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from Orange.base import Learner, Model, SklLearner
from Orange.data import Domain, Table
from Orange.modelling import Fitter

from ..core import checks
from ..core.jobs import run_jobs
from ..core.models import ensemble
from ..core.models.voting import winners
from ..core.progress import Progress, part
from ..core.report.doubts import misfits
from ..core.search.settings import Settings
from ..core.search.tuning import tune
from ..core.system import DecisionSystem
from .fitting import fit
from .models import RoughLearner, RoughModel
from .reducer import RoughReducer, require_learner, settings_of
from .tables import labelled, levels_of, select, system_of, warn
from .tree import entropy_tree

#: A reduct, the model on it, and how many votes that has.
Member = tuple[tuple[str, ...], Model, int]


class ReductEnsembleModel(RoughModel):
    """reducts: the attribute names of each member, equal ones as often as they vote."""

    def __init__(self, domain: Domain, system: DecisionSystem, members: Sequence[Member]) -> None:
        super().__init__(domain, system)
        self._members = tuple(members)

    @property
    def reducts(self) -> tuple[tuple[str, ...], ...]:
        return tuple(names for names, _, votes in self._members for _ in range(votes))

    def _classify(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        levels = np.array(levels_of(self.domain.attributes))
        values = np.where((levels > 0) & (values >= levels), np.nan, values)  # unseen categories
        votes = np.zeros((len(values), len(self.domain.class_var.values)))
        for names, model, weight in self._members if len(values) else ():
            columns = [self.domain.index(name) for name in names]
            rows = Table.from_numpy(Domain(model.original_domain.attributes), values[:, columns])
            votes[np.arange(len(values)), model(rows).astype(int)] += weight
        votes = votes[:, self._class_ids]
        return winners(votes, self._class_weights), votes / len(self.reducts)


class ReductEnsembleLearner(RoughLearner):
    """Fits a classifier on each of many reducts and lets them vote.

    base_learner: by default a tree that splits by entropy.
    reducer: gives the members their granulation and search settings.
    diversity: "random" searches samples of the rows with random candidates, alphas and radii.
        "alpha" is Wang and Zheng's ensemble: `Hybrid` with evenly spaced alphas from 0.
    n_members: by default 100 for "random" and 20 for "alpha".
    n_jobs: joblib's workers; None is all. The model depends on `random_state` alone.

    >>> from Orange.data import Table
    >>> len(ReductEnsembleLearner(n_members=10)(Table("iris")).reducts)
    10
    """

    def __init__(
        self,
        base_learner: Learner | None = None,
        reducer: RoughReducer | None = None,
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
        settings_of(reducer)
        self.base_learner = base_learner
        self.reducer = reducer
        self.diversity = checks.choice("diversity", diversity, ensemble.DEFAULT_MEMBERS)
        self.n_members = None if n_members is None else checks.whole("n_members", n_members, 1)
        self.random_state = checks.seed(random_state)
        self.n_jobs = checks.jobs(n_jobs)

    def _learn(self, data: Table, progress: Progress | None) -> ReductEnsembleModel:
        data = labelled(data)
        data = select(data, (variable.name for variable in data.domain.attributes), metas=False)
        system, settings = system_of(data), settings_of(self.reducer)
        warn(misfits(system, settings.granulation))
        if settings.tune:
            settings, _ = tune(system, settings, self.n_jobs, part(progress, 0, 0.1))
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
        names = system.named(columns)
        rows = select(data, names)[ensemble.training_rows(system.labels, random)]
        members.append((names, _fit(learner, rows, int(random.integers(2**31)), None), 1))
    return members


def _fit(learner: Learner, data: Table, seed: int, progress: Progress | None) -> Model:
    if progress:
        progress(0)
    learner = deepcopy(learner)
    _seed(learner, data, seed)
    model = fit(learner, data)
    model.original_data = None  # or each member would keep a copy of the table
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
