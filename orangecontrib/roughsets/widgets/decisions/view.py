"""Shows three-way decisions: what deferring buys, and the right and wrong answers."""

import numpy as np
from AnyQt.QtCore import Qt, Signal
from AnyQt.QtWidgets import QVBoxLayout, QWidget

from ...core.exact.measures.losses import ACCEPT, DEFER, REJECT
from ...orange.decisions.review import Review
from ...results.promises import Rows, comparison_table, count_table, tally_table
from ...results.wording import percent
from ..shared.views.plots import Plot
from ..shared.views.style import BLUE, GRAY, ORANGE
from ..shared.views.tables import RowsView
from ..shared.views.text import paragraph

_BINS = np.linspace(0, 100, 41)


class DecisionsView(QWidget):
    """Without calibration rows there are no errors to draw, so it draws the probabilities."""

    #: The share that a human can review, when a point is clicked.
    capacity_chosen = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        QVBoxLayout(self).setContentsMargins(0, 0, 0, 0)
        self.plot = Plot("")
        self.plot.clicked.connect(self._click)
        self.layout().addWidget(self.plot, 1)
        self.new_counts = RowsView()
        self.layout().addWidget(self.new_counts)
        self.caption = paragraph(self)
        self.counts = RowsView()
        self.rivals = RowsView()
        self.layout().addWidget(self.counts)
        self.layout().addWidget(self.rivals)
        self.fill(None)

    def fill(self, review: Review | None) -> None:
        self.plot.wipe()
        self._points: dict[float, tuple[float, float]] = {}
        self.tables: dict[str, Rows] = {}
        self.caption.setText(review.counted_on if review else "")
        self.new_counts.hide()
        self.counts.hide()
        self.rivals.hide()
        if review is None:
            return
        if review.trade_off:
            self._draw_trade_off(review)
        else:
            self._draw_probabilities(review)
        question = review.policy.question
        if review.new_counts is not None:
            self.tables["Cases"] = count_table(question, review.new_counts)
            _show(self.new_counts, self.tables["Cases"])
        if review.comparison is not None:
            policy = review.policy.policy
            self.tables["Decisions"] = tally_table(question, review.comparison.three_way)
            self.tables["Policies"] = comparison_table(question, policy, review.comparison)
            _show(self.counts, self.tables["Decisions"])
            _show(self.rivals, self.tables["Policies"])

    def _draw_trade_off(self, review: Review) -> None:
        for capacity, tally in review.trade_off.items():
            self._points[capacity] = 100 * tally.shares[DEFER], 100 * tally.error
        deferred, wrong = np.transpose(list(self._points.values()))
        self.plot.setLabel("bottom", "Deferred to a human, % (click a point to choose it)")
        self.plot.setLabel("left", "Wrong answers, %")
        self.plot.line(
            deferred, wrong, BLUE, "Among the rest, if the most doubtful are deferred", symbol="o"
        )
        own = review.own_point
        if own is not None and not np.isnan(own.error):
            point = [100 * own.shares[DEFER]], [100 * own.error]
            style = {"style": Qt.NoPen, "symbol": "d", "symbolSize": 16}
            self.plot.line(*point, ORANGE, "This policy", **style)
            wrong = np.append(wrong, point[1])
        self.plot.setRange(xRange=(0, 100), yRange=(0, wrong.max() or 1), padding=0.06)

    def _draw_probabilities(self, review: Review) -> None:
        policy = review.policy.policy
        self.plot.setLabel("bottom", "Probability of the class, %")
        self.plot.setLabel("left", "Rows")
        floor = np.zeros(len(_BINS) - 1)
        kinds = (REJECT, "Passed", GRAY), (DEFER, "Deferred", ORANGE), (ACCEPT, "Flagged", BLUE)
        for action, name, color in kinds:
            chances = review.chances[review.actions == action].clip(0, 1)
            height, _ = np.histogram(100 * chances, _BINS)
            width = 0.9 * _BINS[1]
            self.plot.bars(color, name, x0=_BINS[:-1], width=width, y0=floor, height=height)
            floor = floor + height
        style = {"position": 0.95, "color": self.palette().text().color()}
        for threshold in filter(np.isfinite, policy.thresholds):
            chance = float(policy.calibration(np.array(threshold)))
            self.plot.marker(100 * chance, width=2, label=percent(chance), labelOpts=style)
        self.plot.setRange(xRange=(0, 100), yRange=(0, 1.1 * floor.max()), padding=0.03)

    def _click(self, x: float, _y: float) -> None:
        if self._points:
            nearest = min(self._points, key=lambda capacity: abs(self._points[capacity][0] - x))
            self.capacity_chosen.emit(nearest)


def _show(view: RowsView, table: Rows) -> None:
    header, *rows = table
    view.fill(header, rows)
    view.shorten()
    view.show()
