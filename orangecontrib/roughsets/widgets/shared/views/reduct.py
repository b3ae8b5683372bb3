"""Shows the account of a reduction: the picture, the columns, and detail on request."""

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt, Signal
from AnyQt.QtGui import QColor
from AnyQt.QtWidgets import QHBoxLayout, QPushButton, QSplitter, QVBoxLayout, QWidget

from ....reporting.account import Account, axes
from ....reporting.page import COLORS
from .fold import Fold
from .plots import Plot
from .text import Paragraph, RowsView, cautions, paragraph


class ReductView(QWidget):
    length_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setLayout(QVBoxLayout())
        self.layout().setContentsMargins(0, 0, 0, 0)
        self.layout().setSpacing(5)
        self.doubts = paragraph(self)
        self.table = RowsView(right=())
        self.plot = Plot("Number of columns (click to choose it)")
        self.plot.getAxis("left").tickStrings = lambda shares, *_: [
            f"{round(100 * share, 1) + 0:g}%" for share in shares
        ]
        self.plot.getAxis("left").setStyle(maxTickLevel=0)
        self.plot.clicked.connect(lambda x, _y: self.length_chosen.emit(round(np.exp(x))))
        splitter = QSplitter(Qt.Vertical, childrenCollapsible=False)
        splitter.addWidget(self.plot)
        splitter.addWidget(self.table)
        splitter.setSizes([200, 250])
        self.layout().addWidget(splitter, 1)

        self.check_button = QPushButton("Check on unseen rows", autoDefault=False)
        self.verdict = Paragraph()
        row = QHBoxLayout()
        row.addWidget(self.verdict, 1)
        row.addStretch()
        row.addWidget(self.check_button, 0, Qt.AlignTop)
        self.layout().addLayout(row)
        self.details = Fold("Details")
        self.held_out, self.training = (paragraph(self.details.content) for _ in range(2))
        paragraph(
            self.details.content,
            "For a score of your own, send Learner to Test and Score: it reduces inside each fold.",
        )
        self.layout().addWidget(self.details)
        self.fill(None)

    def fill(self, account: Account | None) -> None:
        self.plot.wipe()
        self.check_button.setEnabled(account is not None)
        self.check_button.setHidden(bool(account and account.evidence))
        self.verdict.setText(account.checked if account else "")
        self.held_out.setText("\n".join(account.evidence) if account else "")
        self.training.setText(account.basis if account else "")
        self.doubts.setText(cautions(account.doubts) if account else "")
        columns = account.columns if account else {}
        self.table.fill(list(columns), list(zip(*columns.values(), strict=True)))
        if account and account.curves:
            self._draw(account)

    def _draw(self, account: Account) -> None:
        for curve in account.curves:
            x, color = np.log(curve.sizes), COLORS[curve.rows]
            if curve.errors:
                edges = (np.add(curve.values, side * np.array(curve.errors)) for side in (-1, 1))
                (pale := QColor(color)).setAlpha(50)
                self.plot.addItem(
                    pg.FillBetweenItem(*(pg.PlotCurveItem(x, y) for y in edges), pale)
                )
            dots = {"symbol": "o" if curve.rows == "training" else "s", "symbolSize": 6}
            style = {"style": Qt.DashLine} if curve.rows == "level" else dots
            self.plot.line(x, curve.values, color, curve.name, **style)
        self.plot.marker(np.log(len(account.names)))
        ticks, values = axes(account)
        self.plot.getAxis("bottom").setTicks([[(np.log(n), f"{n:,}") for n in ticks]])
        self.plot.setRange(xRange=(0, np.log(ticks[-1])), yRange=values, padding=0.05)
