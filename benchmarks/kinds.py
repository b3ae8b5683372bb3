"""Both errors of each safeguard, on every kind of table crossed with every kind of decision.

Noise must not pass, and a plain signal must be found. The tables are those of tests/kinds.py and
tests/planted.py, so this benchmark needs no data.
"""

import argparse
import warnings
from collections.abc import Callable, Sequence

import numpy as np
from Orange.data import Table
from Orange.modelling import TreeLearner

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.core.evaluation.scores import scores_for
from orangecontrib.roughsets.orange.evaluation.folds import Folds
from tests import kinds, planted

from .common import Report, record

#: Learners are fitted on a few of the training rows, and scored on many more.
TRAINING_ROWS = 600
ALL_ROWS = 4_000


def prediction_passes(table: Table, signal: bool) -> bool:
    found = rs.PredictiveReducer().find(table)
    # A tariff's other columns together name it as well as its number does.
    has_column = "x0" in found.names or len(np.unique(table.X, axis=0)) <= 20
    return bool(found.predicts) and (has_column or not signal)


def check_passes(table: Table, _signal: bool) -> bool:
    try:
        return bool(rs.check_reduct(table).predicts)
    except ValueError:  # all rows of the rare class lie in one group, or before all others
        return False


def errors(passes: Callable[[Table, bool], bool], names: Sequence[str], runs: range) -> None:
    """Count, per cell, the runs in which noise passes and those in which a signal is denied."""
    titles = [f"{decision}: {what}" for what in ("noise", "denied") for decision in kinds.DECISIONS]
    report = Report("Table", {"Runs": "g"} | dict.fromkeys(titles, "g"))
    for kind in names:
        wrong = [
            sum(
                passes(kinds.table(kind, decision, signal=signal, seed=seed), signal) != signal
                for seed in runs
            )
            for signal in (False, True)
            for decision in kinds.DECISIONS
        ]
        report.add(kind, [len(runs), *wrong])
    report.summarize("All", np.sum)


def leads_over_tree(table: Table) -> list[float]:
    """Return the points by which the ensemble and the rules beat a tree on held-out rows."""
    folds = Folds(table, n_folds=2)
    train, test = folds.splits[0]
    train = np.sort(np.random.default_rng(0).permutation(train)[:TRAINING_ROWS])
    folds.splits = [(train, test)]
    evaluator = folds.evaluator()
    score = scores_for(folds.system)[0]
    points = []
    for learner in TreeLearner(binarize=True), rs.ReductEnsembleLearner(), rs.RoughRulesLearner():
        if learner.incompatibility_reason(table.domain):
            points.append(np.nan)
            continue
        (answers,) = folds.answers(learner, [[folds.system.names]])
        points.append(100 * evaluator.read(folds.outcome(answers))[score].value)
    return [ours - points[0] for ours in points[1:]]


def learners(names: Sequence[str], runs: range) -> None:
    titles = [f"{d}: {name}" for d in kinds.DECISIONS for name in ("ensemble", "rules")]
    report = Report("Table", dict.fromkeys(titles[:-1], "+.1f"))
    for kind in names:
        leads = [
            [leads_over_tree(kinds.table(kind, d, signal=True, seed=s, n=ALL_ROWS)) for s in runs]
            for d in kinds.DECISIONS
        ]
        report.add(kind, np.mean(leads, axis=1).ravel()[:-1].tolist())  # rules take no number
    report.summarize()
    report.summarize("Median", np.median)
    report.summarize("Least", np.min)


def audits(_names: Sequence[str], runs: range) -> None:
    """Count the runs in which what was planted is named, and those with any false alarm."""
    plants = {
        "nothing": {},
        "change": {"changed": ("debt",)},
        "shift": {"shifted": ("tenure",)},
        "proxy": {"proxies": ("height",)},
        "leak": {"leaks": ("calls",)},
    }
    report = Report("Planted", dict.fromkeys(("Runs", "Named", "Other alarms"), "g"))
    for numeric in False, True:
        for plant, expected in plants.items():
            named = 0
            alarmed = 0
            for seed in runs:
                table = planted.loans(seed, numeric=numeric, **({plant: True} if expected else {}))
                found = rs.audit(table, time="day", protected=["sex"])
                said = {key: getattr(found, key) for key in ("changed", "shifted", "leaks")}
                said["proxies"] = found.proxies["sex"]
                named += any(names[0] in said[key] for key, names in expected.items())
                alarmed += any(set(said[key]) - set(expected.get(key, ())) for key in said)
            report.add(f"{plant}, {'number' if numeric else 'class'}", [len(runs), named, alarmed])


PARTS: dict[str, Callable[[Sequence[str], range], None]] = {
    "prediction": lambda names, runs: errors(prediction_passes, names, runs),
    "check": lambda names, runs: errors(check_passes, names, runs),
    "learners": learners,
    "audit": audits,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--kinds", nargs="+", choices=kinds.KINDS, default=list(kinds.KINDS))
    parser.add_argument("--runs", type=int, default=20, help="per cell")
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--record", action="store_true", help="write to docs/figures")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    runs = range(options.first_seed, options.first_seed + options.runs)
    for part in options.parts:
        print(f"\n## {part}", flush=True)
        Report.figures.clear()
        PARTS[part](options.kinds, runs)
        if options.record:
            record("kinds", part, Report.figures)


if __name__ == "__main__":
    main()
