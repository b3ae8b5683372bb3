"""Rough rules for Orange Tables."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from Orange.classification import rules as cn2
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from ...core.data.system import DecisionSystem, dense
from ...core.exact.relations.dominance import Dominance
from ...core.models.rulesets.deciding import Verdicts, decide
from ...core.models.rulesets.domlem import induce_ordered
from ...core.models.rulesets.general import Strictness, induce_general
from ...core.models.rulesets.lem2 import induce
from ...core.models.rulesets.rule import Rule, recounted, rows_of
from ...core.options import checks
from ...core.options.settings import declared
from ...core.runtime.progress import Progress, Watch
from ...preparation.matching import match
from ...preparation.order import out_of_order
from ...preparation.recode import holds_dates
from ...preparation.roles import with_roles
from ...preparation.tables import require_table, select, system_of, warn, with_metas
from ...stored import stored
from ..learners.base import RoughLearner, RoughModel
from ..sql.rules import Sql
from .phrases import conclusion, premise
from .viewer import ShownRule


@dataclass(frozen=True, eq=False)
class Applied:
    """Rules applied to a table."""

    data: Table
    values: np.ndarray  #: its cells as the rules read them
    verdicts: Verdicts
    rules: tuple[Rule, ...]  #: counted on its rows, and labelled by all of the decision's values
    weights: np.ndarray  #: 0 for a row without a known class
    right: np.ndarray
    notes: tuple[str, ...]


@stored("rough rules model")
class RoughRulesModel(RoughModel, cn2._RuleClassifier):
    """If-then rules. Saved, it holds no rows."""

    #: The limits that general rules keep. None for exact rules, which count every match.
    _limits: Strictness | None = None
    _directions: tuple[int, ...] | None = None

    def __init__(self, domain: Domain, system: DecisionSystem, rules: tuple[Rule, ...]) -> None:
        super().__init__(domain, system)
        self._rules, self.instances = rules, None

    def _classify(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return decide(self._rules, values, self._class_weights)[:2]

    def __getstate__(self) -> dict[str, Any]:
        """Metas go too, since their values may name people."""
        domains = {"domain": self.domain, "original_domain": self.original_domain}
        bare = {key: Domain(d.attributes, d.class_vars) for key, d in domains.items()}
        return {**super().__getstate__(), **bare, "_shown": None, "instances": None}

    @property
    def rule_list(self) -> list[cn2.Rule]:
        """The rules as Orange's. Their quality is their confidence."""
        if getattr(self, "_shown", None) is None:
            self._shown: list[cn2.Rule] | None = [
                ShownRule(rule, self.domain, self._class_ids, partial(self._viewed_rows, i))
                for i, rule in enumerate(self._rules)
            ]
        return self._shown or []

    def _viewed_rows(self, i: int, X: Any) -> np.ndarray:
        table = Table.from_numpy(Domain(self.original_domain.attributes), dense(X))
        return self._rows([i], dense(table.transform(self.domain).X))

    def _rows(self, chosen: list[int], values: np.ndarray) -> np.ndarray:
        """Return the rows of any of some rules."""
        is_list = self._rules[-1].is_default
        rules = self._rules if is_list else [self._rules[i] for i in chosen]
        found = np.zeros(len(values), bool)
        for i, rows in enumerate(rows_of(rules, values, bool(self._limits))):
            found |= rows & (not is_list or i in chosen)
        return found

    def _words(self, rule: Rule) -> tuple[str, str]:
        label = self.domain.class_var.values[self._class_ids[rule.label]]
        return premise(rule, self.domain.attributes, self._directions), conclusion(rule, label)

    def _text(self, rule: Rule) -> str:
        when, then = self._words(rule)
        return f"IF {when} THEN {self.domain.class_var.name} {then}"

    def _apply(self, data: Table) -> Applied:
        require_table(data)
        found = match(data, self.domain, self.original_domain)
        table = self._converted(found.table)
        values, labels = dense(table.X), dense(table.Y).ravel()
        weights = (data.W.ravel() if data.has_weights() else 1.0) * ~np.isnan(labels)
        verdicts = decide(self._rules, values, self._class_weights)
        rules = [replace(rule, label=int(self._class_ids[rule.label])) for rule in self._rules]
        counted = recounted(
            rules, values, np.nan_to_num(labels).astype(int), weights,
            len(self.domain.class_var.values), bool(self._limits),
        )  # fmt: skip
        right = self._class_ids[verdicts.labels] == labels
        return Applied(data, values, verdicts, counted, weights, right, found.notes)

    def rules_table(self, test_data: Table | None = None) -> Table:
        """Return the rules as text, with their figures on the training rows and on `test_data`.

        Support is the rows that a rule gets right, confidence their share of the rows that it
        covers, and coverage their share of the class. Intervals are Wilson's, at 95%.
        """
        tested = None if test_data is None else self._apply(test_data)
        if tested:
            warn(tested.notes)
            if not tested.weights.any():
                raise ValueError(
                    f"No test row has a known '{self.domain.class_var.name}', so the rules cannot "
                    "be checked. Give rows with their class, or call explain()."
                )
        return self._table(tested)

    def _table(self, tested: Applied | None) -> Table:
        rules, classes = self._rules, np.arange(len(self._class_weights))
        columns = {
            "Support": [rule.support for rule in rules],
            "Confidence": [rule.confidence for rule in rules],
            "Coverage": [
                rule.support / (self._class_weights @ rule.agrees(classes)) for rule in rules
            ],
            "Conditions": [len(rule.conditions) for rule in rules],
        }
        if tested or (rules and rules[-1].is_default):  # 1.0 gave LEM2 four columns
            columns |= _figures(rules)
        if tested:
            columns |= {f"Test {title.lower()}": x for title, x in _figures(tested.rules).items()}
        domain = Domain(
            [
                ContinuousVariable(title, 3 * ("onfidence" in title or title == "Coverage"))
                for title in columns
            ],
            metas=[StringVariable("Rule"), DiscreteVariable("Class", self.domain.class_var.values)],
        )
        metas = [(self._text(rule), float(self._class_ids[rule.label])) for rule in rules]
        values = np.array(list(columns.values()), float).T
        table = Table.from_numpy(domain, values, metas=np.array(metas, object).reshape(-1, 2))
        table.name = "Rules"
        return table

    def explain(self, data: Table) -> Table:
        """Return the rows with metas: the prediction, and the rule behind it in words.

        >>> zoo = Table("zoo")
        >>> RoughRulesLearner()(zoo).explain(zoo)[0]["Rule"].value
        'IF milk = 1 THEN type = mammal'
        """
        applied = self._apply(data)
        warn(applied.notes)
        return self._explained(applied)

    def _explained(self, applied: Applied) -> Table:
        labels, _, reasons, covered = applied.verdicts
        decision, rules = self.domain.class_var, self._rules
        largest = decision.values[self._class_ids[self._class_weights.argmax()]]
        texts = np.array(
            [*map(self._text, rules), f"No rule applies; {largest} is the largest class"], object
        )
        is_near = ~covered & np.array([*(not rule.is_default for rule in rules), False])[reasons]
        words = texts[reasons]
        words[is_near] = "No rule applies; the nearest is: " + words[is_near]
        confidences = np.array([*(rule.confidence for rule in rules), np.nan])[reasons]
        return with_metas(applied.data, [
            (DiscreteVariable("Prediction", decision.values), self._class_ids[labels] * 1.0),
            (StringVariable("Rule"), words),
            (ContinuousVariable("Rule number", 0), np.where(reasons < 0, np.nan, reasons + 1)),
            (ContinuousVariable("Rule confidence", 3), np.where(is_near, np.nan, confidences)),
        ])  # fmt: skip

    def to_sql(self) -> str:
        """Return a CASE expression that predicts as the model does. A missing cell is NULL."""
        classes = [self.domain.class_var.values[i] for i in self._class_ids]
        sql = Sql(self.domain, self.original_domain, classes)
        if self._rules and self._rules[-1].is_default:
            return sql.in_turn(self._rules)
        return sql.by_vote(self._rules, self._class_weights)


