"""The section of a report on tested learners."""

from ..core.evaluation.scores import Scores
from ..orange.evaluation.comparison import Comparison
from ..results.verdict import figure, guess, title
from .sections import ReportSection

SCORES = "Scores"


def scores_section(comparison: Comparison) -> ReportSection:
    standings = comparison.standings

    def figures(scores: Scores) -> list[str]:
        return [figure(score, getattr(scores, score)) for score in standings.shown]

    rows = [[one.name, *figures(one.scores), one.remark] for one in standings.learners]
    rows.append([guess("", standings.guessing), *figures(standings.guessing), ""])
    header = ["Learner", *map(title, standings.shown), "On unseen rows"]
    return ReportSection(SCORES, [comparison.held_out], header=header, rows=rows)
