"""The training rows as a scorecard reads them."""

from dataclasses import dataclass, replace

import numpy as np

from ..data.far_values import WIDE
from ..data.system import DecisionSystem
from ..data.target import answers_in
from ..evaluation.content import content_order
from ..evaluation.units import units_of

#: The fewest rows on which a short card rests a line. The rate of fewer is not known to within
#: 30 points, and a flag that 14 rows of 2,000 have must still get its line.
_FEWEST_A_LINE = 10
#: A small table needs only this share of its rows for a line, or it could have none.
_SHARE_A_LINE = 0.1


@dataclass(frozen=True, eq=False)
class Cases:
    """One of each set of copies, in the order of their content, with the weight of all.

    A row entered twice is no second proof, but such rows are twice as common.
    """

    system: DecisionSystem
    sizes: np.ndarray  #: per case, the rows that it stands for

    @classmethod
    def of(cls, system: DecisionSystem) -> "Cases":
        if system.numbers is not None:  # one typing error must not take the card
            system = replace(system, numbers=WIDE.drawn_in(system.numbers))
        order = content_order(system)
        units = units_of(replace(system, groups=None))
        keys = units * len(units) + np.unique(answers_in(system), return_inverse=True)[1]
        _, firsts, places = np.unique(keys[order], return_index=True, return_inverse=True)
        weights = np.bincount(places, system.weights[order])
        sizes = np.bincount(places)
        in_order = firsts.argsort()
        cases = system.subset(order[firsts[in_order]])
        values = np.asfortranarray(cases.values)  # they are read a column at a time
        cases = replace(cases, values=values, weights=weights[in_order])
        return cls(cases, sizes[in_order])

    @property
    def fewest(self) -> int:
        """The fewest rows on which a short card rests a line."""
        return int(np.clip(_SHARE_A_LINE * self.sizes.sum(), 1, _FEWEST_A_LINE))

    def cells(self, column: int) -> np.ndarray:
        return self.system.values[:, column]

    def lines_apart(self, column: int) -> int:
        """Count a column's lines beside its ranges: for special codes, and for missing cells."""
        n_missing = self.sizes @ np.isnan(self.cells(column))
        return len(self.system.special_codes.get(column, ())) + int(n_missing >= self.fewest)

    def rows_in(self, cells: np.ndarray, n_cells: int) -> np.ndarray:
        """Count the rows in each cell, given each case's."""
        return np.bincount(cells, self.sizes, n_cells).round().astype(np.int64)
