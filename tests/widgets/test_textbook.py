"""The textbook's objects in Reduct Explorer."""

from AnyQt.QtWidgets import QApplication
from Orange.data import Table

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
