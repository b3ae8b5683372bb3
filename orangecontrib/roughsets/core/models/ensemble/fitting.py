"""Fits the ensemble: the members in folds, their weights from that, and then on all rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...data.system import DecisionSystem
from ...data.target import Decision, decision_in
from ...evaluation.out_of_fold import OutOfFold, out_of_fold
from ...evaluation.scores import Outcome
from ...evaluation.splits import holdouts, sample_of
from ...exact.relations.dominance import Dominance
from ...exact.relations.granulation import Granulation
from ...inference.dependence import across_periods
from ...inference.evaluator import Evaluator, evaluator_of
from ...runtime.progress import Progress, Watch, cancellable, part
from .forest import draw_reduct
from .importance import neighbor_importances, screened
from .inputs import TrainingTable, ValidationRows, standard_decision
from .lineup import Lineup
from .members import fit_members
from .model import ROWS_AT_ONCE, Ensemble, each_prediction, median_classes
from .stacking import Stacking, fit_stacking

#: A table of this many rows or more has few folds. A smaller one loses fewer rows in more of them.
MANY_ROWS = 1_000
_FEW_FOLDS = 3
_MORE_FOLDS = 5
#: A user's own members draw attributes by this power of the importance. They may be models that
#: noise misleads, but must still differ.
_DRAWING_POWER = 1.5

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
    held_out: tuple[Evaluator, Outcome] | None  #: None if no row could be held out


def fit_ensemble(
    system: DecisionSystem,
    settings: EnsembleSettings,
    seed: np.random.SeedSequence,
    n_jobs: int | None,
    progress: Progress | None,
) -> FittedEnsemble:
    watch = Watch(progress)
    random = np.random.default_rng(seed)
    n_rows = len(system.labels)
    system = system.subset(sample_of(system, n_rows, random))  # the rows' order must not matter
    decision, origin, unit = decision_in(system)
    standard = _in_standard_scores(system)
    is_ordered = settings.order is not None
    lineup = Lineup.of(settings.n_members, n_rows, len(system.classes), is_ordered)
    n_folds = _FEW_FOLDS if n_rows >= MANY_ROWS else _MORE_FOLDS

    def folds_of(rows: DecisionSystem, start: float, end: float) -> OutOfFold | None:
        splits = holdouts(rows, n_folds, random)
        if not splits:
            return None
        fold_seed = int(random.integers(2**31))
        predict = partial(_predict_fold, standard, settings, lineup.in_a_fold(), fold_seed)
        return out_of_fold(splits, predict, n_jobs, part(watch, start, end))

    if _tunes_across_periods(system):
        tested = folds_of(system, 0, 0.25)
        folds = folds_of(across_periods(system), 0.25, 0.6) or tested
    else:
        tested = folds = folds_of(system, 0, 0.6)
    stacking = Stacking.equal(decision.guess, len(lineup.kinds))
    if folds:
        found = folds.predictions
        stacking = fit_stacking(found["outputs"], decision[folds.rows], decision.guess, is_ordered)
        shares = stacking.shares(lineup.kinds)
        lineup = lineup.after_folds(found["rounds"].mean(), found["steps"].mean(), shares)

    with cancellable(watch):  # encoding takes no callback
        table = _training_table(standard, settings, part(watch, 0.6, 0.65))
        members = fit_members(table, lineup, None, random, Watch(part(watch, 0.65, 1)))
    ensemble = Ensemble(
        inputs=table.inputs,
        members=tuple(members.fitted),
        kinds=lineup.kinds,
        stacking=stacking,
        reducts=tuple(tuple(reduct.tolist()) for reduct in members.reducts),
        origin=origin,
        unit=unit,
        bounds=_bounds(system),
        is_ordered=is_ordered,
    )
    held_out = _held_out(system, decision, ensemble, tested, watch) if tested else None
    return FittedEnsemble(ensemble, table.system.names, held_out)


def drawn_reducts(
    system: DecisionSystem,
    settings: EnsembleSettings,
    seed: np.random.SeedSequence,
    progress: Progress | None,
) -> list[tuple[str, ...]]:
    """Return a reduct for each member, drawn by importance, for members of the user's own kind."""
    random = np.random.default_rng(seed)
    watch = Watch(progress)
    with cancellable(watch):
        table = _training_table(_in_standard_scores(system), settings, part(watch, 0, 0.5))
        importances = neighbor_importances(
            table, screened(table, watch), random, Watch(part(watch, 0.5, 1))
        )
    chances = importances**_DRAWING_POWER
    reducts = [draw_reduct(chances, table.is_kept, random) for _ in range(settings.n_members)]
    return [table.system.named(reduct) for reduct in reducts]


