"""The plots of Neighborhood Granulation."""

from collections.abc import Sequence
from html import escape

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt, Signal
from AnyQt.QtGui import QPalette

from ...core.exact.measures.approximations import RadiusCurve
from ...orange.reducers.column_granules import GranuleRows
from ...orange.reducers.granulated import PARTS
from ...results.wording import counted
from ..shared.views.plots import PERCENT_TICKS, Plot
from ..shared.views.style import BLUE, GRAY, ORANGE, RED, SKY
from ..shared.views.text import elided

_TITLES = ("Certainly (lower)", "Possibly (boundary)", "Certainly not (outside)")
#: The rest of Okabe and Ito's palette, so that a class does not look like a part of the bars.
_CLASS_COLORS = (SKY, "#CC79A7", "#009E73", "#F0E442", RED, GRAY)


class GranulePlot(Plot):
    """A bar for each granule of one column, split by class."""

    def __init__(self) -> None:
        super().__init__("", "Rows")
        self.getAxis("left").setStyle(maxTickLevel=0)
        self._labels: dict[float, str] = {}
        self.getViewBox().sigResized.connect(self._label)

    def fill(self, rows: GranuleRows | None = None) -> None:
        self.wipe()
        self._labels = rows.labels if rows else {}
        self._label()
        self.setLabel("bottom", escape(f"Granules of '{rows.name}'") if rows else "")
        if rows is None:
            return
        tops = rows.counts.cumsum(axis=1)
        bottoms = tops - rows.counts
        x = np.arange(len(tops))
        for i, name in enumerate(rows.classes):
            shown = escape(elided(name, 130))
            self.bars(_CLASS_COLORS[i], shown, x=x, y0=bottoms[:, i], y1=tops[:, i], width=0.9)
        self.setRange(xRange=(-0.5, len(x) - 0.5), yRange=(0, tops.max()), padding=0.03)

    def _label(self, *_: object) -> None:
        """Show as many of the labels as have room, the last one among them."""
        ticks = [(x, elided(text, 80)) for x, text in self._labels.items()]
        needed = sum(self.fontMetrics().horizontalAdvance(text) + 14 for _, text in ticks)
        step = int(needed // max(self.getViewBox().width(), 1)) + 1
        self.getAxis("bottom").setTicks([ticks[::-step]])


class RadiusPlot(Plot):
    radius_chosen = Signal(float)

    def __init__(self) -> None:
        super().__init__("Radius (drag the line)")
        self.getAxis("left").setTicks(PERCENT_TICKS)
        self.showAxis("right")
        self.getAxis("right").setTextPen(RED)
        self.getAxis("right").setTicks([[]])
        self.handle: pg.InfiniteLine | None = None
        self.clicked.connect(lambda x, _y: self._choose(x))

    def fill(self, curve: RadiusCurve | None, radius: float = 0) -> None:
        self.wipe()
        self.handle = None
        if curve is None:
            return
        self.line(curve.radii, curve.positive, BLUE, "Rows in the positive region")
        heights = np.log(curve.crowd) / np.log(curve.n_rows)
        self.line(curve.radii, heights, RED, "Typical neighborhood (right)", style=Qt.DashLine)
        sizes = 10 ** np.arange(len(str(curve.n_rows)))
        ticks = [(np.log(size) / np.log(curve.n_rows), counted(size, "row")) for size in sizes]
        self.getAxis("right").setTicks([ticks])
        widest = max(curve.radii[-1], 1.05 * radius)
        self.handle = self.marker(radius, width=3, movable=True, bounds=(0, widest))
        self.handle.setCursor(Qt.SizeHorCursor)
        # Queued, because the answer replaces the line that is still handling the mouse.
        self.handle.sigPositionChangeFinished.connect(self._dropped, Qt.QueuedConnection)
        self.setRange(xRange=(0, widest), yRange=(0, 1), padding=0.04)

    def _dropped(self, line: pg.InfiniteLine) -> None:
        self._choose(line.value())

    def _choose(self, radius: float) -> None:
        if self.handle is not None:
            self.radius_chosen.emit(float(f"{max(radius, 0):.3g}"))


class ClassBars(Plot):
    """A bar for each class, in three parts that can be clicked."""

    part_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__("Rows (click a part to select them)")
        self._classes: Sequence[str] = ()
        self._ends = np.empty((0, 3))
        self.getViewBox().invertY()
        self.clicked.connect(self._choose)

    def fill(
        self,
        classes: Sequence[str] = (),
        counts: np.ndarray | None = None,
        selected: Sequence[str] = (),
    ) -> None:
        """`counts` is classes x parts; `selected` is a class and a part."""
        self.wipe()
        self._classes = classes
        ticks = [(i, elided(name, 130)) for i, name in enumerate(classes)]
        self.getAxis("left").setTicks([ticks])
        if counts is None:
            return
        self._ends = counts.cumsum(axis=1)
        starts = self._ends - counts
        y = np.arange(len(classes))
        for i, color in enumerate((BLUE, ORANGE, GRAY)):
            self.bars(color, _TITLES[i], x0=starts[:, i], x1=self._ends[:, i], y=y, height=0.7)
        if selected and selected[0] in classes:
            at = classes.index(selected[0]), PARTS.index(selected[1])
            pen = pg.mkPen(self.palette().color(QPalette.Text), width=3)
            frame = {"x0": [starts[at]], "x1": [self._ends[at]], "y": [at[0]], "height": 0.8}
            self.addItem(pg.BarGraphItem(pen=pen, brush=pg.mkBrush(None), **frame))
        self.setRange(xRange=(0, self._ends.max()), yRange=(-0.5, len(classes) - 0.5), padding=0.01)

    def _choose(self, x: float, y: float) -> None:
        row = round(y)
        if 0 <= row < len(self._classes) and 0 <= x < self._ends[row, -1]:
            self.part_chosen.emit(
                [self._classes[row], PARTS[self._ends[row].searchsorted(x, "right")]]
            )
        else:
            self.part_chosen.emit([])
