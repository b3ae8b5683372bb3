"""All that the Case History widget shows and sends, for its inputs and settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from Orange.data import Table

from ...core.runtime.progress import Progress, part
from ...results import history as say
from ...results.history import LogWords
from . import guessing
from .cells import Distinct
from .durations import at_risk
from .later import cases_to_decide
from .making import form_of, guessed_horizon, history_of
from .question import NO_TIME, Notes, Question
from .sorted_log import SortedLog

#: What to predict.
ANY_ROW = "any row"
NO_ROW = "no row"
TOTAL = "total"
COLUMN = "column"
ENDING = "ending"
#: As the date, it makes the log a detail table.
NO_DATE = "(no date)"

#: The widget's settings. What is empty or 0 is guessed.
UNSET: Mapping[str, Any] = {
    "predict": "",
    "key": "",
    "when": "",
    "horizon": 0,
    "event": "",  # a column, of which `values` count
    "values": [],
    "total": "",
    "cases_key": "",
    "cases_when": "",
    "decision": "",
    "as_of": "",  # dates, with semicolons between them
    "ignore": [],
    "duration": "",
    "status": "",
    "ended": [],
    "period": 0,
}
_MOST_OFFERED = 200


@dataclass(frozen=True, eq=False)
class Timeline:
    dates: np.ndarray  #: distinct, in their order
    first: float
    today: float
    reach: float  #: the horizon in the log's own numbers, or 0
    words: LogWords


@dataclass
class Answer(Notes):
    """It is filled step by step, so that after a failure the controls can still offer a remedy."""

    #: The settings in force, with the guesses in place of what was unset.
    settled: dict[str, Any]
    offered: list[str] = field(default_factory=list)  #: the values of the event or the status
    unit: str = "day"
    table: Table | None = None
    today: Table | None = None
    timeline: Timeline | None = None
    headline: str = ""


def fitting(settings: Mapping[str, Any], log: Table, cases: Table | None) -> dict[str, Any]:
    """Return the settings without the columns that these tables lack."""
    found = {**UNSET, **settings}
    for table, names in (
        (log, ("key", "when", "event", "total", "duration", "status")),
        (cases, ("cases_key", "cases_when", "decision")),
    ):
        for name in names:
            if found[name] != NO_DATE and (table is None or found[name] not in table.domain):
                found[name] = ""
    found["ignore"] = [name for name in found["ignore"] if name in log.domain]
    found["values"] = found["values"] if found["event"] else []
    return found


def fill_in(
    answer: Answer, log: Table, cases: Table | None, new: Table | None, progress: Progress | None
) -> None:
    settled = answer.settled
    if not settled["predict"]:
        settled["predict"] = _likeliest_question(log, cases)
    if settled["predict"] == ENDING:
        _of_durations(answer, log)
    else:
        _of_log(answer, log, cases, new, progress)


def _likeliest_question(log: Table, cases: Table | None) -> str:
    if cases is not None:
        return COLUMN
    _, is_log = guessing.likeliest_key(log)
    is_dated = bool(guessing.date_columns(guessing.sample_of(log)))
    has_duration = all(guessing.duration_and_status(log))
    return ENDING if has_duration and not (is_log and is_dated) else ANY_ROW


def _commonest(table: Table, name: str) -> list[str]:
    column = Distinct.of(table, table.domain[name])
    return column.texts_at(np.argsort(-column.counts(), kind="stable")[:_MOST_OFFERED])


def question_in(settled: Mapping[str, Any]) -> Question:
    """Return where the rows and the cases are, without what to predict."""
    dates = [date.strip() for date in settled["as_of"].split(";") if date.strip()]
    return Question(
        key=settled["key"] or None,
        when=NO_TIME if settled["when"] == NO_DATE else settled["when"] or None,
        as_of=settled["cases_when"] or dates or None,
        cases_key=settled["cases_key"] or None,
    )


def _asking(question: Question, settled: Mapping[str, Any], has_cases: bool) -> Question:
    if settled["predict"] == COLUMN:
        if not has_cases:
            raise ValueError("Open or connect the table of cases that has the column to predict.")
        return replace(question, decision=settled["decision"] or None)
    if settled["event"] and not settled["values"]:
        raise ValueError(f"Tick the values of '{settled['event']}' that count.")
    if settled["predict"] == TOTAL and not settled["total"]:
        raise ValueError("Choose the column whose total is to be predicted.")
    return replace(
        question,
        horizon=settled["horizon"] or None,
        event=((settled["event"], tuple(settled["values"])),) if settled["event"] else (),
        absent=settled["predict"] == NO_ROW,
        total=settled["total"] if settled["predict"] == TOTAL else None,
    )


def _of_log(
    answer: Answer, log: Table, cases: Table | None, new: Table | None, progress: Progress | None
) -> None:
    settled = answer.settled
    answer.offered = _commonest(log, settled["event"]) if settled["event"] else []
    question = replace(question_in(settled), ignore=tuple(settled["ignore"]))
    form = form_of(log, question, cases, answer)
    settled |= {"key": form.key, "when": NO_DATE if form.when is None else form.when.name}
    answer.unit = form.words.unit
    question = _asking(question, settled, cases is not None)
    sorted_log = SortedLog(log, form, part(progress, 0, 0.15))
    if settled["predict"] != COLUMN and question.horizon is None and form.when is not None:
        settled["horizon"] = guessed_horizon(sorted_log, answer)
        question = replace(question, horizon=settled["horizon"])

    found = history_of(sorted_log, question, cases, answer, part(progress, 0.15, 0.7))
    form = found.form
    decisions = found.table.domain.class_vars
    if cases is not None:
        settled["cases_key"] = form.cases_key
        settled["cases_when"] = "" if form.cases_when is None else form.cases_when.name
        settled["decision"] = decisions[0].name
    today, notes = cases_to_decide(
        sorted_log, form, found.origins, new, Question(), part(progress, 0.7, 1)
    )
    answer.table = found.table
    answer.today = today
    answer.doubts += [say.of_new_cases(note) for note in notes if new is not None]

    dates = np.unique(found.cases.times[~np.isnan(found.cases.times)])
    when = ""
    if form.when is not None:
        extent = sorted_log.extent
        reach = (question.horizon or 0) * form.day
        answer.timeline = Timeline(dates, extent.first, extent.today, reach, form.words)
        when = form.words.dates(dates)
    n_keys = len(np.unique(found.cases.keys[found.cases.keys >= 0]))
    made = say.cases_made(len(found.table), n_keys, form.key, when, len(found.origins))
    answer.headline = f"{_to_predict(found.table)} {made}"


def _to_predict(table: Table) -> str:
    decision = table.domain.class_vars[0]
    values = decision.values if decision.is_discrete else ()
    return say.to_predict(decision.name, values, table.get_column(decision))


def _of_durations(answer: Answer, table: Table) -> None:
    settled = answer.settled
    guessed = guessing.duration_and_status(table)
    for role, name in zip(("duration", "status"), guessed, strict=True):
        if name and not settled[role]:
            settled[role] = name
            answer.guesses.append(say.guessed(role, name))
    answer.offered = _commonest(table, settled["status"]) if settled["status"] else []
    if not (settled["duration"] and settled["status"]):
        raise ValueError(
            "Choose the columns for how long each case has lasted, and for its status."
        )
    answer.unit = say.unit_in(settled["duration"])
    ended = tuple(value for value in settled["ended"] if value in answer.offered)
    length = settled["period"] or None
    found = at_risk(table, settled["duration"], settled["status"], ended, length, answer)
    periods = found.periods
    settled |= {"period": periods.length, "ended": list(periods.ended)}
    answer.table = found.table
    answer.today = found.running
    counts = len(found.has_ended), int(found.has_ended.sum()), len(found.table)
    made = say.periods_made(*counts, periods.duration.name, periods.length)
    answer.headline = f"{_to_predict(found.table)} {made}"
