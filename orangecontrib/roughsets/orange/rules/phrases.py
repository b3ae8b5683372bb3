"""Rules in words."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from Orange.data import Variable

from ...core.models.rulesets.rule import Condition, Rule
from ...preparation.order import recognised
from ...preparation.recode import holds_dates

_SIGNS = {"==": "=", ">=": "≥", "<=": "≤"}
_WORDS = {"==": "=", ">=": "is at least", "<=": "is at most"}


def threshold(variable: Variable, value: float) -> str:
    """Return a number or a moment in full, so that the printed rule is the real one."""
    if not holds_dates(variable):
        return repr(float(value)).removesuffix(".0")
    moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=value)
    text = moment.astimezone(variable.timezone).replace(tzinfo=None).isoformat(" ")
    if not variable.have_date:
        return text.partition(" ")[2]
    return text if variable.have_time else text.removesuffix(" 00:00:00")


def premise(rule: Rule, attributes: Sequence[Variable], directions: Sequence[int] | None) -> str:
    columns: dict[int, dict[str, Condition]] = {}
    for condition in rule.conditions:
        columns.setdefault(condition.column, {})[condition.operator] = condition
    parts = (
        _phrase(attributes[column], tests, bool(directions and directions[column]))
        for column, tests in columns.items()
    )
    return " AND ".join(parts) or ("no rule applies" if rule.is_default else "anything")


def conclusion(rule: Rule, label: str) -> str:
    """Return what follows the decision's name."""
    return f"{_WORDS[rule.relation]} {label}"


def _phrase(variable: Variable, tests: dict[str, Condition], is_ordered: bool) -> str:
    name = variable.name
    if "==" in tests:
        return f"{name} = {variable.values[int(tests['=='].value)]}"
    if "in" in tests or "not in" in tests:
        return f"{name} {_among(variable.values, tests.get('in') or tests['not in'], is_ordered)}"
    cuts = {key: threshold(variable, tests[key].value) for key in (">=", "<=") if key in tests}
    if len(cuts) == 2:
        return f"{cuts['>=']} ≤ {name} ≤ {cuts['<=']}"
    for operator, cut in cuts.items():
        return f"{name} {(_WORDS if is_ordered else _SIGNS)[operator]} {cut}"
    return f"{name} is {next(iter(tests))}"


def _among(values: Sequence[str], condition: Condition, is_ordered: bool) -> str:
    names = [values[i] for i in condition.members]
    if len(names) == 1:
        return f"{'=' if condition.operator == 'in' else '≠'} {names[0]}"
    if is_ordered:
        is_top = condition.members[0] > 0
        return f"is at least {names[0]}" if is_top else f"is at most {names[-1]}"
    names = list(recognised(names) or names)
    if condition.operator == "in":
        return f"is {', '.join(names[:-1])} or {names[-1]}"
    return f"is neither {' nor '.join(names)}"
