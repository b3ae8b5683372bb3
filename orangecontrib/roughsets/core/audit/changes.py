"""Which columns' effects, and which columns' values, differ between periods beyond chance.

Values are tested by `inference/shifts.py`. An effect has changed if the residuals of one model of
all rows differ between earlier and later rows by the column's bin, which is a score test.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..data.special_codes import amounts
from ..data.system import DecisionSystem
from ..data.target import decision_in
from ..inference.dependence import clusterings_of
from ..inference.quick_fits import quick_fit
from ..inference.shifts import (
    BinTest,
    bin_tests,
    bins_of,
    clustered_p_value,
    find_shifts,
    stability_by_chance,
    stability_index,
)
from ..runtime.progress import Watch
from .timeline import Timeline

#: The chance of naming any column of a table in which no effect has changed.
LEVEL = 0.05
#: With clusters as the cases, a changed effect needs only this multiple of its level, since that
#: second test is of few cases. At 1, 2 and 5 a planted change was missed in 8, 3 and 2 tables of
#: 400, and unrelated random walks raised an alarm in 0, 2 and 7 of 60.
CLUSTERED_SLACK = 2
#: A number's shift is told by its missing cells if their share moved this far, else by its median.
MISSING_CHANGE = 0.05
#: Of many classes, only the largest are looked at.
N_CLASSES = 8
#: The blocks of time that serve as clusters: six for each of six periods, so that enough degrees of
#: freedom are left inside the periods.
N_BLOCKS = 36
#: Each changed effect takes another fit.
MOST_EFFECTS = 12


@dataclass(frozen=True)
class EffectChange:
    """`before` and `after` are the deviations of the column's effect over the rows."""

    column: str
    since: int  #: the first step of the later side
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


class _Residuals(NamedTuple):
    """Per row, the derivatives of the log likelihood for one output."""

    output: int
    gradients: np.ndarray
    curvatures: np.ndarray


