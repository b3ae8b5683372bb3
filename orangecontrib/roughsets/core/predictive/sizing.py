"""How many attributes to keep: the elimination is repeated in folds, and judged on the rest."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...stored import stored
from ..runtime.jobs import run_jobs
from ..runtime.progress import Progress, Watch
from ..runtime.threads import Threads
from .panel import Gains
from .soft.cases import Cases
from .soft.elimination import ONE_BY_ONE, Elimination, affordable, eliminate, ladder
from .soft.fit import Fit
from .study import Study

#: A smaller size may give up this share of the best size's gain, and add this share to its error.
SLACK, MORE_ERROR = 0.02, 0.1
#: From this share of shared variation on, an attribute is a near copy of another.
COPY = 0.8
#: Copies are looked for among so many of the first attributes.
_DOUBTED = 300
#: Held-out agreement that counts. It is well above 2, since folds share rows and sizes are many.
_BEYOND_CHANCE = 3.2

Predict = Callable[[Fit], np.ndarray]


@stored("size point")
class Point(NamedTuple):
    """The share of guessing's squared error that is removed on held-out rows, and its error."""

    score: float
    error: float


def order_and_curve(study: Study, watch: Watch) -> tuple[Elimination, dict[int, Gains]]:
    """Return the order on all rows, and the held-out gains by size, smallest first.

    There are no gains if no row can be held out. A user's learner may not bear threads, so its
    folds take turns.
    """
    panel, count = study.panel, study.threads.count
    sizes = [n for i, n in enumerate(ladder(len(study.pool))) if n <= ONE_BY_ONE or not i % 2]
    sizes = sorted(n for n in sizes if n >= len(study.keep))
    parts: list[tuple[Cases, Predict | None]] = [(study.cases, None)]
    if panel:
        parts += [(known, partial(panel.predict, i)) for i, (known, _) in enumerate(panel.folds)]
    jobs = [(*rows, study.pool, study.keep, sizes, count) for rows in parts]
    (found, _), *folds = run_jobs(_judged, jobs, 1 if study.learn else count, watch)
    if panel is None:
        return found, {}
    by_size = zip(*(predictions for _, predictions in folds), strict=True)
    return found, dict(zip(sizes, map(panel.gains, by_size), strict=True))


def _judged(
    known: Cases, predict: Predict | None, pool: np.ndarray, keep: tuple[int, ...],
    sizes: list[int], n_jobs: int, progress: Progress | None,
) -> tuple[Elimination, list[np.ndarray]]:  # fmt: skip
    threads, predictions = Threads(watch := Watch(progress), n_jobs), []
    with threads.turn():
        found = eliminate(known, pool, keep, threads, watch)
        if predict is None:
            return found, []
        for n in sizes:
            watch()
            fit = Fit(affordable(known, n), found.order[:n], threads, found.weights[n], steps=0)
            predictions.append(predict(fit))
    return found, predictions


def predicts(study: Study, curve: Mapping[int, Gains]) -> bool:
    alone, chance = study.evidence
    together = max((gains.agreement for gains in curve.values()), default=0)
    return bool(together > _BEYOND_CHANCE or alone[study.pool].max() > chance + 0.3)


def choose_size(study: Study, found: Elimination, curve: Mapping[int, Gains]) -> int:
    """Take the smallest size that is nearly the best, but doubt the last attributes.

    An attribute is proven if it beats chance beside the earlier ones, or alone while it is no near
    copy of them. Unproven ones at the end stay only if the held-out rows miss them clearly.
    """
    (alone, chance), first = study.evidence, found.order[:_DOUBTED]
    copies = np.tril(study.cases.likeness(first, first), -1).max(axis=1) >= COPY
    proven = alone[found.order] > chance - 0.3  # the order speaks for it too
    proven[: len(first)] &= ~copies
    proven |= found.losses > np.log(len(study.pool)) + 1.5
    least = max(len(study.keep), 1)
    leading = least + int(np.argmin([*proven[least:ONE_BY_ONE], False]))
    if not curve:
        return leading
    curve = _smoothed(curve)
    best = max(curve.values(), key=lambda gains: gains.score)
    enough = best.score - min(SLACK * best.score, MORE_ERROR * (1 - best.score))
    size = next(n for n, gains in curve.items() if gains.score >= min(enough, best.score))
    doubted = max(least, *np.flatnonzero(proven[:size]) + 1, 0)
    clearly = 3 if copies[doubted:size].all() else 2  # a copy only averages out some noise
    size = next(n for n in curve if n >= size or (n >= doubted and curve[n].behind(best) < clearly))
    # With more attributes than rows, the folds' orders are too unsteady to speak against proof.
    return max(size, leading) if len(study.pool) > study.cases.n_independent else size


def _smoothed(curve: Mapping[int, Gains]) -> dict[int, Gains]:
    """Average each size with its neighbors, except where the curve still climbs clearly."""
    points, smooth = list(curve.values()), dict(curve)
    for i, size in enumerate(curve):
        before, here, after = points[i - 1], points[i], points[min(i + 1, len(points) - 1)]
        if i > 1 and before.behind(here) < 2:
            smooth[size] = replace(here, gains=(before.gains + 2 * here.gains + after.gains) / 4)
    return smooth
