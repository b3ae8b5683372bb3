"""Fits the generalized additive model to a whole table. A scorecard's fit is in core/scorecard/."""

from dataclasses import replace

import numpy as np

from ..data.system import DecisionSystem
from ..data.target import decision_in
from ..exact.relations.granulation import Granulation
from ..runtime.progress import Progress, Watch
from .backfitting import Backfitting
from .granules import Granules, directions_of, granules_of
from .model import Additive
from .pairs import find_pairs

#: Most fits settle in half as many. Near copies trade points for longer, to no effect.
SWEEPS = 12


def fit_additive(
    system: DecisionSystem,
    granulation: Granulation | None = None,
    *,
    granules: Granules | None = None,
    most_pairs: int = 0,
    progress: Progress | None = None,
) -> Additive:
    """Fit points for all of the table's columns, and for up to `most_pairs` pairs of them.

    granulation: its cuts, radii or bins set granules, and its order makes points monotone.
    granules: to use in place of the learned and set ones.
    """
    watch = Watch(progress)
    granules = granules or granules_of(system, granulation, pause=watch)
    directions = directions_of(system, granulation)
    decision, origin, unit = decision_in(system)
    fit = Backfitting(granules, granules.codes(system.values), decision, directions, watch)
    fit.add_columns(range(len(system.names)))
    fit.run(SWEEPS)
    watch(0.5)

    by_evidence = sorted(fit.terms, key=lambda key: -fit.terms[key].evidence)
    free = [column for (column,) in by_evidence if not directions[column]]  # a pair has no order
    # The second half is sought in what the first leaves, or all would tell the same story.
    for share in (0.5, 1):
        n_pairs = len(fit.terms) - len(system.names)
        pairs = find_pairs(fit, free, int(np.ceil(share * most_pairs)) - n_pairs)
        if not pairs:
            break
        for pair in pairs:
            fit.add(pair)
        fit.run(SWEEPS)
    watch(1)

    terms, intercept = fit.centered_terms()
    terms = [replace(term, points=unit * term.points) for term in terms]
    return Additive(granules, tuple(terms), origin + unit * intercept, decision.by_class)
