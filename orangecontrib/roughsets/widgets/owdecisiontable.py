"""The Decision Table widget."""

from functools import partial

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QComboBox, QLabel
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import ContextSetting
from Orange.widgets.widget import Msg, Output

from ..core.results.wording import counted
from ..preparation.choices import (
    CATEGORICAL,
    CONDITION,
    COST,
    DECISION,
    GAIN,
    GROUP,
    IGNORED,
    NUMERIC,
    SINGLE,
    TIME,
    UNORDERED,
    Choices,
    with_roles,
)
from ..preparation.columns import Column
from ..preparation.order import has_order
from ..preparation.overview import DIRECTIONS, HEADER, Overview, overview
from ..preparation.recode import without_byte_order_mark
from . import icon_path
from .shared.base.context import ColumnContextHandler
from .shared.base.tasks import Work
from .shared.base.widget import RoughWidget
from .shared.forms.form import CONTROLS_WIDTH
from .shared.forms.order import OrderDialog
from .shared.views.hints import HintsView
from .shared.views.text import FilteredRows, cautions, paragraph, tooltip

_CLASSES, _NUMBER, _RANGES = _TAKEN_AS = "classes", "a number", "ranges"
_UNKNOWN = (
    "Orange's Test and Score ignores the {}, so its scores can be too good. Quote those of Rough "
    "Reducer or Reduct Budget."
)
_TIPS = {
    CONDITION: "May explain the decision.",
    DECISION: "The column to explain.",
    IGNORED: "Is carried along, and takes no part.",
    GROUP: "Rows with one value, such as a patient's visits, are held out together in checks.",
    TIME: "Checks hold out the later rows.",
    NUMERIC: "Its numbers are measurements.",
    CATEGORICAL: "Its values are names or codes.",
    GAIN: "A row with more of it should not get a worse decision.",
    COST: "A row with less of it should not get a worse decision.",
    UNORDERED: "No value is better than another.",
}