def _tunes_across_periods(system: DecisionSystem) -> bool:
    """Later rows have a level of their own, which stops members early and bends their weights.

    So they only give the score, unless groups or a horizon tie one period's decisions to the next.
    """
    return system.times is not None and system.groups is None and not system.horizon


def _in_standard_scores(system: DecisionSystem) -> DecisionSystem:
    if system.numbers is None:
        return system
    decision, _, _ = decision_in(system)
    return replace(system, numbers=decision.sizes)


def _training_table(
    system: DecisionSystem, settings: EnsembleSettings, progress: Progress | None
) -> TrainingTable:
    names = settings.select(system.row_ids, progress) if settings.select else system.names
    system = system.restrict(system.columns(sorted(names)))  # the columns' order must not matter
    return TrainingTable.of(system, settings.keep, settings.granulation, settings.order)


def _predict_fold(
    system: DecisionSystem,
    settings: EnsembleSettings,
    lineup: Lineup,
    seed: int,
    train: np.ndarray,
    test: np.ndarray,
    progress: Progress | None,
) -> np.ndarray:
    """Return a record for each held-out row: members x "outputs", and the best lengths."""
    random = np.random.default_rng([seed, int(test[0])])
    watch = Watch(progress)
    with cancellable(watch):  # the caller's check does not reach a fold's thread
        table = _training_table(system.subset(train), settings, part(watch, 0, 0.2))
        values = system.values[test].take(system.columns(table.system.names), axis=1)
        validation = ValidationRows(table.inputs.of(values), standard_decision(system)[test])
        members = fit_members(table, lineup, validation, random, Watch(part(watch, 0.2, 1)))
        slabs = np.array_split(values, len(values) // ROWS_AT_ONCE + 1)
        by_slab = [each_prediction(members.fitted, table.inputs.of(slab)) for slab in slabs]

    outputs = np.vstack(by_slab)
    fields = [("outputs", float, outputs.shape[1:]), ("rounds", int), ("steps", int)]
    records = np.empty(len(test), fields)
    records["outputs"] = outputs
    records["rounds"] = members.best_rounds
    records["steps"] = members.best_steps
    return records


def _bounds(system: DecisionSystem) -> tuple[float, float]:
    """Return the bounds of a prediction. A number keeps the sign that it always had."""
    if system.numbers is None:
        return 0.0, 1.0
    low = 0.0 if system.numbers.min() >= 0 else -np.inf
    high = 0.0 if system.numbers.max() <= 0 else np.inf
    return low, high


def _held_out(
    system: DecisionSystem, decision: Decision, ensemble: Ensemble, folds: OutOfFold, watch: Watch
) -> tuple[Evaluator, Outcome]:
    """Predict each fold under the weights that the other folds give."""
    outputs = folds.predictions["outputs"]
    stacked = np.empty((len(outputs), decision.width))
    for fold, (train, _) in enumerate(folds.splits):
        watch()
        own = folds.folds == fold
        guess = decision[train].guess
        if own.all():
            stacking = Stacking.equal(guess, len(ensemble.members))
        else:
            others = decision[folds.rows[~own]]
            stacking = fit_stacking(outputs[~own], others, guess, ensemble.is_ordered)
        stacked[own] = stacking(outputs[own])
    stacked = ensemble.in_own_units(stacked)
    outcome = Outcome.of(stacked)
    if decision.by_class and ensemble.is_ordered:
        outcome = Outcome(median_classes(stacked), stacked)
    return evaluator_of(system, folds.splits), outcome
