"""Each column's granules and radius, in the user's units."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from Orange.data import Table, Variable

from ...core.additive.granules import granules_of
from ...core.data.system import DecisionSystem, dense
from ...core.exact.relations.granulation import Granulation
from ...core.exact.relations.space import fit_scaling
from ...results.wording import counted
from ..legend import threshold

DAY = 86_400  #: seconds, the unit of Orange's dates
ALL_ALIKE = "all its values"
_MOST_CLASSES = 6
_MOST_CATEGORIES = 40


class GranuleRows(NamedTuple):
    """How many rows of each class lie in each granule of a column."""

    name: str
    classes: list[str]
    counts: np.ndarray  #: granules x classes
    #: Words by their place. Granule g lies at g, so a cut lies halfway between two.
    labels: dict[float, str]


class ColumnGranules:
    """The ranges are those that Prediction starts from; the radii are the exact measures'.

    data: the table with the classes to show. `system` may have a numeric decision in their place.
    exact: the granulation with its learned radii filled in.
    """

    HEADER = ("Column", "Granules", "Alike within")

    def __init__(
        self, data: Table, system: DecisionSystem, granulation: Granulation, exact: Granulation
    ) -> None:
        self._data = data
        self._system = system
        self._granulation = granulation
        self.granules = granules_of(system, granulation)
        if exact.bins:  # only the radii are wanted, and finding cuts takes time
            exact = replace(exact, bins=None, cut_tolerance=0)
        self._scaling = fit_scaling(system, exact)
        self.rows = [self._row(column) for column in range(len(system.names))]

    def _row(self, column: int) -> tuple[str, str, str]:
        name = self._system.names[column]
        granulation = self._granulation
        levels = self._system.levels[column]
        if levels:
            return name, counted(levels, "value"), "same value"
        ranges = counted(len(self.granules.cuts[column]) + 1, "range")
        if name in (granulation.cuts or {}):
            return name, ranges, "same range (yours)"
        if name in (granulation.radii or {}):
            return name, ranges, f"{self._radius(column)} (yours)"
        return name, ranges, "same range" if granulation.bins else self._radius(column)

    def _radius(self, column: int) -> str:
        radius = self._scaling.unit[column]
        if radius == 0:
            return "same value"
        if radius >= self._scaling.span[column]:
            return ALL_ALIKE
        if self._data.domain.attributes[column].is_time:
            return f"± {_rounded(radius / DAY, 2)} days"
        return f"± {_rounded(radius, 2)}"

    def rows_in(self, column: int) -> GranuleRows:
        variable = self._data.domain.attributes[column]
        granules = self.granules.restrict([column])
        (codes,) = granules.codes(self._system.values[:, [column]])
        labels = dense(self._data.Y).ravel()[self._system.row_ids].astype(int)
        classes = list(self._data.domain.class_var.values)
        counts = np.zeros((granules.sizes[0], len(classes)))
        np.add.at(counts, (codes, labels), 1)
        classes, by_class = _commonest(classes, counts.T, _MOST_CLASSES)
        known, missing = by_class.T[:-1], by_class.T[-1]

        if variable.is_discrete:
            names, known = _commonest(variable.values or ["?"], known, _MOST_CATEGORIES)
            words = {float(place): name for place, name in enumerate(names)}
        else:
            cuts = enumerate(granules.cuts[0])
            words = {place + 0.5: _cut(variable, cut) for place, cut in cuts}
        if missing.any():
            words[len(known)] = "missing"
            known = np.vstack([known, missing])
        return GranuleRows(variable.name, classes, known, words)


def _commonest(names: Sequence[str], counts: np.ndarray, most: int) -> tuple[list[str], np.ndarray]:
    """Return the names with their rows of counts, the rarest merged if there are too many."""
    if len(names) <= most:
        return list(names), counts
    order = np.argsort(-counts.sum(axis=1), kind="stable")
    common, rare = order[: most - 1], order[most - 1 :]
    merged = np.vstack([counts[common], counts[rare].sum(axis=0)])
    return [*(names[i] for i in common), "others"], merged


def _rounded(value: float, digits: int) -> str:
    return f"{float(f'{value:.{digits}g}'):,.12g}"


def _cut(variable: Variable, cut: float) -> str:
    return threshold(variable, round(cut)) if variable.is_time else _rounded(cut, 4)


def cuts_text(variable: Variable, cuts: Sequence[float]) -> str:
    return "; ".join(threshold(variable, cut) for cut in cuts)


def parse_cuts(variable: Variable, text: str) -> list[float]:
    """Return the cuts that a user typed. "1,500" is refused, since it could be one cut or two."""
    reader = variable.copy()  # reading a date changes how its variable prints
    parts = filter(None, map(str.strip, re.split(r";|,\s", text)))
    try:
        cuts = [float(reader.to_val(part)) for part in parts]
    except ValueError:
        cuts = [np.nan]
    if not np.isfinite(cuts).all():
        example = "2024-01-31; 2024-07-01" if variable.is_time else "18; 65.5; 1500"
        raise ValueError(
            f"These cuts of '{variable.name}' cannot be read. Write them as {example}."
        )
    return sorted(set(cuts))
