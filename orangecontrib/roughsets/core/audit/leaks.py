"""Columns that may have been recorded after the decision.

A table cannot prove that. It can only show a column that alone is nearly perfect, and far ahead of
all the others together.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import rankdata

from ...stored import stored
from ..data.system import DecisionSystem
from ..evaluation.scores import TITLES, judge_of, scores_for
from ..evaluation.splits import holdouts
from ..inference.leakage import leaking_columns
from ..runtime.progress import Progress, Watch
from .fits import FOLDS, MOST_COLUMNS, held_out, other_columns, sampled, strongest

#: Skill is the share of the way from guessing to a perfect score. This one is an AUC of 0.925.
NEARLY_PERFECT = 0.85
#: The lead in skill over the other columns: for one column, and for a few that are all nearly
#: perfect. Those need more, since honest measurements of one thing come in twos and threes too.
FAR_AHEAD = 0.2
FAR_AHEAD_TOGETHER = 0.4
MOST_TOGETHER = 3
#: A leak is a strong effect, which so many rows show as well as all would.
SAMPLE = 6_000
#: With fewer units to tell by, some column is nearly perfect by luck.
FEWEST_UNITS = 30


@stored("leak")
@dataclass(frozen=True)
class Leak:
    """`alone` is the column's score on unseen rows, and `others` that of the rest together."""

    column: str
    score: str
    title: str  #: of the score, in words
    alone: float
    others: float


def find_leaks(system: DecisionSystem, progress: Progress | None = None) -> tuple[Leak, ...]:
    """Return such columns, the strongest first."""
    watch = Watch(progress)
    sample = sampled(system, SAMPLE)
    score = scores_for(sample)[0]
    title = TITLES[score]
    if score == "mean_error":  # a few far values would hide what all the other rows show
        sample = replace(sample, numbers=rankdata(sample.numbers))
        score = "r2"
        title = "R² of the ranks"
    splits = holdouts(sample, FOLDS, np.random.default_rng(0))
    try:
        judge = judge_of(sample, splits)
    except ValueError:  # no rows of different decisions can be held out
        return ()
    if judge.n_telling < FEWEST_UNITS or len(system.names) < 2:
        return ()

    def scored(columns: list[int]) -> float:
        return judge.read(held_out(sample, columns, splits, watch))[score].value

    guessed = max(0, judge.read(judge.guessing)[score].value)
    way = 1 - guessed
    likely = strongest(sample, MOST_COLUMNS, watch)  # a leak is surely among these
    leaking = list(leaking_columns(system, likely, watch))
    strong = strongest(sample.restrict(likely), MOST_TOGETHER + 1, watch)
    candidates = {*(likely[place] for place in strong), *leaking[:MOST_TOGETHER]}
    alone = {column: scored([column]) for column in sorted(candidates)}
    ranked = sorted(alone, key=lambda column: -alone[column])
    suspects = [column for column in ranked if alone[column] >= guessed + NEARLY_PERFECT * way]

    found = [column for column in ranked if column in leaking]
    for count in range(1, min(len(suspects), MOST_TOGETHER, len(system.names) - 1) + 1):
        lead = alone[suspects[count - 1]] - scored(other_columns(sample, suspects[:count]))
        if lead >= (FAR_AHEAD if count == 1 else FAR_AHEAD_TOGETHER) * way:
            found = [column for column in ranked if column in (*leaking, *suspects[:count])]
            break
    if not found:
        return ()
    others = scored(other_columns(sample, found))
    if others >= max(alone[found[0]], guessed + NEARLY_PERFECT * way):
        return ()  # the table is simply easy
    return tuple(Leak(system.names[c], score, title, alone[c], others) for c in found)
