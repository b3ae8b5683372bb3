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
from .held_out import labelled_rows
from .policy_model import REASONS, Columns, ThreeWayModel
from .probabilities import classes_in, weights_in
from .three_way import Predicted
from .unseen import group_numbers, training_rows


@dataclass(frozen=True, eq=False)
class Reasons:
    """The reasons of a table's rows, each toward one class."""

    classes: np.ndarray
    columns: Columns


@dataclass(frozen=True, eq=False)
class Review:
    policy: ThreeWayModel
    headline: str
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
    predicted: Predicted,
    known: Reasons | None,
    progress: Progress | None,
) -> Reasons:
    """Reasons are slow to find, so only the rows that need them toward another class get new."""
    classes = policy.explained_classes(predicted.probabilities)
    if known is None or not known.columns:
        return Reasons(classes, policy.reasons(data, classes, REASONS, progress))
    changed = np.flatnonzero(classes != known.classes)
    if not len(changed):
        return known
    if policy.reference is None:  # the rows are their own reference, so all of them are needed
        return update_reasons(data, policy, predicted, None, progress)
    columns = [(variable, texts.copy()) for variable, texts in known.columns]
    found = policy.reasons(data[changed], classes[changed], REASONS, progress)
    for (_, texts), (_, new_texts) in zip(columns, found, strict=True):
        texts[changed] = new_texts
    return Reasons(classes, columns)


def review(data: Table, policy: ThreeWayModel, predicted: Predicted, reasons: Columns) -> Review:
    probabilities, held_out = predicted.probabilities, predicted.held_out
    scores = policy.scores(probabilities)
    actions = policy.actions(probabilities)
    table = policy.annotated(data, probabilities, reasons)
    deferred = np.flatnonzero(actions == DEFER)
    by_doubt = np.argsort(-policy.policy.doubts(scores[deferred]), kind="stable")
    doubts = [*policy.warnings, *policy.doubts(data, probabilities)]

    calibration = held_out.sample(policy.target) if held_out else None
    own = _own_sample(data, policy, predicted)
    comparison = None
    counted_on = ""
    if own is not None:
        comparison = compare(policy.policy, own)
        counted_on = _counted_on(data, predicted, len(own.scores))
        doubts += [
            promises.broken(policy.question, policy.policy, action, comparison.three_way)
            for action in broken_bounds(policy.policy, own)
        ]
        if predicted.out_of_fold is None and training_rows(data, policy.model).mean() > 0.5:
            doubts.append(
                "The model was trained on these rows, so the counts flatter it. Hold rows out with "
                "Data Sampler, or connect its Learner."
            )
    elif calibration is not None:
        comparison = compare(policy.policy, calibration)
        counted_on = f"On the {len(calibration.scores):,} rows that the thresholds were found on:"
    confidence = (policy.promise or Promise()).confidence
    return Review(
        policy=policy,
        headline=policy.headline(actions),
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


def _own_sample(
    data: Table, policy: ThreeWayModel, predicted: Predicted
) -> CalibrationSample | None:
    """Return the table's own labelled rows, but none that a learner had in every fold."""
    decision = policy.model.domain.class_var
    rows = predicted.out_of_fold
    if rows is None:
        rows = np.flatnonzero(labelled_rows(data, decision))
    if not len(rows):
        return None
    is_member = classes_in(data, decision) == decision.values.index(policy.target)
    groups = group_numbers(data, policy.groups)
    clusterings = () if groups is None else (groups[rows],)
    scores = policy.scores(predicted.probabilities)
    return CalibrationSample(scores[rows], is_member[rows], weights_in(data)[rows], clusterings)


def _counted_on(data: Table, predicted: Predicted, n_rows: int) -> str:
    if predicted.out_of_fold is not None:
        return (
            f"On {n_rows:,} rows, each predicted by a model that had not seen it. The thresholds "
            "were found on them too:"
        )
    held_out = predicted.held_out
    if held_out is not None and np.isin(held_out.rows.ids, data.ids).all():
        return f"On the {n_rows:,} rows with a known class. The thresholds were found on them too:"
    return f"On the {n_rows:,} rows with a known class:"
