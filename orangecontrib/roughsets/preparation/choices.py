"""What a user can say about the columns of a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..core.data.numerals import as_number
from .spelling import number_text

CONDITION = "condition"
DECISION = "decision"
IGNORED = "ignored"
GROUP = "group"
TIME = "time"
PROTECTED = "protected"
#: The roles that only one column can have.
SINGLE = (GROUP, TIME)

NUMERIC = "numeric"
CATEGORICAL = "categorical"

GAIN = "gain"
COST = "cost"
UNORDERED = "none"


@dataclass(frozen=True)
class Choices:
    """What the user has set. Everything else is guessed."""

    roles: Mapping[str, str] = field(default_factory=dict)
    kinds: Mapping[str, str] = field(default_factory=dict)
    missing: tuple[str, ...] = ()
    merge_case: bool = False
    decision_bins: int | None = None
    guess_identifiers: bool = True
    keep_sentinels: bool = False  #: take values such as -999 for numbers, however far they lie
    no_decision: bool = False  #: guess none
    directions: Mapping[str, str] = field(default_factory=dict)
    orders: Mapping[str, Sequence[str]] = field(default_factory=dict)  #: worst or least first

    def __post_init__(self) -> None:
        """Cells are compared as text, so "-999.0" must also stand for "-999"."""
        numbers = filter(np.isfinite, map(as_number, self.missing))
        marks = dict.fromkeys([*self.missing, *map(number_text, numbers)])
        object.__setattr__(self, "missing", tuple(marks))


def merged_roles(roles: Mapping[str, str], added: Mapping[str, str]) -> dict[str, str]:
    """Return both. New decisions replace the earlier ones, and so do a new Group and Time."""
    moved = {DECISION, *SINGLE}.intersection(added.values())
    return {**{name: role for name, role in roles.items() if role not in moved}, **added}
