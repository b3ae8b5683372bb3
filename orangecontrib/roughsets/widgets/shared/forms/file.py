"""The controls by which a widget opens a file: which one, and how to read it."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from AnyQt.QtCore import QMimeData, QSettings, Qt, Signal
from AnyQt.QtWidgets import (
    QComboBox,
    QFileDialog,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)
from Orange.data.io import FileFormat

from ....core.runtime.progress import Progress
from ....preparation.reading.table import FileOptions, Opened, open_file
from ....preparation.reading.workbooks import WORKBOOKS
from ..views.text import tooltip

#: The recent files are this computer's, so no workflow holds them.
_RECENT_KEY = "roughsets/recent-files"
_MOST_RECENT = 12
_AUTOMATIC = "automatic"
_OPTIONS = {
    "sheet": {},
    "separator": {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "},
    "encoding": {
        "UTF-8": "utf-8-sig",
        "UTF-16": "utf-16",
        "Western": "cp1252",
        "Central European": "cp1250",
        "Cyrillic": "cp1251",
        "Greek": "cp1253",
        "Turkish": "cp1254",
        "Hebrew": "cp1255",
        "Arabic": "cp1256",
        "Baltic": "cp1257",
        "Thai": "cp874",
        "Simplified Chinese": "gb18030",
        "Traditional Chinese": "cp950",
        "Japanese": "cp932",
        "Korean": "cp949",
    },
    "decimal": {"point": ".", "comma": ","},
}


def dropped_file(dropped: QMimeData) -> Path | None:
    """Return the one file that is being dragged, if that is what it is."""
    urls = dropped.urls()
    return Path(urls[0].toLocalFile()) if len(urls) == 1 and urls[0].isLocalFile() else None


def _read(path: Path, options: FileOptions, progress: Progress | None) -> Opened:
    """The cells' text takes several times the table's memory, and is not needed here."""
    return replace(open_file(path, options, progress=progress), cells={})


class FileForm(QWidget):
    """`saved` is the widget's setting: the path, the path from the workflow, and the options."""

    changed = Signal()

    def __init__(self, saved: dict[str, Any], folder: str | None) -> None:
        """`folder` is the workflow's. One that was moved with its file opens the file beside it."""
        super().__init__()
        self._saved = saved
        self._folder = folder
        relative = saved.get("relative")
        if folder and relative and Path(folder, relative).is_file():
            saved["path"] = os.path.normpath(Path(folder, relative))
        self.recent = QComboBox(placeholderText="No file", minimumContentsLength=12)
        self.recent.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
        self.recent.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Fixed)
        self.recent.activated.connect(lambda: self.open(Path(self.recent.currentData())))
        self.browse = QPushButton("Open a file…", autoDefault=False, clicked=self._browse)
        self.reload = QPushButton("Reload", autoDefault=False, clicked=self.changed)
        self.combos = {name: QComboBox() for name in _OPTIONS}
        self._labels = {name: QLabel(f"{name.capitalize()}:") for name in _OPTIONS}
        self._lay_out()
        for name, combo in self.combos.items():
            combo.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
            combo.setMinimumContentsLength(8)
            combo.addItem(_AUTOMATIC)
            for label, value in _OPTIONS[name].items():
                combo.addItem(label, value)
            combo.activated.connect(lambda _, name=name: self._take_option(name))
        self.combos["decimal"].setToolTip("For numbers such as 1.250, if the file leaves it open.")
        self._display()

    def _lay_out(self) -> None:
        first = QHBoxLayout()
        for part in (self.browse, self.recent, self.reload):
            first.addWidget(part)
        second = QHBoxLayout()
        for name, combo in self.combos.items():
            second.addWidget(self._labels[name], 0, Qt.AlignRight)
            second.addWidget(combo, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(first)
        layout.addLayout(second)

    @property
    def path(self) -> Path | None:
        return Path(self._saved["path"]) if "path" in self._saved else None

    @property
    def options(self) -> FileOptions:
        chosen = {name: self._saved.get(name) for name in _OPTIONS}
        return FileOptions(**chosen, no_guess=tuple(self._saved.get("no_guess", ())))

    def reader(self) -> Callable[[Progress | None], Opened] | None:
        """Return the work of reading the file, if one is chosen."""
        return partial(_read, self.path, self.options) if self.path else None

    def switch_off(self, guesses: Sequence[str]) -> None:
        """Read the file again, with just these guesses switched off."""
        self._saved["no_guess"] = list(guesses)
        self.changed.emit()

    def open(self, path: Path) -> None:
        if path.absolute() != self.path:
            self._saved.clear()
            self._saved["path"] = str(path.absolute())
            self.set_folder(self._folder)
        recent = dict.fromkeys([self._saved["path"], *_recent_files()])
        QSettings().setValue(_RECENT_KEY, list(recent)[:_MOST_RECENT])
        self._display()
        self.changed.emit()

    def set_folder(self, folder: str | None) -> None:
        """Note where the workflow is saved."""
        self._folder = folder
        if folder and self.path and self.path.anchor == Path(folder).absolute().anchor:
            self._saved["relative"] = Path(os.path.relpath(self.path, folder)).as_posix()

    def show_sheets(self, sheets: Sequence[str], read: str | None) -> None:
        combo = self.combos["sheet"]
        combo.clear()
        for sheet in sheets:
            combo.addItem(sheet, sheet)
        combo.setCurrentIndex(combo.findData(read))

    def _browse(self) -> None:
        endings = {*FileFormat.readers, *WORKBOOKS, ".txt"}
        kinds = f"Tables ({' '.join(f'*{ending}' for ending in sorted(endings))});;All files (*)"
        start = self.path or next(iter(_recent_files()), self._folder or "")
        name, _ = QFileDialog.getOpenFileName(self, "Open a table", str(start), kinds)
        if name:
            self.open(Path(name))

    def _take_option(self, name: str) -> None:
        self._saved[name] = self.combos[name].currentData()
        self.changed.emit()

    def _display(self) -> None:
        path = self.path
        self.recent.clear()
        for name in dict.fromkeys(filter(None, [self._saved.get("path"), *_recent_files()])):
            self.recent.addItem(f"{Path(name).name}  ({Path(name).parent.name})", name)
            self.recent.setItemData(self.recent.count() - 1, tooltip(name), Qt.ToolTipRole)
        self.recent.setCurrentIndex(0 if path else -1)
        self.reload.setEnabled(path is not None)
        self.combos["sheet"].clear()
        self.combos["sheet"].addItem(_AUTOMATIC)
        is_workbook = path is not None and path.suffix.lower() in WORKBOOKS
        applies = ("sheet", "decimal") if is_workbook else ("separator", "encoding", "decimal")
        for name, combo in self.combos.items():
            combo.setCurrentIndex(max(0, combo.findData(self._saved.get(name))))
            for part in (combo, self._labels[name]):
                part.setVisible(path is not None and name in applies)


def _recent_files() -> list[str]:
    return list(QSettings().value(_RECENT_KEY, [], type=list))
