"""The controls that edit the selected line of a card, and the list of the edits so far."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from AnyQt.QtCore import QDateTime, QSignalBlocker, Qt, QTimeZone, Signal
from AnyQt.QtWidgets import (
    QComboBox,
    QDateTimeEdit,
    QDoubleSpinBox,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QTableView,
    QVBoxLayout,
    QWidget,
)
from Orange.data import Table

from ...core.scorecard.edits import DOWN, UP, Edits
from ...core.scorecard.scale import DOUBLING
from ...orange.scorecard.line_edits import LineEdits
from ...results.scorecard.edits import direction_words
from ...results.scorecard.lines import CardLine, CardText
from ...results.wording import percent
from ..shared.views.style import scaled
from ..shared.views.tables import RowsView
from ..shared.views.text import paragraph, tooltip

_HINT = "Click a line of the card to change it."
#: A line's name in a list of lines has this many categories at most.
_MOST_NAMED = 3


class EditedCard(NamedTuple):
    text: CardText
    edits: Edits
    data: Table  #: the training rows
    others: Sequence[str]  #: the columns that could be added
    reasons: Mapping[str, Sequence[str]]


class _Menu(QComboBox):
    """A list of actions under a title. Unlike a menu, it scrolls and takes no & for a key."""

    def __init__(self, title: str) -> None:
        super().__init__(minimumContentsLength=len(title) * 3 // 4)
        self.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.ClickFocus)
        self._title = title
        self._actions: list[Callable[[], object]] = []
        self.activated.connect(self._act)

    def offer(self, actions: Sequence[tuple[str, Callable[[], object]]], none: str = "") -> None:
        """`none` is shown in place of the actions if there are none."""
        self.clear()
        self.addItems([self._title, *([text for text, _ in actions] or [none])])
        self._actions = [action for _, action in actions]
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, scaled(500)))

    def _act(self, index: int) -> None:
        self.setCurrentIndex(0)
        if 0 < index <= len(self._actions):
            self._actions[index - 1]()

    def wheelEvent(self, event: Any) -> None:
        event.ignore()  # scrolling past it must not edit the card


class _CutSpin(QDoubleSpinBox):
    def textFromValue(self, value: float) -> str:
        return np.format_float_positional(value, 10, trim="-").replace(
            ".", self.locale().decimalPoint()
        )


class LineEditor(QWidget):
    """It signals each edit, and whether that continues the last one, as a spin box's steps do."""

    edited = Signal(object, bool)
    reason_changed = Signal(str, str, str)

    def __init__(self) -> None:
        super().__init__()
        self._card: EditedCard | None = None
        self._lines: LineEdits | None = None
        self._names: list[str] = []
        self._slot = 0
        self._twins: Mapping[str, Mapping[str, float]] = {}
        self._last: object = None  #: the control and the line of the last edit
        self._controls: list[QWidget] = []
        QVBoxLayout(self).setContentsMargins(0, 0, 0, 0)

        self.start = _CutSpin(decimals=10, minimum=-1e15, maximum=1e15, prefix="From ")
        move = partial(self._edit_line, LineEdits.moved)
        self.start.valueChanged.connect(lambda start: move(start, stepping=self.start))
        self.start_date = QDateTimeEdit(calendarPopup=True, keyboardTracking=False)
        self.start_date.setTimeSpec(Qt.UTC)
        self.start_date.dateTimeChanged.connect(
            lambda moment: move(moment.toSecsSinceEpoch(), stepping=self.start_date)
        )
        split, merge = (partial(self._edit_line, f) for f in (LineEdits.split, LineEdits.merged))
        self.split = self._button("Split", "Add a cut in the middle of this line.", split)
        self.merge = self._button("Merge upward", "Join this line and the one above.", merge)
        self.category = QComboBox(minimumContentsLength=10)
        self.category.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
        self.move_to = _Menu("Move it to…")
        self.points = QSpinBox(maximum=10**6, suffix=" points")
        self.points.valueChanged.connect(
            lambda points: self._edit_line(LineEdits.with_points, points, stepping=self.points)
        )
        for spin in (self.start, self.points):
            spin.setKeyboardTracking(False)
            spin.setFixedWidth(scaled(125))
        moving = self.start, self.start_date, self.category, self.move_to
        self._line_row = self._row("Line", *moving, self.split, self.merge, self.points)

        self.direction = _Menu("Set a direction…")
        self.lock = self._button("Lock its lines", "Keep them on any rows.", self._lock)
        self.swap = _Menu("Swap for…")
        self.drop = self._button("Drop", "Take it off the card.", self._drop)
        self._column_row = self._row("Column", self.direction, self.lock, self.swap, self.drop)

        self.code = QLineEdit(placeholderText="Code", maximumWidth=scaled(125))
        self.wording = QLineEdit(placeholderText="Wording, such as: Income is too low")
        for edit in (self.code, self.wording):
            edit.editingFinished.connect(self._set_reason)
        self._reason_row = self._row("Reason", self.code, self.wording)
        self._reason_row.layout().setStretchFactor(self.wording, 100)

        self.add = _Menu("Add a column…")
        self._controls.append(self.add)
        self.hint = paragraph(self)

    def _button(self, text: str, hint: str, act: Callable[[], object]) -> QPushButton:
        button = QPushButton(text, autoDefault=False, toolTip=tooltip(hint))
        button.clicked.connect(lambda: act())
        return button

    def _row(self, title: str, *controls: QWidget) -> QWidget:
        row = QWidget()
        layout = QHBoxLayout(row)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(QLabel(title, minimumWidth=scaled(55)))
        for control in controls:
            layout.addWidget(control)
        layout.addStretch(1)
        self.layout().addWidget(row)
        self._controls += controls
        return row

    def wait(self) -> None:
        """While the card is refitted, the lines on show are old, so only a spin box may go on."""
        stepping = self._last[0] if isinstance(self._last, tuple) else None
        for control in self._controls:
            control.setEnabled(control is stepping)

    def forget_last(self) -> None:
        self._last = None

    def show_twins(self, twins: Mapping[str, Mapping[str, float]]) -> None:
        self._twins = twins
        self._offer_twins()

    def show_line(self, card: EditedCard | None, line: CardLine | None) -> None:
        self._card = card
        term = line.term if card and line else None
        self._names = card.text.names_in(term) if card and term else []
        is_single = len(self._names) == 1
        self._lines = None
        for control in self._controls:
            control.setEnabled(card is not None)
        self.hint.setText(_HINT if card and not term else "")
        self._line_row.setVisible(is_single and bool(line and line.slots))
        self._column_row.setVisible(bool(term))
        self._reason_row.setVisible(is_single)
        for control in (self.direction, self.lock, self.swap):
            control.setVisible(is_single)
        self.drop.setText("Drop" if is_single else "Drop this pair")
        if card is None:
            return
        self.add.offer([(n, partial(self._emit, keep=[n])) for n in card.others], "None is left")
        if not (is_single and line and term):
            return
        (name,) = self._names
        self._lines = LineEdits(card.text, term, card.edits, card.data.get_column(name))
        self._show_column(card, self._lines)
        if line.slots:
            (self._slot,) = line.slots
            self._show_range(card.text, self._lines)
            self._show_points(card.text, line)

    def _show_column(self, card: EditedCard, lines: LineEdits) -> None:
        text = card.text
        ways = [*(text.classes if len(text.classes) == 2 else (UP, DOWN)), None]
        actions = []
        for way in ways:
            words = direction_words(way, text.legend, text.classes)
            edit = partial(self._emit, directions={lines.name: way})
            actions.append((words[0].upper() + words[1:], edit))
        self.direction.offer(actions)
        self.direction.setVisible(lines.is_number)
        self.lock.setEnabled(not lines.is_locked)
        self._offer_twins()
        code, wording = card.reasons.get(lines.name, ("", ""))
        for edit, saved in ((self.code, code), (self.wording, wording)):
            if not (edit.hasFocus() and edit.isModified()):
                edit.setText(saved)

    def _offer_twins(self) -> None:
        if self._lines is None or self._card is None:
            return
        name = self._lines.name
        twins = self._twins.get(name, {})
        actions = [
            (
                f"{twin}, which explains {percent(share)} of it",
                partial(self._emit, drop=[name], keep=[twin]),
            )
            for twin, share in twins.items()
            if twin in self._card.others
        ]
        self.swap.offer(actions, "No column is like it" if name in self._twins else "Looking…")

    def _show_range(self, text: CardText, lines: LineEdits) -> None:
        ranges = lines.ranges
        slot = self._slot
        is_range = slot < ranges.count
        has_start = lines.is_number and 0 < slot < ranges.count
        is_date = lines.name in text.legend.dates
        is_word = lines.name in text.legend.words
        self.start.setVisible(has_start and not is_date)
        self.start_date.setVisible(has_start and is_date)
        self.split.setVisible(lines.is_number and is_range)
        self.merge.setVisible(0 < slot < ranges.count)
        for control in (self.category, self.move_to):
            control.setVisible(is_range and not lines.is_number and not is_word)
        if has_start:
            self._show_start(ranges.cuts, is_date)
        if is_range and lines.is_number:
            self.split.setEnabled(lines.middle(slot) is not None)
        elif is_range:
            self.category.clear()
            self.category.addItems(lines.members(slot))
            actions = [
                (
                    text.legend.label(lines.name, ranges, other, _MOST_NAMED),
                    partial(self._regroup, other),
                )
                for other in range(ranges.count)
                if other != slot
            ]
            self.move_to.offer([*actions, ("A line of its own", partial(self._regroup, None))])

    def _show_start(self, cuts: np.ndarray, is_date: bool) -> None:
        cut = float(cuts[self._slot - 1])
        with QSignalBlocker(self.start), QSignalBlocker(self.start_date):
            if is_date:
                self.start_date.setDisplayFormat("yyyy-MM-dd" + " HH:mm" * bool(cut % 86_400))
                self.start_date.setDateTime(QDateTime.fromSecsSinceEpoch(int(cut), QTimeZone.utc()))
                return
            self.start.setValue(cut)
            if self._last != (self.start, self._names[0], self._slot):
                self.start.setSingleStep(_step(cuts, self._slot - 1))

    def _show_points(self, text: CardText, line: CardLine) -> None:
        scale = text.card.scale
        is_fine = scale.wanted is None and not scale.bounds and scale.doubling != DOUBLING
        self.points.setVisible(len(line.points) == 1 and not is_fine)
        with QSignalBlocker(self.points):
            self.points.setMinimum(0 if scale.wanted and scale.wanted.nonnegative else -(10**6))
            self.points.setValue(line.points[0])

    def _send(self, edits: Edits, stepping: QWidget | None = None) -> None:
        this = stepping and (stepping, self._names[0], self._slot)
        continues = this is not None and this == self._last
        self._last = this
        self.edited.emit(edits, continues)

    def _emit(self, **edits: Any) -> None:
        self._send(Edits.of(**edits))

    def _edit_line(
        self, edit: Callable[..., Edits], *values: Any, stepping: QWidget | None = None
    ) -> None:
        """`edit` is a method of `LineEdits` that takes the line's slot."""
        self._send(edit(self._lines, self._slot, *values), stepping)

    def _regroup(self, slot: int | None) -> None:
        assert self._lines
        self._send(self._lines.regrouped([self.category.currentText()], slot))

    def _lock(self) -> None:
        assert self._lines
        self._send(self._lines.locked())

    def _drop(self) -> None:
        self._emit(drop=self._names if len(self._names) == 1 else [tuple(self._names)])

    def _set_reason(self) -> None:
        if self._lines and (self.code.isModified() or self.wording.isModified()):
            self.code.setModified(False)
            self.wording.setModified(False)
            self.reason_changed.emit(self._lines.name, self.code.text(), self.wording.text())


