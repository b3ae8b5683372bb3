"""Soft neighbors see columns that matter only in threes and more, where trees find no first cut."""

from dataclasses import replace

import numpy as np

from ...additive.backfitting import Backfitting
from ...data.target import Numbers
from .. import constants as c
from ..table import SearchTable
from .cases import Cases
from .fit import Fit


def nominated(
    table: SearchTable, rows: np.ndarray, columns: list[int], additive: Backfitting
) -> list[int]:
    """Return the columns by which neighbors best predict what the model of these rows leaves."""
    if len(columns) <= c.NOMINATED + 1:
        return []
    rows = rows[: c.NOMINATING_ROWS]
    chosen = np.array(columns[: c.NOMINATING_COLUMNS])
    derivatives = additive.decision[slice(len(rows))].derivatives(additive.scores[: len(rows)])
    gradients = np.hsplit(derivatives, 2)[0]
    residuals = gradients[:, gradients.std(axis=0).argmax()].astype(float)
    residuals = (residuals / (residuals.std() or 1)).clip(-c.BOLDEST, c.BOLDEST)
    decision = Numbers(np.zeros(len(rows), int), residuals, np.ones(len(rows)), 1)
    cases = replace(Cases.of(table.part(rows, chosen), table.units[rows]), decision=decision)
    weights = Fit(cases, range(len(chosen)), table.threads).weights * cases.spread
    by_weight = np.argsort(-weights[: len(chosen)], kind="stable")
    return [int(column) for column in chosen[by_weight[: c.NOMINATED]]]
