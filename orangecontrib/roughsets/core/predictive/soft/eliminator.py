"""Elimination on a small table. It is repeated in each fold, and judged on that fold's rest."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...evaluation.out_of_fold import out_of_fold
from ...runtime.jobs import run_jobs
from ...runtime.progress import Progress, Watch
from ...runtime.threads import Threads
from .. import constants as c
from ..elimination import Elimination, Eliminator, Pass, descending, put_first
from ..scoring import Gains, Scorer
from ..table import SearchTable
from .cases import Cases, affordable
from .fit import Fit
from .judges import JUDGES
from .ordering import Ordering, ladder, order_columns

#: Of a wide table, the columns with the most evidence take part: four for each row, and at least
#: 600. Beyond that, the neighbors' own opinion changed no choice.
COLUMNS_A_ROW, FEWEST_SCREENED = 4, 600
#: Beyond the logarithm of the columns, the nats by which a loss proves a column.
PROVING_NATS = 1.5
#: The most sets that a search under prices scores: about a few seconds' worth.
SOFT_TRIALS = 360
#: Pairs of the neighbors' and the regression's shares of the vote, of which the best one counts.
#: Neighbors under many columns are timid, so their word may be taken more boldly.
_VOTES = np.array(
    [(a * bold, (1 - a) * bold) for a in (0.05, 0.35, 0.7, 1) for bold in (1, 1.15, 1.4)]
)
#: With one width for all sets, a copy would be bought only because it sharpens the neighborhoods.
_SHARPNESS = (1, 2.5)


class _Job(NamedTuple):
    """All that one ordering needs, so that it can be sent to another machine."""

    known: Cases
    new: Cases | None
    pool: np.ndarray
    keep: np.ndarray
    alone: np.ndarray
    n_tried: int
    sizes: list[int]
    n_jobs: int


class SoftEliminator(Eliminator):
    trials = SOFT_TRIALS

    def __init__(self, table: SearchTable) -> None:
        super().__init__(table)
        self._most = max(COLUMNS_A_ROW * table.n_cases, FEWEST_SCREENED, len(table.keep))
        self._scorer = Scorer(table, table.splits) if table.splits else None
        self._encoded: tuple[np.ndarray, Cases] | None = None

    def _cases(self, columns: np.ndarray) -> tuple[np.ndarray, Cases]:
        """Return some sorted columns, which include these, and their cases."""
        table = self.table
        if self._encoded is None or not np.isin(columns, self._encoded[0]).all():
            columns = np.union1d(columns, self._encoded[0] if self._encoded else table.keep)
            columns = table.pool if len(table.pool) <= self._most else columns
            cases = Cases.of(table.part(slice(None), columns), table.units)
            self._encoded = columns, replace(cases, decision=table.decision)
        return self._encoded

    def _jobs(
        self, pool: np.ndarray, sizes: list[int], with_folds: bool
    ) -> tuple[np.ndarray, list[_Job]]:
        table = self.table
        splits = [(np.arange(len(table)), None), *(table.splits if with_folds else ())]
        evidences = [table.evidence_in(train) for train, _ in splits]
        pools = []
        for alone in evidences:
            by_evidence = put_first(descending(pool, alone), table.keep)
            pools.append(np.sort(by_evidence[: self._most]))
        columns, cases = self._cases(np.concatenate(pools))
        jobs = [
            _Job(
                known=cases[train],
                new=None if test is None or table.learn else cases[test],
                pool=columns.searchsorted(own),
                keep=columns.searchsorted(table.keep),
                alone=alone[columns],
                n_tried=len(pool),
                sizes=sizes,
                n_jobs=table.threads.count,
            )
            for (train, test), own, alone in zip(splits, pools, evidences, strict=True)
        ]
        return columns, jobs

    def order(self, pool: np.ndarray, progress: Progress) -> np.ndarray:
        columns, (job,) = self._jobs(pool, [], with_folds=False)
        return self._completed(columns[_ordered(job, progress)[0].order], pool)

    def _completed(self, order: np.ndarray, pool: np.ndarray) -> np.ndarray:
        """Add the columns that were screened out."""
        rest = pool[~np.isin(pool, order)]
        return np.r_[order, descending(rest, self.table.evidence.alone)]

    def eliminate(self, pool: np.ndarray, progress: Progress) -> Elimination:
        table = self.table
        steps = list(ladder(min(len(pool), self._most)))
        # Judging is dear, so every other one of the larger sizes is passed over.
        sizes = sorted(n for i, n in enumerate(steps) if n <= c.ONE_BY_ONE or not i % 2)
        sizes = [size for size in sizes if size >= len(table.keep)]
        columns, jobs = self._jobs(pool, sizes, with_folds=True)
        arguments = [(job,) for job in jobs]
        (whole, _), *folds = run_jobs(_ordered, arguments, table.threads.count, progress)
        order = self._completed(columns[whole.order], pool)
        fold_orders = [columns[ordering.order] for ordering, _ in folds]

        curve = {}
        if self._scorer:
            for i, size in enumerate(sizes):
                if table.learn:
                    sets = [own[:size] for own in fold_orders]
                    predictions = table.predicted_by_learner(table.splits, sets)
                else:
                    predictions = np.concatenate([by_size[i] for _, by_size in folds])
                curve[size] = self._scorer.gains(predictions)

        proven = np.zeros(len(table.codes), bool)
        proven[order[: steps[0]]] = whole.losses > np.log(len(pool)) + PROVING_NATS
        steady = {size: order[:size] for size in steps}
        for own in fold_orders:  # with a third of the rows gone, a place or two is no news
            steady = {n: first[np.isin(first, own[: n + 1])] for n, first in steady.items()}
        passes = self._passes(order, whole, steps)
        return Elimination(order, curve, proven, passes, steady, list(curve.values()))

    def _passes(self, order: np.ndarray, whole: Ordering, steps: list[int]) -> list[Pass]:
        n_rows = len(self.table)
        passes = []
        screened_out = order[steps[0] :]
        if len(screened_out):
            evidence = self.table.evidence.alone[order].clip(0)
            passes.append(Pass(order, evidence, screened_out, n_rows))
        for size, fewer in zip(steps, [*steps[1:], 0], strict=True):
            passes.append(Pass(order[:size], whole.needs[size], order[fewer:size], n_rows))
        return passes

    def gains(self, columns: np.ndarray) -> Gains:
        assert self._scorer
        encoded, cases = self._cases(columns)

        def predict(train: np.ndarray, test: np.ndarray, _: Progress | None) -> np.ndarray:
            fit = Fit(cases[train], encoded.searchsorted(columns), self.table.threads)
            return np.stack([judge(fit, cases[test]) for judge in JUDGES], axis=1)

        return self._scorer.gains(out_of_fold(self.table.splits, predict).predictions)

    def worth(self, columns: np.ndarray) -> np.ndarray:
        """Each row is judged by all the others."""
        encoded, cases = self._cases(columns)
        decision = cases.decision
        fit = Fit(cases, encoded.searchsorted(columns), self.table.threads, steps=0)
        guessed = decision.judged_part(np.tile(decision.guess, (len(cases), 1)))
        by_ridge = decision.judged_part(fit.ridge.left_out)
        by_sharpness = []
        for sharpness in _SHARPNESS:
            by_neighbors = fit.neighbors.left_out(sharpness * fit.weights[fit.parts])[0]
            by_sharpness.append(_VOTES @ (np.array([by_neighbors, by_ridge]) - guessed))
        mixes = guessed + np.vstack(by_sharpness)
        if decision.by_class:
            mixes = mixes.clip(0, 1)
        predicted = min(mixes, key=lambda mix: decision.log_loss(mix)[0])
        total = decision.log_loss(guessed)[0] - decision.log_loss(predicted)[0]

        # Each row's part of that total, by the slope of the loss halfway between the two.
        derivatives = decision.log_loss((guessed + predicted) / 2)[1]
        parts = derivatives * (guessed - predicted)
        parts += total / len(parts) - parts.mean()
        return np.bincount(cases.units, parts) * cases.n_independent

    def needs(self, columns: np.ndarray) -> np.ndarray:
        encoded, cases = self._cases(columns)
        own = encoded.searchsorted(columns)
        fit = Fit(affordable(cases, len(columns)), own, self.table.threads)
        return np.asarray(fit.needs()[fit.columns.searchsorted(own)])


def _ordered(job: _Job, progress: Progress | None) -> tuple[Ordering, list[np.ndarray]]:
    """Return the order of some rows and, by size, the judges' predictions of the held-out ones."""
    watch = Watch(progress)
    threads = Threads(watch, job.n_jobs)
    predictions = []
    with threads.turn():
        found = order_columns(job.known, job.pool, job.keep, job.alone, job.n_tried, threads, watch)
        if job.new is None:
            return found, []
        for size in job.sizes:
            watch()
            known = affordable(job.known, size)
            fit = Fit(known, found.order[:size], threads, found.weights[size], steps=0)
            predictions.append(np.stack([judge(fit, job.new) for judge in JUDGES], axis=1))
    return found, predictions
