"""What the engine is asked for and what it answers."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

#: Shares of a neighborhood are compared with this slack.
SHARE_SLACK = 1e-12

#: A number, or an array of them with one entry per set of attributes.
Means = Any


class RowMeans(NamedTuple):
    """Weighted means over rows, with K the share of a row's own class among its neighbors.

    A row with no neighbor of another class adds nothing to any of them, which is why the engine
    can forget such a row.
    """

    outside: Means  #: 1 if K < beta
    log_loss: Means  #: -ln K
    foes: Means  #: neighbors of other classes
    impurity: Means  #: 1 - K if K >= beta
    cost: Means  #: the price of the cheapest decision


#: The places of those fields in an array of sums.
OUTSIDE, LOG_LOSS, FOES, IMPURITY, COST = range(len(RowMeans._fields))


@dataclass(frozen=True)
class Request:
    beta: float = 1.0
    any_foe: bool = False  #: only `outside` at beta 1 is needed, so one foe settles a row
    by_class: bool = False
    losses: tuple[float, ...] = ()  #: false accept, false reject, defer member, defer other
    stakes: tuple[float, ...] = ()  #: per class, its part in a row's cost

    def terms(self) -> np.ndarray:
        """Return the least purity that counts as positive, then the losses and the stakes."""
        return np.array([self.beta - SHARE_SLACK, *self.losses, *self.stakes])


def action_costs(
    share: Means, false_accept: float, false_reject: float, defer_member: float, defer_other: float
) -> tuple[Means, Means, Means]:
    """Return the expected costs of accepting, rejecting and deferring, at a class's share."""
    return (
        (1 - share) * false_accept,
        share * false_reject,
        share * defer_member + (1 - share) * defer_other,
    )
