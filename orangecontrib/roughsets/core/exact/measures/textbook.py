"""The objects of the textbooks, spelled out for a small table (Pawlak; Skowron and Rauszer).

The searches never build them, since they grow with the square of the rows.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...data.system import DecisionSystem
from ...runtime.progress import Watch
from ...runtime.threads import Threads
from ..relations.dominance import Dominance
from ..relations.granulation import Granulation
from ..relations.pairwise import PairwiseEngine, distinct_rows
from ..relations.space import granulate
from ..relations.sums import Request

#: Attributes, of which at least one must be kept.
Clause = tuple[int, ...]


def equivalence_classes(values: np.ndarray) -> tuple[tuple[int, ...], ...]:
    """Return the sets of equal rows, in the order of their first rows. NaN equals NaN."""
    block = np.zeros(len(values), np.int64)
    for column in values.T:
        _, codes = np.unique(column, return_inverse=True)
        _, block = np.unique(block * len(values) + codes, return_inverse=True)
    by_block = block.argsort(kind="stable")
    classes = np.split(by_block, np.cumsum(np.bincount(block))[:-1])
    return tuple(sorted(tuple(rows.tolist()) for rows in classes if len(rows)))


@dataclass(frozen=True, eq=False)
class RowComparison:
    """Every row of a decision system, compared with every other."""

    alike: np.ndarray  #: rows x rows: whether they are neighbors under all attributes
    differ_in_class: np.ndarray  #: rows x rows
    discerning: np.ndarray  #: rows x rows x attributes: whether that one alone tells them apart

    @classmethod
    def of(cls, system: DecisionSystem, granulation: Granulation, watch: Watch) -> "RowComparison":
        if isinstance(granulation, Dominance):
            raise ValueError(
                "Under an order, rows are better or worse, and not alike or apart. For the "
                "textbook's objects, choose exact values."
            )
        space = granulate(system, granulation, watch)
        engine = PairwiseEngine(space, distinct_rows(space), Request(), Threads(watch))
        columns = range(len(system.names))
        return cls(
            alike=engine.relation(columns),
            differ_in_class=system.labels[:, None] != system.labels,
            discerning=np.dstack([~engine.relation([column]) for column in columns]),
        )

    def is_equivalence(self) -> bool:
        """Tell whether the neighborhoods divide the rows into classes."""
        in_two_steps = self.alike @ self.alike
        return bool((in_two_steps == self.alike).all())

    def binding_pairs(self) -> np.ndarray:
        """Return rows x rows: the pairs that a reduct must tell apart to keep the positive region.

        Their classes differ, and at least one of the two rows is certain.
        """
        is_certain = ~(self.alike & self.differ_in_class).any(axis=1)
        return np.asarray(self.differ_in_class & (is_certain[:, None] | is_certain))

    def clauses(self) -> list[Clause]:
        """Return the distinct factors of the discernibility function, in the matrix's order."""
        entries = self.discerning[np.triu(self.binding_pairs())]
        return list(dict.fromkeys(tuple(np.flatnonzero(entry).tolist()) for entry in entries))


def absorbed(clauses: Iterable[Clause]) -> list[Clause]:
    """Apply the law a ∧ (a ∨ b) = a: drop each clause that contains another."""
    kept: list[Clause] = []
    for clause in sorted(clauses, key=lambda clause: (len(clause), clause)):
        if not any(set(shorter) <= set(clause) for shorter in kept):
            kept.append(clause)
    return kept
