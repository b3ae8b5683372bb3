"""Prediction in the widgets."""

import numpy as np
import pytest
from Orange.data import Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.widgets.owroughreducer import OWRoughReducer
from orangecontrib.roughsets.widgets.shared import searching
from tests import made_up
from tools.workflow import description

from .test_controls import click, pick

NAME = "Rough Reducer"


@pytest.fixture
def table():
    """x0 and x1 decide together, x2 copies x0, and the rest is noise."""
    pair, _ = made_up.pair(np.random.default_rng(0), n=150)
    return made_up.table_of(np.c_[pair.X[:, :2], 2 * pair.X[:, 0], pair.X[:, 2:4]], pair.Y > 0)


@pytest.fixture
def reducer(bench, table, monkeypatch):
    monkeypatch.setattr(searching, "CHEAP_ROWS", 0)
    bench.add_file("iris")
    bench.settle()
    widget = bench.add(NAME, reducer={})
    bench.feed(table)
    bench.link("File", "Data", NAME)
    bench.settle()
    return widget


def test_a_new_reducer_gives_a_sentence_a_table_and_a_curve(bench, reducer, table):
    found, view = rs.PredictiveReducer().find(table), reducer.searching.view
    assert reducer.reducer_form.controls["measure"].currentIndex() == 0
    assert reducer.headline.text() == found.summary and bench.names(NAME) == found.names
    verdicts = bench.output(NAME, "Verdicts")
    listed = [(str(row["Attribute"]), str(row["Verdict"])) for row in verdicts]
    assert listed == [row[:2] for row in view.table.rows.rows] == list(found.verdicts.items())
    assert [verdict for _, verdict in listed] == ["keep", "keep", "replaceable", "drop", "drop"]
    click(bench, reducer, view.plot, np.log(4), 0.3)
    assert bench.names(NAME) == found.order[:4]
    pick(bench, reducer, reducer.marks.button, "x1", "Never")
    assert "x1" not in bench.names(NAME) and reducer.headline.text().startswith("Nothing predicts")
    bench.change(reducer.reducer_form, measure="hybrid")
    assert "never kept" in reducer.unused.label.text() and bench.output(NAME, "Verdicts") is None


def test_the_check_takes_the_chosen_score_and_reaches_the_report(bench, reducer):
    bench.change(reducer.searching.score_form, score="accuracy")
    reducer.searching.view.check_button.click()
    bench.settle()
    assert "its accuracy is" in reducer.searching.view.verdict.text()
    reducer.create_report_html()
    for part in ("Keep 2 of 5", "its accuracy is", "150 rows", "Nearly a copy", "Prediction"):
        assert part in reducer.report_html


def test_rank_and_the_accelerator_follow_it(bench, reducer):
    found, accelerator = reducer.result.reduct, bench.add("Three-Way Accelerator")
    bench.add("Rank", selected_methods=set())
    bench.link(NAME, "Data", accelerator.name)
    bench.link("File", "Data", "Rank")
    bench.link(NAME, "Scorer", "Rank")
    bench.settle()
    scores = bench.output("Rank", "Scores")
    assert tuple(scores.metas[np.argsort(-scores.get_column("Prediction")), 0]) == found.order
    rounds = bench.output(accelerator.name, "Rounds")
    states = [[str(row[f"Round {i}"]) for i in (1, 4)] for row in rounds]
    assert states == [["deferred", "accepted"]] * 2 + [["deferred", "rejected"]] * 2 + [
        ["rejected"] * 2
    ]
    assert bench.names(accelerator.name) == found.names
    accelerator.unused.button.click()
    bench.settle()
    assert bench.output(accelerator.name, "Preprocessor").measure == rs.Dependency()


def test_an_unused_granulation_is_named_and_offered(bench, monkeypatch):
    monkeypatch.setattr(searching, "CHEAP_ROWS", 0)
    bench.chain("iris", "Neighborhood Granulation")
    widget = bench.add(NAME, reducer={})
    bench.link("Neighborhood Granulation", "Data", NAME)
    bench.settle()
    assert "not used" in widget.unused.label.text()
    widget.unused.button.click()
    bench.settle()
    assert bench.names(NAME) == rs.RoughReducer().find(Table("iris")).names


def test_settings_of_release_1_keep_their_measure():
    OWRoughReducer.migrate_settings(settings := {"reducer": {"tune": False}}, 1)
    assert settings == {"reducer": {"measure": "hybrid"}}


@pytest.mark.parametrize("name", [NAME, "Three-Way Accelerator"])
def test_a_workflow_with_tuning_opens_with_prediction_and_says_so(bench, name):
    widget = bench.add(name, reducer={"measure": "entropy", "tune": True}, __version__=1)
    assert widget.reducer["measure"] == "prediction"
    assert "Prediction has replaced" in str(widget.Information.migrated)
    assert not widget.settingsHandler.pack_data(widget)["migrated"]


def test_a_drag_preselects_the_whole_table():
    names = [output.name for output in description(NAME).outputs]
    assert names.index("Data") < names.index("Reduced Data")


def test_the_classifier_learns_a_number_and_lists_the_deciding_rows(bench):
    name, housing = "Neighborhood Classifier", Table("housing")[:120]
    widget = bench.chain("iris", name)
    bench.link("File", "Data", name, "Test Data")
    bench.feed(housing)
    widget.unused.button.click()
    bench.settle()
    rows, says = bench.output(name, "Model").witnesses(housing)
    deciding = bench.output(name, "Deciding Rows")
    np.testing.assert_array_equal(deciding.ids, housing.ids[rows.ravel()])
    np.testing.assert_allclose(deciding.get_column("Say"), says.ravel())
    assert len(widget.table.rows.rows) == 120 and not bench.messages(3)
