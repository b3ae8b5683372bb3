import re

import numpy as np
import pytest
from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QApplication
from Orange.data import Domain, Table
from Orange.preprocess import Normalize

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.storage.recipe import Recipe, attach
from tests.tables import make, survey

NAME = "Rough Rules"


@pytest.fixture
def widget(bench):
    return bench.fed(survey(800), NAME)


def give(bench, handler, value):
    handler(value)
    bench[NAME].handleNewSignals()
    bench.settle()


def test_a_new_widget_shows_few_rules_and_sends_the_rows_of_the_selected(bench, widget):
    assert widget.headline.text().startswith("2 rules and a default get 9")
    assert "gives 'no' to the remaining" in widget.others.text() and not bench.messages(2)
    assert bench.output(NAME, "Selected Data") is None
    rules = bench.output(NAME, "Rules")
    widget.view.sortByColumn(3, Qt.AscendingOrder)
    widget.view.selectRow(0)
    narrowest = rules[int(rules.get_column("Rows").argmin())]
    for _ in range(2):  # the selection outlasts a new fit
        selected = bench.output(NAME, "Selected Data")
        assert selected.get_column("Rule").tolist() == [narrowest["Rule"].value] * int(
            narrowest["Rows"]
        )
        bench.change(widget.form, max_rules=5)
    widget.export.set(dialect="mysql")
    widget.export.button.click()
    assert QApplication.clipboard().text() == bench.output(NAME, "Model").to_sql(dialect="mysql")


def test_test_data_gets_figures_and_reasons(bench, widget):
    new = survey(300, 1)
    give(bench, widget.set_test_data, new)
    share = np.mean(bench.output(NAME, "Model")(new) == new.Y)
    assert f"{share:.0%} of the test rows" in widget.headline.text()
    assert bench.output(NAME, "Rules").get_column("Test rows").sum() == 300
    assert widget.view.model().columnCount() == 7
    give(bench, widget.set_test_data, new.transform(Domain(new.domain.attributes))[:40])
    assert len(bench.output(NAME, "Explained Data")) == 40 and not bench.messages(2)
    give(bench, widget.set_test_data, Table("iris"))
    assert "The test data is not used" in bench.messages(2)[NAME]
    assert len(bench.output(NAME, "Explained Data")) == 800


@pytest.mark.filterwarnings("ignore::orangecontrib.roughsets.RoughSetWarning")
@pytest.mark.parametrize("mode", ["exact", "general"])
def test_a_preprocessor_keeps_the_viewers_rows_right_and_few_covered_rows_warn(bench, widget, mode):
    bench.change(widget.form, mode=mode)
    give(
        bench, widget.set_preprocessor, rs.RoughReducer(keep=["calls", "months"], max_attributes=2)
    )
    assert "rows meet no rule" in bench.messages(2)[NAME]
    viewer = bench.add("CN2 Rule Viewer")
    bench.link(NAME, "Model", "CN2 Rule Viewer", "Classifier")
    bench.settle()
    for view in (viewer.view, widget.view):
        view.selectRow(0)
    viewer.grab()
    theirs, ours = (bench.output(name, "Selected Data") for name in ("CN2 Rule Viewer", NAME))
    assert np.array_equal(theirs.ids, ours.ids)
    assert (bench.output(NAME, "Rules")[0]["Class"] == theirs.Y).sum() == bench.output(
        NAME, "Rules"
    )[0]["Support"]


def test_the_reducer_and_the_cuts_upstream_hold_until_they_are_unticked(bench, widget):
    def rules():
        return " ".join(bench.output(NAME, "Rules").get_column("Rule"))

    assert widget.form.controls["reduced"].isHidden() and widget.form.controls["cut"].isHidden()
    granulation = rs.Granulation(learned=True, cuts={"months": [20, 40]})
    bench.feed(attach(survey(800), Recipe(granulation, prediction={"never": ("plan",)})))
    assert {"20", "40"} >= set(re.findall(r"months . (\d+)", rules())) != set()
    assert "plan" not in rules() and not widget.unused.label.text()
    assert "plan" not in bench.output(NAME, "Learner")(survey(400, 1)).domain
    bench.change(widget.form, reduced=False, cut=False)
    assert "months ≥ 24" in rules() and "plan" in rules()
    bench.feed(attach(survey(100), Recipe(rs.Granulation(radius=0.5))))
    assert "cannot follow a radius" in widget.unused.label.text()


def test_a_small_table_a_rare_class_and_a_refused_export_are_explained(bench, widget):
    bench.feed(make([[0], [1], [2]] * 2, [0, 1, 0] * 2))
    assert widget.headline.text() == "3 rules get 100% of the training rows right."
    assert "6 rows are too few to test" in bench.messages(2)[NAME]
    give(bench, widget.set_preprocessor, Normalize())
    widget.export.button.click()
    assert "Nothing was copied. The model uses 'a0'" in widget.export.outcome.text()
    give(bench, widget.set_preprocessor, None)
    values = np.arange(1000)[:, None] % 20
    bench.feed(make(values, (values[:, 0] == 19) & (np.arange(1000) % 3 == 0)))
    assert "'c1' gathers under rule 1: 34% of the training rows there" in widget.headline.text()
    assert not bench.messages(2)
