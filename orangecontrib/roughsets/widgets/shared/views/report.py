"""Draws a report: its picture, its tables in tabs below it, and detail on request."""

from collections.abc import Sequence
from html import escape

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import QItemSelection, Qt, Signal
from AnyQt.QtGui import QColor
from AnyQt.QtWidgets import QSplitter, QTabWidget, QVBoxLayout, QWidget
from numpy.typing import ArrayLike

from ....reporting.sections import COLORS, Chart, ReportSection
from .fold import Fold
from .plots import Plot
from .tables import RowsView
from .text import paragraph

_SYMBOLS = {"training": "o", "unseen": "s"}
_BAND_OPACITY = 50


class ChartPlot(Plot):
    """A `Chart`. `x_chosen` tells where it was clicked, and `hint` follows the axis's name."""

    x_chosen = Signal(float)

    def __init__(self, hint: str = "") -> None:
        super().__init__("")
        self._hint = hint
        self._chart: Chart | None = None
        self.getAxis("left").setStyle(maxTickLevel=0)
        self.getAxis("left").tickStrings = self._y_labels
        self.clicked.connect(self._choose)

    def fill(self, chart: Chart | None) -> None:
        self.wipe()
        self._chart = chart
        if chart is None:
            self.getAxis("bottom").setTicks([[]])
            return
        for curve in chart.curves:
            x = self._place(curve.x)
            color = COLORS[curve.kind]
            if len(curve.errors):
                self._band(x, np.array(curve.y), np.array(curve.errors), color)
            if curve.kind == "level":
                self.line(x, curve.y, color, curve.name, style=Qt.DashLine)
            else:
                self.line(x, curve.y, color, curve.name, symbol=_SYMBOLS[curve.kind], symbolSize=6)
        if chart.marker is not None:
            self.marker(float(self._place(chart.marker)))
        self.setLabel("bottom", escape(f"{chart.x_label} {self._hint}".strip()))
        self.setLabel("left", escape(chart.y_label))
        self.plotItem.showLabel("left", bool(chart.y_label))
        places = self._place(list(chart.ticks))
        ticks = list(zip(places, chart.ticks.values(), strict=True))
        self.getAxis("bottom").setTicks([ticks] if ticks else None)
        self.enableAutoRange()
        if ticks:
            # A label that reaches beyond the axis is not drawn, so dates need half a step of room.
            padding = 0.05 if chart.is_logarithmic else 0.5 / max(len(ticks) - 1, 1)
            self.setXRange(places.min(), places.max(), padding=padding)
        if chart.y_range:
            self.setYRange(*chart.y_range, padding=0)

    def _band(self, x: np.ndarray, y: np.ndarray, errors: np.ndarray, color: str) -> None:
        pale = QColor(color)
        pale.setAlpha(_BAND_OPACITY)
        low = pg.PlotCurveItem(x, y - errors)
        high = pg.PlotCurveItem(x, y + errors)
        self.addItem(pg.FillBetweenItem(low, high, pale))

    def _place(self, x: ArrayLike) -> np.ndarray:
        return np.log(x) if self._chart and self._chart.is_logarithmic else np.asarray(x, float)

    def _choose(self, place: float, _y: float) -> None:
        if self._chart:
            self.x_chosen.emit(np.exp(place) if self._chart.is_logarithmic else place)

    def _y_labels(self, values: Sequence[float], *_: float) -> list[str]:
        if self._chart is None:
            return ["" for _ in values]
        if self._chart.in_percent:
            return [f"{round(100 * value, 1):zg}%" for value in values]
        return [f"{value:z,.10g}" for value in values]


class ReportView(QWidget):
    """`plot` holds the first chart, and `table` the first table. Further tables get tabs.

    The answer and the cautions are left to the widget.
    """

    row_chosen = Signal(str)  #: with the first cell of a row of any table

    def __init__(self, plot_hint: str = "") -> None:
        super().__init__()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(5)
        self.plot = ChartPlot(plot_hint)
        self.table = self._new_table()
        self.pictures = QTabWidget(tabBarAutoHide=True, documentMode=True)
        self.pictures.addTab(self.plot, "")
        self.tables = QTabWidget(tabBarAutoHide=True, documentMode=True)
        self.tables.addTab(self.table, "")
        splitter = QSplitter(Qt.Vertical, childrenCollapsible=False)
        splitter.addWidget(self.pictures)
        splitter.addWidget(self.tables)
        splitter.setSizes([215, 275])
        layout.addWidget(splitter, 1)
        self.remarks = paragraph(self)
        self.details = Fold("Details")
        self.detail = paragraph(self.details.content)
        layout.addWidget(self.details)

    def _new_table(self) -> RowsView:
        table = RowsView(right=(), wraps=True)
        table.setSelectionMode(RowsView.SingleSelection)
        table.selectionModel().selectionChanged.connect(self._choose_row)
        return table

    def _choose_row(self, selected: QItemSelection) -> None:
        if not selected.isEmpty():
            self.row_chosen.emit(selected.indexes()[0].data())

    @property
    def picture(self) -> QWidget:
        return self.pictures.currentWidget()

    def fill(self, report: Sequence[ReportSection] = ()) -> None:
        """A check that ends fills it again, so the tab that is being read stays open."""

        def lines(role: str) -> list[str]:
            return [line for section in report if section.role == role for line in section.lines]

        open_tab = self.tables.currentIndex()
        self.remarks.setText("\n".join(lines("body")))
        self.detail.setText("\n".join(lines("detail")))
        while (further := self.tables.widget(1)) is not None:
            self.tables.removeTab(1)
            further.deleteLater()

        shown = [section for section in report if section.role != "page"]
        first = next((section for section in shown if section.chart), ReportSection())
        self.plot.fill(first.chart)
        self.pictures.setVisible(first.chart is not None or not report)
        self.pictures.setTabText(0, first.title)

        first, *others = [section for section in shown if section.rows] or [ReportSection()]
        self.table.fill(first.header, first.rows)
        self.tables.setTabText(0, first.title)
        for section in others:
            table = self._new_table()
            table.fill(section.header, section.rows)
            self.tables.addTab(table, section.title.replace("&", "&&"))
        self.tables.setCurrentIndex(open_tab)
