"""Reduct Check's pages: a section of a report each, with a picture of the learners' scores."""

import numpy as np
import pyqtgraph as pg
from AnyQt.QtGui import QPalette
from AnyQt.QtWidgets import QVBoxLayout, QWidget

from ...core.evaluation.scores import LOSSES, TITLES
from ...reporting.sections import ReportSection
from ...results.standings import Standings
from ..shared.views.plots import Plot
from ..shared.views.report import ChartPlot
from ..shared.views.style import BLUE, GRAY
from ..shared.views.tables import RowsView
from ..shared.views.text import elided, paragraph


class StandingsPlot(Plot):
    """A point for each learner's score, on a bar for its interval."""

    def __init__(self) -> None:
        super().__init__("")

    def fill(self, standings: Standings | None) -> None:
        self.wipe()
        self.setVisible(standings is not None)
        if standings is None:
            return
        score = standings.shown[0]
        learners = standings.learners
        places = -np.arange(len(learners))
        values = np.array([getattr(one.scores, score) for one in learners])
        margins = np.array([one.margin for one in learners])
        guessed = getattr(standings.guessing, score)
        highs = values + margins if score in LOSSES else np.minimum(values + margins, 1)
        self.bars(BLUE, "95% interval", x0=values - margins, x1=highs, y=places, height=0.2)
        ink = self.palette().color(QPalette.Text)
        self.addItem(pg.ScatterPlotItem(values, places, size=11, brush=ink, pen=None))
        self.line([guessed] * 2, [0.5, places[-1] - 0.5], GRAY, "Guessing")
        names = [elided(one.name, 260) for one in learners]
        self.getAxis("left").setTicks([list(zip(places, names, strict=True))])
        better = "less" if score in LOSSES else "more"
        self.setLabel("bottom", f"{TITLES[score]} on unseen rows ({better} is better)")
        self.enableAutoRange()


class SectionPage(QWidget):
    """A section's sentences, picture and table. Without a section it says `idle`."""

    def __init__(self, idle: str, plot: Plot | None = None, wraps: bool = False) -> None:
        super().__init__()
        self._idle = idle
        layout = QVBoxLayout(self)
        self.text = paragraph(self)
        self.plot = plot or ChartPlot()
        self.table = RowsView(right=(), wraps=wraps)
        layout.addWidget(self.plot, 100)
        layout.addWidget(self.table, 100)
        layout.addStretch(1)

    def fill(self, section: ReportSection | None = None, waiting: str = "") -> None:
        section = section or ReportSection()
        self.text.setText("\n".join(section.lines) or waiting or self._idle)
        if isinstance(self.plot, ChartPlot):
            self.plot.fill(section.chart)
            self.plot.setVisible(section.chart is not None)
        self.table.fill(section.header, section.rows)
        self.table.setVisible(bool(section.rows))
