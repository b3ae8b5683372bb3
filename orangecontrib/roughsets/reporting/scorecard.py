"""A scorecard as the sections of a report."""

from collections.abc import Iterator, Sequence

from Orange.data import Table

from ..core.runtime.progress import Progress, part
from ..orange.leaks import leaks_in
from ..orange.scorecard.learner import ScorecardLearner
from ..orange.scorecard.model import ScorecardModel
from ..orange.scorecard.study import CardStudy
from ..results.audit import Protection
from ..results.leaks import leak_question
from ..results.scorecard.held_out import CardCheck
from ..results.selection import Curve
from .audit import protected_section
from .markup import as_page
from .sections import Chart, ReportSection, about

SHARE_ACCEPTED = "Share accepted"


def scorecard_report(
    data: Table,
    learner: ScorecardLearner | None = None,
    *,
    progress_callback: Progress | None = None,
) -> str:
    """Return an HTML page for those who must approve a scorecard.

    It holds the card, its edits with their costs, its score bands on held-out rows, and for each
    Protected column the rates by value and the proxies.

    >>> from Orange.data import Table
    >>> "Score bands" in scorecard_report(Table("titanic"))
    True
    """
    study = CardStudy(learner or ScorecardLearner(), data)
    model = study.model(study.learner, part(progress_callback, 0, 0.2))
    check = study.check(study.learner, progress=part(progress_callback, 0.2, 0.8))
    protections = study.protections(study.learner, part(progress_callback, 0.8, 1))
    cautions = [*study.cards().warnings, *model.notes, *study.doubts()]
    if model.profile and model.profile.suspects:
        cautions.insert(0, leak_question(leaks_in(data, model.used_columns())))
    sections = [
        ReportSection(lines=[f"{model.text().summary()} {check.verdict()}"], role="answer"),
        ReportSection(lines=[about(data)]),
        ReportSection(lines=list(dict.fromkeys(cautions)), role="caution"),
        *scorecard_sections(model, check, evidence=True),
        *held_out_sections(check, protections),
    ]
    return as_page("Scorecard", sections)


def scorecard_sections(
    model: ScorecardModel, check: CardCheck | None = None, evidence: bool = False
) -> list[ReportSection]:
    """Return the lines, the scale, the edits and the reason codes, as far as the card has them."""
    text = model.text()
    header, rows = text.table(evidence)
    totals, chances = text.scale()
    codes = [[name, code or name, wording] for name, (code, wording) in model.reason_codes.items()]
    return [
        ReportSection("Points", [text.instructions()], header=header, rows=rows),
        ReportSection(f"The chance of {text.explained}", header=totals, rows=chances),
        ReportSection("Edits", check.edit_lines() if check else model.edits),
        ReportSection("Reason codes", header=["Column", "Code", "Wording"], rows=codes),
    ]


def held_out_sections(
    check: CardCheck, protections: Sequence[Protection]
) -> Iterator[ReportSection]:
    if check.tally is not None:
        header, rows = check.bands()
        yield ReportSection("Score bands", [check.separation()], header=header, rows=rows)
        yield ReportSection("Cut-off", [check.acceptance()], acceptance_chart(check))
    if protections:
        yield protected_section(protections)


def acceptance_chart(check: CardCheck) -> Chart:
    """Return the bad rate among the accepted rows, by the percentage that is accepted."""
    assert check.tally is not None
    _, shares, rates = check.tally.curve()
    name = f"Rate of {check.bad} among the accepted"
    return Chart(
        [Curve(name, "unseen", (100 * shares).tolist(), rates.tolist())],
        SHARE_ACCEPTED,
        ticks={share: f"{share}%" for share in range(0, 101, 25)},
        y_range=(0, 1.05 * float(rates.max())),
        marker=100 * check.tally.at(check.tally.scale.threshold).share,
        in_percent=True,
    )
