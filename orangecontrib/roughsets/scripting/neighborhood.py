"""The neighborhood classifier for Orange Tables."""

from typing import Any

import numpy as np
from Orange.data import Domain, Table

from ..core import checks
from ..core.models.neighborhood import Neighborhoods
from ..core.progress import Progress, Watch
from ..core.relations.granulation import Granulation
from ..core.report.doubts import misfits
from ..core.system import dense
from .models import RoughLearner, RoughModel
from .tables import system_of, warn


class NeighborhoodModel(RoughModel):
    def __init__(self, domain: Domain, neighborhoods: Neighborhoods) -> None:
        super().__init__(domain, neighborhoods.system)
        self._neighborhoods = neighborhoods

    def _classify(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._neighborhoods.classify(values, Watch())[:2]

    def lonely_share(self, progress_callback: Progress | None = None) -> float:
        """Return the share of the training rows that would have no neighbor if they were new."""
        return self._neighborhoods.lonely_share(Watch(progress_callback))

    def without_neighbors(self, data: Table) -> np.ndarray:
        """Return which rows have no neighbor among the training rows."""
        values = dense(self.data_to_model_domain(data).X)
        return self._neighborhoods.classify(values, Watch()).lonely


class NeighborhoodLearner(RoughLearner):
    """Gives a row the class of most of its neighbors or, if it has none, of the nearest rows.

    >>> from Orange.data import Table
    >>> iris = Table("iris")
    >>> NeighborhoodLearner()(iris)(iris[:2])
    array([0., 0.])
    """

    def __init__(
        self, *, granulation: Granulation = Granulation(), preprocessors: Any = None
    ) -> None:
        super().__init__(preprocessors)
        checks.instance("granulation", granulation, Granulation, "Granulation(radius=0.5)")
        self.granulation = granulation

    def _learn(self, data: Table, progress: Progress | None) -> NeighborhoodModel:
        system = system_of(data)
        warn(misfits(system, self.granulation))
        return NeighborhoodModel(data.domain, Neighborhoods.of(system, self.granulation))
