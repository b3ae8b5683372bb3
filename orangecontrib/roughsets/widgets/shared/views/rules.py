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
from ....results.wording import percent
from .style import BLUE, ORANGE, scaled
from .tables import MOST_WRAPPED, PlainTableModel

_PREMISE, _CONCLUSION = 1, 2
_KEY_ROLE = Qt.UserRole
_BAR_ROLE = Qt.UserRole + 1
#: In pixels.
_BAR_HEIGHT = 6
_NARROWEST_PREMISE = 160
_WIDEST_CONCLUSION = 130


class RuleCell(NamedTuple):
    text: str
    key: Any  #: what it is sorted by
    bar: tuple[float, ...] = ()  #: the right and the wrong rows, as shares of the widest rule's

    def __str__(self) -> str:
        return self.text


def figures(rules: Sequence[Rule]) -> list[list[RuleCell]]:
    """Return per rule its rows, and its confidence with the interval."""
    widest = max((sum(rule.covered) for rule in rules), default=0) or 1
    found = []
    for rule in rules:
        rows = sum(rule.covered)
        bar = rule.support / widest, (rows - rule.support) / widest
        low, high = rule.interval
        sure = f"{percent(rule.confidence)} ({100 * low:.0f}–{100 * high:.0f})" if rows else ""
        count = f"{round(rows, 1):,.10g}"
        found.append([RuleCell(count, rows, bar), RuleCell(sure, rule.confidence)])
    return found


class _RulesModel(PlainTableModel):
    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        if role == _KEY_ROLE:
            return self[index.row()][index.column()].key
        if role == _BAR_ROLE:
            return self[index.row()][index.column()].bar
        return super().data(index, role)


class _RuleBars(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: Any, index: QModelIndex) -> None:
        super().paint(painter, option, index)
        area = QRectF(option.rect).adjusted(3, 0, -3, -2)
        left = area.left()
        top = area.bottom() - _BAR_HEIGHT
        for share, color in zip(index.data(_BAR_ROLE), (BLUE, ORANGE), strict=False):
            width = share * area.width()
            painter.fillRect(QRectF(left, top, width, _BAR_HEIGHT), QColor(color))
            left += width


class RulesView(QTableView):
    """Columns: the rule's number, its premise, its conclusion, and figures."""

    def __init__(self) -> None:
        super().__init__(showGrid=False, alternatingRowColors=True)
        self.rows = _RulesModel(self, right=range(_CONCLUSION + 1, 10))
        self._proxy = QSortFilterProxyModel(self, sortRole=_KEY_ROLE)
        self._proxy.setSourceModel(self.rows)
        self.setModel(self._proxy)
        self.setItemDelegate(_RuleBars(self))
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

    def fill(self, header: Sequence[str] = (), rows: Sequence[Sequence[RuleCell]] = ()) -> None:
        self.rows.fill(header, list(rows))
        if header:
            self.resizeColumnsToContents()
            width = min(self.columnWidth(_CONCLUSION), scaled(_WIDEST_CONCLUSION))
            self.setColumnWidth(_CONCLUSION, width)
            self._stretch()

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._stretch()

    def _stretch(self) -> None:
        others = self.horizontalHeader().length() - self.columnWidth(_PREMISE)
        self.setColumnWidth(_PREMISE, max(_NARROWEST_PREMISE, self.viewport().width() - others))

    def _fit_rows(self) -> None:
        least = self.verticalHeader().defaultSectionSize()
        for row in range(min(self.rows.rowCount(), MOST_WRAPPED)):
            self.setRowHeight(row, max(least, self.sizeHintForRow(row) + _BAR_HEIGHT))

    def selected(self) -> list[int]:
        shown = self.selectionModel().selectedRows()
        return sorted(self._proxy.mapToSource(index).row() for index in shown)

    def select(self, rows: Sequence[int]) -> None:
        selection = QItemSelection()
        for row in rows:
            index = self._proxy.mapFromSource(self.rows.index(row, 0))
            selection.select(index, index)
        self.selectionModel().select(
            selection, QItemSelectionModel.ClearAndSelect | QItemSelectionModel.Rows
        )
