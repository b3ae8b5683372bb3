"""The report of a selection of columns. To add a section, write a function and list it below."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from Orange.data import Table

from ..core.data.system import dense
from ..core.evaluation.scores import LOSSES, TITLES
from ..core.options.checks import listing
from ..preparation.tables import select
from ..results import findings as words
from ..results.effects import Effect
from ..results.selection import Curve, SelectionResult
from ..results.verdict import Check, figure, score_lines
from ..storage.recipe import read
from .labels import describe_section
from .sections import Chart, ReportSection, about, facts_section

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
        headline = f"{words.how_many_kept(found)} {check.verdict}"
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
        yield _effect_section(effect, chart)
    yield from map(_effect_section, found.pairs.values())


def _effect_section(effect: Effect, chart: Chart | None = None) -> ReportSection:
    header, rows = effect.table()
    title = f"The effect of {pair_name(effect.names)}"
    return ReportSection(title, [effect.sentence, effect.scale], chart, header, rows, role="page")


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
    lines = [] if findings.check else [words.greatest_loss(found)]  # or the verdict says it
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
            lines.append(words.OF_THE_WORST)
        lines += score_lines(check.reduct, check.all_attributes, check.guessing, findings.learner)
        lines.append(words.often_chosen(found, check.stability, check.folds))
    if findings.check_leads:
        lines.append(found.headline())
    lines.append(words.missing_cells(found.names, missing_shares(findings.data, found.names)))
    yield ReportSection("Evidence", [*lines, *found.basis()], role="detail")


def limits(findings: Findings) -> Iterator[ReportSection]:
    yield ReportSection("Limits", words.limits(findings.check is not None), role="page")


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
