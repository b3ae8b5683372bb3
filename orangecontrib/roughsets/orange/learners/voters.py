"""Fits the members of an ensemble that votes. Each is any Orange model, on its own reduct."""

from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from Orange.base import Learner, Model, SklLearner
from Orange.data import Table
from Orange.modelling import Fitter
from sklearn.tree import DecisionTreeClassifier

from ...core.exact.search.settings import Settings
from ...core.models.ensemble.reducts import TEAM, alpha_reducts, random_reducts, training_rows
from ...core.models.trees import Trees
from ...core.runtime.jobs import run_jobs
from ...core.runtime.progress import Progress, Watch, part
from ...preparation.tables import select, system_of
from ..fitting import fit

#: A reduct, the model on it, and how many votes that has.
Voter = tuple[tuple[str, ...], Model, int]


def alpha_voters(
    learner: Learner,
    data: Table,
    settings: Settings,
    n_members: int,
    seeds: np.random.SeedSequence,
    n_jobs: int | None,
    progress: Progress | None,
) -> list[Voter]:
    """Wang and Zheng's members. Equal reducts are fitted once, and vote as often as they came."""
    system = system_of(data)
    reducts = alpha_reducts(system, settings, n_members, n_jobs, part(progress, 0, 0.8))
    votes = Counter(system.named(sorted(columns)) for columns in reducts)
    seed = int(seeds.generate_state(1)[0])
    jobs = [(learner, select(data, names), seed) for names in votes]
    models = run_jobs(_fit, jobs, n_jobs, part(progress, 0.8, 1))
    return list(zip(votes, models, votes.values(), strict=True))


def random_voters(
    learner: Learner,
    data: Table,
    settings: Settings,
    n_members: int,
    seeds: np.random.SeedSequence,
    n_jobs: int | None,
    progress: Progress | None,
) -> list[Voter]:
    """Members on reducts that are searched at random, each fitted on a bootstrap sample."""
    sizes = [min(TEAM, n_members - done) for done in range(0, n_members, TEAM)]
    jobs = [
        (learner, data, settings, size, seed)
        for size, seed in zip(sizes, seeds.spawn(len(sizes)), strict=True)
    ]
    teams = run_jobs(_fit_team, jobs, n_jobs, progress)
    return [voter for team in teams for voter in team]


def voters_on(
    reducts: Sequence[tuple[str, ...]],
    learner: Learner,
    data: Table,
    seeds: np.random.SeedSequence,
    n_jobs: int | None,
    progress: Progress | None,
) -> list[Voter]:
    """Members on the given reducts, each fitted on a bootstrap sample."""
    labels = system_of(data, numbers=True).labels
    jobs = [
        (learner, data, labels, names, np.random.default_rng(seed))
        for names, seed in zip(reducts, seeds.spawn(len(reducts)), strict=True)
    ]
    return run_jobs(_member, jobs, n_jobs, progress)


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
    reducts = random_reducts(system, settings, n_members, random, part(progress, 0, 0.5))
    watch = Watch(part(progress, 0.5, 1))
    members: list[Voter] = []
    for columns in reducts:
        watch(len(members) / n_members)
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
    rows = select(data, names)[training_rows(labels, random)]
    return names, _fit(learner, rows, int(random.integers(2**31)), progress), 1


def _fit(learner: Learner, data: Table, seed: int, progress: Progress | None) -> Model:
    Watch(progress)()
    learner = deepcopy(learner)
    _seed(learner, data, seed)
    model = fit(learner, data)
    model.original_data = None  # or each member would keep a copy of the table
    if type(getattr(model, "skl_model", None)) is DecisionTreeClassifier:
        tree = model.skl_model
        width = len(data.domain.class_var.values)
        model.skl_model = Trees.of(tree, np.arange(tree.n_features_in_), width)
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
