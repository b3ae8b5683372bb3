"""Decision rules, and the rows that each one stands for."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from ....stored import stored

Body = TypeVar("Body")

#: By a rule's sign: 0 for just its class, 1 for at least that, and -1 for at most.
RELATIONS = {0: "==", 1: ">=", -1: "<="}
_COMPARE = {"==": np.equal, "<": np.less, "<=": np.less_equal, ">=": np.greater_equal}
#: The normal quantile of a 95% interval.
_Z = 1.959964


@stored("rule condition")
@dataclass(frozen=True)
class Condition:
    """A missing cell meets only "missing".

    operator: "==", "<", "<=", ">=", "missing", "known", or "in" or "not in" the `members`.
    members: categories, or a number's special codes. These fail a comparison, and count as missing.
    """

    column: int
    operator: str
    value: float = 0.0
    members: tuple[Any, ...] = ()

    def holds(self, values: np.ndarray) -> np.ndarray:
        x = values[..., self.column]
        if self.operator == "missing":
            return np.isnan(x) | np.isin(x, self.members) if self.members else np.isnan(x)
        if self.operator == "known":
            return ~np.isnan(x)
        if self.operator == "in":
            return np.isin(x, self.members)
        if self.operator == "not in":
            return ~np.isin(x, self.members) & ~np.isnan(x)
        passes = np.asarray(_COMPARE[self.operator](x, self.value))
        return passes & ~np.isin(x, self.members) if self.members else passes


def meeting(conditions: Iterable[Condition], values: np.ndarray) -> np.ndarray:
    """Return which rows meet all conditions."""
    met = np.ones(len(values), bool)
    for condition in conditions:
        met &= condition.holds(values)
    return met


@stored("rule")
@dataclass(frozen=True)
class Rule:
    conditions: tuple[Condition, ...]
    label: int
    covered: tuple[float, ...]  #: per class, the weight of the training rows that it covers
    relation: str = "=="  #: of a row's class to `label`; under an order also ">=" or "<="
    is_default: bool = False  #: it ends a list, and takes the rows that no other rule decides
    #: Set if the rule only shows where `label` gathers: the likelier class that its rows get.
    likelier: int | None = None

    @property
    def answer(self) -> int:
        """The class that the rule's rows get."""
        return self.label if self.likelier is None else self.likelier

    def agrees(self, labels: np.ndarray) -> np.ndarray:
        return np.asarray(_COMPARE[self.relation](labels, self.label))

    @property
    def support(self) -> float:
        return float(np.dot(self.covered, self.agrees(np.arange(len(self.covered)))))

    @property
    def confidence(self) -> float:
        return self.support / (sum(self.covered) or 1)

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval of the confidence."""
        total = sum(self.covered) + _Z**2
        variance = max(self.support * (1 - self.confidence), 0)
        middle = (self.support + _Z**2 / 2) / total
        spread = _Z * (variance + _Z**2 / 4) ** 0.5 / total
        return max(round(middle - spread, 12), 0.0), min(round(middle + spread, 12), 1.0)


def is_list(rules: Sequence[Rule]) -> bool:
    """Tell rules of which the first that a row meets decides from rules that vote."""
    return bool(rules) and rules[-1].is_default


def is_idle(rule: Rule, rules: Sequence[Rule]) -> bool:
    """Tell whether a rule claims less than the default, as "at least C" does where that is B."""
    last = rules[-1]
    return last.is_default and rule.label != last.label and bool(rule.agrees(np.array(last.label)))


def rows_of(rules: Sequence[Rule], values: np.ndarray, in_turn: bool) -> Iterator[np.ndarray]:
    """Yield each rule's rows: all that meet it, or `in_turn` those that it decides.

    The default has those that are left.
    """
    values = np.asfortranarray(values)
    left = np.ones(len(values), bool)
    for rule in rules:
        rows = meeting(rule.conditions, values)
        decided = np.zeros_like(rows) if is_idle(rule, rules) else rows & left
        yield decided if in_turn or rule.is_default else rows
        left &= ~decided


def recounted(
    rules: Sequence[Rule],
    values: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    n_classes: int,
    in_turn: bool,
) -> tuple[Rule, ...]:
    """Return the rules with the weights of their rows in a table."""
    counted = []
    for rule, rows in zip(rules, rows_of(rules, values, in_turn), strict=True):
        covered = np.bincount(labels[rows], weights[rows], n_classes)
        counted.append(replace(rule, covered=tuple(covered.tolist())))
    return tuple(counted)


def without_redundant(
    found: list[tuple[Body, np.ndarray]], n_rows: int
) -> Iterator[tuple[Body, np.ndarray]]:
    """Drop the rules, narrowest first, whose rows other rules cover."""
    times_covered = np.zeros(n_rows, int)
    for _, rows in found:
        times_covered[rows] += 1
    for body, rows in sorted(found, key=lambda rule: len(rule[1])):
        if (times_covered[rows] > 1).all():
            times_covered[rows] -= 1
        else:
            yield body, rows
