"""Several decisions as one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .system import DecisionSystem
from .target import Several

#: The most outputs of one decision. Its largest classes get one each.
_MOST_OUTPUTS = 12


@dataclass(frozen=True, eq=False)
class SeveralDecisions:
    names: tuple[str, ...]
    outputs: np.ndarray  #: rows x outputs, with a total variance of 1 for each decision
    owners: np.ndarray  #: per output, its decision

    @classmethod
    def of(
        cls, names: Sequence[str], values: np.ndarray, levels: Sequence[int]
    ) -> "SeveralDecisions":
        """`values` are rows x decisions. `levels` are their numbers of classes, 0 for a number."""
        parts = [_outputs(x, count) for x, count in zip(values.T, levels, strict=True)]
        owners = np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])
        return cls(tuple(names), np.hstack(parts), owners)

    def strata(self) -> np.ndarray:
        """Return one number a row to stratify by: the first principal component."""
        axis = np.linalg.eigh(self.outputs.T @ self.outputs)[1][:, -1]
        return np.asarray((self.outputs @ axis * np.sign(axis[abs(axis).argmax()])).round(6))

    def decision(self, system: DecisionSystem) -> Several:
        outputs = self.outputs[system.row_ids]
        return Several(np.zeros(len(outputs), int), outputs, system.weights, outputs.shape[1])


def _outputs(x: np.ndarray, n_classes: int) -> np.ndarray:
    is_known = np.isfinite(x)
    if not is_known.any():
        return np.zeros((len(x), 1))
    if n_classes:
        classes, counts = np.unique(x[is_known], return_counts=True)
        count = 1 if len(classes) == 2 else _MOST_OUTPUTS
        outputs = 1.0 * (x[:, None] == classes[np.argsort(-counts, kind="stable")[:count]])
    else:
        outputs = x[:, None] / (abs(x[is_known]).max() or 1)
    outputs = np.where(is_known[:, None], outputs - outputs[is_known].mean(axis=0), 0)
    return np.asarray(outputs / ((outputs**2).sum(axis=1).mean() ** 0.5 or 1))
