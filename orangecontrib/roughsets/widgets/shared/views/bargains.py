"""Shows the sets that are worth their price, and how each price scores on unseen rows."""

from collections.abc import Mapping

import numpy as np
from AnyQt.QtCore import QSignalBlocker, Qt, Signal
from AnyQt.QtWidgets import QSplitter, QTableView

from ....core.evaluation.scores import TITLES
from ....core.results.verdict import figure
from ....core.results.wording import money
from ....orange.evaluation.budget import Returns
from .plots import Plot
from .text import GRAY, RED, RowsView


class BargainsView(QSplitter):
    price_chosen = Signal(float)

    def __init__(self) -> None:
        super().__init__(Qt.Vertical, childrenCollapsible=False)
        self.plot, self.table = Plot("Price (click a point to choose it)"), RowsView(right=(0,))
        self.plot.getAxis("left").enableAutoSIPrefix(False)
        self.plot.clicked.connect(self._click)
        self.table.setSelectionMode(QTableView.SingleSelection)
        self.table.clicked.connect(lambda at: self.price_chosen.emit(self._prices[at.row()]))
        self.addWidget(self.plot)
        self.addWidget(self.table)
        self.setSizes([260, 190])
        self.fill({}, 0, None)

    def fill(
        self, bargains: Mapping[float, tuple[str, ...]], price: float, returns: Returns | None
    ) -> None:
        self.plot.wipe()
        self._prices, self._scores = list(bargains), list[float]()
        columns = {"Price": list(map(money, bargains))}
        if returns:
            key, self._scores = returns.unlimited.score, list(map(returns.score, bargains))
            columns[f"Unseen rows: {TITLES[key]}"] = [figure(key, x) for x in self._scores]
            self._draw(returns, price)
        columns["Columns"] = list(map(", ".join, bargains.values()))
        self.table.fill(list(columns) * bool(bargains), list(zip(*columns.values(), strict=True)))
        if bargains:
            with QSignalBlocker(self):
                self.table.selectRow(self._prices.index(price))

    def _draw(self, returns: Returns, price: float) -> None:
        key, ends = returns.unlimited.score, [0, self._prices[-1] or 1]
        full = getattr(returns.unlimited.all_attributes, key)
        name, dots = f"Unseen rows: {TITLES[key]}", {"symbol": "s", "symbolSize": 8}
        steps = np.repeat(self._prices, 2)[1:], np.repeat(self._scores, 2)[:-1]
        self.plot.plot(*steps, pen=RED)
        self.plot.line(self._prices, self._scores, RED, name, style=Qt.NoPen, **dots)
        self.plot.line(ends, [full] * 2, GRAY, "With all columns", style=Qt.DashLine)
        self.plot.marker(price)
        shown = [*self._scores, full]
        self.plot.setRange(xRange=ends, yRange=(min(shown), max(shown)), padding=0.06)

    def _click(self, x: float, y: float) -> None:
        if self._scores:
            width, height = self.plot.getViewBox().viewPixelSize()
            away = np.subtract(self._prices, x) / width, np.subtract(self._scores, y) / height
            self.price_chosen.emit(self._prices[int(np.hypot(*away).argmin())])
