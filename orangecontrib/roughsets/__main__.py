"""The command line: print the reduct of a file, and write the reduced table."""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from Orange.data import Table

from .core.measures.measure import MEASURES
from .core.relations.granulation import Granulation
from .core.report.reduct import summary
from .core.report.wording import percent
from .core.search.settings import Settings
from .core.settings import Setting, declared
from .scripting.preparation import prepare
from .scripting.reducer import RoughReducer, find_quietly
from .scripting.tables import select


def _flagged(*kinds: type) -> dict[str, Setting]:
    return {name: s for kind in kinds for name, s in declared(kind).items() if s.flag}


def _number(text: str) -> float:
    return int(text) if text.isdigit() else float(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m orangecontrib.roughsets",
        description="Find the columns of a table that are enough to tell its classes apart.",
        allow_abbrev=False,
    )
    add: Any = parser.add_argument
    add("file", metavar="FILE", help="a table that Orange can read: .csv, .tab, .xlsx, ...")
    add("--decision", metavar="COLUMN", help="default: the target, or else the last column")
    add("--measure", choices=MEASURES, type=str.lower, default="hybrid", help="default: hybrid")
    for name, setting in _flagged(Granulation, Settings).items():
        value = {"action": "store_true"} if setting.default is False else {"type": _number}
        add(
            setting.flag,
            dest=name,
            default=setting.default,
            help=setting.hint.replace("%", "%%"),
            **value,
        )
    add("--missing", metavar="TEXT", action="append", default=[], help="a value that means missing")
    add("--merge-case", action="store_true", help="take Yes and yes as one value")
    add("--decision-bins", metavar="K", type=int, help="cut a numeric decision into K ranges")
    add("--output", metavar="FILE", type=Path, help="write the reduced table here")
    return parser


def _read(file: str) -> Table:
    try:
        return Table(file)
    except Exception as error:  # Orange's readers raise all kinds
        raise ValueError(
            f"Orange cannot read {file}: {error}. Check the name (.csv, not .CSV), or save the "
            "table as .xlsx or as UTF-8 .csv with one header line."
        ) from None


def _write(table: Table, file: Path) -> None:
    """Write beside the file first, so that a failure leaves an existing one as it was."""
    try:
        with tempfile.TemporaryDirectory(dir=file.parent) as folder:
            table.save(os.path.join(folder, file.name))
            for written in Path(folder).iterdir():
                written.replace(file.parent / written.name)
    except Exception as error:
        raise ValueError(
            f"Orange cannot write {file}: {error}. Give a .csv, .tab or .xlsx file in a folder "
            "that exists."
        ) from None


def _run(options: argparse.Namespace) -> None:
    output: Path | None = options.output
    if output and output.exists() and Path(options.file).exists() and output.samefile(options.file):
        raise ValueError("The output would replace the input and lose columns. Give another name.")
    alike, search = ({n: vars(options)[n] for n in _flagged(k)} for k in (Granulation, Settings))
    measure = MEASURES[options.measure]()
    reducer = RoughReducer(measure=measure, granulation=Granulation(**alike), **search)
    data, notes = prepare(
        _read(options.file), options.decision, None, (), options.missing, options.merge_case,
        options.decision_bins,
    )  # fmt: skip
    reduct = find_quietly(reducer, data)
    for note in dict.fromkeys([*notes, *reduct.warnings]):
        print(f"Note: {note}", file=sys.stderr)
    print(summary(reduct, len(data.domain.attributes)))
    for step in reduct.steps:
        print(f"{step.value:7.3f}  {step.name}")
    shares = reduct.details.profile.positive
    print(
        "Told apart with certainty:", ", ".join(f"{percent(v)} of '{k}'" for k, v in shares.items())
    )
    if output:
        _write(select(data, reduct.names), output)
        print(f"Wrote {output}")


def main(arguments: list[str] | None = None) -> int:
    try:
        _run(_parser().parse_args(arguments))
    except ValueError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
