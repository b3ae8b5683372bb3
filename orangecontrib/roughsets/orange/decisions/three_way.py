"""Three-way decisions from any model's probabilities, by a promise or by costs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from Orange.base import Learner, Model
from Orange.data import DiscreteVariable, Table

from ...core.exact.measures.losses import Losses
from ...core.options import checks
from ...core.runtime.progress import Progress, part
from ...core.threeway.promise import Promise
from ...preparation.tables import decision_of, require_table, warn
from ..training_record import classes_in, record_of
from .calibration_rows import CalibrationRows, hold_out
from .policy_model import REASONS, ThreeWayModel, policy_model
from .probabilities import decision_of_model, predict
from .unseen import CannotVouchError


@dataclass(frozen=True, eq=False)
class Predicted:
    """The slow part of deciding a table, which does not depend on the promise or the costs."""

    model: Model
    held_out: CalibrationRows | None
    probabilities: np.ndarray
    #: The table's rows that have their fold's probabilities, if it is the learner's training table.
    out_of_fold: np.ndarray | None = None
    #: Why there are no held-out rows, if some were sought.
    obstacle: CannotVouchError | None = None


def three_way_policy(
    model: Model | Learner,
    calibration: Table,
    *,
    target: str | None = None,
    promise: Promise | None = None,
    losses: Losses | None = None,
    assume_unseen: bool = False,
    progress_callback: Progress | None = None,
) -> ThreeWayModel:
    """Return the model with its two thresholds, to be saved and applied by its `decide`.

    The arguments are those of `three_way_decisions`.

    >>> from Orange.classification import LogisticRegressionLearner
    >>> heart, promise = Table("heart_disease"), Promise(reject_error=0.2)
    >>> three_way_policy(LogisticRegressionLearner(), heart, promise=promise).promise == promise
    True
    """
    wish = _wish(promise, losses) or Promise()
    target = target_of(model, calibration, target=target)
    held_out = hold_out(classifier_of(model), calibration, progress_callback, assume_unseen)
    policy = policy_model(held_out.model, held_out, target, wish)
    warn(policy.warnings)
    return policy


def three_way_decisions(
    data: Table,
    model: Model | Learner,
    *,
    target: str | None = None,
    promise: Promise | None = None,
    losses: Losses | None = None,
    calibration: Table | None = None,
    assume_unseen: bool = False,
    reasons: int = REASONS,
    progress_callback: Progress | None = None,
) -> Table:
    """Return the table with the metas "Decision", "P(X)", "Reason 1" and so on.

    A decision is "is X", "is not X" or "defer", X being the target class.

    model: a classifier, a learner, or a policy from `three_way_policy`.
    target: by default the rarest class.
    promise, losses: give one. By default, a promise that suits the calibration rows; without such
        rows, nothing can be promised, and it is `Losses()`.
    calibration: labelled rows that the model has not seen. They also correct the probabilities. A
        learner learns from them, or else from `data`, and is tested in folds.
    assume_unseen: for a saved model that does not say which rows it learned from, your word that
        the calibration rows are not among them.
    reasons: how many to give for each row. 0 is much quicker, unless the model adds up points.

    >>> from Orange.classification import NaiveBayesLearner
    >>> iris = Table("iris")
    >>> model, promise = NaiveBayesLearner()(iris[::2]), Promise(accept_error=0.1)
    >>> decided = three_way_decisions(
    ...     iris[:1], model, target="Iris-setosa", promise=promise, calibration=iris[1::2]
    ... )
    >>> str(decided[0]["Decision"])
    'is Iris-setosa'
    """
    require_table(data)
    wish = _wish(promise, losses)
    reasons = checks.whole("reasons", reasons, 0)
    is_unchanged = wish is None and calibration is None
    if isinstance(model, ThreeWayModel) and is_unchanged and target in (None, model.target):
        return model.decide(data, reasons=reasons, progress_callback=progress_callback)
    target = target_of(model, calibration, data, target=target)
    predicted = predict_rows(
        data, model, calibration, part(progress_callback, 0, 0.5), assume_unseen
    )
    wish = wish or (Promise() if predicted.held_out else Losses())
    policy = policy_model(predicted.model, predicted.held_out, target, wish)
    warn(policy.warnings)
    return policy.decided(data, predicted.probabilities, reasons, part(progress_callback, 0.5, 1))


def predict_rows(
    data: Table,
    model: Model | Learner,
    calibration: Table | None,
    progress: Progress | None,
    assume_unseen: bool = False,
) -> Predicted:
    source = classifier_of(model)
    if calibration is None and isinstance(source, Model):
        return Predicted(source, None, predict(data, source, progress))
    labelled = data if calibration is None else calibration
    held_out = hold_out(source, labelled, part(progress, 0, 0.8), assume_unseen)
    return predict_beside(data, held_out, labelled, part(progress, 0.8, 1))


def predict_vouched(
    data: Table, model: Model, target: str, assume_unseen: bool, progress: Progress | None
) -> Predicted:
    """Let a table's own known classes serve as the held-out rows, if they can."""
    try:
        predicted = predict_rows(data, model, data, progress, assume_unseen)
        assert predicted.held_out is not None
        predicted.held_out.sample(target)  # which needs rows of both kinds
    except CannotVouchError as error:
        return replace(predict_rows(data, model, None, progress), obstacle=error)
    return predicted


