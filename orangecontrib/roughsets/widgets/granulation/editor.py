"""The controls by which single columns get cuts or a radius of their own."""

from collections.abc import Callable, Mapping, Sequence

from AnyQt.QtWidgets import QFormLayout, QLineEdit, QPushButton, QWidget
from Orange.data import Variable

from ...core.options import checks
from ...core.options.checks import listing
from ...orange.reducers.column_granules import DAY, cuts_text, parse_cuts
from ..shared.views.text import Paragraph

#: Gets some columns' names, their cuts and their radius. Neither of the two means the common way.
Override = Callable[[list[str], list[float], float | None], object]


class ColumnEditor(QWidget):
    def __init__(self, override: Override) -> None:
        super().__init__()
        self._override = override
        self._variables: Sequence[Variable] = ()
        self._unit = 1
        self.note = Paragraph(quiet=True)
        self.cuts = QLineEdit(placeholderText="such as 18; 65")
        self.radius = QLineEdit()
        self.reset = QPushButton("Back to the common setting", autoDefault=False)
        self.cuts.editingFinished.connect(self._take_cuts)
        self.radius.editingFinished.connect(self._take_radius)
        self.reset.clicked.connect(lambda: self._give([], None))
        layout = QFormLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setFieldGrowthPolicy(QFormLayout.AllNonFixedFieldsGrow)
        layout.addRow(self.note)
        layout.addRow("Cut at", self.cuts)
        layout.addRow("Or a radius", self.radius)
        layout.addRow(self.reset)

    def fill(
        self,
        variables: Sequence[Variable],
        cuts: Mapping[str, Sequence[float]],
        radii: Mapping[str, float] | None,
        in_own_units: bool,
    ) -> None:
        """Edit these numeric columns. `radii` is None where a radius has no meaning."""
        self._variables = variables
        names = [variable.name for variable in variables]
        self.note.setText(f"For {listing(names, 3)}:" if names else "Select a numeric column.")
        self.cuts.setEnabled(bool(names))
        self.radius.setEnabled(bool(names) and radii is not None)
        radii = radii or {}
        self.reset.setEnabled(any(name in cuts or name in radii for name in names))
        in_days = in_own_units and any(variable.is_time for variable in variables)
        self._unit = DAY if in_days else 1
        unit = "in its own units" if in_own_units else "measured as above"
        self.radius.setPlaceholderText("in days" if in_days else unit)
        first = names[0] if names else ""
        self.cuts.setText(cuts_text(variables[0], cuts[first]) if first in cuts else "")
        self.radius.setText(f"{radii[first] / self._unit:.12g}" if first in radii else "")

    def _take_cuts(self) -> None:
        if not self.cuts.isModified():
            return
        try:
            cuts = parse_cuts(self._variables[0], self.cuts.text())
        except ValueError as error:
            self.note.setText(f"⚠ {error}")
        else:
            self._give(cuts, None)

    def _take_radius(self) -> None:
        if not self.radius.isModified():
            return
        text = self.radius.text().strip()
        try:
            radius = checks.number("The radius", float(text), 0) * self._unit if text else None
        except ValueError:
            self.note.setText("⚠ Write the radius as a number of at least 0, such as 2.5.")
        else:
            self._give([], radius)

    def _give(self, cuts: list[float], radius: float | None) -> None:
        self._override([variable.name for variable in self._variables], cuts, radius)
