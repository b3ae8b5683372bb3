"""What a model keeps of its training table, to read new rows by."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from Orange.data import Domain, Table, Variable

from ...core.data.profile import ColumnProfile, profiles_of
from ...core.data.system import dense
from ...core.runtime.lazy import lazy
from ...preparation.tables import levels_of, special_codes_in
from ...stored import stored
from .sources import Usable, known_words, sample_of, timed_dates


@stored("training profile")
@dataclass(frozen=True, eq=False)
class TrainingProfile:
    variables: tuple[Variable, ...]  #: those of the training table that the model reads
    profiles: tuple[ColumnProfile, ...]
    suspects: tuple[str, ...] = ()  #: the columns that may give the decision away
    timed: Usable = field(default_factory=dict)
    words: Usable = field(default_factory=dict)

    @classmethod
    def of(
        cls, data: Table, variables: Sequence[Variable], suspects: Iterable[str] = ()
    ) -> "TrainingProfile":
        codes = special_codes_in(variables)
        special = {i: codes[v.name] for i, v in enumerate(variables) if v.name in codes}
        values = dense(data.transform(Domain(variables)).X)
        profiles = profiles_of(values, levels_of(variables), special)
        sample = sample_of(data)
        usable = timed_dates(sample, variables), known_words(sample, variables)
        return cls(tuple(variables), tuple(profiles), tuple(suspects), *usable)

    @lazy
    def columns(self) -> dict[str, ColumnProfile]:
        return {v.name: own for v, own in zip(self.variables, self.profiles, strict=True)}

    def cells_in(self, data: Table) -> np.ndarray:
        """Return rows x our columns. Categories that a variable lacks get one more number."""
        values = dense(data.transform(Domain(self.variables)).X).copy()
        for column, variable in enumerate(self.variables):
            if variable.is_discrete and variable in data.domain:
                given = data.domain[variable]
                known = set(variable.values)
                unseen = [i for i, value in enumerate(given.values) if value not in known]
                if unseen:
                    values[np.isin(data.get_column(given), unseen), column] = len(known)
        return values
