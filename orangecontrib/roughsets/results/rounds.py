"""What became of each column in each round of a search."""

from collections.abc import Iterable, Sequence

import numpy as np

from .selection import SelectionResult
from .wording import counted

STATES = ("accepted", "deferred", "rejected")
ACCEPTED, DEFERRED, REJECTED = range(3)


def evaluations_of(found: SelectionResult) -> int:
    """Return how many columns were tried, summed over the rounds."""
    return sum(len(played.evaluated) for played in found.rounds)


def uses_samples(found: SelectionResult) -> bool:
    """Tell whether any column was settled on fewer than all rows."""
    if any(
        played.rows is not None and (played.rows < found.rows_used).any() for played in found.rounds
    ):
        return True
    return len(set(found.round_rows)) > 1


class RoundHistory:
    """Arrays of columns x rounds. Accepted columns come first, then the longest deferred.

    names: the columns that were searched, in the table's order.
    keep: those that the search started with.
    """

    def __init__(self, found: SelectionResult, names: Sequence[str], keep: Iterable[str]) -> None:
        self.found = found
        state = np.full(len(names), REJECTED)  # the columns that are never kept are in no round
        for played in found.rounds:
            state[played.evaluated] = DEFERRED
        state[np.isin(names, list(keep))] = ACCEPTED

        shape = len(names), len(found.rounds)
        states = np.empty(shape, np.int8)
        gains = np.full(shape, np.nan)
        readmitted = np.zeros(shape, bool)
        rows = np.tile(np.array(found.round_rows, int), (len(names), 1))
        for i, played in enumerate(found.rounds):
            state[played.readmitted] = DEFERRED
            state[played.rejected] = REJECTED
            state[played.accepted] = ACCEPTED
            states[:, i] = state
            gains[played.evaluated, i] = played.gains
            readmitted[played.readmitted, i] = True
            if played.rows is not None:
                rows[played.evaluated, i] = played.rows

        best_gain = np.fmax.reduce(gains, axis=1, initial=-np.inf)
        times_deferred = (states == DEFERRED).sum(axis=1)
        times_accepted = (states == ACCEPTED).sum(axis=1)
        order = np.lexsort((-best_gain, -times_deferred, -times_accepted, state))
        self.names = [names[i] for i in order]
        self.outcomes = state[order]  #: per column, its state after the last round
        self.states = states[order]
        self.gains = gains[order]  #: NaN where a column was not tried
        self.readmitted = readmitted[order]
        self.rows = rows[order]  #: on how many rows a column was tried

    @property
    def used_samples(self) -> bool:
        return uses_samples(self.found)

    def summary(self) -> str:
        """Say how the columns were decided, and on how many rows."""
        accepted, deferred, rejected = np.bincount(self.outcomes, minlength=len(STATES))
        rounds = counted(len(self.found.rounds), "round")
        decided = f"accepted {counted(accepted, 'column')} and rejected {rejected:,}"
        if deferred:
            decided += f", with {deferred:,} still deferred at the end"
        rows = np.array(self.found.round_rows)
        if not len(rows):
            return "The search needed no round."
        if not self.used_samples:
            evaluations = counted(evaluations_of(self.found), "evaluation")
            return f"{rounds} on {rows[0]:,} rows {decided}. That took {evaluations}."
        if any(played.rows is not None for played in self.found.rounds):
            tried = self.rows[~np.isnan(self.gains)]
            n_sampled = np.count_nonzero(tried < self.found.rows_used)
            return (
                f"{rounds} {decided}. Samples of {tried.min():,} rows and more settled "
                f"{n_sampled:,} of the {len(tried):,} evaluations, and left "
                f"{len(tried) - n_sampled:,} for all {self.found.rows_used:,} rows."
            )
        after_samples = self.states[:, rows < rows.max()][:, -1]
        on_samples = after_samples == self.outcomes
        return (
            f"{rounds} {decided}. Samples of {rows.min():,} rows and more settled "
            f"{on_samples.sum():,} of the columns, and left {(~on_samples).sum():,} for all "
            f"{rows.max():,} rows."
        )
