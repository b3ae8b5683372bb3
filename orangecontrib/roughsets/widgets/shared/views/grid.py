"""A grid with a row for each attribute: against rounds, ensemble members or reducts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from AnyQt.QtCore import QAbstractTableModel, QModelIndex, Qt
from AnyQt.QtGui import QColor
from AnyQt.QtWidgets import QHeaderView, QTableView

from .style import ORANGE
from .text import elided, tooltip

_ROOT = QModelIndex()


@dataclass(frozen=True)
class Mark:
    """How a cell looks. The glyph says the same as the color, for those who cannot tell colors."""

    color: str | None = None
    glyph: str = ""
    ink: str = "black"


@dataclass(frozen=True, eq=False)
class Grid:
    cells: np.ndarray = field(default_factory=lambda: np.empty((0, 0), int))  #: indices of marks
    marks: Sequence[Mark] = ()
    row_names: Sequence[str] = ()
    column_names: Sequence[str] = ()
    hint: Callable[[int, int], str] = lambda _row, _column: ""


class _GridModel(QAbstractTableModel):
    grid = Grid()

    def rowCount(self, parent: QModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.grid.row_names)

    def columnCount(self, parent: QModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.grid.column_names)

    def headerData(self, section: int, orientation: Any, role: int = Qt.DisplayRole) -> Any:
        names = self.grid.column_names if orientation == Qt.Horizontal else self.grid.row_names
        if section >= len(names):
            return None
        if role == Qt.DisplayRole:
            return elided(names[section], 260) if orientation == Qt.Vertical else names[section]
        return tooltip(names[section]) if role == Qt.ToolTipRole else None

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        mark = self.grid.marks[self.grid.cells[index.row(), index.column()]]
        if role == Qt.DisplayRole:
            return mark.glyph
        if role == Qt.BackgroundRole and mark.color:
            return QColor(mark.color)
        if role == Qt.ForegroundRole and mark.color:
            return QColor(mark.ink)
        if role == Qt.TextAlignmentRole:
            return int(Qt.AlignCenter)
        if role == Qt.ToolTipRole:
            return tooltip(self.grid.hint(index.row(), index.column()))
        return None


class GridView(QTableView):
    def __init__(self) -> None:
        super().__init__(wordWrap=False, cornerButtonEnabled=False, textElideMode=Qt.ElideNone)
        self._model = _GridModel(self)
        self.setModel(self._model)
        self.setSelectionMode(QTableView.NoSelection)
        # The usual blue would look like a mark.
        self.setStyleSheet(f"QTableView::item:selected {{ background: {ORANGE}; color: black }}")
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setMinimumSectionSize(2)
            header.setSectionResizeMode(QHeaderView.Fixed)
            header.setHighlightSections(False)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)

    @property
    def grid(self) -> Grid:
        return self._model.grid

    def fill(self, grid: Grid | None = None, column_width: int = 28) -> None:
        self._model.beginResetModel()
        self._model.grid = grid or Grid()
        self._model.endResetModel()
        self.horizontalHeader().setDefaultSectionSize(column_width)


def membership(
    reducts: Sequence[Sequence[str]], names: Sequence[str]
) -> tuple[list[str], np.ndarray]:
    """Return the attributes that occur, most frequent first, and those x reducts as booleans."""
    occurring = {name for reduct in reducts for name in reduct}
    row = {name: i for i, name in enumerate(name for name in names if name in occurring)}
    cells = np.zeros((len(row), len(reducts)), bool)
    for column, reduct in enumerate(reducts):
        cells[[row[name] for name in reduct], column] = True
    order = np.argsort(-cells.sum(axis=1), kind="stable")
    listed = list(row)
    return [listed[i] for i in order], cells[order]
