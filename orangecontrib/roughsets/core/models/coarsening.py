"""Makes all values alike that lie in one of the user's ranges, for models that read numbers."""

from collections.abc import Collection

import numpy as np

from ..additive.granules import granules_of
from ..data.special_codes import SpecialCodes
from ..data.system import DecisionSystem
from ..exact.relations.granulation import Granulation

#: By attribute, its cuts and the one value that stands for each range.
Coarsening = dict[int, tuple[np.ndarray, np.ndarray]]


def coarsening_of(
    system: DecisionSystem, granulation: Granulation | None, attributes: Collection[int]
) -> Coarsening:
    """Return the ranges that a granulation gives these attributes."""
    if not attributes:
        return {}
    granules = granules_of(system, granulation)
    return {int(i): (granules.cuts[i], granules.centers[i]) for i in attributes}


def coarsened(values: np.ndarray, ranges: Coarsening, special: SpecialCodes) -> np.ndarray:
    """Special codes lie in no range, and stay as they are."""
    if not ranges:
        return values
    values = values.copy()
    for attribute, (cuts, centers) in ranges.items():
        cells = values[:, attribute]
        is_known = ~np.isnan(cells) & ~np.isin(cells, special.get(attribute, ()))
        cells[is_known] = centers[cuts.searchsorted(cells[is_known], "right")]
    return values
