"""Which rows count as one case: those of a group, and copies."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..data.system import DecisionSystem

#: Where chance alone gives a row so many equals, one more tells a learner next to nothing.
_CROWDED = 30
_SLAB_CELLS = 1 << 20


def units_of(system: DecisionSystem) -> np.ndarray:
    """Return each row's unit, numbered from 0. Rows of a unit must not vouch for each other."""
    copies, n = _copies(system.values), len(system.labels)
    if system.groups is None:
        return copies
    links = coo_array((np.ones(n), (copies, n + system.groups)), (n + system.groups.max() + 1,) * 2)
    return np.unique(connected_components(links, directed=False)[1][copies], return_inverse=True)[1]


def _copies(values: np.ndarray) -> np.ndarray:
    """Number equal rows alike, unless there are so few possible rows that they meet by chance."""
    n, m = values.shape
    factors = np.random.default_rng(0).integers(2**63, size=m, dtype=np.uint64) * np.uint64(
        2
    ) + np.uint64(1)
    slabs = (
        np.nan_to_num(slab + 0.0, nan=-1e308)
        for slab in np.array_split(values, n * m // _SLAB_CELLS + 1)
    )
    bits = (np.ascontiguousarray(slab).view(np.uint64) for slab in slabs)
    digests = np.concatenate([(b ^ b >> np.uint64(32)) @ factors for b in bits])
    _, copies, sizes = np.unique(digests, return_inverse=True, return_counts=True)
    if len(sizes) < n:
        equals = float(n - 1)  # what a row would have if the columns were independent
        for x in values[:: n // 5000 + 1].T:
            equals *= ((np.unique(x, return_counts=True)[1] / len(x)) ** 2).sum()
        pairs, expected = (sizes * (sizes - 1.0)).sum() / 2, equals * n / 2
        if equals < _CROWDED and pairs > expected + 3 * expected**0.5:
            return copies
    return np.arange(n)
