"""What computes a made column, from whatever table it is given."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from Orange.data import Domain, Instance, Table, Variable

from ...core.data.folding import folded


class Made(ABC):
    """A variable's `compute_value`. It finds its sources by name, and reads them as in training."""

    InheritEq = True
    #: Whether a model can do without the sources.
    is_optional = False

    @property
    @abstractmethod
    def sources(self) -> tuple[str, ...]:
        """The names of the file's own columns that it is made from."""

    @abstractmethod
    def computed(self, data: Table) -> np.ndarray:
        """Return the column. The table has all the sources."""

    def without_sources(self, n_rows: int) -> np.ndarray:
        return np.full(n_rows, np.nan)

    def lacking(self, domain: Domain) -> list[str]:
        return [name for name in self.sources if namesake(domain, name) is None]

    def __call__(self, data: Table | Instance) -> Any:
        if isinstance(data, Instance):
            return self(Table.from_list(data.domain, [data]))[0]
        return self.without_sources(len(data)) if self.lacking(data.domain) else self.computed(data)


def namesake(domain: Domain, name: str) -> Variable | None:
    """Return the column of that name. Letter case and spaces are ignored if no doubt is left."""
    if name in domain:
        return domain[name]
    alike = [v for v in (*domain.variables, *domain.metas) if folded(v.name) == folded(name)]
    return alike[0] if len(alike) == 1 else None
