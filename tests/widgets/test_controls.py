"""What each widget's own controls do."""

import numpy as np
import pytest
from AnyQt.QtCore import QPointF, Qt
from AnyQt.QtTest import QTest
from Orange.data import Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.core.exact.measures.measure import MEASURES
from orangecontrib.roughsets.preparation import tables
from orangecontrib.roughsets.reporting.labels import PAPER_TITLES
from orangecontrib.roughsets.storage import recipe
from orangecontrib.roughsets.widgets.owneighborhoodgranulation import PRESETS
from orangecontrib.roughsets.widgets.shared.forms.dialogs import Picker
from tests import loans, made_up
from tests.scripting.test_guesses import COIN, X, csv, saved

from .conftest import BY_DEPENDENCY, BY_HYBRID, BY_RADIUS


def click(bench, widget, plot, x, y):
    widget.show()
    bench.settle()
    point = plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(x, y)))
    QTest.mouseClick(plot.viewport(), Qt.LeftButton, pos=point)
    bench.settle()


def select(view, text):
    view.filter.setText(text)
    view.selectAll()


def type_into(bench, line, text):
    line.selectAll()
    QTest.keyClicks(line, text)
    QTest.keyClick(line, Qt.Key_Return)
    bench.settle()


def pick(bench, widget, opener, text, button):
    opener.click()
    picker = widget.findChildren(Picker)[-1]
    select(picker.view, text)
    picker.buttons[button].click()
    picker.accept()
    bench.settle()


def test_decision_table_changes_several_columns_and_remembers_them(bench):
    widget = bench.chain("iris", "Decision Table")
    select(widget.view, "SEPAL")
    widget.buttons["ignored"].click()
    bench.settle()
    petals = ("petal length", "petal width")
    assert bench.names("Decision Table", "Data") == petals
    assert len(bench.output("Decision Table", "Data").domain.metas) == 2
    bench.feed(Table("zoo"))
    assert len(bench.names("Decision Table", "Data")) == 16
    bench.feed(Table("iris"))
    assert bench.names("Decision Table", "Data") == petals


def test_decision_table_mends_with_one_click_and_sends_conflicts(bench, tmp_path):
    rows = loans.changed("town", lambda i, cell: "*" if i == 3 else cell)
    file = loans.save(tmp_path / "loans.csv", [*rows, [*rows[0][:-1], "no"]])
    widget = bench.chain(file, "Decision Table")
    assert bench.output("Decision Table", "Conflicts").get_column("Row").tolist() == [1, 25]
    assert "Consistent rows: 92%" in widget.health.text()
    widget.guesses.buttons["Take '*' as missing"].click()
    bench.settle()
    assert np.isnan(bench.output("Decision Table", "Data").X).sum() == 1
    assert not bench.messages(2)


def test_decision_table_names_a_leak(bench, tmp_path):
    rows = [[*row[:-1], f"letter {row[-1]}", row[-1]] for row in loans.ROWS]
    file = loans.save(tmp_path / "loans.csv", rows, [*loans.HEADER[:-1], "sent", "granted"])
    widget = bench.chain(file, "Decision Table")
    assert "Enough for the class by itself: 'sent'" in widget.health.text()
    widget.file_form.open(saved(tmp_path, csv(sent=COIN, x=X, ok=COIN)))
    bench.feed(None)
    for answer, role in ((1, "condition"), (0, "ignored")):
        assert "When is 'sent' recorded?" in bench.messages(2)["Decision Table"]
        widget.leaks.question.controls[answer].click()
        bench.settle()
        assert not widget.leaks.text and widget.result.plan.roles["sent"] == role
        known = recipe.read(bench.output("Decision Table", "Data"))[0].known_before
        assert known == ("sent",) * (role == "condition")
        widget.forget()
        bench.settle()


def test_granulation_follows_its_plots(bench):
    name = "Neighborhood Granulation"
    widget = bench.chain("iris", BY_RADIUS)
    click(bench, widget, widget.radius_plot, 0.5, 0.5)
    radius = widget.granulation["radius"]
    assert radius == pytest.approx(0.5, abs=0.02)
    regions = rs.approximate(Table("iris"), granulation=rs.Granulation(radius=radius))
    data = bench.output(name, "Data")
    np.testing.assert_array_equal(data.get_column("Region") == 0, regions.positive)
    np.testing.assert_array_equal(data.get_column("Purity"), regions.purity)
    lower, upper = regions.lower("Iris-virginica"), regions.upper("Iris-virginica")
    click(bench, widget, widget.bars, lower.sum() + 2, 2)
    np.testing.assert_array_equal(bench.output(name, "Selected Data").ids, data.ids[upper & ~lower])
    assert bench.output(name, "Approximations").X[2, 0] == lower.sum()


