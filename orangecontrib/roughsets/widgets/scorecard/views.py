"""Shows a scorecard's lines and scale, and what a shorter card costs on unseen rows."""

from collections.abc import Sequence

from AnyQt.QtCore import QSignalBlocker, QSize, Signal
from AnyQt.QtWidgets import (
    QCheckBox,
    QHBoxLayout,
    QHeaderView,
    QPushButton,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from ...results.scorecard.held_out import Brevity
from ...results.scorecard.lines import EVIDENCE, CardLine, CardText
from ..shared.views.bars import Bars, BarsView
from ..shared.views.plots import Plot
from ..shared.views.style import RED, scaled
from ..shared.views.tables import RowsView
from ..shared.views.text import paragraph
from .editor import EditedCard, EditList, LineEditor

#: As a share of the greatest score. A narrower axis would make noise look like a slope.
_LEAST_RANGE = 0.05


class ScorecardView(QWidget):
    """The lines and the scale. On request, the editor takes the scale's place."""

    def __init__(self, evidence: QCheckBox, buttons: Sequence[QPushButton]) -> None:
        super().__init__()
        self._text: CardText | None = None
        self._card: EditedCard | None = None
        self._is_old = False
        layout = QVBoxLayout(self)
        self.instructions = paragraph(self)
        self.lines = BarsView()
        self.lines.selectionModel().selectionChanged.connect(self._show_selected)
        self.scale = RowsView(right=range(1, 20))
        self.scale.horizontalHeader().setSectionResizeMode(QHeaderView.Stretch)
        self.editor = LineEditor()
        self.edit_list = EditList()
        self.evidence = evidence
        self.evidence.toggled.connect(self._draw)
        self.edit = QPushButton("Edit the card", checkable=True, autoDefault=False)
        self.edit.toggled.connect(self._draw)
        row = QHBoxLayout()
        for control in (self.edit, self.editor.add):
            row.addWidget(control)
        row.addStretch(1)
        for other in (self.evidence, *buttons):
            row.addWidget(other)
        layout.addWidget(self.lines, 1)
        layout.addWidget(self.scale)
        layout.addLayout(row)
        layout.addWidget(self.editor)
        layout.addWidget(self.edit_list)
        self.fill(None)

    @property
    def is_editing(self) -> bool:
        return self.edit.isChecked() and self._card is not None

    def fill(self, text: CardText | None, card: EditedCard | None = None) -> None:
        """`card` is given if the card can be edited. The selection stays with its column."""
        before = self._selected()
        self._text = text
        self._card = card
        self._is_old = False
        self.instructions.setText(text.instructions() if text else "")
        self._redraw(before)

    def wait(self) -> None:
        """Keep the lines on show while they are refitted."""
        self._is_old = True
        self.editor.wait()

    def _selected(self) -> CardLine | None:
        rows = self.lines.selectionModel().selectedRows()
        return self._text.lines[rows[0].row()] if self._text and rows else None

    def _draw(self) -> None:
        self._redraw(self._selected())

    def _redraw(self, selected: CardLine | None) -> None:
        text = self._text
        totals, chances = text.scale() if text else ([], [])
        self.scale.fill(totals, chances)
        if chances:
            self.scale.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeToContents)
        self.scale.shorten()
        self.scale.setVisible(bool(chances) and not self.is_editing)
        self.edit.setEnabled(self._card is not None)
        self.evidence.setVisible(text is not None and EVIDENCE in text.details())
        self.editor.setVisible(self.is_editing)
        self.editor.add.setVisible(self.is_editing)
        mode = QTableView.SingleSelection if self.is_editing else QTableView.NoSelection
        self.lines.setSelectionMode(mode)
        scrolled = self.lines.verticalScrollBar().value()
        with QSignalBlocker(self.lines.selectionModel()):
            self._draw_lines()
            self.lines.verticalScrollBar().setValue(scrolled)
            if text and selected and self.is_editing:
                self._select_like(text, selected)
        self._show_selected()

    def _draw_lines(self) -> None:
        text = self._text
        if text is None:
            self.lines.draw()
            return
        header, rows = text.table(self.evidence.isChecked())
        bars = {}
        if len(text.totals) == 1:  # the start is no line to compare with the others
            bars[2] = Bars([0, *(line.points[0] for line in text.lines[1:])])
        # On one line each, the longer titles would not fit.
        self.lines.draw([_in_two_lines(title) for title in header], rows, 2, bars)

    def _select_like(self, text: CardText, old: CardLine) -> None:
        """Select the same line of the same column, or else the nearest."""
        same = [row for row, line in enumerate(text.lines) if line.column == old.column]
        same = [row for row in same if text.lines[row].condition == old.condition] or same
        if same:
            below = [row for row in same if () < text.lines[row].slots <= old.slots]
            self.lines.selectRow(below[-1] if below else same[0])

    def _show_selected(self) -> None:
        self.editor.show_line(self._card if self.is_editing else None, self._selected())
        if self._is_old:
            self.editor.forget_last()
            self.editor.wait()


def _in_two_lines(title: str) -> str:
    words = title.split(" ")
    first = min(2, len(words) - 1)
    return f"{' '.join(words[:first])}\n{' '.join(words[first:])}" if first else title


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
