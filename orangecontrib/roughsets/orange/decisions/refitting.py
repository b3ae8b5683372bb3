"""Finds the learner of a fitted model, so that the model can be tested in folds of its own rows."""

from copy import copy

from Orange.base import Learner, Model, SklModel
from Orange.classification import NaiveBayesLearner
from Orange.classification.naive_bayes import NaiveBayesModel
from Orange.data import Table
from sklearn.base import clone

from ...core.runtime.progress import Progress
from ..training_record import record_of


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
