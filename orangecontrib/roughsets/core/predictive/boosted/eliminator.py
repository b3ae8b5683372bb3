"""Backward elimination by what held-out rows lose without a column, on all rows."""

from collections.abc import Iterator

import numpy as np

from ...evaluation.splits import Split
from ...runtime.progress import Progress
from .. import constants as c
from ..elimination import Elimination, Eliminator, Pass
from ..scoring import Gains
from ..table import SearchTable
from .crossfit import CrossFit, Weighing
from .sifting import sift


class BoostedEliminator(Eliminator):
    trials = c.BOOSTED_TRIALS

    def __init__(self, table: SearchTable) -> None:
        super().__init__(table)
        self._splits = _enough(table)
        self._judging: CrossFit | None = None

    def eliminate(self, pool: np.ndarray, progress: Progress) -> Elimination:
        table = self.table
        order = pool[np.argsort(-table.evidence.alone[pool], kind="stable")]
        if not self._splits:
            order = order[np.argsort(~np.isin(order, table.keep), kind="stable")]
            return Elimination(order, {}, np.zeros(len(table.codes), bool), [], {}, [])
        cross = CrossFit(table, self._splits)
        left, passes = sift(table, order, self._splits, cross, progress)
        order = np.r_[left, order[~np.isin(order, left)]]

        curve: dict[int, Gains] = {}
        steady: dict[int, np.ndarray] = {}
        proven = np.zeros(len(table.codes), bool)
        assured = -np.inf
        size = first_size = len(left)
        while size >= max(len(table.keep), 1):
            progress(1 - 0.6 * size / first_size)
            found = cross.weigh(order[:size])
            curve[size] = found.gains.at_least(assured)
            steady[size] = found.columns[found.deviations > c.STEADY]
            needs = np.zeros(len(table.codes))
            needs[found.columns] = found.needs
            own_deviations = found.deviations * found.overlap.own_shares() ** 0.5
            proven[found.columns] = own_deviations > table.proof(len(pool))
            best = max(gains.score for gains in curve.values())
            rejected = list(self._least_needed(found, best))
            assured = curve[size].score - self._most_lost(found, rejected)
            left = found.columns[~np.isin(found.columns, rejected)]
            left = left[np.argsort(-needs[left], kind="stable")]
            left = left[np.argsort(~np.isin(left, table.keep), kind="stable")]

            before = order[:size].copy()
            unfitted = before[~np.isin(before, found.columns)]
            order[:size] = np.r_[left, rejected[::-1], unfitted]
            passes.append(Pass(before, needs[before], order[len(left) : size].copy(), len(table)))
            if not rejected:
                break
            size = len(left)
        blind = [curve[first_size]]
        if table.learn:
            for size in curve:
                sets = [order[:size]] * len(self._splits)
                curve[size] = cross.scorer.gains(table.predicted_by_learner(self._splits, sets))
        return Elimination(order, dict(sorted(curve.items())), proven, passes, steady, blind)

    def _most_lost(self, found: Weighing, rejected: list[int]) -> float:
        """Return how much of its score the model loses when some columns' cells are random.

        A new fit without them could do as well. Where it does not, its trees were only unlucky.
        """
        lost = 2 * found.reliance[np.isin(found.columns, rejected)].clip(0).sum()
        return float(c.LOSS_TO_SCORE * lost / self.table.loss_of_guessing)

    def _least_needed(self, found: Weighing, best: float) -> Iterator[int]:
        """Yield the columns to reject in one round, each judged without the earlier ones.

        While the score is near its best, they may together be worth half the tolerance.
        """
        table, size = self.table, len(found.columns)
        tolerance = self.tolerance(best)
        is_past = best - found.gains.score > c.PAST_TOLERANCES * tolerance
        fewest = max(int((c.LATE_STEP if is_past else c.EARLY_STEP) * size), 1)
        allowance = 0.5 * tolerance * table.loss_of_guessing
        is_open = ~np.isin(found.columns, table.keep)
        # Of columns that no model uses, the one with less evidence of its own goes first.
        ties = 1e-12 * table.evidence.alone[found.columns]
        most = max(int(c.LONGEST_STEP * size), 1) if table.settings.three_way else fewest
        for count in range(min(most, is_open.sum())):
            needs = found.needs + ties
            place = np.flatnonzero(is_open)[needs[is_open].argmin()]
            allowance -= max(needs[place], 0)
            if count >= fewest and allowance < 0:
                return
            is_open[place] = False
            found.overlap.remove(place)
            yield int(found.columns[place])

    def tolerance(self, best: float) -> float:
        return float(np.clip(min(c.SLACK * best, c.MORE_ERROR * (1 - best)), 0, c.MOST_SLACK))

    def _cross_fit(self) -> CrossFit:
        self._judging = self._judging or CrossFit(self.table, self._splits)
        return self._judging

    def gains(self, columns: np.ndarray) -> Gains:
        return self._cross_fit().gains(columns)

    def worth(self, columns: np.ndarray) -> np.ndarray:
        gains = self.gains(columns)
        explained = float(np.clip(gains.score, 1e-9, 1 - 1e-9))
        n_cases = max(len(gains.gains), len(gains.rows) / 4)  # a large group counts for more
        return np.asarray(gains.gains * n_cases / 2 * -np.log1p(-explained) / explained)

    def needs(self, columns: np.ndarray, found: Elimination) -> np.ndarray:
        needs = np.zeros(len(self.table.codes))
        exact = [one for one in found.passes if set(one.columns) == set(columns)]
        if exact:
            needs[exact[-1].columns] = exact[-1].needs
        elif self._splits:
            weighing = self._cross_fit().weigh(columns)
            needs[weighing.columns] = weighing.needs
        return needs[columns].clip(0)


def _enough(table: SearchTable) -> list[Split]:
    """Return the last of the table's splits that hold out enough."""
    splits = [(train, test[: c.MOST_HELD_OUT]) for train, test in table.splits]
    for count in range(1, len(splits)):
        rows = np.concatenate([test for _, test in splits[-count:]])
        if len(np.unique(table.blocks[rows])) >= c.ENOUGH_HELD_OUT:
            return splits[-count:]
    return splits
