"""The columns that stand in for a Protected one, and how each of its values is treated."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from ...stored import stored
from ..data.system import DecisionSystem
from ..evaluation.out_of_fold import HeldOut
from ..evaluation.scores import Outcome, auc
from ..evaluation.splits import Split, holdouts
from ..evaluation.units import units_of
from ..inference.dependence import renumbered, variance_of_sum
from ..inference.evaluator import evaluator_of
from ..inference.quick_fits import FOLDS, MOST_COLUMNS, held_out, other_columns, quick_fit, sampled
from ..inference.screening.permutation import strongest
from ..runtime.progress import Watch

#: A proxy tells some value of the Protected column from the others with at least this AUC. Nearly
#: every column of a real table tells a little.
PROXY_AUC = 0.62
#: The chance of naming any column that tells nothing.
LEVEL = 0.01
#: While the other columns together still reach this AUC, the one that they lean on is named too.
TOGETHER_AUC = 0.8
#: Each column that is named for the others' sake takes a fit of them all in every fold.
MOST_TOGETHER = 15
#: These rows give an AUC to about 0.01.
SAMPLE = 10_000
#: A value with fewer rows has no AUC worth the name.
FEWEST_ROWS = 10


@stored("proxies")
@dataclass(frozen=True)
class Proxies:
    """Each figure is the AUC with which a value of the Protected column is told on unseen rows."""

    alone: dict[str, float]  #: by proxy, the strongest first
    left: float  #: by all the other columns together


@stored("treatment")
@dataclass(frozen=True)
class Treatment:
    """The held-out rows that have one value of a Protected column.

    actual, answered: the share of them that are in the target class, and that the model puts
        there. For a numeric decision, the mean and the mean of the predictions.
    expected: their mean probability of the target class.
    score: None if the rows are too few to score.
    """

    n_rows: int
    actual: float
    answered: float
    expected: float
    score: float | None


def find_proxies(system: DecisionSystem, values: np.ndarray, watch: Watch) -> Proxies:
    """`values` are each row's value of the Protected column, numbered from 0, or -1 if missing."""
    rows = np.flatnonzero(values >= 0)
    labels = renumbered(values[rows])
    n_values = labels.max(initial=0) + 1
    if n_values < 2:
        return Proxies({}, 0.5)
    classes = tuple(map(str, range(n_values)))
    asked = replace(system.subset(rows), labels=labels, classes=classes, numbers=None, times=None)
    asked = sampled(asked, SAMPLE)
    splits = holdouts(asked, FOLDS, np.random.default_rng(0))
    if not splits:
        return Proxies({}, 0.5)
    tested = HeldOut(splits).rows
    units = units_of(asked)[tested]
    least_z = -ndtri(LEVEL / (len(system.names) * (n_values if n_values > 2 else 1)))

    def told_by(columns: Sequence[int]) -> float:
        """Return the best AUC for any value that is beyond chance, or 0.5 if it is no proxy's."""
        shares = held_out(asked, columns, splits, watch).shares
        best = 0.5
        for label in range(n_values):
            is_member = asked.labels[tested] == label
            fewest = min(len(np.unique(units[side])) for side in (is_member, ~is_member))
            if fewest >= FEWEST_ROWS:
                reading = auc(shares[:, label], is_member, asked.weights[tested])
                error = variance_of_sum(reading.influence, [units]).error
                error_by_chance = (12 * fewest) ** -0.5  # of the AUC of a column that is noise
                if reading.value - least_z * max(error, error_by_chance) > 0.5:
                    best = max(best, reading.value)
        return best if best >= PROXY_AUC else 0.5

    alone = {column: told_by([column]) for column in strongest(asked, MOST_COLUMNS, watch)}
    proxies = sorted((c for c in alone if alone[c] >= PROXY_AUC), key=lambda c: -alone[c])
    left = told_by(other_columns(asked, proxies))
    most = len(proxies) + MOST_TOGETHER
    while left >= TOGETHER_AUC and len(proxies) < most:
        others = other_columns(asked, proxies)
        model, read = quick_fit(asked.restrict(others), watch)
        leaned_on = max(model.terms, key=lambda term: term.evidence).columns[0]
        proxies.append(others[read[leaned_on]])
        left = told_by(other_columns(asked, proxies))
    return Proxies({system.names[column]: alone.get(column, 0.5) for column in proxies}, left)


def treatments(
    system: DecisionSystem,
    splits: Sequence[Split],
    outcome: Outcome,
    values: np.ndarray,
    score: str,
    target: int,
) -> dict[int, Treatment]:
    """Return how the held-out rows of each value fared. A numeric decision has no `target`."""
    rows = HeldOut(splits).rows
    if system.numbers is None:
        figures = [system.labels[rows] == target, outcome.answers == target]
        figures.append(outcome.shares[:, target])
    else:
        figures = [system.numbers[rows], outcome.answers, outcome.answers]
    found = {}
    for value in np.unique(values[rows]).tolist():
        inside = values[rows] == value
        weights = system.weights[rows[inside]]
        means = [float(np.average(x[inside], weights=weights)) for x in figures]
        actual, answered, expected = means
        own = [(train, test[values[test] == value]) for train, test in splits]
        scored = _score(system, own, Outcome(*(part[inside] for part in outcome)), score)
        found[value] = Treatment(len(weights), actual, answered, expected, scored)
    return found


def _score(
    system: DecisionSystem, splits: Sequence[Split], outcome: Outcome, score: str
) -> float | None:
    try:
        evaluator = evaluator_of(system, [(train, test) for train, test in splits if len(test)])
    except ValueError:  # they all have one decision
        return None
    return evaluator.read(outcome)[score].value if evaluator.n_informative >= FEWEST_ROWS else None
