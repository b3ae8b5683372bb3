"""A table under a granulation, in the form that the counting engine reads."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ....stored import stored
from ...data.special_codes import SpecialCodes, amounts, code_numbers
from ...data.spread import central_width, deviation, robust_deviation
from ...data.system import DecisionSystem
from ...options.checks import listing
from ...runtime.lazy import lazy
from ...runtime.progress import Watch, part
from .cuts.heuristic import find_cuts
from .dominance import Dominance
from .granulation import CUTS, METRICS, Granulation

#: A gap in radii that no neighbors span. Categories, and a missing cell, lie this far apart.
APART = 2.0
#: Coordinates beyond this would lose the digits that the slack on the radius needs.
_PRECISE_UP_TO = 1e5
_SLAB_CELLS = 1 << 19
#: A column is squeezed if nine rows in ten span less of its scale. A bell curve has 3.3 and 0.5.
_SQUEEZED = {"std": 0.5, "range": 0.05}


@stored("scaling", version=2)
@dataclass(frozen=True, eq=False)
class Scaling:
    """What a granulation learns from training rows, and how it places any row."""

    granulation: Granulation
    levels: np.ndarray  #: per attribute, its number of categories; 0 for a numeric one
    low: np.ndarray
    span: np.ndarray
    scale: np.ndarray
    unit: np.ndarray  #: scale times radius; 0 where values must be equal or are binned
    cuts: dict[int, np.ndarray]  #: by column, where each range but the first starts
    directions: np.ndarray | None  #: under `Dominance`
    special: SpecialCodes

    def with_codes_apart(self, values: np.ndarray, unit: np.ndarray) -> np.ndarray:
        """Move each special code that is measured in a unit to where it has no neighbor but itself.

        An order compares every value, so there a code is a missing cell.
        """
        if self.directions is not None:
            return amounts(values, self.special)
        measured = {column: codes for column, codes in self.special.items() if unit[column]}
        moved = amounts(values, measured)
        for column, codes in measured.items():
            least = np.fmin.reduce(moved[:, column], initial=self.low[column])
            gap = self.span[column] + 2 * APART * unit[column]
            for place, code in enumerate(codes, 1):
                moved[values[:, column] == code, column] = least - place * gap
        return moved

    def categories(self, column: int, values: np.ndarray) -> np.ndarray:
        """Number the values of an attribute with no unit: equal numbers match. NaN stays."""
        if self.levels[column]:
            return values
        if column not in self.special:
            return self._ranges(column, values)
        codes = code_numbers(values, self.special[column])
        ranges = self._ranges(column, np.where(codes < 0, values, np.nan))
        return np.where(codes < 0, ranges, np.fmax.reduce(ranges, initial=-1) + 1 + codes)

    def _ranges(self, column: int, values: np.ndarray) -> np.ndarray:
        bins = self.granulation.bins
        if column in self.cuts:
            ranges = self.cuts[column].searchsorted(values, "right")
            values = np.where(np.isnan(values), np.nan, ranges)
        elif self.span[column] == 0:
            return values * 0
        elif isinstance(bins, int):
            position = bins * (values - self.low[column]) / self.span[column]
            values = np.clip(np.floor(position + 1e-9), 0, bins - 1)
        return np.where(np.isnan(values), np.nan, np.unique(values, return_inverse=True)[1])


@dataclass(frozen=True, eq=False)
class Space:
    """Attributes that split the rows into blocks are *exact*; the others measure distance."""

    exact: np.ndarray
    slot: np.ndarray  #: per exact attribute, its column in `codes`
    codes: np.ndarray  #: rows x exact attributes, padded to a multiple of 8
    sizes: np.ndarray  #: per column of `codes`, one more than its greatest code
    coords: np.ndarray  #: attributes x rows, in radii; NaN matches all. Empty if all are exact
    metric: int
    labels: np.ndarray
    weights: np.ndarray
    n_classes: int
    directions: np.ndarray | None = None  #: per attribute 1, -1 or 0, if the classes have an order
    consistency: float = 0.0

    def places(self) -> np.ndarray:
        """Return `coords`, also if all attributes are exact."""
        return self.coords if len(self.coords) else self.codes.T[: len(self.exact)].copy() * APART

    @lazy
    def largest_size(self) -> int:
        return int(self.sizes.max(initial=0))

    @lazy
    def unweighted(self) -> bool:
        return bool((self.weights == 1).all())


def fit_scaling(
    system: DecisionSystem, granulation: Granulation, watch: Watch | None = None
) -> Scaling:
    """Measure the training rows' spreads, and find their cuts."""
    if granulation.learned:
        raise TypeError("A learned granulation has no radii until it is resolved on training rows.")
    special = system.special_codes
    if special:
        system = replace(system, values=amounts(system.values, special), codes_by_name={})
    low, span, scale = np.zeros((3, len(system.names)))
    for columns in _slabs(np.flatnonzero(system.levels == 0), len(system.labels)):
        values = system.values[:, columns]
        least = np.nan_to_num(np.fmin.reduce(values, axis=0))
        width = np.nan_to_num(np.fmax.reduce(values, axis=0)) - least
        low[columns] = least
        span[columns] = width
        if granulation.scale in ("std", "robust"):
            shares = (values - least) / np.where(width > 0, width, 1)  # squares cannot overflow
            scale[columns] = width * deviation(shares, system.weights)
        else:
            scale[columns] = width if granulation.scale == "range" else width > 0
        if granulation.scale == "robust":
            robust = robust_deviation(values, system.weights)
            scale[columns] = np.where(robust > 0, robust, scale[columns])
    radius = np.full(len(scale), granulation.radius)
    if granulation.radii:
        radius[:] = [granulation.radii.get(name, granulation.radius) for name in system.names]
    unit = scale * (0 if granulation.bins else radius)
    cuts = {}
    if granulation.bins == CUTS:
        cuts = find_cuts(system, granulation.cut_tolerance, Watch(part(watch, 0, 0)))
    for column, points in own_cuts(system, granulation).items():
        cuts[column] = points
        unit[column] = 0
    directions = None
    if isinstance(granulation, Dominance):
        directions = granulation._directions(system)
    return Scaling(granulation, system.levels, low, span, scale, unit, cuts, directions, special)


