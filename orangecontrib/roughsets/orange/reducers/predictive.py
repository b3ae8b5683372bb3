"""The Prediction search on Orange Tables, as a reducer and as a scorer for Rank."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from Orange.base import Learner, Model
from Orange.data import Table, Variable
from Orange.preprocess.score import Scorer

from ...core.options import checks
from ...core.predictive.search import PredictionSettings, choose
from ...core.results.doubts import unused_prices
from ...core.results.prediction import PredictiveReduct, conclude
from ...core.runtime.progress import Progress, Watch
from ...preparation.roles import with_roles
from ...preparation.tables import quiet, select, system_of
from ...stored import stored
from ..fitting import fit, require_learner
from .base import Reducer, find_quietly


@stored("predictive reducer")
@dataclass(kw_only=True, eq=False, repr=False)
class PredictiveReducer(PredictionSettings, Reducer[PredictiveReduct]):
    """Finds the columns that predict unseen rows. The decision may be a class or a number.

    size: how many to keep. By default, the fewest that predict about as well as any number.
    keep, never: names of attributes that are always chosen, and never.
    prices: `Prices`. It then keeps the cheapest set that predicts about as well as any, or with a
        `budget` the best that costs no more. `size` is then the most to keep.
    groups: a column, which may be a meta. Rows with one value of it do not vouch for each other.
    time: a column by which the later rows are held out. Both default to Decision Table's.
    learner: judges the sizes, in place of the built-in trees, neighbors and regression.
    n_jobs: how many cores to use; None is all.

    >>> from Orange.data import Table
    >>> found = PredictiveReducer().find(Table("iris"))
    >>> found.names[0], found.verdicts["sepal length"]
    ('petal width', 'replaceable')
    """

    groups: str | None = None
    time: str | None = None
    learner: Learner | None = None
    n_jobs: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.groups, self.time = checks.name("groups", self.groups), checks.name("time", self.time)
        self.n_jobs = checks.jobs(self.n_jobs)
        if self.learner is not None:
            require_learner("learner", self.learner)

    def _search(self, data: Table, progress: Progress | None) -> PredictiveReduct:
        system = with_roles(system_of(data, numbers=True), data, self.groups, self.time)
        watch, learn = Watch(progress), None
        if (learner := self.learner) is not None:
            if reason := learner.incompatibility_reason(data.domain):
                raise ValueError(f"{learner.name} cannot learn this table. {reason} Give another.")
            learn = partial(_learn, deepcopy(learner), data)
        found = conclude(system, *choose(system, self, learn, self.n_jobs, watch))
        listed = [v.name for v in (*data.domain.attributes, *data.domain.metas)]
        unused = unused_prices(self.prices, listed) if self.prices else ()
        return replace(found, warnings=(*unused, *found.warnings))

    def _takes_numbers(self) -> bool:
        return True


def _learn(
    learner: Learner, data: Table, train: np.ndarray, test: np.ndarray, names: Sequence[str]
) -> np.ndarray:
    known, new = (select(data[rows], names, metas=False) for rows in (train, test))
    with quiet():
        wanted = Model.Probs if data.domain.has_discrete_class else Model.Value
        return np.asarray(fit(learner, known)(new, wanted))


@stored("prediction scorer")
class PredictionScorer(Scorer):
    """Gives Orange's Rank the order of a `PredictiveReducer`: from 1 for the first down to 0.

    >>> from Orange.data import Table
    >>> PredictionScorer()(Table("iris"), "petal width")
    1.0
    """

    name = "Prediction"
    class_type = feature_type = Variable
    supports_sparse_data = True

    def __init__(self, reducer: PredictiveReducer | None = None) -> None:
        self.reducer = reducer

    def __call__(self, data: Table, feature: Any = None) -> Any:
        """A column is scored beside all the others, also where only one is asked for."""
        scores = self.score_data(data)[0]
        return scores if feature is None else float(scores[data.domain.index(feature)])

    def score_data(self, data: Table, feature: Any = None) -> np.ndarray:
        order = find_quietly(self.reducer or PredictiveReducer(), data).order
        scores = dict(zip(order, np.linspace(1, 0, len(order)), strict=True))
        return np.array([[scores.get(v.name, np.nan) for v in data.domain.attributes]])