def test_a_new_granulation_is_learned_and_a_saved_one_stays(bench):
    widget = bench.chain("iris", "Neighborhood Granulation")
    assert recipe.read(bench.output(widget.name, "Data"))[0].granulation.learned
    assert [row[0] for row in widget.table.rows.rows] == list(bench.names("File", "Data"))
    assert "±" in widget.table.rows.rows[3][2] and "most telling" in widget.headline.text()
    saved = bench.add(widget.name, "Saved", granulation={"radius": 0.4}, __version__=1)
    bench.link("File", "Data", "Saved")
    bench.settle()
    sent = recipe.read(bench.output("Saved", "Data"))[0].granulation
    assert sent == rs.Granulation(radius=0.4) and saved.curve is not None


def test_typed_cuts_and_radii_bind_prediction_and_bad_ones_change_nothing(bench):
    reducer = bench.chain("iris", "Neighborhood Granulation", "Rough Reducer")
    widget = bench["Neighborhood Granulation"]
    select(widget.table, "petal")
    type_into(bench, widget.editor.cuts, "1.75, 0.8")
    cuts = dict.fromkeys(["petal length", "petal width"], (0.8, 1.75))
    assert reducer.used_reducer.granulation.cuts == cuts
    shown = reducer.result.reduct.effects["petal width"].cuts["petal width"]
    assert shown and set(shown) <= {0.8, 1.75}  # the effect joins ranges that act alike
    for bad in ("1,5", "many", "inf"):
        type_into(bench, widget.editor.cuts, bad)
        assert "cannot be read" in widget.editor.note.text()
        assert reducer.used_reducer.granulation.cuts == cuts
    type_into(bench, widget.editor.radius, "0.25")
    assert not reducer.used_reducer.granulation.cuts
    assert widget.table.rows.rows[3][2] == "± 0.25 (yours)"
    widget.editor.reset.click()
    bench.settle()
    assert not reducer.used_reducer.granulation.radii


def test_granulation_shows_a_number_by_its_ranges_and_sends_the_number(bench):
    widget = bench.chain("housing", "Neighborhood Granulation")
    assert bench.output(widget.name, "Data").domain.class_var.name == "MEDV"
    lower, boundary, outside = bench.output(widget.name, "Approximations").X[:, :3].T
    assert len(lower) == 3 and lower.all() and boundary.all()
    np.testing.assert_array_equal(lower + boundary + outside, 506)


def test_a_textbook_table_opens_on_its_classes_and_keeps_its_codes_apart(bench):
    widget = bench.chain("iris", "Neighborhood Granulation")
    assert widget.tabs.currentWidget() is widget.columns_tab and not widget.textbook.sections()
    bench.feed(made_up.table_of(np.c_[[0.0, 1, 1, 4, 5, 5]], np.array([0, 1, 0, 1, 0, 0]) > 0))
    assert widget.tabs.currentWidget() is widget.textbook
    assert "{x2, x3}" in widget.textbook.page.toPlainText()
    assert bench.output(widget.name, "Data").get_column("Neighbors").tolist() == [1, 2, 2, 1, 2, 2]
    widget.create_report_html()
    assert "{x5, x6}" in widget.report_html


def test_granulation_presets_and_own_radii_reach_the_reducer(bench):
    bench.chain("iris", "Neighborhood Granulation", BY_HYBRID)
    widget, used = bench["Neighborhood Granulation"], set()
    for preset in PRESETS:
        widget.presets.textActivated.emit(preset)
        bench.settle()
        used.add(bench.output("Rough Reducer", "Preprocessor").granulation.describe())
    assert len(used) == len(PRESETS)
    select(widget.table, "petal w")
    type_into(bench, widget.editor.radius, "0.1")
    assert bench.output("Rough Reducer", "Preprocessor").granulation.radii == {"petal width": 0.1}


def test_reducer_offers_every_measure(bench):
    heart = Table("heart_disease")[::3]
    widget = bench.fed(heart, BY_HYBRID)
    measures = set()
    for key in MEASURES:
        bench.change(widget.reducer_form, measure=key)
        measure = bench.output("Rough Reducer", "Preprocessor").measure
        measures.add(measure)
        assert bench.names("Rough Reducer") == rs.RoughReducer(measure=measure).find(heart).names
    assert len(measures) == 7
    bench.awaits_checks = True
    bench.change(widget.reducer_form, measure="cost")
    assert widget.headline.text().endswith(widget.check.verdict)
    assert "Training cost per row" in widget.view.detail.text()
    assert not widget.reducer_form.controls["per_class"].isEnabled()


