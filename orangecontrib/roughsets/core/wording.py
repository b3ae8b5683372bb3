"""Results in plain words, for the widgets and the command line."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .reduction import Reduct

_STOPS = {
    "goal": "the search stopped at its goal",
    "max_attributes": "the list was cut at the most attributes allowed",
    "small_gain": "the search stopped because no other attribute gains enough",
    "cost_rises": "the search stopped because the next attribute would raise the cost",
    "exhausted": "the search stopped when no attribute was left",
    "tuned": "the search stopped at the length that validation chose",
}


def percent(share: float) -> str:
    """Format a share so that only all reads 100% and only nothing reads 0%."""
    for digits in range(3):
        text = f"{100 * share:.{digits}f}"
        if float(text) not in (0, 100) or min(abs(share), abs(share - 1)) < 1e-9:
            return f"{float(text) + 0:.{digits}f}%"
    return "under 0.01%" if share < 0.5 else "over 99.99%" if share < 1 else "100%"


def counted(count: float, noun: str, plural: str | None = None) -> str:
    return f"{count:,.0f} {noun if count == 1 else plural or noun + 's'}"


def summary(reduct: "Reduct", n_attributes: int) -> str:
    """Say what the reduct keeps and why the search stopped."""
    size = len(reduct.names)
    if reduct.stop_reason == "no_goal" or reduct.full_value <= 1e-9:
        return f"No reduct: even all {counted(n_attributes, 'attribute')} tell no classes apart."
    return (
        f"{size} of {counted(n_attributes, 'attribute')} keep{'s' * (size == 1)} "
        f"{percent(max(reduct.value, 0) / reduct.full_value)} of the full table's power to tell "
        f"the classes apart; {_STOPS[reduct.stop_reason]}."
        + f" That power is only {percent(reduct.full_value)}."
        * (reduct.full_value < 0.5)
    )
