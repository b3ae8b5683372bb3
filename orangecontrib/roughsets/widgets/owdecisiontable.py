"""The Decision Table widget."""

from functools import partial

from AnyQt.QtCore import Qt, QTimer
from AnyQt.QtWidgets import QComboBox, QLabel, QWidget
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import ContextSetting
from Orange.widgets.widget import Msg, Output
from orangewidget.settings import Context

from ..preparation.choices import (
    CATEGORICAL,
    CONDITION,
    COST,
    DECISION,
    GAIN,
    GROUP,
    HIGH,
    IGNORED,
    NUMERIC,
    PROTECTED,
    SINGLE,
    TIME,
    UNORDERED,
    Choices,
    merged_roles,
)
from ..preparation.columns import Column
from ..preparation.decision_table import undecided
from ..preparation.guesses.guess import Guess
from ..preparation.guesses.plan import ColumnPlan
from ..preparation.overview import DIRECTIONS, HEADER, Overview, Surveyed, overview
from ..preparation.reading.table import Opened
from ..preparation.recode import without_byte_order_mark
from ..results.wording import counted
from . import icon_path
from .decision_table.guesses import GuessList
from .decision_table.order import OrderDialog
from .shared.base.context import ColumnContextHandler
from .shared.base.leak_question import ASIDE, KNOWN
from .shared.base.opening import FileWidget
from .shared.base.tasks import Work
from .shared.base.widget import RoughWidget
from .shared.forms.form import fit_controls
from .shared.views.tables import FilteredRows
from .shared.views.text import paragraph, tooltip

_CLASSES = "classes"
_NUMBER = "a number"
_RANGES = "ranges"
_UNKNOWN = "Orange's Test and Score ignores the {}. To compare learners, use Reduct Check."
_GOOD = "The good class is “{}”"
_SELECT = "Select columns in the list to change their role, their kind or their order."
_NEXT = (
    "Next, connect Rough Reducer for the columns that predict, Scorecard for points and reasons, "
    "or Reduct Check for changes, leaks and proxies."
)
_NO_DECISION_TIP = (
    "For new cases, whose decision is not known yet, or to keep the columns that best stand in for "
    "the rest."
)
_NEW_CASES = "Are these new cases, whose decision is not known yet?"
_TIPS = {
    CONDITION: "May explain the decision.",
    DECISION: "The column to explain. Select several to find one set of columns for all of them.",
    IGNORED: "Is carried along, and takes no part.",
    GROUP: "Rows with one value, such as a patient's visits, are held out together in checks.",
    TIME: "Checks hold out the later rows.",
    PROTECTED: "No model uses it. Reduct Check names the columns that stand in for it.",
    NUMERIC: "Its numbers are measurements.",
    CATEGORICAL: "Its values are names or codes.",
    GAIN: "A row with more of it should not get a worse decision.",
    COST: "A row with less of it should not get a worse decision.",
    UNORDERED: "No value is better than another.",
}


def _applies(value: str, column: Column, plan: ColumnPlan) -> bool:
    """Tell whether a role, a kind or a direction is one that a column could be given."""
    is_numeric = plan.is_numeric(column)
    if value == NUMERIC:
        return not is_numeric and column.is_spelt_as_numbers
    if value in (CATEGORICAL, TIME):
        return is_numeric
    if value == UNORDERED:
        return column.name in plan.directions
    return plan.roles[column.name] == CONDITION if value in (GAIN, COST) else True


def _offer(control: QWidget, applies: object) -> None:
    control.setVisible(bool(applies))
    control.setEnabled(bool(applies))


