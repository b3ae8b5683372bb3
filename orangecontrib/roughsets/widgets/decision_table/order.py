"""The dialog in which a column's values are put in order."""

from collections.abc import Sequence
from functools import partial

from AnyQt.QtWidgets import QListWidget, QWidget

from ..shared.forms.dialogs import Dialog


class OrderDialog(Dialog):
    def __init__(self, parent: QWidget, name: str, values: Sequence[str]) -> None:
        advice = f"Drag the values of '{name}' into order, the worst or least at the top."
        super().__init__(parent, "Order the values", advice)
        self.list = QListWidget(dragDropMode=QListWidget.InternalMove)
        self.list.addItems(values)
        self.list.setCurrentRow(0)
        self.body.addWidget(self.list)
        self.add_button("Up", partial(self._move, -1))
        self.add_button("Down", partial(self._move, 1))
        self.add_button("Reverse", self._reverse)

    def values(self) -> list[str]:
        return [self.list.item(row).text() for row in range(self.list.count())]

    def _move(self, step: int) -> None:
        row = self.list.currentRow()
        if row >= 0 and 0 <= row + step < self.list.count():
            self.list.insertItem(row + step, self.list.takeItem(row))
            self.list.setCurrentRow(row + step)

    def _reverse(self) -> None:
        values = self.values()
        self.list.clear()
        self.list.addItems(values[::-1])