class Changes:
    """Finds the changes in a table along its timeline."""

    def __init__(self, system: DecisionSystem, timeline: Timeline, watch: Watch) -> None:
        self._system = system
        self._periods = timeline.compared.periods
        self._steps = timeline.steps.periods
        self._shown = timeline.shown.periods
        self._watch = watch
        self._bins = bins_of(system.values, system.levels, system.special_codes)
        self._clusterings = clusterings_of(system, n_blocks=N_BLOCKS)

    def stability(self) -> np.ndarray:
        """Return the shown periods x columns: the PSI against the first compared period."""
        indices = []
        for bins in self._bins:
            reference = bins.totals(self._periods)[0]
            indices.append([stability_index(reference, own) for own in bins.totals(self._shown)])
        return np.array(indices).reshape(-1, self._shown.max() + 1).T

    def stability_by_chance(self) -> np.ndarray:
        """Return, for each shown period, the bound for a column with the usual bins."""
        n_bins = float(np.median([len(np.unique(bins.codes)) for bins in self._bins] or 1))
        n_reference = int(np.count_nonzero(self._periods == 0))
        return stability_by_chance(n_reference, np.bincount(self._shown), n_bins)

    def changed_values(self) -> list[ValueChange]:
        """Blocks of time are no clusters here, since a block that differs is what is sought."""
        if not self._bins:  # the table has nothing but dates
            return []
        shifts = find_shifts(self._bins, self._steps, self._clusterings[:1], watch=self._watch)
        return [self._value_change(column, since) for column, since in shifts.items()]

    def _value_change(self, column: int, since: int) -> ValueChange:
        system = self._system
        name = system.names[column]
        values = system.values[:, column]
        is_later = self._steps >= since
        sides = ~is_later, is_later
        if system.levels[column]:
            categories = np.unique(values)
        else:
            categories = np.array([*system.special_codes.get(column, ()), np.nan])
        shares = np.array([_shares(values[side], categories) for side in sides])
        moved = abs(shares[1] - shares[0]).argmax()
        before, after = shares[:, moved]
        has_no_amounts = shares.sum(axis=1).max() > 1 - 1e-9  # as a category has not
        if has_no_amounts or abs(after - before) > MISSING_CHANGE:
            return ValueChange(name, since, before, after, categories[moved])
        known = amounts(values[:, None], {0: tuple(categories[:-1])})
        before, after = (float(np.nanmedian(known[side])) for side in sides)
        return ValueChange(name, since, before, after, None)

    def changed_effects(self) -> list[EffectChange]:
        """Take the surest change, let the model follow it, and look again.

        Otherwise a column that merely goes with the changed one would be named too.
        """
        found: dict[int, EffectChange] = {}
        while len(found) < MOST_EFFECTS:
            surest = self._surest_change(list(found))
            if surest is None:
                break
            column, residuals = surest
            tests = self._effect_tests(column, residuals, self._steps)
            dated = min(tests, key=lambda test: test.rank)
            found[column] = self._effect_change(column, residuals.output, dated.since)
        return list(found.values())

    def _surest_change(self, changed: list[int]) -> tuple[int, _Residuals] | None:
        outputs = self._residuals(changed)
        n_tests = 2 * len(self._bins) * max(self._periods.max(), 1) * len(outputs)
        level = LEVEL / n_tests
        candidates = [
            (test, column, residuals)
            for residuals in outputs
            for column in range(len(self._bins))
            if column not in changed
            for test in self._effect_tests(column, residuals, self._periods)
            if test.p_value < level
        ]
        for test, column, residuals in sorted(candidates, key=lambda candidate: candidate[0].rank):
            terms = self._effect_terms(test, column, residuals)
            p_value = clustered_p_value(test, terms, self._periods, self._clusterings)
            if p_value < CLUSTERED_SLACK * level:
                return column, residuals
        return None

    def _residuals(self, changed: list[int]) -> list[_Residuals]:
        """Fit all rows, and return what is left of each output that is looked at.

        The period is a column, so that a new level is no new effect. A changed column has its own
        points in each period. There are no pairs, since one with the period would hide a change.
        """
        system = self._system
        n_periods = self._periods.max() + 1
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
        gradients, curvatures = np.hsplit(decision.derivatives(scores).astype(float), 2)
        largest = np.argsort(-decision.guess[: scores.shape[1]], kind="stable")[:N_CLASSES]
        return [_Residuals(k, gradients[:, k], curvatures[:, k]) for k in largest.tolist()]

    def _sides(self, column: int, residuals: _Residuals, periods: np.ndarray) -> np.ndarray:
        """Return (gradient, variance) x borders x (earlier, later) x bins.

        The variance is the model's or the rows' own, whichever is greater.
        """
        summed = residuals.gradients, residuals.curvatures, residuals.gradients**2
        running = np.array([self._bins[column].totals(periods, x) for x in summed]).cumsum(axis=1)
        sides = np.stack([running[:, :-1], running[:, -1:] - running[:, :-1]], axis=2)
        return np.array([sides[0], np.maximum(sides[1], sides[2]).clip(1e-9)])

    def _effect_tests(
        self, column: int, residuals: _Residuals, periods: np.ndarray
    ) -> Iterator[BinTest]:
        self._watch()
        by_border = zip(*self._sides(column, residuals, periods), strict=True)
        for since, (gradients, variances) in enumerate(by_border, 1):
            earlier, later = gradients / variances
            precisions = 1 / (1 / variances).sum(axis=0)
            yield from bin_tests(later - earlier, precisions, self._bins[column], since)

    def _effect_terms(self, test: BinTest, column: int, residuals: _Residuals) -> np.ndarray:
        """Return what each row adds to the test's contrast."""
        variances = self._sides(column, residuals, self._periods)[1, test.since - 1]
        by_cell = np.array([[-1], [1]]) * test.contrast / variances
        sides = (self._periods >= test.since).astype(int)
        return np.asarray(residuals.gradients * by_cell[sides, self._bins[column].codes])

    def _effect_change(self, column: int, output: int, since: int) -> EffectChange:
        """Fit each side by itself, and compare the column's points over all rows."""
        system = self._system
        is_later = self._steps >= since
        effects = []
        for side in (~is_later, is_later):
            own = system.subset(np.flatnonzero(side))
            model, columns = quick_fit(own, self._watch, most_pairs=0)
            points = np.zeros(len(is_later))
            if column in columns:
                term = model.terms[columns.index(column)]
                cells = term.cells(model.granules.codes(system.values[:, columns]))
                points = term.points[cells, output]
            effects.append(points - points.mean())
        before, after = (float(effect.std()) for effect in effects)
        agreement = float((effects[0] * effects[1]).mean() / (before * after or 1))
        return EffectChange(system.names[column], since, before, after, agreement)


def _shares(values: np.ndarray, categories: np.ndarray) -> np.ndarray:
    """Return the share of the values in each of some categories, of which NaN may be one."""
    ordered = np.sort(values)
    counts = ordered.searchsorted(categories, "right") - ordered.searchsorted(categories)
    return np.asarray(counts / len(values))
