"""A table in the form that Prediction searches. Its rows and columns are put in an order that
depends only on their content, so that the answer does not depend on the order they came in."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from ..additive.backfitting import Backfitting
from ..additive.granules import MOST_RANGES, directions_of, granules_of, set_cuts
from ..data.several import SeveralDecisions
from ..data.system import DecisionSystem
from ..data.target import Decision, decision_in
from ..evaluation.content import content_order
from ..evaluation.splits import Split, holdouts
from ..evaluation.units import units_of
from ..exact.relations.granulation import CUTS, Granulation
from ..inference.dependence import effective_weights, time_clusters
from ..inference.screening.designs import Design, contrasts_of, designs_of, plain_design
from ..inference.screening.permutation import Evidence, evidence_alone, evidence_of
from ..runtime.lazy import lazy
from ..runtime.threads import Threads
from . import constants as c
from .search_decision import evenly_weighed, winsorized, with_fewer_classes
from .settings import PredictionSettings
from .soft.cases import tamed

#: The time of soft neighbors grows with the square of all rows, copies too.
SMALL_TABLE_WITH_COPIES = 4_000
#: Each fold repeats the work, and three already hold out every row once.
FOLDS = 3
#: Of the chance of error that the confidence allows, the share for the columns one by one. The
#: claim that the table predicts gets half of that, so that no kind of table comes near the limit.
LEVEL_ALONE = 0.4
#: Added to the z score that proves a column's need, since folds share their training rows.
SHARED_ROWS = 1.0
#: The blocks of time that count as cases. Half are held out, which leaves the usual twenty.
STRETCHES = 40
#: Boosting sees only ranges, so a small table gets one for every five rows. In the usual eight, a
#: column that decides at a threshold looks no better than its near copies.
RANGE_ROWS = 5
#: Columns that agree in these first rows are nearly always copies.
_HASHED_ROWS = 1_000
#: Fits a user's learner on some of the caller's rows and columns, and predicts other rows.
Learn = Callable[[np.ndarray, np.ndarray, Sequence[str]], np.ndarray]


class SearchTable:
    """Rows and columns are numbered in the search's order. Its first rows are a random sample.

    rows, columns: where each one is in `system`.
    several: the decisions, if there are more than the one by which `system` is stratified.
    """

    def __init__(
        self,
        system: DecisionSystem,
        settings: PredictionSettings,
        threads: Threads,
        several: SeveralDecisions | None = None,
        learn: Learn | None = None,
    ) -> None:
        self.system = system
        self.settings = settings
        self.threads = threads
        self.several = several
        self.learn = learn
        self._random = np.random.default_rng(settings.random_state)

        self.rows = self._random.permutation(content_order(system))
        self.pause()
        self.units = units_of(system)[self.rows]
        self.n_cases = int(self.units.max()) + 1
        directions = directions_of(system, settings.granulation)
        self.is_small = self._suits_soft_neighbors() and not directions.any()

        self._granulation = _blind(settings.granulation)
        n_ranges = None
        if len(self) <= c.SMALL_TABLE and not self.is_small:
            n_ranges = min(len(self) // RANGE_ROWS, MOST_RANGES)
        granules = granules_of(system, self._granulation, n_ranges, self.pause)
        self.pause()
        codes = granules.codes(system.values)
        self.pause()
        self.columns = _column_order(codes, self.rows, system.names)
        self.codes = codes[self.columns].take(self.rows, axis=1)
        self.granules = granules.restrict(self.columns.tolist())
        self.sizes = self.granules.sizes
        self.directions = directions[self.columns]

        self.places = self.columns.argsort()  #: where each of the system's columns is here
        self.keep = np.unique(self.places[list(system.columns(settings.keep))])
        never = self.places[list(system.columns(settings.never))]
        self.pool = np.delete(np.arange(len(codes)), never)
        if not len(self.pool):
            raise ValueError("Every column is marked as never kept. Allow at least one.")

        self.pause()
        self.decision = self._decision()
        if several:
            self.decision = evenly_weighed(
                self.additive(self.pool[: c.MOST_FITTED], c.LATER_SWEEPS)
            )
        self.pause()

    def __len__(self) -> int:
        return len(self.rows)

    def pause(self) -> None:
        self.threads.pause()

    def _suits_soft_neighbors(self) -> bool:
        system = self.system
        return (
            len(self) <= SMALL_TABLE_WITH_COPIES
            and self.n_cases <= c.SMALL_TABLE
            and len(system.classes) <= c.MOST_CLASSES
            and system.groups is None
            and system.times is None
            and self.several is None
        )

    def _decision(self) -> Decision:
        decision = decision_in(self.system)[0][self.rows]
        weights = decision.weights
        if self.is_small:
            weights = weights / weights.mean()
        elif self.system.groups is None:  # copies are no more evidence than one row
            weights = weights * self.n_cases / len(self)

        if self.several:
            return replace(self.several.decision(self.system)[self.rows], weights=weights)
        decision = replace(decision, weights=weights)
        if self.system.numbers is None:
            return with_fewer_classes(decision)
        return replace(decision, sizes=self._vectors_of(self.system.numbers[self.rows])[:, 0])

    def _vectors_of(self, predictions: np.ndarray) -> np.ndarray:
        """Put a learner's probabilities or numbers into the form of the decision's `vectors`."""
        system = self.system
        if system.numbers is None:
            dealt = np.arange(len(system.classes)) % self.decision.width
            return np.asarray(predictions[:, system.class_ids] @ np.eye(dealt.max() + 1)[dealt])
        # Among few rows, even skew would let a handful decide alone.
        rescale = tamed if self.is_small else winsorized
        return rescale(system.numbers, predictions)[:, None]

    def predicted_by_learner(
        self, splits: Sequence[Split], sets: Sequence[np.ndarray]
    ) -> np.ndarray:
        """Return held-out rows x 1 x the decision's width, from each split's set of columns."""
        assert self.learn
        rows = self.system.row_ids[self.rows]
        predictions = []
        for (train, test), columns in zip(splits, sets, strict=True):
            self.pause()
            names = self.system.named(self.columns[columns])
            sample = train[: c.MOST_TREE_ROWS]  # it is fitted once for every size and fold
            predictions.append(self.learn(rows[sample], rows[test], names))
        return self._vectors_of(np.concatenate(predictions))[:, None]

    @lazy
    def loss_of_guessing(self) -> float:
        return self.decision.loss(np.tile(self.decision.first_scores(), (len(self), 1)))

    @lazy
    def splits(self) -> list[Split]:
        places = self.rows.argsort()
        found = holdouts(self.system, FOLDS, self._random)
        return [
            (np.sort(places[train]), np.sort(places[test]))
            for train, test in found
            if len(train) > 2
        ]

    @lazy
    def blocks(self) -> np.ndarray:
        """Per row, its case for standard errors: its unit, or a stretch of time."""
        times = self.system.times
        if times is None or self.system.groups is not None:
            return self.units
        return time_clusters(times[self.rows], STRETCHES)

    @lazy
    def worths(self) -> np.ndarray:
        """Per row, the independent rows that it counts for."""
        return effective_weights(self.decision.vectors, np.ones(len(self)), self.blocks)

    @lazy
    def contrasts(self) -> np.ndarray:
        return contrasts_of(self.decision)

    @lazy
    def designs(self) -> list[Design]:
        roles = self.system.groups, self.system.times
        groups, times = (None if role is None else role[self.rows] for role in roles)
        return designs_of(self.contrasts, self.units, groups, times)

    @lazy
    def evidence(self) -> Evidence:
        """From all rows. A column that may not be kept has none."""
        level = LEVEL_ALONE * (1 - self.settings.confidence)
        granules = self.granules.restrict(self.pool.tolist())
        codes = self.codes if len(self.pool) == len(self.codes) else self.codes[self.pool]
        found = evidence_of(granules, codes, self.designs, level, self.pause)
        alone = np.full(len(self.codes), -np.inf)
        alone[self.pool] = found.alone
        return replace(found, alone=alone)

    def evidence_in(self, rows: np.ndarray) -> np.ndarray:
        """Return each column's evidence in some rows, with one row for each set of copies."""
        if self.system.groups is None:
            rows = np.sort(rows[np.unique(self.units[rows], return_index=True)[1]])
        design = plain_design(self.contrasts, rows)
        return evidence_alone(self.granules, self.codes, design, self.pause)

    def screened(self, columns: np.ndarray, rows: np.ndarray, most: int) -> np.ndarray:
        """Return those of some columns that have the most evidence in some rows, in their order."""
        if len(columns) <= most:
            return columns
        is_kept = np.isin(columns, self.keep)
        alone = np.where(is_kept, np.inf, self.evidence_in(rows)[columns])
        best = np.argsort(-alone, kind="stable")[: max(most, len(self.keep))]
        return np.asarray(columns[np.sort(best)])

    def additive(self, columns: np.ndarray, sweeps: int) -> Backfitting:
        """Return the additive model of some columns, on all rows."""
        fit = Backfitting(self.granules, self.codes, self.decision, pause=self.pause)
        fit.add_columns(columns)
        fit.run(sweeps)
        return fit

    def proof(self, n_columns: int) -> float:
        """Return the z score that the best of some useless columns seldom reaches."""
        return float(-ndtri((1 - self.settings.confidence) / n_columns)) + SHARED_ROWS

    def part(self, rows: np.ndarray | slice, columns: np.ndarray) -> DecisionSystem:
        """Return some cells as values. Those in a range that the user has set are equal."""
        own = self.columns[columns]
        values = self.system.values[np.ix_(self.rows[rows], own)]
        for i in np.flatnonzero(np.isin(own, self.set_columns)):
            centers = np.r_[
                self.granules.centers[columns[i]], self.granules.special[columns[i]], np.nan
            ]
            values[:, i] = centers[self.codes[columns[i], rows]]
        empty = replace(self.system, values=self.system.values[:, :0]).subset(self.rows[rows])
        return replace(
            empty, values=values, levels=self.system.levels[own], names=self.system.named(own)
        )

    @lazy
    def set_columns(self) -> list[int]:
        return list(set_cuts(self.system, self._granulation))


def _blind(granulation: Granulation | None) -> Granulation | None:
    """Replace cuts by discernibility with learned ranges, which look at no decision.

    Such cuts have seen the held-out rows too, so under them noise would pass the tests.
    """
    if granulation is None or granulation.bins != CUTS:
        return granulation
    return Granulation(learned=True, cuts=granulation.cuts)


def _column_order(codes: np.ndarray, rows: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """Order the columns by a hash of their first cells, and equal ones by their names."""
    first_cells = codes.take(rows[:_HASHED_ROWS], axis=1)
    factors = np.random.default_rng(0).integers(2**31, size=first_cells.shape[1])
    return np.lexsort((np.array(names), first_cells @ factors))
