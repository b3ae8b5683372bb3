"""Rules against Orange's Tree and CN2 and against RIPPER; true rules; and the time they take."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from statistics import fmean
from typing import Any

import numpy as np
from Orange.classification import CN2Learner, TreeLearner
from Orange.data import Domain, Table
from Orange.preprocess import Impute
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import f_classif

from orangecontrib import roughsets as rs
from tests.kinds import KINDS
from tests.kinds import table as table_of_kind
from tests.scripting.test_default_rules import with_new_cases
from tests.tables import SURVEY_RULES, applicants, premises, survey

from .common import Report, Tables, accuracy, clocked, folds, main

MOST_ROWS = 500
MOST_FOR_TREE = 10_000
FOLDS = 3
#: Of the tables of each kind. Constants were chosen on seeds below 10.
SEEDS = range(10, 13)
#: CN2 and RIPPER take minutes a fold on more columns.
CN2_COLUMNS = 20
RIPPER_COLUMNS = 60


def narrowed(train: Table, size: int) -> Table:
    """Keep the columns that differ most between the classes of the training rows."""
    if train.X.shape[1] <= size:
        return train
    columns = train.domain.attributes
    merits = []
    for variable, x in zip(columns, train.X.T, strict=True):
        parts = x[:, None]
        if variable.is_discrete:
            parts = parts == np.arange(len(variable.values) or 1)
        merits.append(np.nan_to_num(f_classif(np.nan_to_num(parts * 1.0), train.Y)[0]).max())
    kept = np.sort(np.argsort(-np.array(merits), kind="stable")[:size])
    return train.transform(Domain([columns[i] for i in kept], train.domain.class_var))


def tree(train: Table, test: Table) -> tuple[float, float]:
    """With the Tree widget's settings. It refuses to split over 16 values in two."""
    binary = all(len(getattr(v, "values", ())) <= 16 for v in train.domain.attributes)
    model = TreeLearner(binarize=binary, min_samples_leaf=2, min_samples_split=5)(train)
    return accuracy(model, test), model.leaf_count()


def cn2(train: Table, test: Table) -> tuple[float, float]:
    model = CN2Learner()(narrowed(train, CN2_COLUMNS))
    return accuracy(model, test), len(model.rule_list)


def ripper(train: Table, test: Table) -> tuple[float, float]:
    """It takes two classes only, and describes the rarer one."""
    import pandas as pd
    import wittgenstein

    def frame(table: Table) -> Any:
        columns = enumerate(zip(table.domain.attributes, table.X.T, strict=True))
        return pd.DataFrame(
            {f"a{i}": x.astype(str) if v.is_discrete else x for i, (v, x) in columns}
        )

    classes, sizes = np.unique(train.Y, return_counts=True)
    if len(train.domain.class_var.values) != 2:
        return np.nan, np.nan
    train = Impute()(narrowed(train, RIPPER_COLUMNS))
    rarer = classes[sizes.argmin()]
    model = wittgenstein.RIPPER(random_state=0)
    model.fit(frame(train), (rarer == train.Y) * 1, pos_class=1)
    right = np.array(model.predict(frame(test.transform(train.domain)))) == (rarer == test.Y)
    return 100 * right.mean(), len(model.ruleset_.rules) + 1


def ours(general: bool) -> Callable[[Table, Table], tuple[float, float]]:
    def run(train: Table, test: Table) -> tuple[float, float]:
        model = rs.RoughRulesLearner(general=general)(train)
        return accuracy(model, test), len(model.rules_table())

    return run


