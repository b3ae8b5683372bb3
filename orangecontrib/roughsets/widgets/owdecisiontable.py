"""The Decision Table widget."""

from dataclasses import dataclass
from functools import partial

from AnyQt.QtCore import Qt
from Orange.data import ContinuousVariable, DiscreteVariable, Table
from Orange.widgets import gui
from Orange.widgets.settings import ContextSetting
from Orange.widgets.widget import Msg, Output

from ..core.checks import listing
from ..core.measures.health import Health, examine
from ..core.progress import Progress, Watch, part
from ..core.report.wording import counted, percent
from ..scripting import preparation
from ..scripting.columns import Column, survey
from ..scripting.preparation import (
    CATEGORICAL,
    CONDITION,
    DECISION,
    IGNORED,
    NUMERIC,
    Choices,
    Plan,
)
from ..scripting.recode import without_byte_order_mark
from ..scripting.tables import rows_without_decision, system_of, with_metas
from . import icon_path
from .shared.base.context import ColumnContextHandler
from .shared.base.tasks import Work
from .shared.base.widget import RoughWidget
from .shared.forms.form import CONTROLS_WIDTH
from .shared.views.text import FilteredRows, cautions, paragraph

_HEADER = ("Column", "Role", "Kind", "Distinct values", "Missing cells")


@dataclass(frozen=True, eq=False)
class Prepared:
    """The columns are listed even if there is no table, so that the user can mend the choices."""

    columns: list[Column]
    plan: Plan
    refusal: str = ""
    table: Table | None = None
    health: Health | None = None


def prepare(
    data: Table, columns: list[Column] | None, choices: Choices, progress: Progress
) -> Prepared:
    columns = columns or survey(data, part(progress, 0, 0.4))
    plan = preparation.plan(data.domain, columns, choices)
    try:
        table = preparation.carry_out(data, columns, plan, choices)
    except ValueError as error:
        return Prepared(columns, plan, str(error))
    health = examine(system_of(table), Watch(part(progress, 0.5, 1)))
    return Prepared(columns, plan, table=table, health=health)


def conflicts_table(table: Table, health: Health) -> Table | None:
    if not len(health.conflict_rows):
        return None
    groups = health.conflict_groups
    group = DiscreteVariable("Conflict", list(map(str, range(1, groups.max() + 1))))
    row = ContinuousVariable("Row", 0)
    return with_metas(
        table[health.conflict_rows], [(group, groups - 1.0), (row, health.conflict_rows + 1.0)]
    )


def describe_health(table: Table, health: Health) -> str:
    sizes = [f"{size:,.0f} “{name}”" for name, size in health.class_sizes.items()]
    conflicts = len(health.conflict_rows)
    lines = [
        f"Rows: {', '.join(sizes[:10])}{', …' * (len(sizes) > 10)}",
        *rows_without_decision(table),
        f"Consistent rows: {percent(health.consistent)}"
        + (
            f". {conflicts:,} rows equal another but for the decision; see Conflicts."
            * bool(conflicts)
        ),
        f"Duplicate rows: {health.duplicates:,}",
        f"Constant columns: {listing(health.constant, 3) or 'none'}",
    ]
    return "\n".join(lines)