def _figures(rules: tuple[Rule, ...]) -> dict[str, list[float]]:
    return {
        "Rows": [sum(rule.covered) for rule in rules],
        "Support": [rule.support for rule in rules],
        "Confidence": [rule.confidence if any(rule.covered) else np.nan for rule in rules],
        "Confidence from": [rule.interval[0] for rule in rules],
        "Confidence to": [rule.interval[1] for rule in rules],
    }


@stored("rough rules learner")
class RoughRulesLearner(RoughLearner):
    """Induces if-then rules: exact ones by LEM2, or a short list of general ones.

    possible: exact rules also cover the rows that another row contradicts.
    general: few rules that bear noise. The first that a row meets decides; the last is a default.
    min_support, min_confidence: the least rows that a general rule gets right, and their least
        share of its rows. None lets held-out rows choose.
    max_rules: the most rules before the default, likewise.
    order: rules then say "at least" or "at most" a class, and a better row never gets a worse one.

    >>> for rule in RoughRulesLearner(general=True)(Table("titanic")).rules_table():
    ...     print(rule["Rule"])
    IF sex = female AND status ≠ third THEN survived = yes
    IF no rule applies THEN survived = no
    """

    general = False  # for learners saved by release 1.0
    min_support = min_confidence = max_rules = order = None

    def __init__(
        self, *, possible: bool = False, general: bool = False, min_support: int | None = None,
        min_confidence: float | None = None, max_rules: int | None = None,
        order: Dominance | None = None, preprocessors: Any = None,
    ) -> None:  # fmt: skip
        super().__init__(preprocessors)
        self.possible, self.general = (
            checks.flag("possible", possible),
            checks.flag("general", general),
        )
        self.min_support, self.min_confidence, self.max_rules = (
            min_support,
            min_confidence,
            max_rules,
        )
        if order is not None:
            checks.instance("order", order, Dominance, "Dominance(gain=['income'], cost=['debt'])")
        self.order = order
        if self._asked() != Strictness() and not general:
            raise ValueError(
                "Exact rules take no min_support, min_confidence or max_rules. Add general=True."
            )
        if possible and general:
            raise ValueError("General rules bear exceptions by themselves. Leave possible out.")

    def _asked(self) -> Strictness:
        return Strictness(**{name: getattr(self, name) for name in declared(Strictness)})

    def __call__(self, data: Table, progress_callback: Progress | None = None) -> RoughRulesModel:
        if self.order:
            self.order._directions(system_of(data))  # preprocessors may drop some of its columns
            warn(out_of_order(data, self.order))
        model: RoughRulesModel = super().__call__(data, progress_callback)
        model.instances = data  # for CN2 Rule Viewer
        return model

    def _learn(self, data: Table, progress: Progress | None) -> RoughRulesModel:
        system, watch = system_of(data), Watch(progress)
        if not (self.general or self.order):
            return RoughRulesModel(data.domain, system, induce(system, self.possible, watch))
        system = with_roles(system, data) if self.general else system
        domain = select(data[:0], system.names).domain
        times = [i for i, variable in enumerate(domain.attributes) if holds_dates(variable)]
        order = self.order and self.order._among(system.names)
        directions, limits = order._directions(system) if order else None, None
        if order and not self.general:
            rules = induce_ordered(system, order, self.possible, times, watch)
        else:
            rules, limits = induce_general(system, self._asked(), directions, times, watch)
        model = RoughRulesModel(domain, system, rules)
        model._limits, model._directions = (
            limits,
            None if directions is None else tuple(directions.tolist()),
        )
        return model
