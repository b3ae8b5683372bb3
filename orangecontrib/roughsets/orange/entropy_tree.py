"""The tree that judges an exact reduct, or votes on one, where the user gives no learner."""

from typing import Any

import numpy as np
from Orange.base import Learner, Model
from Orange.classification import SklTreeLearner
from Orange.data import ContinuousVariable, Domain, Table, Variable
from Orange.preprocess.preprocess import Preprocess
from Orange.preprocess.transformation import Transformation
from Orange.regression import RandomForestRegressionLearner

from ..core.data.system import dense
from ..stored import stored

#: scikit-learn's trees read single precision, and split no values that are closer than this.
_FINEST = 1e-7
_GREATEST = 1e30


@stored("rank transformation")
class Rank(Transformation):
    """A value's place among the training values."""

    def __init__(self, variable: Variable, known: np.ndarray) -> None:
        super().__init__(variable)
        self.known = known

    def transform(self, c: np.ndarray) -> np.ndarray:
        unit = np.abs(self.known).max()  # or the slopes could overflow
        ranks = np.interp(c / unit, self.known / unit, np.arange(len(self.known)))
        return np.where(np.isnan(c), np.nan, ranks)

    def __eq__(self, other: object) -> bool:
        same = isinstance(other, Rank) and np.array_equal(self.known, other.known)
        return same and super().__eq__(other)

    def __hash__(self) -> int:
        return hash((super().__hash__(), len(self.known)))


@stored("legible preprocessor")
class Legible(Preprocess):
    """Replaces by its ranks a column too fine or too large for a tree, which minds only order."""

    def __call__(self, data: Table) -> Table:
        domain = data.domain
        values = dense(data.X)
        attributes = tuple(
            _legible(variable, values[:, i]) if variable.is_continuous else variable
            for i, variable in enumerate(domain.attributes)
        )
        if attributes == domain.attributes:
            return data
        return data.transform(Domain(attributes, domain.class_vars, domain.metas))


def _legible(variable: Variable, values: np.ndarray) -> Variable:
    known = np.unique(values[~np.isnan(values)])
    if np.abs(known).max(initial=0) < _GREATEST:
        splits = np.count_nonzero(np.diff(known.astype(np.float32)) > _FINEST)
        if splits >= min(len(known) // 2, 100):
            return variable
    return ContinuousVariable(variable.name, compute_value=Rank(variable, known))


def entropy_tree(random_state: int | None = 0) -> Learner:
    """Return the learner that stands in for C4.5."""
    steps = [Legible(), *SklTreeLearner.preprocessors]
    learner = SklTreeLearner(criterion="entropy", random_state=random_state, preprocessors=steps)
    learner.name = "entropy tree"
    return learner


@stored("tree or forest")
class TreeOrForest(Learner):
    """The entropy tree for classes, and a small forest for a number, where a tree errs much."""

    name = "tree or small forest"

    def incompatibility_reason(self, domain: Domain) -> str | None:
        return None if domain.class_var else "It needs one target column."

    def __call__(self, data: Table, progress_callback: Any = None) -> Model:
        return self.get_learner(data)(data)

    @staticmethod
    def get_learner(data: Table) -> Learner:
        if data.domain.has_discrete_class:
            return entropy_tree()
        return RandomForestRegressionLearner(
            n_estimators=20,
            max_features=0.5,
            min_samples_leaf=2,
            random_state=0,
            preprocessors=entropy_tree().preprocessors,
        )
