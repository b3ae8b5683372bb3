"""Which class an audit speaks of, and how it writes values."""

import numpy as np
from Orange.data import Variable

from ....core.data.system import DecisionSystem
from ....core.data.target import decision_in
from ....results.legend import Legend, amount
from ..folds import Folds


def rarest_output(system: DecisionSystem) -> int:
    """Return the output whose rates are given: the rarest class, or the number."""
    return int(decision_in(system)[0].guess.argmin())


def outcome_name(folds: Folds, output: int) -> str:
    classes = folds.system.classes
    return Legend(folds.data.domain.class_var.name).outcome(classes, output if classes else None)


def spread_of(cells: np.ndarray) -> float:
    """Return the distance between the quartiles, or the whole range if those are equal."""
    least, low, high, greatest = np.nanquantile(cells, [0, 0.25, 0.75, 1])
    return float(high - low or greatest - least)


def written(variable: Variable, value: float, spread: float = 0) -> str:
    """A number gets two digits of the `spread` that it is compared within, or else all."""
    if variable.is_discrete or variable.is_time:
        return str(variable.str_val(value))
    return amount(value, spread) if spread else f"{value:.12g}"
