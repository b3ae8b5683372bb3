"""Identifiers: columns that only name or count the rows. Each would be a reduct by itself."""

from collections.abc import Iterator

import numpy as np

from ...core.options.checks import listing
from ..choices import CATEGORICAL, CONDITION, IGNORED, Choices
from ..columns import Column
from ..names import is_key_name, is_rank_name
from .evidence import predicts
from .guess import Guess, Offer
from .plan import ColumnPlan

#: In an identifier, at least this share of the cells differ. A few rows may be entered twice.
_DISTINCT_SHARE = 0.9
#: Serial numbers have at least this many digits, and fewer rows may all differ by chance.
_SERIAL_DIGITS = 5
_SERIAL_ROWS = 20


def set_identifiers_aside(plan: ColumnPlan) -> Iterator[Guess]:
    conditions = plan.unset(CONDITION)
    found = [c for c in conditions if names_rows(c) and not _is_measure(plan, c)]
    plan.roles |= {column.name: IGNORED for column in found}
    if found:
        yield Guess(
            f"Nearly every row has its own value in {listing(c.name for c in found)}.",
            "It is set aside as an identifier.",
            "Use it as a condition",
        )
    serials = [c for c in conditions if c not in found and plan.is_numeric(c) and _is_serial(c)]
    names = [column.name for column in serials if not predicts(plan, column)]
    if names:
        yield Guess(
            f"{listing(names)} looks like an identifier: its long whole numbers all differ. If it "
            "is one, ignore it, since it tells every row apart.",
            offer=Offer(
                f"Ignore {listing(names, 2)}", Choices(roles=dict.fromkeys(names, IGNORED))
            ),
        )


def name_unused_texts(plan: ColumnPlan) -> Iterator[Guess]:
    """In a table with a target, text that names each row was made a meta on purpose."""
    names = [c.name for c in plan.loose_texts() if not (plan.targets and names_rows(c))]
    if names:
        change = Choices(dict.fromkeys(names, CONDITION), dict.fromkeys(names, CATEGORICAL))
        yield Guess(
            f"{listing(names)} has too many different texts to be categories.",
            "It is set aside as an identifier or free text.",
            offer=Offer("Use it as categories", change),
        )


def names_rows(column: Column) -> bool:
    """Tell a column that has the look of an identifier. Measurements may all differ too."""
    is_distinct = column.distinct >= max(4, _DISTINCT_SHARE * column.known)
    if not is_distinct or column.missing >= column.known or column.has_dates:
        return False
    if not column.is_spelt_as_numbers:
        return column.distinct > 4
    if not column.is_whole:
        return False
    numbers = column.known_numbers()
    is_counter = _counts_on(numbers) or _fills_range(numbers)
    return (
        is_counter or is_key_name(column.name) or (column.has_id_name and has_one_length(numbers))
    )


def _is_measure(plan: ColumnPlan, column: Column) -> bool:
    """A column that predicts held-out rows is no identifier.

    But the number of a row predicts too if the file is sorted by its decision, and nothing in the
    cells tells it from a rank. There the name breaks the tie.
    """
    if not plan.is_numeric(column) or is_key_name(column.name) or column.is_unnamed:
        return False
    if is_rank_name(column.name):
        return True
    is_row_number = _counts_on(column.known_numbers())
    if is_row_number and (column.has_id_name or _is_sorted_by_decision(plan)):
        return False
    return predicts(plan, column)


def _is_sorted_by_decision(plan: ColumnPlan) -> bool:
    for decision in plan.decisions:
        cells = plan.cells(decision)
        steps = np.diff(cells[~np.isnan(cells)])
        if np.count_nonzero(steps) < decision.distinct and len(steps) >= 2 * decision.distinct:
            return True  # each value stands in one block
        if (steps >= 0).all() or (steps <= 0).all():
            return True
    return False


def _counts_on(numbers: np.ndarray) -> bool:
    steps = np.diff(numbers)
    is_sorted = (steps > 0).all() or (steps < 0).all()
    return bool(is_sorted and np.median(abs(steps)) <= 2)


def _fills_range(numbers: np.ndarray) -> bool:
    """A shuffled counter fills its range. A long one may have lost a fifth of its rows."""
    distinct = len(np.unique(numbers))
    return bool(np.ptp(numbers) + 1 <= (distinct * 1.25 if distinct >= 20 else distinct))


def has_one_length(numbers: np.ndarray) -> bool:
    return len(f"{numbers.min():.0f}") == len(f"{numbers.max():.0f}")


def _is_serial(column: Column) -> bool:
    """Amounts repeat or differ in length. Serial numbers do neither."""
    if column.distinct < max(column.known, _SERIAL_ROWS) or column.has_dates or not column.is_whole:
        return False
    numbers = column.known_numbers()
    return has_one_length(numbers) and numbers.min() >= 10 ** (_SERIAL_DIGITS - 1)
