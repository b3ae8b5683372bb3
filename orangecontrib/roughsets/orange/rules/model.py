"""Fitted rules: their predictions, their figures and the rule behind each row."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from Orange.classification import rules as cn2
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from ...core.data.system import DecisionSystem, dense
from ...core.models.rulesets.deciding import Rulings, decide
from ...core.models.rulesets.general import Strictness
from ...core.models.rulesets.rule import Rule, is_list, recounted, rows_of
from ...preparation.order import recognised
from ...preparation.tables import require_table, warn, with_metas
from ...results.rule_phrases import Phrasing
from ...stored import stored
from ..door.door import door_of
from ..learners.base import RoughModel
from ..legend import legend_of
from ..sql.rules import rules_sql
from .viewer import ShownRule


@dataclass(frozen=True, eq=False)
class AppliedRules:
    """Rules applied to a table."""

    data: Table
    values: np.ndarray  #: its cells as the rules read them
    rulings: Rulings
    rules: tuple[Rule, ...]  #: counted on its rows, and labelled by all of the decision's values
    weights: np.ndarray  #: 0 for a row without a known class
    right: np.ndarray
    notes: tuple[str, ...]


@stored("rough rules model")
class RoughRulesModel(RoughModel, cn2._RuleClassifier):
    """If-then rules. Saved, it holds no rows."""

    def __init__(
        self,
        domain: Domain,
        system: DecisionSystem,
        rules: tuple[Rule, ...],
        *,
        limits: Strictness | None,
        directions: tuple[int, ...] | None,
        code_spans: dict[int, tuple[float, float]],
        notes: tuple[str, ...],
    ) -> None:
        super().__init__(domain, system)
        self._rules = rules
        #: The user's limits on general rules. None for exact rules, which count every match.
        self._limits = limits
        self._directions = directions
        self._code_spans = code_spans
        self._notes = notes  #: what the learner warned of
        self._shown: list[cn2.Rule] | None = None
        self.instances = None

    def _classify(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rulings = decide(self._rules, values, self._class_weights)
        return rulings.labels, rulings.probabilities

    def used_columns(self) -> tuple[str, ...]:
        """Return the columns that the rules test. A new table needs no others."""
        tested = {condition.column for rule in self._rules for condition in rule.conditions}
        return tuple(self.domain.attributes[column].name for column in sorted(tested))

    def __getstate__(self) -> dict[str, Any]:
        """Metas go too, since their values may name people."""
        domains = {"domain": self.domain, "original_domain": self.original_domain}
        bare = {key: Domain(d.attributes, d.class_vars) for key, d in domains.items()}
        return {**super().__getstate__(), **bare, "_shown": None, "instances": None}

    @property
    def rule_list(self) -> list[cn2.Rule]:
        """The rules as Orange's. Their quality is their confidence."""
        if self._shown is None:
            self._shown = [
                ShownRule(rule, self.domain, self._class_ids, partial(self._viewed_rows, i))
                for i, rule in enumerate(self._rules)
            ]
        return self._shown

    def _viewed_rows(self, i: int, X: Any) -> np.ndarray:
        table = Table.from_numpy(Domain(self.original_domain.attributes), dense(X))
        return self._rows([i], dense(table.transform(self.domain).X))

    def _rows(self, chosen: list[int], values: np.ndarray) -> np.ndarray:
        """Return the rows of any of some rules."""
        if is_list(self._rules):
            every_rules_rows = rows_of(self._rules, values, self._is_general)
            each: Iterator[np.ndarray] = (
                rows for i, rows in enumerate(every_rules_rows) if i in chosen
            )
        else:
            each = rows_of([self._rules[i] for i in chosen], values, in_turn=False)
        found = np.zeros(len(values), bool)
        for rows in each:
            found |= rows
        return found

    @property
    def _is_general(self) -> bool:
        return self._limits is not None

    @property
    def _classes(self) -> list[str]:
        """The classes that had training rows, by which the rules are labelled."""
        return [self.domain.class_var.values[i] for i in self._class_ids]

    @property
    def _phrasing(self) -> Phrasing:
        names = [variable.name for variable in self.domain.attributes]
        legend = legend_of(self.domain)
        return Phrasing(
            legend, names, self._classes, self._directions, self._code_spans, recognised
        )

    def _apply(self, data: Table) -> AppliedRules:
        require_table(data)
        found = door_of(self).admit(data)
        table = self._converted(found.table)
        values = dense(table.X)
        labels = dense(table.Y).ravel()
        weights = np.where(np.isnan(labels), 0.0, data.W.ravel() if data.has_weights() else 1.0)
        rulings = decide(self._rules, values, self._class_weights)
        rules = [replace(rule, label=int(self._class_ids[rule.label])) for rule in self._rules]
        n_classes = len(self.domain.class_var.values)
        known_labels = np.nan_to_num(labels).astype(int)
        counted = recounted(rules, values, known_labels, weights, n_classes, self._is_general)
        right = self._class_ids[rulings.labels] == labels
        return AppliedRules(data, values, rulings, counted, weights, right, found.notes)

    def rules_table(self, test_data: Table | None = None) -> Table:
        """Return the rules as text, with their figures on the training rows and on `test_data`.

        Support is the rows that a rule gets right, confidence their share of the rows that it
        covers, and coverage their share of the class. Intervals are Wilson's, at 95%.
        """
        if test_data is None:
            return self._table(None)
        tested = self._apply(test_data)
        warn(tested.notes)
        if not tested.weights.any():
            raise ValueError(
                f"No test row has a known '{self.domain.class_var.name}', so the rules cannot "
                "be checked. Give rows with their class, or call explain()."
            )
        return self._table(tested)

    def _table(self, tested: AppliedRules | None) -> Table:
        rules = self._rules
        classes = np.arange(len(self._class_weights))
        figures = _figures(rules)
        columns = {
            "Support": figures["Support"],
            "Confidence": figures["Confidence"],
            "Coverage": [r.support / (self._class_weights @ r.agrees(classes)) for r in rules],
            "Conditions": [len(rule.conditions) for rule in rules],
        }
        columns |= figures
        if tested:
            columns |= {f"Test {title.lower()}": x for title, x in _figures(tested.rules).items()}
        domain = Domain(
            [ContinuousVariable(title, _decimals(title)) for title in columns],
            metas=[StringVariable("Rule"), DiscreteVariable("Class", self.domain.class_var.values)],
        )
        phrasing = self._phrasing
        metas = [(phrasing.sentence(rule), float(self._class_ids[rule.label])) for rule in rules]
        values = np.array(list(columns.values()), float).T
        table = Table.from_numpy(domain, values, metas=np.array(metas, object).reshape(-1, 2))
        table.name = "Rules"
        return table

    def explain(self, data: Table) -> Table:
        """Return the rows with metas: the prediction, and the rule behind it in words.

        >>> from orangecontrib.roughsets import RoughRulesLearner
        >>> zoo = Table("zoo")
        >>> RoughRulesLearner(general=False)(zoo).explain(zoo)[0]["Rule"].value
        'IF milk = 1 THEN type = mammal'
        """
        applied = self._apply(data)
        warn(applied.notes)
        return self._explained(applied)

    def _explained(self, applied: AppliedRules) -> Table:
        labels, _, reasons, covered = applied.rulings
        rules = self._rules
        words = self._phrasing.reasons(rules, int(self._class_weights.argmax()))
        # The entries after the rules' are for the reason -1.
        confidences = np.array([*(rule.confidence for rule in rules), np.nan])[reasons]
        is_near = ~covered & np.array([*(not rule.is_default for rule in rules), False])[reasons]
        prediction = DiscreteVariable("Prediction", self.domain.class_var.values)
        metas = [
            (prediction, self._class_ids[labels].astype(float)),
            (StringVariable("Rule"), words[covered.astype(int), reasons]),
            (ContinuousVariable("Rule number", 0), np.where(reasons < 0, np.nan, reasons + 1)),
            (ContinuousVariable("Rule confidence", 3), np.where(is_near, np.nan, confidences)),
        ]
        return with_metas(applied.data, metas)

    def to_sql(self, *, dialect: str = "sqlite") -> str:
        """Return an SQL expression that predicts as the model does, from the file's own columns.

        dialect: "sqlite", "postgresql", "mysql", "sqlserver" or "duckdb".
        """
        attributes = self.domain.attributes
        classes, weights = self._classes, self._class_weights
        return rules_sql(self._rules, attributes, classes, weights, dialect, self.profile)


def _figures(rules: tuple[Rule, ...]) -> dict[str, list[float]]:
    return {
        "Rows": [sum(rule.covered) for rule in rules],
        "Support": [rule.support for rule in rules],
        "Confidence": [rule.confidence if any(rule.covered) else np.nan for rule in rules],
        "Confidence from": [rule.interval[0] for rule in rules],
        "Confidence to": [rule.interval[1] for rule in rules],
    }


def _decimals(title: str) -> int:
    is_share = "confidence" in title.lower() or title == "Coverage"
    return 3 if is_share else 0
