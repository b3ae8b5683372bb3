"""Saved ensembles predict alike under every xgboost, since they predict without it."""

import gzip
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.core.models.ensemble import boosting

from .boosters import boosted_alone, cases, predictions

FILES = sorted((Path(__file__).parent / "xgboost").iterdir())


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_what_release_3_saved_predicts_as_it_did_without_xgboost(file, monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    saved = pickle.loads(gzip.decompress(file.read_bytes()))
    for name, (table, _) in cases().items():
        pickled, expected, boosted = saved[name]
        model = pickle.loads(pickled)
        np.testing.assert_allclose(boosted_alone(model, table), boosted, atol=1e-5, err_msg=name)
        np.testing.assert_allclose(predictions(model, table), expected, atol=1e-4, err_msg=name)


@pytest.mark.parametrize("name", ["two classes", "three classes", "a number", "ordered classes"])
def test_plain_arrays_predict_as_xgboost_does(name, monkeypatch):
    import xgboost

    train = xgboost.train
    boosters = []

    def recorded(*arguments, **settings):
        boosters.append(train(*arguments, **settings))
        return boosters[-1]

    monkeypatch.setattr(xgboost, "train", recorded)
    table, settings = cases()[name]
    ensemble = rs.ReductEnsembleLearner(n_members=10, **settings)(table[::3])._ensemble
    member = ensemble.members[0]
    terms = ensemble.inputs.of(table.X[:, np.argsort([v.name for v in table.domain.attributes])])
    ours = member.intercept + member.trees.sums(terms.tamed)
    theirs = boosters[-1].inplace_predict(terms.tamed, predict_type="margin")
    np.testing.assert_allclose(ours, theirs.reshape(ours.shape), atol=1e-4)
    assert isinstance(member, boosting.BoostedTrees) and b"xgboost" not in pickle.dumps(ensemble)
