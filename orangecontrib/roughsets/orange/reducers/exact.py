"""The exact reducer and the approximations, on Orange Tables."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from Orange.data import Table

from ...core.exact.measures.approximations import Regions, regions
from ...core.exact.measures.unions import Unions, unions
from ...core.exact.relations.dominance import Dominance
from ...core.exact.relations.granulation import Granulation
from ...core.exact.search.papers import PAPERS
from ...core.exact.search.settings import Settings
from ...core.options import checks
from ...core.options.settings import declared
from ...core.predictive.learned_granulation import resolved
from ...core.runtime.progress import Progress, Watch, part
from ...preparation.order import out_of_order
from ...preparation.tables import system_of, warn
from ...results.doubts import misfits
from ...results.reduct import Reduct, reduce
from ...stored import stored
from .base import Reducer


@stored("rough reducer", version=2)
@dataclass(kw_only=True, eq=False, repr=False)
class RoughReducer(Settings, Reducer[Reduct]):
    """Finds a reduct: a few attributes that tell the classes apart as well as all of them do.

    measure: what "as well" means.
    granulation: which rows count as alike.
    tolerance: the share of the full table's value that may be given up.
    max_attributes: keep only this many of the first attributes.
    max_rows: search a sample of this many rows, and check the result on other rows.
    keep: names of attributes that the search starts from and never drops.
    prune: drop attributes that later ones made unnecessary.
    per_class: let each class vote for the next attribute.
    three_way: stop evaluating candidates that gain at most `reject_below` times the best gain.
    sampled_rounds: in each round, drop the candidates that clearly trail on samples of the rows.
        The reduct's values and its goal are still those of all rows.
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
        return cls(**PAPERS[checks.choice("name", name, PAPERS)] | changes)

    def _search(self, data: Table, progress: Progress | None) -> Reduct:
        system = system_of(data, self._takes_numbers())
        found = reduce(system, settings_of(self), self.n_jobs, progress)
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
    checks.instance("granulation", granulation, Granulation, "Granulation(radius=0.5)")
    granulation = resolved(granulation, system, part(progress, 0, 0))
    names = system.names if attributes is None else checks.names("attributes", attributes)
    columns = system.columns(names)
    watch = Watch(progress)
    classes = data.domain.class_var.values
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
