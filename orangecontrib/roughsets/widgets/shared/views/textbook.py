"""The textbook's objects as a page that can be read, selected and copied."""

from collections.abc import Iterator, Sequence

from AnyQt.QtCore import QMimeData
from AnyQt.QtGui import QTextOption
from AnyQt.QtWidgets import (
    QApplication,
    QHBoxLayout,
    QPushButton,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

from ....reporting.markup import as_html
from ....reporting.sections import ReportSection
from ....reporting.textbook import is_refusal

_STYLE = """
h2 { font-size: large; margin-top: 14px; margin-bottom: 2px }
p { margin-top: 3px; margin-bottom: 3px }
table { border-width: 1px; border-style: solid; border-color: #999999; border-collapse: collapse }
th, td { padding: 2px 6px }
th { white-space: pre }
"""


class TextbookView(QWidget):
    """Shows what `textbook_report` returns."""

    def __init__(self) -> None:
        super().__init__()
        self._report: Sequence[ReportSection] = ()
        self.page = QTextBrowser(openLinks=False)
        self.page.setWordWrapMode(QTextOption.WordWrap)  # never inside a name
        self.page.document().setDefaultStyleSheet(_STYLE)
        self.copy_button = QPushButton("Copy all", autoDefault=False)
        self.copy_button.setToolTip("Copy this page, to paste it into a document or a spreadsheet.")
        self.copy_button.clicked.connect(self.copy)
        buttons = QHBoxLayout()
        buttons.addStretch()
        buttons.addWidget(self.copy_button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 4, 0, 0)
        layout.addWidget(self.page)
        layout.addLayout(buttons)
        self.fill()

    def fill(self, report: Sequence[ReportSection] = ()) -> None:
        self._report = report
        self.page.setHtml(as_html(report))
        self.copy_button.setEnabled(bool(self.sections()))

    def sections(self) -> Sequence[ReportSection]:
        """Return what belongs in a widget's report: nothing, if the table was refused."""
        return () if is_refusal(self._report) else self._report

    def copy(self) -> None:
        copied = QMimeData()
        copied.setHtml(f'<meta charset="utf-8">{as_html(self._report)}')
        copied.setText("\n\n".join("\n".join(_lines(section)) for section in self._report))
        QApplication.clipboard().setMimeData(copied)


def _lines(section: ReportSection) -> Iterator[str]:
    """Tabs part the cells, so that each lands in a cell of a spreadsheet."""
    yield section.title
    yield from section.lines
    if section.rows:
        yield from ("\t".join(row) for row in (section.header, *section.rows))
