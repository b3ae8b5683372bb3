"""Text and tables. What users named stays plain text in all of them."""

from collections.abc import Collection, Sequence
from html import escape
from typing import Any

from AnyQt.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QSortFilterProxyModel,
    Qt,
    QTimer,
)
from AnyQt.QtWidgets import QLabel, QLineEdit, QSizePolicy, QTableView, QWidget
from Orange.widgets.utils.itemmodels import PyTableModel

# From Okabe and Ito's palette, which stays distinct for color-blind readers.
BLUE, SKY, ORANGE, RED, GRAY = "#0072B2", "#56B4E9", "#E69F00", "#D55E00", "#999999"

_WIDEST_NAME = 400  #: pixels; a longer one would push the other columns out of sight
_WIDEST_BESIDE_TEXT = 150  #: pixels, for each column that precedes wrapped text
_MOST_WRAPPED = 200  #: rows; measuring thousands would hold the window


def tooltip(text: str) -> str:
    return f"<qt>{escape(text)}</qt>".replace("\n", "<br>")


class Paragraph(QLabel):
    """Wrapped plain text that takes no room while empty."""

    def __init__(self, text: str = "", *, bold: bool = False, quiet: bool = False) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.PlainText)
        self.setTextInteractionFlags(Qt.TextSelectableByMouse)
        policy = QSizePolicy(QSizePolicy.Ignored, QSizePolicy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        font = self.font()
        font.setBold(bold)
        if quiet:
            font.setPointSizeF(font.pointSizeF() * 0.9)
        self.setFont(font)
        super().setText(text)

    def setText(self, text: str) -> None:
        super().setText(text)
        if self.parent() is not None:
            self.setVisible(bool(text))


def paragraph(
    parent: QWidget, text: str = "", *, bold: bool = False, quiet: bool = False
) -> Paragraph:
    label = Paragraph(bold=bold, quiet=quiet)
    parent.layout().addWidget(label)
    label.setText(text)
    return label


def cautions(sentences: Sequence[str]) -> str:
    return "\n".join(f"⚠ {sentence}" for sentence in sentences)


class PlainTableModel(PyTableModel):
    """Orange's table model, with whole columns aligned and with tooltips that take no markup."""

    def __init__(self, parent: QWidget, right: Collection[int] = ()) -> None:
        super().__init__(parent=parent)
        self.header: Sequence[str] = ()
        self.right = right  #: the columns that are aligned to the right

    @property
    def rows(self) -> Any:
        return self.tolist()

    def fill(self, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        self.header = header
        self.setHorizontalHeaderLabels(header)
        self.wrap(rows)

    def headerData(self, section: int, orientation: Any, role: int = Qt.DisplayRole) -> Any:
        if role == Qt.TextAlignmentRole:
            return self._alignment(section)
        return None if role == Qt.ToolTipRole else super().headerData(section, orientation, role)

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        if role == Qt.TextAlignmentRole:
            return self._alignment(index.column())
        value = super().data(index, role)
        return tooltip(value) if role == Qt.ToolTipRole and value else value

    def _alignment(self, column: int) -> int:
        return int((Qt.AlignRight if column in self.right else Qt.AlignLeft) | Qt.AlignVCenter)


RowsModel = PlainTableModel


class RowsView(QTableView):
    """A read-only table. Columns fit their cells, and a last one of text takes the spare width."""

    def __init__(self, right: Collection[int] = range(1, 10), wraps: bool = False) -> None:
        """With `wraps`, the last column's text takes as many lines as it needs."""
        super().__init__(showGrid=False, alternatingRowColors=True, wordWrap=wraps)
        self.setStyleSheet("QTableView::item, QHeaderView::section { padding: 0 4px }")
        self.setHorizontalScrollMode(QTableView.ScrollPerPixel)
        self.rows = PlainTableModel(self, right)
        self.setModel(self.rows)
        self.setSelectionBehavior(QTableView.SelectRows)
        self.setSelectionMode(QTableView.NoSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.horizontalHeader().setResizeContentsPrecision(100)
        self.horizontalHeader().setHighlightSections(False)
        if wraps:
            self._wrapping = QTimer(self, singleShot=True, interval=0, timeout=self._wrap)
            self.horizontalHeader().sectionResized.connect(lambda *_: self._wrapping.start())

    def fill(self, header: Sequence[str] = (), rows: Sequence[Sequence[Any]] = ()) -> None:
        self.rows.fill(header, list(rows))
        self.horizontalHeader().setStretchLastSection(len(header) - 1 not in self.rows.right)
        self._fit()

    def _fit(self) -> None:
        self.resizeColumnsToContents()
        self.setColumnWidth(0, min(self.columnWidth(0), _WIDEST_NAME))
        if self.wordWrap():
            header = self.horizontalHeader()
            header.setStretchLastSection(False)  # or the last would keep its unwrapped width
            for column in range(header.count()):
                self.setColumnWidth(column, min(self.columnWidth(column), _WIDEST_BESIDE_TEXT))
            header.setStretchLastSection(True)
            self._wrapping.start()

    def _wrap(self) -> None:
        for row in range(min(self.model().rowCount(), _MOST_WRAPPED)):
            self.resizeRowToContents(row)


class FilteredRows(RowsView):
    """Rows that can be selected, with a line edit that filters them by their first column."""

    def __init__(self, right: Collection[int] = ()) -> None:
        super().__init__(right)
        self._proxy = QSortFilterProxyModel(self, filterCaseSensitivity=Qt.CaseInsensitive)
        self._proxy.setSourceModel(self.rows)
        self.setModel(self._proxy)
        self.setSelectionMode(QTableView.ExtendedSelection)
        self.filter = QLineEdit(placeholderText="Filter by name…", clearButtonEnabled=True)
        self.filter.textChanged.connect(self._proxy.setFilterFixedString)

    def selected(self) -> list[int]:
        ranges = self.selectionModel().selection()
        shown = (row for part in ranges for row in range(part.top(), part.bottom() + 1))
        return sorted({self._proxy.mapToSource(self._proxy.index(row, 0)).row() for row in shown})

    def select(self, rows: Sequence[int]) -> None:
        """Select those of the rows that pass the filter."""
        selection = QItemSelection()
        for row in rows:
            index = self._proxy.mapFromSource(self.rows.index(row, 0))
            if index.isValid():
                selection.select(index, index)
        how = QItemSelectionModel.ClearAndSelect | QItemSelectionModel.Rows
        self.selectionModel().select(selection, how)

    def update_rows(self, rows: Sequence[Sequence[Any]]) -> None:
        """Change the cells and keep the selection and the scroll position."""
        self.rows.rows[:] = rows
        self._fit()
        self.viewport().update()
