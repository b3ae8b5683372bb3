"""Widgets in a row, and the recipe that they pass on."""

import json

import numpy as np
import pytest
from Orange.data import Table
from Orange.evaluation import CrossValidation

import orangecontrib.roughsets as rs
from tests import loans, made_up

from .conftest import BY_HYBRID, BY_RADIUS
from .test_controls import select

TABLE, GRANULATION, REDUCER, ACCELERATOR, ENSEMBLE = MAIN = (
    "Decision Table",
    "Neighborhood Granulation",
    "Rough Reducer",
    "Three-Way Accelerator",
    "Reduct Ensemble",
)

WEAK = 0.15


def through_select_rows(bench, file):
    bench.chain(file, TABLE, BY_RADIUS, "Select Rows")
    bench.add(REDUCER, reducer={"measure": "hybrid"})
    bench.link("Select Rows", "Matching Data", REDUCER, "Data")
    bench.settle()


def test_a_radius_changed_upstream_changes_the_reduct(bench):
    through_select_rows(bench, "heart_disease")
    found = set()
    for radius in (0.1, 1):
        bench.change(bench[GRANULATION].form, radius=radius)
        reducer = rs.RoughReducer(granulation=rs.Granulation(radius=radius))
        assert bench.names(REDUCER) == reducer.find(Table("heart_disease")).names
        assert f"From upstream: radius {radius}" in bench[REDUCER].granulation_box.source.text()
        found.add(bench.names(REDUCER))
    assert len(found) == 2


def test_a_file_without_a_target_reaches_its_reduct(bench, tmp_path):
    through_select_rows(bench, loans.save(tmp_path / "loans.csv", encoding="utf-16"))
    assert set(bench.names(REDUCER)) == loans.REDUCT


def test_the_samples(bench, reference):
    through_select_rows(bench, reference.sample("clean"))
    for file in sorted((reference.folder / "samples").glob("*.csv")):
        bench.feed(Table(str(file)))
        if file.stem in ("title-row", "no-header"):
            assert "CSV File Import" in bench.messages(3)[TABLE]
            assert bench.output(REDUCER, "Reduced Data") is None
            continue
        if file.stem == "letter-case":
            bench[TABLE].guesses.buttons["Merge them"].click()
            bench.settle()
        if file.stem == "conflicts":
            assert bench.output(TABLE, "Conflicts").get_column("Row").tolist() == [1, 13]
            continue
        assert set(bench.names(REDUCER)) == set(bench.names(TABLE, "Data")[:3]), file.name


def test_the_whole_chain_scores_as_the_script_does(bench):
    heart = Table("heart_disease")[::2]
    ensemble = ENSEMBLE, {"ensemble": {"diversity": "random", "n_members": 4}}
    bench.fed(heart, TABLE, BY_RADIUS, BY_HYBRID, ACCELERATOR, ensemble)
    bench.add("Test and Score", n_folds=1)  # the second choice: 3 folds
    bench.link(TABLE, "Data", "Test and Score")
    bench.link(ENSEMBLE, "Learner", "Test and Score")
    settings, seen = {"three_way": True}, set()
    for form, values, setting in [
        (bench[ACCELERATOR].three_way_form, {"reject_below": 0.25}, {"reject_below": 0.25}),
        (bench[GRANULATION].form, {"radius": 0.3}, {"granulation": rs.Granulation(radius=0.3)}),
        (bench[REDUCER].reducer_form, {"measure": "entropy"}, {"measure": rs.Entropy()}),
    ]:
        bench.change(form, **values)
        settings |= setting
        learner = rs.ReductEnsembleLearner(
            reducer=rs.RoughReducer(**settings), diversity="random", n_members=4
        )
        expected = CrossValidation(k=3, random_state=42)(heart, [learner])
        scored = bench.output("Test and Score", "Evaluation Results")
        np.testing.assert_allclose(scored.probabilities, expected.probabilities)
        seen.add(bench.output(ENSEMBLE, "Model").reducts)
    assert len(seen) == 3


