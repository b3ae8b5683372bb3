"""What every measure has. A measure's value is 0 for no attributes, and 1 at best."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from ...data.system import DecisionSystem
from ...options.settings import Checked
from ..relations.sums import Request, RowMeans

#: The measures by the keys that recipes, saved widgets and the command line use.
MEASURES: dict[str, type["Measure"]] = {}


class Measure(Checked, ABC):
    """A subclass is a frozen dataclass of settings, and gives its `key`."""

    _key: ClassVar[str]
    #: Values closer than this are equal.
    _slack: ClassVar[float] = 1e-9
    #: Whether splitting blocks never lowers the value.
    _monotone_on_blocks: ClassVar[bool] = False
    _takes_numbers: ClassVar[bool] = False
    #: How fast it is on large numeric tables, beside the default.
    _speed: ClassVar[float] = 1.0

    def __init_subclass__(cls, key: str = "") -> None:
        if key:
            cls._key = key
            MEASURES[key] = cls

    @abstractmethod
    def _value(self, means: RowMeans, empty: RowMeans) -> Any:
        """Return the value from the means under a set of attributes, and under the empty one."""

    def _slack_in(self, system: DecisionSystem) -> float:
        return self._slack

    def _request(self, system: DecisionSystem) -> Request:
        return Request()

    def _paid(self, system: DecisionSystem, labels: np.ndarray, shares: np.ndarray) -> Any:
        """Return what rows cost when decided by `shares`; None if mistakes have no price."""
        return None
