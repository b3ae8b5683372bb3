"""Which column is the decision, and whether its numbers are classes."""

from collections.abc import Iterator

import numpy as np

from ...core.data.numerals import is_currency
from ...core.options.checks import listing
from ..choices import CATEGORICAL, DECISION, NUMERIC, Choices
from ..columns import Column
from ..names import is_class_name, is_outcome_name, is_remark_name
from ..ticks import question_of
from .guess import Guess, Offer
from .identifiers import names_rows
from .plan import ColumnPlan

#: A numeric decision is taken for classes up to this many values, or repeated whole ones.
_FEW_VALUES = 10
_FEW_WHOLE_VALUES = 30


def choose_decision(plan: ColumnPlan) -> Iterator[Guess]:
    if not plan.is_decision_open:
        return
    candidates = [column for column in plan.columns if _can_serve(plan, column)]
    if not candidates:
        plan.refusal = plan.refusal or "No column looks like the decision. Choose one."
        return
    while len(candidates) > 1 and _are_remarks(plan, candidates[-1]):
        candidates.pop()
    last = candidates[-1]
    chosen = _named_outcome(plan, candidates) or last
    plan.roles[chosen.name] = DECISION
    rival = _rival(plan, chosen)
    if rival and not plan.refusal:
        plan.refusal = f"Either '{rival.name}' or '{chosen.name}' may be the decision. Choose one."
    which = "the last column" if chosen is plan.columns[-1] else "the last suitable column"
    did = f"So {which}, '{chosen.name}', is the decision."
    if chosen is not last:
        did = f"By its name, '{chosen.name}' is the decision."
    yield Guess("No decision was set.", did, "No decision")


def _can_serve(plan: ColumnPlan, column: Column) -> bool:
    is_free = column.name not in plan.choices.roles and column.name not in plan.metas
    if not is_free or not column.distinct or question_of(column.variable):
        return False
    is_calendar = column.has_dates and not _has_few_values(column)
    return not is_calendar and not names_rows(column)


def _are_remarks(plan: ColumnPlan, column: Column) -> bool:
    """Classes repeat and are short. Remarks are mostly absent, or differ from row to row."""
    if plan.is_numeric(column) or not column.texts or is_outcome_name(column.name):
        return False
    counts = column.as_texts().counts()
    are_phrases = 2 * sum(" " in text for text in column.texts) >= column.distinct
    are_single = 2 * int(np.count_nonzero(counts == 1)) >= column.distinct > 2
    is_mostly_empty = column.missing > column.known
    has_many_if_rare = is_mostly_empty and column.distinct != 2
    is_constant = column.distinct == 1
    is_named = is_remark_name(column.name)
    signs = are_phrases, are_single, is_mostly_empty, has_many_if_rare, is_named
    return sum(signs) >= 2 or (is_constant and is_named)


def _named_outcome(plan: ColumnPlan, candidates: list[Column]) -> Column | None:
    """Return a yes/no column such as `churned`, which goes before a last column of amounts."""
    last = candidates[-1]
    flags = [c for c in candidates if c.distinct == 2 and is_outcome_name(c.name)]
    is_amount = plan.is_numeric(last) and not _has_few_values(last)
    if not is_amount:  # a column of classes yields only to a name that leaves no doubt
        flags = [c for c in flags if c.name.lower().startswith(("churn", "target"))]
    return flags[-1] if flags and not is_outcome_name(last.name) else None


def _rival(plan: ColumnPlan, guess: Column) -> Column | None:
    """A short table may have one row per class, which then looks like an identifier or text.

    And Orange moves amounts of money that it cannot read, so they may have been the last.
    """
    features = [c for c in plan.columns if c.distinct and c.name not in plan.metas]
    last = [c for c in features[-1:] if names_rows(c) and not c.has_id_name]
    texts = [c for c in plan.columns if c.variable.is_string]
    named = [c for c in texts if is_class_name(c.name)]
    rivals = last if is_class_name(guess.name) else last + named
    rivals = [c for c in rivals if c.distinct <= _FEW_WHOLE_VALUES]
    if guess.variable.is_continuous and not is_outcome_name(guess.name):
        amounts = filter(plan.is_numeric, texts)
        rivals += [c for c in amounts if any(map(is_currency, c.spelling.units))]
    return next((c for c in rivals if c.name not in plan.choices.roles), None)


def take_numbers_as_classes(plan: ColumnPlan) -> Iterator[Guess]:
    decisions = plan.decisions
    numeric = [c for c in decisions if plan.is_numeric(c) and c.name not in plan.choices.kinds]
    if plan.choices.decision_bins:
        return
    # Several decisions with many whole values are scores, as those of a questionnaire.
    few = [c for c in numeric if len(decisions) == 1 or c.distinct <= _FEW_VALUES]
    names = [column.name for column in few if _has_few_values(column)]
    plan.kinds |= dict.fromkeys(names, CATEGORICAL)
    if names:
        yield Guess(
            f"There are only a few different numbers in {listing(names)}.",
            "They are taken as classes.",
            offer=Offer("Take them as amounts", Choices(kinds=dict.fromkeys(names, NUMERIC))),
        )
    elif numeric and len(decisions) == 1:
        yield Guess(
            f"'{numeric[0].name}' has {numeric[0].distinct:,} values.", "It stays a number."
        )


def _has_few_values(column: Column) -> bool:
    """Classes repeat, unless they count the rows of a table that has one row for each."""
    if column.distinct <= _FEW_VALUES:
        return column.distinct < max(column.known, 4) or names_rows(column)
    if column.distinct > _FEW_WHOLE_VALUES or not column.is_whole:
        return False
    return column.distinct <= column.known / 4 or names_rows(column)
