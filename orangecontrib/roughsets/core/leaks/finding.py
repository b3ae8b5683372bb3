"""Columns that may have been recorded after the decision.

A table cannot prove a leak. It can only show a column with the marks of one, which the other
columns cannot make up for. Counts find the marks, and only then is a model fitted.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import rankdata

from ...stored import stored
from ..data.system import DecisionSystem
from ..data.target import decision_in
from ..evaluation.content import cell_hashes
from ..evaluation.out_of_fold import out_of_fold
from ..evaluation.scores import TITLES, Outcome, scores_for
from ..evaluation.splits import holdouts
from ..inference.evaluator import evaluator_of
from ..inference.quick_fits import FOLDS, held_out, other_columns, sampled
from ..runtime.progress import Progress, Watch
from .marks import Marks, counted_granules, marks_of

#: Skill is the share of the way from guessing to a perfect score. These are AUCs of 0.925 and 0.99.
_NEARLY_PERFECT = 0.85
_PERFECT = 0.98
#: The lead in skill over the other columns: for one column, and for a few that are all nearly
#: perfect. Those need more, since honest measurements of one thing come in twos and threes too.
_FAR_AHEAD = 0.2
_FAR_AHEAD_TOGETHER = 0.4
_MOST_TOGETHER = 3
#: To be asked about, such columns must add this skill, and this share of what the others leave.
_LEAST_GAIN = 0.05
_LEAST_SHARE_OF_GAP = 0.2
#: A leak is a strong effect, which this many rows show as well as all would.
_SAMPLE = 6_000
#: With fewer units, some column is nearly perfect by luck.
_FEWEST_UNITS = 30


@stored("leak", version=2)
@dataclass(frozen=True)
class Leak:
    """The scores are on unseen rows: of the column `alone`, and of the `others` together."""

    column: str
    score: str
    title: str  #: of the score, in words
    alone: float
    others: float
    together: float | None = None  #: of all columns, if it is asked about for being one-sided
    only_in: str | None = None  #: then the class that its telling cells come with


def find_leaks(
    system: DecisionSystem, used: Iterable[int] | None = None, progress: Progress | None = None
) -> tuple[Leak, ...]:
    """Return the columns to ask about, the strongest first, if one of them is among those `used`.

    The others would take its place once it is set aside.
    """
    watch = Watch(progress)
    everything = range(len(system.names))
    used = list(everything if used is None else used)
    if len(everything) < 2 or len(system.labels) < _FEWEST_UNITS:
        return ()
    sample = sampled(system, _SAMPLE)
    # Equal rows agree in every column, so they speak for none.
    units = cell_hashes(sample) if sample.groups is None else sample.groups
    marks = dict(marks_of(sample, units, used, watch))
    if not any(own.is_doubtful for own in marks.values()):
        return ()
    marks |= marks_of(sample, units, [c for c in everything if c not in marks], watch)
    leaks = _confirmed(sample, marks, watch)
    return leaks if {leak.column for leak in leaks}.intersection(system.named(used)) else ()


def _confirmed(sample: DecisionSystem, marks: dict[int, Marks], watch: Watch) -> tuple[Leak, ...]:
    """Compare the doubtful columns with the others, on held-out rows."""
    score = scores_for(sample)[0]
    title = TITLES[score]
    if score == "mean_error":  # a few far values would hide what all the other rows show
        sample = replace(sample, numbers=rankdata(sample.numbers))
        score, title = "r2", "R² of the ranks"
    splits = holdouts(sample, FOLDS, np.random.default_rng(0))
    try:
        evaluator = evaluator_of(sample, splits)
    except ValueError:  # no rows of different decisions can be held out
        return ()
    if evaluator.n_informative < _FEWEST_UNITS:
        return ()
    guessed = max(0, evaluator.read(evaluator.guessing)[score].value)
    way = 1 - guessed

    def scored(outcome: Outcome) -> float:
        watch()
        return evaluator.read(outcome)[score].value

    def without(columns: Sequence[int]) -> float:
        return scored(held_out(sample, other_columns(sample, columns), splits, watch))

    strongest = sorted(marks, key=lambda column: -marks[column].explained)[: _MOST_TOGETHER + 1]
    doubtful = sorted({*strongest, *(c for c in marks if marks[c].is_doubtful)})
    alone = {column: scored(_by_rates(sample, column, splits)) for column in doubtful}
    ranked = sorted(alone, key=lambda column: -alone[column])
    least = guessed + _NEARLY_PERFECT * way
    strong = [column for column in ranked if alone[column] >= least and marks[column].is_doubtful]

    found = {column for column in strong if alone[column] >= guessed + _PERFECT * way}
    found.update(column for column in ranked if marks[column].is_decision_cut)
    for count in range(1, min(len(strong), _MOST_TOGETHER, len(marks) - 1) + 1):
        behind = alone[strong[count - 1]] - way * (
            _FAR_AHEAD if count == 1 else _FAR_AHEAD_TOGETHER
        )
        # The next column alone is a bound on all the others, and often spares the fit.
        if alone[ranked[count]] <= behind and without(strong[:count]) <= behind:
            found.update(strong[:count])
            break
    one_sided = {column for column in ranked if marks[column].only_in is not None} - found
    if not found and not one_sided:
        return ()

    others = without([*found, *one_sided])
    together = None
    if not found:
        together = without([])
        if together - others < max(_LEAST_GAIN * way, _LEAST_SHARE_OF_GAP * (1 - others)):
            return ()
    elif others >= max(1 - 2 * (1 - alone[ranked[0]]), least):
        return ()  # the table is simply easy: the others err at most twice as much
    leaks = []
    for column in (column for column in ranked if column in found | one_sided):
        label = marks[column].only_in if column in one_sided else None
        only_in = None if label is None else sample.classes[label]
        name = sample.names[column]
        leaks.append(Leak(name, score, title, alone[column], others, together, only_in))
    return tuple(leaks)


def _by_rates(
    system: DecisionSystem, column: int, splits: Sequence[tuple[np.ndarray, np.ndarray]]
) -> Outcome:
    """Predict held-out rows by the mean decision in their granule."""
    (granules,), _ = counted_granules(system, [column])
    decision, origin, unit = decision_in(system)
    targets = origin + unit * decision.vectors

    def predict(train: np.ndarray, test: np.ndarray, _progress: Progress | None) -> np.ndarray:
        prior = 0.01  # rows; it only breaks ties, and fills the granules that training lacks
        sums = np.tile(prior * targets[train].mean(axis=0), (granules.max() + 1, 1))
        np.add.at(sums, granules[train], targets[train])
        rows = np.bincount(granules[train], minlength=len(sums)) + prior
        return np.asarray((sums / rows[:, None])[granules[test]])

    return Outcome.of(out_of_fold(splits, predict).predictions)
