"""The search of `DecisionCost` (Xiong, Wu and Wang)."""

import math

import numpy as np

from .counting import start_engine
from .counting.tallies import Request
from .forward import Draw, Path
from .scorer import Scorer


def search_by_cost(scorer: Scorer, path: Path, draw: Draw, limit: int) -> None:
    """Add the most relevant and independent candidate for as long as the cost does not rise.

    eta(B) = mean I(a) + mean I(a|b), with I(a) = H(D) - H(D|a) and I(a|b) = H(D|b) - H(D|a,b).
    The terms among the chosen attributes are the same for every candidate, so they are left out.
    """
    single = scorer.single_surprise(np.arange(len(scorer.system.names)))
    relevance = scorer.empty.surprise - single
    independence = np.zeros(
        len(single)
    )  # per candidate a, the sum of I(a|b) + I(b|a) over chosen b
    pairs = start_engine(scorer.engine.space, Request(), scorer.workers)
    paired, shortest = 0, max(len(path.chosen), 1)
    values = {len(path.chosen): scorer.value(path.chosen)} if path.chosen else {}

    while len(path.chosen) < limit:
        size = len(path.chosen)
        if size and scorer.reaches(values[size], 1):
            path.stop_reason = "goal"
            break
        candidates = path.candidates(scorer)
        for chosen in path.chosen[paired:]:
            joint = scorer.means(pairs.try_each([chosen], candidates)).surprise
            independence[candidates] += single[chosen] + single[candidates] - 2 * joint
        paired, candidates = size, draw(candidates)
        path.evaluations += len(candidates)
        eta = (relevance[candidates] + independence[candidates] / max(size, 1)) / (size + 1)
        best = candidates[[scorer.best(candidates, eta / math.log(2))]]
        sums = scorer.try_each(path.chosen, best)
        if size and not scorer.reaches(scorer.values(sums)[0], values[size]):
            path.stop_reason = "cost_rises"
            break
        values[size + 1] = path.accept(scorer, best, sums, 0)

    path.goal = max(values.values())
    while not scorer.reaches(values[shortest], path.goal):
        shortest += 1
    del path.chosen[shortest:]
