"""Which columns of a log are its key and its date, and which of the cases go with them."""

import re

import numpy as np
import pandas
from Orange.data import Table, Variable

from ...core.data.folding import folded
from ...core.options.checks import listing
from ...storage import recipe
from ..made.base import namesake
from ..names import is_id_name, is_outcome_name, is_person_name
from ..recode import holds_dates
from ..spelling import truth
from .cells import Distinct, as_time
from .keys import matched

#: The guesses look at this many rows.
_SAMPLE = 50_000
#: A column with fewer values is a category, unless its name says otherwise.
_MANY_KEYS = 30
_COUNTS_TIME = re.compile(r"(?i)(day|week|month|quarter|period|time)([\W_]?(no|nr|number|id))?")
_DURATION = re.compile(
    r"(?i)(?<![a-z])(duration|tenure|time|lifetime|hours|days|weeks|months|years)(?![a-z])"
)
_STATUS = re.compile(r"(?i)event|status|left|ended|died|dead|failed|closed|active|censor")
_RUNNING = re.compile(r"(?i)(?<![a-z])(active|alive|open|current|running|censor(ed)?)(?![a-z])")


def sample_of(data: Table) -> Table:
    if len(data) <= _SAMPLE:
        return data
    return data[np.sort(np.random.default_rng(0).choice(len(data), _SAMPLE, replace=False))]


def date_columns(data: Table) -> list[Variable]:
    """Return the columns that hold dates, also as text or as digits. The table's Time is first."""
    time = recipe.read(data)[0].time
    found = [v for v in data.domain if v.name == time or _holds_days(data, v)]
    return sorted(found, key=lambda variable: variable.name != time)


def _holds_days(data: Table, variable: Variable) -> bool:
    try:
        time = as_time(data, variable)
    except ValueError:
        return False
    return bool(time.is_time and time.have_date)


def _codes(data: Table, variable: Variable) -> np.ndarray:
    return np.asarray(pandas.factorize(data.get_column(variable))[0], np.int64)


def _varies_within(cells: np.ndarray, keys: np.ndarray) -> bool:
    return len(np.unique(keys * (cells.max() + 2) + cells)) > len(np.unique(keys))


def likeliest_key(log: Table, cases: Table | None = None) -> tuple[Variable | None, bool]:
    """Return the column that says whom a row is about, and whether much speaks for it.

    Its values repeat, and on several dates, unlike a receipt's number.
    """
    sample = sample_of(log)
    dated = date_columns(sample)
    dates = [_codes(sample, variable) for variable in dated]
    shared = {folded(variable.name) for variable in cases.domain} if cases else set()
    group = recipe.read(log)[0].groups
    merits = {}
    for variable in sample.domain:
        keys = _codes(sample, variable)
        is_amount = variable.is_continuous and np.nansum(sample.get_column(variable) % 1)
        if variable in dated or is_amount or not 0 < keys.max() < len(keys) - 1:
            continue
        name = variable.name
        is_named = is_person_name(name) or is_id_name(name)
        is_many = keys.max() >= _MANY_KEYS
        merits[variable] = (
            name == group,
            folded(name) in shared and (is_named or is_many),
            any(_varies_within(cells, keys) for cells in dates),
            is_person_name(name),
            is_many,
            is_named or not variable.is_continuous,
        )
    if not merits:
        return None, False
    best = max(merits, key=merits.__getitem__)
    is_group, is_shared, _, is_person, is_many, is_label = merits[best]
    return best, bool(is_group or is_shared or is_person or (is_many and is_label))


def key_of(log: Table, cases: Table | None) -> Variable:
    found, _ = likeliest_key(log, cases)
    if found is None:
        raise ValueError(
            "No column of the log has values that repeat, as a customer's number would. Choose the "
            "key. A table with one row for each case needs only Decision Table."
        )
    return found


def when_of(log: Table, key: Variable, ignored: tuple[str, ...]) -> Variable | None:
    """Return the first date that most rows have and that varies within a key, unlike a birthday."""
    sample = sample_of(log)
    keys = _codes(sample, key)
    counters = [v for v in log.domain if v.is_continuous and _COUNTS_TIME.fullmatch(v.name)]
    found = [v for v in date_columns(sample) or counters if v.name not in (key.name, *ignored)]

    def merit(variable: Variable) -> tuple[bool, float]:
        cells = _codes(sample, variable)
        return _varies_within(cells, keys), round(float(np.mean(cells >= 0)), 1)

    return max(found, key=merit, default=None)


def cases_key_of(cases: Table, keys: Distinct) -> Variable:
    """Return the column with the name of the log's key, or else the one with most of its values."""
    if named := namesake(cases.domain, keys.variable.name):
        return named

    def n_matched(variable: Variable) -> int:
        found, _ = matched(Distinct.of(cases, variable), keys)
        return len(np.unique(found[found >= 0]))

    counts = {v: n_matched(v) for v in cases.domain if not holds_dates(v)}
    if not any(counts.values()):
        raise ValueError(
            f"No column of the cases has the log's keys, such as {listing(keys.texts[:3])} in "
            f"'{keys.variable.name}'. Choose another key, or check both tables."
        )
    return max(counts, key=counts.__getitem__)


def cases_when_of(cases: Table) -> Variable:
    """A wrong date would let later rows in, so of several dates none is taken by a guess."""
    found = date_columns(sample_of(cases))
    if len(found) == 1 or (found and found[0].name == recipe.read(cases)[0].time):
        return found[0]
    among = f" among {listing(variable.name for variable in found)}" if found else ""
    raise ValueError(
        "Each case needs the date on which it was decided, so that no later row of the log "
        f"counts. Choose that column{among}, or give one as-of date for all cases."
    )


def duration_and_status(table: Table) -> tuple[str | None, str | None]:
    """Return the columns whose names say how long a case has lasted, and whether it has ended."""
    sample = sample_of(table)
    columns = list(sample.domain)[::-1]
    numbers = [v for v in columns if v.is_continuous and not holds_dates(v)]
    durations = [v for v in numbers if _DURATION.search(v.name)]
    flags = [v for v in columns if _codes(sample, v).max(initial=0) == 1]
    named = [v for v in flags if _STATUS.search(v.name) or is_outcome_name(v.name)]
    statuses = [v for v in flags if v in table.domain.class_vars] or named or flags
    duration = next((v.name for v in durations), None)
    return duration, next((v.name for v in statuses), None)


def ended_values(status: Distinct) -> tuple[str, ...]:
    """Return the value that means "has ended": yes, unless the column is named for running."""
    name = status.variable.name
    truths = [truth(text) for text in status.texts]
    if truths in ([True, False], [False, True]):
        return (status.texts[truths.index(not _RUNNING.search(name))],)
    others = tuple(text for text in status.texts if not _RUNNING.fullmatch(text))
    if len(others) == len(status.texts) - 1 > 0:
        return others
    raise ValueError(
        f"Say which values of '{name}' mean that a case has ended. It has "
        f"{listing(status.texts, 12)}."
    )
