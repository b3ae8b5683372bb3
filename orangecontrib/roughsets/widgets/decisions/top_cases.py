"""Shows the top cases: the gains curve of held-out rows, and the list."""

import numpy as np
from AnyQt.QtCore import Qt, Signal
from AnyQt.QtWidgets import QVBoxLayout, QWidget

from ...orange.decisions.top_cases import TopCases
from ..shared.views.plots import PERCENT_TICKS, Plot
from ..shared.views.style import BLUE, GRAY
from ..shared.views.tables import RowsView
from ..shared.views.text import paragraph

#: The view lists this many cases at most. The output has all.
_SHOWN = 500


class TopCasesView(QWidget):
    #: The number of cases to act on, when the curve is clicked.
    count_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        QVBoxLayout(self).setContentsMargins(0, 0, 0, 0)
        self.plot = Plot("Cases to act on, the likeliest first (click to choose)")
        self.plot.getAxis("left").setTicks(PERCENT_TICKS)
        self.plot.clicked.connect(self._click)
        self.list = RowsView(right=(0, 1))
        self.layout().addWidget(self.plot, 1)
        self.layout().addWidget(self.list, 1)
        self.caption = paragraph(self, quiet=True)
        self.fill(None)

    def fill(self, top: TopCases | None) -> None:
        self.plot.wipe()
        self.list.fill()
        self.caption.setText("")
        self._n_rows = 0
        self.plot.setVisible(top is None or top.gains is not None)
        if top is None:
            return
        self._n_rows = len(top.ranked)
        if top.gains is not None:
            shares, found = top.gains
            self.plot.setLabel("left", "Share of the class found")
            self.plot.line(shares * self._n_rows, found, BLUE, "By the model, on held-out rows")
            self.plot.line([0, self._n_rows], [0, 1], GRAY, "At random", style=Qt.DashLine)
            self.plot.marker(len(top.rows), width=2)
            self.plot.setRange(xRange=(0, self._n_rows), yRange=(0, 1), padding=0.03)
        header, lines = top.lines(_SHOWN)
        self.list.rows.right = (0, 1, header.index(f"P({top.model.target})"))
        self.list.fill(header, lines)
        more = f" The first {_SHOWN:,} are shown, and the output Top Cases has all."
        self.caption.setText(top.remark + more * (len(top.rows) > _SHOWN))

    def _click(self, x: float, _y: float) -> None:
        if self._n_rows:
            self.count_chosen.emit(int(np.clip(round(float(f"{x:.2g}")), 1, self._n_rows)))
