"""A permutation test of all columns at once, by their greatest statistic (Westfall and Young)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ...additive.granules import Granules, granules_of
from ...data.system import DecisionSystem
from ...data.target import decision_in
from ...runtime.progress import Watch
from .designs import Design, contrasts_of, plain_design

#: With the observed table they make 100 and 20, so that a level of 2% or 5% is a whole count.
SHUFFLES, FEWEST_SHUFFLES = 99, 19
#: Rows times shuffles. Large tables get fewer shuffles, and there the normal law holds.
SHUFFLED_CELLS = 4_000_000
#: Taken off the z scores of a number's tests for a trend, for quarters and for all granules. Most
#: true effects are trends, and three equal tests would raise the bar for all of them.
TEST_HANDICAPS = (0.0, 0.3, 0.6)
#: Rows times shuffles times columns in one call of the kernel, some hundredths of a second.
_TASK = 200_000_000
#: The evidence of a column that cannot be tested, as it has one value.
_NONE = -9.0


@dataclass(frozen=True, eq=False)
class Evidence:
    """In z scores."""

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
        found = np.maximum(found, _z_scores(granules, codes, design, count, pause))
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
    return _z_scores(granules, codes, design, 0, pause)[:, 0]


def strongest(system: DecisionSystem, count: int, watch: Watch) -> list[int]:
    """Return up to `count` columns, in their order: those with the most evidence."""
    if len(system.names) <= count:
        return list(range(len(system.names)))
    granules = granules_of(system, pause=watch)
    design = plain_design(contrasts_of(decision_in(system)[0]), np.arange(len(system.values)))
    alone = evidence_alone(granules, granules.codes(system.values), design, watch)
    return sorted(np.argsort(-alone, kind="stable")[:count].tolist())


def range_counts(granules: Granules) -> np.ndarray:
    """Return each number's count of ranges, and 0 for a category."""
    return np.array([len(cuts) + 1 for cuts in granules.cuts], np.int64) * (granules.levels == 0)


def _shuffles_for(designs: Sequence[Design]) -> int:
    n_rows = max((len(design.rows) for design in designs), default=1)
    return int(np.clip(SHUFFLED_CELLS // n_rows, FEWEST_SHUFFLES, SHUFFLES))


def _z_scores(
    granules: Granules, codes: np.ndarray, design: Design, count: int, pause: Callable[[], object]
) -> np.ndarray:
    """Return columns x (1 + count): the greatest of the three tests, as it is and shuffled."""
    from .shuffling import chi_squares

    sizes = granules.sizes
    n_ranges = range_counts(granules)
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
            columns = codes[some].take(design.rows, axis=1), sizes[some], n_ranges[some]
            chi_squares(*columns, shuffles, damping, counts, sums, statistics[some], freedoms[some])

    freedoms = freedoms[..., None].astype(np.float32)
    expected = freedoms if design.is_free else _usual(statistics)
    is_tested = (freedoms > 1e-3) & (expected > 1e-3 * freedoms)
    z = _normal_scores(statistics / np.maximum(expected, 1e-9), np.maximum(freedoms, 1))
    handicaps = (n_ranges > 0)[:, None, None] * np.array(TEST_HANDICAPS, np.float32)[:, None]
    return np.asarray(np.where(is_tested, z - handicaps, _NONE).max(axis=1))


def _normal_scores(ratios: np.ndarray, freedoms: np.ndarray) -> np.ndarray:
    """Return the z scores of chi-squared statistics, given as ratios to their means.

    Wilson and Hilferty's cube root is too low from about 4.5 on, the more so with few degrees of
    freedom. There the root of the deviance takes over, so that strong columns are ranked fairly.
    """
    spread = 2 / (9 * freedoms)
    by_cube_root = (np.cbrt(ratios) - 1 + spread) / spread**0.5
    high = np.maximum(ratios, 1)
    by_deviance = np.sqrt(freedoms * (high - 1 - np.log(high)).clip(0))
    return np.where(ratios > 1, np.maximum(by_cube_root, by_deviance), by_cube_root)


def _usual(statistics: np.ndarray) -> np.ndarray:
    """Return the mean over the shuffles. The observed value counts as any of them does, which
    keeps the test exact, and the greatest twentieth is drawn in, so that it cannot hide itself."""
    ordered = np.sort(statistics, axis=2)
    highest = ordered[..., [-1 - max(ordered.shape[2] // 20, 1)]]
    return np.asarray(np.minimum(ordered, highest).mean(axis=2, keepdims=True))
