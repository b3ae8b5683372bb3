"""The command that finds a file's columns, and on request checks them and saves a model."""

import argparse
from dataclasses import replace
from pathlib import Path

from ..core.runtime.progress import part
from ..orange.evaluation.check import check_reduct
from ..orange.fitting import learner_for
from ..orange.reducers.base import find_quietly
from ..preparation.decision_table import standing_in
from ..preparation.tables import quiet, select
from ..reporting.markup import as_page
from ..reporting.models import model_sections
from ..reporting.selection import Findings, report_of, title_of
from ..results.leaks import leak_question
from . import history, models, reducers, table
from .output import replacing, write
from .terminal import Notes, Printed, progress_bar


def search(file: Path, options: argparse.Namespace, notes: Notes) -> Printed:
    reducer = reducers.reducer_of(options)
    promise = models.promise_of(options)
    source, options = history.as_cases(table.opened(file, options, notes), options, notes)
    data = table.prepared(source, options, notes)
    if options.save:
        models.require_fit(data, promise)
    searched = standing_in(data) if options.no_decision else data
    with progress_bar("Searching") as progress:
        found = find_quietly(reducer, searched, part(progress, 0, 0.8))
        leaks = reducer.leaks(searched, found.names, part(progress, 0.8, 1))
    question = leak_question(leaks) if leaks else ""
    findings = Findings(found, searched, reducer, notes=tuple(notes), question=question)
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
        model = models.fit_and_save(data, reducer, promise, options, notes)
        notes.tell(models.further_columns(model, data, found.sources))
        report += model_sections(model)
    decisions = [variable.name for variable in data.domain.class_vars]
    decision = decisions[0] if len(decisions) == 1 else decisions
    return Printed(report, {**found.facts(), "decision": decision})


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
