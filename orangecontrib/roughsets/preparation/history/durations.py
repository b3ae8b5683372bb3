"""From durations that may not have ended yet to periods at risk, and back to a chance."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names

from ...core.data.system import require_rows
from ...core.history.periods import MOST_PERIODS, periods_at_risk, usual_period
from ...core.options import checks
from ...results import history as say
from ...storage import recipe
from ...stored import stored
from ..choices import CONDITION, DECISION, IGNORED, Choices
from ..decision_table import prepare
from ..made.sources import with_made
from ..recode import holds_dates
from ..spelling import truth
from ..tables import PERIODS, as_metas, require_table, warn, with_columns
from .cells import Distinct, column_named, numbers_in, places_among, with_values
from .guessing import ended_values
from .question import Notes, conditions_of
from .sources import amounts_of

#: Among cases that still run, the duration is only how long they were watched. A column whose
#: ranks follow it this closely tells when a case began, or has grown with it, as a total does.
_TELLS_DURATION = 0.8
#: If one value, or an empty cell, is this much commoner among running cases, the column was
#: changed at the ending, as a reason for leaving or the date last seen is.
_TELLS_STATUS = 0.9
_FEWEST_TO_TELL = 20


@stored("periods at risk")
@dataclass(frozen=True)
class Periods:
    duration: Variable
    status: str
    ended: tuple[str, ...]  #: the values of the status that mean so
    event: str  #: what ending is called
    so_far: str  #: the name of the column with the time before a period
    length: float
    count: int  #: the most that a case has
    case: str | None = None  #: the column that numbers the cases, unless they had a Group

    def __str__(self) -> str:
        """This is what a text file keeps of it."""
        return f"{self.length:g}"


@dataclass(frozen=True, eq=False)
class AtRisk:
    table: Table
    running: Table  #: the cases that have not ended, as of their duration so far
    periods: Periods
    has_ended: np.ndarray  #: per case that has a duration and a status


def from_durations(
    table: Table, *, duration: str, event: str | Mapping[str, Any], period: float | None = None
) -> Table:
    """Return a row for each case and period at risk. The decision is whether the case ends in it.

    A case that has not ended yet thus counts for as long as it was watched. `chance_within` turns
    a model of these rows into the chance of ending within any horizon.

    duration: the column with how long each case has lasted, until its end or until now.
    event: the column that says whether it has ended, by yes or 1. Or that column with the values
        that mean so, as in `{"status": ["cancelled"]}`.
    period: its length, in the duration's unit. By default most durations get six or more.
    """
    require_table(table)
    if isinstance(event, Mapping) and len(event) == 1:
        ((status, ended),) = conditions_of(event)
    else:
        status, ended = str(checks.name("event", event)), ()
    notes = Notes()
    found = at_risk(table, str(checks.name("duration", duration)), status, ended, period, notes)
    warn(notes.all)
    return found.table


def at_risk(
    table: Table,
    duration: str,
    status: str,
    ended: tuple[str, ...],
    length: float | None,
    notes: Notes,
) -> AtRisk:
    require_rows(len(table))
    if length is not None:
        checks.number("period", length, 0, exclude=0)
    lasted = _duration_variable(table, duration)
    durations = durations_in(table, lasted)
    column = Distinct.of(table, column_named(table, status, "table"))
    status = column.variable.name
    if status == lasted.name:
        raise ValueError(f"'{status}' is both the duration and the status. Choose two columns.")
    if not ended:
        ended = ended_values(column)
        running = next(text for text in column.texts if text not in ended)
        notes.guesses.append(say.means_ended(status, ended, running))
    has_ended = _has_ended(column, ended)

    is_known = (column.codes >= 0) & ~np.isnan(durations)
    known = np.flatnonzero(is_known)
    if not (durations[known] > 0).any():
        raise ValueError(f"No case has lasted longer than 0 in '{lasted.name}'. Choose another.")
    length = length or usual_period(durations[known], has_ended[known])
    cases, places, ends = periods_at_risk(durations[known], has_ended[known], length)
    cases = known[cases]
    if ends.all() or not ends.any():
        raise ValueError(
            f"With periods of {length:g}, a case ends in {'all' if ends.any() else 'none'} of "
            "them, so there is nothing to predict. Choose another length."
        )

    # Asked before Decision Table's guesses, so that nothing is made of them, and again after.
    telling = [name for name in _telling(table, durations, has_ended) if name != status]
    described, guesses = _described(table, lasted.name, status, telling)
    notes.guesses += guesses
    telling += _telling(described, durations, has_ended)
    event = _event_name(status, ended)
    so_far = get_unique_names(described.domain, say.so_far_name(lasted.name))
    case = None if recipe.read(described)[0].groups else get_unique_names(described.domain, "case")
    periods = Periods(lasted, status, ended, event, so_far, length, int(places.max()) + 1, case)
    described = _by_case(described, [*with_made(described.domain, telling), lasted.name], case)

    if len(young := np.setdiff1d(known, cases)):
        notes.guesses.append(say.too_young(young))
    if telling:
        notes.doubts.append(say.tell_duration(telling))
    if len(unknown := np.flatnonzero(~is_known)):
        notes.doubts.append(say.cases_without_duration((lasted.name, status), unknown))
    if len(old := known[durations[known] > MOST_PERIODS * length]):
        notes.doubts.append(say.too_old(old, MOST_PERIODS))

    rows = _with_ending(after(described[cases], periods, places * length), periods, ends)
    still_on = known[~has_ended[known]]
    today = after(described[still_on], periods, durations[still_on])
    return AtRisk(rows, today, periods, has_ended[known])


def _event_name(status: str, ended: tuple[str, ...]) -> str:
    """Return what ending is called: `left`, `not active` or `cancelled`."""
    meaning = truth(ended[0]) if len(ended) == 1 else None
    if meaning is None:
        return " or ".join(ended)
    return status if meaning else f"not {status}"


def _duration_variable(table: Table, name: str) -> Variable:
    variable = column_named(table, name, "table")
    if holds_dates(variable):
        raise ValueError(
            f"'{variable.name}' holds dates, and a duration is a number, such as months. Choose "
            "another column, or subtract the start from it in Formula."
        )
    return amounts_of(variable if variable.is_continuous else ContinuousVariable(variable.name))


def durations_in(table: Table, variable: Variable) -> np.ndarray:
    durations = numbers_in(table, variable, "table")
    if (durations < 0).any():
        raise ValueError(
            f"'{variable.name}' is negative in row {np.argmax(durations < 0) + 1}, which no "
            "duration can be. Mend such cells, or empty them."
        )
    return durations


def _has_ended(column: Distinct, ended: tuple[str, ...]) -> np.ndarray:
    """Values as the column spells them stay apart from those in another letter case."""
    is_exact = set(ended) <= set(column.texts)
    values = tuple(dict.fromkeys((*ended, *column.texts))) if is_exact else ended
    return np.append(places_among(column, values, "case") < len(ended), False)[column.codes]


def has_independent_periods(data: Table) -> bool:
    """Tell periods at risk whose Group is only their case.

    The hazard model's likelihood is that of independent rows, so such a Group lowers no evidence.
    """
    periods = data.domain.class_var and data.domain.class_var.attributes.get(PERIODS)
    roles = recipe.read(data)[0]
    return isinstance(periods, Periods) and (roles.groups, roles.time) == (periods.case, None)


def still_running(table: Table, periods: Periods) -> Table:
    """Return the cases that have not ended, or all if the table has no status."""
    if periods.status not in table.domain:
        return table
    column = Distinct.of(table, table.domain[periods.status])
    spelt = column.as_values_of(with_values(column.variable, periods.ended))
    return table[np.flatnonzero(np.append(spelt >= len(periods.ended), True)[column.codes])]


def _described(
    table: Table, duration: str, status: str, aside: list[str]
) -> tuple[Table, list[str]]:
    """Return the cases with Decision Table's guesses, such as identifiers set aside."""
    domain = table.domain
    attributes = [v for v in domain.attributes if v.name not in (duration, status)]
    metas = [v for v in (*domain.metas, *domain.class_vars) if v.name not in (duration, status)]
    # The duration is a condition only here, since a table may have no other.
    table = table.transform(Domain([*attributes, domain[duration]], domain[status], metas))
    roles = dict.fromkeys(aside, IGNORED) | {duration: CONDITION, status: DECISION}
    return prepare(table, Choices(roles=roles, no_guess=("log", "open_durations", "time")))


