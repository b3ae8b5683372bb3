"""The cases of a log as a Table: its own keys at some dates, or a table that the user brings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from Orange.data import ContinuousVariable, Domain, Table, TimeVariable, Variable

from ...core.data.system import require_rows
from ...core.history.log import Cases
from ...core.history.timeline import cases_at
from ...core.runtime.progress import Progress
from ...results import history as say
from ...storage import recipe
from ..recode import holds_dates
from ..tables import FROM_LOG, HORIZON, as_metas, with_columns
from . import guessing, keys
from .cells import Distinct, as_time, column_named, numbers_in, times_given
from .origins import LogForm, Origin
from .question import Notes
from .sorted_log import SortedLog

#: The log may lack a case's latest rows if it ends before it by this share of its own length.
_WELL_BEFORE = 0.05


@dataclass(frozen=True, eq=False)
class CaseTable:
    table: Table
    cases: Cases  #: for each of its rows
    key: str
    when: Variable | None  #: how its column of dates is read, if it has one
    repeats: bool  #: whether several cases have one key


def keys_at(log: SortedLog, dates: np.ndarray, notes: Notes) -> CaseTable:
    """Return a case for each date and each key that has a row before it."""
    cases = cases_at(log.log, dates)
    if not len(cases.keys):
        words = log.form.words
        raise ValueError(
            f"The log has no rows before {words.times(dates)}. Give a date after "
            f"{words.time(log.extent.first)}."
        )
    key = log.keys.variable.copy(compute_value=None)
    key.sparse = False
    columns = {key: log.keys.cells[cases.keys]}
    when = None
    if log.form.when is not None:
        when = _as_of_variable(log, dates)
        columns[when] = cases.times
        if dates[0] < cases.times[0]:
            notes.doubts.append(log.form.words.too_early(dates[dates < cases.times[0]]))
    metas = np.array(list(columns.values()), object if key.is_string else float).T
    table = Table.from_numpy(
        Domain([], None, list(columns)), np.empty((len(metas), 0)), metas=metas
    )
    table.name = log.table.name
    notes.doubts += _on_late_cases(log, cases.times)
    return CaseTable(table, cases, key.name, when, len(dates) > 1)


def _as_of_variable(log: SortedLog, dates: np.ndarray) -> Variable:
    name = say.AS_OF if log.form.key != say.AS_OF else f"{say.AS_OF} (date)"
    if not log.form.words.has_dates:
        return ContinuousVariable(name)
    return TimeVariable(name, have_date=1, have_time=int((dates % log.form.day).any()))


def _names_column(as_of: Any, cases: Table) -> bool:
    """Tell the name of a column from a date."""
    if isinstance(as_of, str):
        return as_of in cases.domain or not as_of[:1].isdigit()
    return isinstance(as_of, Variable)


def given_cases(
    log: SortedLog, table: Table, key: str | None, as_of: Any, notes: Notes
) -> CaseTable:
    """Find a table's cases in the log. `as_of` is a column, one date for all, or None to guess."""
    require_rows(len(table))
    roles = recipe.read(table)[0]
    if key is None:
        key = guessing.cases_key_of(table, log.keys).name
        notes.guesses += [] if key == log.form.key else [say.guessed("key of the cases", key)]
    own = Distinct.of(table, column_named(table, key, "cases"))
    found, doubts = keys.matched(own, log.keys)
    notes.doubts += [*keys.spelt_twice(own, "cases"), *doubts]
    if (own.codes < 0).any():
        notes.doubts.append(say.cases_without(key, np.flatnonzero(own.codes < 0)))
    if log.form.when is not None and as_of is None:
        as_of = guessing.cases_when_of(table).name
        notes.guesses += [] if as_of == roles.time else [say.guessed("date of the cases", as_of)]
    when, times = _times(log, table, as_of)
    if when is not None and np.isnan(times).any():
        notes.doubts.append(say.cases_without(when.name, np.flatnonzero(np.isnan(times))))
    notes.doubts += _on_late_cases(log, times)
    repeated = own.texts_at(np.flatnonzero(own.counts() > 1))
    if repeated and roles.groups != own.variable.name:
        notes.doubts.append(say.repeated_keys(repeated))
    cases = Cases(found, np.where(own.codes < 0, np.nan, times))
    return CaseTable(table, cases, own.variable.name, when, bool(repeated))


def _times(log: SortedLog, table: Table, as_of: Any) -> tuple[Variable | None, np.ndarray]:
    form = log.form
    if form.when is None:
        return None, np.ones(len(table))
    if not _names_column(as_of, table):
        dates = times_given(as_of, form.words.has_dates)
        if len(dates) > 1:
            raise ValueError("A table of cases takes one as-of date, or the name of its own dates.")
        return None, np.full(len(table), dates[0])
    when = as_of
    if isinstance(as_of, str):
        when = as_time(table, column_named(table, as_of, "cases"))
    if holds_dates(when) != form.words.has_dates:
        raise ValueError(
            f"Of '{when.name}' in the cases and '{form.when.name}' in the log, only one holds "
            "dates. Choose columns that count time in the same way."
        )
    times = numbers_in(table, when, "cases")
    if np.isnan(times).all():
        raise ValueError(f"No case has a date in '{when.name}'. Choose another column.")
    return when, times


def _on_late_cases(log: SortedLog, times: np.ndarray) -> Iterator[str]:
    extent = log.extent
    late = times[times > extent.today + _WELL_BEFORE * (extent.last - extent.first)]
    if len(late):
        yield log.form.words.later_than_log(late, extent.last)


def known_by(form: LogForm, given: CaseTable) -> Cases:
    """Without times of day in the log, a row of a case's own day may well be later than it."""
    if not form.has_whole_days:
        return given.cases
    return replace(given.cases, times=np.floor(given.cases.times / form.day) * form.day)


def with_history(
    table: Table,
    log: SortedLog,
    origins: Mapping[str, Origin],
    cases: Cases,
    progress: Progress | None,
) -> Table:
    """Return the table with the made columns as its last attributes, in place of namesakes."""
    variables = [ContinuousVariable(name) for name in origins]
    for variable, origin in zip(variables, origins.values(), strict=True):
        variable.attributes[FROM_LOG] = origin
    cells = log.columns(list(origins.values()), cases, progress)
    return with_columns(table, "attributes", variables, cells)


def with_roles_set(table: Table, given: CaseTable, horizon: float | None) -> Table:
    """Make the key the Group and the date the Time. Neither is then a column to learn from."""
    table = as_metas(table, [table.domain[given.key]])
    roles = recipe.read(table)[0]
    if given.repeats:
        roles = replace(roles, groups=given.key)
    if given.when is not None:
        time = given.when.copy(compute_value=None)
        time.attributes = {**time.attributes, HORIZON: horizon} if horizon else time.attributes
        table = with_columns(table, "metas", [time], numbers_in(given.table, given.when, "cases"))
        roles = replace(roles, time=time.name, time_guessed=False)
    return recipe.attach(table, roles)
