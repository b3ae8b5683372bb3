"""The sections of a report on tested learners, and on an audit."""

from ..core.audit.periods import PeriodScore
from ..core.audit.proxies import Treatment
from ..core.evaluation.scores import TITLES, Scores
from ..orange.evaluation.comparison import Comparison
from ..results.audit import Audit, History, Protection
from ..results.selection import Curve
from ..results.verdict import figure, guess
from ..results.wording import percent
from .sections import Chart, ReportSection

SCORES = "Scores"
CHANGES = "What has changed?"
PROTECTED = "Protected columns"
_NO_SCORE = "too few rows"


def scores_section(comparison: Comparison) -> ReportSection:
    standings = comparison.standings

    def figures(scores: Scores) -> list[str]:
        return [figure(score, getattr(scores, score)) for score in standings.shown]

    rows = [[one.name, *figures(one.scores), one.remark] for one in standings.learners]
    rows.append([guess("", standings.guessing), *figures(standings.guessing), ""])
    header = ["Learner", *map(_title, standings.shown), "On unseen rows"]
    return ReportSection(SCORES, [comparison.held_out], header=header, rows=rows)


def changes_section(found: Audit) -> ReportSection:
    history = found.history
    if history is None:
        return ReportSection()
    rows = [["Effect", sentence] for sentence in history.effects.values()]
    rows += [["Values", sentence] for sentence in history.values.values()]
    chart = _by_period(history, found.score)
    return ReportSection(CHANGES, [history.summary], chart, ["Change in", "What happened"], rows)


def _by_period(history: History, score: str) -> Chart | None:
    def is_scored(period: PeriodScore) -> bool:
        return period.value is not None

    scored = {x: one for x, one in enumerate(history.periods.values()) if is_scored(one)}
    if len(scored) < 2:
        return None
    curve = Curve(
        "Predicted from the earlier periods, the first from itself; with the 95% interval",
        "unseen",
        list(scored),
        [one.value or 0.0 for one in scored.values()],
        [one.margin or 0.0 for one in scored.values()],
    )
    return Chart(
        [curve],
        history.axis,
        _title(score),
        dict(enumerate(history.periods)),
        in_percent=score.endswith("accuracy"),
    )


def protected_section(found: Audit) -> ReportSection:
    protections = list(found.protections.values())
    if not protections:
        return ReportSection()
    target = protections[0].target
    if target is None:
        rates = ["Mean", "Predicted mean"]
    else:
        rates = [f"Are '{target}'", f"Are called '{target}'", "Mean probability"]
    rows = [
        [f"{protection.column}: {value}", f"{one.n_rows:,}", *_treated(protection, one)]
        for protection in protections
        for value, one in protection.by_value.items()
    ]
    lines = [protection.summary for protection in protections]
    header = ["Value", "Held-out rows", *rates, _title(found.score)]
    return ReportSection(PROTECTED, lines, header=header, rows=rows)


def _treated(protection: Protection, one: Treatment) -> list[str]:
    score = _NO_SCORE if one.score is None else figure(protection.score, one.score)
    if protection.target is None:
        return [figure("mean_error", one.actual), figure("mean_error", one.answered), score]
    return [percent(one.actual), percent(one.answered), percent(one.expected), score]


def _title(score: str) -> str:
    return TITLES[score][0].upper() + TITLES[score][1:]
