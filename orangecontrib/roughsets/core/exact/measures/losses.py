"""The prices of wrong and deferred decisions, and the decisions that they imply."""

from dataclasses import astuple, dataclass
from typing import Annotated, Any

import numpy as np

from ....stored import stored
from ...options.settings import Checked, Number
from ..relations.sums import SHARE_SLACK, action_costs

ACCEPT, REJECT, DEFER = range(3)
_PRICE = Number(exclude=0)


@stored("losses")
@dataclass(frozen=True, kw_only=True)
class Losses(Checked):
    """What mistakes about one class cost. A right decision costs nothing.

    false_accept: calling a row a member of the class when it is not.
    false_reject: calling a member something else.
    defer_member, defer_other: leaving a member, or another row, undecided.

    >>> Losses().thresholds
    (0.25, 0.75)
    """

    false_accept: Annotated[float, _PRICE] = 1.0
    false_reject: Annotated[float, _PRICE] = 1.0
    defer_member: Annotated[float, _PRICE] = 0.25
    defer_other: Annotated[float, _PRICE] = 0.25

    @property
    def break_even(self) -> float:
        """The probability at which accepting costs as much as rejecting."""
        return self.false_accept / (self.false_accept + self.false_reject)

    @property
    def thresholds(self) -> tuple[float, float]:
        """Reject up to the first probability and accept from the second. Equal if none defers."""
        costs = _costs(self, self.break_even)
        if min(costs[ACCEPT], costs[REJECT]) <= costs[DEFER]:
            return self.break_even, self.break_even
        saved_on_member = self.false_reject - self.defer_member
        saved_on_other = self.false_accept - self.defer_other
        reject_up_to = self.defer_other / (self.defer_other + saved_on_member)
        accept_from = saved_on_other / (saved_on_other + self.defer_member)
        return reject_up_to, accept_from


def _costs(losses: Losses, share: Any) -> tuple[Any, ...]:
    return action_costs(share, *astuple(losses))


def cheapest_actions(losses: Losses, shares: np.ndarray) -> np.ndarray:
    """Return ACCEPT, REJECT or DEFER for each probability. Ties go to the earlier of those."""
    costs = np.array(_costs(losses, shares))
    return np.argmax(costs <= costs.min(axis=0) + SHARE_SLACK * max(astuple(losses)), axis=0)


def paid(losses: Losses, actions: np.ndarray, is_member: np.ndarray) -> np.ndarray:
    """Return what each action costs once the truth is known."""
    return np.choose(actions, _costs(losses, is_member.astype(float)))
