"""The Case History widget."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest
from AnyQt.QtCore import QPoint, Qt
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication, QFileDialog, QLabel
from Orange.classification import LogisticRegressionLearner
from Orange.data import Table

import orangecontrib.roughsets as rs
from tests.logs import as_table, loans, purchases, subscribers

pytestmark = pytest.mark.filterwarnings("ignore::orangecontrib.roughsets.RoughSetWarning")
NAME = "Case History"
TODAY = "Today's Cases"


def click(bench, control, place=None):
    assert control.isVisible()
    QTest.mouseClick(control, Qt.LeftButton, pos=place or control.rect().center())
    bench.settle()


def choose(bench, combo, text):
    """Pick from a combo box's list with the mouse."""
    assert combo.isVisible()
    combo.showPopup()
    view = combo.view()
    place = view.visualRect(view.model().index(combo.findText(text), 0)).center()
    QTest.mouseMove(view.viewport(), place)
    QTest.mouseClick(view.viewport(), Qt.LeftButton, pos=place)
    bench.settle()


@pytest.fixture
def browse(bench, monkeypatch):
    def opened(form, path):
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
        click(bench, form.browse)

    return opened


def assert_same(table, wanted):
    assert table.domain.attributes == wanted.domain.attributes
    np.testing.assert_array_equal(table.X, wanted.X)
    np.testing.assert_array_equal(table.Y, wanted.Y)


def test_it_gives_what_a_script_gets_and_follows_the_mouse(bench):
    log = as_table(purchases())
    widget = bench.fed(log, NAME)
    widget.show()
    wanted = rs.from_log(log)
    assert_same(bench.output(NAME, "Data"), wanted)
    assert_same(bench.output(NAME, TODAY), rs.from_log(log, like=wanted))
    form = widget.form
    assert form.controls["key"].currentText() == "customer" and not widget.question["key"]
    assert f"{form.controls['horizon'].value():g} days" in widget.headline.text()

    choose(bench, form.controls["predict"], "Will there be no more purchases?")
    click(bench, form.horizon_buttons["Quarter"])
    choose(bench, form.controls["event"], "By department")
    assert "Tick the values" in bench.messages(3)[NAME] and bench.output(NAME, "Data") is None
    (item,) = form.ticks.findItems("DELI", Qt.MatchExactly)
    click(bench, form.ticks.viewport(), QPoint(10, form.ticks.visualItemRect(item).center().y()))
    wanted = rs.from_log(log, horizon=90, event={"department": "DELI"}, absent=True)
    assert_same(bench.output(NAME, "Data"), wanted)

    click(bench, widget.export.button)
    with closing(sqlite3.connect(":memory:")) as database:
        purchases().to_sql("purchases", database)
        rows = database.execute(QApplication.clipboard().text()).fetchall()
    np.testing.assert_allclose(
        np.array([r[1:] for r in rows], float), bench.output(NAME, TODAY).X, 1e-9, 1e-9
    )


def test_cases_from_a_second_file(bench, browse, tmp_path):
    purchases().drop(columns="date").to_csv(tmp_path / "items.csv", index=False)
    loans().rename(columns={"customer": "id"}).to_csv(tmp_path / "loans.csv", index=False)
    widget = bench.add(NAME)
    widget.show()
    browse(widget.file_form, tmp_path / "items.csv")
    assert "add a table of cases" in bench.messages(3)[NAME]
    choose(bench, widget.form.controls["predict"], "A column of a table of cases")
    browse(widget.cases_form, tmp_path / "loans.csv")
    table = bench.output(NAME, "Data")
    assert (len(table), table.domain.class_var.name) == (40, "default")
    assert "number of items" in table.domain and widget.timeline.isHidden()
    assert "no rows for" in bench.messages(2)[NAME]


def test_a_second_widget_adds_a_second_log(bench):
    bench.fed(as_table(purchases()), NAME)
    second = bench.add(NAME, "Visits")
    second.set_data(as_table(purchases(1), "visits"))
    bench.link(NAME, "Data", "Visits", "Cases")
    bench.link(NAME, TODAY, "Visits", "New Cases")
    bench.settle()
    for output in ("Data", TODAY):
        table = bench.output("Visits", output)
        assert len(table) == len(bench.output(NAME, output))
        assert {"days since the last visit", "days since the last purchase"} <= set(
            bench.names("Visits", output)
        )


def test_a_model_gets_its_columns_from_a_later_log(bench):
    table = rs.from_log(as_table(purchases()), horizon=30)
    model = LogisticRegressionLearner()(table)
    later = as_table(purchases(1, days=400))
    widget = bench.fed(later, NAME)
    widget.set_model(model)
    bench.feed(later)
    assert bench.output(NAME, "Data") is None and widget.form.controls["predict"].isHidden()
    assert_same(bench.output(NAME, TODAY), rs.from_log(later, like=model))


def test_durations_and_the_chance_of_ending(bench):
    cases = as_table(subscribers(500))
    widget = bench.fed(cases, NAME)
    table = bench.output(NAME, "Data")
    assert_same(table, rs.from_durations(cases, duration="months with us", event="left"))
    assert "'signup'" in bench.messages(2)[NAME]
    running = bench.output(NAME, TODAY)
    assert len(running) == np.count_nonzero(cases.get_column("left") == 0)

    model = LogisticRegressionLearner()(table)
    widget.set_model(model)
    bench.change(widget.form, horizon=12)
    chances = bench.output(NAME, TODAY).get_column("chance of left in the next 12 months")
    np.testing.assert_allclose(chances, rs.chance_within(running, model, horizon=12))
    assert f"{chances.mean():.0%} on average" in widget.headline.text()


def test_users_names_stay_text_and_a_bad_table_leaves_nothing_stale(bench):
    log = as_table(purchases().rename(columns={"customer": "<b>x", "amount": "<b>x y"}))
    widget = bench.fed(log, (NAME, {"question": {"key": "<b>x"}}))
    widget.create_report_html()
    assert "<b>x" not in widget.report_html and "total &lt;b&gt;x y" in widget.report_html
    for label in widget.findChildren(QLabel):
        assert "<b>x" not in label.text() or label.textFormat() == Qt.PlainText
    for table, cause in ((Table("iris"), "no date"), (log[:0], "no rows"), (None, "")):
        bench.feed(table)
        assert cause in bench.messages(3).get(NAME, "") and not bench.messages(2)
        assert bench.output(NAME, "Data") is None is bench.output(NAME, TODAY)
        widget.create_report_html()


def test_the_mouse_alone_lists_who_will_buy_cds(bench, browse, reference):
    widget = bench.add(NAME)
    widget.show()
    browse(widget.file_form, reference.folder / "data" / "logs" / "cd-purchases.csv.gz")
    click(bench, widget.form.horizon_buttons["Half year"])
    bench.add("Scorecard")
    bench.link(NAME, "Data", "Scorecard")
    bench.link(NAME, TODAY, "Scorecard", "New Rows")
    bench.settle()
    listed = bench.output("Scorecard", "Reasons")
    assert len(listed) == 23_570 and not bench.messages(2) | bench.messages(3)
    buyers = listed[listed.get_column("Answer") == 1]
    assert 1000 < len(buyers) < 6000 and all(buyers.get_column("Reason 1"))
