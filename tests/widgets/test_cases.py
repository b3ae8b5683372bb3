"""The view in which one row is explained and changed."""

import pytest
from AnyQt.QtCore import Qt
from Orange.classification import LogisticRegressionLearner
from Orange.data import Table
from Orange.regression import LinearRegressionLearner

from orangecontrib.roughsets.widgets.scorecard.cases import HIGH, LOW, VALUE, WAY, CasesView
from tools.workflow import wait_until


@pytest.fixture
def view(bench):
    view = CasesView([], {})
    yield view
    for task in view.tasks:
        task.shutdown()


def settled(view):
    wait_until(lambda: view.account is not None, 30)
    return view.account


def item(view, name, column):
    return view.cells.item(view.cells.findItems(name)[0].row(), column)


def test_a_row_is_explained_changed_and_advised(view):
    heart = Table("heart_disease")
    model = LogisticRegressionLearner()(heart)
    view.show_cases(heart, model, heart)
    assert settled(view).answer.startswith("Row 1: ")
    view.resize(650, 400)
    view.show()
    assert view.table.horizontalHeader().length() <= view.table.viewport().width()
    view.rows.selectRow(1)
    assert "narrowing = 1" in settled(view).answer
    assert view.account.reasons.startswith("Main reasons: major vessels colored is high (3);")
    assert "major vessels colored from 3" in view.account.advice

    item(view, "major vessels colored", WAY).setText("only up")
    assert "major vessels" not in settled(view).advice
    item(view, "major vessels colored", HIGH).setText("2")
    assert view._limits == {"major vessels colored": [None, 2, "up"]}
    for column, text in ((WAY, "any way"), (HIGH, ""), (LOW, "1")):
        item(view, "major vessels colored", column).setText(text)
    assert "colored from 3 to 0" not in settled(view).advice
    assert CasesView([], view._limits).with_bounds.isChecked()
    item(view, "major vessels colored", WAY).setText("not at all")
    assert "major vessels" not in settled(view).advice and view._fixed == ["major vessels colored"]
    view.advice.button.click()
    assert "with your changes" in settled(view).answer and "narrowing = 0" in view.account.answer
    view.undo.click()
    assert settled(view).answer.startswith("Row 2: ")

    item(view, "age", VALUE).setText("old")
    assert settled(view).answer.startswith("Row 2: ") and item(view, "age", VALUE).text() == "67"
    item(view, "chest pain", VALUE).setText("typical ang")
    assert "with your changes" in settled(view).answer and heart[1]["chest pain"] == "asymptomatic"

    view.show_cases(None, None)
    assert not view.cells.rowCount() and not view.rows.rows.rowCount() and not view.answer.text()


def test_a_sorted_list_of_numbers_selects_the_right_row(view):
    housing = Table("housing")
    model = LinearRegressionLearner()(housing)
    view.show_cases(housing, model, housing)
    settled(view)
    view.rows.sortByColumn(1, Qt.DescendingOrder)
    view.wanted_number.setText("40")
    view.rows.selectRow(0)
    assert settled(view).answer.startswith(f"Row {model(housing).argmax() + 1}: ")
    assert 39 < model(view.account.proposed) <= 40
