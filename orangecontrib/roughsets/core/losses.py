"""The prices of wrong and deferred decisions, and the decisions that they imply."""

from dataclasses import astuple, dataclass, fields
from typing import Any

import numpy as np

from . import checks
from .counting.tallies import SHARE_SLACK, action_costs

ACCEPT, REJECT, DEFER = range(3)


@dataclass(frozen=True, kw_only=True)
class Losses:
    """What mistakes about one class cost. A right decision costs nothing.

    false_accept: calling a row a member of the class when it is not.
    false_reject: calling a member something else.
    defer_member, defer_other: leaving a member, or another row, undecided.

    >>> Losses().thresholds
    (0.25, 0.75)
    """

    false_accept: float = 1.0
    false_reject: float = 1.0
    defer_member: float = 0.25
    defer_other: float = 0.25

    def __post_init__(self) -> None:
        for name in (field.name for field in fields(self)):
            object.__setattr__(self, name, checks.number(name, getattr(self, name), 0, exclude=0))

    @property
    def thresholds(self) -> tuple[float, float]:
        """Reject up to the first probability and accept from the second. Equal if none defers."""
        accept, reject, member, other = astuple(self)
        even = accept / (accept + reject)
        if min(_costs(self, even)[:DEFER]) <= _costs(self, even)[DEFER]:
            return even, even
        return other / (other + reject - member), (accept - other) / (accept - other + member)


def _costs(losses: Losses, share: Any) -> tuple[Any, ...]:
    return action_costs(share, *astuple(losses))


def cheapest_actions(losses: Losses, shares: np.ndarray) -> np.ndarray:
    """Return ACCEPT, REJECT or DEFER for each probability. Ties go to the earlier of those."""
    costs = np.array(_costs(losses, shares))
    return np.argmax(costs <= costs.min(axis=0) + SHARE_SLACK * max(astuple(losses)), axis=0)


def paid(losses: Losses, actions: np.ndarray, is_member: np.ndarray) -> np.ndarray:
    """Return what each action costs once the truth is known."""
    return np.choose(actions, _costs(losses, is_member.astype(float)))


def trivial_costs(losses: Losses, share: float) -> tuple[float, ...]:
    """Return the cost per row of accepting all, rejecting all and deferring all."""
    return _costs(losses, share)
