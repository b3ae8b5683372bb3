"""The sections of a report on an audit."""

from collections.abc import Iterable

from ..core.audit.proxies import Treatment
from ..results.audit import Audit, History, Protection
from ..results.selection import Curve
from ..results.verdict import figure, title
from ..results.wording import percent
from .sections import Chart, ReportSection

CHANGES = "What has changed?"
STABILITY = "Stability"
PROTECTED = "Protected columns"
_NO_SCORE = "too few rows"
#: The columns whose PSI a page has room for. The output table has all.
_MOST_COLUMNS = 6
_MOST_TICKS = 8


def changes_section(found: Audit) -> ReportSection:
    history = found.history
    if history is None:
        return ReportSection()
    rows = [["Effect", sentence] for sentence in history.effects.values()]
    rows += [["Values", sentence] for sentence in history.values.values()]
    chart = _by_period(history, found.score)
    return ReportSection(CHANGES, [history.summary], chart, ["Change in", "What happened"], rows)


def _by_period(history: History, score: str) -> Chart | None:
    scored = {x: one for x, one in enumerate(history.periods.values()) if one.value is not None}
    if len(scored) < 2:
        return None
    curve = Curve(
        "Predicted from the earlier periods, the first from itself; with the 95% interval",
        "unseen",
        list(scored),
        [one.value or 0.0 for one in scored.values()],
        [one.margin or 0.0 for one in scored.values()],
    )
    stride = -(-len(history.periods) // _MOST_TICKS)
    ticks: dict[float, str] = dict(list(enumerate(history.periods))[::stride])
    in_percent = score.endswith("accuracy")
    return Chart([curve], history.axis, title(score), ticks, in_percent=in_percent)


def stability_section(found: Audit) -> ReportSection:
    history = found.history
    if history is None or not history.stability:
        return ReportSection()
    columns = history.least_stable[:_MOST_COLUMNS]
    rows = []
    for name, period in history.periods.items():
        mean = "" if period.mean is None else _mean(period.mean, found.is_rate)
        score = "" if period.value is None else figure(found.score, period.value)
        indices = [history.by_chance[name], *map(history.stability[name].get, columns)]
        rows.append([name, f"{period.n_rows:,}", mean, score, *(f"{x:.2f}" for x in indices)])
    lines = list(history.about_stability(len(columns)))
    header = ["Period", "Rows", found.mean_title, title(found.score), "PSI by chance"]
    header += [f"PSI {column}" for column in columns]
    return ReportSection(STABILITY, lines, header=header, rows=rows)


def protected_section(protections: Iterable[Protection]) -> ReportSection:
    protections = list(protections)
    if not protections:
        return ReportSection()
    first = protections[0]
    lines = [line for one in protections for line in (one.disparity, one.summary)]
    lines.append(first.about_figures)
    if first.target is None:
        figures = ["Actual mean", "Predicted mean"]
    else:
        figures = ["Actual rate", "Predicted rate", "Ratio to the highest", "Mean probability"]
    rows = [
        [f"{protection.column}: {value}", f"{one.n_rows:,}", *_treated(protection, value, one)]
        for protection in protections
        for value, one in protection.by_value.items()
    ]
    header = ["Value", "Held-out rows", *figures, title(first.score)]
    return ReportSection(PROTECTED, lines, header=header, rows=rows)


def _treated(protection: Protection, value: str, one: Treatment) -> list[str]:
    is_rate = protection.target is not None
    cells = [_mean(one.actual, is_rate), _mean(one.answered, is_rate)]
    if is_rate:
        ratio = protection.ratios.get(value)
        cells += ["" if ratio is None else f"{ratio:.2f}", percent(one.expected)]
    return [*cells, _NO_SCORE if one.score is None else figure(protection.score, one.score)]


def _mean(value: float, is_rate: bool) -> str:
    return percent(value) if is_rate else figure("mean_error", value)
