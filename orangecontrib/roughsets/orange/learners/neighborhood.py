"""The neighborhood classifier for Orange Tables."""

from dataclasses import replace
from typing import Any

import numpy as np
from Orange.data import Domain, Table

from ...core.data.system import DecisionSystem, dense
from ...core.exact.relations.dominance import Dominance
from ...core.exact.relations.granulation import Granulation
from ...core.models.neighbors.learned import LearnedNeighborhoods
from ...core.models.neighbors.radius import Neighborhoods
from ...core.options import checks
from ...core.runtime.progress import Progress, Watch, part
from ...preparation.order import out_of_order
from ...preparation.roles import select_with_roles, with_roles
from ...preparation.tables import incompatibility, select, system_of, warn
from ...results.doubts import misfits
from ...stored import stored
from ..reducers.base import Reducer
from ..reducers.predictive import PredictiveReducer
from .base import ClassOrNumberModel, RoughLearner, RoughModel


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
class LearnedModel(ClassOrNumberModel):
    """Every training row votes, with a weight that falls with distance. `found` is the reduct."""

    def __init__(
        self,
        domain: Domain,
        system: DecisionSystem,
        found: Any,
        neighborhoods: LearnedNeighborhoods,
    ) -> None:
        super().__init__(domain, system)
        self.found = found
        self._neighborhoods = neighborhoods

    def _outputs(self, values: np.ndarray) -> np.ndarray:
        return self._neighborhoods.predict(values)

    def witnesses(self, data: Table, count: int = 5) -> tuple[np.ndarray, np.ndarray]:
        """Return two arrays of rows x `count`: the training rows with the most weight, and that.

        The first holds positions in the training table, the second shares of the whole vote.
        """
        values = dense(self.data_to_model_domain(data).X)
        return self._neighborhoods.nearest(values, checks.whole("count", count, 1))


@stored("neighborhood learner")
class NeighborhoodLearner(RoughLearner):
    """Gives a row the decision of the training rows that are like it.

    granulation: one with a radius, bins or an order gives the classical classifier: most of the
        neighbors decide or, if there are none, the nearest rows.
    learned: each attribute gets its own radius, nearer rows weigh more, and the decision may be a
        number. By default so, unless the call names an exact setting: a granulation that is not
        a learned one, or a `RoughReducer` as preprocessor. The values in each range that the
        granulation sets are alike.
    reducer: chooses the attributes. Learned neighborhoods default to `PredictiveReducer()`, and
        the classical ones to all attributes.
    size: how many attributes that default `PredictiveReducer` keeps.

    >>> from Orange.data import Table
    >>> iris = Table("iris")
    >>> NeighborhoodLearner()(iris)(iris[:2])
    array([0., 0.])
    """

    def __init__(
        self,
        *,
        granulation: Granulation | None = None,
        learned: bool | None = None,
        reducer: Reducer[Any] | None = None,
        size: int | None = None,
        preprocessors: Any = None,
    ) -> None:
        super().__init__(preprocessors)
        if granulation is not None:
            checks.instance("granulation", granulation, Granulation, "Granulation(radius=0.5)")
        if reducer is not None:
            checks.instance("reducer", reducer, Reducer, "PredictiveReducer() or RoughReducer()")
        if learned is None:
            searches = [step for step in self.preprocessors if isinstance(step, Reducer)]
            has_exact_step = any(search.is_exact for search in searches)
            learned = not has_exact_step if granulation is None else granulation.learned
        self.granulation = granulation
        self.learned = checks.flag("learned", learned)
        self.reducer = reducer
        self.size = None if size is None else checks.whole("size", size, 1)
        if self.learned and isinstance(granulation, Dominance):
            raise ValueError("Learned neighborhoods cannot obey an order. Leave out learned=True.")
        if size is not None and not self._is_sized:
            raise ValueError(
                "size is for learned neighborhoods under Prediction. Leave it out, or leave out "
                "the granulation and the RoughReducer."
            )

    @property
    def _is_sized(self) -> bool:
        return self.learned and (self.reducer is None or not self.reducer.is_exact)

    @property
    def fitted_parameters(self) -> list[Any]:
        if not self._is_sized:
            return []
        return [self.FittedParameter("size", "Number of attributes", int, 1, 30)]

    def incompatibility_reason(self, domain: Domain) -> str | None:
        takes_numbers = self.learned and (self.reducer is None or self.reducer._takes_numbers())
        return incompatibility(domain, numbers=takes_numbers)

    def _learn(self, data: Table, progress: Progress | None) -> RoughModel:
        return self._learned(data, progress) if self.learned else self._classical(data, progress)

    def _learned(self, data: Table, progress: Progress | None) -> LearnedModel:
        reducer: Any = self.reducer or PredictiveReducer(granulation=self.granulation)
        granulation = self.granulation
        if not reducer.is_exact:
            granulation = granulation or reducer.granulation
            reducer = replace(reducer, size=self.size or reducer.size)
        found = reducer.find(data, part(progress, 0, 0.9))
        system = with_roles(system_of(data, numbers=True), data, reducer.groups, reducer.time)
        system = system.restrict(system.columns(found.names))
        neighborhoods = LearnedNeighborhoods.of(
            system,
            progress=part(progress, 0.9, 1),
            granulation=granulation,
        )
        return LearnedModel(select(data[:0], found.names).domain, system, found, neighborhoods)

    def _classical(self, data: Table, progress: Progress | None) -> NeighborhoodModel:
        if self.reducer is not None:
            data = select_with_roles(data, self.reducer.find(data, part(progress, 0, 0.9)).names)
        system = system_of(data)
        granulation = self.granulation or Granulation()
        may_lack_columns = self.preprocessors or self.reducer
        if isinstance(granulation, Dominance) and may_lack_columns:
            granulation = granulation._among(system.names)
        warn([*out_of_order(data, granulation), *misfits(system, granulation)])
        neighborhoods = Neighborhoods.of(system, granulation, Watch(part(progress, 0.9, 1)))
        return NeighborhoodModel(data.domain, neighborhoods)