class OWDecisionTable(RoughWidget):
    name = "Decision Table"
    description = "Say which column is the decision, set identifiers aside, and check the table."
    icon = icon_path("decision-table")
    priority = 10
    keywords = "decision table, target, roles, identifier, conflicts, group, time, order"

    class Outputs:
        data = Output("Data", Table, default=True, dynamic=False)
        conflicts = Output("Conflicts", Table, explicit=True, dynamic=False)

    class Information(RoughWidget.Information):
        guessed = Msg("{}")

    previews = True

    settingsHandler = ColumnContextHandler()
    roles: dict[str, str] = ContextSetting({})
    kinds: dict[str, str] = ContextSetting({})
    missing: str = ContextSetting("")
    merge_case: bool = ContextSetting(False)
    cut_decision: bool = ContextSetting(False)
    decision_bins: int = ContextSetting(3)
    number_decision: bool = ContextSetting(False)
    directions: dict[str, str] = ContextSetting({})
    orders: dict[str, list[str]] = ContextSetting({})

    def __init__(self) -> None:
        super().__init__()
        self.columns: list[Column] | None = None
        self._add_column_controls()
        self._add_value_controls()
        self.health = paragraph(gui.vBox(self.controlArea, "Health"))
        gui.rubber(self.controlArea)

        self.guesses, self.hints = paragraph(self.mainArea), HintsView()
        self.hints.taken.connect(self.take)
        self.view = FilteredRows(right=(3, 4))
        self.view.selectionModel().selectionChanged.connect(self._enable_buttons)
        self.mainArea.layout().addWidget(self.hints)
        self.mainArea.layout().addWidget(self.view.filter)
        self.mainArea.layout().addWidget(self.view, 1)
        self.refresh()

    def _add_column_controls(self) -> None:
        button = partial(gui.button, master=self, autoDefault=False)
        box = gui.vBox(self.controlArea, "Make the selected columns")
        box.setFixedWidth(CONTROLS_WIDTH)
        order = gui.vBox(self.controlArea, "Order")
        labels, self.buttons = {**DIRECTIONS, UNORDERED: "no direction"}, {}
        for parent, values in (
            (box, (CONDITION, DECISION, IGNORED)),
            (box, (GROUP, TIME)),
            (box, (NUMERIC, CATEGORICAL)),
            (order, (GAIN, COST)),
            (order, (UNORDERED,)),
        ):
            row = gui.hBox(parent)
            for value in values:
                label = labels.get(value, value).capitalize()
                self.buttons[value] = button(row, label=label, callback=partial(self.assign, value))
                self.buttons[value].setToolTip(tooltip(_TIPS[value]))
        self.order_button = button(row, label="Order values…", callback=self._ask_order)
        self.suggest_button = button(order, label="", callback=self._take_suggested)
        button(box, label="Back to the guesses", callback=self.forget)

    def _add_value_controls(self) -> None:
        box = gui.vBox(self.controlArea, "Values")
        gui.lineEdit(
            box, self, "missing", "Means a missing cell:", orientation=Qt.Horizontal,
            callback=self.refresh, placeholderText="* ; -999",
        )  # fmt: skip
        gui.checkBox(box, self, "merge_case", "Ignore upper and lower case", callback=self.refresh)
        row, self.taken_as = gui.hBox(box), QComboBox()
        self.taken_as.addItems(_TAKEN_AS)
        self.taken_as.textActivated.connect(self._take_decision_as)
        row.layout().addWidget(QLabel("The decision is"))
        row.layout().addWidget(self.taken_as, 1)
        gui.spin(row, self, "decision_bins", 2, 50, callback=self.refresh)

    def take_data(self) -> None:
        self.columns = None
        for dialog in self.findChildren(OrderDialog):
            dialog.reject()
        self.view.fill()
        self._reset()
        if self.data is not None:
            self.data = without_byte_order_mark(self.data)
            self.openContext(self.data.domain)

    def _reset(self) -> None:
        self.roles, self.kinds, self.directions, self.orders = {}, {}, {}, {}
        self.missing, self.merge_case = "", False
        self.cut_decision, self.decision_bins, self.number_decision = False, 3, False

    def forget(self) -> None:
        self._reset()
        self.refresh()

    def _selected(self) -> list[Column]:
        return [self.columns[row] for row in self.view.selected()] if self.columns else []

    def _enable_buttons(self) -> None:
        chosen, plan = self._selected(), self.result and self.result.plan
        are_conditions = bool(plan) and any(plan.roles[c.name] == CONDITION for c in chosen)
        for value, button in self.buttons.items():
            is_direction = value in (GAIN, COST, UNORDERED)
            fits = len(chosen) == 1 if value in SINGLE else bool(chosen)
            button.setEnabled(are_conditions if is_direction else fits)
        self.order_button.setEnabled(bool(plan and len(chosen) == 1 and plan.values(chosen[0])))

    def assign(self, value: str) -> None:
        """Give the selected columns a role, a kind or a direction."""
        chosen = {column.name: value for column in self._selected()}
        decision = self.result and self.result.plan.decision
        if value == DECISION or (value in (NUMERIC, CATEGORICAL) and decision in self._selected()):
            self.number_decision = value == NUMERIC
        if value in (NUMERIC, CATEGORICAL):
            self.take(Choices(kinds=chosen))
        elif value in (GAIN, COST, UNORDERED):
            self.take(Choices(directions=chosen))
        else:
            self.take(Choices(roles=chosen))

    def take(self, change: Choices) -> None:
        """Add to the choices so far."""
        self.roles = with_roles(self.roles, change.roles)
        self.kinds = {**self.kinds, **change.kinds}
        self.directions = {**self.directions, **change.directions}
        self.orders = {**self.orders, **{name: list(o) for name, o in change.orders.items()}}
        if change.missing:
            self.missing = " ; ".join(dict.fromkeys([*self._marks(), *change.missing]))
        self.merge_case |= change.merge_case
        self.refresh()

    def _marks(self) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, self.missing.split(";"))))

    def _take_decision_as(self, text: str) -> None:
        self.cut_decision, self.number_decision = text == _RANGES, text == _NUMBER
        kind = CATEGORICAL if text == _CLASSES else NUMERIC
        self.take(Choices(kinds={self.result.plan.decision.name: kind}))

    def _ask_order(self) -> None:
        (column,), plan = self._selected(), self.result.plan
        dialog = OrderDialog(self, column.name, plan.orders.get(column.name, plan.values(column)))
        dialog.accepted.connect(lambda: self.take(Choices(orders={column.name: dialog.values()})))
        dialog.open()

    def _take_suggested(self) -> None:
        """A direction that was found for two values holds for the order that they had then."""
        plan, suggested = self.result.plan, self.result.suggested
        pairs = [c for c in plan.columns if c.name in suggested and c.name not in plan.orders]
        orders = {c.name: plan.values(c) for c in pairs if plan.values(c)}
        self.take(Choices(directions=suggested, orders=orders))

    def clear(self) -> None:
        self.guesses.setText("")
        self.health.setText("")
        self.hints.fill()
        self.Information.guessed.clear()
        self.taken_as.setEnabled(False)
        self._offer_directions(None)
        self._enable_buttons()

    def prepare(self) -> Work | None:
        if self.data is None:
            return None
        choices = Choices(
            roles=self.roles,
            kinds=self.kinds,
            missing=self._marks(),
            merge_case=self.merge_case,
            decision_bins=self.decision_bins if self.cut_decision else None,
            number_decision=self.number_decision,
            directions=self.directions,
            orders=self.orders,
        )
        return partial(overview, self.data, self.columns, choices, self.upstream)

    def present(self, found: Overview) -> None:
        if self.columns is None:
            self.view.fill(HEADER, found.rows)
        else:
            self.view.update_rows(found.rows)
        self.columns = list(found.plan.columns)
        unknown = [_UNKNOWN.format(r.capitalize()) for r in (GROUP, TIME) if found.plan.having(r)]
        self.guesses.setText("\n".join([*found.plan.guesses, *unknown[:1]]))
        self.hints.fill(found.hints)
        self.show_doubts([hint.text for hint in found.hints])
        self.Information.guessed("\n".join(found.notes), shown=bool(found.notes))
        self._enable_buttons()
        self._offer_directions(found)
        self._show_decision(found)
        if found.table is None:
            self.on_exception(ValueError(found.headline))
            return
        self.headline.setText(found.headline)
        self.health.setText(found.health)
        self.Outputs.data.send(found.table)
        self.Outputs.conflicts.send(found.conflicts)

    def _show_decision(self, found: Overview) -> None:
        decision = found.plan.decision
        is_numeric = decision is not None and found.plan.is_numeric(decision)
        has_ranges = is_numeric and self.cut_decision
        self.taken_as.setCurrentText(_RANGES if has_ranges else _NUMBER if is_numeric else _CLASSES)
        self.taken_as.setEnabled(
            bool(decision and not decision.obstacles(self._marks())) or is_numeric
        )
        self.controls.decision_bins.setEnabled(has_ranges)

    def _offer_directions(self, found: Overview | None) -> None:
        count = len(found.suggested) if found else 0
        text = (
            f"Take {counted(count, 'direction')} from the data"
            if count
            else "No direction to suggest"
        )
        if found and found.table and not has_order(found.table.domain.class_var, found.plan.orders):
            text = "For suggestions, order the classes"
        self.suggest_button.setText(text)
        self.suggest_button.setEnabled(bool(count))

    def send_report(self) -> None:
        doubts = cautions([hint.text for hint in self.hints.hints])
        self.report_text(self.headline.text(), self.guesses.text(), doubts, self.health.text())
        self.report_rows("Columns", HEADER, self.view.rows.rows)
