"""An independent engine reads the exported PMML, and must say what the model says."""

import json
import subprocess
import sys
from functools import cache

import numpy as np
import pandas as pd
import pytest
from Orange.data import DiscreteVariable, Domain, Table, TimeVariable
from Orange.preprocess import Normalize

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.estimators import ScorecardClassifier
from tests import pmml_engine
from tests.exported_cards import SETTINGS, card, reason_codes
from tests.made_up import table_of


@cache
def other_cards():
    random = np.random.default_rng(0)
    days = 86_400.0 * random.integers(18_000, 19_000, (400, 1))
    is_late = (days[:, 0] > 86_400 * 18_600) ^ (random.random(400) < 0.1)
    domain = Domain([TimeVariable("opened", have_date=1)], DiscreteVariable("y", ("no", "yes")))
    dated = Table.from_numpy(domain, days, 1.0 * is_late)
    # Both columns have the same points, and the middle line has exactly the average.
    grid = np.array([[a, b] for a in range(3) for b in range(3)]).repeat(101, axis=0)
    tied = table_of(grid, np.arange(909) % 101 < 10 + 20 * grid.sum(axis=1), categorical=[0, 1])
    noise = table_of(random.normal(size=(200, 1)), random.random(200) < 0.3)
    tables = {"dates": (dated, dated), "ties": (tied, tied[::101]), "blank": (noise, noise[:3])}
    return {name: (rs.ScorecardLearner()(known), new) for name, (known, new) in tables.items()}


def model_and_rows(name):
    return other_cards()[name] if name in other_cards() else card(name)


def cells_of(rows):
    """Categories come in capitals, which the model mends too."""

    def cell(value):
        if np.isnan(value):
            return None
        return (
            float(value)
            if type(value.variable).__name__ == "ContinuousVariable"
            else str(value).upper()
        )

    return [{v.name: cell(row[v]) for v in rows.domain.attributes} for row in rows]


@cache
def frame_and_classifier():
    new = card("plain")[1]
    frame = pd.DataFrame({"debt": new.X[:, 1].clip(max=3), "kind": np.where(new.Y, "a", "b")})
    return frame, ScorecardClassifier(keep=["debt"], scale=rs.Scale()).fit(frame, new.Y)


def outputs():
    jobs = {}
    for name in (*SETTINGS, "number", *other_cards()):
        model, new = model_and_rows(name)
        jobs[name] = model.to_pmml(), cells_of(new)
    frame, classifier = frame_and_classifier()
    jobs["estimator"] = classifier.to_pmml(), json.loads(frame.to_json(orient="records"))
    command = [sys.executable, pmml_engine.__file__]
    done = subprocess.run(
        command, input=json.dumps([*jobs.values()]), capture_output=True, text=True
    )
    assert not done.returncode, done.stderr
    return dict(zip(jobs, map(pd.DataFrame, json.loads(done.stdout)), strict=True))


def test_the_engine_gives_the_same_totals_answers_and_reasons():
    """It is one test, since each process that runs one would start Java anew."""
    for name, said in outputs().items():
        if name == "estimator":
            frame, classifier = frame_and_classifier()
            assert said["Total"].tolist() == classifier.totals(frame).tolist()
            continue
        model, new = model_and_rows(name)
        total = "Total (computed)" if "Total" in model.domain else "Total"
        assert said[total].tolist() == model.totals(new).tolist(), name
        if name == "number":
            np.testing.assert_allclose(said["Answer"], model(new))
            continue
        assert said["Answer"].tolist() == [("no", "yes")[int(answer)] for answer in model(new)]
        bad = model(new, model.Probs)[:, model.card.scale.bad]
        np.testing.assert_allclose(said[f"Probability of {model.bad_class}"], bad)
        assert bool(model.card.terms) == (name != "blank"), name
        if name != "blank":
            codes = said[[f"Reason code {rank}" for rank in (1, 2, 3)]].astype(object)
            assert codes.where(codes.notna(), None).values.tolist() == reason_codes(model, new), (
                name
            )


def test_what_pmml_cannot_hold_is_refused():
    with pytest.raises(ValueError, match="one for each class"):
        rs.ScorecardLearner(lines=8)(Table("iris")).to_pmml()
    normalized = rs.ScorecardLearner(lines=8, preprocessors=[Normalize()])(Table("housing"))
    with pytest.raises(ValueError, match="PMML cannot follow"):
        normalized.to_pmml()
    with pytest.raises(ValueError, match="control character"):
        rs.ScorecardLearner(reasons={"sex": "R\x00"})(Table("titanic")).to_pmml()
