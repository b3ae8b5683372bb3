"""Rules as a table that can be sorted, with a bar of each rule's right and wrong rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from AnyQt.QtCore import QModelIndex, QRectF, Qt
from AnyQt.QtGui import QColor, QPainter
from AnyQt.QtWidgets import QStyledItemDelegate

from ...core.models.rulesets.rule import Rule
from ...results.wording import percent
from ..shared.views.style import BLUE, ORANGE, scaled
from ..shared.views.tables import FilteredRows, PlainTableModel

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


class RulesView(FilteredRows):
    """Columns: the rule's number, its premise, its conclusion, and figures."""

    def __init__(self) -> None:
        super().__init__(range(_CONCLUSION + 1, 10), wraps=True, model=_RulesModel)
        self._proxy.setSortRole(_KEY_ROLE)
        self._proxy.layoutChanged.connect(lambda *_: self._wrapping.start())
        self.setItemDelegate(_RuleBars(self))
        self.setSortingEnabled(True)
        self.sortByColumn(0, Qt.AscendingOrder)
        self.verticalHeader().setDefaultSectionSize(self._needed_height(-1))

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        """The premise takes the spare width."""
        self.resizeColumnsToContents()
        widest = scaled(_WIDEST_CONCLUSION)
        self.setColumnWidth(_CONCLUSION, min(self.columnWidth(_CONCLUSION), widest))
        others = self.horizontalHeader().length() - self.columnWidth(_PREMISE)
        self.setColumnWidth(_PREMISE, max(_NARROWEST_PREMISE, self.viewport().width() - others))
        self._wrapping.start()

    def _needed_height(self, row: int) -> int:
        return super()._needed_height(row) + 2 * _BAR_HEIGHT
