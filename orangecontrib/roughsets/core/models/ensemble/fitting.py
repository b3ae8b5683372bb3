"""Fits the ensemble: the members in folds, their weights from that, and then on all rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...data.system import DecisionSystem
from ...data.target import Decision, decision_in
from ...evaluation.out_of_fold import OutOfFold, out_of_fold
from ...evaluation.scores import Judge, Outcome, judge_of
from ...evaluation.splits import holdouts, sample_of
from ...exact.relations.dominance import Dominance
from ...exact.relations.granulation import Granulation
from ...runtime.progress import Progress, Watch, part
from .forest import draw_reduct
from .importance import screened, steady_importances
from .inputs import TrainingTable
from .members import Lineup, Members
from .model import Ensemble, each_prediction, median_classes
from .stacking import Stacking, fit_stacking

#: A table of so many rows or more has 3 folds, and a smaller one 5, in which it loses fewer rows.
MANY_ROWS = 1_000
#: Boosting takes so many rounds where no row can be held out.
UNTESTED_ROUNDS = 30
_ROWS_AT_ONCE = 10_000

#: Given training rows, as `row_ids`, it returns the names of the attributes that members may read.
Select = Callable[[np.ndarray, Progress | None], tuple[str, ...]]


@dataclass(frozen=True, kw_only=True)
class EnsembleSettings:
    n_members: int
    keep: tuple[str, ...] = ()  #: attributes that every member reads
    granulation: Granulation | None = None
    order: Dominance | None = None
    select: Select | None = None


@dataclass(frozen=True, eq=False)
class FittedEnsemble:
    ensemble: Ensemble
    names: tuple[str, ...]  #: of the attributes that it is given
    held_out: tuple[Judge, Outcome] | None  #: None if no row could be held out


def fit_ensemble(
    system: DecisionSystem,
    settings: EnsembleSettings,
    seed: np.random.SeedSequence,
    n_jobs: int | None,
    progress: Progress | None,
) -> FittedEnsemble:
    random = np.random.default_rng(seed)
    n_rows = len(system.labels)
    system = system.subset(sample_of(system, n_rows, random))  # the rows' order must not matter
    decision, origin, unit = decision_in(system)
    standard = system if decision.by_class else replace(system, numbers=decision.sizes)
    is_ordered = settings.order is not None
    lineup = Lineup.of(settings.n_members, n_rows, len(system.classes), is_ordered)
    splits = holdouts(system, 3 if n_rows >= MANY_ROWS else 5, random)

    folds = None
    if splits:
        predict = partial(_predict_fold, standard, settings, lineup, int(random.integers(2**31)))
        folds = out_of_fold(splits, predict, n_jobs, part(progress, 0, 0.6))
    rounds = round(folds.predictions["rounds"].mean()) if folds else UNTESTED_ROUNDS
    table, is_kept = _training_table(standard, settings, part(progress, 0.6, 0.65))
    members = Members(table, lineup, is_kept, rounds, random, Watch(part(progress, 0.65, 1)))

    n_fitted = len(members.fitted)
    stacking = Stacking(decision.guess, np.full(n_fitted, 1 / n_fitted))
    if folds:
        outputs = folds.predictions["outputs"]
        stacking = fit_stacking(outputs, decision[folds.rows], decision.guess, is_ordered)
    ensemble = Ensemble(
        table.inputs,
        tuple(members.fitted),
        tuple(members.kinds),
        stacking,
        tuple(tuple(reduct.tolist()) for reduct in members.reducts),
        origin,
        unit,
        _bounds(system),
        is_ordered,
    )
    held_out = _judged(system, decision, ensemble, folds) if folds else None
    return FittedEnsemble(ensemble, table.system.names, held_out)


def drawn_reducts(
    system: DecisionSystem,
    settings: EnsembleSettings,
    seed: np.random.SeedSequence,
    progress: Progress | None,
) -> list[tuple[str, ...]]:
    """Return a reduct for each member, drawn by importance, for members of the user's own kind."""
    random = np.random.default_rng(seed)
    decision = decision_in(system)[0]
    standard = system if decision.by_class else replace(system, numbers=decision.sizes)
    table, is_kept = _training_table(standard, settings, part(progress, 0, 0.5))
    watch = Watch(part(progress, 0.5, 1))
    importances = steady_importances(table, screened(table, is_kept), random, watch)
    return [
        table.system.named(draw_reduct(importances**1.5, is_kept, random))
        for _ in range(settings.n_members)
    ]


def _training_table(
    system: DecisionSystem, settings: EnsembleSettings, progress: Progress | None
) -> tuple[TrainingTable, np.ndarray]:
    """Also return which of its attributes are always kept."""
    if settings.select is not None:
        system = system.restrict(sorted(system.columns(settings.select(system.row_ids, progress))))
    table = TrainingTable.of(system, settings.granulation, settings.order)
    return table, np.isin(system.names, settings.keep)


def _predict_fold(
    system: DecisionSystem,
    settings: EnsembleSettings,
    lineup: Lineup,
    seed: int,
    train: np.ndarray,
    test: np.ndarray,
    progress: Progress | None,
) -> np.ndarray:
    """Return a record for each held-out row: members x "outputs", and boosting's best "rounds"."""
    table, is_kept = _training_table(system.subset(train), settings, part(progress, 0, 0.2))
    values = system.values[test][:, list(system.columns(table.system.names))]
    answers = (system.labels if system.numbers is None else system.numbers)[test]
    random = np.random.default_rng([seed, int(test[0])])
    held_out = table.inputs.of(values), answers
    members = Members(table, lineup, is_kept, held_out, random, Watch(part(progress, 0.2, 1)))
    fitted = tuple(members.fitted)
    slabs = np.array_split(values, len(values) // _ROWS_AT_ONCE + 1)
    outputs = np.vstack([each_prediction(fitted, table.inputs.of(slab)) for slab in slabs])
    records = np.empty(len(test), [("outputs", float, outputs.shape[1:]), ("rounds", int)])
    records["outputs"] = outputs
    records["rounds"] = members.best_rounds
    return records


def _bounds(system: DecisionSystem) -> tuple[float, float]:
    if system.numbers is None:
        return 0.0, 1.0
    low = 0.0 if system.numbers.min() >= 0 else -np.inf
    high = 0.0 if system.numbers.max() <= 0 else np.inf
    return low, high


def _judged(
    system: DecisionSystem, decision: Decision, ensemble: Ensemble, folds: OutOfFold
) -> tuple[Judge, Outcome]:
    """Predict each fold under the weights that the other folds give."""
    outputs = folds.predictions["outputs"]
    n_members = outputs.shape[1]
    stacked = np.empty((len(outputs), decision.width))
    for fold, (train, _) in enumerate(folds.splits):
        own = folds.folds == fold
        guess = decision[train].guess
        stacking = Stacking(guess, np.full(n_members, 1 / n_members))
        if not own.all():
            others = decision[folds.rows[~own]]
            stacking = fit_stacking(outputs[~own], others, guess, ensemble.is_ordered)
        stacked[own] = stacking(outputs[own])
    stacked = (ensemble.origin + ensemble.unit * stacked).clip(*ensemble.bounds)
    if not decision.by_class:
        outcome = Outcome(stacked[:, 0], stacked[:, :0])
    elif ensemble.is_ordered:
        outcome = Outcome(median_classes(stacked), stacked)
    else:
        outcome = Outcome(stacked.argmax(axis=1), stacked)
    return judge_of(system, folds.splits), outcome
