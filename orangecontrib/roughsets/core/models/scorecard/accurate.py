"""The additive model at its most accurate, of which every scorecard is made.

It is a member of the ensemble too.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ...data.system import DecisionSystem
from ...data.target import decision_in
from ...exact.relations.granulation import Granulation
from ...predictive.additive.granules import Granules, granules_of
from ...predictive.additive.model import Additive
from ...runtime.progress import Watch
from ..ranges import round_granules
from .surfaces import SurfaceFitting

#: A number's ranges grow with the root of the rows. With 32 at most, two tables lost a point.
_RANGES_A_ROOT = 1.2
_FEWEST_RANGES = 8
_MOST_RANGES = 128
#: No range has fewer rows, or one far row would get a line of its own. The outermost has so many,
#: the next twice as many, and so on: a skewed column acts most in its tail, and flight delays
#: gained 2 points of R squared.
FEWEST_ROWS = 5
#: A wide table keeps the columns that tell most by themselves, one for so many rows.
_ROWS_A_COLUMN = 5
_FEWEST_COLUMNS = 30
_MOST_COLUMNS = 200
_MOST_COLUMNS_IN_PAIRS = 60
#: Each round seeks its pairs in what the earlier ones leave. Twice as many pairs gained nothing.
_ROUNDS = 3
_PAIRS_A_ROUND = 14
_SWEEPS = 12
_SWEEPS_A_ROUND = 6
#: Beyond the logarithm of the terms tried, the evidence that the best needs, or all is chance.
_MARGIN = 2.0


def fine_granules(
    system: DecisionSystem,
    granulation: Granulation | None = None,
    times: Collection[int] = (),
    fixed: Collection[int] = (),
) -> Granules:
    """Return many granules with round bounds. The `fixed` columns keep the user's cuts."""
    by_rows = int(_RANGES_A_ROOT * len(system.values) ** 0.5)
    n_ranges = min(max(by_rows, _FEWEST_RANGES), _MOST_RANGES)
    granules = granules_of(system, granulation, n_ranges)
    given = {
        column: cuts if column in fixed else _with_tails(system.values[:, column], cuts)
        for column, cuts in enumerate(granules.cuts)
        if len(cuts) or column in fixed
    }
    granules = Granules.of(system.values, system.levels, n_ranges, given)
    return round_granules(granules, system.values, times, fixed)


def _with_tails(cells: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    x = np.sort(cells[~np.isnan(cells)])
    counts = FEWEST_ROWS * 2 ** np.arange(len(x).bit_length())
    counts = counts[counts < len(x) / (len(cuts) + 1)]
    starts = np.unique(x.searchsorted(np.r_[cuts, x[counts], x[len(x) - counts]]))
    least = min(FEWEST_ROWS, len(x) // _FEWEST_RANGES)
    is_wide = (np.diff(starts, prepend=0) >= max(least, 1)) & (len(x) - starts >= least)
    return np.asarray(x[starts[is_wide]])


def accurate_model(
    system: DecisionSystem, granules: Granules, directions: np.ndarray, watch: Watch
) -> Additive:
    """Return a model with the terms that have points. It has none if nothing beats chance."""
    decision, origin, unit = decision_in(system)
    fit = SurfaceFitting(granules, granules.codes(system.values), decision, directions, watch)
    n_rows, n_columns = system.values.shape
    alone = fit.evidence_of(range(n_columns))
    most = np.clip(n_rows // _ROWS_A_COLUMN, _FEWEST_COLUMNS, _MOST_COLUMNS)
    columns = np.argsort(-alone, kind="stable")[:most].tolist()
    fit.add_columns(columns)
    fit.run(_SWEEPS)
    watch(1 / (_ROUNDS + 1))

    columns.sort(key=lambda column: -fit.terms[column,].evidence)
    free = [column for column in columns if not directions[column]]  # a pair would break an order
    fit.allow_pairs(free[:_MOST_COLUMNS_IN_PAIRS])
    for done in range(_ROUNDS):
        if not fit.add_pairs(_PAIRS_A_ROUND):
            break
        fit.run(_SWEEPS_A_ROUND)
        watch((done + 2) / (_ROUNDS + 1))

    terms, intercept = fit.centered_terms()
    # There are about as many pairs as the square of the columns, and so twice the logarithm.
    best = max(alone.max(), *(term.evidence / len(term.columns) for term in terms))
    if best < np.log(n_columns) + _MARGIN:
        terms = []
        intercept = decision.first_scores()
    terms = [replace(term, points=unit * term.points) for term in terms if term.points.any()]
    return Additive(granules, tuple(terms), origin + unit * intercept, decision.by_class)
