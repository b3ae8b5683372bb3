"""What a user can say about the columns of a table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..core.data.numerals import as_number
from ..storage.recipe import Recipe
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


def roles_in_recipe(carried: Recipe) -> dict[str, str]:
    single = {carried.groups: GROUP, carried.time: TIME}
    return dict.fromkeys(carried.protected, PROTECTED) | {n: r for n, r in single.items() if n}


def in_recipe(carried: Recipe, roles: Mapping[str, str]) -> Recipe:
    """Return the recipe with the Group, the Time and the Protected columns among the roles."""
    names = {role: name for name, role in roles.items()}
    protected = tuple(name for name, role in roles.items() if role == PROTECTED)
    return replace(carried, groups=names.get(GROUP), time=names.get(TIME), protected=protected)


def one_each(pairs: Iterable[tuple[str, str]], noun: str = "role") -> dict[str, str]:
    """Return the role, or the kind, of each column, given as pairs of a name and that."""
    found: dict[str, str] = {}
    for name, role in pairs:
        if found.setdefault(name, role) != role:
            raise ValueError(f"'{name}' has two {noun}s, {found[name]} and {role}. Choose one.")
    return found


def by_column(names: Mapping[str, Iterable[str | None]], noun: str = "role") -> dict[str, str]:
    """Return the role, or the kind, of each column, given the columns that have each."""
    return one_each(((name, role) for role in names for name in names[role] if name), noun)
