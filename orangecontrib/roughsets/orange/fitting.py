"""Fits any of Orange's learners on the columns of a reduct."""

from typing import Any

import numpy as np
from Orange.base import Learner, Model
from Orange.classification import MajorityLearner
from Orange.data import ContinuousVariable, Domain, Table, Variable
from Orange.modelling import Fitter
from Orange.preprocess import Continuize
from Orange.preprocess.transformation import Lookup
from Orange.regression import MeanLearner

from ..core.data.system import dense
from ..core.data.target_encoding import target_means, targets_of
from ..core.options import checks
from ..core.runtime.progress import Progress
from .entropy_tree import TreeOrForest, entropy_tree
from .learners.base import RoughLearner
from .learners.blend import BlendLearner
from .reducers.base import Reducer
from .words import Reads, with_words

#: A column gets no indicator for each value if it has more values than the first, and they would
#: take more cells than the second.
MANY_VALUES = 100
MANY_CELLS = 1_000_000


def learner_for(reducer: Reducer[Any] | None) -> Learner:
    """Return the learner for where the user gives none. It takes what the reducer takes."""
    if reducer and not reducer.is_exact:
        return BlendLearner()
    return entropy_tree() if reducer and not reducer._takes_numbers() else TreeOrForest()


def fit(learner: Learner, data: Table, progress: Progress | None = None) -> Model:
    """Return a bare model. Only our own learners report progress, and can be cancelled."""
    if np.isnan(dense(data.X)).all():  # Orange's learners would fail
        guesser = MeanLearner() if data.domain.has_continuous_class else MajorityLearner()
        return guesser(data)
    if isinstance(learner, RoughLearner):
        return learner.bare_model(data, progress)
    data = with_words(data, Reads.SUM)
    inner = learner.get_learner(data) if isinstance(learner, Fitter | TreeOrForest) else learner
    many = max(MANY_VALUES, MANY_CELLS // len(data))
    wide = [v for v in data.domain.attributes if v.is_discrete and len(v.values) > many]
    if not (wide and any(isinstance(step, Continuize) for step in inner.active_preprocessors)):
        return learner(data)
    model = learner(_target_encoded(data, wide))
    model.original_domain = data.domain
    model.original_data = data
    return model


def _target_encoded(data: Table, wide: list[Variable]) -> Table:
    """Replace columns by the mean decision of the rows with each of their values."""
    domain = data.domain
    targets = targets_of(dense(data.Y).ravel(), domain.has_discrete_class)
    attributes = [v for v in domain.attributes if v not in wide]
    columns = [data.get_column(v) for v in attributes]
    for variable in wide:
        size = len(variable.values)
        tables, by_row = target_means(
            data.get_column(variable), size, targets, np.arange(len(data))
        )
        for i, table in enumerate(tables):
            lookup = Lookup(variable, table[:size], table[-1])
            name = f"{variable.name} (rate {i + 1})"
            attributes.append(ContinuousVariable(name, compute_value=lookup))
        columns += list(by_row.T)
    coded = Domain(attributes, domain.class_vars, domain.metas)
    return Table.from_numpy(coded, np.column_stack(columns), data.Y, data.metas, data.W)


def require_learner(name: str, learner: Any) -> None:
    checks.instance(name, learner, Learner, "Orange.classification.LogisticRegressionLearner()")


def require_able(learner: Learner, domain: Domain) -> None:
    reason = learner.incompatibility_reason(domain)
    if reason:
        raise ValueError(f"{learner.name} cannot learn this table. {reason} Give another.")
