"""Members that predict from soft neighborhoods by kernel ridge regression. They suit few rows."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn import kernel_ridge
from sklearn.metrics import pairwise

from ....stored import stored
from ...runtime.progress import Watch
from .inputs import EncodedRows, TrainingTable

#: By the power of the distance, each member's sharpness and ridge. At a sharpness of 1, the kernel
#: falls to 37% at the mean distance; the least of them is nearly a linear model.
KERNELS = {1: ((1.5, 0.1),), 2: ((4.0, 0.1), (0.3, 0.03), (0.02, 0.003))}
N_KERNELS = sum(map(len, KERNELS.values()))


@stored("kernel ridge member")
@dataclass(frozen=True, eq=False)
class KernelRidge:
    power: int  #: 1 is the Manhattan distance of tamed terms, 2 the squared one of standardized
    terms: np.ndarray
    scales: np.ndarray
    points: np.ndarray  #: the training rows, scaled
    sharpness: float
    coefficients: np.ndarray  #: training rows x outputs
    intercept: np.ndarray

    def predict(self, rows: EncodedRows) -> np.ndarray:
        points = _view(rows, self.power)[:, self.terms] * self.scales
        kernel = np.exp(-self.sharpness * _distances(points, self.points, self.power))
        return np.asarray(self.intercept + kernel @ self.coefficients)


def _view(rows: EncodedRows, power: int) -> np.ndarray:
    return rows.tamed if power == 1 else rows.standardized


def _distances(new: np.ndarray, known: np.ndarray, power: int) -> np.ndarray:
    new = new.astype(float)
    known = known.astype(float)
    if power == 1:
        return np.asarray(pairwise.manhattan_distances(new, known))
    return np.asarray(pairwise.euclidean_distances(new, known, squared=True))


def fit_kernels(
    table: TrainingTable, attributes: np.ndarray, importances: np.ndarray, watch: Watch
) -> list[KernelRidge]:
    """Each attribute counts in the distance by its importance."""
    terms = table.terms_of(attributes)
    guess = table.decision.guess
    targets = table.decision.vectors - guess
    members = []
    for power, settings in KERNELS.items():
        scales = (importances[table.owners[terms]] ** (1 / power)).astype(np.float32)
        points = _view(table.rows, power)[:, terms] * scales
        distances = _distances(points, points, power)
        unfitted = KernelRidge(power, terms, scales, points, 0.0, targets, guess)
        for relative_sharpness, ridge in settings:
            watch()
            sharpness = relative_sharpness / (float(distances.mean()) or 1.0)
            kernel = np.exp(-sharpness * distances)
            regression = kernel_ridge.KernelRidge(alpha=ridge, kernel="precomputed")
            coefficients = regression.fit(kernel, targets, table.weights).dual_coef_
            members.append(replace(unfitted, sharpness=sharpness, coefficients=coefficients))
    return members
