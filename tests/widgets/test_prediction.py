"""Prediction in the widgets."""

import numpy as np
import pytest
from AnyQt.QtGui import QFont
from Orange.data import ContinuousVariable, Domain, Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.orange.reducers.from_recipe import reducer_in
from orangecontrib.roughsets.storage import recipe
from orangecontrib.roughsets.widgets.owroughreducer import OWRoughReducer
from tests import made_up, planted
from tests.tickets import tickets
from tools.workflow import description

from .conftest import BY_RADIUS
from .test_controls import click, pick

NAME = "Rough Reducer"


@pytest.fixture
def table():
    """x0 and x1 decide together, x2 copies x0, and the rest is noise."""
    pair, _ = made_up.pair(np.random.default_rng(0), n=150)
    return made_up.table_of(np.c_[pair.X[:, :2], 2 * pair.X[:, 0], pair.X[:, 2:4]], pair.Y > 0)


@pytest.fixture
def reducer(bench, table):
    return bench.fed(table, NAME)


def test_a_new_reducer_gives_a_sentence_a_table_and_a_curve(bench, reducer, table):
    found, view = rs.PredictiveReducer().find(table), reducer.view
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
    assert "never kept" in reducer.unused.label.text()
    verdicts = bench.output(NAME, "Verdicts")
    assert tuple(verdicts.metas[verdicts.X[:, 0] == 0, 0]) == bench.names(NAME)


def test_the_check_takes_the_chosen_score_and_reaches_the_report(bench, reducer):
    bench.awaits_checks = True
    bench.change(reducer.score_form, score="accuracy")
    assert "its accuracy is" in reducer.view.remarks.text()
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
    last = rounds.get_column(f"Round {len(found.rounds)}")
    assert set(rounds.metas[last == 0, 0]) == set(found.names) and set(last) == {0, 2}
    assert bench.names(accelerator.name) == found.names
    assert "on 150 rows accepted 2 columns and rejected 3" in accelerator.headline.text()
    accelerator.compare_button.click()
    bench.settle()
    assert accelerator.compared.text().startswith("On this table it saves no time")
    assert accelerator.compared.text().endswith("Both keep the same columns.")


def test_the_accelerator_shows_the_rows_of_each_round(bench):
    values = np.random.default_rng(0).normal(size=(70_000, 8))
    widget = bench.fed(
        made_up.table_of(values[:, :7], values[:, 0] > values[:, 7]), "Three-Way Accelerator"
    )
    assert bench.names(widget.name) == ("x0",)
    assert "Samples of 16,000 rows" in widget.headline.text()
    titles = widget.grid.grid.column_names
    assert "16,000" in titles[0] and "70,000" in titles[-1]


def test_a_saved_prediction_stays_free_of_the_granulation_until_asked(bench):
    bench.chain("iris", BY_RADIUS)
    widget = bench.add(NAME, reducer={"measure": "prediction"}, mended=[], __version__=2)
    bench.link("Neighborhood Granulation", "Data", NAME)
    bench.settle()
    passed_on = recipe.read(bench.output(NAME, "Data"))[0]
    assert reducer_in(passed_on).granulation is None
    assert passed_on.granulation == rs.Granulation()
    widget.binding.override.click()
    bench.settle()
    assert reducer_in(recipe.read(bench.output(NAME, "Data"))[0]).granulation == rs.Granulation()


def test_several_decisions_pass_down_the_chain(bench):
    random = np.random.default_rng(0)
    values = random.normal(size=(200, 5))
    attributes = [ContinuousVariable(f"x{i}") for i in range(5)]
    domain = Domain(attributes, [ContinuousVariable("first"), ContinuousVariable("second")])
    decisions = values[:, :2] + 0.3 * random.normal(size=(200, 2))
    bench.awaits_checks = True
    widget = bench.fed(
        Table.from_numpy(domain, values, decisions), "Neighborhood Granulation", NAME
    )
    assert set(bench.names(NAME)) == {"x0", "x1"} and not bench.messages(3)
    widget.view.tables.setCurrentIndex(1)
    rows = widget.view.tables.currentWidget().rows.rows
    assert {row[0]: row[-1] for row in rows} == {"first": "x0", "second": "x1"}
    assert all(row[2].startswith("R² 0.") for row in rows)


def test_selecting_a_column_or_a_pair_draws_its_effect(bench):
    random = np.random.default_rng(0)
    values = random.normal(size=(1500, 4))
    score = values[:, 0] + 2 * values[:, 1] * values[:, 2] + 0.5 * random.normal(size=1500)
    widget = bench.fed(made_up.table_of(values, score > 0), NAME)
    found, view, drawn = widget.result.reduct, widget.view, widget.effect
    view.table.selectRow(found.order.index("x0"))
    assert view.picture is drawn and drawn.sentence.text() == found.effects["x0"].sentence
    pairs = view.tables.widget(1)
    pairs.selectRow(0)
    assert set(pairs.rows.rows[0][0].split(" with ")) == {"x1", "x2"}
    assert "act together" in drawn.sentence.text()
    view.table.selectRow(found.order.index("x3"))
    assert view.picture is view.plot
    widget.create_report_html()
    assert "The effect of x0" in widget.report_html and "act together" in widget.report_html


