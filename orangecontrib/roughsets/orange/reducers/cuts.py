"""Discretization by discernibility, as an Orange preprocessor."""

from dataclasses import dataclass

import numpy as np
from Orange.data import Domain, Table
from Orange.preprocess.discretize import Discretizer
from Orange.preprocess.preprocess import Preprocess

from ...core.exact.relations.cuts.heuristic import find_cuts
from ...core.options import checks
from ...core.runtime.progress import Progress, Watch
from ...preparation.recode import holds_dates
from ...preparation.tables import system_of
from ...storage import recipe
from ...stored import stored


@stored("discernibility discretizer")
@dataclass(kw_only=True, eq=False, repr=False)
class DiscernibilityDiscretizer(Preprocess):
    """Cuts numeric attributes into the few ranges that tell the classes apart (Nguyen's heuristic).

    A numeric attribute that needs no cut is dropped, unless it has missing cells. The cuts have
    seen every row's class, so the table is marked as reduced, as a reducer's is.

    tolerance: the share of the pairs of rows of different classes that may stay together.

    >>> ranges = DiscernibilityDiscretizer(tolerance=0.05)(Table("iris"))
    >>> {variable.name: variable.values for variable in ranges.domain.attributes}
    {'petal length': ('< 2.5', '≥ 2.5'), 'petal width': ('< 1.7', '≥ 1.7')}
    """

    tolerance: float = 0.0

    def __post_init__(self) -> None:
        self.tolerance = checks.number("tolerance", self.tolerance, 0, 1, exclude=1)

    def __call__(self, data: Table, progress_callback: Progress | None = None) -> Table:
        system = system_of(data)
        domain = data.domain
        times = [i for i, variable in enumerate(domain.attributes) if holds_dates(variable)]
        cuts = find_cuts(system, self.tolerance, Watch(progress_callback), times)
        gaps = np.isnan(system.values)
        has_gaps = gaps.any(axis=0) & ~gaps.all(axis=0)
        kept = [i for i in range(len(has_gaps)) if i not in cuts or len(cuts[i]) or has_gaps[i]]
        ranges = {i: Discretizer.create_discretized_var(domain[i], cuts[i].tolist()) for i in cuts}
        attributes = [ranges.get(i, domain[i]) for i in kept or [0]]  # learners need one
        ranged = data.transform(Domain(attributes, domain.class_vars, domain.metas))
        return recipe.marked_as_reduced(ranged) if cuts else ranged
