"""What a user can say about the columns of a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from .spelling import as_number, number_text

CONDITION, DECISION, IGNORED, GROUP, TIME = "condition", "decision", "ignored", "group", "time"
#: The roles that only one column can have.
SINGLE = (DECISION, GROUP, TIME)
NUMERIC, CATEGORICAL = "numeric", "categorical"
GAIN, COST, UNORDERED = "gain", "cost", "none"


@dataclass(frozen=True)
class Choices:
    """What the user has set. Everything else is guessed."""

    roles: Mapping[str, str] = field(default_factory=dict)
    kinds: Mapping[str, str] = field(default_factory=dict)
    missing: tuple[str, ...] = ()
    merge_case: bool = False
    decision_bins: int | None = None
    guess_identifiers: bool = True
    number_decision: bool = False  #: keep a numeric decision a number, however few its values
    directions: Mapping[str, str] = field(default_factory=dict)
    orders: Mapping[str, Sequence[str]] = field(default_factory=dict)  #: worst or least first

    def __post_init__(self) -> None:
        """Cells are compared as text, so "-999.0" must also stand for "-999"."""
        numbers = filter(np.isfinite, map(as_number, self.missing))
        marks = dict.fromkeys([*self.missing, *map(number_text, numbers)])
        object.__setattr__(self, "missing", tuple(marks))


def with_roles(roles: Mapping[str, str], added: Mapping[str, str]) -> dict[str, str]:
    """Return both, with a role of one column taken from the column that had it."""
    moved = set(SINGLE).intersection(added.values())
    return {**{name: role for name, role in roles.items() if role not in moved}, **added}
