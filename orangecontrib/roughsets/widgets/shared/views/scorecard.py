"""Shows a scorecard's lines and scale, and what a shorter card costs on unseen rows."""

from AnyQt.QtCore import QSize, Signal
from AnyQt.QtWidgets import QHeaderView, QVBoxLayout, QWidget

from ....results.brevity import Brevity
from ....results.scorecard import CardText
from .bars import Bars, BarsView
from .plots import Plot
from .style import RED, scaled
from .tables import RowsView
from .text import paragraph

#: As a share of the greatest score. A narrower axis would make noise look like a slope.
_LEAST_RANGE = 0.05


class ScorecardView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        QVBoxLayout(self)
        self.instructions = paragraph(self)
        self.lines = BarsView()
        self.scale = RowsView(right=range(1, 20))
        self.scale.horizontalHeader().setSectionResizeMode(QHeaderView.Stretch)
        self.layout().addWidget(self.lines, 1)
        self.layout().addWidget(self.scale)
        self.fill(None)

    def fill(self, text: CardText | None) -> None:
        self.instructions.setText(text.instructions() if text else "")
        totals, chances = text.scale() if text else ([], [])
        self.scale.fill(totals, chances)
        self.scale.shorten()
        self.scale.setVisible(bool(chances))
        if text is None:
            self.lines.draw()
            return
        header, rows = text.table()
        bars = {}
        if len(text.totals) == 1:  # the start is no line to compare with the others
            bars[2] = Bars([0, *(line.points[0] for line in text.lines[1:])])
        else:  # on one line each, the titles of many classes would not fit
            header = [title.replace(" for ", " for\n", 1) for title in header]
        self.lines.draw(header, rows, 2, bars)


class BrevityPlot(Plot):
    """The held-out score of each size. A click chooses the size, by its place among them."""

    place_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__("Lines (click to choose)")
        self.getAxis("left").setStyle(maxTickLevel=1)
        self.setMinimumWidth(200)
        self._count = 0
        self.clicked.connect(self._choose)

    def sizeHint(self) -> QSize:
        return QSize(200, scaled(160))

    def fill(self, brevity: Brevity | None, lines: int | None = None) -> None:
        self.wipe()
        self.setVisible(brevity is not None)
        self._count = len(brevity.scores) if brevity else 0
        if brevity is None:
            return
        sizes = list(brevity.scores)
        places = range(len(sizes))
        scores = list(brevity.scores.values())
        self.line(list(places), scores, RED, f"Unseen rows: {brevity.title}", symbol="o")
        self.getAxis("bottom").setTicks([[(i, str(sizes[i] or "all")) for i in places]])
        self.marker(sizes.index(lines))
        high = max(scores)
        low = min(*scores, high - _LEAST_RANGE * abs(high))
        self.setRange(xRange=(0, len(sizes) - 1), yRange=(low, high), padding=0.12)

    def _choose(self, x: float, _y: float) -> None:
        if 0 <= round(x) < self._count:
            self.place_chosen.emit(round(x))
