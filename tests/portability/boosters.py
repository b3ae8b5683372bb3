"""Ensembles of release 3.0, which hold xgboost's own format. Run by 3.0, this records them."""

import gzip
import pickle
import sys

import numpy as np
from Orange.data import Table

import orangecontrib.roughsets as rs


def cases():
    """By each of xgboost's objectives: a table, and the learner's settings."""
    return {
        "two classes": (Table("heart_disease"), {}),
        "three classes": (Table("iris")[30:], {}),
        "a number": (Table("housing"), {}),
        "ordered classes": (Table("iris"), {"order": rs.Dominance(gain="petal length")}),
    }


def predictions(model, table):
    return model(table[1::8], model.Probs if table.domain.has_discrete_class else model.Value)


def record(file):
    """Also keep what the boosted member says alone, since its weight may be small."""
    saved = {}
    for name, (table, settings) in cases().items():
        model = rs.ReductEnsembleLearner(n_members=10, **settings)(table[::2])
        saved[name] = pickle.dumps(model), predictions(model, table), boosted_alone(model, table)
    with gzip.open(file, "wb") as stream:
        pickle.dump(saved, stream)


def boosted_alone(model, table):
    ensemble = model._ensemble
    rows = ensemble.inputs.of(table[1::8].transform(model.domain).X)
    return np.array(ensemble.members[0].predict(rows))


if __name__ == "__main__":
    record(sys.argv[1])
