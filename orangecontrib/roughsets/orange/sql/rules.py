"""Rules as one SQL expression."""

from collections.abc import Callable, Sequence
from functools import cache, partial, reduce

import numpy as np
from Orange.data import Variable
from sqlglot import exp

from ...core.models.rulesets.rule import Condition, Rule, is_idle, is_list
from ..door.profile import TrainingProfile
from .cells import Cells
from .dialects import (
    Dialect,
    Sql,
    all_of,
    any_of,
    case,
    dialect_named,
    double,
    negated,
    number,
)

ToSql = Callable[[Condition], Sql]

#: The vote of exact rules, as in `deciding`. Sums that differ only by rounding are a tie.
_WINNER = (
    "SELECT choice FROM ballots WHERE met > 0 GROUP BY needed - met, choice "
    "ORDER BY MIN(needed - met), FLOOR(SUM(support * met / needed) * 1e12 + 0.5) DESC, choice "
    "LIMIT 1"
)


def rules_sql(
    rules: Sequence[Rule],
    attributes: Sequence[Variable],
    classes: Sequence[str],
    class_weights: np.ndarray,
    dialect_name: str,
    profile: TrainingProfile | None = None,
) -> str:
    """Return an expression that gives the name of each row's class."""
    dialect = dialect_named(dialect_name)
    cells = Cells(dialect, profile)
    test = cache(partial(_test, attributes, cells))
    answers = [dialect.string(name) for name in classes]
    if is_list(rules):
        branches = [
            (all_of(list(map(test, rule.conditions))), answers[rule.answer])
            for rule in rules[:-1]
            if not is_idle(rule, rules)
        ]
        return cells.around(dialect.write_case(branches, answers[rules[-1].label]))

    largest_first = (-class_weights).argsort(kind="stable").tolist()
    branches = [(number(place), answers[label]) for place, label in enumerate(largest_first)]
    if not rules:
        return dialect.write(answers[largest_first[0]])
    vote = _vote(rules, test, largest_first, class_weights.mean(), dialect)
    return cells.around(dialect.write_case(branches[1:], answers[largest_first[0]], subject=vote))


def _vote(
    rules: Sequence[Rule], test: ToSql, largest_first: list[int], unit: float, dialect: Dialect
) -> str:
    """Write a query for the winner's place among the classes. The largest one wins a tie."""
    rows = []
    for rule in rules:
        met = [case([(test(condition), number(1))], number(0)) for condition in rule.conditions]
        met = met or [number(1)]
        support = double(rule.support / unit)
        place = number(largest_first.index(rule.label))
        rows.append([place, support, number(len(met)), reduce(_plus, met)])
    ballots = dialect.write_table("ballots", ["choice", "support", "needed", "met"], rows)
    return dialect.write_query(_WINNER, ballots)


def _plus(left: Sql, right: Sql) -> Sql:
    return exp.Add(this=left, expression=right)


def _test(attributes: Sequence[Variable], cells: Cells, condition: Condition) -> Sql:
    variable = attributes[condition.column]
    column = cells.column(variable)
    match condition.operator:
        case "missing" if condition.members:  # special codes that count as missing
            return any_of([column.is_missing(), column.is_among(condition.members)])
        case "missing":
            return column.is_missing()
        case "known":
            return negated(column.is_missing())
        case "in":
            return column.is_among(condition.members)
        case "not in":
            return column.is_none_of(condition.members)
    if variable.is_discrete:
        return column.is_among([condition.value])
    passes = column.compare(condition.operator, condition.value)
    return all_of([passes, column.is_none_of(condition.members)]) if condition.members else passes
