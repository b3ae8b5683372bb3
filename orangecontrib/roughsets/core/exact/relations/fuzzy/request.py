"""What the fuzzy engine is asked for."""

from dataclasses import dataclass, field

import numpy as np

from ..sums import Request


@dataclass(frozen=True)
class FuzzyRequest(Request):
    """`outside` is to be the degree to which a row is outside the lower approximation."""

    #: A numeric decision, in standard deviations.
    numbers: np.ndarray | None = field(default=None, compare=False)
