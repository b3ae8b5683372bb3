"""Soft neighbors see columns that matter only in threes and more, where trees find no first cut.

A screen of single columns cannot. Without this, half of the planted triples were missed.
"""

from dataclasses import replace

import numpy as np

from ...additive.backfitting import Backfitting
from ...data.target import Numbers
from ..soft.cases import Cases
from ..soft.fit import Fit
from ..table import SearchTable

#: A residual is clipped at these standard deviations: one far row must not pass for many.
BOLDEST = 3
#: The columns that are nominated, and the rows and columns that they are chosen from.
NOMINATED, NOMINATING_ROWS, NOMINATING_COLUMNS = 5, 800, 60


def nominated(
    table: SearchTable, rows: np.ndarray, columns: list[int], additive: Backfitting
) -> list[int]:
    """Return the columns by which neighbors best predict what the model of these rows leaves."""
    if len(columns) <= NOMINATED + 1:
        return []
    rows = rows[:NOMINATING_ROWS]
    chosen = np.array(columns[:NOMINATING_COLUMNS])
    derivatives = additive.decision[slice(len(rows))].derivatives(additive.scores[: len(rows)])
    gradients = np.hsplit(derivatives, 2)[0]
    residuals = gradients[:, gradients.std(axis=0).argmax()].astype(float)
    residuals = (residuals / (residuals.std() or 1)).clip(-BOLDEST, BOLDEST)
    decision = Numbers(np.zeros(len(rows), int), residuals, np.ones(len(rows)), 1)
    cases = replace(Cases.of(table.part(rows, chosen), table.units[rows]), decision=decision)
    weights = Fit(cases, range(len(chosen)), table.threads).weights * cases.spread
    by_weight = np.argsort(-weights[: len(chosen)], kind="stable")
    return [int(column) for column in chosen[by_weight[:NOMINATED]]]
