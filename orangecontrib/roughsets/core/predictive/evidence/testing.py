"""A permutation test of all columns at once, by their greatest statistic (Westfall and Young)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ...additive.granules import Granules
from ..constants import FEWEST_SHUFFLES, SHUFFLED_CELLS, SHUFFLES, TEST_HANDICAPS
from .chance import Design

#: Rows times shuffles times columns in one call of the kernel, some hundredths of a second.
_TASK = 200_000_000
#: The evidence of a column that cannot be tested, as it has one value.
_NONE = -9.0
#: In the decision's deviations, a difference between predictions that is only rounding.
_ROUNDING = 1e-5


@dataclass(frozen=True, eq=False)
class Evidence:
    """In standard deviations of chance."""

    alone: np.ndarray  #: per column
    chance: float  #: what the best of the columns reaches by luck, at the level that was asked for
    rare_chance: float  #: the same at half that level

    @property
    def tells(self) -> np.ndarray:
        return self.alone > self.chance

    @property
    def proves(self) -> np.ndarray:
        """Per column, whether it alone shows that the table predicts. That claim needs more."""
        return self.alone > self.rare_chance


def evidence_of(
    granules: Granules,
    codes: np.ndarray,
    designs: Sequence[Design],
    level: float,
    pause: Callable[[], object],
) -> Evidence:
    """Test each column. In a share `level` of the tables of pure noise, one of them passes."""
    count = _shuffles_for(designs)
    found = np.full((len(codes), count + 1), _NONE)
    for design in designs:
        found = np.maximum(found, _deviations(granules, codes, design, count, pause))
    by_luck = np.sort(found[:, 1:].max(axis=0))
    chances = [_critical(by_luck, own, len(codes)) for own in (level, level / 2)]
    return Evidence(found[:, 0], *chances)


def _critical(by_luck: np.ndarray, level: float, n_columns: int) -> float:
    """Return what the best column must pass, from its sorted values in the shuffles."""
    # The observed table is one more among the shuffles, so this many of them may lie above it.
    above = int(level * (len(by_luck) + 1) + 1e-9) - 1
    critical = by_luck[-1 - max(above, 0)]
    if above < 0:  # too few shuffles for this level, so the normal law sets it
        critical = max(critical, -ndtri(level / n_columns))
    return float(critical) + 1e-4  # a tie with a shuffle proves nothing


def evidence_alone(
    granules: Granules, codes: np.ndarray, design: Design, pause: Callable[[], object]
) -> np.ndarray:
    """Return each column's evidence in plain rows, to rank by."""
    return _deviations(granules, codes, design, 0, pause)[:, 0]


def agreement(said: np.ndarray, designs: Sequence[Design]) -> float:
    """Return how far the best of some predictions agrees with the decision, in deviations.

    said: rows x predictions x contrasts, with a mean of 0, and 0 for rows that were not predicted.
    """
    best = 0.0
    count = _shuffles_for(designs)
    for design in designs:
        if design.contrasts.shape[1] != said.shape[2]:
            continue
        orders = design.orders(count)
        own = said[design.rows]
        if design.members is None:
            own = _within(own, design.bounds)
        products = [own[..., k].T @ column[orders] for k, column in enumerate(design.contrasts.T)]
        sums = np.sum(products, axis=0)  # predictions x (1 + shuffles)
        leads = sums[:, 0] - sums.mean(axis=1)
        # Counting the observed sum keeps a few groups, which have few shuffles, from passing.
        spread = sums[:, 1:].std(axis=1) if design.members is None else sums.std(axis=1)
        spread = np.maximum(spread, 1e-3 * abs(leads) + 1e-30)
        best = max(best, float((leads / spread).max()))
    return best


def _within(said: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Return how predictions differ inside each stretch of rows, and 0 for rows without one.

    Which rows were held out can depend on their class, so a common level would seem to predict.
    """
    is_said = said != 0
    counts = np.add.reduceat(is_said, bounds[:-1], dtype=np.float32)
    means = np.add.reduceat(said, bounds[:-1], dtype=float) / np.maximum(counts, 1)
    differences = said - np.repeat(means.astype(np.float32), np.diff(bounds), axis=0)
    return np.where(is_said & (abs(differences) > _ROUNDING), differences, 0)


def _shuffles_for(designs: Sequence[Design]) -> int:
    n_rows = max((len(design.rows) for design in designs), default=1)
    return int(np.clip(SHUFFLED_CELLS // n_rows, FEWEST_SHUFFLES, SHUFFLES))


def _deviations(
    granules: Granules, codes: np.ndarray, design: Design, count: int, pause: Callable[[], object]
) -> np.ndarray:
    """Return columns x (1 + count): the greatest of the three tests, as it is and shuffled."""
    from .shuffling import chi_squares

    sizes = granules.sizes
    is_number = granules.levels == 0
    orders = design.orders(count)
    statistics = np.zeros((len(codes), 3, count + 1), np.float32)
    freedoms = np.zeros((len(codes), 3))
    counts = np.empty(sizes.max() + 6)
    sums = np.empty((len(counts), count + 1), np.float32)
    step = max(_TASK // orders.size, 1)
    for contrast in design.contrasts.T:
        shuffles = np.ascontiguousarray(contrast)[orders]
        if design.members is not None:  # groups differ in size
            shuffles -= shuffles.mean(axis=0)
        # Under a rare class, one row would otherwise make its granule look telling.
        excess_kurtosis = max(float(np.mean(contrast**4)) - 3, 0)
        damping = excess_kurtosis / 4
        for start in range(0, len(codes), step):
            pause()
            some = slice(start, start + step)
            columns = codes[some].take(design.rows, axis=1), sizes[some], is_number[some]
            chi_squares(*columns, shuffles, damping, counts, sums, statistics[some], freedoms[some])

    freedoms = freedoms[..., None].astype(np.float32)
    expected = freedoms if design.is_free else _usual(statistics)
    is_tested = (freedoms > 1e-3) & (expected > 1e-3 * freedoms)
    # Wilson and Hilferty's normal approximation.
    spread = 2 / (9 * np.maximum(freedoms, 1))
    deviations = (np.cbrt(statistics / np.maximum(expected, 1e-9)) - 1 + spread) / spread**0.5
    handicaps = is_number[:, None, None] * np.array(TEST_HANDICAPS, np.float32)[:, None]
    return np.asarray(np.where(is_tested, deviations - handicaps, _NONE).max(axis=1))


def _usual(statistics: np.ndarray) -> np.ndarray:
    """Return the mean over the shuffles. The observed value counts as any of them does, which
    keeps the test exact, and the greatest twentieth is drawn in, so that it cannot hide itself."""
    ordered = np.sort(statistics, axis=2)
    highest = ordered[..., [-1 - max(ordered.shape[2] // 20, 1)]]
    return np.asarray(np.minimum(ordered, highest).mean(axis=2, keepdims=True))
