"""What all reducers have in common."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, Generic, TypeVar, cast

from Orange.data import Table
from Orange.preprocess.preprocess import Preprocess

from ...core.leaks.finding import Leak
from ...core.runtime.progress import Progress, part
from ...preparation.made.sources import sources_behind
from ...preparation.roles import roles_aside
from ...preparation.tables import (
    attributes_named,
    require_table,
    rows_without_decision,
    select,
    set_aside,
    warn,
)
from ...results.leaks import leak_question
from ...results.sources import sources_sentence
from ...storage import recipe
from ..leaks import leaks_in
from ..level import levels_in

Result = TypeVar("Result")


class Reducer(Preprocess, Generic[Result]):
    """It keeps nothing from the data it sees, so it can be used inside cross-validation."""

    #: Attributes that it never sees, since the user has called them leaks.
    set_aside: tuple[str, ...] = ()
    #: What a reducer may be told, and whoever validates it must heed.
    measure: Any = None
    keep: Any = ()
    never: Any = ()
    groups: str | None = None
    time: str | None = None
    n_jobs: int | None = None
    #: Whether it goes by the training rows alone. If not, it holds rows out by itself.
    is_exact = True

    def find(self, data: Table, progress_callback: Progress | None = None) -> Result:
        """Search for a reduct. The callback gets the share done, and may raise to cancel."""
        reduct = find_quietly(self, data, progress_callback)
        leaks = self.leaks(data, reduct.names, part(progress_callback, 1, 1))
        if leaks:
            question = leak_question(leaks)
            summary = f"{question} {reduct.summary}"
            reduct = replace(reduct, summary=summary, warnings=(question, *reduct.warnings))
        warn(reduct.warnings)
        return cast(Result, reduct)

    def leaks(
        self, data: Table, used: Collection[str] | None, progress: Progress | None = None
    ) -> tuple[Leak, ...]:
        """Return the columns to ask about. Those that the user has marked are not among them."""
        return leaks_in(data, used, progress, keep=self.keep, never=(*self.never, *self.set_aside))

    def __call__(self, data: Table) -> Table:
        """Return the same rows, class and metas with only the reduct's attributes.

        If any went, the table is marked as reduced, so that it is not cross-validated by mistake.
        """
        reduct = find_quietly(self, data)
        warn(reduct.warnings)
        data = roles_aside(data)
        reduced = select(data, reduct.names)
        if len(reduct.names) == len(data.domain.attributes):
            return reduced
        return recipe.marked_as_reduced(reduced)

    def without_roles(self) -> "Reducer[Result]":
        """Return the reducer so that it takes the Group and the Time from a table's recipe."""
        return self

    def _search(self, data: Table, progress: Progress | None) -> Result:
        raise NotImplementedError

    def _takes_numbers(self) -> bool:
        return False


def find_quietly(reducer: Reducer[Any], data: Table, progress: Progress | None = None) -> Any:
    """Search without issuing the warnings, which is not safe across threads."""
    searched = searched_table(reducer, data)
    return completed(reducer._search(searched, progress), data, searched)


def searched_table(reducer: Reducer[Any], data: Table) -> Table:
    """Return the table with only those attributes that the reducer may see."""
    require_table(data)
    return set_aside(roles_aside(data), (*reducer.set_aside, *levels_in(data.domain)))


def completed(reduct: Any, data: Table, searched: Table) -> Any:
    """Add what every result says about the table: its own columns, and the rows left out."""
    reduct = _with_sources(reduct, searched)
    return replace(reduct, warnings=(*rows_without_decision(data), *reduct.warnings))


def _with_sources(reduct: Any, data: Table) -> Any:
    """Say which of the file's own columns are needed, where columns were made from them."""
    domain = data.domain
    sources, offered = (
        sources_behind(domain, [variable.name for variable in attributes_named(domain, names)])
        for names in (reduct.names, reduct.order)
    )
    reduct = replace(reduct, sources=sources)
    if set(offered) == set(reduct.order) or reduct.predicts is False:
        return reduct
    carried = recipe.read(data)[0]
    needed = {*sources, carried.time, carried.groups}
    spare = [name for name in offered if name not in needed]
    return replace(reduct, summary=f"{reduct.summary} {sources_sentence(sources, spare)}")
