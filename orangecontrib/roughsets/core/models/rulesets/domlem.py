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
from .codes import CodedTable, Premise, passing
from .rule import RELATIONS, Rule, is_idle, meeting, recounted, without_redundant


def induce_ordered(
    system: DecisionSystem, order: Dominance, possible: bool, times: Collection[int], watch: Watch
) -> tuple[Rule, ...]:
    """Cover each union's lower approximation, or with `possible` the union, and add a default."""
    n_classes = len(system.classes)
    columns = range(len(system.names))
    lower = lower_approximations(system, order, columns, Watch(part(watch, 0, 0.1)))
    everyone = np.ones(len(system.labels), bool)
    rules = []
    threads = Threads(watch)
    with threads.turn():
        table = CodedTable(system, order._directions(system), times, np.inf, threads)
        for side, sign in enumerate(SIGNS):
            done = ~everyone  # by the rules for a narrower union
            narrowest_first = range(n_classes)[::-sign][:-1]
            for i, label in enumerate(narrowest_first):
                watch(0.1 + 0.45 * (side + i / len(narrowest_first)))
                union = sign * (system.labels - label) >= 0
                if possible:
                    goal = union
                    foes = lower[1 - side, label - sign]
                    allowed = 0.0
                else:
                    goal = lower[side, label]
                    foes = ~union
                    allowed = order.consistency * system.weights[foes].sum() * (1 + SHARE_SLACK)
                found = list(_cover(table, sign, goal & ~done, foes, allowed))
                for premise, _ in without_redundant(found, len(goal)):
                    conditions = table.conditions(premise, everyone)
                    rules.append(Rule(conditions, label, (), RELATIONS[sign]))
                done |= goal
    return _listed(rules, system)


def _cover(
    table: CodedTable, sign: int, goal: np.ndarray, foes: np.ndarray, allowed: float
) -> Iterator[tuple[Premise, np.ndarray]]:
    """Yield premises that meet at most the `allowed` weight of foes, each with its goal rows."""
    weights = table.system.weights
    stakes = np.where(goal, weights, -weights) / weights.min()
    left = goal.copy()
    while left.any():
        premise = []
        rows = np.flatnonzero(left | foes)
        while weights[rows] @ foes[rows] > allowed:
            test = table.best(rows, stakes[rows], sign, caution=0.0)
            if test is None:
                break
            premise.append(test)
            rows = rows[test.rows[rows]]
        most_foes = max(allowed, weights[passing(premise, foes)].sum())
        for spare in list(premise):
            others = [test for test in premise if test is not spare]
            if weights[passing(others, foes)].sum() <= most_foes:
                premise = others
        covered = np.flatnonzero(passing(premise, goal))
        left[covered] = False
        yield premise, covered


def _listed(rules: list[Rule], system: DecisionSystem) -> tuple[Rule, ...]:
    """Rules that lift a row above the default come first, the highest first, and then those that
    push it below. So a better row never gets a worse class."""
    values = np.asfortranarray(system.values)
    default = Rule((), _best_default(rules, values, system), (), is_default=True)

    def place(rule: Rule) -> tuple[float, ...]:
        distance = abs(rule.label - default.label)
        pushes_down = rule.relation == "<="
        return is_idle(rule, [default]), distance == 0, pushes_down, -distance, -rule.support

    cells = values, system.labels, system.weights, len(system.classes)
    ordered = sorted(recounted(rules, *cells, in_turn=False), key=place)
    return recounted([*ordered, default], *cells, in_turn=False)


def _best_default(rules: list[Rule], values: np.ndarray, system: DecisionSystem) -> int:
    """Return the default with which the list errs by the fewest classes."""
    n_classes = len(system.classes)
    least = np.zeros(len(values), int)
    most = np.full(len(values), n_classes - 1)
    for rule in rules:
        rows = meeting(rule.conditions, values)
        if rule.relation == ">=":
            least[rows] = np.maximum(least[rows], rule.label)
        else:
            most[rows] = np.minimum(most[rows], rule.label)
    errors = []
    for default in range(n_classes):
        given = np.where(least > default, least, np.minimum(most, default))
        errors.append(abs(given - system.labels) @ system.weights)
    return int(np.argmin(errors))
