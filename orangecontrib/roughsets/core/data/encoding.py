"""Attributes as the parts that soft distances add up. Far values and skew are tamed."""

from dataclasses import dataclass, replace

import numpy as np

from ...stored import stored

#: A value is far beyond so many robust deviations past the outer hundredths of a column.
_FENCE = 3.0
_KNOTS = 33


def fences(ordered: np.ndarray, n_known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the bounds beyond which values are far, for sorted columns with NaN last."""
    last, columns = np.maximum(n_known - 1, 0), np.arange(ordered.shape[1])
    few = np.minimum(np.ceil(0.01 * n_known).astype(int), last // 2)
    low, high = ordered[few, columns], ordered[last - few, columns]
    reach = np.where(high > low, (high / 2 - low / 2) * (_FENCE / 2.33), np.inf)
    return np.maximum(low - reach, ordered[0]), np.minimum(high + reach, ordered[last, columns])


@stored("encoding")
@dataclass(frozen=True, eq=False)
class Encoding:
    """Saved models hold this, so its fields are fixed.

    A category is one part, and a missing cell is a category of its own. A number is one part: the
    mean of its score within the fences and of its rank. If cells are missing, they stand at the
    median there, and a second part says which they are.
    """

    levels: np.ndarray
    knots: np.ndarray  #: attributes x quantiles, the ends being the fences
    mean: np.ndarray  #: of the values within the fences, as a share of the way between them
    deviation: np.ndarray
    gappy: np.ndarray  #: the numeric attributes that have a second part

    @classmethod
    def of(cls, values: np.ndarray, levels: np.ndarray) -> "Encoding":
        ordered, n_known = np.sort(values, axis=0), (~np.isnan(values)).sum(axis=0)
        at = np.linspace(0, np.maximum(n_known - 1, 0), _KNOTS).round().astype(int)
        knots = np.take_along_axis(ordered, at, 0).clip(*fences(ordered, n_known))
        gappy = np.flatnonzero((levels == 0) & (n_known < len(values)))
        raw = cls(levels, np.nan_to_num(knots.T), 0 * n_known, 1 + 0 * n_known, gappy)
        shares = raw.scores(values)
        deviation = shares.std(axis=0)
        return replace(
            raw, mean=shares.mean(axis=0), deviation=np.where(deviation > 0, deviation, 1)
        )

    @property
    def owners(self) -> np.ndarray:
        """Per part, its attribute."""
        return np.r_[np.arange(len(self.levels)), self.gappy]

    @property
    def caps(self) -> np.ndarray:
        return np.r_[np.where(self.levels > 0, 1, 1e9), np.ones(len(self.gappy))]

    @property
    def unit(self) -> np.ndarray:
        """Per attribute, about how much of its own units make a distance of 1."""
        return np.asarray((self.knots[:, -1] - self.knots[:, 0]) * self.deviation)

    def _tamed(self, values: np.ndarray) -> np.ndarray:
        filled = np.where(np.isnan(values), self.knots[:, _KNOTS // 2], values)
        return filled.clip(self.knots[:, 0], self.knots[:, -1])

    def scores(self, values: np.ndarray) -> np.ndarray:
        """Return standard scores within the fences."""
        low, half = self.knots[:, 0] / 2, self.knots[:, -1] / 2 - self.knots[:, 0] / 2
        shares = (self._tamed(values) / 2 - low) / np.where(half > 0, half, 1)
        return np.asarray((shares - self.mean) / self.deviation)

    def ranks(self, values: np.ndarray) -> np.ndarray:
        """Return ranks from 0 to 1, read off the knots. Equal values share the middle one."""
        tamed, ranks = self._tamed(values), np.zeros(values.shape)
        for low, high in zip(self.knots.T, self.knots.T[1:], strict=False):
            with np.errstate(all="ignore"):
                ranks += np.where(
                    high > low, (tamed - low) / (high - low), 0.5 + np.sign(tamed - low)
                ).clip(0, 1)
        return ranks / (_KNOTS - 1)

    def cells(self, values: np.ndarray) -> np.ndarray:
        """Return rows x parts."""
        cells = np.nan_to_num(values, nan=-1)
        if not self.levels.all():
            blend = (self.scores(values).clip(-4, 4) + (self.ranks(values) - 0.5) * 12**0.5) / 2
            cells = np.where(self.levels > 0, cells, blend)
        return np.hstack([cells, np.isnan(values[:, self.gappy])]).astype(np.float32)
