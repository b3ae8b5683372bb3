"""The one rule for far values: they are drawn in, and no row is dropped.

As in Tukey's fences, a few outer rows are set aside at each end, and a fence lies some multiple of
the other rows' range beyond them. What differs between uses is how few, and how far.
"""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Fences:
    share: float  #: of the rows that are set aside at each end
    rows: int  #: or this many, if that is more
    reach: float  #: in ranges of the other rows

    def of_sorted(self, ordered: np.ndarray, n_known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the low and the high fence of sorted columns with NaN last, within their range."""
        last = np.maximum(n_known - 1, 0)
        columns = np.arange(ordered.shape[1])
        n_outer = np.maximum(np.ceil(self.share * n_known).astype(int), self.rows)
        # Most of what varies stays, also where most rows are equal, as claims of 0 are.
        n_varying = n_known - (ordered == ordered[last // 2, columns]).sum(axis=0)
        n_outer = np.minimum(n_outer, n_varying // 4)
        low = ordered[n_outer, columns]
        high = ordered[last - n_outer, columns]
        with np.errstate(over="ignore"):
            # If the other rows are all equal, the far values are all that varies.
            reach = np.where(high > low, (high - low) * self.reach, np.inf)
            lowest = np.maximum(low - reach, ordered[0])
            return lowest, np.minimum(high + reach, ordered[last, columns])

    def of(self, numbers: np.ndarray) -> tuple[float, float]:
        """Return the low and the high fence of numbers of which none is missing."""
        low, high = self.of_sorted(np.sort(numbers)[:, None], np.array([len(numbers)]))
        return float(low[0]), float(high[0])

    def drawn_in(self, numbers: np.ndarray) -> np.ndarray:
        """Replace far values by the nearest other one. At the fence they would still stand out."""
        low, high = self.of(numbers)
        others = numbers[(low <= numbers) & (numbers <= high)]
        return numbers.clip(others.min(), others.max())


#: For comparing rows or columns, where a long tail would be all that counts. For a normal
#: distribution they lie three deviations beyond the outer hundredths, which are 4.66 apart.
NARROW = Fences(share=0.01, rows=1, reach=3 / 4.66)
#: For a decision that a model predicts, whose mean must stay. They stop up to four typing errors at
#: each end. Of 3,000 log-normal claims with a deviation of 2 they cost 3% of the mean on average,
#: and yet bring it nearer to the true one.
WIDE = Fences(share=0, rows=4, reach=4)
