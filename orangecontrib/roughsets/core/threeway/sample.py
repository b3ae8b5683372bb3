"""Labelled rows that a model has not seen, and the errors that each threshold makes on them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, betaincinv

from ...stored import stored
from ..inference.dependence import effective_sizes, intraclass_correlation, renumbered
from ..runtime.lazy import lazy

#: A time is cut into this many periods. Fewer would leave their correlation too uncertain, and more
#: would split a slow drift among many clusters that count as independent.
PERIODS = 12
#: Few clusters cannot show that their rows are independent, so the correlation is taken at its
#: upper bound of this confidence. At 0.8, a drifting rate broke a promise in 21 runs of 200.
_CAUTION = 0.9


@dataclass(frozen=True, eq=False)
class Side:
    """The thresholds of one answer, from the strictest to the one that gives it to every row."""

    thresholds: np.ndarray
    shares: np.ndarray  #: of all rows, those that get the answer
    errors: np.ndarray  #: of those, the share for which it is wrong
    cases: np.ndarray  #: how many independent cases those rows are worth

    @property
    def blind_error(self) -> float:
        """The error of giving this answer to every row."""
        return float(self.errors[-1])


@stored("calibration sample")
@dataclass(frozen=True, eq=False)
class CalibrationSample:
    scores: np.ndarray  #: the model's probabilities of the target class
    is_member: np.ndarray
    weights: np.ndarray
    #: Ways in which rows belong together, such as groups and periods: a number for each row.
    clusterings: tuple[np.ndarray, ...] = ()

    def subset(self, rows: np.ndarray) -> "CalibrationSample":
        clusterings = tuple(numbers[rows] for numbers in self.clusterings)
        return CalibrationSample(
            self.scores[rows], self.is_member[rows], self.weights[rows], clusterings
        )

    @lazy
    def sides(self) -> tuple[Side, Side]:
        """By the index of their action: ACCEPT, then REJECT."""
        rising = np.argsort(self.scores, kind="stable")
        return self._side(rising[::-1], ~self.is_member), self._side(rising, self.is_member)

    @property
    def cases(self) -> float:
        return float(self.sides[0].cases[-1])

    def _side(self, order: np.ndarray, is_wrong: np.ndarray) -> Side:
        scores = self.scores[order]
        weights = self.weights[order] / self.weights.max()
        wrong = is_wrong[order].astype(float)
        cases = effective_sizes(weights, np.arange(len(order)), 0)
        for clusters in (renumbered(numbers[order]) for numbers in self.clusterings):
            correlation = intraclass_correlation(wrong, clusters, _CAUTION)
            cases = np.minimum(cases, effective_sizes(weights, clusters, correlation))
        # No threshold parts rows of one score.
        ends = np.flatnonzero(np.append(scores[1:] != scores[:-1], True))
        totals = weights.cumsum()[ends]
        errors = (weights * wrong).cumsum()[ends] / totals
        return Side(scores[ends], totals / totals[-1], errors, cases[ends])


def p_values(errors: np.ndarray, cases: np.ndarray, bound: float) -> np.ndarray:
    """Return the binomial chance of erring so seldom, if the true share of errors were `bound`."""
    wrong = errors * cases
    right = np.maximum(cases - wrong, 1e-9)
    return np.asarray(betainc(right, wrong + 1, 1 - bound))


def upper_bound(error: float, cases: float, level: float) -> float:
    """Return Clopper and Pearson's bound, which the true share exceeds with the chance `level`."""
    wrong = error * cases
    return float(betaincinv(wrong + 1, cases - wrong, 1 - level)) if error < 1 else 1.0
