import numpy as np
import pytest
from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QApplication
from Orange.data import Domain, Table

from orangecontrib import roughsets as rs
from tests.tables import survey

NAME = "Rough Rules"


@pytest.fixture
def widget(bench):
    widget = bench.chain("iris", NAME)
    bench.feed(survey(800))
    return widget


def give(bench, handler, value):
    handler(value)
    bench[NAME].handleNewSignals()
    bench.settle()


def test_a_new_widget_shows_few_rules_and_sends_the_rows_of_the_selected(bench, widget):
    assert widget.headline.text().startswith("2 rules and a default get 9")
    assert "They get 'no'" in widget.left.text() and not bench.messages(2)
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
    widget.sql_button.click()
    assert QApplication.clipboard().text() == bench.output(NAME, "Model").to_sql()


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
    assert "No rule covers" in bench.messages(2)[NAME]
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
