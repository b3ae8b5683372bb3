"""The Group: a key whose rows belong together, as a patient's visits do.

Without it, a model is scored on people whom it has seen. A person's rows are alike in the other
columns. Those of a postcode or a school subject are not, and it may well predict.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from Orange.data import Domain, Table

from ..choices import CONDITION, GROUP, IGNORED, Choices
from ..columns import Column, survey
from ..names import is_code_name, is_group_name, is_person_name
from .evidence import Likeness, keeps_decision, predicts
from .guess import Guess, Offer
from .identifiers import has_one_length
from .plan import ColumnPlan

#: A key has at least this many values, and with fewer than the second they may be categories.
_FEWEST_VALUES = 10
_MANY_VALUES = 30
#: The share of the other columns in which a key's rows must be alike. Words need more, since a
#: category often fixes a few columns, as a town does its region.
_ALIKE_IF_KEY = 1 / 3
_ALIKE_IF_WORDS = 3 / 4
#: A word with more rows than this on average is a category, such as a district, and no name.
_MOST_ROWS_OF_A_NAME = 40
#: A wide table is judged by this many keys, and this many other columns.
_MOST_KEYS = 8
_MOST_COMPARED = 24
#: Numbers of one length with this many digits are keys, unless they are round.
_KEY_DIGITS = 6


def choose_group(plan: ColumnPlan) -> Iterator[Guess]:
    if plan.having(GROUP):
        return
    candidates = [c for c in (*plan.unset(CONDITION), *plan.loose_texts()) if repeats(c)]
    conditions = [c for c in plan.having(CONDITION) if c.distinct > 1 and not c.has_dates]
    likeness = Likeness(conditions[:: 1 + len(conditions) // _MOST_COMPARED] if candidates else [])
    for column in _likeliest(candidates):
        reason = _why_group(plan, column, likeness)
        if reason and plan.having(CONDITION) != [column]:
            plan.roles[column.name] = GROUP
            yield Guess(
                f"{_repetition(column)}, {reason}.",
                "It is taken as the Group: the rows of one value are held out together, and no "
                "model uses it.",
                "Do not group",
            )
            return
    others = [c for c in plan.having(IGNORED, CONDITION) if c.name not in plan.questions]
    yield from _offer([c for c in others if plan.choices.roles.get(c.name) != CONDITION])


def repeats(column: Column) -> bool:
    """Tell names or whole numbers that each stand in several rows, and none in a third of them."""
    if not _FEWEST_VALUES <= column.distinct <= 0.8 * column.known or column.has_dates:
        return False
    if column.is_spelt_as_numbers and not column.is_whole:
        return False
    codes = column.codes()
    return bool(np.bincount(codes[~np.isnan(codes)].astype(int)).max() <= column.known / 3)


def _likeliest(candidates: Sequence[Column]) -> list[Column]:
    """Other whole numbers are amounts, though a person's age is the same in all of their rows."""
    keys = [c for c in candidates if looks_like_key(c) or not c.is_spelt_as_numbers]
    keys.sort(key=lambda c: (not is_person_name(c.name), not c.has_id_name, not looks_like_key(c)))
    return keys[:_MOST_KEYS]


def _why_group(plan: ColumnPlan, column: Column, likeness: Likeness) -> str | None:
    is_key = looks_like_key(column)
    is_crowded = column.known > _MOST_ROWS_OF_A_NAME * column.distinct
    if is_crowded and not is_key:
        return None
    n_alike, n_others = likeness.shares(column, with_copies=is_key)
    share = _ALIKE_IF_KEY if is_key else _ALIKE_IF_WORDS
    if n_alike >= max(share * n_others, 1 if is_key else 2) and not _is_amount(plan, column):
        return f"and the rows of one value are alike in {n_alike} of {n_others} other columns"
    has_many = column.distinct >= _MANY_VALUES
    # A category that fixes the decision may be the very signal, and pairs may just be copies.
    is_name = column.variable.is_string and column.known >= 3 * column.distinct
    if (is_key or is_name) and has_many and keeps_decision(plan, column):
        return "and the rows of one value have one decision"
    # The cells leave it open. A few subjects or kinds of customer may be categories.
    is_personal = (has_many and not is_crowded) or column.has_id_name or _are_numbered(column)
    if is_personal and is_person_name(column.name):
        return "and its name says that they are people"
    return None


def _is_amount(plan: ColumnPlan, column: Column) -> bool:
    """Tell a number without a key's name that predicts the decisions of other values."""
    if not plan.is_numeric(column) or column.has_id_name or is_person_name(column.name):
        return False
    if _counts_blocks(column.known_numbers()):  # which follow the order of the file
        return False
    return predicts(plan, column, np.unique(column.numbers(), return_index=True)[1])


def looks_like_key(column: Column) -> bool:
    may_be_people = column.is_spelt_as_numbers or column.distinct >= _MANY_VALUES
    if column.has_id_name or (may_be_people and is_person_name(column.name)):
        return True
    if is_code_name(column.name):
        return False
    if not column.is_spelt_as_numbers:
        return _are_numbered(column)
    numbers = column.known_numbers()
    is_long = has_one_length(numbers) and numbers.min() >= 10 ** (_KEY_DIGITS - 1)
    return bool((is_long and np.mean(numbers % 10 == 0) < 0.5) or _counts_blocks(numbers))


def _counts_blocks(numbers: np.ndarray) -> bool:
    """Tell 1, 1, 2, 2, 2, 3 and so on."""
    return bool(numbers[0] in (0, 1) and np.isin(np.diff(numbers), (0, 1)).all())


def _are_numbered(column: Column) -> bool:
    """P1 and P2 count things of one kind. The grades A1 and B2, or the height 5'11, do not."""
    if column.is_spelt_as_numbers:
        return False
    stems = {text.rstrip("0123456789") for text in column.texts}
    return len(stems) == 1 and not stems.intersection(column.texts)


def _repetition(column: Column) -> str:
    return f"'{column.name}' has {column.distinct:,} values in {column.known:,} rows"


def _offer(columns: Sequence[Column]) -> Iterator[Guess]:
    """A shop or a batch may be a Group or a condition, and only the user knows which."""
    for column in filter(repeats, columns):
        if is_group_name(column.name) or looks_like_key(column):
            yield Guess(
                f"{_repetition(column)}. If rows with one value belong together, as a patient's "
                "visits do, make it the Group in Decision Table, or results will look better than "
                "they are.",
                offer=Offer(f"Make '{column.name}' the Group", Choices(roles={column.name: GROUP})),
            )
            return


def ungrouped_keys(data: Table, but: str | None = None) -> Iterator[str]:
    """Yield a sentence if a meta of a table without a Group looks like one."""
    metas = survey(data.transform(Domain([], metas=data.domain.metas)))
    yield from (guess.text for guess in _offer([c for c in metas if c.name != but]))
