"""The role, kind and order of every column."""

from collections.abc import Sequence

import numpy as np
from Orange.data import Domain

from ...core.runtime.lazy import lazy
from ..choices import (
    CATEGORICAL,
    CONDITION,
    COST,
    DECISION,
    GAIN,
    IGNORED,
    NUMERIC,
    PROTECTED,
    Choices,
)
from ..columns import Column
from ..damage import damage
from ..dates import offsets_name
from ..made.plan import MadePlan
from ..made.sources import sources_of
from ..order import arranged, preference_of, recognised
from ..recode import categories_of
from ..ticks import question_of
from .guess import Guess


class ColumnPlan:
    """It starts from the table and the user's choices. The steps fill in what those leave open."""

    def __init__(self, domain: Domain, columns: Sequence[Column], choices: Choices) -> None:
        self.columns = columns
        self.choices = choices
        self.targets = [variable.name for variable in domain.class_vars]
        self.metas = {variable.name for variable in domain.metas}
        #: The names of the tick-all questions, whose answers are columns of their own.
        self.questions = {question_of(column.variable) for column in columns} - {None}
        self.kinds = {c.name: choices.kinds.get(c.name) or _kind_in_table(c) for c in columns}
        self.roles = {c.name: choices.roles.get(c.name) or self._role_in_table(c) for c in columns}
        self.special_codes: dict[str, tuple[str, ...]] = {}
        self.made = MadePlan()
        self.guesses: list[Guess] = []
        #: Why there can be no table until the user acts.
        self.refusal = damage(columns)
        #: Why the table, though it can be made, answers another question than the user's.
        self.caution: str | None = None
        self._marks = {name: tuple(marks) for name, marks in choices.missing_in.items()}

    def _role_in_table(self, column: Column) -> str:
        if column.name in self.targets:
            is_replaced = self.choices.no_decision or self._has_chosen_decision
            return IGNORED if is_replaced or not column.distinct else DECISION
        question = question_of(column.variable)
        if question != column.name and question in self.choices.roles:
            return IGNORED  # the user has another use for the question as a whole
        behind = set(sources_of(column.variable)) - {column.name}
        if any(self.choices.roles.get(name) in (IGNORED, PROTECTED, DECISION) for name in behind):
            return IGNORED
        return IGNORED if column.name in self.metas or column.is_padding else CONDITION

    @lazy
    def _has_chosen_decision(self) -> bool:
        return any(self.choices.roles.get(column.name) == DECISION for column in self.columns)

    def having(self, *roles: str) -> list[Column]:
        return [column for column in self.columns if self.roles[column.name] in roles]

    def unset(self, *roles: str) -> list[Column]:
        """Return the columns with these roles about which the user has said nothing."""
        said = {*self.choices.roles, *self.choices.kinds}
        return [c for c in self.having(*roles) if c.name not in said and not c.is_made]

    def loose_texts(self) -> list[Column]:
        """Return the metas that are such only because Orange keeps all text there."""
        texts = [c for c in self.unset(IGNORED) if c.variable.is_string]
        used = {*self.questions, *self.made.texts, *(offsets_name(name) for name in self.roles)}
        used.update(name for c in self.columns if c.is_made for name in sources_of(c.variable))
        return [c for c in texts if c.name not in used]

    @property
    def decisions(self) -> list[Column]:
        return self.having(DECISION)

    @property
    def decision(self) -> Column | None:
        """The decision, if there is exactly one."""
        decisions = self.decisions
        return decisions[0] if len(decisions) == 1 else None

    @property
    def is_decision_open(self) -> bool:
        """Tell whether neither the user nor the table names a decision."""
        named = {*self.choices.roles, *self.targets}
        return not self.choices.no_decision and not any(c.name in named for c in self.decisions)

    def is_numeric(self, column: Column) -> bool:
        return self.kinds[column.name] == NUMERIC

    def cells(self, column: Column) -> np.ndarray:
        """Return a column's numbers, or a code for each row's category."""
        return column.numbers() if self.is_numeric(column) else column.codes()

    def marks(self, column: Column) -> tuple[str, ...]:
        """Return the texts that mean a missing cell in a column."""
        return self.choices.missing + self._marks.get(column.name, ())

    def take_as_missing(self, column: Column, texts: Sequence[str]) -> None:
        self._marks[column.name] = (*self._marks.get(column.name, ()), *texts)

    # What follows is asked only once the roles, the kinds and the marks are settled.

    @lazy
    def directions(self) -> dict[str, str]:
        """The conditions of which more, or less, is better."""
        given = self.choices.directions
        conditions = self.having(CONDITION)
        found = {c.name: given.get(c.name) or preference_of(c.variable) for c in conditions}
        return {name: str(found[name]) for name in found if found[name] in (GAIN, COST)}

    @lazy
    def categories(self) -> dict[Column, tuple[str, ...]]:
        return {
            c: categories_of(c.variable, c.cells, self.marks(c), self.choices.merge_case)
            for c in self.having(CONDITION, DECISION)
            if not self.is_numeric(c)
        }

    @lazy
    def orders(self) -> dict[str, tuple[str, ...]]:
        """The values, from the worst or least, of the categorical columns whose order is known."""
        found = {c.name: self._order(c, values) for c, values in self.categories.items()}
        return {name: order for name, order in found.items() if order}

    def _order(self, column: Column, values: tuple[str, ...]) -> tuple[str, ...] | None:
        is_decision = self.roles[column.name] == DECISION
        preference = preference_of(column.variable)
        order: tuple[str, ...] | None
        if column.name in self.choices.orders:
            order = arranged(values, self.choices.orders[column.name])
        elif preference:
            order = values[::-1] if preference == COST and is_decision else values
        else:
            order = recognised(values)
        good = self.choices.good
        if is_decision and good in values:
            order = order or values
            order = order[::-1] if order[0] == good else order
            return (*(value for value in order if value != good), good)
        return order

    @property
    def knows_good_class(self) -> bool:
        """Tell whether someone has said which end of the decision is good. Yes may mean churn."""
        column = self.decision
        if column is None:
            return False
        is_chosen = self.choices.good or column.name in self.choices.orders
        return bool(is_chosen or preference_of(column.variable))

    def is_ordered(self, column: Column) -> bool:
        """A recognised order is applied only where it matters, since models depend on it."""
        if self.roles[column.name] == DECISION and (self.directions or self.choices.good):
            return len(self.decisions) == 1
        return column.name in self.directions or column.name in self.choices.orders

    def values(self, column: Column) -> tuple[str, ...]:
        """Return the values of a categorical column that takes part, in the table's order."""
        values = self.categories.get(column, ())
        return self.orders.get(column.name, values) if self.is_ordered(column) else values


def _kind_in_table(column: Column) -> str:
    return NUMERIC if column.variable.is_continuous else CATEGORICAL
