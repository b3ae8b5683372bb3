"""What a user can say about the columns of a table."""

from collections.abc import Iterable, Mapping, Sequence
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
#: What stands for the good class where the decision is a number.
HIGH = "high"


@dataclass(frozen=True)
class Choices:
    """What the user has set. Everything else is guessed."""

    roles: Mapping[str, str] = field(default_factory=dict)
    kinds: Mapping[str, str] = field(default_factory=dict)
    missing: tuple[str, ...] = ()
    missing_in: Mapping[str, Sequence[str]] = field(default_factory=dict)  #: marks by column
    merge_case: bool = False
    decision_bins: int | None = None
    no_guess: tuple[str, ...] = ()  #: the steps of guesses/steps.py that are switched off
    no_decision: bool = False  #: guess none
    directions: Mapping[str, str] = field(default_factory=dict)
    orders: Mapping[str, Sequence[str]] = field(default_factory=dict)  #: worst or least first
    known_before: tuple[str, ...] = ()  #: columns that are no leaks, by the user's word
    good: str | None = None  #: the class at the good end of the decision

    def __post_init__(self) -> None:
        object.__setattr__(self, "missing", _with_plain_numbers(self.missing))
        by_column = {name: _with_plain_numbers(marks) for name, marks in self.missing_in.items()}
        object.__setattr__(self, "missing_in", by_column)


def _with_plain_numbers(marks: Iterable[str]) -> tuple[str, ...]:
    """Cells are compared as text, so "-999.0" must also stand for "-999"."""
    marks = tuple(marks)
    numbers = filter(np.isfinite, map(as_number, marks))
    return tuple(dict.fromkeys([*marks, *map(number_text, numbers)]))


def merged_roles(roles: Mapping[str, str], added: Mapping[str, str]) -> dict[str, str]:
    """Return both. New decisions replace the earlier ones, and so do a new Group and Time."""
    moved = {DECISION, *SINGLE}.intersection(added.values())
    return {**{name: role for name, role in roles.items() if role not in moved}, **added}
