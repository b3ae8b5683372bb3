"""Exact rules of "at least" and "at most" a class, as in DomLEM (Greco and others)."""

from collections.abc import Collection, Iterator

import numpy as np

from ...data.system import DecisionSystem
from ...exact.measures.unions import lower_approximations
from ...exact.relations.cones.engine import SIGNS
from ...exact.relations.dominance import Dominance
from ...exact.relations.sums import SHARE_SLACK
from ...runtime.progress import Watch, part
from ...runtime.threads import Threads
from .codes import Codes
from .dnf import Premise, passing
from .rule import RELATIONS, Rule, is_idle, meeting, recounted, without_redundant


def induce_ordered(
    system: DecisionSystem, order: Dominance, possible: bool, times: Collection[int], watch: Watch
) -> tuple[Rule, ...]:
    """Cover each union's lower approximation, or with `possible` the union, and add a default."""
    columns, n_classes = range(len(system.names)), len(system.classes)
    lower = lower_approximations(system, order, columns, Watch(part(watch, 0, 0.1)))
    threads, everyone, rules = Threads(watch), np.ones(len(system.labels), bool), []
    with threads.turn():
        codes = Codes(system, order._directions(system), times, np.inf, threads)
        for side, sign in enumerate(SIGNS):
            done = ~everyone  # by the rules for a narrower union
            for i, label in enumerate(range(n_classes)[::-sign][:-1]):
                watch(0.1 + 0.45 * (side + i / (n_classes - 1)))
                union = sign * (system.labels - label) >= 0
                goal, foes = (
                    (union, lower[1 - side, label - sign])
                    if possible
                    else (lower[side, label], ~union)
                )
                allowed = 0 if possible else order.consistency * system.weights[foes].sum()
                found = list(_cover(codes, sign, goal & ~done, foes, allowed * (1 + SHARE_SLACK)))
                for premise, _ in without_redundant(found, len(goal)):
                    rules.append(
                        Rule(codes.conditions(premise, everyone), label, (), RELATIONS[sign])
                    )
                done |= goal
    return _listed(rules, system)


def _cover(
    codes: Codes, sign: int, goal: np.ndarray, foes: np.ndarray, allowed: float
) -> Iterator[tuple[Premise, np.ndarray]]:
    """Yield premises that meet at most the `allowed` weight of foes, each with its goal rows."""
    weights, left = codes.system.weights, goal.copy()
    stakes = np.where(goal, weights, -weights) / weights.min()
    while left.any():
        premise, rows = [], np.flatnonzero(left | foes)
        while weights[rows] @ foes[rows] > allowed and (
            test := codes.best(rows, stakes[rows], sign, 0)
        ):
            premise.append(test)
            rows = rows[test.rows[rows]]
        most = max(allowed, weights[passing(premise, foes)].sum())
        for spare in list(premise):
            others = [test for test in premise if test is not spare]
            premise = others if weights[passing(others, foes)].sum() <= most else premise
        covered = np.flatnonzero(passing(premise, goal))
        left[covered] = False
        yield premise, covered


def _listed(rules: list[Rule], system: DecisionSystem) -> tuple[Rule, ...]:
    """Take the default that errs least. Rules that lift a row above it come first, the highest
    first, and then those that push it below. So a better row never gets a worse class."""
    n_classes, values = len(system.classes), np.asfortranarray(system.values)
    least, most = np.zeros(len(values), int), np.full(len(values), n_classes - 1)
    for rule in rules:
        rows = meeting(rule.conditions, values)
        bound, tighter = (least, np.maximum) if rule.relation == ">=" else (most, np.minimum)
        bound[rows] = tighter(bound[rows], rule.label)
    errors = [
        abs(np.where(least > label, least, most.clip(0, label)) - system.labels) @ system.weights
        for label in range(n_classes)
    ]
    default = Rule((), int(np.argmin(errors)), (), is_default=True)
    table = values, system.labels, system.weights, n_classes

    def place(rule: Rule) -> tuple[float, ...]:
        distance = abs(rule.label - default.label)
        return (
            is_idle(rule, [default]),
            not distance,
            rule.relation == "<=",
            -distance,
            -rule.support,
        )

    ordered = sorted(recounted(rules, *table, in_turn=False), key=place)
    return recounted([*ordered, default], *table, in_turn=False)
