"""What each kind of member adds to the ensemble, and our networks beside scikit-learn's.

Points are the percent of the guess's squared error that is explained: R squared, or Brier's skill.
"""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any
from unittest import mock

import numpy as np
from Orange.data import Table
from sklearn.neural_network import MLPClassifier, MLPRegressor

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.core.models.ensemble import fitting, lineup, members, networks
from orangecontrib.roughsets.core.models.ensemble.inputs import (
    EncodedRows,
    TrainingTable,
    ValidationRows,
)
from orangecontrib.roughsets.core.models.ensemble.model import each_prediction
from orangecontrib.roughsets.core.models.ensemble.stacking import fit_stacking

from . import uncut
from .common import Report, Tables, clocked, main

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


@dataclass(frozen=True)
class _TheirNetworks:
    scaling: networks.Networks
    fitted: list[Any]

    def predict(self, rows: EncodedRows) -> np.ndarray:
        inputs = self.scaling.inputs(rows)
        each = [getattr(one, "predict_proba", one.predict)(inputs) for one in self.fitted]
        return np.asarray(np.mean(each, axis=0)).reshape(len(inputs), -1)


def _fit_their_networks(
    table: TrainingTable,
    attributes: np.ndarray,
    importances: np.ndarray,
    count: int,
    n_epochs: int,
    validation: ValidationRows | None,
    *others: Any,
) -> tuple[_TheirNetworks, int]:
    """They have our inputs and layers, and also stop early. Their steps are whole epochs."""
    scaling, _ = networks.fit_networks(table, attributes, importances, 1, 0, None, *others)
    decision = table.decision
    kind = MLPClassifier if decision.by_class else MLPRegressor
    settings = {"batch_size": networks.BATCH, "learning_rate_init": 0.004, "alpha": 0.03}
    fitted = [
        kind(hidden_layer_sizes=networks.HIDDEN, random_state=seed, **settings)
        for seed in range(count)
    ]
    classes = {"classes": np.arange(decision.width)} if decision.by_class else {}
    inputs = scaling.inputs(table.rows)
    best = np.inf, 0, _TheirNetworks(scaling, fitted)
    for epoch in range(1, (120 if validation else n_epochs) + 1):
        for network in fitted:
            network.partial_fit(inputs, decision.answers, **classes)
        if validation:
            member = _TheirNetworks(scaling, deepcopy(fitted))
            error = validation.squared_error(member.predict(validation.rows))
            best = (error, epoch, member) if error < best[0] else best
            if epoch > 2 * best[1] + 3:
                break
    return best[2], best[1]


def beside_their_networks(tables: Tables) -> None:
    """The whole ensemble on 4,000 rows, with either. Times are seconds of processor time."""
    columns = {"With ours": ".2f", "With theirs, less ours": "+.2f", "Our time": ".1f"}
    report = Report("Table", columns | {"Their time": ".1f", "Ratio of times": ".2f"})
    _fitted(Table("heart_disease"))
    for name, train, test in _splits(tables, 4_000):
        ours, our_time = clocked(_fitted, train)
        with mock.patch.object(members, "fit_networks", _fit_their_networks):
            theirs, their_time = clocked(_fitted, train)
        values = test.transform(ours.domain).X
        own, other = (_points(m, m._ensemble.predict(values), test) for m in (ours, theirs))
        report.add(name, [own, other - own, our_time, their_time, their_time / our_time])
    report.summarize("Mean")
    report.summarize("Median", np.median)


PARTS: dict[str, Any] = {
    "small": partial(without_each_kind, 1_400),
    "larger": partial(without_each_kind, 4_000),
    "networks": beside_their_networks,
}

if __name__ == "__main__":
    main(__doc__, PARTS)
