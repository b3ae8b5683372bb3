"""A report is a list of sections. A widget, the page and the command line each draw that list."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from Orange.data import Table

from ..core.options.checks import listing
from ..results.selection import Curve
from ..results.wording import counted

#: By the kind of a curve. From Okabe and Ito's palette, which color-blind readers can tell apart.
COLORS = {"training": "#0072B2", "level": "#999999", "unseen": "#D55E00"}


@dataclass(frozen=True)
class Chart:
    """Curves over one axis."""

    curves: Sequence[Curve]
    x_label: str
    y_label: str = ""
    ticks: Mapping[float, str] = field(default_factory=dict)  #: of x, if they are not automatic
    y_range: tuple[float, float] | None = None
    marker: float | None = None  #: an x to mark with a line
    is_logarithmic: bool = False  #: whether x is
    in_percent: bool = False  #: whether y is a share


@dataclass(frozen=True)
class ReportSection:
    """A title, then sentences, a chart and a table, each of which may be absent. All is plain text.

    role: an "answer" stands first and in bold, and a "caution" is marked as one. A "detail" is
        folded away in a widget. What is for the "page" is left out elsewhere.
    """

    title: str = ""
    lines: Sequence[str] = ()
    chart: Chart | None = None
    header: Sequence[str] = ()
    rows: Sequence[Sequence[Any]] = ()
    role: Literal["answer", "caution", "body", "detail", "page"] = "body"

    def __post_init__(self) -> None:
        lines = [line for text in self.lines if text for line in text.splitlines() if line]
        object.__setattr__(self, "lines", lines)

    def __bool__(self) -> bool:
        return bool(self.lines or self.chart or len(self.rows))


def facts_section(title: str, facts: Iterable[tuple[str, Any]]) -> ReportSection:
    """Return a line for each fact that has a value."""
    return ReportSection(title, [f"{name}: {fact}" for name, fact in facts if fact], role="page")


def about(data: Table) -> str:
    """Say which table a report is about."""
    sentences = [f"The decision is '{variable.name}'." for variable in data.domain.class_vars]
    if len(sentences) > 1:
        names = listing((variable.name for variable in data.domain.class_vars), 10)
        sentences = [f"The decisions are {names}."]
    columns = counted(len(data.domain.attributes), "column")
    sentences.append(f"The table has {counted(len(data), 'row')} and {columns}.")
    return " ".join(sentences)
