"""Tables that are no decision tables yet: logs, and cases that have not all ended."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from ..choices import CONDITION, GROUP, IGNORED, TIME
from ..columns import Column
from ..made.calendar import DAY
from ..names import is_outcome_name, is_person_name
from .evidence import Likeness, keeps_decision
from .groups import repeats
from .guess import Guess
from .plan import ColumnPlan
from .times import YEAR, date_of_cases

_UNITS = (DAY, 7 * DAY, YEAR / 12, YEAR)
#: In a panel, at least this share of the steps between a key's dates are the usual one.
_REGULAR_SHARE = 0.6
#: The share of a class's rows that must end on the last day, and the most of the others that may.
_ON_LAST_DAY = 0.95
_OTHERS_ON_LAST_DAY = 0.5
#: Fewer rows could end on one day by chance.
_FEWEST_OPEN = 10
#: The most dates, numbers and classes that are tried, and the most rows.
_MOST_TRIED = 30
_MOST_ROWS = 5_000


def notice_log(plan: ColumnPlan) -> Iterator[Guess]:
    """A log has a row for each event of a key, at no fixed step, and no decision for each row."""
    has_roles = {GROUP, TIME} <= set(plan.choices.roles.values())
    if has_roles or plan.decision is None or any(column.is_made for column in plan.columns):
        return
    date = next(iter(plan.having(TIME)), None) or date_of_cases(plan)
    key = _key(plan) if date else None
    if not key or not date or not _lacks_decisions(plan, plan.decision, key):
        return
    if not _is_regular(key, date):
        plan.caution = "This looks like a log, which cannot be taken as it is: use Case History."
        yield Guess(
            f"Each '{key.name}' has several rows at irregular times of '{date.name}', and the rows "
            "have no decisions of their own. That is a log of events. Case History, or "
            "from_log(), makes a row for each case.",
            undo="Each row is a case",
        )


def _key(plan: ColumnPlan) -> Column | None:
    columns = plan.having(CONDITION, IGNORED)
    named = (c for c in columns if (c.has_id_name or is_person_name(c.name)) and repeats(c))
    return next(iter(plan.having(GROUP)), None) or next(named, None)


def _lacks_decisions(plan: ColumnPlan, decision: Column, key: Column) -> bool:
    """Either the decision is that of the key, copied to each event, or it is just an amount."""
    if keeps_decision(plan, key):
        conditions = [c for c in plan.having(CONDITION) if not c.has_dates][:_MOST_TRIED]
        n_alike, n_others = Likeness(conditions).shares(key)
        return 2 * n_alike <= n_others  # or else the rows measure one case again and again
    return plan.is_decision_open and decision.distinct > 2 and not is_outcome_name(decision.name)


def _is_regular(key: Column, date: Column) -> bool:
    """Tell a panel: one row for each key and day, week or month."""
    keys, dates = key.codes(), date.numbers()
    order = np.lexsort((dates, keys))
    steps = np.diff(dates[order])[np.diff(keys[order]) == 0]
    steps = steps[np.isfinite(steps)]
    if not len(steps):
        return True
    usual = np.median(steps)
    return bool(usual > 0 and np.mean(abs(steps - usual) <= 0.15 * usual) >= _REGULAR_SHARE)


def notice_open_durations(plan: ColumnPlan) -> Iterator[Guess]:
    """Cases that are still going on were all cut off on the day of the export."""
    decision = plan.decision
    if decision is None or plan.is_numeric(decision) or not 1 < decision.distinct <= _MOST_TRIED:
        return
    numeric = [c for c in plan.having(CONDITION, TIME) if plan.is_numeric(c)]
    dates = [column for column in numeric if column.has_days][:_MOST_TRIED]
    if not dates or any(column.is_made for column in plan.columns):
        return
    rows = np.s_[:: 1 + len(decision.cells) // _MOST_ROWS]
    names, classes = decision.as_texts(rows)
    for start, other in product(dates, numeric[:_MOST_TRIED]):
        starts, lengths = start.numbers()[rows], other.numbers()[rows]
        for unit in () if other is start else (DAY,) if other.has_dates else _UNITS:
            ends = lengths if other.has_dates else starts + unit * lengths
            label = _open_class(starts, ends, unit, classes)
            if label is not None:
                plan.caution = (
                    "Some cases have not ended yet, so the table cannot be taken as it is: "
                    "use Case History."
                )
                yield Guess(
                    f"All rows where '{decision.name}' is '{names[label]}' end on one last day, "
                    f"going by '{start.name}' and '{other.name}'. Those columns then give the "
                    "answer away, and recent cases look safe. Case History, or from_durations(), "
                    "makes periods at risk of them.",
                    undo="Take it as it is",
                )
                return


def _open_class(
    starts: np.ndarray, ends: np.ndarray, unit: float, classes: np.ndarray
) -> int | None:
    """Return the class that began at any time and all ends last, if there is one."""
    known = np.isfinite(starts) & np.isfinite(ends) & (classes >= 0)
    for label in np.unique(classes[known]):
        own, others = known & (classes == label), known & (classes != label)
        if own.sum() < _FEWEST_OPEN or not others.any():
            continue
        last = np.median(ends[own])
        # A month may be counted as 30 days, which adds up over a long time.
        slack = unit + 0.015 * np.ptp(starts[own])
        is_last = abs(ends - last) <= slack
        began_apart = np.ptp(np.quantile(starts[own], [0.1, 0.9])) > 4 * slack
        others_ended = np.mean(ends[others] >= last - slack) <= _OTHERS_ON_LAST_DAY
        if began_apart and others_ended and is_last[own].mean() >= _ON_LAST_DAY:
            return int(label)
    return None
