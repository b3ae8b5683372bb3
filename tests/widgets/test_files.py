"""Decision Table opens a file by itself; other widgets offer the decision that they need."""

import shutil

import numpy as np
import openpyxl
from AnyQt.QtCore import QMimeData, QPointF, Qt, QUrl
from AnyQt.QtGui import QDropEvent
from Orange.data import Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.storage import recipe
from tests import loans
from tests.scripting.test_guesses import TWINS, saved
from tests.widgets.test_tables import NAME, mend, press
from tools.workflow import Workflow


def opened(bench, file):
    widget = bench.add(NAME)
    widget.file_form.open(file)
    bench.settle()
    return widget


def pick(bench, combo, text):
    assert combo.findText(text) >= 0
    combo.setCurrentText(text)
    combo.activated.emit(combo.currentIndex())
    bench.settle()


def test_a_file_is_dropped_reloaded_and_yields_to_the_input(bench, tmp_path):
    file = loans.save(tmp_path / "loans.csv", [loans.HEADER, *loans.ROWS], ["Loans"])
    widget, dropped = bench.add(NAME), QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(str(file))])
    widget.dropEvent(QDropEvent(QPointF(), Qt.CopyAction, dropped, Qt.LeftButton, Qt.NoModifier))
    bench.settle()
    assert len(bench.output(NAME, "Data")) == 24 and "is a title" in widget.guesses.text()
    press(bench, widget.buttons["protected"], "town")
    loans.save(file, loans.ROWS * 2)
    press(bench, widget.file_form.reload)
    table = bench.output(NAME, "Data")
    assert len(table) == 48 and recipe.read(table)[0].protected == ("town",)

    bench.add_file("iris")
    bench.link("File", "Data", NAME)
    bench.settle()
    assert len(bench.output(NAME, "Data")) == 150 and widget.file_form.isHidden()
    file.unlink()
    bench.feed(None)
    assert "Cannot read" in bench.messages(3)[NAME] and bench.output(NAME, "Data") is None
    assert bench.add(NAME, "another").file_form.recent.itemData(0) == str(file)


def test_a_moved_workflow_opens_the_file_beside_it(bench, tmp_path):
    old = tmp_path / "old" / "data"
    old.mkdir(parents=True)
    widget = opened(bench, loans.save(old / "loans.csv", separator=";"))
    pick(bench, widget.file_form.combos["separator"], "comma")
    assert "Only one column" in bench.messages(3)[NAME]
    pick(bench, widget.file_form.combos["separator"], "semicolon")
    press(bench, widget.buttons["decision"], "job")
    bench.scheme.set_runtime_env("basedir", str(old.parent))
    bench.save(old.parent / "flow.ows")
    new = shutil.copytree(old.parent, tmp_path / "new")
    loans.save(new / "data" / "loans.csv", loans.ROWS * 2, separator=";")
    with Workflow(new / "flow.ows") as moved:
        table = moved.output(NAME, "Data")
        assert (len(table), table.domain.class_var.name) == (48, "job")
        assert moved[NAME].file_form.combos["separator"].currentText() == "semicolon"


def test_a_sheet_is_chosen_and_a_special_code_is_made_missing_or_an_amount(bench, tmp_path):
    book = openpyxl.Workbook()
    for sheet, mark in ((book.active, 1.5), (book.create_sheet("Probes"), -200)):
        for row in [("probe", "ok"), *((mark if i < 4 else i / 3, i % 2) for i in range(30))]:
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    widget = opened(bench, tmp_path / "a.xlsx")
    pick(bench, widget.file_form.combos["sheet"], "Probes")
    assert bench.output(NAME, "Data").domain["probe"].attributes == {"special-codes": "-200"}
    mend(bench, "Take them as missing")
    assert np.isnan(bench.output(NAME, "Data").X).sum() == 4
    assert widget.view.rows.rows[0][4] == "4"
    press(bench, widget.forget_button)
    mend(bench, "Take them as amounts")
    table = bench.output(NAME, "Data")
    assert table.X.min() == -200 and not table.domain["probe"].attributes


def test_a_guess_about_lines_is_undone_by_a_click_and_comes_back(bench, tmp_path):
    widget = opened(bench, saved(tmp_path, TWINS["summary_rows"][0]))
    n_rows = len(bench.output(NAME, "Data"))
    mend(bench, "Keep the line")
    assert len(bench.output(NAME, "Data")) == n_rows + 1
    press(bench, widget.forget_button)
    assert len(bench.output(NAME, "Data")) == n_rows and widget.forget_button.isHidden()


def test_several_decisions_or_none_go_on_and_are_offered_downstream(bench):
    widget = bench.chain("iris", NAME)
    rules = bench.add("Rough Rules")
    bench.link(NAME, "Data", "Rough Rules")
    press(bench, widget.buttons["decision"], "petal")
    assert "2 decisions" in widget.headline.text()
    assert len(bench.output(NAME, "Data").domain.class_vars) == 2
    pick(bench, rules.offer.controls[0], "petal width")
    assert rules.data.domain.class_var.name == "petal width"
    assert [v.name for v in rules.data.domain.metas] == ["iris", "petal length"]
    press(bench, widget.none_button)
    assert not bench.output(NAME, "Data").domain.class_vars
    assert [button.text() for button in rules.offer.controls] == ["Cut “petal width” into ranges"]


def test_prediction_offers_the_columns_that_stand_in_for_the_rest(bench):
    bench.add_file("iris")
    widget = bench.add("Rough Reducer", reducer={})
    bench.link("File", "Data", "Rough Reducer")
    bench.settle()
    bench.feed(rs.decision_table(Table("iris"), decision=()))
    press(bench, widget.offer.controls[-1])
    assert 1 <= len(bench.names("Rough Reducer")) <= 4 and not bench.messages(3)


def test_one_new_case_is_offered_no_decision_and_another_widget_does_not_inherit_that(
    bench, tmp_path, monkeypatch
):
    widget = opened(
        bench, loans.save(tmp_path / "new.csv", [loans.ROWS[0][:-1]], loans.HEADER[:-1])
    )
    press(bench, widget.offer.button)
    assert len(bench.output(NAME, "Data")) == 1 and not widget.taken_as.currentText()

    contexts = widget.settingsHandler.pack_data(widget)["context_settings"]
    monkeypatch.setattr(widget.settingsHandler, "global_contexts", contexts)
    for title, file in ("past", loans.save(tmp_path / "past.csv")), ("new", tmp_path / "new.csv"):
        bench.add(NAME, title).file_form.open(file)
    bench.settle()
    assert bench.output("past", "Data").domain.class_var.name == "granted"
    assert not bench.output("new", "Data").domain.class_vars
