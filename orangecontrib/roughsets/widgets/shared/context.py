"""Saves choices about columns, per table."""

import hashlib
from typing import Any

from Orange.data import Domain
from orangewidget.settings import Context, ContextHandler


class ColumnContextHandler(ContextHandler):
    """For settings that are lists of column names, or dicts by column name.

    Choices apply to the table they were made for, and to any other that has all the columns they
    name. A digest stands for the table, so that 20,000 names do not end up in the workflow.
    """

    def __init__(self, *naming: str) -> None:
        super().__init__()
        self._naming = naming

    def open_context(self, widget: Any, domain: Domain) -> None:
        variables = (*domain.variables, *domain.metas)
        listed = repr([(v.name, v.is_continuous, v.is_discrete) for v in variables])
        digest = hashlib.sha256(listed.encode()).hexdigest()
        super().open_context(widget, {variable.name for variable in variables}, digest)

    def new_context(self, _names: set[str], digest: str) -> Context:
        return Context(digest=digest)

    def match(self, context: Context, names: set[str], digest: str) -> float:
        if context.digest == digest:
            return float(self.PERFECT_MATCH)
        named = {name for setting in self._naming for name in context.values.get(setting, ())}
        return 0.5 if named and named <= names else float(self.NO_MATCH)
