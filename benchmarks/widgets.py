"""How long a widget's window stands still on large tables, and how soon cancelled work ends."""

import tools.headless  # noqa: F401

# isort: split
import sys
import time
import warnings

import numpy as np
from AnyQt.QtCore import QTimer
from Orange.data import Table

from tests.tables import noise
from tools.workflow import Workflow, is_working, wait_until

from .common import Report, record

WIDGETS = (
    "Decision Table",
    "Neighborhood Granulation",
    "Rough Reducer",
    "Three-Way Accelerator",
    "Reduct Ensemble",
    "Reduct Budget",
    "Reduct Explorer",
    "Neighborhood Classifier",
    "Rough Rules",
    "Scorecard",
    "Reduct Check",
)
#: Work that has not ended by then is cancelled.
WATCHED_SECONDS = 8


def watch(name: str, table: Table) -> tuple[float, float]:
    """Return the longest pause of the window, and the seconds from cancelling to rest."""
    with Workflow() as workflow:
        send = workflow.add_file("heart_disease").Outputs.data.send
        widget = workflow.add(name)
        workflow.link("File", "Data", name)
        widget.show()
        workflow.settle()
        ticks = [time.perf_counter()]
        timer = QTimer(interval=10)
        timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
        timer.start()
        send(table)
        wait_until(lambda: ticks[-1] - ticks[0] > WATCHED_SECONDS)
        timer.stop()
        began = time.perf_counter()
        send(None)
        wait_until(lambda: widget.data is None and not is_working())
        return float(np.diff(ticks).max()), time.perf_counter() - began


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    tables = {"100,000 x 50": noise(100_000, 50), "200 x 20,000": noise(200, 20_000)}
    columns = [f"{shape}: {figure}, s" for shape in tables for figure in ("pause", "cancel")]
    report = Report("Widget", dict.fromkeys(columns, ".2f"))
    for name in WIDGETS:
        report.add(name, [figure for table in tables.values() for figure in watch(name, table)])
    if "--record" in sys.argv:
        record("widgets", "pauses", Report.figures)
