"""The command line: print the reduct of a file, and write the reduced table."""

import argparse
import io
import json
import os
import sys
from pathlib import Path

from Orange.data import Domain, Table

from .commandline.methods import METHODS
from .commandline.output import require_writable, write
from .commandline.source import locate, read
from .commandline.terminal import progress_bar
from .core.checks import listing
from .scripting.preparation import prepare


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m orangecontrib.roughsets",
        description="Find the columns of a table that are enough to tell its classes apart.",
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
    add("--json", action="store_true", help="print the result as JSON")
    return parser


def _prepared(table: Table, options: argparse.Namespace) -> tuple[Table, list[str]]:
    """Ignored columns are taken out first: naming them to `prepare` would end its guessing."""
    parts = table.domain.attributes, table.domain.class_vars, table.domain.metas
    if unknown := [name for name in options.ignore if name not in table.domain]:
        names = listing((variable.name for part in parts for variable in part), 12)
        raise ValueError(f"The table has no column {listing(unknown)}. It has {names}.")
    if both := [n for n in options.ignore if n in (options.decision, *options.categorical)]:
        raise ValueError(f"{listing(both)} is both used and ignored. Choose one.")
    rest = Domain(*([v for v in part if v.name not in options.ignore] for part in parts))
    return prepare(
        table.transform(rest), options.decision, () if options.use_identifiers else None,
        options.categorical, options.missing, options.merge_case, options.decision_bins,
    )  # fmt: skip


def _run(options: argparse.Namespace) -> None:
    method = next(kind for kind in METHODS if kind.serves(options))(options)
    file = locate(options.file)
    if options.output:
        require_writable(options.output, file)
    source = read(file)
    data, guesses = _prepared(source.table, options)
    with progress_bar() as progress:
        answer = method.answer(data, progress)
    notes = [*dict.fromkeys([*source.notes, *guesses, *answer.warnings])]
    if options.output:
        notes += write(options.output, source, data, answer.names)
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)
    if options.json:
        result = {"names": answer.names, "decision": data.domain.class_var.name}
        result |= {"summary": answer.summary, **answer.facts, "warnings": notes}
        print(json.dumps(result, indent=2), flush=True)
    else:
        wrote = [f"Wrote {options.output}"] if options.output else []
        print(answer.summary, *answer.lines, *wrote, sep="\n", flush=True)


def main(arguments: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # redirected, it may lack a name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _run(_parser().parse_args(arguments))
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