def _telling(table: Table, durations: np.ndarray, has_ended: np.ndarray) -> list[str]:
    """Return the columns that would let a model see the end of a case's watch."""
    if min(has_ended.sum(), (~has_ended).sum()) < _FEWEST_TO_TELL:
        return []
    watched = pandas.Series(durations[~has_ended])
    found = []
    for variable in table.domain.attributes:
        cells = table.get_column(variable)
        codes = pandas.factorize(cells, use_na_sentinel=False)[0]
        is_usual = codes == np.bincount(codes[~has_ended]).argmax()
        tells = is_usual[~has_ended].mean() - is_usual[has_ended].mean() >= _TELLS_STATUS
        running = pandas.Series(cells[~has_ended])
        if variable.is_continuous and min(running.nunique(), watched.nunique()) > 2:
            tells |= abs(running.corr(watched, "spearman", _FEWEST_TO_TELL)) >= _TELLS_DURATION
        if tells and not np.array_equal(cells, durations, equal_nan=True):
            found.append(variable.name)
    return found


def _by_case(table: Table, aside: list[str], case: str | None) -> Table:
    """Move some columns and the status to the metas. A case's periods are held out together."""
    domain = table.domain
    table = as_metas(table, [*(v for v in domain.attributes if v.name in aside), domain.class_var])
    # A Time would hold out the latest cases, which have only their first periods.
    roles = replace(recipe.read(table)[0], time=None, time_guessed=False)
    if case is not None:
        number = ContinuousVariable(case, number_of_decimals=0)
        table = with_columns(table, "metas", [number], np.arange(len(table)) + 1.0)
        roles = replace(roles, groups=case)
    return recipe.attach(table, roles)


def after(table: Table, periods: Periods, so_far: np.ndarray) -> Table:
    """Return the rows as they would be after some time, and without a target."""
    table = as_metas(table, table.domain.class_vars)
    return with_columns(table, "attributes", [ContinuousVariable(periods.so_far)], so_far)


def _with_ending(table: Table, periods: Periods, ends: np.ndarray) -> Table:
    name = say.ending_name(periods.event, periods.duration.name, periods.length)
    decision = DiscreteVariable(get_unique_names(table.domain, name), say.CLASSES)
    decision.attributes[PERIODS] = periods
    table = with_columns(table, "class_vars", [decision], ends.astype(float))
    Table._init_ids(table)  # Orange's widgets take rows with one id for the same row
    return table
