"""A model with its probabilities for labelled rows that it has not seen."""

from copy import copy
from dataclasses import dataclass

import numpy as np
from Orange.base import Learner, Model, SklModel
from Orange.classification import NaiveBayesLearner
from Orange.classification.naive_bayes import NaiveBayesModel
from Orange.data import DiscreteVariable, Table
from sklearn.base import clone

from ...core.data.system import decision_system
from ...core.evaluation.units import units_of
from ...core.inference.dependence import time_clusters
from ...core.runtime.progress import Progress, part
from ...core.threeway.calibration import on_model_levels
from ...core.threeway.sample import PERIODS, CalibrationSample
from ...preparation.tables import decision_of, levels_of, quiet, require_table
from ...storage import recipe
from ...storage.recipe import Recipe
from ..counts import one_row_a_case
from ..door.door import mismatches
from ..evaluation.folds import Folds
from ..fitting import fit, require_able
from ..learners.base import RoughLearner, equipped
from ..training_record import classes_in, known_times, record_of
from .probabilities import decision_of_model, predict, weights_in
from .unseen import CannotVouchError, group_numbers, unseen_rows

FOLDS = 5
#: These rows show whether a model gives only a few different probabilities.
_LEVEL_ROWS = 2_000
REDUCED_ROWS = (
    "The labelled rows are reduced already: their columns were chosen by looking at them, so they "
    "would flatter the model. Give the whole table, with the Learner output of the widget that "
    "reduced it. In a script, use ReducedLearner."
)


@dataclass(frozen=True, eq=False)
class CalibrationRows:
    model: Model
    rows: Table
    probabilities: np.ndarray  #: rows x the model's classes
    roles: Recipe  #: the Group and the Time
    notes: tuple[str, ...] = ()
    #: If the probabilities are those of folds: where the rows are in the model's training table.
    positions: np.ndarray | None = None

    def sample(self, target: str) -> CalibrationSample:
        decision = self.model.domain.class_var
        classes = classes_in(self.rows, decision)
        index = decision.values.index(target)
        is_member = classes == index
        if is_member.all() or not is_member.any():
            raise CannotVouchError(
                f"{'All' if is_member.all() else 'None'} of the {len(classes):,} labelled rows are "
                f"'{target}'. Thresholds need rows of that class and of another."
            )
        units = group_numbers(self.rows, self.roles.groups)
        if units is None:  # copies of a row count once
            attributes = self.rows.domain.attributes
            names = [variable.name for variable in attributes]
            levels = levels_of(attributes)
            units = units_of(
                decision_system(
                    self.rows.X, classes, levels=levels, names=names, classes=decision.values
                )
            )
        times = known_times(self.rows, self.roles.time)
        clusterings = (units,) if times is None else (units, time_clusters(times, PERIODS))
        scores = self.probabilities[:, index]
        return CalibrationSample(scores, is_member, weights_in(self.rows), clusterings)


def labelled_rows(data: Table, decision: DiscreteVariable) -> np.ndarray:
    """Tell which rows have a known class and a weight."""
    return np.asarray(~np.isnan(classes_in(data, decision)) & (weights_in(data) > 0))


def hold_out(
    model: Model | Learner,
    labelled: Table,
    progress: Progress | None = None,
    assume_unseen: bool = False,
) -> CalibrationRows:
    """A model must not have seen the rows. A learner learns from them, and is tested in folds."""
    require_table(labelled)
    if isinstance(model, Learner):
        return out_of_fold(model, labelled, None, progress)
    _refuse_reduced(labelled)
    decision = decision_of_model(model)
    is_labelled = labelled_rows(labelled, decision)
    if not is_labelled.any():
        raise CannotVouchError(
            f"No calibration row has a known class in '{decision.name}'. Give labelled rows that "
            "the model has not seen."
        )
    is_unseen, roles, notes = unseen_rows(labelled[is_labelled], model, assume_unseen)
    rows = one_row_a_case(labelled[is_labelled][is_unseen])
    probabilities = predict(rows, model, progress)
    return CalibrationRows(model, rows, probabilities, roles, (*mismatches(model, rows), *notes))


def _refuse_reduced(labelled: Table) -> None:
    if recipe.read(labelled)[0].reduced:
        raise CannotVouchError(REDUCED_ROWS)


def out_of_fold(
    learner: Learner, training: Table, model: Model | None, progress: Progress | None
) -> CalibrationRows:
    """`model` is the learner's model of all the rows, if that has been fitted already."""
    _refuse_reduced(training)
    decision_of(training.domain)
    require_able(learner, training.domain)
    cases = one_row_a_case(training)
    folds = Folds(cases, n_folds=FOLDS)
    share_of_folds = FOLDS / (FOLDS + 1)
    found = folds.predictions(learner, part(progress, 0, share_of_folds))
    if model is None:
        with quiet():
            model = fit(learner, folds.data, part(progress, share_of_folds, 1))
            model = equipped(
                model, folds.data, learner if isinstance(learner, RoughLearner) else None
            )
    notes = tuple(folds.doubts(part(progress, 1, 1)))
    positions = folds.row_ids[found.rows]
    roles = Recipe(groups=folds.groups, time=folds.time)
    in_training = positions if cases is training else None
    some = np.random.default_rng(0).permutation(len(folds.data))[:_LEVEL_ROWS]
    given = predict(folds.data[some], model, part(progress, 1, 1))
    probabilities = np.column_stack(list(map(on_model_levels, found.predictions.T, given.T)))
    return CalibrationRows(model, cases[positions], probabilities, roles, notes, in_training)


class _SameEstimator(Learner):
    """Fits a model's scikit-learn estimator anew, on columns that are encoded as the model's."""

    def __init__(self, model: SklModel) -> None:
        super().__init__()
        self._model = model

    def __call__(self, data: Table, progress_callback: Progress | None = None) -> Model:
        table = data.transform(self._model.domain)
        weights = {"sample_weight": table.W} if table.has_weights() else {}
        model = copy(self._model)
        model.skl_model = clone(model.skl_model).fit(table.X, table.Y, **weights)
        model.used_vals = [model.skl_model.classes_.astype(int)]
        return model


def learner_of(model: Model) -> Learner | None:
    """Return None for a saved model, and for one that does not tell its learner's settings."""
    record = record_of(model)
    if record is None or getattr(model, "original_data", None) is None:
        return None
    if record.learner is not None:
        return record.learner
    if isinstance(model, SklModel):
        return _SameEstimator(model)
    return NaiveBayesLearner() if isinstance(model, NaiveBayesModel) else None
