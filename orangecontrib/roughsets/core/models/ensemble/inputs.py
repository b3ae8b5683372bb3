"""A table as members read it: in the user's granules, and then encoded."""

from dataclasses import dataclass, replace

import numpy as np

from ....stored import stored
from ...additive.granules import directions_of, set_cuts
from ...data.encoding import Encoding
from ...data.system import DecisionSystem
from ...data.target import Decision, decision_in
from ...data.target_encoding import targets_of
from ...evaluation.units import units_of
from ...exact.relations.dominance import Dominance
from ...exact.relations.granulation import Granulation
from ...runtime.lazy import lazy
from ...runtime.progress import Watch
from ..coarsening import Coarsening, coarsened, coarsening_of

#: This many cells are encoded at once, which bounds the memory and the wait for a cancel.
CELLS_AT_ONCE = 500_000


@stored("ensemble inputs")
@dataclass(frozen=True, eq=False)
class Inputs:
    """Prepares new rows as the training rows were."""

    ranges: Coarsening
    encoding: Encoding

    def of(self, values: np.ndarray) -> "EncodedRows":
        values = coarsened(values, self.ranges, self.encoding.special_codes)
        return EncodedRows(values, self.encoding.columns(values), self.encoding)


@dataclass(frozen=True, eq=False)
class EncodedRows:
    values: np.ndarray  #: rows x attributes
    columns: np.ndarray
    encoding: Encoding

    @lazy
    def tamed(self) -> np.ndarray:
        terms = []
        for slab in np.array_split(self.columns, self.columns.size // CELLS_AT_ONCE + 1):
            Watch()()
            terms.append(self.encoding.tamed(slab))
        return np.vstack(terms)

    @lazy
    def standardized(self) -> np.ndarray:
        return self.encoding.standardized(self.columns)


@dataclass(frozen=True, eq=False)
class TrainingTable:
    """What every member is fitted on. A numeric decision is in standard scores already."""

    system: DecisionSystem
    order: Dominance | None
    is_kept: np.ndarray  #: per attribute, whether every member must read it
    inputs: Inputs
    rows: EncodedRows
    decision: Decision

    @classmethod
    def of(
        cls,
        system: DecisionSystem,
        keep: tuple[str, ...],
        granulation: Granulation | None,
        order: Dominance | None,
    ) -> "TrainingTable":
        ranges = coarsening_of(system, granulation, _bound_attributes(system, granulation))
        levels = system.levels.copy()
        is_ordered = (directions_of(system, order) != 0) | np.isin(system.names, system.cycles)
        for attribute in np.flatnonzero(is_ordered * levels).tolist():
            # Ordered categories are read as numbers, and one that was never seen as missing.
            codes = np.arange(levels[attribute])
            ranges[attribute] = codes + 0.5, np.r_[codes, np.nan]
            levels[attribute] = 0
        special = system.special_codes
        values = coarsened(system.values, ranges, special)
        decision = standard_decision(system)
        targets = targets_of(decision.answers, decision.by_class)
        units = units_of(system)
        Watch()()
        encoding, columns = Encoding.with_target_means(values, levels, targets, units, special)
        Watch()()
        rows = EncodedRows(values, columns, encoding)
        inputs = Inputs(ranges, encoding)
        is_kept = np.isin(system.names, keep)
        return cls(replace(system, values=values), order, is_kept, inputs, rows, decision)

    @lazy
    def owners(self) -> np.ndarray:
        """Per term, its attribute."""
        encoding = self.inputs.encoding
        return np.asarray(encoding.sources[encoding.term_owners])

    @lazy
    def weights(self) -> np.ndarray:
        """With a mean of 1."""
        return np.asarray(self.decision.weights / self.decision.weights.mean())

    @lazy
    def directions(self) -> np.ndarray:
        """Per term, 1 if more of it is better, -1 if less is, and else 0."""
        directions = directions_of(self.system, self.order)[self.owners]
        directions[np.count_nonzero(self.inputs.encoding.levels == 0) :] = 0  # the indicators
        return np.asarray(directions)

    def terms_of(self, attributes: np.ndarray) -> np.ndarray:
        return np.flatnonzero(np.isin(self.owners, attributes))


@dataclass(frozen=True, eq=False)
class ValidationRows:
    """A fold's held-out rows, by which members stop early."""

    rows: EncodedRows
    decision: Decision

    def squared_error(self, predictions: np.ndarray) -> float:
        squares = ((predictions - self.decision.vectors) ** 2).sum(axis=1)
        return float(np.average(squares, weights=self.decision.weights))


def standard_decision(system: DecisionSystem) -> Decision:
    """Return the decision of rows whose numbers are standard scores of the whole table already."""
    decision, _, _ = decision_in(system)
    return decision if system.numbers is None else replace(decision, sizes=system.numbers)


def _bound_attributes(system: DecisionSystem, granulation: Granulation | None) -> list[int]:
    """Return the attributes within whose ranges the user counts all values as alike."""
    if granulation is not None and granulation.learned and granulation.radius > 1:
        return [int(attribute) for attribute in np.flatnonzero(system.levels == 0)]
    return list(set_cuts(system, granulation))
