"""The cases to decide: the columns of training, made again from a later log."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from Orange.base import Model
from Orange.data import Table

from ...core.data.folding import folded
from ...core.options.checks import listing
from ...core.runtime.progress import Progress, part
from ...results import history as say
from ..made.base import namesake
from ..matching import used_columns
from .case_tables import given_cases, keys_at, known_by, with_history
from .cells import times_given
from .making import form_of
from .origins import LogForm, Origin, from_logs
from .question import Notes, Question
from .sorted_log import SortedLog


def made_for(like: Any) -> tuple[dict[str, Origin], dict[str, Origin]]:
    """Return the made columns that a model was offered, and those that it uses."""
    if isinstance(like, Table):
        made = from_logs(like.domain.attributes)
        return made, made
    if not isinstance(like, Model):
        raise ValueError(f"{like!r} is no model. Give one that was fitted on Case History's table.")
    names = used_columns(like)
    used = from_logs(v for v in like.domain.attributes if names is None or v.name in names)
    return from_logs(like.original_domain.attributes) | used, used


def origins_like(
    like: Any, name: str, log: Table | None = None
) -> tuple[LogForm, dict[str, Origin]]:
    """Return how a log was read for a model or a table, and the columns that it uses of that log.

    Of several logs it is the one whose columns this one has, and then the one of a like name.
    """
    offered, used = made_for(like)
    if not offered:
        raise ValueError(
            "The model has no column that Case History made from a log. Give it the table itself."
        )
    forms = list(dict.fromkeys(origin.log for origin in offered.values()))
    fitting = forms
    if len(forms) > 1 and log is not None:
        fitting = [form for form in forms if _has_columns(log, form, offered.values())] or forms
    if len(fitting) > 1:
        fitting = [form for form in fitting if _is_named_like(form, name)]
    if len(fitting) != 1:
        raise ValueError(
            f"The model has columns from {listing(form.name for form in forms)}, and '{name}' is "
            "not clearly one of these logs. Give it the name that it had for training."
        )
    (form,) = fitting
    return form, {column: origin for column, origin in used.items() if origin.log == form}


def _has_columns(log: Table, form: LogForm, origins: Iterable[Origin]) -> bool:
    needed = {name for origin in origins if origin.log == form for name in origin.sources}
    needed |= {form.key} if form.when is None else {form.key, form.when.name}
    return all(namesake(log.domain, name) for name in needed)


def _is_named_like(form: LogForm, name: str) -> bool:
    return folded(form.name) == folded(name) or form.words.noun == say.noun_in(name) != "row"


def to_decide(
    log: Table, question: Question, cases: Table | None, like: Any, progress: Progress | None
) -> tuple[Table, list[str]]:
    """Return the rows that a model can decide, and what to tell the user."""
    if question.looks_ahead or question.decision or question.ignore:
        raise ValueError(
            "The model says which columns to make, and new cases have no decision. Give only the "
            "log, the cases and their date."
        )
    form, origins = origins_like(like, log.name, log)
    form = replace(form, key=question.key or form.key)
    if question.when and form.when is not None and question.when != form.when.name:
        named = form_of(log, replace(question, key=form.key), None, Notes())
        form = replace(form, when=named.when)
    sorted_log = SortedLog(log, form, part(progress, 0, 0.5))
    table, notes = cases_to_decide(
        sorted_log, form, origins, cases, question, part(progress, 0.5, 1)
    )
    return table, [*sorted_log.doubts, *notes]


def cases_to_decide(
    log: SortedLog,
    form: LogForm,
    origins: Mapping[str, Origin],
    cases: Table | None,
    question: Question,
    progress: Progress | None,
) -> tuple[Table, list[str]]:
    """Return the given cases, or else every key, with the columns. By default, as of today."""
    as_of, today = question.as_of, log.extent.today
    notes = Notes()
    if cases is None:
        dates = np.array([today]) if as_of is None else times_given(as_of, form.words.has_dates)
        given = keys_at(log, dates, notes)
    else:
        key = form.cases_key if namesake(cases.domain, form.cases_key or "") else None
        if as_of is None and form.when is not None:
            as_of = form.cases_when
            if as_of is None or not namesake(cases.domain, as_of.name):
                as_of = form.words.time(today)
                notes.doubts.append(form.words.as_of_today(today))
        given = given_cases(log, cases, question.cases_key or key, as_of, notes)
    _require_history(log, form, origins.values())
    table = with_history(given.table, log, origins, known_by(form, given), progress)
    return table, [*notes.all, *log.lacking(list(origins.values()))]


def _require_history(log: SortedLog, form: LogForm, origins: Iterable[Origin]) -> None:
    """Given only the last month's rows, every customer would look new."""
    needed = max((origin.summary.window or form.history for origin in origins), default=0)
    extent = log.extent
    is_cut = extent.first > form.first
    if form.when is not None and is_cut and (extent.today - extent.first) / form.day < needed / 2:
        words = form.words
        raise ValueError(
            f"The log begins on {words.time(extent.first)}, and the model looks back on "
            f"{words.length(round(needed, 2))}. Give the whole log, with the earlier rows."
        )
