"""Saves choices about columns, per table."""

import hashlib
import zlib
from typing import Any

from Orange.data import Domain
from orangewidget.settings import Context, ContextHandler

#: The most hashes of column names that are kept for a table.
_SKETCH = 64


class ColumnContextHandler(ContextHandler):
    """Choices apply to the table they were made for, also after columns were added or removed.

    A widget must ignore choices about columns that it lacks. So that 20,000 names do not end up in
    the workflow, a table is known by a digest, and by the smallest hashes of its columns' names.
    """

    def open_context(self, widget: Any, domain: Domain) -> None:
        variables = (*domain.variables, *domain.metas)
        listed = repr([(v.name, v.is_continuous, v.is_discrete) for v in variables])
        hashes = sorted({zlib.crc32(ascii(v.name).encode()) for v in variables})
        super().open_context(widget, hashes, hashlib.sha256(listed.encode()).hexdigest())

    def new_context(self, hashes: list[int], digest: str) -> Context:
        return Context(digest=digest, sketch=hashes[:_SKETCH])

    def find_context(
        self, known_contexts: list[Context], args: tuple[list[int], str], *best: Any, **how: Any
    ) -> Any:
        """Another widget's choices hold only for the very same columns.

        Past cases and new ones are similar tables, yet only the new ones have no decision.
        """
        if known_contexts is self.global_contexts:
            _, digest = args
            known_contexts = [context for context in known_contexts if context.digest == digest]
        return super().find_context(known_contexts, args, *best, **how)

    def match(self, context: Context, hashes: list[int], digest: str) -> float:
        if context.digest == digest:
            return float(self.PERFECT_MATCH)
        known = context.sketch
        comparable = hashes if len(known) < _SKETCH else [h for h in hashes if h <= known[-1]]
        shared = len(set(known).intersection(comparable))
        is_similar = 3 * shared > 2 * min(len(known), len(comparable))
        return 0.5 if is_similar else float(self.NO_MATCH)
