"""A sentence beside the buttons that act on it."""

from collections.abc import Callable

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QHBoxLayout, QPushButton, QWidget

from .text import Paragraph, elided, tooltip

_WIDEST_BUTTON = 230  #: pixels; a longer name would squeeze the sentence


class Offer(QWidget):
    """It joins the layout of its `parent`, and takes no room while it has no sentence."""

    def __init__(
        self, parent: QWidget | None = None, *, quiet: bool = False, bold: bool = False
    ) -> None:
        super().__init__(visible=False)
        self.label = Paragraph(quiet=quiet, bold=bold)
        self.controls: list[QWidget] = []
        QHBoxLayout(self).setContentsMargins(0, 0, 0, 0)
        self.layout().addWidget(self.label, 1)
        if parent is not None:
            parent.layout().addWidget(self)

    @property
    def button(self) -> QPushButton:
        return self.controls[0]

    def fill(
        self, text: str = "", click: str = "", act: Callable[[], object] | None = None
    ) -> None:
        """`click` names a first button, and `act` is what it does."""
        for control in self.controls:
            control.hide()
            control.deleteLater()  # it may be in the middle of a click
        self.controls = []
        self.label.setText(text)
        self.setVisible(bool(text))
        if act is not None:
            self.add_button(click, act)

    def add_button(self, click: str, act: Callable[[], object]) -> QPushButton:
        shown = elided(click, _WIDEST_BUTTON).replace("&", "&&")
        button = QPushButton(shown, autoDefault=False, toolTip=tooltip(click))
        button.clicked.connect(lambda: act())
        self.add(button)
        return button

    def add(self, control: QWidget) -> None:
        self.controls.append(control)
        self.layout().addWidget(control, 0, Qt.AlignTop)