class OWDecisionTable(FileWidget):
    name = "Decision Table"
    description = "Open your file, say which column is the decision, and check the table."
    icon = icon_path("decision-table")
    priority = 10
    keywords = "decision table, file, csv, excel, target, roles, conflicts, group, time, protected"

    class Outputs:
        data = Output("Data", Table, default=True, dynamic=False)
        conflicts = Output("Conflicts", Table, explicit=True, dynamic=False)

    class Information(RoughWidget.Information):
        guessed = Msg("{}")

    idle_text = "Open a file, drop one here, or connect a table."

    settings_version = 3
    settingsHandler = ColumnContextHandler()
    roles: dict[str, str] = ContextSetting({})
    kinds: dict[str, str] = ContextSetting({})
    no_decision: bool = ContextSetting(False)
    missing: str = ContextSetting("")
    missing_in: dict[str, list[str]] = ContextSetting({})
    no_guess: list[str] = ContextSetting([])
    known_before: list[str] = ContextSetting([])
    high_is_good: bool = ContextSetting(False)
    merge_case: bool = ContextSetting(False)
    cut_decision: bool = ContextSetting(False)
    decision_bins: int = ContextSetting(3)
    directions: dict[str, str] = ContextSetting({})
    orders: dict[str, list[str]] = ContextSetting({})

    def __init__(self) -> None:
        super().__init__()
        self.source: Surveyed | None = None
        self.opened: Opened | None = None  #: the file, unless the table comes from the input
        self._follow_up = QTimer(self, singleShot=True, interval=0, timeout=self.refresh)
        self._add_column_controls()
        self._add_value_controls()
        self.health_box = gui.vBox(self.controlArea, "Health")
        self.health = paragraph(self.health_box)
        gui.rubber(self.controlArea)

        self.file_form.changed.connect(self._reload)
        self.guesses = GuessList()
        self.guesses.taken.connect(self._answer)
        self.view = FilteredRows(right=(3, 4))
        self.view.selectionModel().selectionChanged.connect(self._show_controls)
        self.mainArea.layout().addWidget(self.guesses)
        self.mainArea.layout().addWidget(self.view.filter)
        self.mainArea.layout().addWidget(self.view, 1)
        paragraph(self.mainArea, _NEXT, quiet=True)
        self.refresh()

    @classmethod
    def migrate_context(cls, context: Context, version: int | None) -> None:
        values = context.values
        if (version or 0) < 3:  # a date was a plain condition, and a text was set aside
            keeps_sentinels = values.pop("keep_sentinels", False)
            values["no_guess"] = ["time", "made", *(["special_codes"] if keeps_sentinels else [])]
        # Before version 2, a numeric decision with few values became classes unless that was set.
        is_number = values.pop("number_decision", False) or values.get("cut_decision")
        if (version or 0) < 2 and not is_number:
            roles = values.get("roles", {})
            values["kinds"] = {
                name: kind
                for name, kind in values.get("kinds", {}).items()
                if (roles.get(name), kind) != (DECISION, NUMERIC)
            }

    @property
    def is_connected(self) -> bool:
        return self.data is not None and self.opened is None

    def spell_out_warnings(self) -> None:
        """The list of guesses does that here, each beside its button."""

    def _reload(self) -> None:
        self._use(None)
        self.refresh()

    def onDeleteWidget(self) -> None:
        self._follow_up.stop()
        super().onDeleteWidget()

    def _add_column_controls(self) -> None:
        button = partial(gui.button, master=self, autoDefault=False)
        box = gui.vBox(self.controlArea, "Columns")
        fit_controls(box)
        self.advice = paragraph(box, _SELECT, quiet=True)
        self.order_box = order = gui.vBox(self.controlArea, "Order")
        labels = {**DIRECTIONS, UNORDERED: "no direction"}
        self.buttons = {}
        for parent, values in (
            (box, (CONDITION, DECISION, IGNORED)),
            (box, (GROUP, TIME, PROTECTED)),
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
        self.good_class = QComboBox(placeholderText="Which class is the good one?")
        self.good_class.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
        self.good_class.activated.connect(self._take_good_class)
        order.layout().addWidget(self.good_class)
        self.suggest_button = button(order, label="", callback=self._take_suggested)
        row = gui.hBox(box)
        self.none_button = button(row, label="No decision", callback=self._drop_decision)
        self.none_button.setToolTip(tooltip(_NO_DECISION_TIP))
        self.forget_button = button(row, label="Back to the guesses", callback=self.forget)

    def _add_value_controls(self) -> None:
        self.values_box = box = gui.vBox(self.controlArea, "Values")
        gui.lineEdit(
            box,
            self,
            "missing",
            "Means a missing cell:",
            orientation=Qt.Horizontal,
            callback=self.refresh,
            placeholderText="* ; -999",
        )
        gui.checkBox(box, self, "merge_case", "Ignore upper and lower case", callback=self.refresh)
        self.decision_row = row = gui.hBox(box)
        self.taken_as = QComboBox()
        self.taken_as.addItems([_CLASSES, _NUMBER, _RANGES])
        self.taken_as.textActivated.connect(self._take_decision_as)
        row.layout().addWidget(QLabel("The decision is"))
        row.layout().addWidget(self.taken_as, 1)
        gui.spin(row, self, "decision_bins", 2, 50, callback=self.refresh)

    def take_data(self) -> None:
        self.source = None
        if self.opened and self.opened.table is not self.data:
            self.opened = None
        self.file_form.setVisible(not self.is_connected)
        for dialog in self.findChildren(OrderDialog):
            dialog.reject()
        self.view.fill()
        if self.data is not None:
            self.data = without_byte_order_mark(self.data)
        self.recall_choices()

    def forget(self) -> None:
        self.forget_choices()
        if self._skipped_in_file():
            self.file_form.switch_off(())
        else:
            self.refresh()

    def _skipped_in_file(self) -> tuple[str, ...]:
        return () if self.is_connected else self.file_form.options.no_guess

    def _selected(self) -> list[Column]:
        return [self.source.columns[row] for row in self.view.selected()] if self.source else []

    def _show_controls(self) -> None:
        """Show only the controls that apply to the table and to the selected columns."""
        found = self.result if isinstance(self.result, Overview) else None
        if found is None and self.source is not None:  # the panel stays still while work runs
            for control in (self.order_button, self.none_button, self.decision_row):
                control.setEnabled(False)
            return
        chosen = self._selected() if found else []
        for value, button in self.buttons.items():
            fits = len(chosen) == 1 or value not in SINGLE
            _offer(button, found and fits and any(_applies(value, c, found.plan) for c in chosen))
        _offer(self.order_button, found and len(chosen) == 1 and found.plan.values(chosen[0]))
        _offer(self.none_button, found and found.plan.decisions)
        _offer(self.forget_button, self._choices() != Choices())
        self.advice.setVisible(not chosen)
        in_order_box = self.order_button, self.buttons[GAIN]
        has_buttons = any(not button.isHidden() for button in in_order_box)
        self.order_box.setVisible(has_buttons or bool(found and found.plan.directions))
        self.values_box.setVisible(self.data is not None)
        self.health_box.setVisible(bool(self.health.text()))
        is_doubted = any(entry.step == "letter_case" for entry in self.guesses.entries)
        self.controls.merge_case.setVisible(self.merge_case or is_doubted)

    def assign(self, value: str) -> None:
        """Give the selected columns a role, a kind or a direction."""
        chosen = {column.name: value for column in self._selected()}
        if value in (NUMERIC, CATEGORICAL):
            self.take(Choices(kinds=chosen))
        elif value in (GAIN, COST, UNORDERED):
            self.take(Choices(directions=chosen))
        else:
            self.take(Choices(roles=chosen))

    def _answer(self, entry: Guess, change: Choices) -> None:
        if self.opened and entry in self.opened.guesses and change.no_guess:
            self.file_form.switch_off([*self._skipped_in_file(), *change.no_guess])
        elif change.good and not self.result.plan.is_numeric(self.result.plan.decision):
            self.good_class.setCurrentText(_GOOD.format(change.good))
            self._take_good_class()
        else:
            self.take(change)

    def _use_answers(self) -> None:
        """An answer about a leak is a choice about a column, like any other here."""
        aside, known = self.leaks.with_answer(ASIDE), self.leaks.with_answer(KNOWN)
        self.leak_answers.clear()
        self.take(Choices(roles=dict.fromkeys(aside, IGNORED), known_before=known))

    def take(self, change: Choices) -> None:
        """Add to the choices so far."""
        self.roles = merged_roles(self.roles, change.roles)
        self.no_decision &= DECISION not in change.roles.values()
        self.kinds = {**self.kinds, **change.kinds}
        self.directions = {**self.directions, **change.directions}
        self.orders = {**self.orders, **{name: list(o) for name, o in change.orders.items()}}
        if change.missing:
            self.missing = " ; ".join(dict.fromkeys([*self._marks(), *change.missing]))
        self.merge_case |= change.merge_case
        added = {n: [*self.missing_in.get(n, ()), *marks] for n, marks in change.missing_in.items()}
        self.missing_in = {**self.missing_in, **added}
        self.no_guess = list(dict.fromkeys([*self.no_guess, *change.no_guess]))
        self.known_before = list(dict.fromkeys([*self.known_before, *change.known_before]))
        is_same_decision = not change.kinds and DECISION not in change.roles.values()
        self.high_is_good = change.good == HIGH or (self.high_is_good and is_same_decision)
        self.refresh()

    def _drop_decision(self) -> None:
        """The decisions become conditions. Otherwise a target of the file would be ignored."""
        self.no_decision = True
        self.high_is_good = False
        self.take(Choices(roles={c.name: CONDITION for c in self.result.plan.decisions}))

    def _marks(self) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, self.missing.split(";"))))

    def _take_decision_as(self, text: str) -> None:
        self.cut_decision = text == _RANGES
        kind = CATEGORICAL if text == _CLASSES else NUMERIC
        self.take(Choices(kinds={self.result.plan.decision.name: kind}))

    def _ask_order(self) -> None:
        (column,) = self._selected()
        plan = self.result.plan
        dialog = OrderDialog(self, column.name, plan.orders.get(column.name, plan.values(column)))
        dialog.ask(lambda: self.take(Choices(orders={column.name: dialog.values()})))

    def _take_good_class(self) -> None:
        self.take(Choices(orders={self.result.plan.decision.name: self.good_class.currentData()}))

    def _take_suggested(self) -> None:
        """A direction that was found for two values holds for the order that they had then."""
        plan = self.result.plan
        suggested = self.result.suggested
        pairs = [c for c in plan.columns if c.name in suggested and c.name not in plan.orders]
        orders = {c.name: plan.values(c) for c in pairs if plan.values(c)}
        self.take(Choices(directions=suggested, orders=orders))

    def clear(self) -> None:
        self.guesses.fill()
        self.health.setText("")
        self.Information.guessed.clear()
        self.decision_row.setVisible(self.source is not None and not self.decision_row.isHidden())
        self._offer_directions(None)
        self._show_controls()

    def _choices(self) -> Choices:
        return Choices(
            roles=self.roles,
            kinds=self.kinds,
            missing=self._marks(),
            missing_in=self.missing_in,
            merge_case=self.merge_case,
            decision_bins=self.decision_bins if self.cut_decision else None,
            no_guess=(*self.no_guess, *self._skipped_in_file()),
            no_decision=self.no_decision,
            directions=self.directions,
            orders=self.orders,
            known_before=tuple(self.known_before),
            good=HIGH if self.high_is_good else None,
        )

    def prepare(self) -> Work | None:
        if self.data is None:
            return self.file_form.reader()
        return partial(overview, self.data, self.source, self._choices(), self.upstream)

    def present(self, found: Opened | Overview) -> None:
        if isinstance(found, Opened):
            self._take_file(found)
        else:
            self._show(found)

    def _take_file(self, opened: Opened) -> None:
        self.opened = opened
        self.file_form.show_sheets(opened.sheets, opened.sheet)
        self._use(opened.table)
        self._follow_up.start()  # Orange forbids a task's end to start the next one

    def _show(self, found: Overview) -> None:
        if self.source is not found.source:
            self.view.fill(HEADER, found.rows)
        else:
            self.view.update_rows(found.rows)
        self.source = found.source
        self._list_guesses(found)
        self.health.setText(found.health)
        self._show_controls()
        self._offer_directions(found)
        self._show_decision(found)
        if found.table is None:
            self.on_exception(ValueError(found.headline))
            is_chosen = DECISION in self.roles.values() or found.plan.directions
            if found.plan.decisions and not is_chosen:
                self.offer.fill(_NEW_CASES, "Go on without a decision", self._drop_decision)
            return
        self.headline.setText(" ".join(filter(None, (found.plan.caution, found.headline))))
        self.Outputs.data.send(found.table)
        self.Outputs.conflicts.send(found.conflicts)
        self.leaks.ask(found.table, None)

    def _list_guesses(self, found: Overview) -> None:
        entries = [*(self.opened.guesses if self.opened else ()), *found.plan.guesses]
        self.show_doubts([entry.text for entry in entries if not entry.did])
        notes = [entry.text for entry in entries if entry.did]
        notes += undecided(found.table) if found.table else []
        has_time = TIME in found.plan.choices.roles.values()
        if found.plan.having(GROUP) or has_time:
            notes.append(_UNKNOWN.format("Group" if found.plan.having(GROUP) else "Time"))
        self.Information.guessed("\n".join(notes), shown=bool(notes))
        self.guesses.fill(entries)

    def _show_decision(self, found: Overview) -> None:
        decision = found.plan.decision
        is_numeric = decision is not None and found.plan.is_numeric(decision)
        has_ranges = is_numeric and self.cut_decision
        as_number = _RANGES if has_ranges else _NUMBER
        self.taken_as.setCurrentText(as_number if is_numeric else _CLASSES)
        if decision is None:
            self.taken_as.setCurrentIndex(-1)
        has_numbers = decision is not None and not decision.obstacles(self._marks())
        _offer(self.decision_row, is_numeric or has_numbers)
        _offer(self.controls.decision_bins, has_ranges)

    def _offer_directions(self, found: Overview | None) -> None:
        self._ask_good_class(found)
        count = len(found.suggested) if found else 0
        decision = found and found.plan.decision
        # Until the good class is named, a direction from the data may be the wrong way round.
        is_known = (
            found and decision and (found.plan.is_numeric(decision) or found.plan.knows_good_class)
        )
        self.suggest_button.setText(f"Take {counted(count, 'direction')} from the data")
        _offer(self.suggest_button, count and is_known)

    def _ask_good_class(self, found: Overview | None) -> None:
        """Offer the two ends of the classes' order. Each item holds the order, worst first."""
        self.good_class.clear()
        decision = found.plan.decision if found else None
        if found and decision and not found.plan.is_numeric(decision):
            known = found.plan.orders.get(decision.name)
            values = list(known or found.plan.values(decision))
            if known or len(values) == 2 or (values and found.plan.directions):
                for order in (values, values[::-1]):
                    self.good_class.addItem(_GOOD.format(order[-1]), order)
                self.good_class.setCurrentIndex(0 if found.plan.knows_good_class else -1)
        _offer(self.good_class, self.good_class.count())

    def send_report(self) -> None:
        texts = self.leaks.text, self.headline.text(), self.guesses.text(), self.health.text()
        self.report_text(*texts)
        self.report_rows("Columns", HEADER, self.view.rows.rows)
