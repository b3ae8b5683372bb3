"""The top cases in the user's words."""

from collections.abc import Iterator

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


def summary(
    target: str, n_listed: int, n_rows: int, forecast: Forecast | None, by_chance: float | None
) -> str:
    if not n_listed:
        return f"No case is so likely to be “{target}” that acting on it would pay."
    if forecast is None:
        return f"The list has the {n_listed:,} of {n_rows:,} cases likeliest to be “{target}”."
    return (
        f"Among the top {n_listed:,} of {counted(n_rows, 'case')}, expect about "
        f"{forecast.expected:,.0f} “{target}” ({percent(CONFIDENCE)} sure: from {forecast.low:,} "
        f"to {forecast.high:,}). A list drawn at random would hold about {by_chance:,.0f}."
    )


def payoff(net: float | None, n_listed: int, proposed: int) -> Iterator[str]:
    if net is not None:
        outcome = "gains" if net >= 0 else "loses"
        yield f"Acting on them {outcome} about {money(float(f'{abs(round(net, 2)):.3g}'))}."
    if proposed != n_listed:
        yield f"Acting on {counted(proposed, 'case')} would pay best."


def remark(n_listed: int, n_tied: int) -> str:
    """The counts are of the cases that have the list's lowest score."""
    if n_listed == n_tied:
        return _RANKS_BY_RISK
    return (
        f"{_RANKS_BY_RISK} At its end {n_tied:,} cases have the same score, of which "
        f"{n_listed:,} were drawn by lot."
    )
