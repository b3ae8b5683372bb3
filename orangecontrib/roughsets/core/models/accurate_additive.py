"""The additive model at its most accurate, of which every scorecard is made.

It is a member of the ensemble too.
"""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np

from ..additive.backfitting import Backfitting
from ..additive.granules import Granules, granules_of, set_cuts
from ..additive.model import Additive
from ..data.system import DecisionSystem
from ..data.target import decision_in
from ..exact.relations.granulation import Granulation
from ..inference.chance import critical_evidence
from ..inference.screening.permutation import strongest
from ..runtime.progress import Watch
from .ranges import round_cuts
from .surfaces import SurfaceFitting

#: A number's ranges grow with the root of the rows. With 32 at most, two tables lost a point.
_RANGES_A_ROOT = 1.2
_FEWEST_RANGES = 8
_MOST_RANGES = 128
#: No range has fewer rows, or one far row would get a line of its own. The outermost has five,
#: the next twice as many, and so on: a skewed column acts most in its tail, and flight delays
#: gained 2 points of R squared.
_FEWEST_ROWS = 5
#: A wide table keeps the columns that tell most by themselves, one for every five rows.
_ROWS_A_COLUMN = 5
_FEWEST_COLUMNS = 30
_MOST_COLUMNS = 200
#: The search for pairs is quadratic, so it reads only the strongest columns.
_MOST_COLUMNS_IN_PAIRS = 60
#: Each round seeks its pairs in what the earlier ones leave. Twice as many pairs gained nothing.
_ROUNDS = 3
_PAIRS_A_ROUND = 14
#: A round adds a pair for every 70 rows and output. More would hardly be told, and take long.
_ROWS_A_PAIR = 70
#: Most fits settle in half as many sweeps, and a round starts from a settled fit.
_SWEEPS = 12
_SWEEPS_A_ROUND = 6


def accurate_model(
    system: DecisionSystem,
    directions: np.ndarray,
    watch: Watch,
    granulation: Granulation | None = None,
    times: Collection[int] = (),
    allowed: Sequence[int] | None = None,
) -> Additive:
    """Return a model with the terms that have points. It has none if nothing beats chance.

    granulation: the cuts that it sets stay as they are. All others are made round.
    times: the columns that hold dates, whose round numbers are days.
    allowed: the columns that it may use. By default all.
    """
    decision, origin, unit = decision_in(system)
    n_rows = len(system.labels)
    allowed = range(len(system.names)) if allowed is None else allowed
    n_ranges = min(max(int(_RANGES_A_ROOT * n_rows**0.5), _FEWEST_RANGES), _MOST_RANGES)
    granules = granules_of(system, granulation, n_ranges)
    watch()
    unfitted = Backfitting(granules, granules.codes(system.values), decision, directions, watch)
    most = int(np.clip(n_rows // _ROWS_A_COLUMN, _FEWEST_COLUMNS, _MOST_COLUMNS))
    screened = [allowed[place] for place in strongest(system.restrict(allowed), most, watch)]
    alone = unfitted.evidence_of(screened)
    columns = [screened[place] for place in np.argsort(-alone, kind="stable")]

    movable = set(columns) - set(set_cuts(system, granulation))
    granules = _with_round_bounds(granules, system.values, movable, times, watch)
    fit = SurfaceFitting(granules, granules.codes(system.values), decision, directions, watch)
    fit.add_columns(columns)
    fit.run(_SWEEPS)
    watch(1 / (_ROUNDS + 1))
    _add_pairs(fit, watch)

    terms, intercept = fit.centered_terms()
    has_proven_term = any(is_proven(t.evidence, len(t.columns), len(allowed)) for t in terms)
    if not (has_proven_term or is_proven(alone.max(), 1, len(allowed))):
        terms = []
        intercept = decision.first_scores()
    terms = [replace(term, points=unit * term.points) for term in terms if term.points.any()]
    return Additive(granules, tuple(terms), origin + unit * intercept, decision.by_class)


def is_proven(evidence: float, size: int, n_columns: int) -> bool:
    """Tell whether a term of `size` columns is beyond chance, among all that a table offers."""
    return evidence >= critical_evidence(math.comb(n_columns, size))


def _add_pairs(fit: SurfaceFitting, watch: Watch) -> None:
    by_evidence = sorted(fit.terms, key=lambda key: -fit.terms[key].evidence)
    free = [column for (column,) in by_evidence if not fit.directions[column]]
    fit.allow_pairs(free[:_MOST_COLUMNS_IN_PAIRS])  # a pair would break an order
    n_rows, n_outputs = fit.scores.shape
    n_pairs = min(math.ceil(n_rows / n_outputs / _ROWS_A_PAIR), _PAIRS_A_ROUND)
    for done in range(_ROUNDS):
        if not fit.add_pairs(n_pairs):
            break
        fit.run(_SWEEPS_A_ROUND)
        watch((done + 2) / (_ROUNDS + 1))


def _with_round_bounds(
    granules: Granules,
    values: np.ndarray,
    columns: Collection[int],
    times: Collection[int],
    pause: Callable[[], object],
) -> Granules:
    """Give the numbers among the columns finer tails and round bounds."""
    cuts = list(granules.cuts)
    centers = list(granules.centers)
    for column in columns:
        if not len(cuts[column]):
            continue
        pause()
        cells = values[:, column]
        ordered = np.sort(cells[~np.isnan(cells) & ~np.isin(cells, granules.special[column])])
        cuts[column] = round_cuts(ordered, _with_tails(ordered, cuts[column]), column in times)
        bounds = np.r_[0, ordered.searchsorted(cuts[column]), len(ordered)]
        centers[column] = ordered[(bounds[:-1] + bounds[1:]) // 2]
    return replace(granules, cuts=tuple(cuts), centers=tuple(centers))


def _with_tails(ordered: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Return the cuts with more in both tails, and without those that leave too few rows."""
    n_rows = len(ordered)
    tails = _FEWEST_ROWS * 2 ** np.arange(n_rows.bit_length())
    tails = tails[tails < n_rows / (len(cuts) + 1)]
    all_cuts = np.r_[cuts, ordered[tails], ordered[n_rows - tails]]
    starts = np.unique(ordered.searchsorted(all_cuts))
    least = max(min(_FEWEST_ROWS, n_rows // _FEWEST_RANGES), 1)
    is_wide = (np.diff(starts, prepend=0) >= least) & (n_rows - starts >= least)
    return np.asarray(ordered[starts[is_wide]])
