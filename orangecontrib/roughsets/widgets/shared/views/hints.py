"""Doubts about a table, each beside the button that mends it."""

from collections.abc import Sequence
from functools import partial

from AnyQt.QtCore import Qt, Signal
from AnyQt.QtWidgets import QGridLayout, QPushButton, QWidget

from ....scripting.hints import Hint
from .text import Paragraph, cautions, tooltip

_MOST, _BUTTON_WIDTH = 6, 220


class HintsView(QWidget):
    """Shows the first few. The others move up as those are mended."""

    taken = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.hints: Sequence[Hint] = ()
        self.labels = [Paragraph() for _ in range(_MOST)]
        self.buttons = [QPushButton(autoDefault=False) for _ in range(_MOST)]
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(0, 1)
        for row, (label, button) in enumerate(zip(self.labels, self.buttons, strict=True)):
            grid.addWidget(label, row, 0)
            grid.addWidget(button, row, 1, Qt.AlignTop)
            button.clicked.connect(partial(self._take, row))

    def fill(self, hints: Sequence[Hint] = ()) -> None:
        self.hints = hints
        for row, (label, button) in enumerate(zip(self.labels, self.buttons, strict=True)):
            label.setText(cautions([hint.text for hint in hints[row : row + 1]]))
            click = hints[row].click if row < len(hints) else ""
            shown = self.fontMetrics().elidedText(click, Qt.ElideMiddle, _BUTTON_WIDTH)
            button.setText(shown.replace("&", "&&"))
            button.setToolTip(tooltip(click))
            button.setVisible(bool(click))
        self.setVisible(bool(hints))

    def _take(self, row: int, *_: object) -> None:
        self.taken.emit(self.hints[row].change)
