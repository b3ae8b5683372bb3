"""Backward elimination by what held-out rows lose without a column, on all rows."""

from collections.abc import Iterator

import numpy as np

from ...evaluation.out_of_fold import HeldOut
from ...evaluation.splits import enough_of
from ...runtime.lazy import lazy
from ...runtime.progress import Progress
from .. import constants as c
from ..elimination import Elimination, Eliminator, Pass, descending, put_first
from ..scoring import Gains
from ..table import SearchTable
from .crossfit import CrossFit, Weighing
from .sifting import sift

#: Once most columns have gone, dropping another saves little. So below this share of the columns
#: a large table's slack shrinks in proportion, down to the second share of it.
FULL_SLACK_FROM, LEAST_SLACK = 0.5, 0.25
#: A kept column that held-out rows miss by a lower z score is a toss-up.
STEADY = 2.0
#: Folds are used until they hold out these independent rows, and each at most the second number.
ENOUGH_HELD_OUT, MOST_HELD_OUT = 4_000, 60_000
#: A round rejects at least the first share of the columns, and the second once the score has
#: fallen by `PAST_TOLERANCES`, where only a size that the user sets can lie. It rejects the third
#: at most.
EARLY_STEP, LATE_STEP, LONGEST_STEP = 0.1, 0.2, 0.5
PAST_TOLERANCES = 3
#: The columns of one round may together be worth this share of the tolerance, so that no round
#: leaps over the size that will be chosen.
ROUND_TOLERANCE = 0.5
#: A share of guessing's log loss is at most about this multiple of that share of its squared error.
LOSS_TO_SCORE = 1.3
#: The most sets that a search under prices scores. Each takes a fit in every fold.
BOOSTED_TRIALS = 70


class BoostedEliminator(Eliminator):
    trials = BOOSTED_TRIALS

    def __init__(self, table: SearchTable) -> None:
        super().__init__(table)
        splits = [(train, test[:MOST_HELD_OUT]) for train, test in table.splits]
        self._splits = enough_of(splits, table.blocks, ENOUGH_HELD_OUT)
        self._judging: CrossFit | None = None

    def eliminate(self, pool: np.ndarray, progress: Progress) -> Elimination:
        table = self.table
        order = descending(pool, table.evidence.alone)
        proven = np.zeros(len(table.codes), bool)
        if not self._splits:
            return Elimination(put_first(order, table.keep), {}, proven, [], {}, [])
        cross = CrossFit(table, self._splits)
        left, passes = sift(table, order, self._splits, progress)
        order = np.r_[left, order[~np.isin(order, left)]]

        curve: dict[int, Gains] = {}
        steady: dict[int, np.ndarray] = {}
        assured = -np.inf
        size = first_size = len(left)
        while size >= max(len(table.keep), 1):
            progress(1 - 0.6 * size / first_size)
            weighed = order[:size].copy()
            found = cross.weigh(weighed)
            curve[size] = found.gains.at_least(assured)
            steady[size] = found.columns[found.z_scores > STEADY]
            proven[found.columns] = found.own_z_scores > table.proof(len(pool))
            needs = np.zeros(len(table.codes))
            needs[found.columns] = found.needs

            best = max(gains.score for gains in curve.values())
            rejected = list(self._least_needed(found, best))
            assured = curve[size].score - self._most_lost(found, rejected)
            left = found.columns[~np.isin(found.columns, rejected)]
            left = put_first(descending(left, needs), table.keep)
            unfitted = weighed[~np.isin(weighed, found.columns)]
            order[:size] = np.r_[left, rejected[::-1], unfitted]
            leaving = order[len(left) : size].copy()
            passes.append(Pass(weighed, needs[weighed], leaving, len(table)))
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
        return float(LOSS_TO_SCORE * lost / self.table.loss_of_guessing)

    def _least_needed(self, found: Weighing, best: float) -> Iterator[int]:
        """Yield the columns to reject in one round, each judged without the earlier ones."""
        table = self.table
        size = len(found.columns)
        tolerance = self.tolerance(best, len(table.pool))
        is_past = best - found.gains.score > PAST_TOLERANCES * tolerance
        fewest = max(int(EARLY_STEP * size), 1)
        if is_past:  # short lists, which users ask for most, are still all tried
            fewest = max(min(int(LATE_STEP * size), size - c.ONE_BY_ONE), 1)
        allowance = ROUND_TOLERANCE * tolerance * table.loss_of_guessing
        is_open = ~np.isin(found.columns, table.keep)
        # Of columns that no model uses, the one with less evidence of its own goes first.
        ties = 1e-12 * table.evidence.alone[found.columns]
        most = max(int(LONGEST_STEP * size), 1) if table.settings.three_way else fewest
        tells = table.evidence.tells[found.columns]
        is_all_chance = True
        for count in range(min(most, is_open.sum())):
            needs = found.needs + ties
            place = np.flatnonzero(is_open)[needs[is_open].argmin()]
            if len(table) <= c.SMALL_TABLE:
                place = self._weakest_twin(found, place, is_open)
            allowance -= max(needs[place], 0)
            # The size at which the columns within chance end must be on the curve, to be chosen.
            ends_chance = is_all_chance and tells[place]
            if count >= fewest and (allowance < 0 or ends_chance):
                return
            is_all_chance &= not tells[place]
            is_open[place] = False
            found.overlap.remove(place)
            yield int(found.columns[place])

    def _weakest_twin(self, found: Weighing, place: int, is_open: np.ndarray) -> int:
        """Return which of a column and its twins goes first.

        Few held-out rows choose among twins by luck. So unless they prove a twin's own part, the
        one goes that tells least by itself in all rows.
        """
        is_twin = found.overlap.likeness(place) >= c.STANDS_IN
        may_go = is_open & is_twin & (found.own_z_scores < self.table.proof(len(self.table.pool)))
        may_go[place] = True
        return int(np.flatnonzero(may_go)[self._alone[found.columns[may_go]].argmin()])

    @lazy
    def _alone(self) -> np.ndarray:
        """Per column, the log Bayes factor of its points by themselves."""
        return self.table.additive(np.empty(0, int), 0).evidence_of(range(len(self.table.codes)))

    def tolerance(self, best: float, size: int) -> float:
        slack = min(super().tolerance(best, size), c.MOST_SLACK)
        share_kept = size / len(self.table.pool)
        return float(slack * np.clip(share_kept / FULL_SLACK_FROM, LEAST_SLACK, 1))

    def _cross_fit(self) -> CrossFit:
        self._judging = self._judging or CrossFit(self.table, self._splits)
        return self._judging

    def gains(self, columns: np.ndarray) -> Gains:
        return self._cross_fit().gains(columns)

    def worth(self, columns: np.ndarray) -> np.ndarray:
        gains = self.gains(columns)
        explained = float(np.clip(gains.score, 1e-9, 1 - 1e-9))
        n_cases = self.table.worths[HeldOut(gains.splits).rows].sum()
        nats = n_cases / 2 * -np.log1p(-explained)  # as if the errors were normal
        return np.asarray(gains.gains * nats / explained)

    def needs(self, columns: np.ndarray) -> np.ndarray:
        needs = np.zeros(len(self.table.codes))
        if self._splits:
            weighing = self._cross_fit().weigh(columns)
            needs[weighing.columns] = weighing.needs
        return needs[columns]
