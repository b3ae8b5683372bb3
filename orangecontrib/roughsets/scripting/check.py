"""Checks on unseen rows whether a reduct holds."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from Orange.base import Learner, Model
from Orange.data import Table
from sklearn.model_selection import StratifiedKFold

from ..core import checks
from ..core.progress import Progress, part
from ..core.report.verdict import verdict
from ..core.validation.scores import Judge, Outcome, Scores
from .reducer import RoughReducer, find_quietly, fit, require_learner, settings_of
from .tables import labelled, select, system_of
from .tree import entropy_tree

#: The held-out curve has at most this many points, as each takes a fit in every fold.
CURVE_POINTS = 12


@dataclass(frozen=True)
class Check:
    """Cross-validation with the reduction rerun inside each fold.

    reduct, all_attributes: the learner's scores with each fold's reduct, and without reduction.
    guessing: the scores of always naming the largest class, and the cost of the best policy that
        treats all rows alike.
    curve: scores by the number of leading attributes of each fold's reduct.
    stability: in how many of the `folds` each attribute was chosen, the most frequent first.
    """

    verdict: str
    reduct: Scores
    all_attributes: Scores
    guessing: Scores
    curve: dict[int, Scores] = field(repr=False)
    stability: dict[str, int] = field(repr=False)
    folds: int


def check_reduct(
    data: Table,
    reducer: RoughReducer | None = None,
    learner: Learner | None = None,
    *,
    folds: int = 10,
    random_state: int | None = 0,
    progress_callback: Progress | None = None,
) -> Check:
    """Score a learner (default: an entropy tree) on rows that the reduction has not seen.

    >>> from Orange.data import Table
    >>> check_reduct(Table("iris")).verdict.split(":")[0]
    'The reduct holds on unseen rows'
    """
    learner = entropy_tree() if learner is None else learner
    require_learner("learner", learner)
    data, measure = labelled(data), settings_of(reducer).measure
    system = system_of(data)
    splits = _splits(system.labels, checks.whole("folds", folds, 2), checks.seed(random_state))
    step = 0.5 / len(splits)
    reducts = [
        find_quietly(reducer, data[train], part(progress_callback, i * step, (i + 1) * step)).names
        for i, (train, _) in enumerate(splits)
    ]
    longest = max(map(len, reducts))
    lengths = np.arange(1, longest + 1)
    if longest > CURVE_POINTS:
        lengths = np.unique(np.geomspace(1, longest, CURVE_POINTS).round().astype(int))

    predictions = []  # folds x (lengths, then all attributes)
    for i, ((train, test), names) in enumerate(zip(splits, reducts, strict=True)):
        prefixes = (names[:length] for length in lengths)
        # Some learners mind the order, so all attributes are always given in the table's.
        wanted = [p if len(p) < len(system.names) else system.names for p in prefixes]
        wanted.append(system.names)
        fitted: dict[tuple[str, ...], tuple[np.ndarray, np.ndarray]] = {}
        for subset in dict.fromkeys(wanted):
            if progress_callback:
                progress_callback(0.5 + (i + len(fitted) / len(wanted)) * step)
            table = select(data, subset, metas=False)
            fitted[subset] = fit(learner, table[train])(table[test], Model.ValueProbs)
        predictions.append([fitted[subset] for subset in wanted])

    judge = Judge(system, np.concatenate([test for _, test in splits]), measure)
    outcomes: list[Outcome] = []
    for by_fold in zip(*predictions, strict=True):
        classes, probabilities = map(np.concatenate, zip(*by_fold, strict=True))
        labels = system.class_ids.searchsorted(classes)
        outcomes.append(judge.outcome(labels, probabilities[:, system.class_ids]))
    *curve, full = outcomes
    return Check(
        verdict=verdict(judge, curve[-1], full),
        reduct=judge.scores(curve[-1]),
        all_attributes=judge.scores(full),
        guessing=judge.scores(judge.guessing),
        curve=dict(zip(lengths.tolist(), map(judge.scores, curve), strict=True)),
        stability=dict(Counter(name for names in reducts for name in names).most_common()),
        folds=len(splits),
    )


def _splits(
    labels: np.ndarray, folds: int, seed: int | None
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return stratified training and test rows. The only row of a class is never held out."""
    counts = np.bincount(labels)
    if (counts > 1).sum() < 2:
        raise ValueError("Too few rows to hold some out: two classes need at least two rows each.")
    testable = np.flatnonzero(counts[labels] > 1)
    splitter = StratifiedKFold(min(folds, counts.max()), shuffle=True, random_state=seed)
    tests = [testable[test] for _, test in splitter.split(testable, labels[testable])]
    return [(np.delete(np.arange(len(labels)), test), test) for test in tests]
