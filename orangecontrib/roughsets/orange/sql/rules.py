"""Rules as one SQL expression."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np
from Orange.data import Variable

from ...core.models.rulesets.rule import Condition, Rule, is_idle, is_list
from ..door.profile import TrainingProfile
from .cells import Cells
from .dialects import case, dialect_named, double

#: The vote of exact rules, as in `deciding`. Sums that differ only by rounding are a tie.
_WINNER = (
    "(SELECT choice FROM t WHERE met > 0 GROUP BY needed - met, choice "
    "ORDER BY MIN(needed - met), FLOOR(SUM(support * met / needed) * 1e12 + 0.5) DESC, choice "
    "LIMIT 1)"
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
    if is_list(rules):
        answers = [dialect.string(name) for name in classes]
        branches = [
            (" AND ".join(map(test, rule.conditions)) or "1 = 1", answers[rule.answer])
            for rule in rules[:-1]
            if not is_idle(rule, rules)
        ]
        return cells.around(case(branches, answers[rules[-1].label], in_lines=True))

    largest_first = (-class_weights).argsort(kind="stable").tolist()  # the largest wins a tie
    if not rules:
        return dialect.string(classes[largest_first[0]])
    rows = []
    for rule in rules:
        met = [case([(test(condition), "1")], "0") for condition in rule.conditions] or ["1"]
        support = double(rule.support / class_weights.mean())
        rows.append([str(largest_first.index(rule.label)), support, str(len(met)), " + ".join(met)])
    ballots = dialect.table_of("ballots", ["choice", "support", "needed", "met"], rows)
    winner = dialect.standard(_WINNER, t=ballots)
    return cells.around(dialect.name_at(winner, [classes[label] for label in largest_first]))


def _test(attributes: Sequence[Variable], cells: Cells, condition: Condition) -> str:
    variable = attributes[condition.column]
    column = cells.column(variable)
    match condition.operator:
        case "missing" if condition.members:  # special codes that count as missing
            return f"({column.is_missing()} OR {column.is_among(condition.members)})"
        case "missing":
            return column.is_missing()
        case "known":
            return column.is_none_of([])
        case "in":
            return column.is_among(condition.members)
        case "not in":
            return column.is_none_of(condition.members)
    if variable.is_discrete:
        return column.is_among([condition.value])
    passes = column.compare(condition.operator, condition.value)
    return f"{passes} AND {column.is_none_of(condition.members)}" if condition.members else passes
