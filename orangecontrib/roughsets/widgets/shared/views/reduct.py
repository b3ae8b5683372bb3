"""Shows a reduct: its attributes, its curve, and how it does on unseen rows."""

from dataclasses import dataclass

from AnyQt.QtCore import Qt, Signal
from AnyQt.QtWidgets import QHBoxLayout, QPushButton, QSplitter, QVBoxLayout, QWidget

from ....core.report.reduct import Reduct
from ....core.report.verdict import score_lines
from ....core.report.wording import percent
from ....core.validation.scores import LOSSES, TITLES
from ....scripting.check import Check
from .plots import PERCENT_TICKS, Plot
from .text import BLUE, GRAY, RED, Paragraph, RowsView, paragraph

_CLASSES_NAMED = 8


@dataclass(frozen=True, eq=False)
class Found:
    """A reduct with what the widget measured beside it."""

    reduct: Reduct
    missing: dict[str, float]  #: per chosen attribute, its share of missing cells
    seconds: float


class ReductView(QWidget):
    length_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setLayout(QVBoxLayout())
        self.layout().setContentsMargins(0, 0, 0, 0)
        self.layout().setSpacing(5)
        self.table, self.plot = RowsView(), Plot("Number of attributes (click to cut the list)")
        self.plot.getAxis("left").setTicks(PERCENT_TICKS)
        self.plot.clicked.connect(lambda x, _y: self.length_chosen.emit(round(x)))
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(self.table)
        splitter.addWidget(self.plot)
        splitter.setSizes([400, 330])
        self.layout().addWidget(splitter, 1)
        self.training, self.doubts = paragraph(self), paragraph(self)

        self.check_button = QPushButton("Check on unseen rows", autoDefault=False)
        self.verdict = Paragraph()
        row = QHBoxLayout()
        row.addWidget(self.check_button, 0, Qt.AlignTop)
        row.addWidget(self.verdict, 1)
        row.addStretch()
        self.layout().addLayout(row)
        self.held_out = paragraph(self)
        self.fill(None)

    def fill(self, found: Found | None, check: Check | None = None, learner: str = "") -> None:
        self.plot.wipe()
        self.check_button.setEnabled(found is not None)
        self.verdict.setText(check.held_out if check else "")
        self.held_out.setText(_held_out(found.reduct, check, learner) if found and check else "")
        self.training.setText(_training(found.reduct) if found else "")
        self.doubts.setText("")
        if found is None:
            self.table.fill()
        else:
            self._fill_table(found, check)
            self._draw(found.reduct, check)

    def _fill_table(self, found: Found, check: Check | None) -> None:
        steps = found.reduct.steps
        columns = {
            "Attribute": [step.name for step in steps],
            "Gain": [f"{step.gain:+.1%}" for step in steps],
            "Value": [f"{step.value:.1%}" for step in steps],
        }
        if any(found.missing.values()):
            columns["Missing"] = [percent(found.missing[step.name]) for step in steps]
        if check:
            columns["Chosen in"] = [
                f"{check.stability.get(step.name, 0)} of {check.folds} folds" for step in steps
            ]
        self.table.fill(list(columns), list(zip(*columns.values(), strict=True)))

    def _draw(self, reduct: Reduct, check: Check | None) -> None:
        values = [0, *(step.value for step in reduct.details.all_steps)]
        longest = max([len(values) - 1, *(check.curve if check else ())])
        dots = {"symbol": "o", "symbolSize": 7 if longest < 30 else 3}
        self.plot.line(range(len(values)), values, BLUE, "Training", **dots)
        self.plot.line(
            [0, longest], [reduct.full_value] * 2, GRAY, "All attributes", style=Qt.DashLine
        )
        shown = [*values, reduct.full_value]
        if check:
            held_out = [getattr(s, check.score) for s in (check.guessing, *check.curve.values())]
            name = f"Unseen: {TITLES[check.score]}"
            if check.score in LOSSES:
                held_out = [1 - loss / (held_out[0] or 1) for loss in held_out]
                name = "Unseen: saving"
            self.plot.line([0, *check.curve], held_out, RED, name, **{**dots, "symbol": "s"})
            shown += held_out
        self.plot.marker(len(reduct.names))
        ticks = range(0, longest + 1, longest // 12 + 1)
        self.plot.getAxis("bottom").setTicks([[(tick, str(tick)) for tick in ticks]])
        self.plot.setRange(xRange=(0, longest), yRange=(max(min(shown), -1), 1), padding=0.05)


def _training(reduct: Reduct) -> str:
    details = reduct.details
    shares = sorted(details.profile.positive.items(), key=lambda item: item[1])
    named = ", ".join(f"{percent(share)} of “{name}”" for name, share in shares[:_CLASSES_NAMED])
    more = ", and more of the other classes" if len(shares) > _CLASSES_NAMED else ""
    lines = [
        f"Training rows told apart (the positive region): {named}{more}. "
        f"Rows like no other: {percent(details.profile.alone)}."
    ]
    if details.blind_cost:
        ours, full = (details.blind_cost * max(1 - v, 0) for v in (reduct.value, reduct.full_value))
        lines.append(
            f"Training cost per row: {ours:.3g} with these attributes, {full:.3g} with all, "
            f"{details.blind_cost:.3g} with none."
        )
    if reduct.tuning:
        lines.append(reduct.tuning.reason)
    return "\n".join(lines)


def _held_out(reduct: Reduct, check: Check, learner: str) -> str:
    text = "\n".join(score_lines(check.reduct, check.all_attributes, check.guessing, learner))
    lacking = [
        f"{name} ({count} of {check.folds})"
        for name, count in check.stability.items()
        if name not in reduct.names and count >= max(2, 0.4 * check.folds)
    ]
    return text + (
        f"\nOften chosen, but not in this reduct: {', '.join(lacking[:5])}." if lacking else ""
    )
