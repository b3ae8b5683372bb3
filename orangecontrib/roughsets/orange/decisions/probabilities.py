"""Any classifier's probabilities for a table."""

import time

import numpy as np
from Orange.base import Model
from Orange.data import DiscreteVariable, Domain, Table
from Orange.data.table import DomainTransformationError

from ...core.data.system import require_rows
from ...core.options import checks
from ...core.runtime.progress import Progress, Watch, cancellable
from ...preparation.tables import quiet, require_table
from ..door.door import admit, by_name, unguarded

#: A model gets twice the rows at a time while it answers within these seconds.
_STEP_SECONDS = 0.2
_FIRST_STEP, _LONGEST_STEP = 16, 20_000


def decision_of_model(model: Model) -> DiscreteVariable:
    checks.instance("model", model, Model, "LogisticRegressionLearner()(data), a fitted model")
    if not model.domain.has_discrete_class:
        raise ValueError(
            "The model does not predict classes. If the decision is a number, cut it into ranges "
            "in Decision Table, before the model learns it."
        )
    return model.domain.class_var


def weights_in(data: Table) -> np.ndarray:
    return np.asarray(data.W, float).ravel() if data.has_weights() else np.ones(len(data))


def probabilities_of(data: Table, model: Model) -> np.ndarray:
    """Return rows x the model's classes, whichever classes the table itself knows."""
    domain = data.domain
    unlabelled = Domain(domain.attributes, metas=domain.class_vars + domain.metas)
    try:
        with quiet():
            return np.asarray(by_name(model)(data.transform(unlabelled), Model.Probs))
    except DomainTransformationError as error:
        raise ValueError(str(error)) from None


def predict(data: Table, model: Model, progress: Progress | None = None) -> np.ndarray:
    """Return the probabilities in steps, since few models can be interrupted within one.

    A model that is slow to start still gets many rows, as long as they add little to that.
    """
    require_table(data)
    require_rows(len(data))
    data = admit(model, data).table  # as a whole: a few rows do not show an unreadable column
    model = unguarded(model)
    watch = Watch(progress)
    parts = []
    start = 0
    size = len(data) if progress is None else _FIRST_STEP
    shortest = np.inf
    while start < len(data):
        watch(start / len(data))
        began = time.monotonic()
        with cancellable(watch):
            parts.append(probabilities_of(data[start : start + size], model))
        seconds = time.monotonic() - began
        shortest = min(shortest, seconds)
        start += size
        if seconds < max(_STEP_SECONDS, 1.3 * shortest):
            size = min(2 * size, _LONGEST_STEP)
    probabilities = np.concatenate(parts)
    if not np.isfinite(probabilities).all():
        raise ValueError("The model gives some rows no probability. Use another model.")
    return probabilities
