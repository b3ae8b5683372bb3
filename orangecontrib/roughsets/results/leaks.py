"""The question about columns that may have been recorded after the decision."""

from collections.abc import Sequence

from ..core.leaks.finding import Leak
from ..core.options.checks import listing
from .verdict import figure


def leak_question(leaks: Sequence[Leak]) -> str:
    """Ask when the columns are recorded, and say what is left without them."""
    if not leaks:
        return "No column looks as if it were recorded after the decision."
    first = leaks[0]
    names = listing([leak.column for leak in leaks])
    is_one = len(leaks) == 1
    others = figure(first.score, first.others)
    if first.together is None:
        subject = "Alone it" if is_one else "One of them alone"
        finding = f"{subject} takes the {first.title} to {figure(first.score, first.alone)}"
    else:
        together = figure(first.score, first.together)
        finding = (
            f"Some values of '{first.column}' come almost only with '{first.only_in}'. "
            f"With {'it' if is_one else 'them'} the {first.title} is {together}"
        )
    if is_one:
        return (
            f"When is {names} recorded? {finding}, and without it the other columns reach "
            f"{others}. If it is known only after the decision, set it aside."
        )
    return (
        f"When are {names} recorded? {finding}, and without them the other columns reach "
        f"{others}. Set aside those that are known only after the decision."
    )
