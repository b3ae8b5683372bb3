"""Rules as a CASE expression in standard SQL."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from Orange.data import Domain, Variable
from Orange.preprocess.discretize import Discretizer
from Orange.preprocess.impute import ReplaceUnknowns

from ...core.models.rulesets.rule import Condition, Rule, is_idle
from ...preparation.recode import Recode, holds_dates
from ...preparation.spelling import as_number
from ..rules.phrases import threshold


def _text(value: str, quote: str = "'") -> str:
    return quote + value.replace(quote, 2 * quote) + quote


def _literal(variable: Variable, value: float) -> str:
    if variable.is_discrete:
        return _text(variable.values[int(value)])
    return (
        _text(threshold(variable, value)) if holds_dates(variable) else threshold(variable, value)
    )


class Sql:
    """Writes rules over the attributes of `domain` in terms of the columns of `original`."""

    def __init__(self, domain: Domain, original: Domain, classes: Sequence[str]) -> None:
        self._attributes, self._original = domain.attributes, original
        self._classes = [_text(name) for name in classes]

    def in_turn(self, rules: Sequence[Rule]) -> str:
        cases = [
            f"  WHEN {' AND '.join(map(self._test, rule.conditions)) or '1 = 1'}"
            f" THEN {self._classes[rule.label]}"
            for rule in rules[:-1]
            if not is_idle(rule, rules)
        ]
        return self._case("CASE", cases, rules[-1].label)

    def by_vote(self, rules: Sequence[Rule], class_weights: np.ndarray) -> str:
        """Classes are numbered from the largest, which wins ties."""
        ranked = (-class_weights).argsort(kind="stable").tolist()
        if not rules:
            return self._case("CASE", [], ranked[0])
        ballots = ",\n".join(
            f"    ({ranked.index(rule.label)}, {rule.support / class_weights.mean():.17e}, "
            f"{len(rule.conditions) or 1}, {self._met(rule.conditions)})"
            for rule in rules
        )
        vote = (
            f"CASE (\n  WITH ballots (choice, support, needed, met) AS (VALUES\n{ballots}\n  )\n"
            "  SELECT choice FROM ballots WHERE met > 0 GROUP BY needed - met, choice\n"
            "  ORDER BY needed - met, ROUND(SUM(support * met / needed), 12) DESC, choice\n"
            "  LIMIT 1\n)"
        )
        cases = [f"  WHEN {i} THEN {self._classes[label]}" for i, label in enumerate(ranked)]
        return self._case(vote, cases[1:], ranked[0])

    def _case(self, head: str, cases: list[str], default: int) -> str:
        otherwise = self._classes[default]
        return "\n".join(
            [head, *(cases or [f"  WHEN 1 = 1 THEN {otherwise}"]), f"  ELSE {otherwise}", "END"]
        )

    def _met(self, conditions: Sequence[Condition]) -> str:
        return " + ".join(f"CASE WHEN {self._test(c)} THEN 1 ELSE 0 END" for c in conditions) or "1"

    def _test(self, condition: Condition) -> str:
        variable, operator = self._attributes[condition.column], condition.operator
        is_cut = variable not in self._original and type(variable.compute_value) is Discretizer
        if operator in ("missing", "known"):
            column = self._column(variable.compute_value.variable if is_cut else variable)
            return f"{column} IS {'NOT ' * (operator == 'known')}NULL"
        if is_cut:
            return self._ranges(variable, condition)
        column = self._column(variable)
        if condition.members:
            members = ", ".join(_literal(variable, i) for i in condition.members)
            return f"{column} {operator.upper()} ({members})"
        return f"{column} {operator.replace('==', '=')} {_literal(variable, condition.value)}"

    def _ranges(self, variable: Variable, condition: Condition) -> str:
        """Test the number that a preprocessor has cut into ranges."""
        source, points = variable.compute_value.variable, variable.compute_value.points
        column, codes = self._column(source), np.arange(len(points) + 1.0)
        passing = condition.holds(
            np.broadcast_to(codes[:, None], (len(codes), condition.column + 1))
        )
        ranges = []
        for passes, run in groupby(range(len(codes)), passing.__getitem__):
            if passes:
                span = list(run)
                ends = [(">=", span[0] - 1), ("<", span[-1])]
                tests = [
                    f"{column} {sign} {_literal(source, points[i])}"
                    for sign, i in ends
                    if 0 <= i < len(points)
                ]
                ranges.append(" AND ".join(tests) or f"{column} IS NOT NULL")
        return f"({' OR '.join(ranges)})"

    def _column(self, variable: Variable) -> str:
        compute = variable.compute_value
        if variable in self._original:
            name, marks = (
                _text(variable.name, '"'),
                compute.missing if isinstance(compute, Recode) else (),
            )
            if variable.is_discrete:
                literals = [_text(mark) for mark in marks]
            else:
                numbers = [] if holds_dates(variable) else map(as_number, marks)
                literals = [_literal(variable, x) for x in numbers if np.isfinite(x)]
            for literal in literals:
                name = f"NULLIF({name}, {literal})"
            return name
        if type(compute) is ReplaceUnknowns:
            column = self._column(compute.variable)
            is_known = np.isfinite(compute.value)
            return (
                f"COALESCE({column}, {_literal(variable, compute.value)})" if is_known else column
            )
        raise ValueError(
            f"The rules use '{variable.name}', which a preprocessor computes in a way that SQL "
            "cannot follow. Leave that step out, or apply it to the table beforehand."
        )
