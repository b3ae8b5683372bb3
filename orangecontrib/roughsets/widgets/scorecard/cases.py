"""Rows beside the selected one's reasons, whose values the user can change and limit."""

from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtCore import QLocale, QModelIndex, QRectF, Qt
from AnyQt.QtGui import QColor, QPainter, QStandardItem, QStandardItemModel
from AnyQt.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPushButton,
    QStyledItemDelegate,
    QTableView,
    QVBoxLayout,
    QWidget,
)
from Orange.base import Model
from Orange.data import Table, Variable

from ...core.explanation.reference import differs
from ...core.runtime.progress import Progress
from ...orange.explanation.cases import ExplainedRows
from ...orange.explanation.limits import DIRECTIONS
from ...orange.explanation.one_row import RowAccount, RowList, account_of, row_list
from ...orange.explanation.phrases import cell_text
from ...preparation.tables import quiet
from ...results.explanation import CAVEAT
from ..shared.base.tasks import SideTask
from ..shared.views.offer import Offer
from ..shared.views.style import ORANGE, SKY, scaled
from ..shared.views.tables import RowsView
from ..shared.views.text import paragraph, tooltip

NAME, VALUE, EFFECT, WAY, LOW, HIGH = range(6)
#: How a proposal may change a column, and how that is shown.
_WAYS = {"any": "any way", "fixed": "not at all", "up": "only up", "down": "only down"}
#: Under these roles an item holds its variable, its column's position, and its bar from -1 to 1.
_VARIABLE, _POSITION, _BAR = (Qt.UserRole + i for i in range(3))
#: In pixels.
_AMOUNT_WIDTH = 52
_WIDTHS = {VALUE: 100, EFFECT: 125, WAY: 82, LOW: 50, HIGH: 50}


class _ValueDelegate(QStyledItemDelegate):
    """Offers a column's categories, or a line for a number."""

    def createEditor(self, parent: QWidget, _option: Any, index: QModelIndex) -> QWidget:
        variable = index.data(_VARIABLE)
        if not variable.is_discrete:
            return QLineEdit(parent)
        box = QComboBox(parent)
        box.addItems([*variable.values, cell_text(variable, np.nan)])
        box.activated.connect(lambda _: self.commitData.emit(box))
        return box


class _WayDelegate(QStyledItemDelegate):
    def createEditor(self, parent: QWidget, _option: Any, _index: QModelIndex) -> QWidget:
        box = QComboBox(parent)
        box.addItems(_WAYS.values())
        box.activated.connect(lambda _: self.commitData.emit(box))
        return box


class _BarDelegate(QStyledItemDelegate):
    """Draws a bar from the middle of the cell, under its text."""

    def paint(self, painter: QPainter, option: Any, index: QModelIndex) -> None:
        length = index.data(_BAR) or 0.0
        cell = QRectF(option.rect).adjusted(scaled(_AMOUNT_WIDTH), 3, -4, -3)
        bar = QRectF(cell.center().x(), cell.top(), length * cell.width() / 2, cell.height())
        painter.fillRect(bar.normalized(), QColor(SKY if length > 0 else ORANGE))
        super().paint(painter, option, index)


