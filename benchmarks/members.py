"""What each kind of member adds to the ensemble.

Points are the percent of the guess's squared error that is explained: R squared, or Brier's skill.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any
from unittest import mock

import numpy as np
from Orange.data import Table

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.core.models.ensemble import fitting, lineup
from orangecontrib.roughsets.core.models.ensemble.model import each_prediction
from orangecontrib.roughsets.core.models.ensemble.stacking import fit_stacking

from . import uncut
from .common import Report, Tables, main

#: Of the tuning half, those that fit in a few seconds.
TABLES = [name for name in uncut.TUNING if name not in ("connect-4", "musk2", "shuttle")]
TEST_ROWS = 4_000


def _splits(tables: Tables, n_rows: int) -> Iterator[tuple[str, Table, Table]]:
    for name in TABLES:
        short = name.rpartition("/")[2]
        if tables.wants(short):
            table = tables.load(name, n_rows + TEST_ROWS)
            rows = np.random.default_rng(0).permutation(len(table))
            train, test = np.split(rows, [min(n_rows, int(0.7 * len(table)))])
            yield short, table[train], table[test]


def _points(model: Any, predictions: np.ndarray, test: Table) -> float:
    truth = test.Y[:, None]
    if test.domain.has_discrete_class:
        truth = truth == model._class_ids
    error = ((predictions - truth) ** 2).sum(axis=1).mean()
    return float(100 * (1 - error / truth.var(axis=0).sum()))


def _fitted(train: Table) -> Any:
    return rs.ReductEnsembleLearner(n_jobs=1).bare_model(train)


def without_each_kind(n_rows: int, tables: Tables) -> None:
    """The other members are weighed anew, on the same held-out predictions."""
    by_size = lineup.KERNELS if n_rows <= lineup.FEW_ROWS else lineup.NETWORKS
    kinds = lineup.BOOSTED, lineup.ADDITIVE, by_size, lineup.TREES
    report = Report("Table", {"All": ".2f"} | {f"Without {kind}": "+.2f" for kind in kinds})
    for name, train, test in _splits(tables, n_rows):
        with mock.patch.object(fitting, "fit_stacking", wraps=fit_stacking) as stacked:
            model = _fitted(train)
        held_out, *settings = stacked.call_args_list[0].args
        ensemble = model._ensemble
        new = each_prediction(ensemble.members, ensemble.inputs.of(test.transform(model.domain).X))
        points = []
        for left_out in (None, *kinds):
            kept = np.array([kind != left_out for kind in ensemble.kinds])
            predictions = fit_stacking(held_out[:, kept], *settings)(new[:, kept])
            points.append(_points(model, ensemble.in_own_units(predictions), test))
        report.add(name, [points[0], *np.subtract(points[1:], points[0])])
    report.summarize("Mean")
    report.summarize("Median", np.median)
    report.summarize("Least", np.min)


PARTS: dict[str, Any] = {
    "small": partial(without_each_kind, 1_400),
    "larger": partial(without_each_kind, 4_000),
}

if __name__ == "__main__":
    main(__doc__, PARTS)
