"""Lower and upper approximations of the classes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ....stored import stored
from ...data.special_codes import amounts
from ...data.system import DecisionSystem
from ...options import checks
from ...runtime.progress import Watch
from ..relations.granulation import NORM_POWERS, Granulation
from ..relations.space import fit_scaling, granulate, place
from ..relations.start import start_engine
from ..relations.sums import SHARE_SLACK

#: The curve counts neighbors 25 times, so it takes a sample. These are its most rows and cells.
_CURVE_ROWS = 3000
_CURVE_CELLS = 2_000_000
#: The pairs of rows that are sampled for the typical distance, near which the curve ends.
_CURVE_PAIRS = 200


@stored("regions")
@dataclass(frozen=True, eq=False)
class Regions:
    """Arrays have one entry per row of the table. Rows that take no part are in no region.

    dependency: the share of the rows that are in the positive region.
    positive: whether at least beta of a row's neighbors have its class.
    purity: the share of them that do; NaN for a row that takes no part.
    neighbors: how many neighbors it has, itself included; NaN likewise.
    """

    dependency: float
    positive: np.ndarray = field(repr=False)
    purity: np.ndarray = field(repr=False)
    neighbors: np.ndarray = field(repr=False)
    warnings: tuple[str, ...]
    _classes: tuple[str, ...] = field(repr=False)
    _decision: np.ndarray = field(repr=False)
    _possible: np.ndarray = field(repr=False)  #: rows x classes that have rows
    _class_ids: np.ndarray = field(repr=False)

    def lower(self, name: str) -> np.ndarray:
        """Return which rows certainly belong to the class."""
        return np.asarray(self.positive & (self._decision == class_number(name, self._classes)))

    def upper(self, name: str) -> np.ndarray:
        """Return which rows may belong to the class."""
        is_asked = self._class_ids == class_number(name, self._classes)
        return np.asarray(self._possible[:, is_asked].any(axis=1))


def class_number(name: str, classes: Sequence[str]) -> int:
    if name not in classes:
        raise ValueError(f"There is no class {name!r}. Choose from {checks.listing(classes)}.")
    return classes.index(name)


def regions(
    system: DecisionSystem,
    granulation: Granulation,
    columns: Sequence[int],
    beta: float,
    watch: Watch,
    *,
    n_rows: int,
    classes: Sequence[str],
) -> Regions:
    """Approximate the classes. `n_rows` and `classes` are those of the caller's table."""
    beta = checks.number("beta", beta, 0.5, 1)
    purity, neighbors = np.full((2, n_rows), np.nan)
    possible = np.zeros((n_rows, len(system.classes)), bool)

    done: list[int] = []

    def use(rows: np.ndarray, counts: np.ndarray) -> None:
        at = system.row_ids[rows]
        labels = system.labels[rows]
        total = counts.sum(axis=1)
        shares = counts / total[:, None]
        purity[at] = shares[np.arange(len(rows)), labels]
        neighbors[at] = total
        possible[at] = shares > 1 - beta + SHARE_SLACK
        possible[at, labels] = True
        done.append(len(rows))

    counting = Watch(lambda _: watch(sum(done) / len(system.labels)))
    start_engine(granulate(system, granulation, watch), counting).count(columns, use)
    positive = (purity >= beta - SHARE_SLACK) & bool(len(columns))
    decision = np.full(n_rows, -1)
    decision[system.row_ids] = system.class_ids[system.labels]
    return Regions(
        dependency=float(np.average(positive[system.row_ids], weights=system.weights)),
        positive=positive,
        purity=purity,
        neighbors=neighbors,
        warnings=(),
        _classes=tuple(classes),
        _decision=decision,
        _possible=possible,
        _class_ids=system.class_ids,
    )


@dataclass(frozen=True, eq=False)
class RadiusCurve:
    radii: np.ndarray
    positive: np.ndarray  #: the share of the rows in the positive region
    crowd: np.ndarray  #: the median size of a neighborhood, in rows of average weight
    n_rows: int
    is_sample: bool


def radius_curve(
    system: DecisionSystem, granulation: Granulation, beta: float, watch: Watch
) -> RadiusCurve:
    """Trace the approximation from radius 0 to where nearly all rows are neighbors."""
    scaling = fit_scaling(system, replace(granulation, radius=1.0, bins=None, cut_tolerance=0))
    n_rows, n_columns = system.values.shape
    size = min(n_rows, _CURVE_ROWS, max(_CURVE_PAIRS, _CURVE_CELLS // n_columns))
    rows = np.sort(np.random.default_rng(0).permutation(n_rows)[:size])
    values = system.values[rows]
    labels = system.labels[rows]
    weights = system.weights[rows]
    own_radius = np.isin(system.names, list(granulation.radii or ()))

    varied = (scaling.unit > 0) & ~own_radius
    measured = amounts(values, system.special_codes)
    differences = np.abs(measured[:_CURVE_PAIRS] - measured[::-1][:_CURVE_PAIRS])
    gaps = np.nan_to_num(differences[:, varied] / scaling.unit[varied])
    order = NORM_POWERS[granulation.metric]
    typical = np.linalg.norm(gaps, order, axis=1).mean() if varied.any() else 0
    # The radii lie closer together near 0, where the curve changes fastest.
    radii = np.linspace(0, 1, 25) ** 1.5 * (1.25 * typical or 1)

    positive, crowd = np.empty((2, len(radii)))
    for i, radius in enumerate(radii):
        scaled = replace(scaling, unit=np.where(own_radius, scaling.unit, scaling.unit * radius))
        space = place(scaled, values, labels, weights, len(system.classes))
        own, foes = start_engine(space, watch).own_and_foes(range(n_columns))
        positive[i] = np.average(own >= (beta - SHARE_SLACK) * (own + foes), weights=weights)
        crowd[i] = 1 + np.median(own + foes - weights) / weights.mean()
        watch((i + 1) / len(radii))
    return RadiusCurve(radii, positive, crowd, size, size < n_rows)