def predict_beside(
    data: Table, held_out: CalibrationRows, labelled: Table, progress: Progress | None
) -> Predicted:
    """A learner's own training rows get the probabilities of the folds that did not see them."""
    probabilities = predict(data, held_out.model, progress)
    if held_out.positions is None or not np.array_equal(data.ids, labelled.ids):
        return Predicted(held_out.model, held_out, probabilities)
    probabilities[held_out.positions] = held_out.probabilities
    return Predicted(held_out.model, held_out, probabilities, held_out.positions)


def classifier_of(model: Model | Learner) -> Model | Learner:
    """Return what gives the probabilities: of a policy, the classifier inside it."""
    return model.model if isinstance(model, ThreeWayModel) else model


def decision_for(model: Model | Learner, labelled: Table | None) -> DiscreteVariable:
    if not isinstance(model, Learner):
        return decision_of_model(classifier_of(model))
    require_table(labelled)
    return decision_of(labelled.domain)  # type: ignore[union-attr]


def target_of(model: Model | Learner, *tables: Table | None, target: str | None = None) -> str:
    """Check a target. By default it is the rarest class in training, or else in the tables."""
    given = [table for table in tables if table is not None]
    decision = decision_for(model, given[0] if given else None)
    if target is not None:
        return checks.choice("target", target, decision.values)
    if isinstance(model, ThreeWayModel):
        return model.target
    for counts in _class_counts(model, decision, given):
        if np.count_nonzero(counts) > 1:
            return str(decision.values[np.where(counts > 0, counts, np.inf).argmin()])
    return str(decision.values[-1])


def _class_counts(
    model: Model | Learner, decision: DiscreteVariable, tables: list[Table]
) -> Iterator[np.ndarray]:
    if getattr(model, "original_data", None) is not None:
        tables = [model.original_data]
    elif record := record_of(model):
        yield record.class_counts
    for table in tables:
        require_table(table)
        classes = classes_in(table, decision)
        yield np.bincount(classes[~np.isnan(classes)].astype(int))


def _wish(promise: Promise | None, losses: Losses | None) -> Promise | Losses | None:
    if promise is not None and losses is not None:
        raise ValueError("Both a promise and losses were given. Give one of them.")
    if promise is not None:
        checks.instance("promise", promise, Promise, "Promise(reject_error=0.02)")
    if losses is not None:
        checks.instance("losses", losses, Losses, "Losses(false_reject=5)")
    return promise or losses
