"""The learner that judges Prediction's columns where the user gives none."""

from typing import Any

import numpy as np
from Orange.data import Domain, Table

from ...core.data.system import DecisionSystem, dense
from ...core.models.blend import Blend, fit_blend
from ...core.runtime.progress import Progress
from ...preparation.tables import incompatibility, system_of
from ...stored import stored
from .base import RoughLearner, RoughModel


@stored("blend model")
class BlendModel(RoughModel):
    def __init__(self, domain: Domain, system: DecisionSystem, blend: Blend) -> None:
        super().__init__(domain, system)
        self._blend = blend

    def predict(self, X: Any) -> Any:
        if self.domain.has_discrete_class:
            return super().predict(X)
        return self._blend.predict(dense(X))[:, 0]

    def _classify(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shares = self._blend.predict(values)
        return shares.argmax(axis=1), shares / shares.sum(axis=1, keepdims=True)


@stored("blend learner")
class BlendLearner(RoughLearner):
    """Averages the points of each column's ranges with a small forest. It takes numbers too."""

    name = "points and trees"

    def incompatibility_reason(self, domain: Domain) -> str | None:
        return incompatibility(domain, numbers=True)

    def _learn(self, data: Table, progress: Progress | None) -> BlendModel:
        system = system_of(data, numbers=True)
        return BlendModel(data.domain, system, fit_blend(system, progress))
