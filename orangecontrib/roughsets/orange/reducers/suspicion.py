"""A kept column that may have been recorded after the decision, and the answer without it."""

from dataclasses import dataclass, replace

from Orange.data import Domain, Table, Variable
from Orange.preprocess.transformation import Identity

from ...core.audit.leaks import Leak
from ...core.exact.relations.dominance import Dominance
from ...core.predictive.search import UnaffordableError
from ...core.runtime.progress import Progress, part
from ...preparation.roles import roles_aside
from ...preparation.tables import select
from ...results.audit import leak_question
from ...results.selection import SelectionResult
from ..evaluation.audit import leaks_in
from .base import find_quietly
from .exact import RoughReducer
from .predictive import PredictiveReducer


@dataclass(frozen=True)
class Suspicion:
    leaks: tuple[Leak, ...]
    without: SelectionResult | None  #: None if no column would be left, or none within the budget

    @property
    def names(self) -> list[str]:
        return [leak.column for leak in self.leaks]

    def question(self) -> str:
        if self.without is None:
            return leak_question(self.leaks)
        them = "it" if len(self.leaks) == 1 else "them"
        return f"{leak_question(self.leaks)} The answer without {them}: {self.without.summary}"


def _copies_a_column(decision: Variable, domain: Domain) -> bool:
    """Where columns are to stand in for the rest, each one gives a decision away by design."""
    source = decision.compute_value
    return isinstance(source, Identity) and source.variable in domain.attributes


def suspicion_of(
    found: SelectionResult,
    reducer: RoughReducer | PredictiveReducer,
    data: Table,
    progress: Progress | None = None,
) -> Suspicion | None:
    """Return what to ask about a result. Columns that the user has marked are not asked about."""
    if any(_copies_a_column(decision, data.domain) for decision in data.domain.class_vars):
        return None
    never = getattr(reducer, "never", ())
    allowed = [name for name in found.order if name not in never]
    data = roles_aside(data)
    leaks = leaks_in(select(data, allowed), part(progress, 0, 0.3))
    leaks = tuple(leak for leak in leaks if leak.column not in reducer.keep)
    suspects = {leak.column for leak in leaks}
    if suspects.isdisjoint(found.names):
        return None
    if suspects.issuperset(allowed):
        return Suspicion(leaks, None)
    rest = [variable.name for variable in data.domain.attributes if variable.name not in suspects]
    if isinstance(reducer.granulation, Dominance):
        reducer = replace(reducer, granulation=reducer.granulation._among(rest))
    try:
        without = find_quietly(reducer, select(data, rest), part(progress, 0.3, 1))
    except UnaffordableError:
        without = None
    return Suspicion(leaks, without)
