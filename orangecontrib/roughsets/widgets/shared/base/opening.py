"""What the widgets that open a file by themselves have in common."""

from typing import Any

from AnyQt.QtGui import QDragEnterEvent, QDropEvent
from Orange.widgets.settings import Setting

from ..forms.file import FileForm, dropped_file
from .widget import RoughWidget


class FileWidget(RoughWidget, openclass=True):
    """A subclass hides `file_form` while a table is connected. Until then, files can be dropped."""

    previews = True

    file: dict[str, Any] = Setting({}, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.file_form = FileForm(self.file, self.workflowEnv().get("basedir"))
        self.mainArea.layout().insertWidget(0, self.file_form)
        self.setAcceptDrops(True)

    def workflowEnvChanged(self, key: str, value: Any, _earlier: Any) -> None:
        if key == "basedir":
            for form in self.findChildren(FileForm):
                form.set_folder(value)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(not self.file_form.isHidden() and bool(dropped_file(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        if path := dropped_file(event.mimeData()):
            self.file_form.open(path)
