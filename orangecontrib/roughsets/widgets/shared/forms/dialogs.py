"""Dialogs for choices about single columns, of which there may be thousands."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from AnyQt.QtWidgets import QDialog, QDialogButtonBox, QPushButton, QVBoxLayout, QWidget

from ..views.style import scaled
from ..views.tables import FilteredRows
from ..views.text import paragraph


class Dialog(QDialog):
    """An explanation, then what is put into `body`, and a row of buttons."""

    def __init__(self, parent: QWidget, title: str, explanation: str) -> None:
        super().__init__(parent, windowTitle=title)
        layout = QVBoxLayout(self)
        paragraph(self, explanation)
        self.body = QVBoxLayout()
        self.buttons: dict[str, QPushButton] = {}
        self._box = QDialogButtonBox(QDialogButtonBox.Ok | QDialogButtonBox.Cancel)
        self._box.accepted.connect(self.accept)
        self._box.rejected.connect(self.reject)
        layout.addLayout(self.body, 1)
        layout.addWidget(self._box)
        self.resize(scaled(560), 500)

    def add_button(self, text: str, act: Callable[[], object]) -> None:
        self.buttons[text] = self._box.addButton(text, QDialogButtonBox.ResetRole)
        self.buttons[text].setAutoDefault(False)
        self.buttons[text].clicked.connect(lambda: act())

    def ask(self, accepted: Callable[[], object]) -> None:
        self.accepted.connect(accepted)
        self.finished.connect(self.deleteLater)
        self.open()


class Picker(Dialog):
    """Lists columns with their `marks`. Each button gives the selected ones a mark, or none."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        explanation: str,
        names: Sequence[str],
        marks: Mapping[str, str],
        buttons: Mapping[str, str],
    ) -> None:
        super().__init__(parent, title, explanation)
        self.view = FilteredRows()
        self.view.fill(("Column", title), [(name, marks.get(name, "")) for name in names])
        self.body.addWidget(self.view.filter)
        self.body.addWidget(self.view)
        for text, mark in buttons.items():
            self.add_button(text, partial(self._give, mark))

    def marked(self, mark: str) -> list[str]:
        return [name for name, given in self.view.rows.rows if given == mark]

    def _give(self, mark: str) -> None:
        rows = list(self.view.rows.rows)
        for row in self.view.selected():
            rows[row] = rows[row][0], mark
        self.view.update_rows(rows)
