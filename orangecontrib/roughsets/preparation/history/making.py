"""From a log and a question to a decision table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Table
from Orange.data.util import get_unique_names

from ...core.history import timeline
from ...core.history.log import Cases, Conditions
from ...core.history.proposals import proposals
from ...core.history.summaries import COUNT, TOTAL, Summary
from ...core.options.checks import listing
from ...core.runtime.progress import Progress, part
from ...results import history as say
from ...results.history import LogWords
from ...storage import recipe
from ..choices import CONDITION, DECISION, IGNORED, TIME, Choices
from ..decision_table import prepare
from ..recode import holds_dates
from ..tables import as_metas, with_columns
from . import guessing, keys
from .case_tables import CaseTable, given_cases, keys_at, known_by, with_history, with_roles_set
from .cells import as_time, column_named, times_given
from .origins import LogForm, Origin
from .question import NO_TIME, Notes, Question
from .sorted_log import SortedLog
from .sources import Sources, event_in, sources_of

#: 800 MB. With more cases, the least promising columns are left out.
_MOST_CELLS = 100_000_000
_FEWEST_COLUMNS = 20


@dataclass(frozen=True, eq=False)
class History:
    """A decision table, and what it was made of."""

    table: Table
    form: LogForm
    origins: Mapping[str, Origin]
    cases: Cases


def form_of(log: Table, question: Question, cases: Table | None, notes: Notes) -> LogForm:
    """Return the log's key and date."""
    if question.key is None:
        key = guessing.key_of(log, cases)
        notes.guesses.append(say.guessed("key (who)", key.name))
    else:
        key = column_named(log, question.key, "log")
    if question.when is None:
        when = guessing.when_of(log, key, question.ignore)
        notes.guesses += [] if when is None else [say.guessed("date (when)", when.name)]
    else:
        when = None if question.when == NO_TIME else column_named(log, question.when, "log")
    if when is not None and when.name == key.name:
        raise ValueError(f"'{key.name}' is both the key and the date. Choose two columns.")
    when = when and as_time(log, when)
    has_dates = when is not None and holds_dates(when)
    unit = "day" if has_dates or when is None else say.unit_in(when.name)
    words = LogWords(say.noun_in(log.name), unit, has_dates)
    return LogForm(log.name, key.name, when, words)


