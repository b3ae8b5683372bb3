"""The report of a selection of columns. To add a section, write a function and list it below."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from Orange.data import Table

from ..core.data.system import dense
from ..core.evaluation.scores import LOSSES, TITLES
from ..core.options.checks import listing
from ..orange.evaluation.check import Check
from ..preparation.tables import select
from ..results.effects import Effect
from ..results.selection import Curve, SelectionResult
from ..results.verdict import figure, score_lines
from ..results.wording import counted, percent
from ..storage.recipe import read
from .effects import effect_section
from .sections import Chart, ReportSection, about, facts_section
from .settings import describe_section

#: A column that is not kept is worth naming if this share of the check's folds chose it.
_OFTEN = 0.4
_GAPS_NAMED = 5
#: Of the kept columns, this many have their effect on a page, and the first few with a chart.
_MOST_EFFECTS = 30
_MOST_EFFECT_CHARTS = 5
#: A narrower axis would make noise look like a slope.
_LEAST_RANGE = 0.1


@dataclass(frozen=True, eq=False)
class Findings:
    """All that is known about a selection."""

    found: SelectionResult
    data: Table
    reducer: Any
    notes: Sequence[str] = ()  #: warnings beside the result's own
    check: Check | None = None
    learner: str = ""  #: the name of the check's learner
    check_failure: str = ""  #: why the check could not run
    question: str = ""  #: about a kept column that may be a leak

    def doubts(self) -> list[str]:
        of_check = self.check.warnings if self.check else ()
        doubts = [self.question, *self.notes, *self.found.warnings, *of_check]
        return list(dict.fromkeys(filter(None, doubts)))

    @property
    def check_leads(self) -> bool:
        """Whether a check's verdict displaces a summary that rests on the training rows alone."""
        return self.check is not None and any(c.kind == "training" for c in self.found.curves())


def answer(findings: Findings) -> Iterator[ReportSection]:
    found, check = findings.found, findings.check
    headline = found.headline()
    if check and findings.check_leads:
        kept = f"{len(found.names)} of {counted(len(found.order), 'attribute')} kept"
        if len(found.names) == len(found.order):
            kept += ": none can go"
        headline = f"{kept}. {check.verdict}"
    question = [findings.question] if findings.question else []
    yield ReportSection(lines=[*question, headline], role="answer")
    yield ReportSection(lines=[about(findings.data)], role="page")
    yield ReportSection(lines=findings.doubts()[len(question) :], role="caution")


def verdict(findings: Findings) -> Iterator[ReportSection]:
    if findings.check_failure:
        yield ReportSection(lines=[f"The check could not run. {findings.check_failure}"])
    elif findings.check and not findings.check_leads:
        yield ReportSection(lines=[findings.check.verdict])


def sizes(findings: Findings) -> Iterator[ReportSection]:
    curves = findings.found.curves()
    if findings.check and findings.check_leads:
        curves.append(_checked_curve(findings.check))
    if not curves:
        return
    size = len(findings.found.names)
    longest = max(size, 2, *(max(curve.x) for curve in curves))
    chart = Chart(
        curves,
        "Number of columns",
        ticks={tick: f"{tick:,}" for tick in _size_ticks(int(longest))},
        y_range=_score_range(curves),
        marker=size,
        is_logarithmic=True,
        in_percent=True,
    )
    yield ReportSection("How many columns are needed", chart=chart)


def _checked_curve(check: Check) -> Curve:
    scores = [getattr(scores, check.score) for scores in check.curve.values()]
    if check.score not in LOSSES:
        return Curve(f"Unseen rows: {TITLES[check.score]}", "unseen", list(check.curve), scores)
    of_guessing = getattr(check.guessing, check.score) or 1
    savings = [1 - loss / of_guessing for loss in scores]
    return Curve("Unseen rows: saving", "unseen", list(check.curve), savings)


def _size_ticks(longest: int) -> list[int]:
    """Return round sizes that leave room for each other on a logarithmic axis."""
    small = [1, 2, 3, 4, 5, 6, 7] if longest < 100 else [1, 2, 3, 5]
    large = [digit * 10**power for power in range(1, 6) for digit in (1, 2, 5)]
    return [*(tick for tick in small + large if tick < 0.85 * longest), longest]


def _score_range(curves: Sequence[Curve]) -> tuple[float, float]:
    low = max(min(np.min(np.subtract(curve.y, curve.errors or 0)) for curve in curves), -1)
    high = min(max(np.max(np.add(curve.y, curve.errors or 0)) for curve in curves), 1)
    margin = max(_LEAST_RANGE - (high - low), _LEAST_RANGE * (high - low)) / 2
    return float(low - margin), float(high + margin)


def columns(findings: Findings) -> Iterator[ReportSection]:
    found, check = findings.found, findings.check
    cells = {"Verdict": dict(found.verdicts)}
    for title, shares in found.shares().items():
        cells[title] = {name: f"{share:z.1%}" for name, share in shares.items()}
    if check:
        counts = (dict.fromkeys(found.names, 0) | check.stability).items()
        cells["In folds"] = {name: f"{count} of {check.folds}" for name, count in counts}
    cells["Why"] = dict(found.reasons)
    filled = {title: by_name for title, by_name in cells.items() if by_name}
    rows = [(name, *(cell.get(name, "") for cell in filled.values())) for name in found.order]
    yield ReportSection("Columns", header=("Column", *filled), rows=rows)