class CasesView(QWidget):
    """Add `tasks` to the widget's side tasks, which end with it.

    `fixed` and `limits` are the widget's settings, as `what_if` takes them. It changes them.
    """

    def __init__(self, fixed: list[str], limits: dict[str, Any]) -> None:
        super().__init__()
        self._listing = SideTask(self, self._show_list, self._clear_account)
        self._studying = SideTask(self, self._show_account, self._clear_account)
        self.tasks = [self._listing, self._studying]
        self.listed: RowList | None = None
        self.account: RowAccount | None = None
        self._fixed = fixed
        self._limits = limits
        self._is_filling = False  #: while it is, a changed item is no edit of the user's
        self._row = 0
        self._values = np.empty(0)

        self.rows = RowsView(right=(0,))
        self.rows.setSelectionMode(QTableView.SingleSelection)
        self.rows.horizontalHeader().setSortIndicator(-1, Qt.AscendingOrder)
        self.rows.setSortingEnabled(True)
        self.rows.selectionModel().currentRowChanged.connect(self._on_row)

        detail = QWidget()
        QVBoxLayout(detail).setContentsMargins(0, 0, 0, 0)
        self.answer = paragraph(detail, bold=True)
        self.reasons = paragraph(detail)
        self.cells = QStandardItemModel(self)
        self.cells.itemChanged.connect(self._on_item)
        self.table = self._cells_table()
        self.advice = Offer()
        detail.layout().addWidget(self.table, 1)
        detail.layout().addLayout(self._goal_line())
        detail.layout().addWidget(self.advice)
        self.note = paragraph(detail, quiet=True)

        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.rows, 2)
        layout.addWidget(detail, 3)
        self.show_cases(None, None)

    def _cells_table(self) -> QTableView:
        table = QTableView(showGrid=False, wordWrap=False)
        table.setModel(self.cells)
        table.setSelectionMode(QTableView.NoSelection)
        table.setEditTriggers(QTableView.AllEditTriggers)
        table.setItemDelegateForColumn(VALUE, _ValueDelegate(table))
        table.setItemDelegateForColumn(WAY, _WayDelegate(table))
        table.setItemDelegateForColumn(EFFECT, _BarDelegate(table))
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = table.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.Stretch)
        header.setTextElideMode(Qt.ElideRight)
        header.setDefaultAlignment(Qt.AlignLeft)
        return table

    def _goal_line(self) -> QHBoxLayout:
        self.wanted_class = QComboBox(minimumContentsLength=12)
        self.wanted_class.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
        self.wanted_class.activated.connect(self._study)
        self.wanted_number = QLineEdit(maximumWidth=scaled(110))
        self.wanted_number.editingFinished.connect(self._study)
        self.with_bounds = QCheckBox("Set bounds", toolTip="Bound the values that are proposed.")
        self.with_bounds.setChecked(any(not isinstance(own, str) for own in self._limits.values()))
        self.with_bounds.toggled.connect(self._fit_columns)
        self.undo = QPushButton("Undo changes", autoDefault=False)
        self.undo.clicked.connect(lambda: self.select(self._row))
        line = QHBoxLayout()
        for part in (QLabel("What would give"), self.wanted_class, self.wanted_number):
            line.addWidget(part)
        line.addWidget(self.with_bounds)
        line.addStretch()
        line.addWidget(self.undo)
        return line

    def _fit_columns(self) -> None:
        if self.cells.columnCount():
            for column, width in _WIDTHS.items():
                self.table.horizontalHeader().setSectionResizeMode(column, QHeaderView.Interactive)
                self.table.setColumnWidth(column, scaled(width))
            for column in (LOW, HIGH):
                self.table.setColumnHidden(column, not self.with_bounds.isChecked())
            self.table.setColumnHidden(EFFECT, self.with_bounds.isChecked())  # they need its room

    def show_cases(
        self, rows: Table | None, model: Model | None, reference: Table | None = None
    ) -> None:
        for task in self.tasks:
            task.cancel()
        self.listed = None
        self.rows.fill()
        self.cells.clear()
        self._clear_account("")
        self.note.setText("")
        self.wanted_class.clear()
        self.wanted_number.hide()
        self.setEnabled(False)
        if rows and model is not None:
            self.answer.setText("Working…")
            self._listing.begin(partial(_list, rows, model, reference))

    def select(self, row: int) -> None:
        """Show a row as it is in the table."""
        if self.listed is not None:
            self._row = row
            self._values = self.listed.cases.values[row].copy()
            self.cells.clear()
            self._study()

    def change(self, values: np.ndarray) -> None:
        """Show the selected row with other cells."""
        self._values = values.copy()
        self._study()

    def _study(self) -> None:
        if self.listed is None:
            return
        cases = self.listed.cases
        self._clear_account("Working…")
        self.undo.setEnabled(bool(differs(cases.values[self._row], self._values).any()))
        target = self._target(cases.decision)
        settings = list(self._fixed), dict(self._limits)
        asked = self.listed, self._row, self._values.copy(), target, *settings
        self._studying.begin(lambda _: account_of(*asked))

    def _target(self, decision: Variable) -> str | float | None:
        if decision.is_discrete:
            return self.wanted_class.currentData()
        return _parsed(decision, self.wanted_number.text(), np.nan)

    def _clear_account(self, text: str) -> None:
        self.account = None
        self.answer.setText(text)
        self.reasons.setText("")
        self.advice.fill()

    def _show_list(self, listed: RowList) -> None:
        self.listed = listed
        self.setEnabled(True)
        decision = listed.cases.decision
        self.wanted_class.setVisible(decision.is_discrete)
        self.wanted_number.setVisible(not decision.is_discrete)
        if decision.is_discrete:
            self.wanted_class.addItem("another answer")
            for name in decision.values:
                self.wanted_class.addItem(name, name)
        else:
            self.wanted_number.setText(cell_text(decision, float(f"{listed.usual:.3g}")))
        hint = "Click a value or a limit to change it. Bars compare the row with a usual one."
        self.note.setText(" ".join(filter(None, [hint, CAVEAT, listed.note])))
        titles = self.rows.horizontalHeader()
        titles.setSortIndicatorShown(False)  # or each column would leave room for the arrow
        self.rows.fill(listed.header, listed.lines)
        self.rows.narrow()
        titles.setSortIndicatorShown(True)
        titles.setSortIndicator(-1, Qt.AscendingOrder)
        self.rows.selectRow(0)

    def _show_account(self, account: RowAccount) -> None:
        assert self.listed is not None
        cases = self.listed.cases
        self._is_filling = True
        if not self.cells.rowCount():
            for position in np.argsort(-account.contributions, kind="stable").tolist():
                self.cells.appendRow(self._items(cases.domain[position], position))
        self.cells.setHorizontalHeaderLabels(
            ["Column", "Value", account.unit, "May change", "From", "To"]
        )
        self._fit_columns()
        longest = abs(account.contributions).max() or 1.0
        is_changed = differs(cases.values[self._row], self._values)
        for line in range(self.cells.rowCount()):
            value = self.cells.item(line, VALUE)
            position = value.data(_POSITION)
            value.setText(cell_text(cases.domain[position], self._values[position]))
            value.setToolTip(tooltip(value.text()))
            font = value.font()
            font.setBold(bool(is_changed[position]))
            value.setFont(font)
            effect = self.cells.item(line, EFFECT)
            effect.setText(account.amounts[position])
            effect.setData(float(account.contributions[position] / longest), _BAR)
        self._is_filling = False
        self.account = account
        self.answer.setText(account.answer)
        self.reasons.setText(account.reasons)
        if account.proposed is None:
            self.advice.fill(account.advice)
        else:
            self.advice.fill(account.advice, "Try it", partial(self.change, account.proposed))

    def _items(self, variable: Variable, position: int) -> list[QStandardItem]:
        items = [QStandardItem() for _ in range(HIGH + 1)]
        editable = (VALUE, WAY, LOW, HIGH) if variable.is_continuous else (VALUE, WAY)
        for column, item in enumerate(items):
            item.setEditable(column in editable)
            item.setData(variable, _VARIABLE)
            item.setData(position, _POSITION)
        items[NAME].setText(variable.name)
        items[NAME].setToolTip(tooltip(variable.name))
        self._show_limit(variable, items[WAY:])
        return items

    def _show_limit(self, variable: Variable, items: list[QStandardItem]) -> None:
        limit = self._limits.get(variable.name, "any")
        parts: list[Any] = [None, None, limit] if isinstance(limit, str) else [*limit, "any"]
        low, high, way = parts[:3]
        bounds = ("" if bound is None else cell_text(variable, bound) for bound in (low, high))
        texts = _WAYS["fixed" if variable.name in self._fixed else way], *bounds
        for item, text in zip(items, texts, strict=True):
            item.setText(text)

    def _read_limit(self, variable: Variable, line: int) -> None:
        items = [self.cells.item(line, column) for column in (WAY, LOW, HIGH)]
        way = next(way for way, text in _WAYS.items() if text == items[0].text())
        parsed = (_parsed(variable, item.text(), np.nan) for item in items[1:])
        bounds = [None if np.isnan(bound) else bound for bound in parsed]
        direction = [way] if way in DIRECTIONS else []
        name = variable.name
        others = [other for other in self._fixed if other != name]
        self._fixed[:] = [*others, name] if way == "fixed" else others
        self._limits.pop(name, None)
        if bounds != [None, None]:
            self._limits[name] = [*bounds, *direction]
        elif direction:
            self._limits[name] = way
        self._is_filling = True
        self._show_limit(variable, items)
        self._is_filling = False

    def _on_row(self, current: QModelIndex) -> None:
        if current.isValid():
            self.select(int(self.rows.rows.mapToSourceRows(current.row())))

    def _on_item(self, item: QStandardItem) -> None:
        if self._is_filling:
            return
        variable = item.data(_VARIABLE)
        if item.column() == VALUE:
            position = item.data(_POSITION)
            self._values[position] = _parsed(variable, item.text(), self._values[position])
        else:
            self._read_limit(variable, item.row())
        self._study()


def _list(rows: Table, model: Model, reference: Table | None, _: Progress) -> RowList:
    with quiet():
        return row_list(ExplainedRows(rows, model, reference))


def _parsed(variable: Variable, text: str, otherwise: float) -> float:
    """Return the cell that a text means. One that means none leaves the cell as it was."""
    if variable.is_discrete:
        return variable.values.index(text) if text in variable.values else np.nan
    if text.strip() in ("", "?", cell_text(variable, np.nan)):
        return np.nan
    if variable.is_time:
        try:
            return float(variable.copy().parse(text))
        except ValueError:
            return otherwise
    number, is_number = QLocale(QLocale.English).toDouble(text.strip())
    return number if is_number and np.isfinite(number) else otherwise
