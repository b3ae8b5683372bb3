"""Which end of the decision is the good one. "More is better" means nothing without it."""

from collections.abc import Iterator

import numpy as np

from ...core.data.directions import contradicted
from ...core.options.checks import listing
from ..choices import COST, GAIN, HIGH, Choices
from ..columns import Column
from ..recode import Recode
from .guess import Guess, Offer
from .plan import ColumnPlan

#: The most columns whose unknown order is named.
_MOST_LISTED = 5


def settle_good_class(plan: ColumnPlan) -> Iterator[Guess]:
    yield from _unknown_orders(plan)
    decision = plan.decision
    if decision is None or not plan.directions or plan.knows_good_class:
        return
    directed = [column for column in plan.columns if column.name in plan.directions]
    signs = [1 if plan.directions[column.name] == GAIN else -1 for column in directed]
    cells = np.transpose([_places(plan, column) for column in directed])
    against = [directed[i].name for i in contradicted(cells, signs, _places(plan, decision))]
    start = f"The data contradict the directions of {listing(against)}"
    values = plan.values(decision)
    if against and plan.is_numeric(decision):
        plan.refusal = f"{start}, if a higher '{decision.name}' is the better one. Is it?"
        swapped = {name: COST if way == GAIN else GAIN for name, way in plan.directions.items()}
        swap = Offer("Swap the directions", Choices(directions=swapped))
        keep = Offer("Keep the directions", Choices(good=HIGH))
        yield Guess("The directions fit the data if lower is better.", offer=swap)
        yield Guess("If higher is better, they hold against the data.", offer=keep)
    elif len(values) > 1:
        worst, best = values[0], values[-1]
        swap, keep = (Offer(f"'{v}' is the good class", Choices(good=v)) for v in (worst, best))
        if against:
            plan.refusal = (
                f"{start}, if '{best}' is the good class of '{decision.name}'. Which class is the "
                "good one?"
            )
            yield Guess(f"The directions fit the data if '{worst}' is good.", offer=swap)
            yield Guess(f"If '{best}' is good, they hold against the data.", offer=keep)
        else:
            did = f"'{best}' is taken for it, which the data do not contradict."
            yield Guess("Directions need a good class, and none was named.", did, offer=swap)


def _places(plan: ColumnPlan, column: Column) -> np.ndarray:
    """Return the amounts, or each cell's place in the order of the categories."""
    if plan.is_numeric(column):
        no_amounts = (*plan.marks(column), *plan.special_codes.get(column.name, ()))
        recode = Recode(column.variable, None, no_amounts, False)
        numbers = column.numbers()
        return np.where(np.isin(numbers, list(map(recode.mark_value, no_amounts))), np.nan, numbers)
    values = plan.values(column)
    recode = Recode(column.variable, values, plan.marks(column), plan.choices.merge_case)
    return recode.convert(column.variable, column.cells)[0]


def _unknown_orders(plan: ColumnPlan) -> Iterator[Guess]:
    ordered = plan.categories if plan.directions or plan.choices.good else ()
    unknown = [c for c in ordered if plan.is_ordered(c) and c.name not in plan.orders]
    # Of two classes, the good one says all about their order.
    unknown = [c for c in unknown if c is not plan.decision or c.distinct > 2]
    for column in unknown[:_MOST_LISTED]:
        yield Guess(
            f"The order of the values of '{column.name}' is not known, and is taken to be "
            f"{listing(plan.values(column))}, from the worst or least. Set it if it is another."
        )