def _step(cuts: np.ndarray, place: int) -> float:
    """Return a power of ten that takes a cut to its nearest neighbor in 2 to 20 steps."""
    gaps = abs(np.delete(cuts, place) - cuts[place])
    room = gaps.min() if len(gaps) else abs(cuts[place]) / 2 or 2.0
    step = 10.0 ** math.floor(math.log10(room / 2))
    return max(step, 1.0) if not (cuts % 1).any() else step


class EditList(QWidget):
    """The edits in their order, each with its cost. Undo takes the selected one, or the last."""

    undone = Signal(int)

    def __init__(self) -> None:
        super().__init__(visible=False)
        self.rows = RowsView(right=(), wraps=True)
        self.rows.horizontalHeader().hide()
        self.rows.setSelectionMode(QTableView.SingleSelection)
        self.rows.setVerticalScrollMode(QTableView.ScrollPerPixel)
        self.rows.setFixedHeight(scaled(92))
        self.undo = QPushButton("Undo", autoDefault=False)
        self.undo.setToolTip("Take back the selected edit, or else the last.")
        self.undo.clicked.connect(self._undo)
        self._count = 0
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.rows, 1)
        layout.addWidget(self.undo, 0, Qt.AlignTop)

    def fill(self, lines: Sequence[str], count: int) -> None:
        """The first `count` lines are edits. They are shown with the newest first."""
        self._count = count
        newest_first = [*reversed(lines[:count]), *lines[count:]]
        self.rows.fill(["Edit"], [[line] for line in newest_first])
        self.setVisible(bool(count))

    def _undo(self) -> None:
        selected = [index.row() for index in self.rows.selectionModel().selectedRows()]
        row = selected[0] if selected and selected[0] < self._count else 0
        self.undone.emit(self._count - 1 - row)
