"""Which columns' effects, and which columns' values, differ between periods beyond chance.

Each column is cut into a few bins, and each border between periods parts the rows into earlier and
later ones. An effect has changed if the residuals of one model of all rows differ between the two
sides by bin (a score test). Values have changed if the later rows' share differs by bin.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtrc

from ..additive.granules import Granules
from ..data.system import DecisionSystem
from ..data.target import decision_in
from ..evaluation.chance import centered, renumbered
from ..evaluation.content import row_hashes
from ..evaluation.units import units_of
from ..runtime.progress import Watch
from .fits import quick_fit

#: Bounds on the chance of any false finding in a whole table: among its values, and its effects.
VALUES_LEVEL = 0.01
EFFECTS_LEVEL = 0.05
#: A changed effect must stand with clusters as the cases at so many times its level, since that
#: second test is of few cases. At 1, 2 and 5 a planted change was missed in 8, 3 and 2 tables of
#: 400, and unrelated random walks raised an alarm in 0, 2 and 7 of 60.
CLUSTERED_SLACK = 2
#: In log odds, or deviations of a numeric decision. On very many rows less is sure, but no news.
LEAST_CHANGE = 0.1
#: A number's shift is told by its missing cells if their share moved so much, else by its median.
MISSING_CHANGE = 0.05
#: Few, so that each bin of each period has rows of a rare class.
N_RANGES = 5
#: So many of a column's commonest categories get a bin each, and the others share one.
N_CATEGORIES = 12
#: Of many classes, so many of the largest are looked at.
N_CLASSES = 8
#: Rows that follow each other are alike, so a finding must also stand with blocks as the cases.
BLOCKS_A_PERIOD = 6
#: Fewer clusters say nothing about how much they vary.
FEWEST_CLUSTERS = 10
#: Each changed effect takes another fit.
MOST_EFFECTS = 12


@dataclass(frozen=True)
class EffectChange:
    """`before` and `after` are the deviations of the column's effect over the rows."""

    column: str
    since: int  #: the first period of the later side
    before: float
    after: float
    agreement: float  #: the correlation of the two effects


@dataclass(frozen=True)
class ValueChange:
    """A number's median before and after, or the share of the category that moved the most.

    category: its code, or NaN for the missing cells. None means that the figures are medians.
    """

    column: str
    since: int
    before: float
    after: float
    category: float | None


class _Bins(NamedTuple):
    codes: np.ndarray  #: per row
    positions: np.ndarray  #: per bin, its place along a trend; NaN if it has none


class _Test(NamedTuple):
    chance: float
    statistic: float  #: chi-squared
    freedom: int
    contrast: np.ndarray  #: per bin, how much its difference counts in the statistic


class _Finding(NamedTuple):
    test: _Test
    column: int
    since: int
    output: int = 0


