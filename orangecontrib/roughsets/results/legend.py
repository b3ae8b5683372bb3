"""Ranges and amounts in the user's words and units."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..core.data.system import DecisionSystem
from ..core.models.ranges import Ranges
from .cycles import cycle_phrases

MISSING = "missing"
CODE = "exactly"  #: stands before a special code, which may also be a real value
_YES = {"yes", "y", "true", "1"}
_NO = {"no", "n", "false", "0"}


@dataclass(frozen=True)
class Legend:
    """What the arrays of a table stand for. Without it, categories are numbered."""

    decision: str = "decision"
    categories: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: By the name of each column of dates, how to write one.
    dates: Mapping[str, Callable[[float], str]] = field(default_factory=dict)
    #: By the name of each word's column, its text and a phrase such as "mentions 'refund'".
    words: Mapping[str, tuple[str, str]] = field(default_factory=dict)

    def times(self, system: DecisionSystem) -> list[int]:
        """Return the columns that hold dates."""
        return [column for column, name in enumerate(system.names) if name in self.dates]

    def outcome(self, classes: Sequence[str], label: int | None) -> str:
        """Name one of the classes, or the numeric decision.

        "churn" says more than "churn = yes". But of the grades 1 to 5, "grade" is not the first.
        """
        if label is None:
            return self.decision
        name = classes[label]
        others = {other.lower() for other in classes if other != name}
        if name.lower() in _YES and others <= _NO:
            return self.decision
        return f"{self.decision} = {name}"

    def members(self, name: str, ranges: Ranges, slot: int) -> list[str]:
        """Return the categories in a slot. A number has none."""
        if ranges.groups is None:
            return []
        codes = np.flatnonzero(ranges.groups == slot)
        if name in self.categories:
            return [self.categories[name][code] for code in codes]
        return [str(code) for code in codes]

    def label(self, name: str, ranges: Ranges, slot: int, most: int | None = None) -> str:
        """Return a phrase that follows "is": "below 10", "10 to below 20", "red or blue".

        It names `most` categories at most.
        """
        if slot == ranges.count:
            return MISSING
        if (code := ranges.code_in(slot)) is not None:
            return f"{CODE} {code:.15g}"
        if ranges.groups is not None:
            codes = set(np.flatnonzero(ranges.groups == slot).tolist())
            runs = cycle_phrases(self.categories.get(name, ()), codes)
            return _alternatives(runs or self.members(name, ranges, slot), most)
        if ranges.count == 1:
            return "any other number" if ranges.codes else "known"
        write = self.dates.get(name, bound)
        below, beyond = ("before", "later") if name in self.dates else ("below", "more")
        if slot == 0:
            return f"{below} {write(ranges.cuts[0])}"
        if slot == ranges.count - 1:
            return f"{write(ranges.cuts[-1])} or {beyond}"
        low, high = ranges.cuts[slot - 1 : slot + 1]
        if ranges.is_whole and name not in self.dates and not (low % 1 or high % 1):
            return write(low) if high == low + 1 else f"{write(low)} to {write(high - 1)}"
        return f"{write(low)} to {below} {write(high)}"


def _alternatives(names: Sequence[str], most: int | None) -> str:
    if most and len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} others"]
    return f"{', '.join(names[:-1])} or {names[-1]}" if len(names) > 1 else "".join(names)


def bound(value: float) -> str:
    """Write a number in full. A year gets no comma."""
    return f"{value:,.15g}" if abs(value) >= 10_000 else f"{value:.15g}"


def amount(value: float, spread: float) -> str:
    """Write a number to two digits of the `spread` that it is compared within."""
    decimals = 1 - int(np.floor(np.log10(spread))) if spread > 0 else 2
    return bound(round(float(value), decimals if decimals >= 0 else decimals + 1) + 0.0)


def signed(text: str) -> str:
    """Put a plus before a written number that is above 0."""
    return text if text.startswith("-") or text == "0" else f"+{text}"
