"""The neighborhood classifier for Orange Tables."""

from typing import Any

import numpy as np
from Orange.data import Domain, Table

from ...core.data.system import DecisionSystem, dense
from ...core.exact.relations.dominance import Dominance
from ...core.exact.relations.granulation import Granulation
from ...core.models.neighbors.learned import LearnedNeighborhoods
from ...core.models.neighbors.radius import Neighborhoods
from ...core.options import checks
from ...core.results.doubts import misfits
from ...core.results.prediction import PredictiveReduct
from ...core.runtime.progress import Progress, Watch, part
from ...preparation.order import out_of_order
from ...preparation.roles import with_roles
from ...preparation.tables import incompatibility, select, system_of, warn
from ...stored import stored
from ..reducers.predictive import PredictiveReducer
from .base import RoughLearner, RoughModel


@stored("neighborhood model")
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


@stored("learned model")
class LearnedModel(RoughModel):
    """Every training row votes, with a say that falls with its distance. `found` is the search."""

    def __init__(
        self, domain: Domain, system: DecisionSystem, found: PredictiveReduct,
        neighborhoods: LearnedNeighborhoods,
    ) -> None:  # fmt: skip
        super().__init__(domain, system)
        self.found, self._neighborhoods = found, neighborhoods

    def predict(self, X: Any) -> Any:
        if self.domain.has_discrete_class:
            return super().predict(X)
        return self._neighborhoods.predict(dense(X))[:, 0]

    def _classify(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shares = self._neighborhoods.predict(values)
        return shares.argmax(axis=1), shares

    def witnesses(self, data: Table, count: int = 5) -> tuple[np.ndarray, np.ndarray]:
        """Return two arrays of rows x `count`: the training rows with the most say, and that say.

        The first holds positions in the training table, the second shares of the whole vote.
        """
        values = dense(self.data_to_model_domain(data).X)
        return self._neighborhoods.witnesses(values, checks.whole("count", count, 1))


@stored("neighborhood learner")
class NeighborhoodLearner(RoughLearner):
    """Gives a row the class of most of its neighbors or, if it has none, of the nearest rows.

    learned: choose the attributes and a radius for each, as `PredictiveReducer` does, in place of
        the `granulation`. The decision may then be a number.

    >>> from Orange.data import Table
    >>> iris = Table("iris")
    >>> NeighborhoodLearner()(iris)(iris[:2])
    array([0., 0.])
    """

    learned = False  # for those that were saved without it

    def __init__(
        self, *, granulation: Granulation = Granulation(), learned: bool = False,
        preprocessors: Any = None,
    ) -> None:  # fmt: skip
        super().__init__(preprocessors)
        checks.instance("granulation", granulation, Granulation, "Granulation(radius=0.5)")
        self.granulation, self.learned = granulation, checks.flag("learned", learned)

    def incompatibility_reason(self, domain: Domain) -> str | None:
        return incompatibility(domain, numbers=self.learned)

    def _learn(self, data: Table, progress: Progress | None) -> RoughModel:
        if self.learned:
            found = PredictiveReducer().find(data, part(progress, 0, 0.9))
            system = with_roles(system_of(data, numbers=True), data)
            system = system.restrict(system.columns(found.names))
            neighborhoods = LearnedNeighborhoods.of(system, progress=part(progress, 0.9, 1))
            return LearnedModel(select(data[:0], found.names).domain, system, found, neighborhoods)
        system, granulation = system_of(data), self.granulation
        if isinstance(granulation, Dominance) and self.preprocessors:  # they may drop columns
            granulation = granulation._among(system.names)
        warn([*out_of_order(data, granulation), *misfits(system, granulation)])
        return NeighborhoodModel(data.domain, Neighborhoods.of(system, granulation))
