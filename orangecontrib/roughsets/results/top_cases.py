"""The top cases in the user's words."""

from typing import NamedTuple

from ..core.threeway.top_cases import CONFIDENCE, Forecast
from .wording import counted, money, percent

_RANKS_BY_RISK = (
    "The list ranks cases by their risk. It does not say whose outcome an action would change."
)
NO_FORECAST = (
    "How many hits to expect cannot be told, and the probabilities are the model's own: no "
    "labelled rows that it has not seen are at hand. Give such rows as calibration data, or give "
    "its learner in place of the model."
)


class Listing(NamedTuple):
    target: str
    n_listed: int
    n_rows: int
    forecast: Forecast | None
    by_chance: float | None


def summary(listing: Listing, value: float | None, cost: float | None, proposed: int | None) -> str:
    target, n_listed, n_rows, forecast, by_chance = listing
    if not n_listed:
        return f"No case is so likely to be “{target}” that acting on it would pay."
    if forecast is None or by_chance is None:
        sentences = [
            f"The list has the {n_listed:,} of {n_rows:,} cases likeliest to be “{target}”."
        ]
    else:
        sentences = [
            f"Among the top {n_listed:,} of {counted(n_rows, 'case')}, expect about "
            f"{forecast.expected:,.0f} “{target}” ({percent(CONFIDENCE)} sure: from "
            f"{forecast.low:,} to {forecast.high:,}). A list drawn at random would hold about "
            f"{by_chance:,.0f}."
        ]
    if value is not None and cost is not None and proposed is not None:
        if forecast is not None:
            net = round(value * forecast.expected - cost * n_listed, 2)
            outcome = "gains" if net >= 0 else "loses"
            sentences.append(f"Acting on them {outcome} about {money(float(f'{abs(net):.3g}'))}.")
        if proposed != n_listed:
            sentences.append(f"Acting on {counted(proposed, 'case')} would pay best.")
    return " ".join(sentences)


def remark(n_listed: int, n_tied: int) -> str:
    """The counts are of the cases that have the list's lowest score."""
    if n_listed == n_tied:
        return _RANKS_BY_RISK
    return (
        f"{_RANKS_BY_RISK} At its end {n_tied:,} cases have the same score, of which "
        f"{n_listed:,} were drawn by lot."
    )
