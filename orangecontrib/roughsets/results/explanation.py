"""A row's answer, its reasons and its what-if in words. Cells come as texts."""

from collections.abc import Iterable, Sequence

import numpy as np

from .wording import percent

CAVEAT = "This is the model's view of the row. It does not say what causes what."
NOT_NEEDED = "None needed: the row has this answer already."
NOT_FOUND = "None found: no allowed change that was tried gives this answer."
IMPOSSIBLE = "None exists: no allowed change to values of real rows gives this answer."
RAISES = ", which raises it"
LOWERS = ", which lowers it"
#: A number is low or high within this share of the reference rows from either end.
_OUTER = 1 / 3


def reason(name: str, cell: str, rank: float, is_time: bool) -> str:
    """Return "rate is high (21.3)" or "purpose is car". `rank` is the share of the rows below."""
    low, high = ("early", "late") if is_time else ("low", "high")
    if rank < _OUTER or rank > 1 - _OUTER:
        return f"{name} is {low if rank < _OUTER else high} ({cell})"
    return f"{name} is {cell}"


def none_in_log(name: str) -> str:
    return f"{name}: there was none"


def main_reasons(phrases: Iterable[str]) -> str:
    if listed := "; ".join(filter(None, phrases)):
        return f"Main reasons: {listed}."
    return "No single column speaks for this answer more than it does in a usual row."


def change(cells: Iterable[tuple[str, str, str]]) -> str:
    """Return "rate from 21.3 to 14; term from 60 to 36", given names, old cells and new cells."""
    return "; ".join(f"{name} from {old} to {new}" for name, old, new in cells)


def advice(changes: str, answer: str) -> str:
    return f"Change {changes}, and the model predicts {answer}."


def prediction(row: int, is_changed: bool, decision: str, answer: str, chance: float | None) -> str:
    subject = f"Row {row + 1:,}" + " with your changes" * is_changed
    sureness = "" if chance is None else f" (probability {percent(chance)})"
    return f"{subject}: the model predicts {decision} = {answer}{sureness}."


def contribution_texts(
    contributions: np.ndarray, decision: str, toward: str | None, in_points: bool
) -> tuple[str, list[str]]:
    """Return a title, and each contribution toward a class or up the number."""
    if toward is not None and not in_points:
        return f"Chance of '{toward}'", [f"{share:+z.1%}" for share in contributions.tolist()]
    title = "Points" if toward is None else f"Points for '{toward}'"
    decimals = max(0, 1 - int(np.floor(np.log10(abs(contributions).max() or 1))))
    amounts = [f"{amount:+z,.{decimals}f}" for amount in contributions.tolist()]
    return title if in_points else f"Effect on {decision}", amounts


def listed_rows(n_listed: int, n_rows: int) -> str:
    return f"The first {n_listed:,} of {n_rows:,} rows are listed." if n_listed < n_rows else ""


def deciding_rows(row: int, shares: Sequence[float]) -> str:
    return (
        f"These {len(shares)} training rows are most like test row {row + 1}. They have "
        f"{percent(min(sum(shares), 1))} of the vote."
    )
