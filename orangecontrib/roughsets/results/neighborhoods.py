"""A neighborhood classifier in a sentence."""

from ..core.options.checks import listing
from .selection import SelectionResult
from .wording import counted, percent


def about_one_radius(n_attributes: int, lonely: float) -> tuple[str, tuple[str, ...]]:
    """Return the headline and the doubts. `lonely` is the share of rows without a neighbor."""
    headline = (
        f"Compared by {counted(n_attributes, 'column')}, {percent(lonely)} of the training rows "
        "have no neighbor but themselves. Expect the same of new rows."
    )
    doubt = (
        "Most rows have no neighbor, so the nearest rows decide. Try a larger radius, fewer "
        "columns, or learned neighborhoods."
    )
    return headline, (doubt,) if lonely > 0.5 else ()


def about_learned_radii(found: SelectionResult) -> str:
    if found.predicts is False:
        return found.summary
    return f"Rows are compared by {listing(found.names, 6)}."
