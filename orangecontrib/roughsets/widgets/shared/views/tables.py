"""Read-only tables. What users named stays plain text in them."""

from collections.abc import Collection, Sequence
from typing import Any

from AnyQt.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QSortFilterProxyModel,
    Qt,
    QTimer,
)
from AnyQt.QtWidgets import QLineEdit, QStyle, QTableView, QWidget
from Orange.widgets.utils.itemmodels import PyTableModel

from .style import scaled
from .text import tooltip

_WIDEST_NAME = 400  #: pixels; a longer one would push the other columns out of sight
_WIDEST_BESIDE_TEXT = 190  #: pixels, for each column that precedes wrapped text
_NARROWEST_TEXT = 200  #: pixels; below that, scrolling sideways is easier than reading
_AROUND_TEXT = 14  #: pixels: our padding and Qt's margin, on both sides
_BETWEEN_ROWS = 6  #: pixels
_MOST_WRAPPED = 200  #: rows; measuring thousands would hold the window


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


class RowsView(QTableView):
    """A read-only table. Columns fit their cells, and a last one of text takes the spare width."""

    def __init__(
        self,
        right: Collection[int] = range(1, 10),
        wraps: bool = False,
        model: type[PlainTableModel] = PlainTableModel,
    ) -> None:
        """With `wraps`, the last column's text takes as many lines as it needs."""
        super().__init__(showGrid=False, alternatingRowColors=True, wordWrap=wraps)
        self.setStyleSheet("QTableView::item, QHeaderView::section { padding: 0 4px }")
        self.setHorizontalScrollMode(QTableView.ScrollPerPixel)
        self.rows = model(self, right)
        self.setModel(self.rows)
        self.setSelectionBehavior(QTableView.SelectRows)
        self.setSelectionMode(QTableView.NoSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + _BETWEEN_ROWS)
        self.horizontalHeader().setResizeContentsPrecision(100)
        self.horizontalHeader().setHighlightSections(False)
        if wraps:
            self._wrapping = QTimer(self, singleShot=True, interval=0, timeout=self._wrap)
            self.horizontalHeader().sectionResized.connect(lambda *_: self._wrapping.start())

    def fill(self, header: Sequence[str] = (), rows: Sequence[Sequence[Any]] = ()) -> None:
        self.rows.fill(header, list(rows))
        self._fit()

    def narrow(self) -> None:
        """Take no more width than the cells need."""
        needed = sum(map(self._needed_width, range(self.model().columnCount())))
        around = self.style().pixelMetric(QStyle.PM_ScrollBarExtent) + 2 * self.frameWidth()
        self.setMaximumWidth(needed + around)

    def shorten(self) -> None:
        """Take just the height of the rows."""
        rows = self.verticalHeader().length()
        titles = self.horizontalHeader().sizeHint().height()
        self.setFixedHeight(titles + rows + 2 * self.frameWidth())

    def _needed_width(self, column: int) -> int:
        return max(self.sizeHintForColumn(column), self.horizontalHeader().sectionSizeHint(column))

    def _fit(self) -> None:
        titles = self.horizontalHeader()
        titles.setStretchLastSection(False)  # or the last would keep its earlier width
        self.resizeColumnsToContents()
        self.setColumnWidth(0, min(self.columnWidth(0), scaled(_WIDEST_NAME)))
        last = titles.count() - 1
        if self.wordWrap():
            for column in range(last):
                widest = max(scaled(_WIDEST_BESIDE_TEXT), titles.sectionSizeHint(column))
                self.setColumnWidth(column, min(self.columnWidth(column), widest))
            self.setColumnWidth(last, scaled(_NARROWEST_TEXT))
            self._wrapping.start()
        titles.setStretchLastSection(last not in self.rows.right)

    def _wrap(self) -> None:
        for row in range(min(self.model().rowCount(), _MOST_WRAPPED)):
            self.setRowHeight(row, self._needed_height(row))
        self.scrollTo(self.currentIndex())

    def _needed_height(self, row: int) -> int:
        """Qt's own measure forgets the padding, and so cuts off the last word of some cells."""
        metrics = self.fontMetrics()
        height = metrics.height()
        for column in range(self.model().columnCount()):
            text = self.model().index(row, column).data() or ""
            width = self.columnWidth(column) - _AROUND_TEXT
            if column not in self.rows.right and width < metrics.horizontalAdvance(text):
                wrapped = metrics.boundingRect(0, 0, width, 0, Qt.TextWordWrap, text)
                height = max(height, wrapped.height())
        return height + _BETWEEN_ROWS


class FilteredRows(RowsView):
    """Rows that can be selected, with a line edit that filters them by their first column."""

    def __init__(self, right: Collection[int] = (), **options: Any) -> None:
        super().__init__(right, **options)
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
