"""Doubts about a table, each beside the button that mends it."""

from collections.abc import Sequence
from functools import partial

from AnyQt.QtCore import Signal
from AnyQt.QtWidgets import QVBoxLayout, QWidget

from ....preparation.hints import Hint
from .offer import Offer
from .text import cautions

_MOST = 6


class HintsView(QWidget):
    """Shows the first few. The others move up as those are mended."""

    taken = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.hints: Sequence[Hint] = ()
        self.offers = [Offer() for _ in range(_MOST)]
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for offer in self.offers:
            layout.addWidget(offer)

    def fill(self, hints: Sequence[Hint] = ()) -> None:
        self.hints = hints
        for offer, hint in zip(self.offers, hints, strict=False):
            offer.fill(cautions([hint.text]), hint.click, partial(self.taken.emit, hint.change))
        for offer in self.offers[len(hints) :]:
            offer.fill()
        self.setVisible(bool(hints))
