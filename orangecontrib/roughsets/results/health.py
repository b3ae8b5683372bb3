"""What Decision Table says of a table: its size, its decision, and its conflicts."""

from collections.abc import Callable, Sequence

import numpy as np
import scipy.stats

from ..core.exact.measures.health import Health
from ..core.options.checks import listing
from .wording import counted, percent

WITHOUT_DECISION = "Rough Reducer can keep the columns that best stand in for the rest."
NOT_CUT = "The decision is not one number, so it is not cut into ranges."
SIDES = "at least as good, worse class", "no better, better class"


def headline(n_rows: int, n_conditions: int, decisions: Sequence[str], n_classes: int) -> str:
    if len(decisions) == 1:
        kind = f" with {n_classes} classes" if n_classes else ", a number"
        what = f"the decision '{decisions[0]}'{kind}"
    else:
        what = f"{len(decisions):,} decisions: {listing(decisions)}" if decisions else "no decision"
    return f"{counted(n_rows, 'row')}, {counted(n_conditions, 'condition')}, and {what}."


def undecided_rows(count: int) -> list[str]:
    if count == 1:
        return ["1 row has no decision and takes no part."]
    return [f"{count:,} rows have no decision and take no part."] if count else []


def in_brief(name: str, cells: np.ndarray, are_classes: bool) -> str:
    known = cells[~np.isnan(cells)]
    span = f"{figure(known.min())} to {figure(known.max())}"
    what = f"{len(np.unique(known)):,} classes" if are_classes else span
    if len(known) < len(cells):
        what += f", unknown in {counted(len(cells) - len(known), 'row')}"
    return f"{name}: {what}"


def of_number(known: np.ndarray, show: Callable[[float], str]) -> list[str]:
    skew = scipy.stats.skew((known - known.min()) / np.ptp(known))
    on_skew = f"Skew: {round(skew, 1) + 0:.1f}"
    if abs(skew) > 1:
        on_skew += f". A few values lie far {'above' if skew > 0 else 'below'} the others."
    return [
        f"Range: {show(known.min())} to {show(known.max())}",
        f"Mean: {show(known.mean())}, median: {show(np.median(known))}",
        on_skew,
    ]


def of_classes(health: Health, on_rows: Sequence[str]) -> list[str]:
    sizes = [f"{size:,.0f} “{name}”" for name, size in health.class_sizes.items()]
    lines = [
        f"Rows: {', '.join(sizes if len(sizes) <= 10 else [*sizes[:10], '…'])}",
        *on_rows,
        f"Duplicate rows: {health.duplicates:,}",
        f"Constant columns: {listing(health.constant, 3) or 'none'}",
    ]
    if health.deciding:
        lines.append(f"Enough for the class by itself: {listing(health.deciding, 3)}")
    return lines


def of_equal_rows(health: Health) -> str:
    line = f"Consistent rows: {percent(health.consistent)}"
    if count := len(health.conflict_rows):
        line += f". {count:,} rows equal another but for the decision; see Conflicts."
    return line


def of_order(consistent: float, n_pairs: int, are_all: bool, n_sampled: int | None) -> str:
    among = f" of a sample of {n_sampled:,}" if n_sampled else ""
    line = f"Rows that fit the order: {percent(consistent)}{among}"
    if n_pairs:
        line += (
            f". In {'' if are_all else 'over '}{counted(n_pairs, 'pair')}, a row is at least as "
            "good in everything and got a worse class; see Conflicts."
        )
    return line


def figure(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"
