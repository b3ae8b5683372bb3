"""A table that draws some of its numbers as bars."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from AnyQt.QtCore import QLineF, QModelIndex, QRectF, Qt
from AnyQt.QtGui import QColor, QPainter, QPalette, QResizeEvent
from AnyQt.QtWidgets import QStyledItemDelegate

from .style import ORANGE, SKY, scaled
from .tables import RowsView

#: In pixels. Text wraps rather than leave a bar less.
_NARROWEST_BAR = 90
_NARROWEST_TEXT = 80


@dataclass(frozen=True)
class Bars:
    """One column's bars, which start at 0. A band reaches a margin to either side of its bar."""

    values: Sequence[float]
    margins: Sequence[float] = ()
    color: str | None = None  #: by default it goes by the sign


class _BandDelegate(QStyledItemDelegate):
    def __init__(self, parent: Any, bars: Bars) -> None:
        super().__init__(parent)
        self._bars = bars
        values = np.array(bars.values, float)
        # The band of a few rows may run off the cell, or it would dwarf all bars.
        margins = np.minimum(bars.margins or 0, abs(values).max(initial=0) / 2)
        self._low = (values - margins).min(initial=0)
        self._span = (values + margins).max(initial=0) - self._low or 1

    def paint(self, painter: QPainter, option: Any, index: QModelIndex) -> None:
        super().paint(painter, option, index)
        cell = QRectF(option.rect).adjusted(4, 3, -4, -3)
        value = self._bars.values[index.row()]

        def x(number: float) -> float:
            share = np.clip((number - self._low) / self._span, 0, 1)
            return float(cell.left() + share * cell.width())

        painter.save()
        bar = QRectF(x(0), cell.top(), x(value) - x(0), cell.height()).normalized()
        painter.fillRect(bar, QColor(self._bars.color or (SKY if value > 0 else ORANGE)))
        if self._bars.margins:
            margin = self._bars.margins[index.row()]
            left = x(value - margin)
            right = x(value + margin)
            middle = cell.center().y()
            painter.setPen(option.palette.color(QPalette.Text))
            painter.drawLine(QLineF(left, middle, right, middle))
            for end in (left, right):
                painter.drawLine(QLineF(end, middle - 3, end, middle + 3))
        painter.restore()


class BarsView(RowsView):
    """Text on the left, numbers on the right, and after some of those a column of bars."""

    def __init__(self) -> None:
        super().__init__(wraps=True)
        # A scroll bar that came and went would change the widths, and so the heights, for ever.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarAlwaysOn)
        self._delegates: dict[int, _BandDelegate] = {}
        self._n_texts = 0

    def draw(
        self,
        header: Sequence[str] = (),
        rows: Sequence[Sequence[str]] = (),
        n_texts: int = 1,
        bars: dict[int, Bars] | None = None,
    ) -> None:
        """`bars` are keyed by the column that they follow."""
        for column, delegate in self._delegates.items():
            self.setItemDelegateForColumn(column, None)
            delegate.deleteLater()
        self._delegates = {}
        lines = [list(line) for line in (header, *rows)]
        for column, own in sorted((bars or {}).items()):
            place = column + 1 + len(self._delegates)
            for line in lines:
                line.insert(place, "")
            self._delegates[place] = _BandDelegate(self, own)
            self.setItemDelegateForColumn(place, self._delegates[place])
        self.rows.right = range(n_texts, len(lines[0]))
        self._n_texts = min(n_texts, len(header))
        self.fill(lines[0], lines[1:])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        """Numbers get the width that they need, text what it can, and bars the rest."""
        self.resizeColumnsToContents()
        columns = range(self._n_texts, self.model().columnCount())
        numbers = [column for column in columns if column not in self._delegates]
        room = self.viewport().width() - sum(map(self.columnWidth, numbers))
        for column in range(self._n_texts):
            for_text = room - _NARROWEST_BAR * len(self._delegates)
            share = max(for_text // (self._n_texts - column), scaled(_NARROWEST_TEXT))
            self.setColumnWidth(column, min(self.columnWidth(column), share))
            room -= self.columnWidth(column)
        for column in self._delegates:
            self.setColumnWidth(column, max(room // len(self._delegates), _NARROWEST_BAR))
