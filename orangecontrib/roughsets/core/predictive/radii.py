"""The radii that soft neighbors learn, within which a column's values count as alike."""

import numpy as np

from ..data.system import DecisionSystem
from ..evaluation.splits import sample_of
from ..evaluation.units import units_of
from ..runtime.progress import Progress, Watch
from ..runtime.threads import Threads
from . import constants as c
from .soft.cases import Cases, affordable
from .soft.fit import Fit

#: A column whose weight has fallen to 0 gets a radius of a thousand deviations.
_LEAST_WEIGHT = 1e-3


def radii_in(sample: DecisionSystem, units: np.ndarray, threads: Threads) -> np.ndarray:
    """Return per column the difference at which a vote falls to 37%. Categories differ by 1."""
    n_columns = len(sample.names)
    cases = affordable(Cases.of(sample, units), n_columns)
    weights = Fit(cases, range(n_columns), threads).weights[:n_columns]
    unit = np.where(sample.levels > 0, 1, cases.encoding.unit)
    return np.asarray(unit / np.maximum(weights, _LEAST_WEIGHT))


def learned_radii(system: DecisionSystem, progress: Progress | None = None) -> np.ndarray:
    """Return each number's radius in its own units, and 0 for a category."""
    rows = sample_of(system, c.SMALL_TABLE, np.random.default_rng(0))
    threads = Threads(Watch(progress))
    with threads.turn():
        radii = radii_in(system.subset(rows), units_of(system)[rows], threads)
    return np.where(system.levels > 0, 0, radii)
