"""The sections of a report on a choice by prices."""

from ..core.data.prices import Prices, tariff
from ..orange.stages import StagedModel
from ..results.prediction import PredictiveReduct
from ..results.stages import plan_lines
from ..results.wording import money
from .sections import ReportSection


def plan_sections(model: StagedModel) -> list[ReportSection]:
    """Return the plan, and then a page to work from: each stage's rule with its points."""
    sections = [ReportSection("The plan", plan_lines(model.stages, model.deferred, model.prices))]
    for number, (instruction, lines) in enumerate(model.rules, 1):
        rows = [(condition, f"{points:+d}") for condition, points in lines]
        header = ("If", "Points") if rows else ()
        sections.append(ReportSection(f"Stage {number}", [instruction], header=header, rows=rows))
    return sections


def columns_section(found: PredictiveReduct, prices: Prices) -> ReportSection:
    alone = tariff(prices, found.order).further(())
    rows = [
        (name, money(price), found.verdicts[name], found.reasons[name])
        for name, price in zip(found.order, alone, strict=True)
    ]
    return ReportSection("Columns", header=("Column", "Price alone", "Verdict", "Why"), rows=rows)
