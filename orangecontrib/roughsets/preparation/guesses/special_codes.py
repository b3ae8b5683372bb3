"""Special codes: far, repeated numbers such as -999, which may stand for "no reading".

In a condition they stay in their cells and only leave the column's order and scale, so nothing is
lost if they are real amounts.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from ...core.options.checks import listing
from ..choices import CONDITION, Choices
from ..columns import Column
from ..spelling import number_text
from .guess import Guess, Offer
from .plan import ColumnPlan

#: What loggers and questionnaires write: 99, 998, -8, -999.9, 888, and the ends of short integers.
_CUSTOMARY = re.compile(r"-[789]|-?(9+[5-9]|88+|77+)(\.9+)?|-?3276[78]|65535")
#: Smaller ones may well be a discount, or the pieces in a box.
_SURE_FROM = 99
#: The most codes at one end of a column, as in 9995 to 9999.
_MOST_CODES = 5
#: Once or twice it may be a real extreme.
_LEAST_COUNT = 3
#: A code lies more than this many usual steps from the amounts. So -1 beside 0 is a number.
_STEPS_APART = 5
#: A value this many ranges above the others, such as 1e20, is no cap and no fixed claim.
_ABSURD = 1000
#: When a sensor fails, at least this share of a decision's codes have the code in a condition too.
_TOGETHER = 0.9


def mark_special_codes(plan: ColumnPlan) -> Iterator[Guess]:
    conditions = {c.name: c for c in plan.having(CONDITION) if _is_measured(plan, c)}
    far = {name: _far_values(c.numbers(), plan.marks(c)) for name, c in conditions.items()}
    codes = _repeated(far)
    plan.special_codes = {name: tuple(map(number_text, own)) for name, own in codes.items()}
    if codes:
        texts = map(number_text, sorted({code for own in codes.values() for code in own}))
        yield Guess(
            f"Far from the other values of {listing(codes)} there are repeats of {listing(texts)}.",
            "They are kept as special codes: each is a value of its own, and no amount.",
            "Take them as amounts",
            Offer("Take them as missing", Choices(missing_in=plan.special_codes)),
        )
    by_column = {conditions[name]: own for name, own in codes.items()}
    for decision in plan.decisions:
        if _is_measured(plan, decision):
            yield from _in_decision(plan, decision, by_column)


def _repeated(far: Mapping[str, Mapping[float, int]]) -> dict[str, list[float]]:
    """Return each column's codes. One that is repeated in a column needs no repeats in others."""
    repeated = {x for counts in far.values() for x in counts if counts[x] >= _LEAST_COUNT}
    codes = {name: sorted(repeated.intersection(counts)) for name, counts in far.items()}
    return {name: own for name, own in codes.items() if own}


def sure_codes(columns: Mapping[str, np.ndarray]) -> dict[str, tuple[float, ...]]:
    """Return the codes that are sure enough to leave out of a total, where they cannot stay.

    A voucher of -200 is no customary code, and a refund mirrors a price.
    """
    found = {}
    for name, codes in _repeated({name: _far_values(x) for name, x in columns.items()}).items():
        large = [x for x in codes if x >= _SURE_FROM or (x <= -_SURE_FROM and _is_customary(x))]
        if sure := tuple(x for x in large if -x not in columns[name]):
            found[name] = sure
    return found


def _is_measured(plan: ColumnPlan, column: Column) -> bool:
    return plan.is_numeric(column) and not column.has_dates and not column.is_made


def _in_decision(
    plan: ColumnPlan, decision: Column, codes: Mapping[Column, Sequence[float]]
) -> Iterator[Guess]:
    """A far decision may be the loss that matters most, so it is missing only on proof."""
    found = defaultdict(list)
    for value, count in _far_values(decision.numbers(), plan.marks(decision)).items():
        sharing = [column for column in codes if value in codes[column]]
        rows = decision.numbers() == value
        together = np.any([column.numbers()[rows] == value for column in sharing], axis=0)
        is_proven = bool(sharing) and (_is_customary(value) or together.mean() >= _TOGETHER)
        if is_proven or (count >= _LEAST_COUNT and _is_customary(value)):
            found[is_proven].append(number_text(value))
    if found[True]:
        plan.take_as_missing(decision, found[True])
        yield Guess(
            f"The decision '{decision.name}' has the conditions' code {listing(found[True])} too.",
            "There it is taken as a missing cell.",
            "Take it as an amount",
        )
    if found[False]:
        yield Guess(
            f"{listing(found[False])} lies far from the other values of the decision "
            f"'{decision.name}'. It counts as a value, but may be a code for a missing cell.",
            offer=Offer("Take it as missing", Choices(missing_in={decision.name: found[False]})),
        )


def _far_values(numbers: np.ndarray, marks: Collection[str] = ()) -> dict[float, int]:
    """Count the values at either end that look like codes and lie far from the amounts."""
    numbers = numbers[np.isfinite(numbers)]
    if not _may_end_with_a_code(numbers):
        return {}
    values, counts = np.unique(numbers, return_counts=True)
    if len(values) < 3:
        return {}
    is_suspect = np.zeros(len(values), bool)
    for end in (np.s_[:_MOST_CODES], np.s_[-_MOST_CODES:]):
        is_suspect[end] = [_is_customary(x) or number_text(x) in marks for x in values[end]]
    is_suspect[:_MOST_CODES] |= values[:_MOST_CODES] < 0
    is_suspect[-1] |= 0 < _ABSURD * (values[-2] - values[1]) < values[-1] - values[-2]
    amounts = values[~is_suspect]
    if len(amounts) < 2 or np.mean(np.floor(amounts) % 10 == 9) > 0.5:  # prices such as 199
        return {}
    suspects = zip(values[is_suspect].tolist(), counts[is_suspect].tolist(), strict=True)
    return {
        x: n for x, n in suspects if _is_far(x, values, amounts) and number_text(x) not in marks
    }


def _may_end_with_a_code(numbers: np.ndarray) -> bool:
    """A quick test that spares nearly all columns of a wide table."""
    ends = (numbers.min(), numbers.max()) if len(numbers) else ()
    return any(
        _is_customary(end) or (end < 0 and end % 1 == 0) or (numbers == end).sum() >= _LEAST_COUNT
        for end in ends
    )


def _is_customary(value: float) -> bool:
    return bool(_CUSTOMARY.fullmatch(number_text(value)))


def _is_far(value: float, values: np.ndarray, amounts: np.ndarray) -> bool:
    """Far is further than the amounts spread. Below zero, it is enough to stand apart from them."""
    gap = max(amounts[0] - value, value - amounts[-1])
    is_apart = gap > _STEPS_APART * np.median(np.diff(amounts))
    if value < 0 <= amounts[0]:
        # Negative amounts would run on up to zero, and codes such as -9, -8, -7 do not.
        negatives = values[values < 0]
        is_scale = len(negatives) > 2 and amounts[0] - negatives[-1] <= np.diff(negatives).max()
        return bool(_is_customary(value) or (is_apart and value % 1 == 0 and not is_scale))
    return bool(is_apart and gap >= np.ptp(amounts))
