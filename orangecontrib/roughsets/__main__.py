"""The command line: say which columns of a file are needed, and fit or apply a model."""

import argparse
import io
import json
import os
import sys
from pathlib import Path

from Orange.data.io import FileFormat

from .cli import history, models, reducers, table
from .cli.applying import apply
from .cli.output import require_writable
from .cli.searching import search
from .cli.terminal import Notes
from .core.data.system import NeedsClassesError, UnfitTargetError
from .preparation.reading.table import locate
from .reporting.text import as_text


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m orangecontrib.roughsets",
        description="Find which columns of a table are needed for its decision.",
        allow_abbrev=False,
    )
    parser.add_argument("file", metavar="FILE", help="a table: .csv, .tab, .xlsx, .arff, .isf, ...")
    table.add_flags(parser)
    history.add_flags(parser)
    reducers.add_flags(parser)
    models.add_flags(parser)
    add = parser.add_argument_group("the result").add_argument
    add("--output", metavar="FILE", type=Path, help="write the reduced table, or the answers, here")
    add("--report", metavar="FILE", type=Path, help="check the choice, and write an HTML page")
    add("--json", action="store_true", help="print the result as JSON")
    return parser


def _require_outputs(options: argparse.Namespace, file: Path) -> None:
    """The outputs differ in their endings, so none can replace another."""
    inputs = [file, options.cases and locate(options.cases), options.apply]
    for output, endings in (
        (options.output, (".csv", *FileFormat.writers)),
        (options.report, (".html", ".htm")),
        (options.save, (".pkcls",)),
    ):
        if output:
            require_writable(output, endings, list(filter(None, inputs)))


def _run(options: argparse.Namespace) -> None:
    file = locate(options.file)
    _require_outputs(options, file)
    notes = Notes()
    result = (apply if options.apply else search)(file, options, notes)
    if options.json:
        print(json.dumps({**result.facts, "warnings": notes}, indent=2), flush=True)
    else:
        wrote = [f"Wrote {file}" for file in (options.output, options.report, options.save) if file]
        print(as_text(result.report), *wrote, sep="\n", flush=True)


def _with_flags(error: ValueError) -> str:
    """Return the message with a remedy in flags, where it has one for widgets and scripts."""
    if not isinstance(error, UnfitTargetError):
        return str(error)
    cause = error.args[0].rpartition(". ")[0]
    if isinstance(error, NeedsClassesError):
        return f"{cause}. Give another --decision, --decision-bins 3, or --measure prediction."
    return f"{cause}. Name one --decision."


def main(arguments: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a file's encoding may lack some letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _run(_parser().parse_args(arguments))
    except ValueError as error:
        print(f"Error: {_with_flags(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # the reader has closed the pipe, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


if __name__ == "__main__":
    sys.exit(main())
