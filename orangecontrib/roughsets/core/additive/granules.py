"""Each column's granules: the ranges of a number, or the values of a category."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...stored import stored
from ..data.special_codes import SpecialCodes, amounts
from ..data.system import DecisionSystem
from ..exact.relations.dominance import Dominance
from ..exact.relations.granulation import CUTS, Granulation
from ..exact.relations.space import fit_scaling
from ..runtime.lazy import lazy

#: Ranges grow with the root of the rows. With 32, rounding costs a quarter percent of a trend.
_FEWEST_RANGES, MOST_RANGES, _ROOTS_A_RANGE = 8, 32, 2.0
#: The most ranges of a set width. The far ends share the outer ones.
_MOST_SET_RANGES = 255
#: The cells that are sorted at once, between two chances to cancel.
_SLAB_CELLS = 1 << 23
#: A tile of this many rows stays in the processor's cache.
_TILE_ROWS = 256


@stored("granules", version=2)
@dataclass(frozen=True, eq=False)
class Granules:
    """A column's last granule holds its missing cells, and categories that were never seen.

    A number's granule g holds the values from `cuts[g - 1]` up to, but without, `cuts[g]`.
    After its ranges comes a granule for each of its special codes.
    """

    levels: np.ndarray  #: per column, its number of categories; 0 for a number
    cuts: tuple[np.ndarray, ...]  #: per column; none for a category
    centers: tuple[np.ndarray, ...]  #: per column, a middle value of each range
    special: tuple[tuple[float, ...], ...] = ()  #: per column, its special codes
    cycles: tuple[int, ...] = ()  #: the columns whose categories are neighbors, as hours are

    def __post_init__(self) -> None:
        if not self.special:
            object.__setattr__(self, "special", ((),) * len(self.levels))

    @classmethod
    def of(
        cls,
        values: np.ndarray,
        levels: np.ndarray,
        n_ranges: int | None = None,
        given: Mapping[int, np.ndarray] | None = None,
        pause: Callable[[], object] = lambda: None,
        special: SpecialCodes | None = None,
    ) -> "Granules":
        """Cut numbers by their quantiles, but for the columns whose cuts are `given`."""
        from .counting import find_cuts

        special = special or {}
        values = amounts(values, special)
        n_ranges = n_ranges or ranges_for(len(values))
        cuts = [np.empty(0)] * len(levels)
        centers = [np.empty(0)] * len(levels)
        numeric = np.flatnonzero(levels == 0)
        for slab in np.array_split(numeric, len(numeric) * len(values) // _SLAB_CELLS + 1):
            pause()
            ordered = np.ascontiguousarray(values[:, slab].T)
            ordered.sort()
            found = np.zeros((len(slab), 2 * n_ranges + 2))
            middles = np.zeros((len(slab), 2 * n_ranges + 3))
            counts = np.zeros(len(slab), np.int64)
            find_cuts(ordered, n_ranges, found, middles, counts)
            for i, column in enumerate(slab):
                cuts[column] = found[i, : counts[i]]
                centers[column] = middles[i, : counts[i] + 1]
        for column, own in (given or {}).items():
            cuts[column] = np.unique(np.asarray(own, float))
            centers[column] = _centers(values[:, column], cuts[column])
        codes = tuple(special.get(column, ()) for column in range(len(levels)))
        return cls(np.array(levels), tuple(cuts), tuple(centers), codes)

    def n_ordered(self, column: int) -> int:
        """Return how many of a column's granules are ranges or categories. They come first."""
        return int(self.levels[column]) or len(self.cuts[column]) + 1

    def has_neighbors(self, column: int) -> bool:
        """Tell whether granules that lie side by side are likely to act alike."""
        return not self.levels[column] or column in self.cycles

    @lazy
    def sizes(self) -> np.ndarray:
        """Per column, its number of granules."""
        n_ranges = np.array([len(cuts) + 1 for cuts in self.cuts], np.int64)
        n_codes = np.array([len(codes) for codes in self.special], np.int64)
        return np.asarray(np.where(self.levels > 0, self.levels, n_ranges) + n_codes + 1)

    def restrict(self, columns: Sequence[int]) -> "Granules":
        cuts = tuple(self.cuts[column] for column in columns)
        centers = tuple(self.centers[column] for column in columns)
        special = tuple(self.special[column] for column in columns)
        cycles = tuple(place for place, column in enumerate(columns) if column in self.cycles)
        return Granules(self.levels[list(columns)], cuts, centers, special, cycles)

    def codes(self, values: np.ndarray) -> np.ndarray:
        """Return columns x rows: the granule of each cell."""
        from .counting import place

        sizes = self.sizes
        padded = np.full((len(sizes), sizes[self.levels == 0].max(initial=0)), np.nan)
        for row, cuts in zip(padded, self.cuts, strict=True):
            row[: len(cuts)] = cuts
        kind = np.uint16 if sizes.max(initial=0) <= 2**16 else np.uint32
        codes = np.empty((len(sizes), len(values)), kind)
        cells = np.ascontiguousarray(values, float).view()
        cells.flags.writeable = False  # Orange's are read-only, and each kind is compiled anew
        place(cells, padded, self.levels.astype(np.int64), sizes, np.empty((2, _TILE_ROWS)), codes)
        for column, special in enumerate(self.special):
            for granule, code in enumerate(special, self.n_ordered(column)):
                codes[column, cells[:, column] == code] = granule
        return codes


