"""A sentence beside the button that acts on it."""

from collections.abc import Callable

from AnyQt.QtCore import Qt, Signal
from AnyQt.QtWidgets import QHBoxLayout, QPushButton, QWidget

from .text import Paragraph, tooltip

_BUTTON_LETTERS = 36  #: a longer name would squeeze the sentence


class Offer(QWidget):
    """It takes no room while it has no sentence."""

    filled = Signal()

    def __init__(self, quiet: bool = False, bold: bool = False) -> None:
        super().__init__(visible=False)
        self.label = Paragraph(quiet=quiet, bold=bold)
        self.button = QPushButton(autoDefault=False)
        self._act: Callable[[], object] | None = None
        self.button.clicked.connect(self._clicked)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.label, 1)
        row.addWidget(self.button, 0, Qt.AlignTop)

    def fill(
        self, text: str = "", click: str = "", act: Callable[[], object] | None = None
    ) -> None:
        self._act = act
        self.label.setText(text)
        widest = _BUTTON_LETTERS * self.fontMetrics().averageCharWidth()
        shown = self.fontMetrics().elidedText(click, Qt.ElideMiddle, widest)
        self.button.setText(shown.replace("&", "&&"))
        self.button.setToolTip(tooltip(click))
        self.button.setVisible(bool(click))
        self.setVisible(bool(text))
        self.filled.emit()

    def _clicked(self) -> None:
        if self._act:
            self._act()
