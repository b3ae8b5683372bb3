"""What the benchmarks share: their command line, tables, folds, judges and output."""

import argparse
import csv
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from timeit import timeit
from typing import Any

import numpy as np
from Orange.data import Table
from sklearn.base import BaseEstimator, clone
from sklearn.datasets import make_classification
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from orangecontrib import roughsets as rs
from tests.made_up import table_of
from tests.tables import five_of_fifty

FIGURES = Path(__file__).parent.parent / "docs" / "figures"
HEADER = ("part", "row", "figure", "value")
KNN = KNeighborsClassifier()
SVM = SVC()
TREE = DecisionTreeClassifier(criterion="entropy", random_state=0)
_ENOUGH_SECONDS = 2


class Tables:
    """A folder of NAME.tab.gz files."""

    def __init__(self, folder: Path, only: Sequence[str] = ()) -> None:
        self.folder, self._only = folder, only

    def names(self, wanted: Iterable[str] | None = None) -> list[str]:
        found = sorted(file.name.removesuffix(".tab.gz") for file in self.folder.glob("*.tab.gz"))
        return [name for name in wanted or found if name in found and name in (self._only or found)]

    def wants(self, name: str) -> bool:
        return not self._only or name in self._only

    def load(self, name: str, most_rows: int | None = None) -> Table:
        table = Table(str(self.folder / f"{name}.tab.gz"))
        if most_rows and len(table) > most_rows:
            table = table[np.sort(np.random.default_rng(0).permutation(len(table))[:most_rows])]
        return table


def main(description: str | None, parts: Mapping[str, Callable[[Tables], None]]) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="a folder of NAME.tab.gz tables")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--tables", nargs="+", default=(), metavar="NAME")
    parser.add_argument("--record", action="store_true", help=f"write to docs/{FIGURES.name}")
    options = parser.parse_args()
    tables = Tables(options.data, options.tables)
    if not Tables(options.data).names():
        sys.exit(f"There are no such tables in {options.data}. docs/architecture.md lists them.")
    warnings.simplefilter("ignore")
    _warm_up()
    for part in options.parts:
        print(f"\n## {part}", flush=True)
        Report.figures.clear()
        parts[part](tables)
        if options.record:
            record(Path(sys.argv[0]).stem, part, Report.figures)


def record(benchmark: str, part: str, figures: Iterable[Sequence[str]]) -> None:
    """Replace a part's figures in the benchmark's file."""
    file = FIGURES / f"{benchmark}.csv"
    old = list(csv.reader(file.read_text("utf-8").splitlines()))[1:] if file.exists() else []
    rows = [row for row in old if row[0] != part]
    rows += [[part, *figure] for figure in figures if not figure[2].endswith("nan")]
    rows.sort(key=lambda row: row[0])
    with file.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, lineterminator="\n").writerows([HEADER, *rows])


def _warm_up() -> None:
    """Compiling would otherwise count towards the first table's time and memory."""
    for table in (noisy(1500), five_of_fifty(3000)):
        for measure in (rs.Hybrid(), rs.Dependency()):
            rs.RoughReducer(measure=measure).find(table)
    for table in (Table("heart_disease"), noisy(1500)):
        rs.PredictiveReducer().find(table)


def noisy(n_rows: int) -> Table:
    """Of 50 columns the first 8 are informative, and the next 4 combine them."""
    x, y = make_classification(
        n_rows, 50, n_informative=8, n_redundant=4, flip_y=0.05, shuffle=False, random_state=0
    )
    return table_of(x, y > 0)


def folds(table: Table, count: int) -> list[tuple[Table, Table]]:
    kind = StratifiedKFold if table.domain.has_discrete_class else KFold
    splitter = kind(count, shuffle=True, random_state=0)
    return [(table[train], table[test]) for train, test in splitter.split(table.X, table.Y)]


def clocked(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """Return a result and its seconds of processor time, which other load hardly changes."""
    began = time.process_time()
    return work(*arguments), time.process_time() - began


def fastest(work: Callable[..., Any], *arguments: Any, runs: int) -> tuple[Any, float]:
    """Return the result and the seconds of the fastest run. Slow work is repeated less."""
    times: list[float] = []
    while len(times) < runs and sum(times) < _ENOUGH_SECONDS:
        result, seconds = clocked(work, *arguments)
        times.append(seconds)
    return result, min(times)


def in_turns(
    works: Sequence[Callable[[], Any]], runs: int, timer: Callable[[], float] = time.process_time
) -> np.ndarray:
    """Return median seconds. Taking turns, all suffer alike from a slow moment of the machine."""
    seconds = [[timeit(work, timer=timer, number=1) for work in works] for _ in range(runs)]
    return np.asarray(np.median(seconds, axis=0))


def encoded(train: Table, test: Table, names: Iterable[str] | None) -> list[np.ndarray]:
    """Return both as numbers: categories one-hot, the others standardized with gaps at the mean."""
    domain, parts = train.domain, []
    for column in range(train.X.shape[1]) if names is None else sorted(map(domain.index, names)):
        known, x = train.X[:, column], np.r_[train.X[:, column], test.X[:, column]][:, None]
        if domain[column].is_discrete:
            parts.append(x == np.arange(len(domain[column].values)))
        else:
            parts.append(np.nan_to_num((x - np.nanmean(known)) / (np.nanstd(known) or 1)))
    return np.split(np.hstack(parts).astype(float), [len(train)])


def accuracies(
    judges: Sequence[BaseEstimator], train: Table, test: Table, names: Iterable[str] | None = None
) -> list[float]:
    """Return each scikit-learn classifier's accuracy in percent on some attributes."""
    known, new = encoded(train, test, names)
    return [100 * clone(judge).fit(known, train.Y).score(new, test.Y) for judge in judges]


def accuracy(model: Any, test: Table) -> float:
    return float(100 * np.mean(model(test) == test.Y))


class Report:
    """Prints a Markdown table row by row. Columns are titles with their number formats."""

    #: Of all reports since it was cleared: the row, the column and the value.
    figures: list[tuple[str, str, str]] = []

    def __init__(self, first: str, columns: Mapping[str, str]) -> None:
        self._titles = list(columns)
        self._formats, self.rows = list(columns.values()), list[Sequence[float]]()
        print(f"\n| {first} | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")

    def add(self, name: str, row: Sequence[float]) -> None:
        self.rows.append(row)
        self._print(name, row)

    def summarize(self, name: str = "Mean", over: Callable[..., Any] = np.mean) -> None:
        if self.rows:
            self._print(f"**{name}**", over(np.array(self.rows, float), axis=0))

    def _print(self, name: str, row: Sequence[float]) -> None:
        cells = [format(value, form) for value, form in zip(row, self._formats, strict=True)]
        named = zip(self._titles, cells, strict=True)
        self.figures += [(name.strip("*"), title, cell.replace(",", "")) for title, cell in named]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
