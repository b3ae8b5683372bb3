"""Labels and tooltips. What users named stays plain text in them."""

from collections.abc import Sequence
from html import escape

from AnyQt.QtCore import Qt
from AnyQt.QtGui import QFontMetrics
from AnyQt.QtWidgets import QApplication, QLabel, QSizePolicy, QWidget

from .style import scaled


def tooltip(text: str) -> str:
    return f"<qt>{escape(text)}</qt>".replace("\n", "<br>")


def elided(text: str, pixels: int) -> str:
    """Shorten a user's name in the middle, since similar names often differ at their ends."""
    return str(QFontMetrics(QApplication.font()).elidedText(text, Qt.ElideMiddle, scaled(pixels)))


class Paragraph(QLabel):
    """Wrapped plain text that takes no room while empty."""

    def __init__(self, text: str = "", *, bold: bool = False, quiet: bool = False) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.PlainText)
        self.setTextInteractionFlags(Qt.TextSelectableByMouse)
        policy = QSizePolicy(QSizePolicy.Ignored, QSizePolicy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        font = self.font()
        font.setBold(bold)
        if quiet:
            font.setPointSizeF(font.pointSizeF() * 0.9)
        self.setFont(font)
        super().setText(text)

    def setText(self, text: str) -> None:
        """A label that was hidden with its control stays hidden under another text."""
        was_empty = not self.text()
        super().setText(text)
        if self.parent() is not None and (was_empty or not text):
            self.setVisible(bool(text))


def paragraph(
    parent: QWidget, text: str = "", *, bold: bool = False, quiet: bool = False
) -> Paragraph:
    label = Paragraph(bold=bold, quiet=quiet)
    parent.layout().addWidget(label)
    label.setText(text)
    return label


def cautions(sentences: Sequence[str]) -> str:
    return "\n".join(f"⚠ {sentence}" for sentence in sentences)
