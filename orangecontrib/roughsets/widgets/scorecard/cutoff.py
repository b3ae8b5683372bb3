"""The choice of a cut-off on held-out rows, and the score bands."""

import numpy as np
from AnyQt.QtCore import QSignalBlocker, Signal
from AnyQt.QtWidgets import QHBoxLayout, QHeaderView, QPushButton, QSpinBox, QVBoxLayout, QWidget

from ...reporting.scorecard import SHARE_ACCEPTED, acceptance_chart
from ...results.scorecard.held_out import CardCheck
from ..shared.views.plots import PERCENT_TICKS, Plot
from ..shared.views.style import RED
from ..shared.views.tables import RowsView
from ..shared.views.text import paragraph


class CutoffView(QWidget):
    #: The least total that gets the class toward which points count, or None for even odds.
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._check: CardCheck | None = None
        layout = QVBoxLayout(self)
        self.sentence = paragraph(self)
        self.total = QSpinBox(minimum=-(10**7), maximum=10**7, prefix="Cut-off: ")
        self.total.setKeyboardTracking(False)
        self.total.valueChanged.connect(lambda total: self.chosen.emit(total))
        self.reset = QPushButton("Turn at 50%", autoDefault=False)
        self.reset.setToolTip("Remove the cut-off, so that the likelier class is the answer.")
        self.reset.clicked.connect(lambda: self.chosen.emit(None))
        row = QHBoxLayout()
        row.addWidget(self.total)
        row.addWidget(self.reset)
        row.addStretch(1)
        layout.addLayout(row)
        self.plot = Plot(f"{SHARE_ACCEPTED} (click to set the cut-off)")
        self.plot.getAxis("bottom").setTicks(PERCENT_TICKS)
        self.plot.getAxis("left").setStyle(maxTickLevel=1)
        self.plot.getAxis("left").tickStrings = lambda rates, *_: [f"{100 * r:g}%" for r in rates]
        self.plot.clicked.connect(self._choose)
        layout.addWidget(self.plot, 1)
        self.separation = paragraph(self)
        self.bands = RowsView()
        self.bands.horizontalHeader().setSectionResizeMode(QHeaderView.Stretch)
        layout.addWidget(self.bands, 1)
        self.fill(None)

    def fill(self, check: CardCheck | None, why_not: str = "") -> None:
        self._check = check
        self.plot.wipe()
        self.sentence.setText(check.acceptance() if check else why_not)
        self.separation.setText(check.separation() if check else "")
        self.bands.fill(*(check.bands() if check else ()))
        if check is None or check.tally is None:
            return
        chart = acceptance_chart(check)
        (curve,) = chart.curves
        self.plot.line(np.divide(curve.x, 100), curve.y, RED, f"Unseen rows: {curve.name}")
        self.plot.marker((chart.marker or 0) / 100)
        self.plot.setRange(xRange=(0, 1), yRange=chart.y_range, padding=0.02)

    def show_total(self, threshold: int | None, is_set: bool) -> None:
        """Show where the card's answer turns. That is known before the held-out rows are."""
        self.total.setEnabled(threshold is not None)
        self.reset.setEnabled(is_set)
        with QSignalBlocker(self.total):
            self.total.setValue(threshold or 0)

    def _choose(self, share: float, _rate: float) -> None:
        if self._check and self._check.tally:
            cutoffs, shares, _ = self._check.tally.curve()
            self.chosen.emit(int(cutoffs[abs(shares - share).argmin()]))
