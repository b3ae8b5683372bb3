"""Rules in words."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.models.rulesets.rule import Condition, Rule
from .cycles import cycle_phrases
from .legend import Legend

_SIGNS = {"==": "=", ">=": "≥", "<=": "≤", "<": "<"}
_WORDS = {"==": "=", ">=": "is at least", "<=": "is at most", "<": "is below"}


def exact_number(value: float) -> str:
    """Write a number in full, so that the printed rule is the real one."""
    return repr(float(value)).removesuffix(".0")


@dataclass(frozen=True)
class Phrasing:
    """Words the rules of one model."""

    legend: Legend
    names: Sequence[str]  #: of the attributes
    classes: Sequence[str]
    directions: Sequence[int] | None  #: per attribute, under an order
    code_spans: Mapping[int, tuple[float, float]]  #: the least and the greatest code, by column
    #: Returns categories in the order of their scale, if it knows one.
    in_order: Callable[[Sequence[str]], Sequence[str] | None]

    def sentence(self, rule: Rule) -> str:
        claim = f"{self.legend.decision} {_WORDS[rule.relation]} {self.classes[rule.label]}"
        if rule.likelier is not None:
            claim = f"a raised chance that {claim}"
        return f"IF {self.premise(rule)} THEN {claim}"

    def reasons(self, rules: Sequence[Rule], largest: int) -> np.ndarray:
        """Return why a row got its class, by whether it meets its rule and by that rule's place.

        The last place is for rows without a rule.
        """
        met = [self.sentence(rule) for rule in rules]
        near = [
            text if rule.is_default else f"No rule applies; the nearest is: {text}"
            for rule, text in zip(rules, met, strict=True)
        ]
        none = f"No rule applies; {self.classes[largest]} is the largest class"
        return np.array([[*near, none], [*met, none]], object)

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
        name = self.names[column]
        if name not in self.legend.categories and any(test.members for test in tests.values()):
            return self._with_codes(column, tests)
        if name in self.legend.words and tests.keys() <= {"==", "in", "not in"}:
            is_met = all(test.holds(np.ones(column + 1)) for test in tests.values())
            return name if is_met else f"NOT {name}"
        if "==" in tests:
            return f"{name} = {self.legend.categories[name][int(tests['=='].value)]}"
        if "in" in tests or "not in" in tests:
            return f"{name} {self._among(tests.get('in') or tests['not in'])}"
        bounds: dict[str, float] = {
            sign: tests[sign].value for sign in (">=", "<=", "<") if sign in tests
        }
        if not bounds:
            return f"{name} is {next(iter(tests))}"
        if column in self.code_spans and "<" not in bounds:
            bounds = _whole(bounds, None if self._is_ordered(column) else self.code_spans[column])
        return self._bounded(column, bounds)

    def _with_codes(self, column: int, tests: dict[str, Condition]) -> str:
        """Word the conditions on a number that name some of its special codes."""
        name = self.names[column]

        def codes(*conditions: Condition) -> str:
            members = sorted({code for condition in conditions for code in condition.members})
            return " or ".join(self._value(column, code) for code in members)

        if "in" in tests:
            return f"{name} = {codes(tests['in'])}"
        if "missing" in tests:
            barred = set(tests["not in"].members) if "not in" in tests else set()
            left = replace(tests["missing"], members=tuple(set(tests["missing"].members) - barred))
            if tests.keys() & {"known", "not in"}:
                return f"{name} = {codes(left)}"
            return f"{name} is missing or {codes(left)}"
        plain = {
            sign: replace(test, members=()) for sign, test in tests.items() if sign != "not in"
        }
        if not plain:
            return f"{name} ≠ {codes(*tests.values())}"
        return f"{self._phrase(column, plain)} (but not {codes(*tests.values())})"

    def _bounded(self, column: int, bounds: dict[str, float]) -> str:
        """The lower bound comes first, if there are two."""
        name = self.names[column]
        texts = [self._value(column, value) for value in bounds.values()]
        last_sign = list(bounds)[-1]
        if len(texts) == 1:
            return (
                f"{name} {(_WORDS if self._is_ordered(column) else _SIGNS)[last_sign]} {texts[0]}"
            )
        if texts[0] == texts[1]:
            return f"{name} = {texts[0]}"
        return f"{texts[0]} ≤ {name} {_SIGNS[last_sign]} {texts[1]}"

    def _among(self, condition: Condition) -> str:
        values = self.legend.categories[self.names[condition.column]]
        passes = replace(condition, column=0).holds(np.arange(len(values))[:, None])
        if runs := cycle_phrases(values, set(np.flatnonzero(passes).tolist())):
            return f"is {' or '.join(runs)}"
        names = [values[i] for i in condition.members]
        if len(names) == 1:
            return f"= {names[0]}" if condition.operator == "in" else f"≠ {names[0]}"
        if self._is_ordered(condition.column):
            is_top = condition.members[0] > 0
            return f"is at least {names[0]}" if is_top else f"is at most {names[-1]}"
        names = list(self.in_order(names) or names)
        if condition.operator == "in":
            return f"is {', '.join(names[:-1])} or {names[-1]}"
        return f"is neither {' nor '.join(names)}"

    def _is_ordered(self, column: int) -> bool:
        return bool(self.directions and self.directions[column])

    def _value(self, column: int, value: float) -> str:
        return self.legend.dates.get(self.names[column], exact_number)(value)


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
