"""A model with its probabilities for labelled rows that it has not seen."""

from dataclasses import dataclass

import numpy as np
from Orange.base import Learner, Model
from Orange.data import DiscreteVariable, Table

from ...core.data.system import decision_system
from ...core.evaluation.units import units_of
from ...core.inference.dependence import time_clusters
from ...core.runtime.progress import Progress, part
from ...core.threeway.sample import PERIODS, CalibrationSample
from ...preparation.tables import decision_of, levels_of, quiet, require_table
from ...storage import recipe
from ...storage.recipe import Recipe
from ..counts import one_row_a_case
from ..door.door import mismatches
from ..evaluation.folds import Folds
from ..fitting import fit, require_able
from ..learners.base import RoughLearner, equipped
from ..training_record import classes_in, known_times
from .probabilities import decision_of_model, predict, weights_in
from .unseen import CannotVouchError, group_numbers, unseen_rows

FOLDS = 5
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
        groups = group_numbers(self.rows, self.roles.groups)
        clusterings = [_copies(self.rows, classes, decision) if groups is None else groups]
        times = known_times(self.rows, self.roles.time)
        if times is not None:
            clusterings.append(time_clusters(times, PERIODS))
        scores = self.probabilities[:, index]
        return CalibrationSample(scores, is_member, weights_in(self.rows), tuple(clusterings))


def _copies(rows: Table, classes: np.ndarray, decision: DiscreteVariable) -> np.ndarray:
    attributes = rows.domain.attributes
    names = [variable.name for variable in attributes]
    system = decision_system(
        rows.X, classes, levels=levels_of(attributes), names=names, classes=decision.values
    )
    return units_of(system)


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
    return CalibrationRows(model, cases[positions], found.predictions, roles, notes, in_training)
