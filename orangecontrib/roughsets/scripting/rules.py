"""Rough rules for Orange Tables, in a form that CN2 Rule Viewer can show."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from Orange.classification import rules as cn2
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    Variable,
)

from ..core import checks
from ..core.models.rules.lem2 import induce
from ..core.models.rules.rule import Condition, Rule, classify
from ..core.progress import Progress, Watch
from ..core.system import DecisionSystem
from .models import RoughLearner, RoughModel
from .tables import system_of


class _Presence(cn2.Selector):
    """Shown as x = ? or x ≠ ?, which Orange's own selectors cannot test."""

    def filter_instance(self, x: np.ndarray) -> Any:
        return np.isnan(x[self.column]) == (self.op == "==")

    def filter_data(self, X: np.ndarray) -> Any:
        return self.filter_instance(X.T)


class RoughRulesModel(RoughModel, cn2._RuleClassifier):
    def __init__(self, data: Table, system: DecisionSystem, rules: tuple[Rule, ...]) -> None:
        super().__init__(data.domain, system)
        self._rules = rules
        self.instances = data

    def _classify(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return classify(self._rules, values, self._class_weights)

    @property
    def rule_list(self) -> list[cn2.Rule]:
        """The rules as Orange's, strongest first. Their quality is their confidence."""
        if getattr(self, "_shown", None) is None:
            self._shown: list[cn2.Rule] | None = [self._for_viewer(rule) for rule in self._rules]
        return self._shown or []

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_shown": None}

    def rules_table(self) -> Table:
        """Return the rules as text, with their support, confidence and coverage."""
        figures = [("Support", 0), ("Confidence", 3), ("Coverage", 3), ("Conditions", 0)]
        domain = Domain(
            [ContinuousVariable(name, number_of_decimals=decimals) for name, decimals in figures],
            metas=[StringVariable("Rule"), DiscreteVariable("Class", self.domain.class_var.values)],
        )
        values, metas = np.empty((len(self._rules), 4)), np.empty((len(self._rules), 2), object)
        for i, rule in enumerate(self._rules):
            coverage = rule.support / self._class_weights[rule.label]
            values[i] = rule.support, rule.confidence, coverage, len(rule.conditions)
            decision, label = self.domain.class_var, self._class_ids[rule.label]
            text = f"IF {self._premise(rule)} THEN {decision.name} = {decision.values[label]}"
            metas[i] = text, float(label)
        table = Table.from_numpy(domain, values, metas=metas)
        table.name = "Rules"
        return table

    def _premise(self, rule: Rule) -> str:
        columns: dict[int, dict[str, float]] = {}
        for condition in rule.conditions:
            columns.setdefault(condition.column, {})[condition.operator] = condition.value
        parts = [
            _phrase(self.domain.attributes[column], tests) for column, tests in columns.items()
        ]
        return " AND ".join(parts) or "anything"

    def _for_viewer(self, rule: Rule) -> cn2.Rule:
        selectors = [s for condition in rule.conditions for s in self._selectors(condition)]
        shown = cn2.Rule(selectors, domain=self.domain)
        shown.curr_class_dist = np.zeros(len(self.domain.class_var.values))
        shown.curr_class_dist[self._class_ids] = rule.covered
        shown.target_class, shown.quality = int(self._class_ids[rule.label]), rule.confidence
        shown.create_model()
        return shown

    def _selectors(self, condition: Condition) -> Iterator[cn2.Selector]:
        column, variable = condition.column, self.domain.attributes[condition.column]
        if condition.operator not in ("missing", "known"):
            yield cn2.Selector(column, condition.operator, condition.value)
        elif variable.is_discrete:  # the viewer can name only values, and a missing cell is none
            yield from (cn2.Selector(column, "!=", i) for i in range(len(variable.values)))
        else:
            yield _Presence(column, "==" if condition.operator == "missing" else "!=", "?")


def _phrase(variable: Variable, tests: dict[str, float]) -> str:
    if "==" in tests:
        return f"{variable.name} = {variable.values[int(tests['=='])]}"
    show = variable.str_val if variable.is_time else lambda value: f"{value:.15g}"
    if "<=" in tests and ">=" in tests:
        return f"{show(tests['>='])} ≤ {variable.name} ≤ {show(tests['<='])}"
    for operator, sign in (("<=", "≤"), (">=", "≥")):
        if operator in tests:
            return f"{variable.name} {sign} {show(tests[operator])}"
    return f"{variable.name} is {next(iter(tests))}"


class RoughRulesLearner(RoughLearner):
    """Induces if-then rules by LEM2, with intervals for numeric attributes (MLEM2).

    possible: cover the upper approximations, not only the rows that no equal row contradicts.

    >>> from Orange.data import Table
    >>> RoughRulesLearner()(Table("zoo")).rules_table().metas[0, 0]
    'IF milk = 1 THEN type = mammal'
    """

    def __init__(self, *, possible: bool = False, preprocessors: Any = None) -> None:
        super().__init__(preprocessors)
        self.possible = checks.flag("possible", possible)

    def _learn(self, data: Table, progress: Progress | None) -> RoughRulesModel:
        system = system_of(data)
        return RoughRulesModel(data, system, induce(system, self.possible, Watch(progress)))
