"""The textbook's objects in Reduct Explorer."""

import numpy as np
from AnyQt.QtWidgets import QApplication
from Orange.data import Table

from ..made_up import table_of
from ..textbook import flu


def test_the_flu_table_is_shown_copied_and_reported(bench):
    widget = bench.chain("zoo", "Reduct Explorer")
    assert "This table has 101 rows" in widget.textbook.page.toPlainText()
    assert not widget.textbook.copy_button.isEnabled()

    table = flu()
    with table.unlocked(table.metas):
        table.metas[0, 0] = "<b>p1"
    bench.feed(table)
    assert widget.headline.text() == "2 reducts of 2 attributes. There is no other."
    assert "{<b>p1, p3, p6}" in widget.textbook.page.toPlainText()
    widget.textbook.copy_button.click()
    copied = QApplication.clipboard().text()
    assert "p5\tHeadache, Muscle-pain\t∅\tMuscle-pain, Temperature\t–\t" in copied
    QApplication.clipboard().clear()
    widget.create_report_html()
    assert "{&lt;b&gt;p1, p3, p6}" in widget.report_html
    assert "Temperature ∧ (Headache ∨ Muscle-pain)" in widget.report_html

    bench.feed(Table("housing"))
    assert widget.textbook.page.toPlainText() == ""


def test_codes_that_the_radius_joins_are_named_and_told_apart_in_one_click(bench):
    codes = np.c_[[1.0, 2, 4, 5], [0, 0, 0, 1]]
    widget = bench.fed(table_of(codes, np.array([0, 1, 0, 1]) > 0), "Reduct Explorer")
    assert "In 'x0', some different numbers count as alike" in widget.textbook.page.toPlainText()
    widget.offer.button.click()
    bench.settle()
    assert widget.result.found.reducts == (("x0",),) and widget.offer.isHidden()
    assert "count as alike" not in widget.textbook.page.toPlainText()
