"""Attribute reduction of Orange Tables."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar, cast

from Orange.base import Learner, Model
from Orange.data import Domain, Table
from Orange.preprocess.preprocess import Preprocess

from ..core import checks
from ..core.measures.approximations import Regions, regions
from ..core.measures.unions import Unions, unions
from ..core.progress import Progress, Watch, part
from ..core.relations.dominance import Dominance
from ..core.relations.granulation import Granulation
from ..core.report.doubts import misfits
from ..core.report.reduct import Reduct, reduce
from ..core.search.papers import PAPERS
from ..core.search.settings import Settings
from ..core.settings import declared
from .fitting import fit
from .matching import by_name
from .order import out_of_order
from .roles import with_roles
from .tables import incompatibility, labelled, rows_without_decision, select, system_of, warn

Result = TypeVar("Result")


class Reducer(Preprocess, Generic[Result]):
    """It keeps nothing from the data it sees, so it can be used inside cross-validation."""

    def find(self, data: Table, progress_callback: Progress | None = None) -> Result:
        """Search for a reduct. The callback gets the share done, and may raise to cancel."""
        reduct = find_quietly(self, data, progress_callback)
        warn(reduct.warnings)
        return cast(Result, reduct)

    def __call__(self, data: Table) -> Table:
        """Return the same rows, class and metas with only the reduct's attributes."""
        reduct = find_quietly(self, data)
        warn(reduct.warnings)
        return select(data, reduct.names)

    def _search(self, data: Table, progress: Progress | None) -> Result:
        raise NotImplementedError

    def _takes_numbers(self) -> bool:
        return False


@dataclass(kw_only=True, eq=False, repr=False)
class RoughReducer(Settings, Reducer[Reduct]):
    """Finds a reduct: a few attributes that tell the classes apart as well as all of them do.

    measure: what "as well" means.
    granulation: which rows count as alike.
    tolerance: the share of the full table's value that may be given up.
    max_attributes: keep only so many of the first attributes.
    max_rows: search a sample of so many rows, and check the result on other rows.
    keep: names of attributes that the search starts from and never drops.
    prune: drop attributes that later ones made unnecessary.
    per_class: let each class vote for the next attribute.
    three_way: stop evaluating candidates that gain at most `reject_below` times the best gain.
    tune: choose the radius and the length by validation on the given rows.
    n_jobs: how many cores to use; None is all.

    >>> from Orange.data import Table
    >>> RoughReducer().find(Table("zoo")).names
    ('milk', 'legs', 'aquatic', 'toothed', 'eggs')
    """

    n_jobs: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.n_jobs = checks.jobs(self.n_jobs)

    @classmethod
    def from_paper(cls, name: str, **changes: Any) -> "RoughReducer":
        """Return the reducer of "wang", "li", "xiong" or "jiang", with that paper's settings.

        >>> RoughReducer.from_paper("jiang").three_way
        True
        """
        return cls(**PAPERS[checks.choice("name", name, PAPERS)].settings | changes)

    def _search(self, data: Table, progress: Progress | None) -> Reduct:
        system, settings = system_of(data, self._takes_numbers()), settings_of(self)
        system = with_roles(system, data) if settings.tune else system
        found = reduce(system, settings, self.n_jobs, progress)
        return replace(found, warnings=(*out_of_order(data, self.granulation), *found.warnings))

    def _takes_numbers(self) -> bool:
        return self.measure._takes_numbers


def settings_of(reducer: RoughReducer | None) -> Settings:
    if reducer is None:
        return Settings()
    checks.instance("reducer", reducer, RoughReducer, "RoughReducer()")
    return Settings(**{name: getattr(reducer, name) for name in declared(Settings)})


def reducer_of(settings: Settings) -> RoughReducer:
    return RoughReducer(**{name: getattr(settings, name) for name in declared(Settings)})


def find_quietly(
    reducer: Reducer[Any] | None, data: Table, progress: Progress | None = None
) -> Any:
    """Search without issuing the warnings, which is not safe across threads."""
    reduct = (reducer or RoughReducer())._search(data, progress)
    return replace(reduct, warnings=(*rows_without_decision(data), *reduct.warnings))


def approximate(
    data: Table,
    *,
    granulation: Granulation = Granulation(),
    attributes: Iterable[str] | None = None,
    beta: float = 1.0,
) -> Any:
    """Return the rows that the attributes (default: all) place in each class with precision beta.

    The result is `Regions`, or under `Dominance` the `Unions` of at least and at most a class.

    >>> from Orange.data import Table
    >>> int(approximate(Table("iris")).lower("Iris-setosa").sum())
    50
    """
    found = approximate_quietly(data, granulation, attributes, beta)
    warn(found.warnings)
    return found


def approximate_quietly(
    data: Table,
    granulation: Granulation,
    attributes: Iterable[str] | None,
    beta: float,
    progress: Progress | None = None,
) -> Regions | Unions:
    system = system_of(data)
    names = system.names if attributes is None else checks.names("attributes", attributes)
    columns, watch, classes = system.columns(names), Watch(progress), data.domain.class_var.values
    if not isinstance(granulation, Dominance):
        found: Regions | Unions = regions(
            system, granulation, columns, beta, watch, n_rows=len(data), classes=classes
        )
    elif beta == 1:
        found = unions(system, granulation, columns, watch, n_rows=len(data), classes=classes)
    else:
        raise ValueError("An order takes no beta. Allow exceptions by Dominance(consistency=0.05).")
    return replace(
        found, warnings=(*out_of_order(data, granulation), *misfits(system, granulation))
    )


def require_learner(name: str, learner: Any) -> None:
    checks.instance(name, learner, Learner, "Orange.classification.LogisticRegressionLearner()")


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
        reduct = find_quietly(self.reducer, data, part(progress_callback, 0, 0.8))
        warn(reduct.warnings)
        model = by_name(fit(self.learner, labelled(select(data, reduct.names), numbers=True)))
        model.original_domain, model.original_data, model.name = data.domain, data, self.name
        return model
