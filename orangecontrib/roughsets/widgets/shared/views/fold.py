"""Detail on request."""

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QToolButton, QVBoxLayout, QWidget


class Fold(QWidget):
    """A title that opens and closes its `content`. It starts closed."""

    def __init__(self, title: str, content: QWidget | None = None) -> None:
        super().__init__()
        self.button = QToolButton(text=title, checkable=True, arrowType=Qt.RightArrow)
        self.button.setToolButtonStyle(Qt.ToolButtonTextBesideIcon)
        self.button.setStyleSheet("QToolButton { border: none }")
        self.button.toggled.connect(self._open)
        self.content = content or QWidget()
        for part in (self, self.content):
            if part.layout() is None:
                QVBoxLayout(part).setContentsMargins(0, 0, 0, 0)
        self.layout().addWidget(self.button)
        self.layout().addWidget(self.content)
        self.content.hide()

    def _open(self, is_open: bool) -> None:
        self.button.setArrowType(Qt.DownArrow if is_open else Qt.RightArrow)
        self.content.setVisible(is_open)
