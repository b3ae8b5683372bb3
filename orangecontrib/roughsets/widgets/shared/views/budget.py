"""Shows what each price buys on unseen rows: as one set for every case, or as a plan of stages."""

import textwrap
from collections.abc import Mapping

import numpy as np
from AnyQt.QtCore import QModelIndex, Qt, Signal
from AnyQt.QtWidgets import QSplitter, QTableView

from ....orange.decisions.staged import StagedModel
from ....orange.evaluation.budget import Returns
from ....reporting.budget import sets_in_brief
from ....results.stages import plan_table
from ....results.wording import money
from .plots import Plot
from .style import BLUE, GRAY, RED
from .tables import RowsView

#: With several decisions, titles on one line would push the sets out of sight.
_TITLE_LETTERS = 18


class BudgetView(QSplitter):
    price_chosen = Signal(float)

    def __init__(self) -> None:
        super().__init__(Qt.Vertical, childrenCollapsible=False)
        self.plot = Plot("")
        self.plot.clicked.connect(self._click_plot)
        self.table = RowsView(right=(0,), wraps=True)
        self.table.clicked.connect(self._click_row)
        self.addWidget(self.plot)
        self.addWidget(self.table)
        self.setSizes([260, 190])
        self.wipe()

    def wipe(self) -> None:
        self.plot.wipe()
        self.table.fill()
        #: The scores of the points that can be clicked, by price; and the prices of the rows.
        self._points: dict[float, float] = {}
        self._row_prices: list[float] = []

    def show_sets(
        self, bargains: Mapping[float, tuple[str, ...]], price: float, returns: Returns | None
    ) -> None:
        self.wipe()
        self._row_prices = list(bargains)
        self.plot.setLabel("bottom", "Price (click a point to choose it)")
        columns = {"Price": [money(each) for each in bargains]}
        if returns:
            columns |= returns.columns()
            self._points = {each: returns.score(each) for each in bargains}
            self._draw_sets(self._points, f"Unseen rows: {returns.title}")
            ends = [0, max(bargains) or 1]
            full = returns.with_all_columns
            self.plot.line(ends, [full, full], GRAY, "With all columns", style=Qt.DashLine)
            self._frame(price, [*self._points.items(), (0, full)])
        columns["Columns"] = sets_in_brief(bargains, price)
        header = [textwrap.fill(title, _TITLE_LETTERS) for title in columns]
        self.table.fill(header, list(zip(*columns.values(), strict=True)))
        self.table.setSelectionMode(QTableView.SingleSelection)
        self.table.selectRow(self._row_prices.index(price))

    def show_stages(self, model: StagedModel, fixed_sets: Mapping[float, float]) -> None:
        self.wipe()
        self._points = model.alternatives
        self.plot.setLabel("bottom", "Mean price of a case (click a plan to choose it)")
        name = f"In stages: {model.score_title} on unseen rows"
        self.plot.line(list(self._points), list(self._points.values()), BLUE, name, symbol="o")
        if fixed_sets:
            self._draw_sets(fixed_sets, "The same for every case")
        self._frame(model.mean_price, [*fixed_sets.items(), *self._points.items()])
        header, *rows = plan_table(model.stages, model.deferred, model.prices)
        self.table.fill(header, rows)
        self.table.setSelectionMode(QTableView.NoSelection)

    def _draw_sets(self, scores: Mapping[float, float], name: str) -> None:
        """Between two sets, more money buys nothing, so the line has steps."""
        prices, heights = list(scores), list(scores.values())
        self.plot.plot(np.repeat(prices, 2)[1:], np.repeat(heights, 2)[:-1], pen=RED)
        self.plot.line(prices, heights, RED, name, style=Qt.NoPen, symbol="s", symbolSize=8)

    def _frame(self, chosen: float, points: list[tuple[float, float]]) -> None:
        self.plot.marker(chosen)
        prices, scores = zip(*points, strict=True)
        heights = min(scores), max(scores)
        self.plot.setRange(xRange=(0, max(prices) or 1), yRange=heights, padding=0.06)

    def _click_row(self, index: QModelIndex) -> None:
        if self._row_prices:
            self.price_chosen.emit(self._row_prices[index.row()])

    def _click_plot(self, x: float, y: float) -> None:
        width, height = self.plot.getViewBox().viewPixelSize()

        def pixels_away(price: float) -> float:
            return float(np.hypot((price - x) / width, (self._points[price] - y) / height))

        if self._points:
            self.price_chosen.emit(min(self._points, key=pixels_away))
