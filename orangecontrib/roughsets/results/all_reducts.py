"""A list of all reducts in sentences."""

from collections.abc import Sequence

from ..core.exact.search.exhaustive import AllReducts
from ..core.options.checks import listing
from .wording import counted, money


def summary(
    found: AllReducts, has_marks: bool, prices: Sequence[float] | None, is_cheapest: bool
) -> str:
    """`prices` are the reducts', the least first, and `is_cheapest` says that none is less."""
    if not found.reducts and found.complete:
        return "No reduct meets your choices. Mark fewer columns as always or never kept."
    if not found.reducts:
        return "No reduct was found in time. Allow more seconds, or use Rough Reducer."
    shortest = min(map(len, found.reducts))
    longest = max(map(len, found.reducts))
    sizes = counted(longest, "attribute")
    if shortest < longest:
        sizes = f"{shortest} to {sizes}"
    if not found.complete:
        ending = "The search was cut short."
    elif has_marks:
        ending = "There is no other that meets your choices."
    else:
        ending = "There is no other."
    if prices:
        ending += f" The cheapest {'of all' if is_cheapest else 'found'} costs {money(prices[0])}."
    return f"{counted(len(found.reducts), 'reduct')} of {sizes}. {ending}"


def doubts_about(found: AllReducts) -> list[str]:
    if found.complete:
        return []
    return ["The list is incomplete: there may be more reducts, and shorter ones."]


def about_core(core: Sequence[str]) -> str:
    if not core:
        return "The core is empty: no attribute is in every reduct."
    return (
        f"★ The core, which every reduct needs: {listing(core, 8)}.\n"
        "A single odd row is enough to put a column there. Rough Reducer can ignore such rows, so "
        "it may keep fewer columns."
    )