class Periods:
    """A table whose rows have periods, numbered from 0.

    Each column gets two tests at each border, and a level is shared among all, as Bonferroni's.
    """

    def __init__(self, system: DecisionSystem, periods: np.ndarray, watch: Watch) -> None:
        self._system = system
        self._periods = periods
        self._watch = watch
        self._borders = range(1, periods.max() + 1)
        granules = Granules.of(system.values, system.levels, N_RANGES)
        columns = zip(granules.codes(system.values), granules.sizes, system.levels, strict=True)
        self._bins = [_binned(codes, size, bool(level)) for codes, size, level in columns]
        clusterings = [units_of(system)]
        if system.times is not None:
            places = np.lexsort((row_hashes(system), system.times, periods)).argsort()
            n_blocks = BLOCKS_A_PERIOD * max(periods.max() + 1, 4)
            clusterings.append(renumbered(places * n_blocks // len(places)))
        self._clusterings = [c for c in clusterings if c.max() + 1 >= FEWEST_CLUSTERS]

    def changed_values(self) -> list[ValueChange]:
        level = VALUES_LEVEL / (2 * len(self._bins) * len(self._borders))
        standing = []
        for column, bins in enumerate(self._bins):
            self._watch()
            for finding, parts in self._value_findings(column, bins, level):
                if self._stands(finding, parts, level):
                    standing.append(finding)
        best: dict[int, _Finding] = {}
        for finding in sorted(standing, key=_by_strength):
            best.setdefault(finding.column, finding)
        return [self._value_change(finding) for finding in best.values()]

    def _value_findings(
        self, column: int, bins: _Bins, level: float
    ) -> Iterator[tuple[_Finding, np.ndarray]]:
        counts = self._by_period(bins, None)
        for since in self._borders:
            share = counts[since:].sum() / counts.sum()
            variances = counts.sum(axis=0) * share * (1 - share)
            surplus = counts[since:].sum(axis=0) - share * counts.sum(axis=0)
            differences = surplus / variances.clip(1e-9)
            for test in _tests(differences, variances, bins.positions):
                if test.chance < level:
                    by_bin = test.contrast / variances.clip(1e-9)
                    parts = ((self._periods >= since) - share) * by_bin[bins.codes]
                    yield _Finding(test, column, since), parts

    def _value_change(self, finding: _Finding) -> ValueChange:
        name = self._system.names[finding.column]
        values = self._system.values[:, finding.column]
        is_later = self._periods >= finding.since
        earlier = values[~is_later]
        later = values[is_later]
        if self._system.levels[finding.column]:
            categories, codes = np.unique(values, return_inverse=True)
            before = np.bincount(codes, ~is_later) / len(earlier)
            after = np.bincount(codes, is_later) / len(later)
            moved = abs(after - before).argmax()
            return ValueChange(name, finding.since, before[moved], after[moved], categories[moved])
        missing = [float(np.isnan(side).mean()) for side in (earlier, later)]
        if abs(missing[1] - missing[0]) > MISSING_CHANGE or max(missing) == 1:
            return ValueChange(name, finding.since, missing[0], missing[1], np.nan)
        medians = [float(np.nanmedian(side)) for side in (earlier, later)]
        return ValueChange(name, finding.since, medians[0], medians[1], None)

    def changed_effects(self) -> list[EffectChange]:
        """Take the surest change, let the model follow it, and look again.

        Otherwise a column that merely goes with the changed one would be named too.
        """
        found: dict[int, EffectChange] = {}
        while len(found) < MOST_EFFECTS:
            slopes = self._slopes(list(found))
            outputs = self._outputs(slopes.shape[2])
            level = EFFECTS_LEVEL / (2 * len(self._bins) * len(self._borders) * len(outputs))
            findings = [
                finding
                for output in outputs
                for column in range(len(self._bins))
                if column not in found
                for finding in self._effect_findings(column, output, slopes)
                if finding.test.chance < level
            ]
            for finding in sorted(findings, key=_by_strength):
                parts = self._effect_parts(finding, slopes)
                if self._stands(finding, parts, CLUSTERED_SLACK * level):
                    found[finding.column] = self._effect_change(finding)
                    break
            else:
                break
        return list(found.values())

    def _outputs(self, n_outputs: int) -> list[int]:
        if n_outputs == 1:
            return [0]
        return np.argsort(-self._system.class_weights, kind="stable")[:N_CLASSES].tolist()

    def _slopes(self, changed: list[int]) -> np.ndarray:
        """Fit all rows, and return rows x (gradients, curvatures) x outputs.

        The period is a column, so that a new level is no new effect. A changed column has its own
        points in each period. There are no pairs, since one with the period would hide a change.
        """
        system = self._system
        n_periods = len(self._borders) + 1
        apart = [
            np.where(self._periods == period, system.values[:, column], np.nan)
            for column in changed
            for period in range(n_periods)
        ]
        values = np.column_stack([system.values, self._periods, *apart])
        levels = np.r_[system.levels, n_periods, system.levels[changed].repeat(n_periods)]
        names = (*system.names, "period", *map(str, range(len(apart))))
        wider = replace(system, values=values, levels=levels, names=names)
        model, columns = quick_fit(wider, self._watch, most_pairs=0)
        decision, origin, unit = decision_in(system)
        scores = (model.scores(values[:, columns]) - origin) / unit
        return decision.slopes(scores).astype(float).reshape(len(scores), 2, -1)

    def _sides(self, column: int, output: int, slopes: np.ndarray) -> np.ndarray:
        """Return (gradient, variance) x borders x (earlier, later) x bins.

        The variance is the model's or the rows' own, whichever is greater.
        """
        gradients, curvatures = slopes[:, :, output].T
        bins = self._bins[column]
        sums = np.array([self._by_period(bins, x) for x in (gradients, curvatures, gradients**2)])
        running = sums.cumsum(axis=1)
        sides = np.stack([running[:, :-1], running[:, -1:] - running[:, :-1]], axis=2)
        return np.array([sides[0], np.maximum(sides[1], sides[2]).clip(1e-9)])

    def _effect_findings(self, column: int, output: int, slopes: np.ndarray) -> Iterator[_Finding]:
        self._watch()
        gradients, variances = self._sides(column, output, slopes)
        for since in self._borders:
            earlier, later = gradients[since - 1] / variances[since - 1]
            precisions = 1 / (1 / variances[since - 1]).sum(axis=0)
            for test in _tests(later - earlier, precisions, self._bins[column].positions):
                yield _Finding(test, column, since, output)

    def _effect_parts(self, finding: _Finding, slopes: np.ndarray) -> np.ndarray:
        variances = self._sides(finding.column, finding.output, slopes)[1, finding.since - 1]
        by_cell = np.array([[-1], [1]]) * finding.test.contrast / variances
        sides = (self._periods >= finding.since).astype(int)
        codes = self._bins[finding.column].codes
        return np.asarray(slopes[:, 0, finding.output] * by_cell[sides, codes])

    def _effect_change(self, finding: _Finding) -> EffectChange:
        """Fit each side by itself, and compare the column's points over all rows."""
        system = self._system
        is_later = self._periods >= finding.since
        effects = []
        for side in (~is_later, is_later):
            own = system.subset(np.flatnonzero(side))
            model, columns = quick_fit(own, self._watch, most_pairs=0)
            points = np.zeros(len(is_later))
            if finding.column in columns:
                term = model.terms[columns.index(finding.column)]
                cells = term.cells(model.granules.codes(system.values[:, columns]))
                points = term.points[cells, finding.output]
            effects.append(points - points.mean())
        before, after = (float(effect.std()) for effect in effects)
        agreement = float((effects[0] * effects[1]).mean() / (before * after or 1))
        return EffectChange(system.names[finding.column], finding.since, before, after, agreement)

    def _by_period(self, bins: _Bins, values: np.ndarray | None) -> np.ndarray:
        """Return periods x bins: the sums of the values, or the counts of the rows."""
        shape = len(self._borders) + 1, len(bins.positions)
        cells = self._periods * shape[1] + bins.codes
        return np.bincount(cells, values, shape[0] * shape[1]).reshape(shape)

    def _stands(self, finding: _Finding, parts: np.ndarray, level: float) -> bool:
        """Tell whether a finding stands with units, and with blocks of time, as the cases.

        `parts` are what each row adds to it. They are summed by clusters, and the greater variance
        of those sums is the design effect by which the statistic shrinks.
        """
        parts = centered(parts[:, None], self._periods, np.ones(len(parts)))[:, 0]
        for clusters in self._clusterings:
            sums = np.bincount(clusters, parts)
            freedom = len(sums) - len(self._borders) - 1
            design_effect = (sums @ sums / (parts @ parts or 1)) * len(sums) / freedom
            ratio = finding.test.statistic / finding.test.freedom / max(design_effect, 1e-9)
            if fdtrc(finding.test.freedom, freedom, ratio) >= level:
                return False
        return True


def _by_strength(finding: _Finding) -> tuple[float, float]:
    return finding.test.chance, -finding.test.statistic


def _binned(codes: np.ndarray, size: int, is_category: bool) -> _Bins:
    if not is_category:
        counts = np.bincount(codes, minlength=size)
        positions = counts.cumsum() - counts / 2
        positions[-1] = np.nan  # the missing cells
        return _Bins(codes.astype(np.intp), positions)
    places = np.argsort(-np.bincount(codes, minlength=size), kind="stable").argsort()
    binned = places.clip(max=N_CATEGORIES)[codes]
    return _Bins(binned, np.full(binned.max() + 1, np.nan))


def _tests(
    differences: np.ndarray, precisions: np.ndarray, positions: np.ndarray
) -> Iterator[_Test]:
    """Yield tests of whether the bins differ at all, and of whether they do along a trend."""
    precisions = np.where(precisions > 1e-6, precisions, 0)
    if np.count_nonzero(precisions) < 2:
        return
    deviations = differences - np.average(differences, weights=precisions)
    shapes = [(deviations, int(np.count_nonzero(precisions)) - 1)]
    along = np.where(np.isnan(positions), 0, precisions)
    if np.count_nonzero(along) > 2:
        trend = np.nan_to_num(positions - np.average(np.nan_to_num(positions), weights=along))
        shapes.append((trend, 1))
    for shape, freedom in shapes:
        contrast = precisions * shape
        statistic = float((contrast @ differences) ** 2 / (contrast @ shape or 1))
        if statistic >= LEAST_CHANGE**2 * precisions.sum():
            yield _Test(float(chdtrc(freedom, statistic)), statistic, freedom, contrast)