def test_clicking_the_curve_cuts_the_reduct_and_restores_it(bench):
    bench.awaits_checks = True
    widget = bench.chain("zoo", BY_HYBRID)
    whole = bench.names("Rough Reducer")
    assert widget.headline.text().startswith("5 of 16 attributes kept. The reduct holds")
    click(bench, widget, widget.view.plot, np.log(2), 0.7)
    assert bench.names("Rough Reducer") == whole[:2]
    click(bench, widget, widget.view.plot, np.log(5), 0.7)
    assert bench.names("Rough Reducer") == whole


def test_reducer_keeps_attributes_and_uses_the_connected_learner(bench):
    widget = bench.chain("zoo", BY_HYBRID)
    assert bench.output("Rough Reducer", "Learner").name == "entropy tree on a reduct (Hybrid)"
    pick(bench, widget, widget.marks.button, "domestic", "Always")
    assert bench.names("Rough Reducer")[0] == "domestic"
    bench.awaits_checks = True
    bench.add("kNN")
    bench.link("kNN", "Learner", "Rough Reducer")
    bench.settle()
    assert "By kNN" in widget.view.detail.text()


def test_accelerator_draws_the_rounds_and_compares(bench):
    name = "Three-Way Accelerator"
    widget = bench.chain("brown-selected", BY_DEPENDENCY)
    bench.change(widget.three_way_form, reject_below=0.5)
    table = Table("brown-selected")
    fast = rs.RoughReducer(measure=rs.Dependency(), three_way=True, reject_below=0.5).find(table)
    plain = rs.RoughReducer(measure=rs.Dependency()).find(table)
    assert bench.names(name) == fast.names
    assert len(bench.output(name, "Rounds")) == len(widget.grid.grid.row_names) == 79
    widget.compare_button.click()
    bench.settle()
    evaluations = [row[2] for row in widget.comparison.rows.rows]
    assert evaluations == [str(fast.evaluations), str(plain.evaluations)]


def test_ensemble_counts_votes_and_takes_a_base_learner(bench):
    widget = bench.chain("zoo", "Reduct Ensemble")
    bench.add("Naive Bayes")
    bench.link("Naive Bayes", "Learner", "Reduct Ensemble")
    bench.change(widget.form, diversity="alpha")
    reducts = bench.output("Reduct Ensemble", "Model").reducts
    assert len(reducts) == len(bench.output("Reduct Ensemble", "Reducts")) == 20
    assert bench.output("Reduct Ensemble", "Learner").base_learner.name == "Naive Bayes"
    for row in bench.output("Reduct Ensemble", "Attribute Votes"):
        assert row["Reducts"] == sum(str(row["Attribute"]) in reduct for reduct in reducts)


def test_a_new_ensemble_is_learned_and_takes_a_number_and_an_old_one_stays(bench):
    widget = bench.chain("housing", "Reduct Ensemble")
    assert bench.output(widget.name, "Learner").diversity == "learned"
    rows = bench.output(widget.name, "Attribute Votes")
    votes = {str(row["Attribute"]): float(row["Share"]) for row in rows}
    assert list(votes.values()) == sorted(votes.values(), reverse=True)
    # Nearly all members use any strong column, so which of those comes first is a near tie.
    assert min(votes["LSTAT"], votes["RM"]) > 0.8 > max(votes["CHAS"], votes["ZN"])
    old = {"ensemble": {"seed": 2}}
    widget.migrate_settings(old, 1)
    assert old["ensemble"] == {"diversity": "random", "seed": 2}


def test_explorer_selects_requires_and_forbids(bench):
    widget = bench.chain("zoo", "Reduct Explorer")
    reducts = rs.all_reducts(Table("zoo")).reducts
    widget.grid.selectColumn(20)
    assert bench.names("Reduct Explorer") == reducts[20]
    pick(bench, widget, widget.marks.button, "eggs", "Never")
    pick(bench, widget, widget.marks.button, "hair", "Always")
    fitting = [reduct for reduct in reducts if "hair" in reduct and "eggs" not in reduct]
    assert len(bench.output("Reduct Explorer", "Reducts")) == len(fitting) > 0
    pick(bench, widget, widget.marks.button, "legs", "Never")
    assert "No reduct meets" in widget.headline.text()
    assert bench.output("Reduct Explorer", "Reduced Data") is None


def test_explorer_forbids_what_is_never_kept_upstream(bench):
    upstream = recipe.Recipe().searching({"never": ("eggs",)})
    widget = bench.fed(recipe.attach(Table("zoo"), upstream), "Reduct Explorer")
    allowed = [reduct for reduct in rs.all_reducts(Table("zoo")).reducts if "eggs" not in reduct]
    assert set(widget.result.found.reducts) == set(allowed) and "eggs" in widget.marks.label.text()


def test_explorer_says_when_the_list_is_cut(bench):
    widget = bench.chain("zoo", "Reduct Explorer")
    bench.change(widget.form, limit=5)
    assert "incomplete" in bench.messages(2)["Reduct Explorer"]


