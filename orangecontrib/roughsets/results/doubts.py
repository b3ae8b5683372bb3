"""What a reduct's value does not show, and the warnings for when it misleads."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ..core.data.prices import Prices, strangers
from ..core.data.system import DecisionSystem
from ..core.exact.measures.counting import Profile
from ..core.exact.relations.dominance import Dominance
from ..core.exact.relations.granulation import CUTS, Granulation
from ..core.exact.relations.space import squeezed
from ..core.exact.search.run import Run
from ..core.options import checks
from .wording import percent


class RoughSetWarning(UserWarning):
    """A guess that was made, or a reason to doubt a result."""

    __module__ = "orangecontrib.roughsets"  # pickles name it by its public path


def misfits(system: DecisionSystem, granulation: Granulation) -> Iterator[str]:
    """Yield a sentence for each way in which a granulation does not suit a table."""
    unknown = sorted(set(granulation.radii or ()).difference(system.names))
    if unknown:
        yield f"The table has no attribute {checks.listing(unknown)}, so that radius is not used."
    unknown = sorted(set(granulation.cuts or ()).difference(system.names))
    if unknown:
        yield f"The table has no attribute {checks.listing(unknown)}, so those cuts are not used."
    if isinstance(granulation, Dominance):
        is_unordered = (granulation._directions(system) == 0) & (system.levels == 0)
        names = system.named(np.flatnonzero(is_unordered))
        if names:
            yield (
                f"{checks.listing(names, 3)} is not marked as 'More is better' or 'Less is "
                "better', so rows are compared only if they have the same number there. Mark it, "
                "or set it aside."
            )
    # Learned radii follow the rows, however far some of them lie.
    names = () if granulation.learned else system.named(squeezed(system, granulation))
    if names:
        yield (
            f"A few far values squeeze {checks.listing(names, 3)}, so that the other rows all look "
            "alike there. Correct those values, or measure the radius in robust deviations."
        )


def unheeded(granulation: Granulation, is_numeric: Mapping[str, bool]) -> Iterator[str]:
    """Yield a sentence for each part of a granulation that Prediction cannot use."""
    if granulation.bins == CUTS:
        yield (
            "Cuts by discernibility have seen every row's decision, and no row would be left to "
            "test them. So Prediction chooses the columns by learned ranges."
        )
    by_kind = {"that radius is": granulation.radii, "those cuts are": granulation.cuts}
    for what, given in by_kind.items():
        unfit = [name for name in given or () if not is_numeric.get(name)]
        if unfit:
            yield f"The table has no numeric column {checks.listing(unfit)}, so {what} not used."
    if isinstance(granulation, Dominance):
        unknown = [
            name for name in (*granulation.gain, *granulation.cost) if name not in is_numeric
        ]
        if unknown:
            yield f"The table has no column {checks.listing(unknown)}, so that order is not used."


def unused_prices(prices: Prices, names: Sequence[str]) -> Iterator[str]:
    unknown = strangers(prices, names)
    if unknown:
        yield f"The table has no column {checks.listing(unknown)}, so that price is not used."


def doubts(run: Run, columns: list[int], seen: Profile, full_value: float) -> Iterator[str]:
    """Yield a sentence for each way in which this reduct could mislead."""
    system = run.system
    granulation = run.settings.granulation
    objective = run.objective
    beta = objective.counts.request.beta
    is_ordered = isinstance(granulation, Dominance)
    yield from misfits(system, granulation)
    if full_value <= objective.slack:
        yield (
            "Even all attributes together tell no classes apart, so this is only the best single "
            f"attribute. {_finer(system, granulation)}"
        )
        return

    identifiers = system.named(filter(objective.isolates, columns))
    if identifiers:
        remedy = "give it a direction" if is_ordered else "use a larger radius"
        yield (
            f"{checks.listing(identifiers)} by itself separates most rows from all others, as an "
            f"identifier does. Set it aside in Decision Table or, if it is a measurement, {remedy}."
        )
    elif seen.alone > 0.5:
        yield (
            f"{percent(seen.alone)} of the rows stand alone: no other row is like them in these "
            "attributes. Random labels could be told apart that way too, so check the result on "
            "unseen rows."
        )
    left_out = [name for name, share in seen.positive.items() if share == 0]
    if left_out:
        is_whole = objective.reaches(objective.value(columns), full_value)
        remedy = _finer(system, granulation) if is_whole else "Allow more attributes."
        yield f"No row of class {checks.listing(left_out)} is told apart with certainty. {remedy}"
    largest = system.class_weights.max() / system.weights.sum()
    if beta <= largest + 1e-12:
        yield (
            f"The largest class has {percent(largest)} of the rows, so it reaches a precision of "
            f"{beta:g} without any attribute. Raise the precision (beta) above {largest:.2f}."
        )
    if granulation.missing == "any":
        yield from _blank_rows(system, columns, is_ordered)


def _blank_rows(system: DecisionSystem, columns: list[int], is_ordered: bool) -> Iterator[str]:
    count = int(np.isnan(system.values[:, columns]).all(axis=1).sum())
    if not count:
        return
    remedy = "Remove them, or let a missing cell match only missing cells."
    if is_ordered:
        remedy = "Remove them."
    yield (
        f"{count:,} of the rows have no value in any chosen attribute. Such a row is a neighbor of "
        f"every row and drags the result down. {remedy}"
    )


def _finer(system: DecisionSystem, granulation: Granulation) -> str:
    """Say how more rows could be told apart."""
    if isinstance(granulation, Dominance):
        return "Check the directions and the order of the classes, or let some rows contradict."
    if granulation.missing == "any" and np.isnan(system.values).any():
        return "Try letting a missing cell match only missing cells."
    can_be_finer = granulation.radius or granulation.bins or granulation.radii
    if granulation.bins == CUTS or system.levels.all() or not can_be_finer:
        return "The table may need more informative columns."
    return "Try more bins." if granulation.bins else "Try a smaller radius."
