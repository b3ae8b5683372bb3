"""Plots that follow the palette and can be clicked."""

import math
from typing import Any

import pyqtgraph as pg
from AnyQt.QtCore import QEvent, QSize, Qt, Signal
from AnyQt.QtGui import QPalette
from numpy.typing import ArrayLike
from Orange.widgets.visualize.utils.plotutils import PlotWidget

from .style import scaled

PERCENT_TICKS = [[(share / 100, f"{share}%") for share in range(0, 101, 25)]]


class Plot(PlotWidget):
    """Give it to Orange to save as a whole: pyqtgraph's export of its `plotItem` fails on SVG."""

    clicked = Signal(float, float)

    def __init__(self, x_label: str, y_label: str = "") -> None:
        super().__init__(enableMenu=False)
        self.setAntialiasing(True)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.setLabel("bottom", x_label)
        self.getAxis("bottom").enableAutoSIPrefix(False)
        self.getAxis("left").enableAutoSIPrefix(False)
        if y_label:
            self.setLabel("left", y_label)
        size = f"{self.font().pointSize()}pt"
        self.key = pg.LegendItem(horSpacing=4, verSpacing=-4, labelTextSize=size)
        self.key.setEnabled(False)  # a click on it would hide a curve
        self.key.setParentItem(self.plotItem)
        self.sigDeviceRangeChanged.connect(self._place_key)
        self.scene().sigMouseClicked.connect(self._on_click)
        self._follow_palette()

    def sizeHint(self) -> QSize:
        return QSize(380, 240)

    def minimumSizeHint(self) -> QSize:
        return QSize(280, 130)

    def wipe(self) -> None:
        self.plotItem.clear()
        self.key.clear()

    def line(self, x: ArrayLike, y: ArrayLike, color: str, name: str, **style: Any) -> None:
        pen = pg.mkPen(color, width=2, style=style.pop("style", Qt.SolidLine))
        if "symbol" in style:
            style |= {"symbolPen": None, "symbolBrush": color}
        self.key.addItem(self.plot(x, y, pen=pen, antialias=True, **style), name)
        self._place_key()

    def bars(self, color: str, name: str, **geometry: Any) -> None:
        bars = pg.BarGraphItem(brush=color, pen=pg.mkPen(None), **geometry)
        self.addItem(bars)
        self.key.addItem(bars, name)
        self._place_key()

    def marker(self, x: float, **options: Any) -> pg.InfiniteLine:
        pen = pg.mkPen(self.palette().color(QPalette.Text), width=options.pop("width", 1))
        line = pg.InfiniteLine(x, pen=pen, **options)
        self.addItem(line, ignoreBounds=True)
        return line

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.PaletteChange and "key" in vars(self):
            self._follow_palette()
        super().changeEvent(event)

    def _place_key(self, *_: Any) -> None:
        """Put the key above the plot, in as many lines as the width needs."""
        widths = [label.itemRect().width() + 36 for _, label in self.key.items]
        fitting = (n for n in range(len(widths), 1, -1) if sum(widths[:n]) < self.width() - 12)
        columns = next(fitting, 1)
        height = scaled(22) * math.ceil(len(widths) / columns)
        self.key.setColumnCount(columns)
        self.key.setGeometry(0, -4, 0, height)
        self.plotItem.setContentsMargins(4, height + 8, 14, 4)

    def _follow_palette(self) -> None:
        self.key.setLabelTextColor(self.palette().color(QPalette.Text))

    def _on_click(self, event: Any) -> None:
        box = self.getViewBox()
        if event.button() == Qt.LeftButton and box.sceneBoundingRect().contains(event.scenePos()):
            point = box.mapSceneToView(event.scenePos())
            self.clicked.emit(point.x(), point.y())
