"""Any learner, on the columns that a reducer finds in its training rows."""

from typing import Any

from Orange.base import Learner, Model
from Orange.data import Domain, Table

from ...core.options import checks
from ...core.runtime.progress import Progress, part
from ...preparation.matching import by_name
from ...preparation.tables import (
    incompatibility,
    labelled,
    select,
    warn,
)
from ...stored import stored
from ..fitting import fit, require_learner
from ..reducers.base import Reducer, find_quietly
from ..reducers.exact import RoughReducer


@stored("reduced learner")
class ReducedLearner(Learner):
    """Finds a reduct of the rows that it is given, then fits a learner on it.

    Cross-validating this is honest; cross-validating on a table reduced beforehand is not.
    The result is the learner's own model, which finds its columns in any table by their names.

    >>> from Orange.classification import NaiveBayesLearner
    >>> from Orange.data import Table
    >>> model = ReducedLearner(NaiveBayesLearner())(Table("zoo"))
    >>> len(model.domain.attributes)
    5
    """

    def __init__(self, learner: Learner, reducer: Reducer[Any] | None = None) -> None:
        super().__init__()
        require_learner("learner", learner)
        if reducer is not None:
            checks.instance("reducer", reducer, Reducer, "RoughReducer() or PredictiveReducer()")
        self.learner = learner
        self.reducer = reducer
        self.name = f"{learner.name} on a reduct"

    def incompatibility_reason(self, domain: Domain) -> str | None:
        numbers = (self.reducer or RoughReducer())._takes_numbers()
        return incompatibility(domain, numbers) or self.learner.incompatibility_reason(domain)

    def __call__(self, data: Table, progress_callback: Progress | None = None) -> Model:
        reduct = find_quietly(self.reducer or RoughReducer(), data, part(progress_callback, 0, 0.8))
        warn(reduct.warnings)
        model = by_name(fit(self.learner, labelled(select(data, reduct.names), numbers=True)))
        model.original_domain, model.original_data, model.name = data.domain, data, self.name
        return model
