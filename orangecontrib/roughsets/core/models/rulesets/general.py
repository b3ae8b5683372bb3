"""Few and general rules. Held-out rows choose how strict to be."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from ....stored import stored
from ...data.system import DecisionSystem
from ...evaluation.content import content_order
from ...inference.dependence import case_worths
from ...options.settings import Checked, Count, Share
from ...runtime.progress import Watch
from ...runtime.threads import Threads
from .codes import CodedTable
from .growing import Limits
from .lists import DraftList, Lister
from .rare import MOST_POCKETS, asks_for_pockets, with_pockets
from .rule import RELATIONS, Rule, recounted
from .trials import MOST_RULES, Trials

#: With fewer rows, even a column that decides them all can hardly beat chance on held-out ones.
FEWEST_ROWS = 20
#: The most ranges in which a number is ranked. A threshold is off by a thousandth of the rows.
_RANGES = 1024


@stored("strictness")
@dataclass(frozen=True, kw_only=True)
class Strictness(Checked):
    """Within these limits, held-out rows choose the list."""

    min_support: Annotated[int | None, Count()] = None
    min_confidence: Annotated[float | None, Share()] = None
    max_rules: Annotated[int | None, Count()] = None


def induce_general(
    system: DecisionSystem,
    asked: Strictness,
    directions: np.ndarray | None,
    times: Collection[int],
    watch: Watch,
) -> tuple[Rule, ...]:
    """Return a list of rules that ends in a default.

    Ties and samples go by the columns' names and the rows' content, and not by their places.
    """
    columns = sorted(range(len(system.names)), key=system.names.__getitem__)
    arranged = system.subset(content_order(system)).restrict(columns)
    directions = None if directions is None else directions[columns]
    times = [i for i, column in enumerate(columns) if column in times]
    threads = Threads(watch)
    with threads.turn():
        table = CodedTable(arranged, directions, times, _RANGES, threads)
        rules = _finished(table, _best_list(table, asked, watch), columns)
    watch(1)
    return recounted(
        rules, system.values, system.labels, system.weights, len(system.classes), in_turn=True
    )


def _best_list(table: CodedTable, asked: Strictness, watch: Watch) -> DraftList:
    worths = case_worths(table.system)
    lister = Lister(table, worths, np.ones(len(worths), bool))
    given = Limits(asked.min_support or 0, asked.min_confidence or 0, asked.max_rules or MOST_RULES)
    trials = Trials(table, worths, given, watch)
    limits = given._replace(rules=trials.most_rules(given, is_given=bool(asked.max_rules)))
    built = trials.method.build(lister, given)
    found = next(trials.method.shortened(lister, built, limits))

    room = asked.max_rules - len(found.rules) if asked.max_rules else MOST_POCKETS
    pocketed = with_pockets(lister, found, given._replace(rules=room), asks_for_pockets(given))
    if len(pocketed.rules) > len(found.rules) and trials.confirm_pockets(limits):
        return pocketed
    return found


def _finished(table: CodedTable, found: DraftList, columns: list[int]) -> list[Rule]:
    """Return rules on the values of the caller's `columns`, not yet counted."""
    rules = []
    left = np.ones(len(table.system.labels), bool)
    for draft in found.rules:
        conditions = tuple(
            replace(condition, column=columns[condition.column])
            for condition in table.conditions(draft.premise, left)
        )
        relation = RELATIONS[draft.sign]
        rules.append(Rule(conditions, draft.label, (), relation, likelier=draft.likelier))
        left = left & ~draft.rows
    return [*rules, Rule((), found.default, (), is_default=True)]
