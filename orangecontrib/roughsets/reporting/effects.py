"""How a column or a pair acts, as a section of a report."""

from ..results.effects import Effect
from .sections import ReportSection


def effect_section(effect: Effect) -> ReportSection:
    header, rows = effect.table()
    title = f"The effect of {' with '.join(effect.names)}"
    return ReportSection(title, [effect.sentence, effect.scale], None, header, rows, role="page")
