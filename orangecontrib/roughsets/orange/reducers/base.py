"""What all reducers have in common."""

from dataclasses import replace
from typing import Any, Generic, TypeVar, cast

from Orange.data import Table
from Orange.preprocess.preprocess import Preprocess

from ...core.runtime.progress import Progress
from ...preparation.roles import roles_aside
from ...preparation.tables import require_table, rows_without_decision, select, warn
from ...storage import recipe

Result = TypeVar("Result")


class Reducer(Preprocess, Generic[Result]):
    """It keeps nothing from the data it sees, so it can be used inside cross-validation."""

    def find(self, data: Table, progress_callback: Progress | None = None) -> Result:
        """Search for a reduct. The callback gets the share done, and may raise to cancel."""
        reduct = find_quietly(self, data, progress_callback)
        warn(reduct.warnings)
        return cast(Result, reduct)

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

    def _search(self, data: Table, progress: Progress | None) -> Result:
        raise NotImplementedError

    def _takes_numbers(self) -> bool:
        return False


def find_quietly(reducer: Reducer[Any], data: Table, progress: Progress | None = None) -> Any:
    """Search without issuing the warnings, which is not safe across threads."""
    require_table(data)
    reduct = reducer._search(roles_aside(data), progress)
    return replace(reduct, warnings=(*rows_without_decision(data), *reduct.warnings))
