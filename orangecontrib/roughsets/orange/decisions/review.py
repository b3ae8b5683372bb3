"""All that is shown about a table's three-way decisions: the cases, the counts and the doubts."""

from dataclasses import dataclass

import numpy as np
from Orange.data import Table

from ...core.exact.measures.losses import DEFER
from ...core.runtime.progress import Progress
from ...core.threeway.promise import Promise
from ...core.threeway.sample import CalibrationSample
from ...core.threeway.tally import PolicyTallies, Tally, broken_bounds, compare, trade_off
from ...results import promises
from ..training_record import classes_in
from .calibration_rows import labelled_rows
from .policy_model import REASONS, Answers, Columns, ThreeWayModel
from .probabilities import weights_in
from .three_way import Predicted
from .unseen import group_numbers, was_trained_on


@dataclass(frozen=True, eq=False)
class Reasons:
    """The reasons of a table's rows, each toward one class."""

    classes: np.ndarray
    columns: Columns


@dataclass(frozen=True, eq=False)
class Review:
    policy: ThreeWayModel
    headline: str
    #: The rows of the table by action, unless `comparison` counts them all.
    new_counts: np.ndarray | None
    table: Table
    deferred: Table  #: the most doubtful first
    chances: np.ndarray  #: of the target, for each row
    actions: np.ndarray
    doubts: tuple[str, ...]
    #: On labelled rows, if there are any, and which rows those are.
    comparison: PolicyTallies | None
    counted_on: str
    #: On the calibration rows, if there are any: by the capacity for review, and for the policy.
    trade_off: dict[float, Tally]
    own_point: Tally | None


def update_reasons(
    data: Table,
    policy: ThreeWayModel,
    answers: Answers,
    known: Reasons | None,
    progress: Progress | None,
) -> Reasons:
    """Reasons are slow to find, so only the rows that need them toward another class get new."""
    classes = policy.explained_classes(answers)
    if known is None or not known.columns:
        return Reasons(classes, policy.reasons(data, classes, REASONS, progress))
    changed = np.flatnonzero(classes != known.classes)
    if not len(changed):
        return known
    columns = [(variable, texts.copy()) for variable, texts in known.columns]
    found = policy.reasons(data, classes, REASONS, progress, changed)
    for (_, texts), (_, new_texts) in zip(columns, found, strict=True):
        texts[changed] = new_texts
    return Reasons(classes, columns)


def review(
    data: Table, policy: ThreeWayModel, predicted: Predicted, answers: Answers, reasons: Columns
) -> Review:
    probabilities, held_out = predicted.probabilities, predicted.held_out
    scores = policy.scores(probabilities)
    actions = answers.actions
    table = policy.annotated(data, answers, reasons)
    deferred = np.flatnonzero(actions == DEFER)
    by_doubt = np.argsort(-policy.policy.doubts(scores[deferred]), kind="stable")
    doubts = [*policy.warnings, *policy.doubts(data, answers)]

    calibration = held_out.sample(policy.target) if held_out else None
    decision = policy.model.domain.class_var
    in_folds = predicted.out_of_fold is not None
    own_rows = predicted.out_of_fold  # a row that the learner had in every fold does not count
    if own_rows is None:
        own_rows = np.flatnonzero(labelled_rows(data, decision))
    comparison = None
    counted_on = ""
    if len(own_rows):
        is_member = classes_in(data, decision) == decision.values.index(policy.target)
        groups = group_numbers(data, policy.groups)
        clusterings = () if groups is None else (groups,)
        own = CalibrationSample(scores, is_member, weights_in(data), clusterings).subset(own_rows)
        comparison = compare(policy.policy, own, actions[own_rows])
        set_thresholds = held_out is not None and np.isin(held_out.rows.ids, data.ids).all()
        counted_on = promises.counted_on(len(own_rows), in_folds, bool(set_thresholds))
        doubts += [
            promises.broken(policy.question, policy.policy, action, comparison.three_way)
            for action in broken_bounds(policy.policy, own, actions[own_rows])
        ]
        if not in_folds and was_trained_on(data, policy.model):
            doubts.append(promises.TRAINED_ON_THESE)
    elif calibration is not None:
        decided = policy.policy.thresholds.actions(calibration.scores)
        comparison = compare(policy.policy, calibration, decided)
        counted_on = promises.counted_on_others(len(calibration.scores))
    confidence = (policy.promise or Promise()).confidence
    return Review(
        policy=policy,
        headline=policy.headline(actions),
        new_counts=None if len(own_rows) == len(data) else np.bincount(actions, minlength=3),
        table=table,
        deferred=table[deferred[by_doubt]],
        chances=policy.policy.calibration(scores),
        actions=actions,
        doubts=tuple(dict.fromkeys(doubts)),
        comparison=comparison,
        counted_on=counted_on,
        trade_off=trade_off(calibration, confidence) if calibration else {},
        own_point=Tally.of(policy.policy.thresholds, calibration) if calibration else None,
    )
