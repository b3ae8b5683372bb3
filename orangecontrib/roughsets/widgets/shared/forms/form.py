"""Controls that edit a plain dict, which is what a widget saves."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from AnyQt.QtCore import QSignalBlocker, QSize, Qt, Signal
from AnyQt.QtWidgets import (
    QAbstractSpinBox,
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QHBoxLayout,
    QLabel,
    QSizePolicy,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from ....core.options.settings import Choice, Count, Number, Points, Share
from ....reporting.labels import Label
from ..views.fold import Fold
from ..views.style import scaled
from ..views.text import Paragraph, paragraph, tooltip


def fit_controls(box: QWidget) -> None:
    """Give a box the width of the control area. Wrapped text would take any other."""
    box.setFixedWidth(scaled(300))


def _spin_size(spin: QAbstractSpinBox, height: int) -> QSize:
    """Leave room for a usual number or the special text, in any font. Qt would for the maximum."""
    advance = spin.fontMetrics().horizontalAdvance
    arrows_and_frame = max(34, round(1.3 * height))
    text = max(advance("0000000"), advance(spin.specialValueText()))
    return QSize(text + arrows_and_frame, height)


class _WholeSpin(QSpinBox):
    def sizeHint(self) -> QSize:
        return _spin_size(self, super().sizeHint().height())

    minimumSizeHint = sizeHint


class _DecimalSpin(QDoubleSpinBox):
    """Keeps every digit that it is given, and shows enough of them for a price in cents."""

    def sizeHint(self) -> QSize:
        return _spin_size(self, super().sizeHint().height())

    minimumSizeHint = sizeHint

    def textFromValue(self, value: float) -> str:
        text = f"{value:.5g}" if 1e-4 <= value < 1000 else f"{value:.10f}".rstrip("0").rstrip(".")
        return text.replace(".", self.locale().decimalPoint())


def _column(parent: QWidget) -> QVBoxLayout:
    column = QVBoxLayout(parent)
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(4)
    return column


class Form(QWidget):
    """`values` is changed in place. Keys that it lacks take the defaults."""

    changed = Signal()

    def __init__(self, values: dict[str, Any], defaults: Mapping[str, Any] | None = None) -> None:
        super().__init__()
        self.values = values
        values.update({**(defaults or {}), **values})
        self._defaults: dict[str, Any] = {}  #: of the declared settings
        self.controls: dict[str, Any] = {}
        self.labels: dict[str, QLabel] = {}
        self._show: dict[str, Callable[[Any], object]] = {}
        self._column = _column(self)

    def set(self, **values: Any) -> None:
        """Change values as the user would."""
        self.values.update(values)
        self.display()
        self.changed.emit()

    def display(self) -> None:
        for key, control in self.controls.items():
            with QSignalBlocker(control):
                self._show[key](self.shown(key))
        self.adapt()

    def shown(self, key: str) -> Any:
        return self.values[key]

    def adapt(self) -> None:
        """Show, hide and explain controls according to the values."""

    def reveal(self, **shown: bool) -> None:
        for key, visible in shown.items():
            for part in filter(None, (self.controls[key], self.labels.get(key))):
                part.setVisible(visible)

    def add(self, widget: QWidget) -> Any:
        self._column.addWidget(widget)
        return widget

    @contextmanager
    def folded(self, title: str) -> Iterator[Fold]:
        """Put what is added meanwhile under a title, which is open if any of it was changed."""
        outer = self._column
        before = set(self.controls)
        content = QWidget()
        inner = _column(content)
        fold = self.add(Fold(title, content))
        self._column = inner
        yield fold
        self._column = outer
        added = self._defaults.keys() - before
        fold.button.setChecked(any(self.values[key] != self._defaults[key] for key in added))

    def note(self, text: str = "") -> Paragraph:
        label: Paragraph = self.add(Paragraph(quiet=True))
        label.setText(text)
        return label

    def declare(self, labels: Mapping[str, Label]) -> None:
        """Add a control for each setting that has a label."""
        for name, label in labels.items():
            if label.label:
                key = label.stored or name
                self._defaults[key] = label.shown(label.default)
                self.values.setdefault(key, self._defaults[key])
                self._add_control(key, label)
                self.controls[key].setToolTip(label.hint and tooltip(label.hint))

    def _add_control(self, key: str, label: Label) -> None:
        setting = label.setting
        if label.as_kept:
            self.number(key, label.label, 1, 100, 1.0, suffix="%")
        elif isinstance(setting, Number):
            low = setting.low + 1e-6 if setting.exclude == setting.low else setting.low
            high = setting.high - 0.01 if setting.exclude == setting.high else setting.high
            self.number(key, label.label, low, min(high, 1e12), float(label.step))
        elif isinstance(setting, Count):
            self.number(key, label.label, 0, 10**9, 1, specialValueText=label.unset)
        elif isinstance(setting, Share):
            self.number(key, label.label, 0, 100, 5, suffix="%", specialValueText=label.unset)
        elif isinstance(setting, Points):
            step = float(label.step)
            self.number(key, label.label, 0, 100, step, specialValueText=label.unset)
        elif isinstance(setting, Choice):
            titles = {option: title for option, (title, _) in label.options.items()}
            self.choice(key, label.label, titles)
        else:
            self.tick(key, label.label, label.hint)

    def arguments(self, labels: Mapping[str, Label]) -> dict[str, Any]:
        """Return the values of declared settings, as the core takes them."""
        return {
            name: label.meant(self.values[label.stored or name])
            for name, label in labels.items()
            if label.label
        }

    def reveal_declared(self, labels: Mapping[str, Label], visible: bool) -> None:
        keys = (label.stored or name for name, label in labels.items() if label.label)
        self.reveal(**dict.fromkeys(keys, visible))

    def number(
        self, key: str, label: str, low: float, high: float, step: float, **options: Any
    ) -> None:
        spin = _WholeSpin() if isinstance(step, int) else _DecimalSpin(decimals=10)
        spin.setRange(low, high)
        spin.pyqtConfigure(
            singleStep=step, keyboardTracking=False, alignment=Qt.AlignRight, **options
        )
        spin.setSizePolicy(QSizePolicy.Fixed, QSizePolicy.Fixed)
        self._bind(key, label, spin, spin.valueChanged, spin.value, spin.setValue)

    def choice(self, key: str, label: str, options: Mapping[str, str]) -> None:
        """A combo box that stores the key of an option, never its position."""
        combo = QComboBox(minimumContentsLength=14)
        combo.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)

        def show(value: str) -> None:
            combo.setCurrentIndex(max(combo.findData(value), 0))

        self._bind(key, label, combo, combo.activated, combo.currentData, show)
        self.offer(key, options)

    def offer(self, key: str, options: Mapping[str, str]) -> None:
        self.controls[key].clear()
        for option, text in options.items():
            self.controls[key].addItem(text, option)

    def tick(self, key: str, text: str, hint: str) -> None:
        box = QCheckBox(text, toolTip=tooltip(hint))
        self._bind(key, "", box, box.toggled, box.isChecked, box.setChecked)

    def _bind(
        self, key: str, label: str, control: QWidget, edited: Any, read: Any, show: Any
    ) -> None:
        if label:
            self.labels[key] = Paragraph(label)
            row = QHBoxLayout()
            self._column.addLayout(row)
            row.addWidget(self.labels[key], 1)
            row.addWidget(control)
        else:
            self.add(control)
        self.controls[key] = control
        self._show[key] = show
        edited.connect(partial(self._edited, key, read))

    def _edited(self, key: str, read: Callable[[], Any], *_: Any) -> None:
        self.set(**{key: read()})


class Inheritable(QWidget):
    """A form for a section of the recipe that another widget owns.

    It shows what comes from upstream, or else the widget's own form. The two never mix.
    """

    def __init__(self, form: Form, override: QCheckBox) -> None:
        super().__init__()
        self.setLayout(QVBoxLayout())
        self.layout().setContentsMargins(0, 0, 0, 0)
        self.form = form
        self.override = override
        self.source = paragraph(self)
        self.changed = form.changed
        self.display = form.display
        self.layout().addWidget(override)
        self.layout().addWidget(form)

    def inherits(self, description: str | None) -> bool:
        """Describe what is upstream, if anything. Return whether that is to be used."""
        inherited = description is not None and not self.override.isChecked()
        self.source.setText(f"From upstream: {description}." if description else "")
        self.source.setEnabled(inherited or description is None)
        self.override.setVisible(description is not None)
        self.form.setVisible(not inherited)
        return inherited
