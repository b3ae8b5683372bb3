"""Adds to a list the pockets where a rare class gathers, though another class stays likelier."""

from collections.abc import Iterator

import numpy as np

from .growing import Limits, agreeing
from .lists import Draft, DraftList, Lister
from .pockets import best_pocket

#: The ratio of the largest class to a rare one. Of two classes, that is one row in five.
_RARITY = 4
#: A pocket's least lift by default: its rate of the class over the table's rate.
_LIFT = 2
#: Unasked, a list gets no more pockets, for it is to stay short.
MOST_POCKETS = 5
#: A pocket puts no row right, so its evidence must reach all of its cost, as Bonferroni has it.
_EVIDENCE = 1.0


def asks_for_pockets(limits: Limits) -> bool:
    """Tell whether the user takes rules that are more often wrong than right."""
    return 0 < limits.confidence < 0.5


def with_pockets(lister: Lister, found: DraftList, limits: Limits, decide: bool) -> DraftList:
    """Put up to `limits.rules` pockets each before the rule that has decided its rows.

    decide: whether a pocket's rows get its class. They otherwise keep the one that they had, so
        that no prediction is worse, and only their probabilities change.
    """
    system = lister.table.system
    rules: list[Draft] = []
    room = limits.rules
    left = lister.among
    default = lister.draft([], found.default, 0)
    for host in [*found.rules, default]:
        rows = left & host.rows
        left = left & ~host.rows
        if lister.table.ordered and host is not default:
            rules.append(host)
            continue
        for label, sign, share in _wanted(lister, host.label, decide):
            least = limits.confidence if decide else max(limits.confidence, _LIFT * share)
            own_limits = limits._replace(confidence=least, evidence=_EVIDENCE)
            while room > 0:
                pocket = best_pocket(lister.table, lister.worths, label, sign, rows, own_limits)
                if pocket is None:
                    break
                rule = lister.draft(host.premise + pocket.premise, label, sign)
                rest = rows & ~rule.rows
                host_support = system.weights[rest & (system.labels == host.label)].sum()
                if host is not default and host_support < limits.support:
                    break
                if not (decide or _is_likeliest(lister, label, rows & rule.rows)):
                    rule = rule._replace(likelier=host.label)
                rules.append(rule)
                rows = rest
                room -= 1
        if host is not default:
            rules.append(host)
    return DraftList(rules, found.default)


def _wanted(lister: Lister, host: int, any_smaller: bool) -> Iterator[tuple[int, int, float]]:
    """Yield the classes to look for among the rows that get `host`, each with a sign and its share.

    Under an order these are the next ones up and down, or a better row could get a worse class.
    """
    sizes = lister.sizes(lister.among)
    classes = np.arange(len(sizes))
    if lister.table.ordered:
        candidates = [(host + sign, sign) for sign in (1, -1) if host + sign in classes]
    else:
        candidates = [(label, 0) for label in classes.tolist() if label != host]
    for label, sign in candidates:
        size = sizes[agreeing(classes, label, sign)].sum()
        if size < sizes[host] and (any_smaller or _RARITY * size <= sizes.max()):
            yield label, sign, size / sizes.sum()


def _is_likeliest(lister: Lister, label: int, rows: np.ndarray) -> bool:
    return not lister.table.ordered and lister.sizes(rows).argmax() == label
