"""The flags that take the file for a log, or for durations of which some have not ended."""

import argparse
from copy import copy
from pathlib import Path
from typing import Any

import numpy as np
from Orange.base import Model
from Orange.data import Table, Variable

from ..orange.history.chance import periods_of, with_chances
from ..preparation.guesses.steps import SPECIAL
from ..preparation.history.durations import from_durations
from ..preparation.history.from_log import from_log
from ..preparation.history.later import made_for
from ..preparation.reading.table import Opened, locate
from ..storage import recipe
from . import table
from .terminal import Notes, flag_of, flags_given, progress_bar

#: Any of these takes the file for a log.
_OF_LOG = "log", "key", "when", "horizon", "absent", "total", "as_of", "cases", "cases_key"
#: Those that also say how to apply a saved model.
WITH_APPLY = "log", "key", "when", "horizon", "as_of", "cases", "cases_key"


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("a log").add_argument
    add("--log", action="store_true", help="the file has many rows a case; any flag below says so")
    add("--key", metavar="COLUMN", help="whom a row is about; default: guessed")
    add("--when", metavar="COLUMN", help="a row's date; default: guessed")
    add("--horizon", metavar="DAYS", type=float, help="predict whether a row comes in this time")
    add(
        "--event",
        metavar="COLUMN=VALUE",
        action="append",
        default=[],
        help="only such rows count, or with --duration the status; may be repeated",
    )
    add("--absent", action="store_true", help="predict that no such row comes")
    add("--total", metavar="COLUMN", help="predict its total over those rows")
    add(
        "--as-of",
        metavar="DATE",
        action="append",
        help="the cases' date, which may be repeated, or the column of --cases that has it",
    )
    add("--cases", metavar="FILE", type=Path, help="a table with a row for each case")
    add("--cases-key", metavar="COLUMN", help="its key; default: guessed")

    add = parser.add_argument_group("durations").add_argument
    add("--duration", metavar="COLUMN", help="how long each case has lasted; needs --event")
    add("--period", metavar="LENGTH", type=float, help="of a period at risk; default: guessed")


def as_cases(
    source: Opened, options: argparse.Namespace, notes: Notes
) -> tuple[Opened, argparse.Namespace]:
    """Return the file with a row for each case, and the options that are left to apply to it."""
    of_log = flags_given(options, _OF_LOG)
    if options.duration:
        if unfit := [*of_log, *flags_given(options, ["decision"])]:
            raise ValueError(f"{flag_of(unfit[0])} does not go with --duration. Leave one out.")
        return Opened(_periods(source.table, options, notes)), options
    if options.period is not None:
        raise ValueError("--period is about durations. Add --duration and --event.")
    if not (of_log or options.event):
        return source, options
    if len(options.decision) > 1:
        raise ValueError("The cases of a log take one --decision. Name one.")
    log = source.table
    if SPECIAL in options.no_guess:
        log = recipe.attach(log, recipe.read(log)[0])  # as from Decision Table, with no code marked
    ignored = tuple(name for name in (*options.ignore, *options.protected) if name in log.domain)
    made = _from_log(
        log,
        options,
        notes,
        event=table.values_by_column("--event", options.event, log),
        absent=options.absent,
        total=options.total,
        decision=next(iter(options.decision), None),
        ignore=ignored,
    )
    rest = copy(options)
    rest.ignore = [name for name in options.ignore if name not in ignored]
    rest.protected = [
        name for name in options.protected if name not in ignored or name in made.table.domain
    ]
    return made, rest


def _from_log(log: Table, options: argparse.Namespace, notes: Notes, **arguments: Any) -> Opened:
    cells = {}
    if options.cases is not None:
        plain = copy(options)  # the flags on how to read a file are about the log
        plain.sheet = plain.separator = plain.encoding = None
        cases = table.opened(locate(options.cases), plain, notes)
        arguments["cases"], cells = cases.table, dict(cases.cells)
    arguments |= flags_given(options, ["key", "when", "horizon", "cases_key"])
    as_of = options.as_of[0] if options.as_of and len(options.as_of) == 1 else options.as_of
    with notes.catching(), progress_bar("Making columns") as progress:
        data = from_log(log, as_of=as_of, progress_callback=progress, **arguments)
    return Opened(data, cells=cells)


def _periods(data: Table, options: argparse.Namespace, notes: Notes) -> Table:
    event = options.event
    is_bare = len(event) == 1 and ("=" not in event[0] or event[0] in data.domain)
    event = event[0] if is_bare else table.values_by_column("--event", event, data)
    if not is_bare and len(event) != 1:
        raise ValueError(
            "--duration needs the one column that says whether a case has ended, as in --event "
            "left or --event status=cancelled."
        )
    with notes.catching():
        return from_durations(data, duration=options.duration, event=event, period=options.period)


def to_answer(source: Opened, model: Model, options: argparse.Namespace, notes: Notes) -> Opened:
    """Return the rows that a saved model can decide. The file is a log if it must be one."""
    given = flags_given(options, WITH_APPLY)
    if periods_of(model) is not None:
        if set(given) - {"horizon"}:
            raise ValueError("The model is about durations. Of a log's flags it takes --horizon.")
        rows, told = with_chances(source.table, model, options.horizon)
        notes.tell(told)
        kept = np.flatnonzero(np.isin(source.table.ids, rows.ids))
        return Opened(rows, cells={name: np.asarray(c)[kept] for name, c in source.cells.items()})
    offered, used = made_for(model)
    has_columns = all(name in source.table.domain for name in used or offered)
    if has_columns and not given:
        return source
    return _from_log(source.table, options, notes, like=model)


def also_shown(
    rows: Table, source: Opened, model: Model, options: argparse.Namespace
) -> tuple[Variable, ...]:
    """Return what to print beside the answers: a duration's chance, or the key of a log's case."""
    if periods_of(model) is not None:
        return (rows.domain.metas[-1],)
    are_keys = rows is not source.table and options.cases is None
    return (rows.domain.metas[0],) if are_keys else ()
