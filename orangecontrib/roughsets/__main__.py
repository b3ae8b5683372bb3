"""The command line: say which columns of a file are needed, and fit or apply a model."""

import argparse
import io
import json
import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .cli import methods, models, table
from .cli.output import replacing, require_free, require_writable, write
from .cli.terminal import Notes, progress_bar
from .core.data.system import NeedsClassesError, UnfitTargetError, require_rows
from .core.runtime.progress import part
from .orange.evaluation.check import check_reduct
from .orange.fitting import learner_for
from .orange.reducers.base import find_quietly
from .orange.reducers.suspicion import suspicion_of
from .preparation.decision_table import standing_in
from .preparation.reading.table import locate
from .preparation.tables import quiet, select
from .reporting.markup import as_page
from .reporting.models import answer_rows, answer_sections, model_sections
from .reporting.sections import ReportSection
from .reporting.selection import Findings, report_of, title_of
from .reporting.text import as_text

#: The only flags that mean something when a saved model is applied.
_WITH_APPLY = {"file", "apply", "sheet", "separator", "encoding", "decimal", "output", "json"}


@dataclass(frozen=True)
class _Result:
    report: list[ReportSection]
    facts: dict[str, Any]  #: the same for --json


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m orangecontrib.roughsets",
        description="Find which columns of a table are needed for its decision.",
        allow_abbrev=False,
    )
    parser.add_argument("file", metavar="FILE", help="a table: .csv, .tab, .xlsx, .arff, .isf, ...")
    table.add_flags(parser)
    methods.add_flags(parser)
    models.add_flags(parser)
    add = parser.add_argument_group("the result").add_argument
    add("--output", metavar="FILE", type=Path, help="write the reduced table, or the answers, here")
    add("--report", metavar="FILE", type=Path, help="check the choice, and write an HTML page")
    add("--json", action="store_true", help="print the result as JSON")
    return parser


def _select(file: Path, options: argparse.Namespace, notes: Notes) -> _Result:
    reducer = methods.reducer_of(options)
    promise = models.promise_of(options)
    source = table.opened(file, options, notes)
    data = table.prepared(source, options, notes)
    if options.save:
        models.require_fit(data, promise)
    searched = standing_in(data) if options.no_decision else data
    with progress_bar("Searching") as progress:
        found = find_quietly(reducer, searched, part(progress, 0, 0.8))
        suspicion = suspicion_of(found, reducer, searched, part(progress, 0.8, 1))
    findings = Findings(found, searched, reducer, notes=tuple(notes), suspicion=suspicion)
    notes.tell(findings.doubts())
    if options.output:
        notes.tell(write(options.output, source, select(data, found.names), with_roles=True))
    if options.report:
        findings = _checked(findings)
        notes.tell(findings.doubts())
        with replacing(options.report) as draft:
            draft.write_text(as_page(title_of(searched), report_of(findings)), "utf-8")
    report = report_of(findings)
    if options.save:
        report += model_sections(models.fit_and_save(data, reducer, promise, options, notes))
    decisions = [variable.name for variable in data.domain.class_vars]
    decision = decisions[0] if len(decisions) == 1 else decisions
    return _Result(report, {**found.facts(), "decision": decision})


def _apply(file: Path, options: argparse.Namespace, notes: Notes) -> _Result:
    defaults = vars(_parser().parse_args(["FILE"]))
    for name, value in vars(options).items():
        if name not in _WITH_APPLY and value != defaults[name]:
            raise ValueError(
                f"--{name.replace('_', '-')} does not go with --apply, since the model holds the "
                "settings that it was fitted with. Leave it out."
            )
    model = models.load(options.apply)
    source = table.opened(file, options, notes)
    require_rows(len(source.table))
    answered = models.answered(source.table, model, notes)
    answers = answered.domain.metas[len(source.table.domain.metas) :]
    if options.output:
        notes.tell(write(options.output, source, answered, with_roles=False))
    names = ["Row", *(variable.name for variable in answers)]
    rows = answer_rows(answered, answers) if options.json else []
    facts = {"rows": [dict(zip(names, row, strict=True)) for row in rows]}
    return _Result(answer_sections(model, answered, answers), facts)


def _checked(findings: Findings) -> Findings:
    learner = learner_for(findings.reducer)
    try:
        with progress_bar("Checking") as progress, quiet():
            check = check_reduct(
                findings.data, findings.reducer, learner, folds=5, progress_callback=progress
            )
    except ValueError as error:
        return replace(findings, check_failure=str(error))
    return replace(findings, check=check, learner=learner.name)


def _run(options: argparse.Namespace) -> None:
    file = locate(options.file)
    if options.output:
        require_writable(options.output, file)
    if options.report:
        require_free(options.report, (".html", ".htm"), file, options.output)
    if options.save:
        require_free(options.save, models.ENDINGS, file, options.output)
    if options.apply and options.output and options.apply.resolve() == options.output.resolve():
        raise ValueError("The output would replace the model. Give another name.")
    notes = Notes()
    result = _apply(file, options, notes) if options.apply else _select(file, options, notes)
    if options.json:
        print(json.dumps({**result.facts, "warnings": notes}, indent=2), flush=True)
    else:
        wrote = [f"Wrote {file}" for file in (options.output, options.report, options.save) if file]
        print(as_text(result.report), *wrote, sep="\n", flush=True)


def _with_flags(error: ValueError) -> str:
    """Replace the remedies that are for widgets and scripts."""
    if not isinstance(error, UnfitTargetError):
        return str(error)
    cause = error.args[0].rpartition(". ")[0]
    if isinstance(error, NeedsClassesError):
        return f"{cause}. Give another --decision, --decision-bins 3, or --measure prediction."
    return f"{cause}. Name one --decision."


def main(arguments: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # redirected, it may lack a name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _run(_parser().parse_args(arguments))
    except ValueError as error:
        print(f"Error: {_with_flags(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # whoever read the output has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


if __name__ == "__main__":
    sys.exit(main())