def test_each_of_the_five_widgets_has_a_setting_that_changes_what_follows(bench):
    """All but the ensemble's size is default. x0, x1 and x2 are strong, and x3 is barely there."""
    random = np.random.default_rng(0)
    values = random.normal(size=(1500, 6))
    odds = np.exp(values @ [1.5, 1.2, 1.0, WEAK, 0, 0])
    table = made_up.table_of(values, random.random(1500) < odds / (1 + odds))
    bench.fed(table, *MAIN[:-1], (ENSEMBLE, {"ensemble": {"n_members": 10}}))

    def used():
        return {name for reduct in bench.output(ENSEMBLE, "Model").reducts for name in reduct}

    assert {"x0", "x1", "x2"} <= used()
    bench.add("Naive Bayes")  # as the members, it makes the six further fits quick
    bench.link("Naive Bayes", "Learner", ENSEMBLE)

    bench.change(bench[ACCELERATOR].three_way_form, confidence=50.0)
    assert "x3" in used()
    bench.change(bench[ACCELERATOR].three_way_form, confidence=99.0)
    assert "x3" not in used()

    select(bench[TABLE].view, "x2")
    bench[TABLE].buttons["ignored"].click()
    bench.settle()
    assert used() == {"x0", "x1"}

    bench.change(bench[REDUCER].reducer_form, size=1)
    assert used() == {"x0"}

    bench[GRANULATION].override(["x0"], [100.0], None)  # all of its values are now alike
    bench.settle()
    assert used() == {"x1"}

    before = bench.output(ENSEMBLE, "Model")(table, 1)
    bench.change(bench[ENSEMBLE].form, n_members=3)
    assert not np.allclose(bench.output(ENSEMBLE, "Model")(table, 1), before)


def test_the_check_starts_by_itself_on_50_000_rows(bench):
    bench.awaits_checks = True
    values = np.random.default_rng(0).normal(size=(50_000, 4))
    reducer = bench.fed(made_up.table_of(values[:, :3], values[:, 0] > values[:, 3]), REDUCER)
    assert bench.names(REDUCER) == ("x0",)
    assert reducer.check.holds
    assert reducer.check.verdict in reducer.view.remarks.text()


def test_inherited_settings_can_be_overridden_and_are_never_saved(bench):
    reducer = bench.chain("iris", BY_RADIUS, BY_HYBRID)
    bench.change(bench[GRANULATION].form, radius=0.2)
    assert bench.output(REDUCER, "Preprocessor").granulation.radius == 0.2
    assert reducer.settingsHandler.pack_data(reducer)["granulation"]["radius"] == 1
    reducer.granulation_box.override.click()
    bench.settle()
    assert bench.output(REDUCER, "Preprocessor").granulation.radius == 1
    assert "roughsets" not in bench.output("File", "Data").attributes


def test_a_measure_that_cannot_be_accelerated_falls_back_with_a_warning(bench):
    bench.chain("iris", REDUCER, ACCELERATOR)
    bench.change(bench[REDUCER].reducer_form, measure="quality")
    assert "no three-way search" in bench.messages(2)[ACCELERATOR]
    assert bench.output(ACCELERATOR, "Preprocessor").three_way
    assert isinstance(bench.output(ACCELERATOR, "Preprocessor"), rs.PredictiveReducer)


def test_a_reduced_table_gets_a_notice(bench):
    bench.chain("zoo", BY_HYBRID)
    bench.add(ACCELERATOR)
    bench.link(REDUCER, "Reduced Data", ACCELERATOR, "Data")
    bench.settle()
    assert "connect the Data output" in bench.messages(1)[ACCELERATOR]
    assert set(bench.names(ACCELERATOR)) == set(bench.names(REDUCER))


@pytest.mark.parametrize(
    ("recipe", "words"),
    [
        ("{", "damaged"),
        (7, "damaged"),
        ("[]", "damaged"),
        (json.dumps({"version": 1, "granulation": {"radius": -1}}), "damaged"),
        (json.dumps({"version": 1, "reducer": {"measure": {"name": "?"}}}), "damaged"),
        (json.dumps({"version": 99, "granulation": {"radius": 3}}), "newer version"),
    ],
)
def test_an_unusable_recipe_gives_a_warning_and_the_defaults(bench, recipe, words):
    zoo = Table("zoo")
    zoo.attributes["roughsets"] = recipe
    bench.fed(zoo, BY_HYBRID)
    assert words in bench.messages(2)[REDUCER]
    assert bench.output(REDUCER, "Preprocessor").granulation == rs.Granulation()
