"""Builds, saves and executes Orange workflows without the canvas's window."""

import gc
import sys
import threading
import time
import traceback
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import Orange.widgets.utils.webview  # noqa: F401  (WebEngine must load before the application)
from AnyQt.QtCore import QEvent, QTimer
from AnyQt.QtWidgets import QApplication
from Orange.canvas.config import Config
from orangecanvas.registry import WidgetRegistry
from orangecanvas.scheme import SchemeNode
from orangecanvas.scheme.readwrite import PickleFallback, scheme_to_ows_stream
from orangecanvas.utils import name_lookup
from orangewidget.utils.filedialogs import RecentPath

APPLICATION = QApplication.instance() or QApplication(["roughsets"])
#: Turns of the event loop after which every chain of queued calls has ended.
_QUIET_TURNS = 5


@cache
def registry() -> WidgetRegistry:
    """Return the widgets that the canvas would find."""
    config = Config()
    found = WidgetRegistry()
    config.widget_discovery(found).run(config.widgets_entry_points())
    return found


def description(name: str) -> Any:
    return next(widget for widget in registry().widgets() if widget.name == name)


def wait_until(done: Callable[[], object], seconds: float = 180) -> None:
    deadline = time.monotonic() + seconds
    while not done():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still waiting after {seconds} seconds.")
        time.sleep(0.01)
        APPLICATION.processEvents()


def is_working() -> bool:
    """Tell whether any thread is inside the core."""
    frames = [f for i, f in sys._current_frames().items() if i != threading.get_ident()]
    files = (frame.f_code.co_filename for top in frames for frame, _ in traceback.walk_stack(top))
    return any("roughsets" in file and "core" in file for file in files)


class Workflow:
    """A live workflow, to be used in `with`. Its nodes go by their titles."""

    def __init__(self, file: Path | None = None) -> None:
        self.scheme = Config().workflow_constructor()
        # The canvas gathers signals for a tenth of a second before each widget gets them.
        self.scheme.signal_manager.findChild(QTimer).setInterval(0)
        self._escaped: list[BaseException] = []
        self._file = file

    def __enter__(self) -> Self:
        gc.collect()
        gc.freeze()  # Orange collects garbage as signals pass, and would walk all older objects
        self._hook = sys.excepthook
        sys.excepthook = lambda _kind, error, _trace: self._escaped.append(error)
        if self._file:
            self.scheme.set_runtime_env("basedir", str(self._file.resolve().parent))
            with self._file.open("rb") as stream:
                # What loads under this restriction opens in the canvas with no security question.
                self.scheme.load_from(
                    stream, registry=registry(), pickle_fallback=PickleFallback.RESTRICTED
                )
            self.settle()
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()
        sys.excepthook = self._hook
        if self._escaped:
            raise self._escaped[0]

    def close(self) -> None:
        for node in self.scheme.nodes:  # or their settings would be the next workflow's defaults
            self.scheme.widget_for_node(node).saveSettings = lambda: None
        self.scheme.clear()
        APPLICATION.sendEvent(self.scheme, QEvent(QEvent.Close))
        APPLICATION.sendPostedEvents(None, QEvent.DeferredDelete)

    def __getitem__(self, title: str) -> Any:
        return self.scheme.widget_for_node(self.node(title))

    def node(self, title: str) -> SchemeNode:
        return next(node for node in self.scheme.nodes if node.title == title)

    def add(self, name: str, title: str = "", /, **settings: Any) -> Any:
        """Add the widget of that name with some saved settings, and return it."""
        described = description(name)
        settings.setdefault("__version__", name_lookup(described.qualified_name).settings_version)
        self.scheme.new_node(described, title or name, properties=settings)
        return self[title or name]

    def add_file(self, file: str | Path) -> Any:
        """Add a File widget with a path, or with the name of a table that Orange ships."""
        shipped = RecentPath("", "sample-datasets", f"{file}.tab")
        path = shipped if isinstance(file, str) else RecentPath(str(file), None, None)
        return self.add("File", recent_paths=[path])

    def save(self, file: Path) -> None:
        """Save without anything of this machine, and without what the canvas would ask about."""
        self.scheme.sync_node_properties()
        for node in self.scheme.nodes:
            kept = {k: v for k, v in node.properties.items() if k != "savedWidgetGeometry"}
            if node.description.name == "File":
                path = RecentPath("", "sample-datasets", kept["recent_paths"][0].relpath)
                kept = {"recent_paths": [path], "__version__": kept["__version__"]}
            elif "relative" in kept.get("file", {}):  # Decision Table finds it by that
                kept["file"] = {k: v for k, v in kept["file"].items() if k != "path"}
            node.properties = kept
        with file.open("wb") as stream:
            scheme_to_ows_stream(self.scheme, stream, True, PickleFallback.RESTRICTED)

    def link(self, source: str, output: str, sink: str, input_: str = "") -> None:
        first = self.node(source)
        second = self.node(sink)
        channel = second.input_channel(input_ or output)
        self.scheme.new_link(first, first.output_channel(output), second, channel)

    def output(self, title: str, name: str) -> Any:
        """Return what a widget last sent, whether or not that output is connected."""
        node = self.node(title)
        state = self.scheme.signal_manager._SignalManager__node_outputs[node]
        return next(iter(state[node.output_channel(name)].outputs.values()), None)

    def messages(self, severity: int) -> dict[str, str]:
        """Return the shown information (1), warnings (2) or errors (3), by node."""
        return {
            node.title: message.contents
            for node in self.scheme.nodes
            for message in node.state_messages()
            if message.contents and message.severity == severity
        }

    def is_busy(self) -> bool:
        """Tell whether a signal is on its way or a widget is at work."""
        manager = self.scheme.signal_manager
        states = manager.is_pending, manager.is_active, manager.is_invalidated, manager.is_blocking
        for node in self.scheme.nodes:
            side_tasks = getattr(self.scheme.widget_for_node(node), "side_tasks", ())
            if any(state(node) for state in states) or any(side.task for side in side_tasks):
                return True
        return False

    def settle(self) -> None:
        """Run until the workflow is at rest."""
        for _ in range(_QUIET_TURNS):
            APPLICATION.processEvents()
            if self.is_busy():
                wait_until(lambda: not self.is_busy())
                return self.settle()
