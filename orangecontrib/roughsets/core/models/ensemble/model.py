"""The fitted ensemble."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ....stored import stored
from ...additive.model import Additive
from ...runtime.progress import Watch
from .inputs import EncodedRows, Inputs
from .stacking import Stacking

#: This many rows are predicted at once, which bounds the memory and the wait for a cancel.
ROWS_AT_ONCE = 2_048


class Member(Protocol):
    def predict(self, rows: EncodedRows) -> np.ndarray:
        """Return rows x the shares of the classes, or x the number as a standard score."""


@stored("additive member")
@dataclass(frozen=True, eq=False)
class AdditiveMember:
    attributes: np.ndarray
    model: Additive

    def predict(self, rows: EncodedRows) -> np.ndarray:
        return self.model.predict(rows.values[:, self.attributes])


@stored("ensemble")
@dataclass(frozen=True, eq=False)
class Ensemble:
    inputs: Inputs
    members: tuple[Member, ...]  #: a forest, or several networks, count as one here
    kinds: tuple[str, ...]  #: of each of these, in words
    stacking: Stacking
    reducts: tuple[tuple[int, ...], ...]  #: per single member, its attributes
    origin: float = 0.0  #: of the standard scores of a numeric decision
    unit: float = 1.0
    bounds: tuple[float, float] = (-np.inf, np.inf)  #: a number keeps the sign that it always had
    is_ordered: bool = False

    def predict(self, values: np.ndarray) -> np.ndarray:
        """Return rows x the shares of the classes, or x one number."""
        outputs = [np.empty((0, len(self.stacking.guess)))]
        for start in range(0, len(values), ROWS_AT_ONCE):
            rows = self.inputs.of(values[start : start + ROWS_AT_ONCE])
            outputs.append(self.stacking(each_prediction(self.members, rows)))
        return self.in_own_units(np.vstack(outputs))

    def in_own_units(self, outputs: np.ndarray) -> np.ndarray:
        return np.asarray(self.origin + self.unit * outputs).clip(*self.bounds)


def each_prediction(members: Sequence[Member], rows: EncodedRows) -> np.ndarray:
    """Return rows x members x outputs."""
    predictions = []
    for member in members:
        Watch()()
        predictions.append(member.predict(rows))
    return np.stack(predictions, axis=1)


def median_classes(shares: np.ndarray) -> np.ndarray:
    """Return answers for ordered classes. Unlike the likeliest one, the median keeps the order."""
    return np.asarray((shares.cumsum(axis=1) < 0.5).sum(axis=1))
