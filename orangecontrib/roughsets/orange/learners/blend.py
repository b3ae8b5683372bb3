"""The learner that judges Prediction's columns where the user gives none."""

import numpy as np
from Orange.data import Domain, Table

from ...core.data.system import DecisionSystem
from ...core.models.blend import Blend, fit_blend
from ...core.runtime.progress import Progress
from ...preparation.tables import incompatibility, system_of
from ...stored import stored
from .base import ClassOrNumberModel, RoughLearner


@stored("blend model")
class BlendModel(ClassOrNumberModel):
    def __init__(self, domain: Domain, system: DecisionSystem, blend: Blend) -> None:
        super().__init__(domain, system)
        self._blend = blend

    def _outputs(self, values: np.ndarray) -> np.ndarray:
        outputs = self._blend.predict(values)
        if self.domain.has_discrete_class:  # the trees' shares are in single precision
            outputs /= outputs.sum(axis=1, keepdims=True)
        return outputs


@stored("blend learner")
class BlendLearner(RoughLearner):
    """Averages the points of each column's ranges with a small forest. It takes numbers too."""

    name = "points and trees"

    def incompatibility_reason(self, domain: Domain) -> str | None:
        return incompatibility(domain, numbers=True)

    def _learn(self, data: Table, progress: Progress | None) -> BlendModel:
        system = system_of(data, numbers=True)
        return BlendModel(data.domain, system, fit_blend(system, progress))
