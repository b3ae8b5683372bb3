"""Any learner, on the columns that a reducer finds in its training rows."""

from typing import Any

from Orange.base import Learner, Model
from Orange.data import Domain, Table
from Orange.modelling import Fitter

from ...core.options import checks
from ...core.runtime.progress import Progress, part
from ...preparation.tables import incompatibility, labelled, select, warn
from ...stored import stored
from ..door.door import by_name
from ..fitting import fit, learner_for, require_learner
from ..level import levels_in
from ..reducers.base import Reducer, find_quietly
from ..reducers.predictive import PredictiveReducer
from .base import RoughLearner


@stored("reduced learner")
class ReducedLearner(RoughLearner):
    """Finds a reduct of the rows that it is given, then fits a learner on it.

    Cross-validating this is honest; cross-validating on a table reduced beforehand is not.
    The result is the learner's own model, which finds its columns in any table by their names.

    learner: by default the one that `check_reduct` takes for this reducer.
    reducer: by default `PredictiveReducer()`.
    changes: to the learner's `fitted_parameters`, as Orange's Parameter Fitter makes them.

    >>> from Orange.classification import NaiveBayesLearner
    >>> from Orange.data import Table
    >>> model = ReducedLearner(NaiveBayesLearner())(Table("heart_disease"))
    >>> "chest pain" in model.domain, "fasting blood sugar > 120" in model.domain
    (True, False)
    """

    def __init__(
        self, learner: Learner | None = None, reducer: Reducer[Any] | None = None, **changes: int
    ) -> None:
        super().__init__()
        self.reducer = PredictiveReducer() if reducer is None else reducer
        checks.instance("reducer", self.reducer, Reducer, "RoughReducer() or PredictiveReducer()")
        learner = learner_for(self.reducer) if learner is None else learner
        require_learner("learner", learner)
        self.learner = _changed(learner, changes) if changes else learner
        self.name = f"{learner.name} on a reduct"

    @property
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        return list(self.learner.fitted_parameters)

    @property
    def params(self) -> dict[str, Any]:
        tuned = {p.name: _arguments(self.learner)[p.name] for p in self.fitted_parameters}
        return super().params | tuned

    def incompatibility_reason(self, domain: Domain) -> str | None:
        reason = incompatibility(domain, self.reducer._takes_numbers())
        return reason or self.learner.incompatibility_reason(domain)

    def _learn(self, data: Table, progress: Progress | None) -> Model:
        reduct = find_quietly(self.reducer, data, part(progress, 0, 0.8))
        warn(reduct.warnings)
        reduced = labelled(select(data, [*reduct.names, *levels_in(data.domain)]), numbers=True)
        return by_name(fit(self.learner, reduced, part(progress, 0.8, 1)))


def _arguments(learner: Learner) -> dict[str, Any]:
    """Return the arguments that make a learner again."""
    if not isinstance(learner, Fitter):
        return dict(learner.params)
    defaults = learner.get_params(Fitter.CLASSIFICATION)
    return {p.name: defaults[p.name] for p in learner.fitted_parameters} | dict(learner.kwargs)


def _changed(learner: Learner, changes: dict[str, int]) -> Learner:
    unknown = set(changes) - {parameter.name for parameter in learner.fitted_parameters}
    if unknown:
        raise ValueError(
            f"{learner.name} has no parameter {checks.listing(sorted(unknown))} to fit. "
            "Give that setting to the learner itself."
        )
    changed = type(learner)(**_arguments(learner) | changes)
    changed.name = learner.name
    changed.preprocessors = learner.preprocessors
    changed.use_default_preprocessors = learner.use_default_preprocessors
    return changed
