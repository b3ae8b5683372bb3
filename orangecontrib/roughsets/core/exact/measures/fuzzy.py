"""The fuzzy-rough measure, for classes and for numbers."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ....stored import stored
from ...data.spread import deviation
from ...data.system import DecisionSystem
from ..relations.fuzzy.request import FuzzyRequest
from ..relations.sums import Request, RowMeans
from .measure import Measure


@stored("fuzzy dependency")
@dataclass(frozen=True, kw_only=True)
class FuzzyDependency(Measure, key="fuzzy"):
    """The mean over rows x of min over y of min(1, d(x, y) + S(x, y)) (Jensen and Shen, 2009).

    d is the distance in radii. S is how alike the decisions are: 1 or 0 for classes, and for
    numbers 1 less their difference in standard deviations, but at least 0.

    >>> from Orange.data import Table
    >>> from orangecontrib.roughsets import RoughReducer
    >>> RoughReducer(measure=FuzzyDependency(), max_attributes=2).find(Table("housing")).names
    ('LSTAT', 'NOX')
    """

    _takes_numbers: ClassVar[bool] = True
    _speed: ClassVar[float] = 0.12

    def _request(self, system: DecisionSystem) -> Request:
        numbers = system.numbers
        if numbers is not None:
            numbers = (numbers - numbers.min()) / (np.ptp(numbers) or 1)  # squares cannot overflow
            numbers = numbers / (deviation(numbers[:, None], system.weights)[0] or 1)
        return FuzzyRequest(any_foe=True, numbers=numbers)

    def _value(self, means: RowMeans, empty: RowMeans) -> np.ndarray:
        return 1 - means.outside
