"""Members' reducts by an exact measure. A learned granulation must be resolved first."""

import math
from dataclasses import replace

import numpy as np

from ...data.system import DecisionSystem
from ...evaluation.splits import sample_rows
from ...exact.measures.counted import Hybrid
from ...exact.relations.granulation import widened
from ...exact.search.run import Run
from ...exact.search.settings import Settings
from ...runtime.progress import Progress

DEFAULT_MEMBERS = {"learned": 100, "random": 100, "alpha": 20}

#: Members in one job. They share a sample, a radius, its full value and the tie rule's entropies.
TEAM = 5
#: That sample is a share of the rows, so that teams differ, and no larger than is quick to search.
SAMPLE_SHARE = 0.8
SAMPLE_ROWS = 1_500
#: Its radius is the user's times a factor in this range. Smaller ones leave most rows alone.
RADIUS_FACTORS = 0.75, 2.0
#: Each round draws this many times the square root of the number of attributes.
DRAWN = 0.7
#: A reduct is cut at this share of the attributes. Members that used them all would be alike.
LONGEST = 0.75


def alpha_reducts(
    system: DecisionSystem,
    settings: Settings,
    n_members: int,
    n_jobs: int | None,
    progress: Progress | None,
) -> list[tuple[int, ...]]:
    """Return the reducts of `Hybrid` for evenly spaced alphas from 0 (Wang and Zheng).

    The counts do not depend on alpha, so a round that two members share is counted once.
    """
    settings = replace(settings, measure=Hybrid())
    run = Run(system, settings, progress, n_jobs, all_rounds=True)
    reducts = []
    for i in range(n_members):
        run.objective = run.objective.under(Hybrid(alpha=i / n_members))
        reducts.append(tuple(run.search().chosen[: settings.max_attributes]))
    return reducts


def random_reducts(
    system: DecisionSystem,
    settings: Settings,
    n_members: int,
    random: np.random.Generator,
    progress: Progress | None,
) -> list[tuple[int, ...]]:
    """Return reducts of one sample at one random radius, each from random candidates per round."""
    size = min(round(SAMPLE_SHARE * len(system.labels)), SAMPLE_ROWS)
    sample = system.subset(sample_rows(system.labels, size, random))
    factor = np.exp(random.uniform(*np.log(RADIUS_FACTORS)))
    granulation = widened(settings.granulation, factor)
    run = Run(sample, replace(settings, granulation=granulation), progress, n_jobs=1)
    n_columns = len(system.names)
    drawn = max(2, round(DRAWN * n_columns**0.5))
    longest = max(2, math.ceil(LONGEST * n_columns), settings._n_kept)
    longest = min(longest, settings.max_attributes or longest)

    def draw(candidates: np.ndarray) -> np.ndarray:
        return np.sort(random.permutation(candidates)[:drawn])

    reducts = []
    for _ in range(n_members):
        if isinstance(settings.measure, Hybrid):
            alpha = settings.measure.alpha + random.uniform(-0.5, 0.5)
            run.objective = run.objective.under(Hybrid(alpha=min(max(alpha, 0), 1)))
        reducts.append(tuple(run.search(draw).chosen[:longest]))
    return reducts


def training_rows(labels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return a bootstrap sample of each class, so that no member lacks one."""
    order = labels.argsort(kind="stable")
    counts = np.bincount(labels)
    starts = (counts.cumsum() - counts)[labels]
    return np.sort(order[starts + random.integers(counts[labels])])
