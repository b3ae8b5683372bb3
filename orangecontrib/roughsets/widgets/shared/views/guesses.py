"""The list of guesses and doubts about a table, each beside the buttons that answer it."""

from collections.abc import Sequence
from functools import partial

from AnyQt.QtCore import QSize, Qt, Signal
from AnyQt.QtWidgets import QFrame, QPushButton, QScrollArea, QSizePolicy, QVBoxLayout, QWidget

from ....preparation.guesses.entry import Guess
from .offer import Offer
from .style import scaled
from .text import cautions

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
        layout = QVBoxLayout(content)
        layout.setContentsMargins(0, 0, 0, 0)
        for entry in self.entries:
            self._add_row(entry, layout)
        layout.addStretch()
        if self.widget():  # one of its buttons may be in the middle of a click
            self.takeWidget().deleteLater()
        self.setWidget(content)
        self.setVisible(bool(entries))
        self.updateGeometry()

    def _add_row(self, entry: Guess, layout: QVBoxLayout) -> None:
        row = Offer()
        layout.addWidget(row)
        acts = {o.click: partial(self.taken.emit, entry, o.change) for o in entry.offers}
        first = next(iter(acts), "")
        row.fill(_line(entry), first, acts.get(first))
        for click, act in acts.items():
            button = row.button
            if click != first:
                button = QPushButton(click, autoDefault=False)
                button.clicked.connect(lambda _, act=act: act())
                row.layout().addWidget(button, 0, Qt.AlignTop)
            self.buttons.setdefault(click, button)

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
