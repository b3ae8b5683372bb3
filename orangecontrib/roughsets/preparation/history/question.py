"""What a user asks of a log. All that is left open is guessed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from ...core.history.log import Conditions
from ...core.options import checks
from ..spelling import number_text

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


def conditions_of(event: Any) -> Conditions:
    """Check an event: by column, one value or several."""
    if event is None:
        return ()
    checks.instance("event", event, Mapping, "{'department': ['DELI']}")
    found = []
    for name, given in event.items():
        several = isinstance(given, Iterable) and not isinstance(given, str)
        values = tuple(dict.fromkeys(map(_text, given if several else [given])))
        if not values:
            raise ValueError(f"The event has no value for '{name}'. Give at least one.")
        found.append((str(checks.name("event", name)), values))
    return tuple(found)


def _text(value: Any) -> str:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return number_text(float(value)) if is_number else str(value).strip()
