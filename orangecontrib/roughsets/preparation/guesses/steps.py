"""The guesses, in the order in which they are made.

A guess loses nothing, or the cells prove it. A name may only break a tie. Each step says what it
saw and what it did, and `no_guess` switches it off by its name.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from Orange.data import Domain

from ...core.options import checks
from ..choices import Choices
from ..columns import Column
from ..reading.cells import CellGrid
from . import (
    decision,
    directions,
    groups,
    identifiers,
    lines,
    logs,
    made,
    sheets,
    special_codes,
    summaries,
    times,
    values,
)
from .guess import Guess
from .layout import Layout
from .plan import ColumnPlan

Draft = TypeVar("Draft")
#: Changes a draft, and yields an entry for each thing that it did or doubts.
Step = Callable[[Draft], Iterable[Guess]]

TICK_ALL = "tick_all"
SPECIAL = "special_codes"
#: The guesses that set a column aside for being a key.
KEY_GUESSES = ("identifiers", "group")
#: Which of a file's cells are the table.
ON_LINES: dict[str, Step[Layout]] = {
    "merged_cells": sheets.fill_merged_cells,
    "formulas": sheets.empty_formulas_without_values,
    "hidden_cells": sheets.name_hidden_cells,
    "titles": lines.leave_out_titles,
    "margin": lines.leave_out_margin,
    "header": lines.take_header,
    "repeated_headers": lines.leave_out_repeated_headers,
    "remarks": lines.leave_out_remarks,
    "summary_rows": summaries.leave_out_summary_rows,
    "short_lines": lines.align_short_lines,
}

#: What each column of a table holds, and what it is for.
ON_COLUMNS: dict[str, Step[ColumnPlan]] = {
    "header": values.check_header,
    values.NUMBERS_IN_TEXT: values.read_numbers_in_text,
    values.STRAY_TEXTS: values.read_numbers_beside_stray_texts,
    "texts": values.sort_out_texts,
    TICK_ALL: values.name_ticked_answers,
    "decision": decision.choose_decision,
    "missing_marks": values.take_missing_marks,
    "letter_case": values.doubt_letter_case,
    "total_label": values.doubt_total_row,
    SPECIAL: special_codes.mark_special_codes,
    "classes": decision.take_numbers_as_classes,
    "identifiers": identifiers.set_identifiers_aside,
    "group": groups.choose_group,
    "log": logs.notice_log,
    "open_durations": logs.notice_open_durations,
    "time": times.choose_time,
    made.MADE: made.make_columns,
    "unused_texts": identifiers.name_unused_texts,
    "coded_categories": values.doubt_coded_categories,
    "good_class": directions.settle_good_class,
}

NAMES = tuple({**ON_LINES, **ON_COLUMNS})


def step_names(no_guess: str | Iterable[str]) -> tuple[str, ...]:
    """Check the argument `no_guess`."""
    names = checks.names("no_guess", no_guess)
    return tuple(checks.choice("no_guess", name, NAMES) for name in names)


def layout_of(grid: CellGrid, no_guess: Collection[str]) -> Layout:
    layout = Layout(grid)
    layout.guesses += _run(ON_LINES, layout, no_guess)
    layout.require_width()
    return layout


def plan_of(domain: Domain, columns: Sequence[Column], choices: Choices) -> ColumnPlan:
    plan = ColumnPlan(domain, columns, choices)
    if not plan.refusal:
        plan.guesses += _run(ON_COLUMNS, plan, choices.no_guess)
    return plan


def misreading(domain: Domain, columns: Sequence[Column]) -> str | None:
    """Say how Orange has misread the file, if it has. That may be why a name is not found."""
    plan = ColumnPlan(domain, columns, Choices())
    doubts = [guess.text for guess in values.check_header(plan) if not guess.did]
    return plan.refusal or next(iter(doubts), None)


def _run(steps: Mapping[str, Step[Draft]], draft: Draft, no_guess: Collection[str]) -> list[Guess]:
    wanted = {name: step for name, step in steps.items() if name not in no_guess}
    return [replace(guess, step=name) for name, step in wanted.items() for guess in step(draft)]
