"""Columns that are always chosen, and never."""

from collections.abc import Callable, Sequence

from AnyQt.QtWidgets import QPushButton, QVBoxLayout, QWidget

from ....core.options.checks import listing
from ..views.text import paragraph
from .dialogs import Picker

ALWAYS, NEVER = "always", "never"


class Marks(QWidget):
    """`use` gets the names to keep always, and never. The widget saves them."""

    def __init__(self, use: Callable[[list[str], list[str]], object]) -> None:
        super().__init__()
        QVBoxLayout(self).setContentsMargins(0, 0, 0, 0)
        self.button = QPushButton("Always and never…", autoDefault=False, clicked=self._pick)
        self.layout().addWidget(self.button)
        self.label = paragraph(self, quiet=True)
        self._use = use
        self.fill([], [], [])

    def fill(self, names: Sequence[str], keep: Sequence[str], never: Sequence[str]) -> None:
        self._names = names
        self._marks = dict.fromkeys(keep, ALWAYS) | dict.fromkeys(never, NEVER)
        self.button.setEnabled(bool(names))
        marked = ("Always", keep), ("Never", never)
        self.label.setText(
            "\n".join(f"{mark}: {listing(some, 3)}" for mark, some in marked if some)
        )

    def _pick(self) -> None:
        explanation = "Select columns, and say whether they are always kept or never."
        buttons = {"Always": ALWAYS, "Never": NEVER, "Leave to the search": ""}
        picker = Picker(self, "Kept", explanation, self._names, self._marks, buttons)
        picker.ask(lambda: self._use(picker.marked(ALWAYS), picker.marked(NEVER)))
