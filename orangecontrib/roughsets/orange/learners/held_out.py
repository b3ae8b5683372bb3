"""Tests a learner whose model does not know by itself how well it predicts."""

from Orange.base import Learner
from Orange.data import Table

from ...core.runtime.progress import Progress
from ...results.ensemble import held_out_sentence
from ..evaluation.folds import Folds

N_FOLDS = 3


def held_out_summary(learner: Learner, data: Table, progress: Progress | None = None) -> str:
    """Say in a sentence how well the learner predicts unseen rows."""
    folds = Folds(data, n_folds=N_FOLDS)
    everything = tuple(variable.name for variable in folds.data.domain.attributes)
    (answers,) = folds.answers(learner, [[everything]] * len(folds.splits), progress)
    return held_out_sentence(folds.evaluator(), folds.outcome(answers))
