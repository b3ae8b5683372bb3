"""Shows what each price buys on unseen rows: as one set for every case, or as a plan of stages."""

import textwrap
from collections.abc import Mapping

import numpy as np
from AnyQt.QtCore import QModelIndex, Qt, Signal
from AnyQt.QtWidgets import QSplitter, QTableView, QVBoxLayout, QWidget

from ...orange.stages import StagedModel
from ...results.budget import Returns, sets_in_brief
from ...results.stages import StageRule, plan_table
from ...results.wording import money
from ..shared.views.plots import Plot
from ..shared.views.style import BLUE, GRAY, RED
from ..shared.views.tables import RowsView
from ..shared.views.text import paragraph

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
        self.rule = QWidget()
        QVBoxLayout(self.rule).setContentsMargins(0, 0, 0, 0)
        self.instruction = paragraph(self.rule)
        self.points = RowsView(right=(0,), wraps=True)
        self.rule.layout().addWidget(self.points, 1)
        below = QSplitter(Qt.Horizontal, childrenCollapsible=False)
        below.addWidget(self.table)
        below.addWidget(self.rule)
        below.setSizes([470, 300])
        self.addWidget(self.plot)
        self.addWidget(below)
        self.setSizes([240, 220])
        self.wipe()

    def wipe(self) -> None:
        self.plot.wipe()
        self.table.fill()
        self.rule.hide()
        self._rules: list[StageRule] = []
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
            self._points = returns.scores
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

    def show_stages(self, model: StagedModel) -> None:
        self.wipe()
        staged, fixed_sets = model.alternatives, model.fixed_sets
        self._points = fixed_sets | staged
        self.plot.setLabel("bottom", "Mean price of a case (click a plan to choose it)")
        title = f"{model.score_title} on unseen rows"
        if staged:
            self.plot.line(
                list(staged), list(staged.values()), BLUE, f"In stages: {title}", symbol="o"
            )
        if fixed_sets:
            self._draw_sets(fixed_sets, "The same for every case" + f": {title}" * (not staged))
        self._frame(model.mean_price, [*fixed_sets.items(), *staged.items()])
        header, *rows = plan_table(model.stages, model.deferred, model.prices)
        self.table.fill(header, rows)
        self.table.setSelectionMode(QTableView.SingleSelection)
        self._rules = model.rules
        self.rule.show()
        self.table.selectRow(0)
        self._show_rule(0)

    def _show_rule(self, stage: int) -> None:
        instruction, lines = self._rules[stage]
        self.instruction.setText(instruction)
        self.points.fill(("Points", "If"), [(f"{points:+d}", text) for text, points in lines])
        self.points.setVisible(bool(lines))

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
        elif index.row() < len(self._rules):
            self._show_rule(index.row())

    def _click_plot(self, x: float, y: float) -> None:
        width, height = self.plot.getViewBox().viewPixelSize()

        def pixels_away(price: float) -> float:
            return float(np.hypot((price - x) / width, (self._points[price] - y) / height))

        if self._points:
            self.price_chosen.emit(min(self._points, key=pixels_away))
