"""Compares measures over a folder of tables: how many columns each keeps, and how they score.

Every reduct is found inside the folds, and one learner judges them all. This file uses only public
names, so copy it and change `METHODS` or `JUDGE`.
"""

import argparse
import sys
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from Orange.data import Table
from Orange.modelling import RandomForestLearner

from orangecontrib import roughsets as rs

METHODS: dict[str, Any] = {
    "dependency": rs.RoughReducer(measure=rs.Dependency()),
    "entropy": rs.RoughReducer(measure=rs.Entropy()),
    "discernibility": rs.RoughReducer(measure=rs.Discernibility()),
    "hybrid": rs.RoughReducer(measure=rs.Hybrid()),
    "quality": rs.RoughReducer(measure=rs.AttributeQuality()),
    "cost": rs.RoughReducer(measure=rs.DecisionCost()),
    "fuzzy": rs.RoughReducer(measure=rs.FuzzyDependency()),
    "prediction": rs.PredictiveReducer(),
}
JUDGE = RandomForestLearner(n_estimators=30, random_state=0)
UNREDUCED = "all columns"


def figures_of(data: Table, methods: Sequence[str], folds: int) -> dict[str, tuple[float, float]]:
    """Return by method the mean size of its reducts, and their accuracy on unseen rows in %."""
    figures = {}
    for method in methods:
        check = rs.check_reduct(data, METHODS[method], JUDGE, folds=folds, score="accuracy")
        size = sum(check.stability.values()) / check.folds
        figures[method] = size, percent(check.reduct.accuracy)
        figures.setdefault(
            UNREDUCED, (len(data.domain.attributes), percent(check.all_attributes.accuracy))
        )
    return figures


def percent(share: Any) -> float:
    return 100 * float(share)


def compare(folder: Path, methods: Sequence[str], folds: int) -> Iterator[dict[str, Any]]:
    """Yield a record for each table and method. A table counts only if all methods can take it."""
    for file in sorted(filter(Path.is_file, folder.iterdir())):
        try:
            figures = figures_of(rs.decision_table(rs.read_table(file)), methods, folds)
        except ValueError as error:
            print(f"{file.name} is left out. {error}", file=sys.stderr)
            continue
        print(f"{file.name} is done.", file=sys.stderr)
        for method, (size, accuracy) in figures.items():
            yield {"table": file.name, "method": method, "size": size, "accuracy": accuracy}


def summary(records: pd.DataFrame, figure: str) -> pd.DataFrame:
    """Return tables x methods, and below them the mean, the median and the mean rank."""
    by_table = records.pivot(index="table", columns="method", values=figure)
    ranks = by_table.rank(axis=1, ascending=figure == "size")  # 1 is the best
    overall = {"mean": by_table.mean(), "median": by_table.median(), "mean rank": ranks.mean()}
    return pd.concat([by_table, pd.DataFrame(overall).T])


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="tables whose target, or last column, is a class")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--output", type=Path, help="a CSV file for the figures")
    options = parser.parse_args(arguments)
    if not options.folder.is_dir():
        parser.error(f"{options.folder} is no folder.")

    warnings.simplefilter("ignore", rs.RoughSetWarning)
    records = pd.DataFrame(compare(options.folder, options.methods, options.folds))
    if records.empty:
        sys.exit(f"No table in {options.folder} could be compared.")
    if options.output:
        records.to_csv(options.output, index=False)
    print(f"\nColumns kept\n{summary(records, 'size').round(1).to_string()}")
    print(f"\nAccuracy on unseen rows, %\n{summary(records, 'accuracy').round(1).to_string()}")


if __name__ == "__main__":
    main()
