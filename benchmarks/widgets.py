"""How long a widget's window stands still on large tables, and how soon cancelled work ends."""

import tools.headless  # noqa: F401

# isort: split
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from AnyQt.QtCore import QTimer
from Orange.data import Table

from tests.made_up import table_of
from tools.tutorial_tables import loans
from tools.workflow import Workflow, is_working, registry, wait_until

from .common import Report, record

#: The seconds after which work is not watched further.
WATCHED_SECONDS = 15
#: The seconds after which work is cancelled.
CANCELLED_AFTER = 0.5
FILE_ROWS = 1_000_000


def made_up(n_rows: int, n_columns: int) -> Table:
    """Three columns decide, so that there is a result to show."""
    random = np.random.default_rng(0)
    values = random.normal(size=(n_rows, n_columns))
    return table_of(values, values[:, :3].sum(axis=1) > random.normal(size=n_rows))


def longest_pause(workflow: Workflow, start: Callable[[], object], most_seconds: float) -> float:
    ticks = [time.perf_counter()]
    timer = QTimer(interval=10)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    start()
    last_busy = ticks[0]

    def is_over() -> bool:
        nonlocal last_busy
        if workflow.is_busy():
            last_busy = time.perf_counter()
        return ticks[-1] > min(last_busy + 0.5, ticks[0] + most_seconds)  # 0.5 s to paint

    wait_until(is_over)
    timer.stop()
    return float(np.diff(ticks).max())


def watch(name: str, table: Table) -> tuple[float, float]:
    """Return the longest pause of the window, and the seconds from cancelling to rest."""
    with Workflow() as workflow:
        send = workflow.add_file("titanic").Outputs.data.send
        widget = workflow.add(name)
        if name == "Three-Way Decisions":
            workflow.add("Scorecard")
            workflow.link("Scorecard", "Learner", name)
        workflow.link("File", "Data", name)
        widget.show()
        workflow.settle()
        pause = longest_pause(workflow, partial(send, table), WATCHED_SECONDS)
        longest_pause(workflow, partial(send, table), CANCELLED_AFTER)
        began = time.perf_counter()
        send(None)
        wait_until(lambda: widget.data is None and not is_working())
        return pause, time.perf_counter() - began


def watch_opening() -> tuple[float, float]:
    """Return the longest pause while Decision Table opens a large CSV, and the seconds in all."""
    with tempfile.TemporaryDirectory() as folder, Workflow() as workflow:
        file = Path(folder, "loans.csv")
        loans(FILE_ROWS).iloc[:, -10:].to_csv(file, index=False)
        widget = workflow.add("Decision Table")
        widget.show()
        workflow.settle()
        began = time.perf_counter()
        pause = longest_pause(workflow, partial(widget.file_form.open, file), 170)
        assert len(workflow.output(widget.name, "Data")) == FILE_ROWS
        return pause, time.perf_counter() - began


def main() -> None:
    warnings.simplefilter("ignore")
    tables = {"100,000 x 50": made_up(100_000, 50), "200 x 20,000": made_up(200, 20_000)}
    columns = [f"{shape}: {figure}, s" for shape in tables for figure in ("pause", "cancel")]
    report = Report("Widget", dict.fromkeys(columns, ".2f"))
    for described in registry().widgets("Rough Sets"):
        figures = [figure for table in tables.values() for figure in watch(described.name, table)]
        report.add(described.name, figures)
    report = Report("File", {"pause, s": ".2f", "in all, s": ".1f"})
    report.add(f"CSV of {FILE_ROWS:,} x 10", watch_opening())
    if "--record" in sys.argv:
        record("widgets", "pauses", Report.figures)


if __name__ == "__main__":
    main()
