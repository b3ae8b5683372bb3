"""A scorecard as the sections of a report."""

from ..orange.scorecard.learner import ScorecardModel
from .sections import ReportSection


def scorecard_sections(model: ScorecardModel) -> list[ReportSection]:
    """Return the lines, and the scale, which is empty unless there are two classes."""
    text = model.text()
    header, rows = text.table()
    totals, chances = text.scale()
    return [
        ReportSection("Points", [text.instructions()], header=header, rows=rows),
        ReportSection(f"The chance of {text.outcome}", header=totals, rows=chances),
    ]
