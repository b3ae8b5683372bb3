"""What a user asks of a log, and is told in return. All that is left open is guessed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...core.history.log import Conditions
from ...core.options import checks
from ..spelling import texts_given

#: As `when`, it makes the log a detail table, all of whose rows count.
NO_TIME = ""


@dataclass(frozen=True)
class Question:
    """The arguments of `from_log`, which describes them."""

    key: str | None = None
    when: str | None = None
    horizon: float | None = None
    event: Conditions = ()
    absent: bool = False
    total: str | None = None
    as_of: Any = None
    cases_key: str | None = None
    decision: str | None = None
    ignore: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.horizon is not None:
            checks.number("horizon", self.horizon, 0, exclude=0)
        if checks.flag("absent", self.absent) and self.total:
            raise ValueError("Predict either a total, or that there is no row. Leave one out.")
        if self.decision and self.looks_ahead:
            raise ValueError(
                f"The decision is the column '{self.decision}', so the log's future is not needed. "
                "Leave out either that, or the horizon, the event and the total."
            )

    @property
    def looks_ahead(self) -> bool:
        """Whether it asks for a decision from the log."""
        return bool(self.horizon or self.event or self.absent or self.total)


@dataclass(kw_only=True)
class Notes:
    """Each step adds what it has to say."""

    guesses: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    @property
    def all(self) -> list[str]:
        return [*self.guesses, *self.doubts]


def conditions_of(event: Any) -> Conditions:
    """Check an event: by column, one value or several."""
    if event is None:
        return ()
    checks.instance("event", event, Mapping, "{'department': ['DELI']}")
    found = []
    for name, given in event.items():
        values = texts_given(given)
        if not values:
            raise ValueError(f"The event has no value for '{name}'. Give at least one.")
        found.append((str(checks.name("event", name)), values))
    return tuple(found)