def ranges_for(n_rows: int) -> int:
    return min(max(round(n_rows**0.5 / _ROOTS_A_RANGE), _FEWEST_RANGES), MOST_RANGES)


def _centers(x: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Return the middle value of each range. One without rows takes a value beside it."""
    ordered = np.sort(x[~np.isnan(x)])
    if not len(ordered):
        return np.zeros(len(cuts) + 1)
    bounds = np.r_[0, ordered.searchsorted(cuts), len(ordered)]
    middles = (bounds[:-1] + bounds[1:]) // 2
    return np.asarray(ordered[np.minimum(middles, len(ordered) - 1)])


def granules_of(
    system: DecisionSystem,
    granulation: Granulation | None = None,
    n_ranges: int | None = None,
    pause: Callable[[], object] = lambda: None,
) -> Granules:
    """Return the granules of a table: learned, but for what the user's granulation sets."""
    n_ranges = n_ranges or ranges_for(len(system.values))
    if granulation and granulation.learned and granulation.radius:  # it widens what is learned
        n_ranges = min(max(round(n_ranges / granulation.radius), 2), _MOST_SET_RANGES // 2)
    given = set_cuts(system, granulation)
    found = Granules.of(system.values, system.levels, n_ranges, given, pause, system.special_codes)
    cycles = (column for column, name in enumerate(system.names) if name in system.cycles)
    return replace(found, cycles=tuple(column for column in cycles if system.levels[column]))


def directions_of(system: DecisionSystem, granulation: Granulation | None) -> np.ndarray:
    """Return per column 1 if more is better, -1 if less is, and else 0."""
    if isinstance(granulation, Dominance):
        return granulation._among(set(system.names))._directions(system)
    return np.zeros(len(system.names), int)


def set_cuts(system: DecisionSystem, granulation: Granulation | None) -> dict[int, np.ndarray]:
    """Return the cuts that a granulation sets. A radius sets ranges that are twice as wide."""
    if granulation is None:
        return {}
    own_cuts = dict(granulation.cuts or {})
    radii = dict(granulation.radii or {})
    if not granulation.learned:
        radii = {name: radii.get(name, granulation.radius) for name in system.names}
    numeric = {system.names[column]: int(column) for column in np.flatnonzero(system.levels == 0)}
    found: dict[int, np.ndarray] = {}
    if granulation.bins or any(radii.values()):
        plain = Granulation(
            scale=granulation.scale, bins=granulation.bins, cut_tolerance=granulation.cut_tolerance
        )
        scaling = fit_scaling(system, plain)
        values = amounts(system.values, system.special_codes)
        for name, column in numeric.items():
            if granulation.bins == CUTS:
                found[column] = scaling.cuts[column]
            elif granulation.bins:
                shares = np.arange(1, int(granulation.bins)) / int(granulation.bins)
                found[column] = scaling.low[column] + shares * scaling.span[column]
            elif radii.get(name, 0) and scaling.scale[column]:
                width = 2 * radii[name] * scaling.scale[column]
                found[column] = _evenly(values[:, column], width)
    for name in numeric.keys() & own_cuts.keys():
        found[numeric[name]] = np.asarray(own_cuts[name], float)
    return found


def _evenly(x: np.ndarray, width: float) -> np.ndarray:
    """Return cuts that lie a width apart, with a range around the median."""
    half = _MOST_SET_RANGES // 2
    cuts = np.nanmedian(x) + width * (np.arange(-half, half) + 0.5)
    return np.asarray(cuts[(np.nanmin(x) < cuts) & (cuts <= np.nanmax(x))])
