"""What each attribute tells about the decision by itself, against what shuffled rows tell."""

from typing import Any

import numpy as np
from scipy.sparse import csc_array

from .cases import Cases

SHUFFLES = 39


def evidence(cases: Cases, shuffles: int = SHUFFLES) -> tuple[np.ndarray, float]:
    """Return each attribute's evidence, and the level that chance passes in one table of twenty.

    Evidence is in standard deviations of chance: the greater of a test for a trend and a test for
    any difference between quarters or categories. One row stands for each unit.
    """
    cases = cases[np.unique(cases.units, return_index=True)[1]]
    n, m, decision = len(cases), cases.n_attributes, cases.decision
    y = (decision.vectors - decision.guess) * decision.weights[:, None]
    axes, lengths, _ = np.linalg.svd(y - y.mean(axis=0), full_matrices=False)
    y = (axes[:, lengths > 1e-9] * (n - 1) ** 0.5).astype(np.float32)
    cells, numeric = cases.cells[:, :m], cases.encoding.levels == 0
    trend = np.where(numeric, cells - cells.mean(axis=0), 0)
    trend /= np.maximum(np.linalg.norm(trend, axis=0), 1e-9)

    codes = np.where(
        numeric,
        sum(cells > cut for cut in np.quantile(cells, [0.25, 0.5, 0.75], axis=0)),
        cells + 1,
    ).astype(int)
    codes[:, cases.encoding.gappy] = np.where(cases.cells[:, m:], 4, codes[:, cases.encoding.gappy])
    offsets = np.r_[0, (codes.max(axis=0) + 1).cumsum()]
    members = csc_array(
        (np.ones(n * m, np.float32), (codes + offsets[:-1]).ravel(), np.arange(n + 1) * m),
        (offsets[-1], n),
    )
    sizes = members.sum(axis=1)
    freedom = np.add.reduceat(sizes > 0, offsets[:-1]) - 1

    def tested(y: np.ndarray) -> np.ndarray:
        between = np.add.reduceat(
            ((members @ y) ** 2).sum(axis=1) / np.maximum(sizes, 1), offsets[:-1]
        )
        along = ((trend.T @ y) ** 2).sum(axis=1)
        found = np.maximum(
            _deviations(between, freedom * y.shape[1]) - 0.3 * numeric,
            _deviations(along, y.shape[1]),
        )
        return np.where(freedom > 0, found, -9)

    random = np.random.default_rng(0)
    chance = [tested(random.permutation(y)).max() for _ in range(shuffles)]
    return tested(y), float(np.quantile(chance or [np.nan], 0.96))


def _deviations(chi_square: np.ndarray, freedom: Any) -> np.ndarray:
    """Wilson and Hilferty's normal approximation."""
    freedom = np.maximum(freedom, 1)
    spread = 2 / (9 * freedom)
    return np.asarray((np.cbrt(chi_square / freedom) - 1 + spread) / spread**0.5)
