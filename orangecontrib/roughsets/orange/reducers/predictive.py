"""The Prediction search on Orange Tables, as a reducer and as a scorer for Rank."""

from collections.abc import Iterator, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

import numpy as np
from Orange.base import Learner, Model
from Orange.data import Domain, Table, Variable
from Orange.preprocess.score import Scorer

from ...core.data.several import SeveralDecisions
from ...core.data.system import DecisionSystem
from ...core.exact.relations.dominance import Dominance
from ...core.exact.relations.granulation import Granulation
from ...core.options import checks
from ...core.predictive.findings import findings_from, rank_columns
from ...core.predictive.ranking import Ranking
from ...core.predictive.settings import PredictionSettings
from ...core.predictive.shortage import textbook_settings
from ...core.predictive.table import Learn
from ...core.runtime.progress import Progress, part
from ...preparation.made.sources import as_attributes, priced_by_sources, with_made
from ...preparation.made.texts import answer_names, text_conditions
from ...preparation.order import out_of_order
from ...preparation.roles import select_with_roles, with_roles
from ...preparation.tables import attributes_named, quiet, several_of, system_of
from ...results.doubts import unheeded, unused_prices
from ...results.legend import Legend
from ...results.prediction import PredictiveReduct, predictive_reduct, textbook_reduct
from ...results.reduct import reduce
from ...stored import stored
from ..counts import one_row_a_case
from ..drift import drift_in
from ..fitting import fit, require_learner
from ..legend import legend_of
from ..words import FittedTexts
from .base import Reducer, completed, find_quietly, searched_table


@stored("predictive reducer", version=2)
@dataclass(kw_only=True, eq=False, repr=False)
class PredictiveReducer(PredictionSettings, Reducer[PredictiveReduct]):
    """Finds the columns that predict unseen rows. There may be several decisions, of any kind.

    size: how many to keep. By default, the fewest that predict about as well as any number.
    max_loss: keep the fewest for which the rows rule out a greater loss, in points of the held-out
        score (0 is guessing, 100 perfect), also of each of several decisions. With `prices` it
        keeps the cheapest such set. `size` is then the most to keep.
    keep, never: names of attributes that are always chosen, and never.
    prices: `Prices`. It then keeps the cheapest set that no dearer one clearly beats, or with a
        `budget` the best that costs no more. `size` is then the most to keep.
    granulation: its cuts, radii or bins say which values are alike, and a `Dominance` in which
        direction columns may act. By default all that is learned, as are the ranges in place of
        cuts by discernibility, which have seen the rows that are held out.
    confidence: how sure a decision about a column must be, and that `max_loss` is kept to.
    three_way: settle the clear columns of a large table on samples. False weighs all on all rows.
    groups: a column, which may be a meta. Rows with one value of it do not vouch for each other.
    time: a column by which the later rows are held out. Both default to Decision Table's.
    learner: judges the sizes for one decision, in place of the built-in models.
    n_jobs: how many cores to use; None is all.

    >>> from Orange.data import Table
    >>> found = PredictiveReducer().find(Table("heart_disease"))
    >>> found.verdicts["chest pain"], found.verdicts["fasting blood sugar > 120"]
    ('keep', 'drop')
    """

    groups: str | None = None
    time: str | None = None
    learner: Learner | None = None
    n_jobs: int | None = None

    is_exact = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self.groups = checks.name("groups", self.groups)
        self.time = checks.name("time", self.time)
        self.n_jobs = checks.jobs(self.n_jobs)
        if self.learner is not None:
            require_learner("learner", self.learner)

    def _search(self, data: Table, progress: Progress | None) -> PredictiveReduct:
        return TableSearch(data).find(self, progress)

    def _by_sources(self, domain: Domain) -> "PredictiveReducer":
        """Return the settings with what they say of a column said of all that is made from it."""
        called = answer_names(domain)
        metas = {variable.name for variable in domain.metas}  # these are never kept anyway
        never = (name for name in with_made(domain, self.never) if name not in metas)
        return replace(
            self,
            keep=[called.get(name, name) for name in as_attributes(domain, self.keep)],
            never=list(dict.fromkeys(called.get(name, name) for name in never)),
            prices=self.prices and priced_by_sources(self.prices, domain, in_answer=True),
        )

    def without_roles(self) -> "PredictiveReducer":
        own = copy(self)
        own.groups = None
        own.time = None
        return own

    def _learn_from(self, data: Table) -> Learn | None:
        if self.learner is None:
            return None
        reason = self.learner.incompatibility_reason(data.domain)
        if reason:
            raise ValueError(f"{self.learner.name} cannot learn this table. {reason} Give another.")
        return partial(_learn, deepcopy(self.learner), data)

    def _takes_numbers(self) -> bool:
        return True


