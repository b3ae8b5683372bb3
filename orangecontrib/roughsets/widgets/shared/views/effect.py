"""Draws how a column or a pair acts: its points with their band, beside the plain rate."""

from AnyQt.QtWidgets import QVBoxLayout, QWidget

from ....results.effects import Effect
from .bars import Bars, BarsView
from .style import GRAY
from .text import paragraph


class EffectView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        QVBoxLayout(self).setContentsMargins(0, 0, 0, 0)
        self.sentence = paragraph(self)
        self.table = BarsView()
        self.layout().addWidget(self.table, 1)
        self.note = paragraph(self, quiet=True)

    def fill(self, effect: Effect | None) -> None:
        self.sentence.setText(effect.sentence if effect else "")
        self.note.setText(effect.scale if effect else "")
        if effect is None:
            self.table.draw()
            return
        header, rows = effect.table()
        rates = Bars([part.rate for part in effect.ranges], color=GRAY)
        points = Bars(
            [part.points for part in effect.ranges], [part.margin for part in effect.ranges]
        )
        n_texts = len(effect.names)
        self.table.draw(header, rows, n_texts, {n_texts + 1: rates, n_texts + 3: points})
