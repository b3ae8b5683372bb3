"""Checks on unseen rows whether a reduct holds."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np
from Orange.base import Learner, Model
from Orange.data import Domain, Table

from ...core.data.system import DecisionSystem
from ...core.evaluation.folds import cross_validation
from ...core.evaluation.scores import Outcome, Scores, judge_of, score_for
from ...core.evaluation.splits import Split
from ...core.options import checks
from ...core.results.doubts import giveaway_warnings
from ...core.results.verdict import verdict
from ...core.runtime.jobs import run_jobs
from ...core.runtime.progress import Progress, Watch, part
from ...preparation import hints
from ...preparation.columns import survey
from ...preparation.roles import with_roles
from ...preparation.tables import quiet, select, system_of, warn
from ...storage import recipe
from ...stored import stored
from ..fitting import default_learner, fit, require_learner
from ..reducers.exact import RoughReducer

#: The held-out curve has at most this many points, as each takes a fit in every fold.
CURVE_POINTS = 12

Names = tuple[str, ...]


class Reducer(Protocol):
    def find(self, data: Table, progress_callback: Progress | None = None) -> Any:
        """Return something that has the `names` of the attributes to keep."""


@stored("check")
@dataclass(frozen=True)
class Check:
    """Cross-validation with the reduction rerun inside each fold.

    verdict: one sentence. `holds` is True or False, or None if the rows are too few to tell.
    reduct, all_attributes: the learner's scores with each fold's reduct, and without reduction.
    guessing: the scores of always naming the largest class or the mean, and the cost of the best
        policy that treats all rows alike.
    score: the field of those scores that the verdict rests on.
    difference, interval: that score with the reduct less with all attributes, and its 95% interval.
    curve: scores by the number of leading attributes of each fold's reduct.
    stability: in how many of the `folds` each attribute was chosen, the most frequent first.
    held_out: which rows were held out, in words.
    warnings: sentences on how the scores could still flatter.
    """

    verdict: str
    reduct: Scores
    all_attributes: Scores
    guessing: Scores
    curve: dict[int, Scores] = field(repr=False)
    stability: dict[str, int] = field(repr=False)
    folds: int
    holds: bool | None = None
    score: str = "accuracy"
    difference: float | None = None
    interval: tuple[float, float] | None = None
    held_out: str = ""
    warnings: tuple[str, ...] = ()


def check_reduct(
    data: Table,
    reducer: Reducer | None = None,
    learner: Learner | None = None,
    *,
    folds: int = 10,
    groups: str | None = None,
    time: str | None = None,
    score: str | None = None,
    random_state: int | None = 0,
    progress_callback: Progress | None = None,
) -> Check:
    """Score a learner on rows that the reduction has not seen, nor any copy of them.

    learner: by default an entropy tree, or a small forest for a numeric decision.
    groups: a column, which may be a meta. Rows with one value of it are held out together.
    time: a column by which the later rows are held out. Both default to the reducer's, and then
        to those set in Decision Table.
    score: "auc", "balanced_accuracy", "accuracy", "cost", "r2" or "mean_error". By default, the
        one that suits the table.

    >>> from Orange.data import Table
    >>> check = check_reduct(Table("iris"))
    >>> check.holds, check.verdict.split(":")[0]
    (True, 'The reduct holds on unseen rows')
    """
    trial = Trial(data, reducer, learner, folds, groups, time, score, random_state)
    reducts = [tuple(found.names) for found in trial.reduce(part(progress_callback, 0, 0.5))]
    lengths = _lengths(max(map(len, reducts)))
    prefixes = [[names[:length] for length in lengths] for names in reducts]
    *curve, full = trial.predict(prefixes, part(progress_callback, 0.5, 1))
    warn(trial.doubts)
    by_length = dict(zip(lengths, map(trial.judge.scores, curve), strict=True))
    return replace(trial.check(reducts, curve[-1], full), curve=by_length)


class Trial:
    """The folds of a check. The arguments are those of `check_reduct`."""

    def __init__(
        self, data: Table, reducer: Reducer | None, learner: Learner | None, folds: int,
        groups: str | None = None, time: str | None = None, score: str | None = None,
        random_state: int | None = 0,
    ) -> None:  # fmt: skip
        self._reducer = reducer = RoughReducer() if reducer is None else reducer
        if isinstance(reducer, type | str) or not hasattr(reducer, "find"):
            raise ValueError(f"reducer is {reducer!r}. Give one such as RoughReducer().")
        system = system_of(data, numbers=True)
        self._learner = learner = default_learner(data.domain) if learner is None else learner
        require_learner("learner", learner)
        if reason := learner.incompatibility_reason(data.domain):
            raise ValueError(f"{learner.name} cannot learn this table. {reason} Give another.")
        carried = recipe.read(data)[0]
        groups = checks.name("groups", groups) or getattr(reducer, "groups", None) or carried.groups
        time = checks.name("time", time) or getattr(reducer, "time", None) or carried.time
        self._system = system = with_roles(system, data, groups, time)
        self._data, self._roles = (
            _rearranged(data, system),
            replace(carried, groups=groups, time=time),
        )
        measure, self._n_jobs = getattr(reducer, "measure", None), getattr(reducer, "n_jobs", None)
        self.score = score_for(system, measure, score)
        folds, seed = checks.whole("folds", folds, 2), checks.seed(random_state)
        self._splits = cross_validation(system, folds, seed)
        self.judge = judge_of(system, self._splits, measure)
        self.doubts = (
            *giveaway_warnings(system),
            *(() if groups else _unused_group(self._data, time)),
        )

    def reduce(self, progress: Progress | None) -> list[Any]:
        """Return what the reducer finds in each fold."""
        jobs = [
            (self._reducer, self._data, train, _inner(self._roles, self._system, train))
            for train, _ in self._splits
        ]
        return run_jobs(_reduce, jobs, self._n_jobs, progress)

    def predict(self, sets: Sequence[Sequence[Names]], progress: Progress | None) -> list[Outcome]:
        """Given each fold's first, second... set, return their outcomes, then all attributes'."""
        system = self._system
        jobs = [
            (self._learner, self._data, split, [*own, system.names], system.class_ids)
            for split, own in zip(self._splits, sets, strict=True)
        ]
        return [
            Outcome(*map(np.concatenate, zip(*by_fold, strict=True)))
            for by_fold in zip(*run_jobs(_predict, jobs, self._n_jobs, progress), strict=True)
        ]

    def check(self, reducts: Sequence[Names], outcome: Outcome, full: Outcome) -> Check:
        judge, roles, folds = self.judge, self._roles, len(self._splits)
        is_whole = min(map(len, reducts)) == len(self._system.names)
        found = verdict(judge, self.score, outcome, full, is_whole)
        return Check(
            verdict=found.sentence,
            reduct=judge.scores(outcome),
            all_attributes=judge.scores(full),
            guessing=judge.scores(judge.guessing),
            curve={},
            stability=dict(Counter(name for names in reducts for name in names).most_common()),
            folds=folds,
            holds=found.holds,
            score=self.score,
            difference=found.difference,
            interval=found.interval,
            held_out=_held_out(len(judge.rows), judge.n_units, folds, roles.groups, roles.time),
            warnings=self.doubts,
        )


def _rearranged(data: Table, system: DecisionSystem) -> Table:
    """Return the rows that take part, with the group and the time among the metas."""
    domain, names = data.domain, set(system.names)
    if aside := tuple(v for v in domain.attributes if v.name not in names):
        attributes = [domain[name] for name in system.names]
        data = data.transform(Domain(attributes, domain.class_vars, domain.metas + aside))
    return data if len(system.row_ids) == len(data) else data[system.row_ids]


def _lengths(longest: int) -> list[int]:
    if longest <= CURVE_POINTS:
        return list(range(1, longest + 1))
    return sorted({round(length) for length in np.geomspace(1, longest, CURVE_POINTS)})


def _inner(roles: recipe.Recipe, system: DecisionSystem, rows: np.ndarray) -> recipe.Recipe:
    """Return the roles for a reducer's own validation. Rows of one group or time have no such."""

    def varies(values: np.ndarray | None) -> bool:
        return values is not None and np.nanmin(values[rows]) < np.nanmax(values[rows])

    groups = roles.groups if varies(system.groups) else None
    return replace(roles, groups=groups, time=roles.time if varies(system.times) else None)


