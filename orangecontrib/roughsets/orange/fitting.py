"""Fits any of Orange's learners on the columns of a reduct."""

from typing import Any

import numpy as np
from Orange.base import Learner, Model
from Orange.classification import MajorityLearner
from Orange.data import ContinuousVariable, Domain, Table, Variable
from Orange.modelling import Fitter, RandomForestLearner
from Orange.preprocess import Continuize
from Orange.preprocess.transformation import Lookup
from Orange.regression import MeanLearner, RandomForestRegressionLearner

from ..core.data.rates import rated_parts, rates
from ..core.data.system import dense
from ..core.options import checks
from .entropy_tree import entropy_tree

#: A column gets no indicator for each value if it has more values than the first, and they would
#: take more cells than the second.
MANY_VALUES, MANY_CELLS = 100, 1_000_000


def default_learner(domain: Domain) -> Learner:
    """Return the learner for where the user gives none."""
    if not domain.has_continuous_class:
        return entropy_tree()
    learner = RandomForestRegressionLearner(
        n_estimators=20, max_features=0.5, min_samples_leaf=2, random_state=0,
        preprocessors=entropy_tree().preprocessors,
    )  # fmt: skip
    learner.name = "small forest"
    return learner


def fit(learner: Learner, data: Table) -> Model:
    """Orange's learners fail if all cells are missing; guess then."""
    if np.isnan(dense(data.X)).all():
        return (MeanLearner if data.domain.has_continuous_class else MajorityLearner)()(data)
    inner = learner.get_learner(data) if isinstance(learner, Fitter) else learner
    many = max(MANY_VALUES, MANY_CELLS // len(data))
    wide = [v for v in data.domain.attributes if v.is_discrete and len(v.values) > many]
    if not (wide and any(isinstance(step, Continuize) for step in inner.active_preprocessors)):
        return learner(data)
    model = learner(_with_rates(data, wide))
    model.original_domain, model.original_data = data.domain, data
    return model


def _with_rates(data: Table, wide: list[Variable]) -> Table:
    """Replace columns by how the rows with each of their values decided."""
    domain = data.domain
    decided = rated_parts(dense(data.Y).ravel(), domain.has_discrete_class)
    attributes = [v for v in domain.attributes if v not in wide]
    columns = [data.get_column(v) for v in attributes]
    for variable in wide:
        size = len(variable.values)
        codes = np.nan_to_num(data.get_column(variable), nan=size).astype(int)
        by_value, by_row = rates(codes, size + 1, decided, np.arange(len(data)))
        for i, table in enumerate(by_value.T):
            lookup = Lookup(variable, table[:-1], table[-1])
            name = f"{variable.name} (rate {i + 1})"
            attributes.append(ContinuousVariable(name, compute_value=lookup))
        columns += list(by_row.T)
    coded = Domain(attributes, domain.class_vars, domain.metas)
    return Table.from_numpy(coded, np.column_stack(columns), data.Y, data.metas, data.W)


def learner_for(reducer: Any) -> Learner:
    """Return the learner for where the user gives none. It takes what the reducer takes."""
    if not reducer._takes_numbers():
        return entropy_tree()
    learner = RandomForestLearner(
        n_estimators=30, min_samples_leaf=2, random_state=0,
        preprocessors=entropy_tree().preprocessors,
    )  # fmt: skip
    learner.name = "small forest"
    return learner


def require_learner(name: str, learner: Any) -> None:
    checks.instance(name, learner, Learner, "Orange.classification.LogisticRegressionLearner()")
