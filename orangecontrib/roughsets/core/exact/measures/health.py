"""What a table's exact values say about it, before any radius is chosen."""

from dataclasses import dataclass

import numpy as np

from ...data.system import DecisionSystem
from ...runtime.progress import Watch
from ..relations.granulation import Granulation
from .counted import Entropy
from .counting import objective_of


@dataclass(frozen=True, eq=False)
class Health:
    class_sizes: dict[str, float]
    duplicates: int  #: rows that repeat an earlier one, decision included
    constant: tuple[str, ...]
    deciding: tuple[str, ...]  #: attributes that decide the class alone
    consistent: float  #: the share of rows that no equal row contradicts
    conflict_rows: np.ndarray  #: the others, group after group, as the caller's row numbers
    conflict_groups: np.ndarray  #: their groups, numbered from 1


def examine(system: DecisionSystem, watch: Watch) -> Health:
    counts = objective_of(system, Granulation(radius=0), Entropy(), watch).counts
    columns = np.arange(len(system.names))
    codes = counts.engine.space.codes
    whole_rows = codes.view(f"V{codes.strides[0]}").ravel()
    _, first, group = np.unique(whole_rows, return_index=True, return_inverse=True)
    n_classes = len(system.classes)
    cells = np.unique(group * n_classes + system.labels)  # the classes met in each group
    classes_in_group = np.bincount(cells // n_classes)
    conflicting = np.flatnonzero(classes_in_group[group] > 1)
    conflicting = conflicting[first[group[conflicting]].argsort(kind="stable")]
    watch(0.5)
    pure = columns[counts.means_with((), columns).log_loss == 0]
    return Health(
        class_sizes=dict(zip(system.classes, system.class_weights.tolist(), strict=True)),
        duplicates=len(group) - len(cells),
        constant=system.named(columns[(codes == codes[0]).all(axis=0)[columns]]),
        deciding=system.named(c for c in pure if _decides(system, c, codes[:, c], watch)),
        consistent=float(1 - system.weights[conflicting].sum() / system.weights.sum()),
        conflict_rows=system.row_ids[conflicting],
        conflict_groups=np.unique(first[group[conflicting]], return_inverse=True)[1] + 1,
    )


def _decides(system: DecisionSystem, column: int, codes: np.ndarray, watch: Watch) -> bool:
    """No value of this column has two classes. That is true of an identifier too, so ask also that
    values repeat, or that each class keeps to one range."""
    watch()
    order = codes.argsort()
    if np.count_nonzero(np.diff(codes[order])) < len(codes) // 2:
        return True
    changes = np.count_nonzero(np.diff(system.labels[order]))
    return bool(not system.levels[column] and changes < len(system.classes))