def pair_name(names: Sequence[str]) -> str:
    return " with ".join(names)


def pairs(findings: Findings) -> Iterator[ReportSection]:
    rows = [(pair_name(names), pair.sentence) for names, pair in findings.found.pairs.items()]
    yield ReportSection("Pairs that act together", header=("Pair", "How"), rows=rows)


def effects(findings: Findings) -> Iterator[ReportSection]:
    found = findings.found
    for place, effect in enumerate(list(found.effects.values())[:_MOST_EFFECTS]):
        chart = _effect_chart(effect) if place < _MOST_EFFECT_CHARTS else None
        yield replace(effect_section(effect), chart=chart)
    yield from map(effect_section, found.pairs.values())


def _effect_chart(effect: Effect) -> Chart:
    places = range(len(effect.ranges))
    points = [part.points for part in effect.ranges]
    margins = [part.margin for part in effect.ranges]
    curve = Curve("Points, with their 95% band", "training", places, points, margins)
    ticks = {float(place): part.label for place, part in enumerate(effect.ranges)}
    return Chart([curve], effect.names[0], ticks=ticks)


def decisions(findings: Findings) -> Iterator[ReportSection]:
    """With several decisions, say what each one loses and which columns serve it."""
    found = findings.found
    if not found.losses:
        return
    by_loss = sorted(found.losses, key=lambda name: -found.losses[name])
    served_by: dict[str, list[str]] = {decision: [] for decision in by_loss}
    for name, served in found.serves.items():
        for decision in served:
            served_by[decision].append(name)
    cells = {"Loses": {name: f"{loss:.1%}" for name, loss in found.losses.items()}}
    if findings.check:
        checks = findings.check.decisions.items()
        cells["Checked: kept / all"] = {name: _kept_and_all(one) for name, one in checks}
    cells["Served by"] = {decision: ", ".join(names) for decision, names in served_by.items()}
    rows = [(name, *(cell.get(name, "") for cell in cells.values())) for name in by_loss]
    lines = []
    if len(found.names) < len(found.order) and not findings.check:  # or the verdict says it
        points = 100 * found.losses[by_loss[0]]
        lines.append(
            f"Of the decisions, '{by_loss[0]}' loses most beside all columns: {points:.1f} points "
            "of its held-out score."
        )
    yield ReportSection("Decisions", lines, header=("Decision", *cells), rows=rows)


def _kept_and_all(check: Check) -> str:
    kept = figure(check.score, getattr(check.reduct, check.score))
    whole = figure(check.score, getattr(check.all_attributes, check.score))
    return f"{TITLES[check.score]} {kept} / {whole}"


def missing_shares(data: Table, names: Sequence[str]) -> list[float]:
    if not names:
        return []
    return list(np.isnan(dense(select(data, names, metas=False).X)).mean(axis=0))


def evidence(findings: Findings) -> Iterator[ReportSection]:
    found, check = findings.found, findings.check
    lines = []
    if check:
        lines.append(check.held_out)
        if check.decisions:
            lines.append("The scores below are those of the decision that is served worst.")
        lines += score_lines(check.reduct, check.all_attributes, check.guessing, findings.learner)
        often = [name for name, n in check.stability.items() if n >= max(2, _OFTEN * check.folds)]
        lacking = [name for name in often if name not in found.names]
        if lacking:
            lines.append(f"Often chosen in the folds, but not here: {listing(lacking)}.")
    if findings.check_leads:
        lines.append(found.headline())
    shares = zip(found.names, missing_shares(findings.data, found.names), strict=True)
    gaps = sorted(((share, name) for name, share in shares if share), reverse=True)
    if gaps:
        named = (f"{percent(share)} of '{name}'" for share, name in gaps[:_GAPS_NAMED])
        lines.append(f"Missing cells, where they are commonest: {', '.join(named)}.")
    yield ReportSection("Evidence", [*lines, *found.basis()], role="detail")


def limits(findings: Findings) -> Iterator[ReportSection]:
    lines = ["A column that predicts need not be a cause, and new rows may differ from these."]
    if not findings.check:
        lines.insert(0, "The choice has not been checked on unseen rows.")
    yield ReportSection("Limits", lines, role="page")


def settings(findings: Findings) -> Iterator[ReportSection]:
    arguments = vars(findings.reducer)
    granulation, learner = arguments.get("granulation"), arguments.get("learner")
    roles = read(findings.data)[0]
    facts = {
        "Measure": describe_section(arguments),
        "Granulation": granulation and granulation.describe(),
        "Size judged by": learner and learner.name,
        "Group": roles.groups,
        "Time": roles.time,
    }
    yield facts_section("Settings", facts.items())


SECTIONS: list[Callable[[Findings], Iterator[ReportSection]]] = [
    answer,
    verdict,
    sizes,
    columns,
    pairs,
    decisions,
    evidence,
    effects,
    limits,
    settings,
]


def report_of(findings: Findings) -> list[ReportSection]:
    return [section for make in SECTIONS for section in make(findings) if section]


def title_of(data: Table) -> str:
    names = listing(variable.name for variable in data.domain.class_vars)
    return f"Which columns are needed for {names}?"
