"""The flags that say how to read the file, and what its columns are."""

import argparse
from pathlib import Path
from typing import Any

from Orange.data import Table

from ..preparation import choices as c
from ..preparation.choices import Choices, by_column
from ..preparation.decision_table import prepare
from ..preparation.guesses.guess import for_command_line
from ..preparation.guesses.made import MADE
from ..preparation.guesses.steps import KEY_GUESSES, NAMES, SPECIAL, step_names
from ..preparation.reading.table import FileOptions, Opened, open_file
from .terminal import Notes, progress_bar


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the file").add_argument
    add("--sheet", metavar="NAME", help="of a workbook")
    add("--separator", metavar="SIGN", type=_separator, help="such as ; or tab; default: detected")
    add("--encoding", metavar="NAME", help="such as cp1252; default: detected")
    add("--decimal", metavar="SIGN", help=". or , for numbers such as 1.250 that may have either")

    add = parser.add_argument_group("the table").add_argument

    def repeated(flag: str, metavar: str, meaning: str) -> None:
        add(flag, metavar=metavar, action="append", default=[], help=f"{meaning}; may be repeated")

    repeated("--decision", "COLUMN", "default: the targets, or else the last column")
    add("--no-decision", action="store_true", help="keep the columns that stand in for the rest")
    add("--group", metavar="COLUMN", help="rows with one value in it are held out together")
    add("--time", metavar="COLUMN", help="the later rows are held out")
    repeated("--protected", "COLUMN", "a column that no model may use")
    repeated("--known-before", "COLUMN", "a column that is recorded before the decision: no leak")
    repeated("--ignore", "COLUMN", "a column that takes no part")
    repeated("--categorical", "COLUMN", "a column of codes or of text, to use as categories")
    repeated("--numeric", "COLUMN", "a column to take as a number, such as a whole-number decision")
    add("--use-identifiers", action="store_true", help="guess no identifier and no Group")
    repeated("--missing", "TEXT", "a value that means missing")
    repeated("--missing-in", "COLUMN=TEXT", "a value that means missing in one column")
    add("--good", metavar="CLASS", help="the class that 'more is better' points to")
    repeated("--no-guess", "NAME", f"a guess to switch off: {', '.join(NAMES)}")
    switch_off: dict[str, Any] = {"dest": "no_guess", "action": "append_const"}
    add("--no-made", const=MADE, help="make no columns from dates and texts", **switch_off)
    add("--keep-sentinels", const=SPECIAL, help="take -999 and its like as amounts", **switch_off)
    add("--merge-case", action="store_true", help="take Yes and yes as one value")
    add("--decision-bins", metavar="K", type=int, help="cut a numeric decision into K ranges")


def _separator(text: str) -> str:
    return "\t" if text in ("tab", r"\t") else text


def opened(file: Path, options: argparse.Namespace, notes: Notes) -> Opened:
    no_guess = step_names(options.no_guess)
    how = FileOptions(options.sheet, options.separator, options.encoding, options.decimal, no_guess)
    with progress_bar("Reading") as progress:
        source = open_file(file, how, options.decision, progress)
    notes.tell(map(for_command_line, source.guesses))
    return source


def prepared(source: Opened, options: argparse.Namespace, notes: Notes) -> Table:
    if options.no_decision and options.decision:
        raise ValueError("--decision and --no-decision exclude each other. Leave one out.")
    roles = {
        c.DECISION: options.decision,
        c.IGNORED: options.ignore,
        c.GROUP: [options.group],
        c.TIME: [options.time],
        c.PROTECTED: options.protected,
    }
    choices = Choices(
        roles=by_column(roles),
        kinds=by_column({c.CATEGORICAL: options.categorical, c.NUMERIC: options.numeric}, "kind"),
        known_before=tuple(options.known_before),
        missing=tuple(options.missing),
        missing_in=values_by_column("--missing-in", options.missing_in, source.table),
        good=options.good,
        merge_case=options.merge_case,
        decision_bins=options.decision_bins,
        no_guess=(*options.no_guess, *(KEY_GUESSES if options.use_identifiers else ())),
        no_decision=options.no_decision,
    )
    data, guesses = prepare(source.table, choices, for_command_line)
    notes.tell(guesses)
    return data


def values_by_column(flag: str, pairs: list[str], data: Table) -> dict[str, list[str]]:
    """Read pairs such as `age=999`. A name, and a value, may itself have an equals sign."""
    found: dict[str, list[str]] = {}
    for pair in pairs:
        cuts = [place for place, sign in enumerate(pair) if sign == "=" and place]
        if not cuts:
            raise ValueError(f"{flag} is '{pair}'. Give a column and a value, as department=DELI.")
        cut = next((place for place in cuts if pair[:place] in data.domain), cuts[0])
        found.setdefault(pair[:cut], []).append(pair[cut + 1 :])
    return found
