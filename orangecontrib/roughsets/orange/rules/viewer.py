"""Rules in the form that CN2 Rule Viewer shows."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from Orange.classification import rules as cn2
from Orange.data import Domain

from ...core.models.rulesets.rule import Condition, Rule
from ..legend import threshold


class _Threshold(float):
    """A number that prints as the rule's words have it."""

    text = ""

    def __str__(self) -> str:
        return self.text


class ShownRule(cn2.Rule):
    """Its selectors are for show. `rows` finds its rows in the cells that the learner was given."""

    def __init__(
        self,
        rule: Rule,
        domain: Domain,
        class_ids: np.ndarray,
        rows: Callable[[np.ndarray], np.ndarray],
    ) -> None:
        selectors = [part for test in rule.conditions for part in _selectors(test, domain)]
        super().__init__(selectors, domain=domain)
        self.curr_class_dist = np.zeros(len(domain.class_var.values))
        self.curr_class_dist[class_ids] = rule.covered
        self.target_class = int(class_ids[rule.label])
        self.quality = rule.confidence
        self.create_model()
        self._rows = rows

    def evaluate_data(self, X: Any) -> np.ndarray:
        return self._rows(X)

    def evaluate_instance(self, x: Any) -> bool:
        return bool(self._rows(np.asarray(x)[None, :])[0])


def _selectors(condition: Condition, domain: Domain) -> Iterator[cn2.Selector]:
    """The viewer knows only the operators ==, !=, <= and >=."""
    column = condition.column
    operator = condition.operator
    variable = domain[column]
    if variable.is_discrete:
        members = {int(condition.value)} if operator == "==" else set(condition.members)
        if operator in ("==", "in") and len(members) == 1:
            yield cn2.Selector(column, "==", float(*members))
        else:
            others = set(range(len(variable.values))) - members
            excluded = members if operator in ("not in", "known") else others
            yield from (cn2.Selector(column, "!=", i) for i in sorted(excluded))
    elif operator in ("in", "missing", "known"):
        values = ["?"] * (operator != "in") + [threshold(variable, c) for c in condition.members]
        yield cn2.Selector(column, "!=" if operator == "known" else "==", " or ".join(values))
    else:
        yield from (cn2.Selector(column, "!=", code) for code in condition.members)
        if operator == "not in":
            return
        value = _Threshold(condition.value)
        value.text = threshold(variable, condition.value)
        if operator == "<":
            yield cn2.Selector(column, "<=", value)
            yield cn2.Selector(column, "!=", value)
        else:
            yield cn2.Selector(column, operator, value)
