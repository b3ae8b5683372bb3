"""Colors, and lengths that grow with the font."""

from AnyQt.QtGui import QFontMetrics
from AnyQt.QtWidgets import QApplication

# From Okabe and Ito's palette, which stays distinct for color-blind readers.
BLUE = "#0072B2"
SKY = "#56B4E9"
ORANGE = "#E69F00"
RED = "#D55E00"
GRAY = "#999999"

#: The pixels of a line in the usual font of 9 points. All lengths are given for that font.
_USUAL_LINE = 15


def scaled(pixels: int) -> int:
    """Return a length that holds as much text in the user's font as `pixels` in the usual one."""
    line = QFontMetrics(QApplication.font()).height()
    return round(pixels * max(1, line / _USUAL_LINE))
