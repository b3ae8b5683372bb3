"""Members that predict from soft neighborhoods, with each witness's vote solved for.

This is kernel ridge regression. Saved models hold these classes.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import blas, lapack
from scipy.spatial.distance import cdist

from ....stored import stored
from ...runtime.progress import Progress, Watch

#: By the power of the distance, each member's sharpness and ridge. At a sharpness of 1, closeness
#: falls to 37% at the mean distance; the least of them is nearly a linear model.
KINDS = {1: ((1.5, 0.1),), 2: ((4.0, 0.1), (0.3, 0.03), (0.02, 0.003))}
_TASK, _ROWS = 100_000_000, 128


@stored("kernel ridge")
@dataclass(frozen=True, eq=False)
class Near:
    """Members that share witnesses and a distance."""

    power: int
    scales: np.ndarray  #: per term
    witnesses: np.ndarray  #: scaled
    sharpness: tuple[float, ...] = ()
    votes: tuple[np.ndarray, ...] = ()  #: per member, witnesses x parts of the decision

    def _distances(self, points: np.ndarray) -> np.ndarray:
        known, points = self.witnesses.astype(float), points.astype(float)
        if self.power == 1:
            return np.asarray(cdist(points, known, "cityblock"))
        squares = (points**2).sum(axis=1)[:, None] + (known**2).sum(axis=1)
        return np.asarray(squares - 2 * points @ known.T).clip(0)

    def predict(self, terms: np.ndarray) -> list[np.ndarray]:
        distances = self._distances(terms * self.scales)
        members = zip(self.sharpness, self.votes, strict=True)
        return [np.exp(-sharpness * distances) @ votes for sharpness, votes in members]


def fit_near(
    power: int, terms: np.ndarray, importances: np.ndarray, decided: np.ndarray,
    weights: np.ndarray, units: np.ndarray, progress: Progress | None,
) -> tuple[Near, list[np.ndarray]]:  # fmt: skip
    """Also return what each member says of each row when its unit is left out.

    `decided` is centered, and so are the predictions.
    """
    watch, scales = Watch(progress), (importances ** (1 / power)).astype(np.float32)
    near, n = Near(power, scales, terms * scales), len(terms)
    distances, step = np.empty((n, n)), np.clip(_TASK // terms.size, 1, _ROWS)
    for start in range(0, n, step):
        watch(0.3 * start / n)
        distances[start : start + step] = near._distances(near.witnesses[start : start + step])
    mean, order = float(distances.mean()) or 1.0, units.argsort(kind="stable")
    together = np.split(order, np.diff(units[order]).nonzero()[0] + 1)
    together = [rows for rows in together if len(rows) > 1]
    all_votes, said, closeness = [], list[np.ndarray](), np.empty((n, n))
    for sharpness, ridge in KINDS[power]:
        watch(0.3 + 0.7 * len(said) / len(KINDS[power]))
        np.exp(np.multiply(-sharpness / mean, distances, out=closeness), out=closeness)
        closeness[np.diag_indices(n)] += ridge / weights.clip(1e-6, 1e3)
        factor = lapack.dpotrf(closeness.T, lower=1, overwrite_a=1)[0]
        watch()
        inverse = lapack.dpotri(factor, lower=1, overwrite_c=1)[0]  # only its lower half
        votes = blas.dsymm(1, inverse, decided, lower=1)
        misses = votes / inverse.diagonal()[:, None]
        for rows in together:
            own = inverse[np.ix_(rows, rows)]
            misses[rows] = np.linalg.solve(own + np.tril(own, -1).T, votes[rows])
        all_votes.append(votes)
        said.append(decided - misses)
    sharp = tuple(sharpness / mean for sharpness, _ in KINDS[power])
    return replace(near, sharpness=sharp, votes=tuple(all_votes)), said
