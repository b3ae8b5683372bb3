"""Opening a CSV file of a million rows, beside Orange's File, in processor time."""

import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas
from Orange.data import Table

from orangecontrib.roughsets.preparation.reading.table import FileOptions, open_file

from .common import Report, Tables, clocked, main

N_ROWS = 1_000_000


def _loans() -> pandas.DataFrame:
    """A key, a date, three amounts, two counts and three columns of words."""
    random = np.random.default_rng(0)
    days = np.datetime64("2020-01-01") + random.integers(1500, size=N_ROWS)
    columns = {
        "loan id": [f"L{i}" for i in range(N_ROWS)],
        "day": days.astype(str),
        "income": random.lognormal(10, 0.5, N_ROWS).round(2),
        "debt": random.lognormal(8, 1, N_ROWS).round(2),
        "rate": random.uniform(3, 25, N_ROWS).round(1),
        "age": random.integers(18, 80, N_ROWS),
        "months": random.integers(6, 120, N_ROWS),
        "town": random.choice(["Zürich", "Bern", "Basel", "Genève"], N_ROWS),
        "purpose": random.choice(["car", "house", "study", "travel"], N_ROWS),
        "bad": random.choice(["no", "yes"], N_ROWS),
    }
    return pandas.DataFrame(columns)


def _ours(file: Path) -> tuple[float, float]:
    """Return the seconds, and the longest that pass without a report of progress."""
    moments = [time.process_time()]
    open_file(file, FileOptions(), progress=lambda _: moments.append(time.process_time()))
    moments.append(time.process_time())
    return moments[-1] - moments[0], max(later - earlier for earlier, later in pairwise(moments))


def million(_tables: Tables) -> None:
    columns = {"Orange's File, s": ".1f", "Ours, s": ".1f", "Longest step, s": ".1f"}
    report = Report("File", columns)
    loans = _loans()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "loans.csv")
        loans.to_csv(file, index=False)
        report.add("UTF-8, commas", [clocked(Table, str(file))[1], *_ours(file)])
        loans.to_csv(file, index=False, sep=";", decimal=",", encoding="cp1252")
        report.add("cp1252, decimal commas", [clocked(Table, str(file))[1], *_ours(file)])


if __name__ == "__main__":
    main(__doc__, {"million": million})