@dataclass(eq=False)
class SystemSearch:
    """Prediction on one decision system. It ranks the columns once, at the first call.

    Later calls choose from that order, so their settings may differ only in `size` and `max_loss`.
    """

    system: DecisionSystem
    several: SeveralDecisions | None = None
    learn: Learn | None = None
    legend: Legend | None = None
    n_jobs: int | None = None
    _ranking: Ranking | None = None

    def find(
        self, settings: PredictionSettings, progress: Progress | None = None
    ) -> PredictiveReduct:
        system = self.system
        exact = None if self.several else textbook_settings(system, settings)
        if exact is not None:
            allowed = np.delete(np.arange(len(system.names)), system.columns(settings.never))
            reduct = reduce(system.restrict(allowed.tolist()), exact, 1, progress)
            return textbook_reduct(system, reduct)
        if self._ranking is None:
            ranked_at = 0.4 if settings.prices else 0.95
            self._ranking = rank_columns(
                system,
                settings,
                self.several,
                self.learn,
                self.n_jobs,
                part(progress, 0, ranked_at),
            )
            progress = part(progress, ranked_at, 1)
        found = findings_from(self._ranking, settings, self.n_jobs, progress)
        return predictive_reduct(found, self.legend)


class TableSearch:
    """The same on an Orange Table, whose texts are fitted once too."""

    def __init__(self, data: Table) -> None:
        self._data = one_row_a_case(data)
        self._texts: FittedTexts | None = None
        self._search: SystemSearch | None = None

    def find(self, reducer: PredictiveReducer, progress: Progress | None) -> PredictiveReduct:
        data = self._data
        if self._texts is None and text_conditions(data.domain):
            roles = reducer.groups, reducer.time
            self._texts = FittedTexts.of(data, tuple(reducer.never), part(progress, 0, 0.3), roles)
            progress = part(progress, 0.3, 1)
        settings = reducer._by_sources(data.domain)
        if self._texts is None:
            return self._find_columns(data, settings, progress)
        found = self._find_columns(self._texts.for_prediction(), settings, progress)
        return self._texts.explained(found)

    def _find_columns(
        self, data: Table, reducer: PredictiveReducer, progress: Progress | None
    ) -> PredictiveReduct:
        self._search = self._search or _system_search(data, reducer)
        found = self._search.find(reducer, progress)
        listed = [v.name for v in (*data.domain.attributes, *data.domain.metas)]
        unused = unused_prices(reducer.prices, listed) if reducer.prices else ()
        ignored = _unheeded(reducer.granulation, data) if reducer.granulation else ()
        summary = " ".join([found.summary, *drift_in(self._search.system, data, reducer.time)])
        return replace(found, summary=summary, warnings=(*unused, *ignored, *found.warnings))


def _system_search(data: Table, reducer: PredictiveReducer) -> SystemSearch:
    several = None
    learn = None
    if len(data.domain.class_vars) > 1:
        system, several = several_of(data)
    else:
        system = system_of(data, numbers=True)
        learn = reducer._learn_from(data)
    system = with_roles(system, data, reducer.groups, reducer.time)
    return SystemSearch(system, several, learn, legend_of(data.domain), reducer.n_jobs)


class RememberedSearch:
    """Searches one table again and again. Another size or allowed loss takes no new search."""

    def __init__(self, data: Table) -> None:
        self.data = data
        self._last: tuple[dict[str, Any], TableSearch] | None = None

    def find(self, reducer: PredictiveReducer, progress: Progress | None) -> PredictiveReduct:
        """Return what `find_quietly` would."""
        searched = searched_table(reducer, self.data)
        ranked_by = vars(reducer) | {"size": None, "max_loss": None}
        last = self._last
        if last is None or last[0] != ranked_by:
            last = self._last = ranked_by, TableSearch(searched)
        return cast(
            PredictiveReduct, completed(last[1].find(reducer, progress), self.data, searched)
        )


def _unheeded(granulation: Granulation, data: Table) -> Iterator[str]:
    columns = (*data.domain.variables, *data.domain.metas)
    yield from unheeded(granulation, {column.name: not column.is_discrete for column in columns})
    if isinstance(granulation, Dominance) and data.domain.class_var is not None:
        yield from out_of_order(data, granulation)


def _learn(
    learner: Learner, data: Table, train: np.ndarray, test: np.ndarray, names: Sequence[str]
) -> np.ndarray:
    known, new = (select_with_roles(data[rows], names) for rows in (train, test))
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
        named = attributes_named(data.domain, scores)
        scores = {variable.name: own for variable, own in zip(named, scores.values(), strict=True)}
        return np.array([[scores.get(v.name, np.nan) for v in data.domain.attributes]])