def _reduce(
    reducer: Reducer, data: Table, rows: np.ndarray, roles: recipe.Recipe, progress: Progress | None
) -> Any:
    with quiet():
        return reducer.find(recipe.attach(data[rows], roles), progress)


def _predict(
    learner: Learner,
    data: Table,
    split: Split,
    subsets: Sequence[tuple[str, ...]],
    class_ids: np.ndarray,
    progress: Progress | None,
) -> list[Outcome]:
    """Predict the held-out rows by each set of attributes. The last set is all of them."""
    # Some learners mind the order, so all attributes are always given in the table's.
    subsets = [names if len(names) < len(subsets[-1]) else subsets[-1] for names in subsets]
    learner, watch, found = deepcopy(learner), Watch(progress), dict[tuple[str, ...], Outcome]()
    for names in dict.fromkeys(subsets):
        watch(len(found) / len(subsets))
        train, test = map(select(data, names, metas=False).__getitem__, split)
        with quiet():
            model = fit(learner, train)
        if len(class_ids):
            classes, shares = model(test, Model.ValueProbs)
            found[names] = Outcome(class_ids.searchsorted(classes), shares[:, class_ids])
        else:
            found[names] = Outcome(model(test), np.empty((len(test), 0)))
    return [found[names] for names in subsets]


def _unused_group(data: Table, time: str | None) -> Iterator[str]:
    columns = survey(data.transform(Domain([], metas=data.domain.metas)))
    named = [column for column in columns if column.name != time]
    return (hint.text for hint in hints.group([], named))


def _held_out(n_rows: int, n_units: int, folds: int, groups: str | None, time: str | None) -> str:
    text = f"{n_rows:,} rows were held out in {folds} fold{'s' * (folds > 1)}"
    if time:
        text += f", each later by '{time}' than the rows that were learned from"
    if groups:
        return f"{text}, as {n_units:,} whole groups of '{groups}'."
    return text + f", each with its copies: {n_units:,} are distinct" * (n_units < n_rows) + "."