def test_a_noisy_leak_is_asked_about_and_set_aside_in_one_click(bench):
    random = np.random.default_rng(0)
    values = random.normal(size=(1500, 3))
    is_bad = values[:, 0] + 1.5 * random.normal(size=1500) > 2.8
    calls = random.random(1500) < np.where(is_bad, 0.96, 0.055)
    widget = bench.fed(made_up.table_of(np.c_[values, calls], is_bad), NAME)
    question = widget.leaks.question
    assert "x3" in bench.names(NAME)
    assert "When is 'x3' recorded?" in question.label.text()
    assert "without it the other columns reach 0.8" in question.label.text()
    bench.awaits_checks = True
    question.button.click()
    bench.settle()
    assert bench.names(NAME) == ("x0",)
    assert widget.check.difference > -0.05  # the leak is not among "all columns"
    assert not bench.messages(2)


def test_a_plain_leak_gets_one_note(bench):
    values = np.random.default_rng(0).normal(size=(300, 3))
    is_bad = values[:, 0] > values[:, 2]
    widget = bench.fed(made_up.table_of(np.c_[values[:, :2], is_bad], is_bad), NAME)
    (note,) = bench.messages(2)[NAME].splitlines()
    assert "When is 'x2' recorded?" in note and not widget.doubts.label.text()
    widget.create_report_html()
    assert widget.report_html.count("recorded?") == 1


@pytest.mark.parametrize("name", [NAME, "Rough Rules"])
def test_a_leak_is_answered_either_way_and_the_answer_can_be_undone(bench, name):
    table = planted.loans(0, leak=True, n=600)
    leaks = bench.fed(table, name).leaks
    leaks.question.controls[1].click()
    bench.settle()
    assert not leaks.text and "Known before the decision: 'calls'" in leaks.undo.label.text()
    leaks.undo.button.click()
    bench.settle()
    leaks.question.button.click()
    bench.settle()
    model = bench.output(name, "Learner")(table)  # as Test and Score calls it
    assert not leaks.text and "calls" not in [v.name for v in model.profile.variables]


def test_without_a_decision_one_click_finds_the_columns_that_stand_in(bench):
    random = np.random.default_rng(0)
    values = random.normal(size=(200, 2)).repeat(3, axis=1) + 0.05 * random.normal(size=(200, 6))
    widget = bench.chain("iris", NAME)
    bench.change(widget.reducer_form, size=2)
    bench.feed(Table.from_numpy(Domain([ContinuousVariable(n) for n in "abcxyz"]), values))
    widget.offer.controls[-1].click()
    bench.settle()
    first, second = sorted(bench.names(NAME))
    assert first in "abc" and second in "xyz" and not bench.messages(2)


def test_the_word_automatic_fits_under_a_large_font(bench):
    widget = bench.add(NAME)
    widget.setFont(QFont("DejaVu Sans", 16))
    widget.show()
    bench.settle()
    spin = widget.reducer_form.controls["size"]
    assert spin.lineEdit().width() >= spin.fontMetrics().horizontalAdvance("automatic") + 4


def test_settings_of_release_1_keep_their_measure():
    settings = {"reducer": {"tune": False}}
    OWRoughReducer.migrate_settings(settings, 1)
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
    rows, says = bench.output(name, "Model").witnesses(housing)
    deciding = bench.output(name, "Deciding Rows")
    np.testing.assert_array_equal(deciding.ids, housing.ids[rows.ravel()])
    np.testing.assert_allclose(deciding.get_column("Say"), says.ravel())
    assert len(widget.table.rows.rows) == 120 and not bench.messages(3)


def test_dates_and_text_pass_through_the_chain(bench, tmp_path):
    tickets(700).to_csv(file := tmp_path / "tickets.csv", index=False)
    chain = "Decision Table", NAME, "Three-Way Accelerator", "Rough Rules"
    bench.fed(rs.read_table(file), *chain)
    assert not bench.messages(3)
    assert "message" in bench[NAME].result.reduct.names
    assert "message" in bench.output("Three-Way Accelerator", "Rounds").metas
    assert "message mentions 'refund'" in bench.output("Rough Rules", "Model").used_columns()
    bench["Decision Table"].guesses.buttons["Make no columns"].click()
    bench.settle()
    assert set(bench[NAME].result.reduct.order) == {"answered", "channel"}
