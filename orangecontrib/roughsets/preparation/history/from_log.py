"""Case History for scripts and for the command line."""

from collections.abc import Iterable, Mapping
from typing import Any

from Orange.base import Model
from Orange.data import Table

from ...core.options import checks
from ...core.runtime.progress import Progress, part
from ..tables import require_table, warn
from .later import to_decide
from .making import form_of, history_of
from .question import Notes, Question, conditions_of
from .sorted_log import SortedLog


def from_log(
    log: Table,
    *,
    key: str | None = None,
    when: str | None = None,
    horizon: float | None = None,
    event: Mapping[str, Any] | None = None,
    absent: bool = False,
    total: str | None = None,
    as_of: Any = None,
    cases: Table | None = None,
    cases_key: str | None = None,
    decision: str | None = None,
    ignore: Iterable[str] = (),
    like: Model | Table | None = None,
    progress_callback: Progress | None = None,
) -> Table:
    """Return a row for each case, with columns from its key's rows strictly before its date.

    What is left open is guessed. Guesses and doubts are a `RoughSetWarning`.

    key, when: the log's columns for whom a row is about and for its date. With `when=""`, or if
        there is no date, all rows of a key count, as the items of a basket do.
    horizon: in days, or in the log's own unit if `when` holds plain numbers. The decision is
        whether the key has a row in that time from the case's date on.
    event: only rows with these values count for the decision, as in `{"department": ["DELI"]}`.
    absent: the decision is whether there is no such row.
    total: the decision is the total of this column over those rows.
    as_of: the cases' dates. By default several, the last of whose horizons ends with the log.
        With `cases` it names their column of dates, or is one date for all.
    cases, cases_key, decision: a table with a row for each case, its key, and what to predict.
    ignore: columns of the log to make nothing of, such as those that are filled in later.
    like: a model, or a table from this function. Returns the rows to decide, with the columns
        that it uses: the `cases`, or else every key, by default as of the log's end.
    """
    require_table(log)
    if cases is not None:
        require_table(cases)
    question = Question(
        key=checks.name("key", key),
        when=checks.name("when", when),
        horizon=horizon,
        event=conditions_of(event),
        absent=absent,
        total=checks.name("total", total),
        as_of=getattr(as_of, "name", None) or as_of,
        cases_key=checks.name("cases_key", cases_key),
        decision=checks.name("decision", decision),
        ignore=checks.names("ignore", ignore),
    )
    if like is not None:
        table, told = to_decide(log, question, cases, like, progress_callback)
        warn(told)
        return table
    notes = Notes()
    form = form_of(log, question, cases, notes)
    sorted_log = SortedLog(log, form, part(progress_callback, 0, 0.2))
    found = history_of(sorted_log, question, cases, notes, part(progress_callback, 0.2, 1))
    warn(notes.all)
    return found.table