def own_cuts(system: DecisionSystem, granulation: Granulation) -> dict[int, np.ndarray]:
    """Return the user's cuts by column. Those of columns that the table lacks are left out."""
    cuts = granulation.cuts or {}
    by_column = {i: np.array(cuts[name]) for i, name in enumerate(system.names) if name in cuts}
    categorical = [system.names[column] for column in by_column if system.levels[column]]
    if categorical:
        raise ValueError(
            f"{listing(categorical)} holds categories, which cannot be cut. Remove its cuts, or "
            "make it numeric in Decision Table."
        )
    return by_column


def squeezed(system: DecisionSystem, granulation: Granulation) -> np.ndarray:
    """Return the columns whose other rows a few far values make all alike.

    Left out are those with one value in half of the rows, which the robust scale would not mend.
    """
    n_rows = len(system.values)
    numeric = np.flatnonzero(system.levels == 0)
    limit = _SQUEEZED.get("range" if granulation.bins else granulation.scale)
    if limit is None or granulation.bins == CUTS or not len(numeric) or n_rows < 8:
        return numeric[:0]
    rows = np.random.default_rng(0).choice(n_rows, min(n_rows, 1000), replace=False)
    values = amounts(system.values[rows], system.special_codes)[:, numeric]
    scaling = fit_scaling(system, granulation)
    scale = scaling.span if granulation.bins else scaling.scale
    reach = scaling.span / int(granulation.bins) if granulation.bins else scaling.unit
    narrow = central_width(values, 0.05) < np.minimum(limit * scale, reach)[numeric]
    narrow &= ~np.isin(numeric, list(scaling.cuts))
    return np.asarray(numeric[narrow][central_width(values[:, narrow], 0.25) > 0])