def history_of(
    log: SortedLog, question: Question, cases: Table | None, notes: Notes, progress: Progress | None
) -> History:
    _require_fit(log, question, cases)
    notes.doubts += log.doubts
    horizon = question.horizon
    if horizon is None and (question.looks_ahead or cases is None):
        horizon = guessed_horizon(log, notes)
    if cases is None:
        assert horizon is not None
        given = keys_at(log, _dates(log, question.as_of, horizon, notes), notes)
    else:
        given = given_cases(log, cases, question.cases_key, question.as_of, notes)
        notes.doubts += keys.unclaimed(given.cases.keys, log.keys)

    form, last_date = _as_of_last_date(log, given)
    event = event_in(log, question.event)
    ignored = [column_named(log.table, name, "log").name for name in question.ignore]
    ignored += recipe.read(log.table)[0].protected
    sources = sources_of(log, last_date, event, ignored, notes, part(progress, 0.05, 0.25))
    windows = None if form.when is None else timeline.windows_for(log.log, last_date, form.history)
    summaries = proposals(list(sources.numbers), sources.common, windows, event)
    room = max(_MOST_CELLS // len(given.table), _FEWEST_COLUMNS)
    if len(summaries) > room:
        notes.doubts.append(say.too_many_cells(room, len(summaries)))
    origins = _named([sources.origin(form, summary) for summary in summaries[:room]], given.table)

    if horizon is None:
        table = _with_own_decision(log, given, origins, question.decision, notes)
    else:
        outcome = _outcome(log, form, sources, question.total, event, horizon)
        table = _with_outcome(log, given, outcome, question.absent, notes)
    table = with_roles_set(table, given, horizon and horizon * form.day)
    table = with_history(table, log, origins, known_by(form, given), part(progress, 0.3, 1))
    return History(table, form, origins, given.cases)


def guessed_horizon(log: SortedLog, notes: Notes) -> float:
    horizon = timeline.usual_horizon(log.log, log.extent)
    notes.guesses.append(log.form.words.guessed_horizon(horizon))
    return horizon


def _as_of_last_date(log: SortedLog, given: CaseTable) -> tuple[LogForm, float]:
    """Return the log's form with what its rows before the cases' last date say, and that date."""
    times = given.cases.times[~np.isnan(given.cases.times)]
    if not len(times) or (given.cases.keys < 0).all():
        raise ValueError(
            f"No case has a date and a key of the log, such as {listing(log.keys.texts[:3])} in "
            f"'{log.form.key}'. Choose other columns for the keys."
        )
    past = log.log.times[log.log.times < times.max()]
    if not len(past):
        raise ValueError("All rows of the log are later than all cases. Check both dates.")
    before = timeline.extent_of(past, log.form.day)
    form = replace(
        log.form,
        has_whole_days=before.has_whole_days,
        first=before.first,
        history=timeline.usual_history(log.log, times, before.first),
        cases_key=given.key,
        cases_when=given.when,
    )
    return form, float(times.max())


def _require_fit(log: SortedLog, question: Question, cases: Table | None) -> None:
    if cases is None and (question.decision or question.cases_key):
        raise ValueError("A column of the cases is named, but there is no table of cases. Add it.")
    if log.form.when is None and (cases is None or question.looks_ahead):
        raise ValueError(
            "The log has no date, so it has no future to predict. Choose its date, or add a table "
            "of cases that has the decision."
        )
    if log.form.when is None and question.as_of is not None:
        raise ValueError("The log has no date, so no as-of date applies. Choose the log's date.")


def _dates(log: SortedLog, as_of: Any, horizon: float, notes: Notes) -> np.ndarray:
    """Return the as-of dates whose horizon the log covers."""
    words = log.form.words
    extent = log.extent
    if as_of is None:
        dates = timeline.as_of_dates(log.log, extent, horizon)
    else:
        dates = times_given(as_of, words.has_dates)
    is_open = dates + horizon * extent.day > extent.end
    if is_open.all():
        raise ValueError(
            f"The log runs from {words.time(extent.first)} to {words.time(extent.last)}, which "
            f"leaves no room for a horizon of {words.length(horizon)}. Choose a shorter one"
            f"{'' if as_of is None else ', or earlier dates'}."
        )
    if is_open.any():
        notes.doubts.append(words.open_horizons(dates[is_open], extent.last, "no case"))
    dates = dates[~is_open]
    is_silent = timeline.are_silent(log.log, extent, dates, horizon)
    if is_silent.any() and not is_silent.all():
        notes.doubts.append(words.silent_horizons(dates[is_silent]))
        return dates[~is_silent]
    return dates


def _named(origins: list[Origin], cases: Table) -> dict[str, Origin]:
    """A name that the cases have already, as from another log, gets this log's name added."""
    taken = [variable.name for variable in cases.domain]
    found: dict[str, Origin] = {}
    for origin in origins:
        name = origin.log.words.column(origin.summary)
        if name in taken or name in found:
            name = get_unique_names([*taken, *found], f"{name} ({origin.log.name})")
        found[name] = origin
    return found


def _outcome(
    log: SortedLog,
    form: LogForm,
    sources: Sources,
    total: str | None,
    event: Conditions,
    horizon: float,
) -> Origin:
    if total is None:
        return sources.origin(form, Summary(COUNT, None, event, horizon))
    variable = column_named(log.table, total, "log")
    if not variable.is_continuous or holds_dates(variable) or variable.name in dict(event):
        raise ValueError(
            f"'{variable.name}' holds no amounts, so it has no total. Choose a column of numbers."
        )
    known = replace(sources, numbers={variable.name: sources.amounts(variable)})
    return known.origin(form, Summary(TOTAL, variable.name, event, horizon))


def _with_outcome(
    log: SortedLog, given: CaseTable, outcome: Origin, absent: bool, notes: Notes
) -> Table:
    """Return the cases with the decision from the log. It is missing while the horizon is open."""
    form = outcome.log
    summary = outcome.summary
    assert summary.window is not None
    cases = known_by(form, given)
    cells = log.outcomes(outcome, cases)
    domain = given.table.domain
    name = get_unique_names(domain, form.words.decision(summary, absent))
    decision = ContinuousVariable(name) if summary.column else DiscreteVariable(name, say.CLASSES)
    if decision.is_discrete:
        cells = ((cells > 0) != absent).astype(float)
    is_open = cases.times + summary.window * form.day > log.extent.end
    cells[is_open | np.isnan(cases.times)] = np.nan
    if len(np.unique(cells[~np.isnan(cells)])) < 2:
        raise ValueError(
            f"“{name}” is the same for all cases whose horizon the log covers, so there is "
            "nothing to predict. Choose another horizon or event."
        )
    if is_open.any():
        late = cases.times[is_open]
        notes.doubts.append(form.words.open_horizons(late, log.extent.last, "no decision"))
    return with_columns(as_metas(given.table, domain.class_vars), "class_vars", [decision], cells)


def _with_own_decision(
    log: SortedLog,
    given: CaseTable,
    origins: Mapping[str, Origin],
    decision: str | None,
    notes: Notes,
) -> Table:
    """Return the cases as Decision Table makes them, unless they have that decision already."""
    table = given.table
    targets = [variable.name for variable in table.domain.class_vars]
    name = decision and column_named(table, decision, "cases").name
    aside = [given.key, *([] if given.when is None else [given.when.name])]
    if {name, *([] if name else targets)}.intersection(aside):
        raise ValueError("The decision is also the key or the date of the cases. Choose another.")
    if targets and (name is None or [name] == targets):
        return table
    # Cases may have nothing but a key and a decision, and a decision table needs a condition.
    first = dict(list(origins.items())[:1])
    table = with_history(table, log, first, given.cases, None)
    roles = dict(zip(aside, (IGNORED, TIME), strict=False)) | dict.fromkeys(first, CONDITION)
    roles |= {name: DECISION} if name else {}
    table, guesses = prepare(table, Choices(roles=roles, no_guess=("log",)))
    notes.guesses += guesses
    return table
