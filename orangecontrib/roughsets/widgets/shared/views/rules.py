"""Rules as a table that can be sorted, with a bar of each rule's right and wrong rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from AnyQt.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QRectF,
    QSortFilterProxyModel,
    Qt,
    QTimer,
)
from AnyQt.QtGui import QColor, QPainter
from AnyQt.QtWidgets import QStyledItemDelegate, QTableView

from ....core.models.rulesets.rule import Rule
from ....core.results.wording import percent
from .text import BLUE, ORANGE, RowsModel

_MOST_WRAPPED = 200


class Cell(NamedTuple):
    text: str
    key: Any  #: what it is sorted by
    bar: tuple[float, ...] = ()  #: the right and the wrong rows, as shares of the widest rule's

    def __str__(self) -> str:
        return self.text


def figures(rules: Sequence[Rule]) -> list[list[Cell]]:
    """Return per rule its rows, and its confidence with the interval."""
    widest, found = max((sum(rule.covered) for rule in rules), default=0) or 1, []
    for rule in rules:
        rows, (low, high) = sum(rule.covered), rule.interval
        sure = f"{percent(rule.confidence)} ({100 * low:.0f}–{100 * high:.0f})" if rows else ""
        bar = rule.support / widest, (rows - rule.support) / widest
        found.append([Cell(f"{round(rows, 1):,.10g}", rows, bar), Cell(sure, rule.confidence)])
    return found


class _Model(RowsModel):
    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        if role in (Qt.UserRole, Qt.UserRole + 1):
            cell = self.rows[index.row()][index.column()]
            return cell.key if role == Qt.UserRole else cell.bar
        return super().data(index, role)


class _Bars(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: Any, index: QModelIndex) -> None:
        super().paint(painter, option, index)
        area = QRectF(option.rect).adjusted(3, 0, -3, -2)
        left = area.left()
        for share, color in zip(index.data(Qt.UserRole + 1), (BLUE, ORANGE), strict=False):
            painter.fillRect(
                QRectF(left, area.bottom() - 6, share * area.width(), 6), QColor(color)
            )
            left += share * area.width()


class RulesView(QTableView):
    """Columns: the rule's number, its premise, its conclusion, and figures."""

    def __init__(self) -> None:
        super().__init__(showGrid=False, alternatingRowColors=True)
        self.rows = _Model(self, right=range(3, 10))
        self._proxy = QSortFilterProxyModel(self, sortRole=Qt.UserRole)
        self._proxy.setSourceModel(self.rows)
        self.setModel(self._proxy)
        self.setItemDelegate(_Bars(self))
        self.setSelectionBehavior(QTableView.SelectRows)
        self.setSortingEnabled(True)
        self.sortByColumn(0, Qt.AscendingOrder)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 20)
        header = self.horizontalHeader()
        header.setResizeContentsPrecision(100)
        header.setHighlightSections(False)
        self._wrap = QTimer(self, singleShot=True, timeout=self._fit_rows)
        for signal in (header.sectionResized, self._proxy.layoutChanged, self._proxy.modelReset):
            signal.connect(lambda *_: self._wrap.start(0))

    def fill(self, header: Sequence[str] = (), rows: Sequence[Sequence[Cell]] = ()) -> None:
        self.rows.fill(header, rows)
        if header:
            self.resizeColumnsToContents()
            self.setColumnWidth(2, min(self.columnWidth(2), 130))
            self._stretch()

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._stretch()

    def _stretch(self) -> None:
        others = self.horizontalHeader().length() - self.columnWidth(1)
        self.setColumnWidth(1, max(160, self.viewport().width() - others))

    def _fit_rows(self) -> None:
        least = self.verticalHeader().defaultSectionSize()
        for row in range(min(self.rows.rowCount(), _MOST_WRAPPED)):
            self.setRowHeight(row, max(least, self.sizeHintForRow(row) + 6))

    def selected(self) -> list[int]:
        return sorted(
            self._proxy.mapToSource(i).row() for i in self.selectionModel().selectedRows()
        )

    def select(self, rows: Sequence[int]) -> None:
        selection = QItemSelection()
        for row in rows:
            selection.select(*[self._proxy.mapFromSource(self.rows.index(row, 0))] * 2)
        self.selectionModel().select(
            selection, QItemSelectionModel.ClearAndSelect | QItemSelectionModel.Rows
        )
