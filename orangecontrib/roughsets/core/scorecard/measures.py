"""The measures of credit scoring: weight of evidence, score bands, KS and the cut-off's curve."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..models.ranges import Ranges, round_cuts
from .scale import FittedScale

#: Deciles, as is usual.
_MOST_BANDS = 10
#: A smaller table gets fewer bands. The rate of 50 rows is known to within 14 points.
_FEWEST_A_BAND = 50


def weights_of_evidence(tallies: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return for each slot of a column its weight of evidence, and its information value.

    The first is ln(its share of the good rows / its share of the bad rows). A slot that lacks a
    class gets half a row of each, as is usual, or its weight would be infinite.
    """
    weights, bad = tallies.T
    counts = np.array([weights - bad, bad])
    is_pure = (counts.min(axis=0) < 1e-9) & (weights > 0)
    shares = (counts + 0.5 * is_pure) / counts.sum(axis=1, keepdims=True)
    shares[:, weights == 0] = 1
    evidence = np.log(shares[0] / shares[1])
    return evidence, (shares[0] - shares[1]) * evidence


class Band(NamedTuple):
    slot: int  #: among the `ranges` of the totals
    n_rows: int
    share: float
    bad_rate: float
    expected: float  #: the mean chance of the bad class that the scale gives these rows


class Acceptance(NamedTuple):
    """What one cut-off does. A rate is NaN where no row is on that side."""

    cutoff: int
    share: float  #: of the rows, those that are accepted
    bad_rate: float  #: among those
    bad_rate_of_others: float


@dataclass(frozen=True, eq=False)
class TotalsTally:
    """Held-out rows of two classes, counted by their totals. The good class is the accepted one."""

    totals: np.ndarray  #: distinct, and rising
    rows: np.ndarray
    weights: np.ndarray  #: these add up to 1
    bad: np.ndarray  #: the part of each weight that is in the bad class
    scale: FittedScale

    @classmethod
    def of(
        cls, totals: np.ndarray, labels: np.ndarray, weights: np.ndarray, scale: FittedScale
    ) -> "TotalsTally":
        distinct, places, rows = np.unique(totals, return_inverse=True, return_counts=True)
        weights = weights / weights.sum()
        bad = np.bincount(places, weights * (labels == scale.bad))
        return cls(distinct, rows, np.bincount(places, weights), bad, scale)

    @property
    def ks(self) -> float:
        """The Kolmogorov-Smirnov distance between the two classes' totals."""
        good = self.weights - self.bad
        return float(abs(good.cumsum() / good.sum() - self.bad.cumsum() / self.bad.sum()).max())

    def bands(self) -> tuple[Ranges, list[Band]]:
        """Return ranges of about equal rows with round bounds, one of which is the cut-off."""
        ordered = np.repeat(self.totals, self.rows).astype(float)
        n_bands = int(np.clip(len(ordered) // _FEWEST_A_BAND, 2, _MOST_BANDS))
        cuts = np.unique(ordered[len(ordered) * np.arange(1, n_bands) // n_bands])
        cuts = np.ceil(round_cuts(ordered, cuts[cuts > ordered[0]], is_time=False))
        if self.scale.cutoff is not None and len(cuts):
            cuts[abs(cuts - self.scale.cutoff).argmin()] = self.scale.cutoff
        cuts = np.unique(cuts)
        ranges = Ranges(0, len(cuts) + 1, cuts, is_whole=True)
        slots = ranges.slots(self.totals.astype(float))
        chances = self.scale.predictions(self.totals[:, None])[:, self.scale.bad]
        parts = self.rows, self.weights, self.bad, self.weights * chances
        rows, shares, bad, expected = (np.bincount(slots, part) for part in parts)
        return ranges, [
            Band(int(s), int(rows[s]), shares[s], bad[s] / shares[s], expected[s] / shares[s])
            for s in np.flatnonzero(rows)
        ]

    def at(self, cutoff: int) -> Acceptance:
        is_accepted = (self.totals >= cutoff) == (self.scale.target != self.scale.bad)
        share = self.weights @ is_accepted
        rates = [
            float(self.bad @ side / (self.weights @ side)) if side.any() else np.nan
            for side in (is_accepted, ~is_accepted)
        ]
        return Acceptance(int(cutoff), float(share), *rates)

    def curve(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the cut-offs that accept ever more rows, with their shares and bad rates."""
        is_high_good = self.scale.target != self.scale.bad
        best_first = slice(None, None, -1 if is_high_good else 1)
        cutoffs = self.totals[best_first] + (not is_high_good)
        shares = self.weights[best_first].cumsum()
        return cutoffs, shares, self.bad[best_first].cumsum() / shares