def granulate(
    system: DecisionSystem, granulation: Granulation, watch: Watch | None = None
) -> Space:
    scaling = fit_scaling(system, granulation, watch)
    return place(scaling, system.values, system.labels, system.weights, len(system.classes))


def place(
    scaling: Scaling, values: np.ndarray, labels: np.ndarray, weights: np.ndarray, n_classes: int
) -> Space:
    """Encode rows with a scaling."""
    n_rows, n_columns = values.shape
    values = scaling.with_codes_apart(values, scaling.unit)
    wildcards = scaling.granulation.missing == "any"
    discrete = scaling.unit == 0
    exact = discrete & ~np.isnan(values).any(axis=0) if wildcards else discrete
    codes, sizes = _codes(scaling, values, np.flatnonzero(exact))
    coords = np.empty((0 if exact.all() else n_columns, n_rows))
    if len(coords):
        coords[exact] = codes[:, : len(sizes)].T * APART
        for column in np.flatnonzero(discrete & ~exact):
            coords[column] = scaling.categories(column, values[:, column]) * APART
        for columns in _slabs(np.flatnonzero(~discrete), n_rows):
            coords[columns] = _in_radii(values[:, columns], scaling.unit[columns], wildcards).T
    metric = list(METRICS).index(scaling.granulation.metric)
    slot = np.cumsum(exact) - 1
    return Space(
        exact=exact,
        slot=slot,
        codes=codes,
        sizes=sizes,
        coords=coords,
        metric=metric,
        labels=labels,
        weights=weights,
        n_classes=n_classes,
        directions=scaling.directions,
        consistency=getattr(scaling.granulation, "consistency", 0.0),
    )


def _slabs(columns: np.ndarray, n_rows: int) -> list[np.ndarray]:
    """Split the columns so that the copy of each part stays in the processor's cache."""
    step = max(8, _SLAB_CELLS // n_rows)
    return [columns[start : start + step] for start in range(0, len(columns), step)]


def _codes(
    scaling: Scaling, values: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return small integers for exact attributes. A missing cell takes the last one."""
    last = scaling.levels[columns].astype(np.float64)
    numeric = np.flatnonzero(last == 0)
    if len(numeric) or len(columns) < values.shape[1]:
        values = values[:, columns]
    for i in numeric:
        values[:, i] = scaling.categories(columns[i], values[:, i])
        last[i] = np.fmax.reduce(values[:, i], initial=-1) + 1
    padded = len(values), 8 * math.ceil(len(columns) / 8)
    codes = np.zeros(padded, np.uint8 if last.max(initial=0) < 256 else np.uint32)
    np.fmin(values, last, out=codes[:, : len(columns)], casting="unsafe")
    return codes, last.astype(np.int64) + 1


def _in_radii(values: np.ndarray, unit: np.ndarray, wildcards: bool) -> np.ndarray:
    with np.errstate(over="ignore"):
        coords = (values - np.fmin.reduce(values, axis=0)) / unit
    for i in np.flatnonzero(np.fmax.reduce(coords, axis=0) > _PRECISE_UP_TO):
        coords[:, i] = _closed_up(values[:, i], unit[i])
    if not wildcards:
        np.copyto(coords, -APART, where=np.isnan(coords))
    return coords


def _closed_up(values: np.ndarray, unit: float) -> np.ndarray:
    """Return coordinates with every gap that no neighbors span shrunk to `APART`."""
    distinct, index = np.unique(values, return_inverse=True)
    starts = np.r_[True, np.diff(distinct) > APART * unit]
    run = np.cumsum(starts) - 1
    inside = (distinct - distinct[starts][run]) / unit
    lengths = np.ceil(np.fmax.reduceat(inside, np.flatnonzero(starts))) + APART
    return (inside + (np.cumsum(lengths) - lengths)[run])[index]