def _compare(
    tables: Tables, names: list[str], most_rows: int, methods: dict[str, Callable[..., Any]]
) -> None:
    columns = {title: ".1f" for name in methods for title in (name, f"{name}, rules")}
    report = Report("Table", columns)
    for name in names:
        splits = folds(tables.load(name, most_rows), FOLDS)
        means = [np.mean([run(*split) for split in splits], axis=0) for run in methods.values()]
        report.add(name, np.concatenate(means).tolist())
    files = sorted(file.name for file in tables.folder.glob("*.tab.gz"))
    by_file = {f"{name}.tab.gz": row for name, row in zip(names, report.rows, strict=True)}
    selections = {
        "all tables": report.rows,
        "not tuned on": [by_file[file] for file in files[1::2] if file in by_file],
    }
    if "RIPPER" in methods:
        selections["two classes"] = [row for row in report.rows if np.isfinite(row).all()]
    for title, rows in selections.items():
        report.rows = rows
        report.summarize(f"Mean, {title} ({len(rows)})")
        report.summarize(f"Median, {title} ({len(rows)})", np.median)


def small(tables: Tables) -> None:
    _compare(tables, tables.names(), MOST_ROWS, {"General": ours(True), "Exact": ours(False)})


def peers(tables: Tables) -> None:
    """They get the folds of `small`, and take far longer."""
    _compare(tables, tables.names(), MOST_ROWS, {"Tree": tree, "CN2": cn2, "RIPPER": ripper})


def _larger_names(tables: Tables) -> list[str]:
    return [name for name in tables.names() if len(tables.load(name)) > 2 * MOST_ROWS]


def larger(tables: Tables) -> None:
    _compare(tables, _larger_names(tables), MOST_FOR_TREE, {"General": ours(True)})


def larger_peers(tables: Tables) -> None:
    _compare(tables, _larger_names(tables), MOST_FOR_TREE, {"Tree": tree})


def kinds(_: Tables) -> None:
    """Each kind of table that validation must get right, with a signal and as noise."""
    columns = {"General": ".1f", "Tree": ".1f", "Lead": ".1f", "Share of noise with a rule": ".3f"}
    report = Report("Kind, decision", columns)
    learner = rs.RoughRulesLearner()
    for kind, decision in product(KINDS, ("balanced", "rare", "many")):
        pairs = [with_new_cases(kind, decision, seed) for seed in SEEDS]
        general = fmean(accuracy(learner(train), test) for train, test in pairs)
        by_tree = fmean(tree(train, test)[0] for train, test in pairs)
        noises = (table_of_kind(kind, decision, signal=False, seed=seed) for seed in SEEDS)
        passed = fmean(len(learner(noise).rules_table()) > 1 for noise in noises)
        report.add(f"{kind}, {decision}", [general, by_tree, general - by_tree, passed])
    report.summarize()
    report.summarize("Median", np.median)
    report.summarize("Least", np.min)


def truth(_: Tables) -> None:
    report = Report("Seed", {"Rules": ".0f", "True ones": ".0f", "Points lost": ".2f"})
    clean = survey(50_000, 99, noise=0)
    new = survey(50_000, 99)
    best = 100 * np.mean(clean.Y == new.Y)
    for seed in range(20):
        model = rs.RoughRulesLearner(general=True)(survey(800, seed))
        found = premises(model)
        report.add(
            str(seed), [len(found), len(SURVEY_RULES & set(found)), best - accuracy(model, new)]
        )
    report.summarize("Least", np.min)
    report.summarize("Most", np.max)


def dominance(_: Tables) -> None:
    works = {
        "Forest": lambda table, _: RandomForestClassifier(random_state=0).fit(table.X, table.Y),
        "Approximations": lambda table, order: rs.approximate(table, granulation=order),
        "At 0.05": lambda t, order: rs.approximate(t, granulation=replace(order, consistency=0.05)),
        "Reduct": lambda table, order: rs.RoughReducer(granulation=order).find(table),
        "Core": lambda table, order: rs.core_attributes(table, granulation=order),
        "General rules": lambda t, order: rs.RoughRulesLearner(general=True, order=order)(t),
    }
    report = Report("100,000 x 10, seconds", dict.fromkeys(works, ".1f"))
    table = applicants(100_000)
    works["General rules"](*applicants(100))
    report.add("Four grades", [clocked(work, *table)[1] for work in works.values()])


if __name__ == "__main__":
    parts = small, peers, larger, larger_peers, kinds, truth, dominance
    main(__doc__, {part.__name__: part for part in parts})
