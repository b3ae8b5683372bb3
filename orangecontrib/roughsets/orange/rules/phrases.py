"""Rules in words."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import numpy as np
from Orange.data import Variable

from ...core.models.rulesets.rule import Condition, Rule
from ...preparation.made.texts import Mentions
from ...preparation.order import recognised
from ...preparation.recode import holds_dates
from ...results.cycles import cycle_phrases

_SIGNS = {"==": "=", ">=": "≥", "<=": "≤", "<": "<"}
_WORDS = {"==": "=", ">=": "is at least", "<=": "is at most", "<": "is below"}


def threshold(variable: Variable, value: float) -> str:
    """Return a number or a moment in full, so that the printed rule is the real one."""
    if not holds_dates(variable):
        return repr(float(value)).removesuffix(".0")
    moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=value)
    text = moment.astimezone(variable.timezone).replace(tzinfo=None).isoformat(" ")
    if not variable.have_date:
        return text.partition(" ")[2]
    return text if variable.have_time else text.removesuffix(" 00:00:00")


@dataclass(frozen=True)
class Phrasing:
    """Words the rules of one model."""

    attributes: Sequence[Variable]
    decision: str
    classes: Sequence[str]
    directions: Sequence[int] | None  #: per attribute, under an order
    code_spans: Mapping[int, tuple[float, float]]  #: the least and the greatest code, by column

    def sentence(self, rule: Rule) -> str:
        claim = f"{self.decision} {_WORDS[rule.relation]} {self.classes[rule.label]}"
        if rule.likelier is not None:
            claim = f"a raised chance that {claim}"
        return f"IF {self.premise(rule)} THEN {claim}"

    def conclusion(self, rule: Rule) -> str:
        """Return the conclusion without the decision's name."""
        bound = {"==": "", ">=": "at least ", "<=": "at most "}[rule.relation]
        claim = bound + self.classes[rule.label]
        return claim if rule.likelier is None else f"raised chance of {claim}"

    def premise(self, rule: Rule) -> str:
        if not rule.conditions:
            return "no rule applies" if rule.is_default else "anything"
        columns: dict[int, dict[str, Condition]] = {}
        for condition in rule.conditions:
            tests = columns.setdefault(condition.column, {})
            if condition.operator == "not in" and "not in" in tests:  # of amounts, and of codes
                condition = replace(condition, members=condition.members + tests["not in"].members)
            tests[condition.operator] = condition
        return " AND ".join(self._phrase(column, tests) for column, tests in columns.items())

    def _phrase(self, column: int, tests: dict[str, Condition]) -> str:
        """Word all conditions on one column, which are given by their operators."""
        variable = self.attributes[column]
        is_ordered = bool(self.directions and self.directions[column])
        if variable.is_continuous and any(test.members for test in tests.values()):
            return self._with_codes(column, tests)
        if isinstance(variable.compute_value, Mentions) and tests.keys() <= {"==", "in", "not in"}:
            is_met = all(test.holds(np.ones(column + 1)) for test in tests.values())
            return variable.name if is_met else f"NOT {variable.name}"
        if "==" in tests:
            return f"{variable.name} = {variable.values[int(tests['=='].value)]}"
        if "in" in tests or "not in" in tests:
            condition = tests.get("in") or tests["not in"]
            return f"{variable.name} {_among(variable.values, condition, is_ordered)}"
        bounds: dict[str, float] = {
            sign: tests[sign].value for sign in (">=", "<=", "<") if sign in tests
        }
        if not bounds:
            return f"{variable.name} is {next(iter(tests))}"
        if column in self.code_spans and "<" not in bounds:
            bounds = _whole(bounds, None if is_ordered else self.code_spans[column])
        return _bounded(variable, bounds, is_ordered)

    def _with_codes(self, column: int, tests: dict[str, Condition]) -> str:
        """Word the conditions on a number that name some of its special codes."""
        variable = self.attributes[column]

        def codes(*conditions: Condition) -> str:
            members = sorted({code for condition in conditions for code in condition.members})
            return " or ".join(threshold(variable, code) for code in members)

        if "in" in tests:
            return f"{variable.name} = {codes(tests['in'])}"
        if "missing" in tests:
            barred = set(tests["not in"].members) if "not in" in tests else set()
            left = replace(tests["missing"], members=tuple(set(tests["missing"].members) - barred))
            if tests.keys() & {"known", "not in"}:
                return f"{variable.name} = {codes(left)}"
            return f"{variable.name} is missing or {codes(left)}"
        plain = {
            sign: replace(test, members=()) for sign, test in tests.items() if sign != "not in"
        }
        if not plain:
            return f"{variable.name} ≠ {codes(*tests.values())}"
        return f"{self._phrase(column, plain)} (but not {codes(*tests.values())})"


def _whole(bounds: dict[str, float], span: tuple[float, float] | None) -> dict[str, float]:
    """Move bounds in to the nearest codes. Where they leave one code of the span, name it twice."""
    whole: dict[str, float] = {
        sign: math.ceil(value) if sign == ">=" else math.floor(value)
        for sign, value in bounds.items()
    }
    if span is not None:
        both = {">=": span[0], "<=": span[1]} | whole
        if both[">="] == both["<="]:
            return both
    return whole


def _bounded(variable: Variable, bounds: dict[str, float], is_ordered: bool) -> str:
    """The lower bound comes first, if there are two."""
    texts = [threshold(variable, value) for value in bounds.values()]
    last_sign = list(bounds)[-1]
    if len(texts) == 1:
        return f"{variable.name} {(_WORDS if is_ordered else _SIGNS)[last_sign]} {texts[0]}"
    if texts[0] == texts[1]:
        return f"{variable.name} = {texts[0]}"
    return f"{texts[0]} ≤ {variable.name} {_SIGNS[last_sign]} {texts[1]}"


def _among(values: Sequence[str], condition: Condition, is_ordered: bool) -> str:
    passing = np.flatnonzero(replace(condition, column=0).holds(np.arange(len(values))[:, None]))
    if runs := cycle_phrases(values, set(passing.tolist())):
        return f"is {' or '.join(runs)}"
    names = [values[i] for i in condition.members]
    if len(names) == 1:
        return f"= {names[0]}" if condition.operator == "in" else f"≠ {names[0]}"
    if is_ordered:
        is_top = condition.members[0] > 0
        return f"is at least {names[0]}" if is_top else f"is at most {names[-1]}"
    names = list(recognised(names) or names)
    if condition.operator == "in":
        return f"is {', '.join(names[:-1])} or {names[-1]}"
    return f"is neither {' nor '.join(names)}"
