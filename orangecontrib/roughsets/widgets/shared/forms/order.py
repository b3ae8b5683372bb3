"""The dialog in which a column's values are put in order."""

from collections.abc import Sequence
from functools import partial

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QDialog, QDialogButtonBox, QListWidget, QVBoxLayout, QWidget

from ..views.text import paragraph


class OrderDialog(QDialog):
    def __init__(self, parent: QWidget, name: str, values: Sequence[str]) -> None:
        super().__init__(parent, windowTitle="Order the values")
        self.setAttribute(Qt.WA_DeleteOnClose)
        self.setLayout(QVBoxLayout())
        paragraph(self, f"Drag the values of '{name}' into order, the worst or least at the top.")
        self.list = QListWidget(dragDropMode=QListWidget.InternalMove)
        self.list.addItems(values)
        self.list.setCurrentRow(0)
        box = QDialogButtonBox(QDialogButtonBox.Ok | QDialogButtonBox.Cancel)
        box.accepted.connect(self.accept)
        box.rejected.connect(self.reject)
        moves = {
            "Up": partial(self._move, -1),
            "Down": partial(self._move, 1),
            "Reverse": self._reverse,
        }
        self.buttons = {text: box.addButton(text, QDialogButtonBox.ActionRole) for text in moves}
        for text, move in moves.items():
            self.buttons[text].clicked.connect(move)
        self.layout().addWidget(self.list)
        self.layout().addWidget(box)

    def values(self) -> list[str]:
        return [self.list.item(row).text() for row in range(self.list.count())]

    def _move(self, step: int, *_: object) -> None:
        row = self.list.currentRow()
        if row >= 0 and 0 <= row + step < self.list.count():
            self.list.insertItem(row + step, self.list.takeItem(row))
            self.list.setCurrentRow(row + step)

    def _reverse(self, *_: object) -> None:
        values = self.values()
        self.list.clear()
        self.list.addItems(values[::-1])