@pytest.mark.parametrize(
    ("name", "least"),  # only the ensemble has members that learn their training rows by heart
    [("Reduct Ensemble", 0.9), ("Neighborhood Classifier", 0.8), ("Rough Rules", 0.8)],
)
def test_models_work_in_predictions_and_roc_analysis(bench, name, least):
    bench.chain("heart_disease", name)
    bench.add("Predictions")
    roc = bench.add("ROC Analysis")
    bench.link("File", "Data", "Predictions")
    bench.link(name, "Model", "Predictions", "Predictors")
    bench.link("Predictions", "Evaluation Results", "ROC Analysis")
    bench.settle()
    assert not bench.messages(3)
    model = bench.output(name, "Model")
    np.testing.assert_array_equal(roc.results.predicted[0], model(Table("heart_disease")))
    assert np.mean(roc.results.predicted == roc.results.actual) > least


def test_classifier_says_how_many_rows_have_no_neighbor(bench):
    widget = bench.chain("iris", ("Neighborhood Classifier", {"neighborhoods": {"mode": "fixed"}}))
    assert not bench.messages(2)
    bench.change(widget.granulation_box.form, radius=0)
    assert "Most rows have no neighbor" in bench.messages(2)["Neighborhood Classifier"]


def test_decisions_follow_the_losses(bench):
    name = "Three-Way Decisions"
    widget = bench.chain("heart_disease", name)
    bench.add("Naive Bayes")
    bench.link("File", "Data", "Naive Bayes")
    bench.link("Naive Bayes", "Model", name)
    bench.change(widget.form, target="1", false_reject=5)
    expected = rs.three_way_decisions(
        Table("heart_disease"), widget.model, losses=rs.Losses(false_reject=5), target="1"
    ).get_column("Decision")
    np.testing.assert_array_equal(bench.output(name, "Data").get_column("Decision"), expected)
    assert len(bench.output(name, "Deferred")) == (expected == 2).sum()
    assert "trained on these rows" in bench.messages(2)[name]


def without(table, name):
    return tables.select(table, (v.name for v in table.domain.attributes if v.name != name))


def test_column_choices_outlive_a_column_but_not_the_table(bench):
    heart, widget = Table("heart_disease"), bench.chain("heart_disease", "Decision Table")
    widget.roles = {"thal": "decision", "age": "ignored", "gender": "ignored"}
    widget.missing = "normal"
    bench.feed(without(heart, "age"))
    domain = bench.output("Decision Table", "Data").domain
    assert domain.class_var.values == ("reversable defect", "fixed defect")
    assert domain["gender"] in domain.metas
    bench.feed(Table("zoo"))
    assert (widget.roles, widget.missing) == ({}, "")


def test_a_forbidden_attribute_stays_so_when_another_goes(bench):
    widget = bench.chain("zoo", "Reduct Explorer")
    widget.set_marks(["eggs"], ["milk"])
    bench.feed(without(Table("zoo"), "eggs"))
    assert widget.wishes == {"milk": "forbidden"}
    assert "milk" not in bench.names("Reduct Explorer")


def test_kept_attributes_outlive_a_cut_of_a_wide_table(bench):
    widget, genes = bench.chain("brown-selected", BY_HYBRID), Table("brown-selected")
    widget.set_marks(["alpha 0", "diau g"], [])
    bench.feed(tables.select(genes, (v.name for v in genes.domain.attributes[:20])))
    assert widget.keep == ["alpha 0"]


def test_selected_rows_carry_the_granulation(bench):
    widget = bench.chain("iris", BY_RADIUS)
    bench.change(widget.form, radius=0.5)
    widget.select(["Iris-setosa", "outside"])
    assert recipe.read(bench.output(widget.name, "Selected Data"))[0].granulation.radius == 0.5


def test_a_weak_table_is_called_so_and_a_long_exact_check_waits_for_a_click(bench):
    bench.awaits_checks = True
    widget = bench.chain("titanic", BY_HYBRID)
    bench.change(widget.reducer_form, measure="dependency")
    assert widget.headline.text().endswith("That power is only 1%.")
    widget.check_button.click()
    bench.settle()
    assert widget.headline.text().endswith(widget.check.verdict)


def test_each_paper_has_the_same_preset_in_the_widget_and_in_scripts(bench):
    widget = bench.chain("iris", "Rough Reducer")
    for name, paper in PAPER_TITLES.items():
        widget.papers.textActivated.emit(paper.title)
        sent, meant = (
            bench.output("Rough Reducer", "Preprocessor"),
            rs.RoughReducer.from_paper(name),
        )
        for setting in ("measure", "granulation", "per_class"):
            assert getattr(sent, setting) == getattr(meant, setting)
