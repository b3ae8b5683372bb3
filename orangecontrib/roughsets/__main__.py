"""The command line: print the reduct of a file, and write the reduced table."""

import argparse
import io
import json
import os
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from Orange.data import Domain, Table

from .cli.methods import METHODS
from .cli.output import require_page, require_writable, write, write_page
from .cli.source import locate, read
from .cli.terminal import progress_bar
from .core.data.system import NeedsClassesError
from .core.options.checks import listing
from .orange.evaluation.check import check_reduct
from .orange.fitting import learner_for
from .preparation.decision_table import named, prepare
from .preparation.tables import quiet
from .reporting.account import account_of, described, with_check
from .reporting.page import page


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m orangecontrib.roughsets",
        description="Find which columns of a table are needed for its decision.",
        allow_abbrev=False,
    )
    add = parser.add_argument

    def repeated(flag: str, metavar: str, meaning: str) -> None:
        add(flag, metavar=metavar, action="append", default=[], help=f"{meaning}; may be repeated")

    add("file", metavar="FILE", help="a table: .csv, .tab, .xlsx, .arff, .isf, ...")
    add("--decision", metavar="COLUMN", help="default: the target, or else the last column")
    repeated("--ignore", "COLUMN", "a column that takes no part")
    repeated("--categorical", "COLUMN", "a column of codes or of text, to use as categories")
    add("--use-identifiers", action="store_true", help="set no column aside as an identifier")
    repeated("--missing", "TEXT", "a value that means missing")
    add("--merge-case", action="store_true", help="take Yes and yes as one value")
    add("--decision-bins", metavar="K", type=int, help="cut a numeric decision into K ranges")
    for method in METHODS:
        method.add_flags(parser)
    add("--output", metavar="FILE", type=Path, help="write the reduced table here")
    add("--report", metavar="FILE", type=Path, help="check the choice, and write an HTML page")
    add("--json", action="store_true", help="print the result as JSON")
    return parser


def _prepared(table: Table, options: argparse.Namespace) -> tuple[Table, list[str]]:
    """Ignored columns are taken out first: naming them to `prepare` would end its guessing."""
    parts = table.domain.attributes, table.domain.class_vars, table.domain.metas
    ignored = named("ignore", options.ignore, table)
    used = named("decision", filter(None, [options.decision, *options.categorical]), table)
    if both := [name for name in ignored if name in used]:
        raise ValueError(f"{listing(both)} is both used and ignored. Choose one.")
    rest = Domain(*([v for v in part if v.name not in ignored] for part in parts))
    return prepare(
        table.transform(rest), options.decision, () if options.use_identifiers else None,
        options.categorical, options.missing, options.merge_case, options.decision_bins,
    )  # fmt: skip


def _page(reducer: Any, found: Any, data: Table, notes: list[str]) -> str:
    account, learner = replace(account_of(found, data), doubts=tuple(notes)), learner_for(reducer)
    try:
        with progress_bar() as progress, quiet():
            check = check_reduct(data, reducer, learner, folds=5, progress_callback=progress)
        account = with_check(account, check, learner.name)
    except ValueError as error:
        account = replace(account, checked=f"The check could not run. {error}")
    return page(account, data, described(reducer, found, data))


def _tell(notes: Iterable[str], told: list[str]) -> list[str]:
    """Print the new notes, and return all. A wrong guess may be why the next step fails."""
    every = [*dict.fromkeys([*told, *notes])]
    for note in every[len(told) :]:
        print(f"Note: {note}", file=sys.stderr)
    return every


def _run(options: argparse.Namespace) -> None:
    method = next(kind for kind in METHODS if kind.serves(options))(options)
    file = locate(options.file)
    if options.output:
        require_writable(options.output, file)
    if options.report:
        require_page(options.report, file, options.output)
    source = read(file)
    data, guesses = _prepared(source.table, options)
    notes = _tell([*source.notes, *guesses], [])
    with progress_bar() as progress:
        answer = method.answer(data, progress)
    notes = _tell(answer.found.warnings, notes)
    if options.output:
        notes = _tell(write(options.output, source, data, answer.names), notes)
    if options.report:
        write_page(options.report, _page(method.reducer, answer.found, data, notes))
    if options.json:
        result = {"names": answer.names, "decision": data.domain.class_var.name}
        result |= {"summary": answer.summary, **answer.facts, "warnings": notes}
        print(json.dumps(result, indent=2), flush=True)
    else:
        wrote = [f"Wrote {file}" for file in (options.output, options.report) if file]
        print(answer.summary, *answer.lines, *wrote, sep="\n", flush=True)


def main(arguments: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # redirected, it may lack a name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _run(_parser().parse_args(arguments))
    except NeedsClassesError as error:
        remedy = "Give another --decision, --decision-bins 3, or --measure prediction."
        print(f"Error: {error.args[0].partition('. ')[0]}. {remedy}", file=sys.stderr)
        return 1
    except ValueError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # whoever read the output has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


if __name__ == "__main__":
    sys.exit(main())
