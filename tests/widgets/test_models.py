"""Reduct Ensemble and Neighborhood Classifier obey what is chosen upstream."""

import numpy as np

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.storage.recipe import Recipe, attach
from tests.tables import make, noise, numeric

ENSEMBLE, CLASSIFIER = "Reduct Ensemble", "Neighborhood Classifier"


def table_with(**recipe):
    values = noise(150, 4).X
    return attach(make(values, values[:, :2].sum(axis=1) > 2 * values.mean()), Recipe(**recipe))


def test_the_ensemble_names_a_far_decision(bench):
    values = noise(60, 2).X
    far = numeric(values, [1e6, *values[1:, 0]])
    widget = bench.fed(far, (ENSEMBLE, {"ensemble": {"n_members": 2}}))
    assert "the value 1e+06" in widget.doubts.label.text()
    bench.feed(numeric(values, values[:, 0]))
    assert not widget.doubts.label.text()


def test_the_ensemble_says_how_well_it_predicts_and_follows_each_choice(bench):
    widget = bench.fed(table_with(), (ENSEMBLE, {"ensemble": {"n_members": 5}}))
    assert widget.headline.text().startswith("On unseen rows it is right for")

    bench.feed(table_with(prediction={"size": 1}, gain=("a0", "a1")))
    model = bench.output(ENSEMBLE, "Model")
    assert len(model.used_columns()) == 1
    assert set(model.weights) == {"boosted trees", "additive model"}

    exact = {"measure": rs.Entropy(), "keep": (), "max_attributes": 1}
    bench.awaits_checks = True
    bench.feed(table_with(reducer=exact))
    assert bench.output(ENSEMBLE, "Learner").reducer.measure == rs.Entropy()
    assert {len(reduct) for reduct in bench.output(ENSEMBLE, "Model").reducts} == {1}
    assert "unseen rows it" in widget.headline.text()

    bench.change(widget.form, diversity="learned")
    assert "do not use the exact measure" in widget.unused.label.text()
    bench.feed(table_with(reduced=True))
    assert "cannot be told here" in widget.headline.text()


def test_reducts_of_a_large_table_are_tested_on_a_click(bench):
    bench.awaits_checks = True
    codes = np.arange(5001)[:, None] % 2
    settings = {"ensemble": {"diversity": "random", "n_members": 1}}
    widget = bench.fed(make(codes, codes[:, 0]), (ENSEMBLE, settings))
    assert "has not been tested" in widget.headline.text()
    widget.offer.button.click()
    bench.settle()
    assert widget.headline.text().startswith("On unseen rows it is right for 100%")


def test_saved_workflows_keep_their_kind(bench):
    saved = {"ensemble": {"seed": 2}}
    type(bench.add(ENSEMBLE)).migrate_settings(saved, 2)
    assert saved["ensemble"]["diversity"] == "learned"
    type(bench.add(CLASSIFIER)).migrate_settings(saved, 1)
    assert saved["neighborhoods"]["mode"] == "fixed"


def test_the_classifier_follows_upstream_and_shows_the_deciding_rows_values(bench):
    table = table_with(prediction={"size": 1, "keep": ("a1",)})
    widget = bench.fed(table, CLASSIFIER)
    bench.link("File", "Data", CLASSIFIER, "Test Data")
    bench.settle()
    widget.table.selectRow(3)
    rows = bench.output(CLASSIFIER, "Model").witnesses(table[3:4])[0][0]
    name, *cells = widget.comparison.rows.rows[2]
    assert name == "a1" and len(widget.comparison.rows.rows) == 3
    assert cells == [f"{value:.7g}" for value in table.X[[3, *rows], 1]]

    bench.feed(table_with(granulation=rs.Granulation(radius=0.3)))
    learner = bench.output(CLASSIFIER, "Learner")
    assert not learner.learned and learner.granulation.radius == 0.3