class OWDecisionTable(RoughWidget):
    name = "Decision Table"
    description = "Say which column is the decision, set identifiers aside, and check the table."
    icon = icon_path("decision-table")
    priority = 10
    keywords = "decision table, target, roles, identifier, conflicts"

    class Outputs:
        data = Output("Data", Table, default=True, dynamic=False)
        conflicts = Output("Conflicts", Table, explicit=True, dynamic=False)

    class Information(RoughWidget.Information):
        guessed = Msg("{}")

    settingsHandler = ColumnContextHandler()
    roles: dict[str, str] = ContextSetting({})
    kinds: dict[str, str] = ContextSetting({})
    missing: str = ContextSetting("")
    merge_case: bool = ContextSetting(False)
    cut_decision: bool = ContextSetting(False)
    decision_bins: int = ContextSetting(3)

    def __init__(self) -> None:
        super().__init__()
        self.columns: list[Column] | None = None
        button = partial(gui.button, master=self, autoDefault=False)

        box = gui.vBox(self.controlArea, "Make the selected columns")
        box.setFixedWidth(CONTROLS_WIDTH)
        roles, kinds = gui.hBox(box), gui.hBox(box)
        self.buttons = {
            value: button(row, label=value.capitalize(), callback=partial(self.assign, value))
            for row, values in (
                (roles, (CONDITION, DECISION, IGNORED)),
                (kinds, (NUMERIC, CATEGORICAL)),
            )
            for value in values
        }
        paragraph(
            box,
            "Conditions may explain the decision. Ignored columns are carried along.",
            quiet=True,
        )
        button(box, label="Back to the guesses", callback=self.forget)

        box = gui.vBox(self.controlArea, "Values")
        gui.lineEdit(
            box, self, "missing", "Means a missing cell:", orientation=Qt.Horizontal,
            callback=self.refresh, placeholderText="* ; -999",
        )  # fmt: skip
        gui.checkBox(box, self, "merge_case", "Ignore upper and lower case", callback=self.refresh)
        gui.spin(
            box, self, "decision_bins", 2, 50,
            label="Cut a numeric decision, parts:",
            checked="cut_decision", callback=self.refresh, checkCallback=self.refresh,
        )  # fmt: skip
        self.health = paragraph(gui.vBox(self.controlArea, "Health"))
        gui.rubber(self.controlArea)

        self.guesses, self.doubts = paragraph(self.mainArea), paragraph(self.mainArea)
        fixes = gui.hBox(self.mainArea)
        self.fix_missing = button(fixes, label="Take it as missing", callback=self._take_marks)
        self.fix_case = button(fixes, label="Merge them", callback=self.controls.merge_case.click)
        gui.rubber(fixes)
        self.view = FilteredRows(right=(3, 4))
        self.view.selectionModel().selectionChanged.connect(self._enable_buttons)
        self.mainArea.layout().addWidget(self.view.filter)
        self.mainArea.layout().addWidget(self.view, 1)
        self._enable_buttons()
        self.refresh()

    def take_data(self) -> None:
        self.columns = None
        self.view.fill()
        self._reset()
        if self.data is not None:
            self.data = without_byte_order_mark(self.data)
            self.openContext(self.data.domain)
        self._enable_buttons()

    def _reset(self) -> None:
        self.roles, self.kinds, self.missing = {}, {}, ""
        self.merge_case, self.cut_decision, self.decision_bins = False, False, 3

    def forget(self) -> None:
        self._reset()
        self.refresh()

    def _enable_buttons(self) -> None:
        count = len(self.view.selected())
        for value, button in self.buttons.items():
            button.setEnabled(count == 1 if value == DECISION else count > 0)

    def assign(self, value: str) -> None:
        """Give the selected columns a role or a kind."""
        chosen = {self.view.rows.rows[row][0]: value for row in self.view.selected()}
        if value in (NUMERIC, CATEGORICAL):
            self.kinds = {**self.kinds, **chosen}
        else:
            kept = {
                name: role for name, role in self.roles.items() if not role == value == DECISION
            }
            self.roles = {**kept, **chosen}
        self.refresh()

    def _marks(self) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, self.missing.split(";"))))

    def _take_marks(self) -> None:
        self.missing = " ; ".join([*self._marks(), *self.result.plan.marks])
        self.refresh()

    def clear(self) -> None:
        for label in (self.guesses, self.doubts, self.health):
            label.setText("")
        self.Information.guessed.clear()
        self.fix_missing.hide()
        self.fix_case.hide()

    def prepare(self) -> Work | None:
        if self.data is None:
            return None
        bins = self.decision_bins if self.cut_decision else None
        choices = Choices(self.roles, self.kinds, self._marks(), self.merge_case, bins)
        return partial(prepare, self.data, self.columns, choices)

    def present(self, prepared: Prepared) -> None:
        plan, table, health = prepared.plan, prepared.table, prepared.health
        rows = [
            (c.name, plan.roles[c.name], plan.kinds[c.name], f"{c.distinct:,}", f"{c.missing:,}")
            for c in prepared.columns
        ]
        if self.columns is None:
            self.view.fill(_HEADER, rows)
        self.view.update_rows(rows)
        self.columns = prepared.columns
        doubts = list(plan.doubts)
        if health and health.deciding:
            doubts.append(
                f"{listing(health.deciding)} alone decides the class. If it is only known "
                "after the decision is made, it is a leak: ignore it."
            )
        self.guesses.setText("\n".join(plan.guesses))
        self.doubts.setText(cautions(doubts))
        self.show_doubts(doubts)
        notes = [*plan.guesses, *([] if table is None else rows_without_decision(table))]
        self.Information.guessed("\n".join(notes), shown=bool(notes))
        self.fix_missing.setText(f"Take {listing(plan.marks)} as missing".replace("&", "&&"))
        self.fix_missing.setVisible(bool(plan.marks))
        self.fix_case.setVisible(plan.has_case_variants)
        if table is None or health is None:
            self.on_exception(ValueError(prepared.refusal))
            return
        self.headline.setText(
            f"{counted(len(table), 'row')}, "
            f"{counted(len(table.domain.attributes), 'condition')}, and "
            f"the decision '{table.domain.class_var.name}' with {len(health.class_sizes)} classes."
        )
        self.health.setText(describe_health(table, health))
        self.Outputs.data.send(table)
        self.Outputs.conflicts.send(conflicts_table(table, health))

    def send_report(self) -> None:
        self.report_text(
            *(label.text() for label in (self.headline, self.guesses, self.doubts, self.health))
        )
        self.report_rows("Columns", _HEADER, self.view.rows.rows)
