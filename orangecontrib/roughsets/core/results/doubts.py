"""What a reduct's value does not show, and the warnings for when it misleads."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..data.prices import Prices, strangers
from ..data.system import DecisionSystem
from ..evaluation.leakage import giveaways
from ..exact.measures.counting import Profile
from ..exact.relations.dominance import Dominance
from ..exact.relations.granulation import CUTS, Granulation
from ..exact.relations.space import squeezed
from ..exact.search.run import Run
from ..options import checks
from .wording import percent


class RoughSetWarning(UserWarning):
    """A guess that was made, or a reason to doubt a result."""

    __module__ = "orangecontrib.roughsets"  # pickles name it by its public path


def misfits(system: DecisionSystem, granulation: Granulation) -> Iterator[str]:
    """Yield a sentence for each way in which a granulation does not suit a table."""
    if unknown := sorted(set(granulation.radii or ()).difference(system.names)):
        yield f"The table has no attribute {checks.listing(unknown)}, so that radius is not used."
    if unknown := sorted(set(granulation.cuts or ()).difference(system.names)):
        yield f"The table has no attribute {checks.listing(unknown)}, so those cuts are not used."
    if isinstance(granulation, Dominance):
        unordered = granulation._directions(system) == 0
        if names := system.named(np.flatnonzero(unordered & (system.levels == 0))):
            yield (
                f"{checks.listing(names, 3)} holds numbers without a direction, so only rows that "
                "are equal there are compared. Give it a direction, or set it aside."
            )
    if granulation.learned:  # its radii follow the rows, however far some lie
        return
    if names := system.named(squeezed(system, granulation)):
        yield (
            f"A few far values squeeze {checks.listing(names, 3)}, so that the other rows all look "
            "alike there. Correct those values, or measure the radius in robust deviations."
        )


def unused_prices(prices: Prices, names: Sequence[str]) -> Iterator[str]:
    if unknown := strangers(prices, names):
        yield f"The table has no column {checks.listing(unknown)}, so that price is not used."


def giveaway_warnings(
    system: DecisionSystem, columns: Iterable[int] | None = None
) -> Iterator[str]:
    """Yield sentences about those of the columns (by default, all) that give the answer away."""
    found = giveaways(system, range(len(system.names)) if columns is None else columns)
    for only in list(dict.fromkeys(found.values()))[:3]:
        names = system.named(column for column in found if found[column] == only)
        how = "alone it all but fixes the decision"
        how = how if only is None else f"it is filled in only for '{only}'"
        yield (
            f"{'Each of ' * (len(names) > 1)}{checks.listing(names)} gives the answer away: {how}. "
            "If it is known only after the decision, or made from it, set it aside in Decision "
            "Table, or new rows will be predicted worse than these."
        )


def doubts(run: Run, columns: list[int], seen: Profile, full_value: float) -> Iterator[str]:
    """Yield a sentence for each way in which this reduct could mislead."""
    system, granulation, objective = run.system, run.settings.granulation, run.objective
    beta, is_ordered = objective.counts.request.beta, isinstance(granulation, Dominance)
    yield from misfits(system, granulation)
    if full_value <= objective.slack:
        yield (
            "Even all attributes together tell no classes apart, so this is only the best single "
            f"attribute. {_finer(system, granulation)}"
        )
        return

    if identifiers := system.named(filter(objective.isolates, columns)):
        yield (
            f"{checks.listing(identifiers)} by itself separates most rows from all others, as an "
            "identifier does. Set it aside in Decision Table or, if it is a measurement, "
            + ("give it a direction." if is_ordered else "use a larger radius.")
        )
    elif seen.alone > 0.5:
        yield (
            f"{percent(seen.alone)} of the rows stand alone: no other row is like them in these "
            "attributes. Random labels could be told apart that way too, so check the result on "
            "unseen rows."
        )
    if left_out := [name for name, share in seen.positive.items() if share == 0]:
        is_whole = objective.reaches(objective.value(columns), full_value)
        remedy = _finer(system, granulation) if is_whole else "Allow more attributes."
        yield f"No row of class {checks.listing(left_out)} is told apart with certainty. {remedy}"
    largest = system.class_weights.max() / system.weights.sum()
    if beta <= largest + 1e-12:
        yield (
            f"The largest class has {percent(largest)} of the rows, so it reaches a precision of "
            f"{beta:g} without any attribute. Raise the precision (beta) above {largest:.2f}."
        )
    if granulation.missing == "any" and (
        blank := int(np.isnan(system.values[:, columns]).all(axis=1).sum())
    ):
        yield (
            f"{blank:,} of the rows have no value in any chosen attribute. Such a row is a "
            "neighbor of every row and drags the result down. Remove them"
            + ("." if is_ordered else ", or let a missing cell match only missing cells.")
        )


def _finer(system: DecisionSystem, granulation: Granulation) -> str:
    if isinstance(granulation, Dominance):
        return "Check the directions and the order of the classes, or let some rows contradict."
    if granulation.missing == "any" and np.isnan(system.values).any():
        return "Try letting a missing cell match only missing cells."
    if (
        granulation.bins == CUTS
        or system.levels.all()
        or not (granulation.radius or granulation.bins or granulation.radii)
    ):
        return "The table may need more informative columns."
    return "Try more bins." if granulation.bins else "Try a smaller radius."
