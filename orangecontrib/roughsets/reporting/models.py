"""A fitted model, and its answers for new rows, as the sections of a report."""

from collections.abc import Sequence

from Orange.base import Model
from Orange.data import Table, Variable

from ..orange.decisions.policy_model import ThreeWayModel
from ..orange.scorecard.model import ScorecardModel
from ..results.explanation import CAVEAT
from .scorecard import scorecard_sections
from .sections import ReportSection
from .text import MOST_ROWS


def model_sections(model: Model) -> list[ReportSection]:
    """Return what a model promises and its points, if it has either."""
    if isinstance(model, ThreeWayModel):
        return [ReportSection("The promise", [model.summary]), *model_sections(model.model)]
    return scorecard_sections(model) if isinstance(model, ScorecardModel) else []


def answer_rows(answered: Table, answers: Sequence[Variable]) -> list[list[str]]:
    """Return, for each row, its number from 1 and the model's columns as text."""
    columns = [map(variable.str_val, answered.get_column(variable)) for variable in answers]
    rows = enumerate(zip(*columns, strict=True), 1)
    return [[str(number), *("" if c == "?" else c for c in cells)] for number, cells in rows]


def answer_sections(
    model: Model, answered: Table, answers: Sequence[Variable]
) -> list[ReportSection]:
    """Return the first rows' answers. `answers` are the metas that the model has added."""
    lines = []
    if isinstance(model, ThreeWayModel):
        lines.append(model.headline(answered.get_column(answers[0]).astype(int)))
    remarks = [CAVEAT]
    if len(answered) > MOST_ROWS:
        remarks.insert(0, f"These are the first {MOST_ROWS} of {len(answered):,} rows.")
    header = ["Row", *(variable.name for variable in answers)]
    return [
        ReportSection(lines=lines, role="answer"),
        ReportSection(header=header, rows=answer_rows(answered[:MOST_ROWS], answers)),
        ReportSection(lines=remarks),
    ]
