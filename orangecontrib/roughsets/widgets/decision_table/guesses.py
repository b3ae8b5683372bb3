"""The list of guesses and doubts about a table, each beside the buttons that answer it."""

from collections.abc import Sequence
from functools import partial

from AnyQt.QtCore import QSize, Qt, Signal
from AnyQt.QtWidgets import QFrame, QPushButton, QScrollArea, QSizePolicy, QVBoxLayout, QWidget

from ...preparation.guesses.guess import Guess
from ..shared.views.offer import Offer
from ..shared.views.style import scaled
from ..shared.views.text import cautions

#: A longer list scrolls, so that the columns below it stay in sight.
_MOST_HEIGHT = 230


class GuessList(QScrollArea):
    """The doubts come first, since they wait for the user."""

    taken = Signal(object, object)  #: the entry, and the change of choices that a button stands for

    def __init__(self) -> None:
        super().__init__(widgetResizable=True, frameShape=QFrame.NoFrame, visible=False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Preferred, QSizePolicy.Fixed)
        self.entries: Sequence[Guess] = ()
        self.buttons: dict[str, QPushButton] = {}  #: by label, the first button that has it

    def fill(self, entries: Sequence[Guess] = ()) -> None:
        self.entries = sorted(entries, key=lambda entry: bool(entry.did))
        self.buttons = {}
        content = QWidget()
        QVBoxLayout(content).setContentsMargins(0, 0, 0, 0)
        for entry in self.entries:
            row = Offer(content)
            row.fill(_line(entry))
            for offer in entry.offers:
                button = row.add_button(offer.click, partial(self.taken.emit, entry, offer.change))
                self.buttons.setdefault(offer.click, button)
        content.layout().addStretch()
        if self.widget():  # one of its buttons may be in the middle of a click
            self.takeWidget().deleteLater()
        self.setWidget(content)
        self.setVisible(bool(entries))
        self.updateGeometry()

    def text(self) -> str:
        return "\n".join(map(_line, self.entries))

    def sizeHint(self) -> QSize:
        content = self.widget()
        height = content.heightForWidth(self.viewport().width()) if content else 0
        return QSize(scaled(300), min(height, scaled(_MOST_HEIGHT)))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def resizeEvent(self, event: object) -> None:
        super().resizeEvent(event)
        self.updateGeometry()  # text wraps anew


def _line(entry: Guess) -> str:
    return entry.text if entry.did else cautions([entry.text])
