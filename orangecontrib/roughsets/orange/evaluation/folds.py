"""The folds of an Orange Table, from the one splitter, and the work that is done in each."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy, deepcopy
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
from Orange.base import Learner, Model
from Orange.data import Domain, Table, Variable

from ...core.data.system import DecisionSystem
from ...core.evaluation.folds import cross_validation, spared
from ...core.evaluation.out_of_fold import OutOfFold, out_of_fold
from ...core.evaluation.scores import Outcome, Priced
from ...core.inference.evaluator import Evaluator, evaluator_of
from ...core.options import checks
from ...core.runtime.jobs import run_jobs
from ...core.runtime.progress import Progress, Watch, part
from ...preparation.guesses.groups import ungrouped_keys
from ...preparation.roles import roles_aside, select_with_roles, with_roles
from ...preparation.tables import attributes_named, quiet, require_table, several_of, system_of
from ...results.leaks import leak_question
from ...results.verdict import held_out_rows
from ...storage import recipe
from ..counts import one_row_a_case
from ..drift import drift_in
from ..fitting import fit
from ..leaks import leaks_in
from ..reducers.base import Reducer
from .flattery import REDUCED

Result = TypeVar("Result")
Names = tuple[str, ...]


class Folds:
    """The rows of a table that take part, and their splits.

    groups, time: by default the `reducer`'s, and then those in the table's recipe.
    reducer: what it may `never` keep is set aside too, so that no score rests on it.
    by_position: where all rows stand alone, make the folds of Orange's Test and Score.
    sparing: of a large table, run only as many folds as it takes to tell.

    `data` has those rows, with the roles in its recipe and among its metas. `row_ids` are their
    places in `one_row_a_case` of the given table.
    With several decisions, `system` serves only to split by.
    """

    def __init__(
        self,
        data: Table,
        *,
        n_folds: int = 5,
        groups: str | None = None,
        time: str | None = None,
        random_state: int | None = 0,
        reducer: Reducer[Any] | None = None,
        by_position: bool = False,
        sparing: bool = False,
    ) -> None:
        require_table(data)
        data = one_row_a_case(data)
        reducer = reducer or Reducer()
        carried = recipe.read(data)[0]
        groups = checks.name("groups", groups) or reducer.groups
        time = checks.name("time", time) or reducer.time
        self.groups = groups or carried.groups
        self.time = time or carried.time
        self.protected = carried.protected
        self.is_reduced = carried.reduced
        self.n_jobs = reducer.n_jobs
        self._keep = reducer.keep
        barred = tuple(dict.fromkeys((*carried.protected, *reducer.never, *reducer.set_aside)))
        roles = replace(carried, groups=self.groups, time=self.time, protected=barred)
        data = roles_aside(recipe.attach(data, roles))
        has_several = len(data.domain.class_vars) > 1
        system = several_of(data)[0] if has_several else system_of(data, numbers=True)
        self.system: DecisionSystem = with_roles(system, data, self.groups, self.time)
        self.row_ids = system.row_ids
        self.data = data if len(self.row_ids) == len(data) else data[self.row_ids]
        n_folds = checks.whole("folds", n_folds, 2)
        seed = checks.seed(random_state)
        splits = cross_validation(self.system, n_folds, seed, by_position=by_position)
        self.splits = spared(self.system, splits) if sparing else splits
        #: Which of the whole table's folds these are. Those of one decision may be fewer.
        self.numbers = list(range(len(self.splits)))

    def refuse_reduced(self) -> None:
        if self.is_reduced:
            raise ValueError(REDUCED)

    def by_decision(self) -> dict[str, "Folds"]:
        """Return the same folds for each decision alone, without the rows that lack it."""
        decisions = self.data.domain.class_vars
        if len(decisions) == 1:
            return {decisions[0].name: self}
        return {decision.name: self._for_decision(decision) for decision in decisions}

    def _for_decision(self, decision: Variable) -> "Folds":
        domain = self.data.domain
        data = self.data.transform(Domain(domain.attributes, decision, domain.metas))
        own = copy(self)
        own.system = with_roles(system_of(data, numbers=True), data)
        rows = own.system.row_ids
        own.data = data[rows]
        own.row_ids = self.row_ids[rows]
        splits = [
            (np.flatnonzero(np.isin(rows, train)), np.flatnonzero(np.isin(rows, test)))
            for train, test in self.splits
        ]
        own.numbers = [i for i, (train, test) in enumerate(splits) if len(train) and len(test)]
        if not own.numbers:
            raise ValueError(f"Too few rows have a '{decision.name}' to hold some out. Add rows.")
        own.splits = [splits[i] for i in own.numbers]
        return own

    def each(
        self,
        work: Callable[[Table, Table, Progress | None], Result],
        progress: Progress | None = None,
    ) -> list[Result]:
        """Return `work(training rows, held-out rows, progress)` for each fold."""
        return run_jobs(partial(_on_tables, work, self.data), self.splits, self.n_jobs, progress)

    def predictions(self, learner: Learner, progress: Progress | None = None) -> OutOfFold:
        """Return rows x the probabilities of all values of the decision, or rows x one number."""
        work = partial(_on_tables, partial(_probabilities, learner), self.data)
        return out_of_fold(self.splits, work, self.n_jobs, progress)

    def answers(
        self, learner: Learner, sets: Sequence[Sequence[Names]], progress: Progress | None = None
    ) -> list[np.ndarray]:
        """Given each fold's first, second... set of attributes, return what each set answers.

        That is rows x the answer, followed for classes by the probabilities of all values.
        """
        jobs = [
            (partial(_answers_by_sets, learner, own), self.data, train, test)
            for (train, test), own in zip(self.splits, sets, strict=True)
        ]
        by_fold = run_jobs(_on_tables, jobs, self.n_jobs, progress)
        return [np.vstack(by_set) for by_set in zip(*by_fold, strict=True)]

    def outcome(self, answers: np.ndarray) -> Outcome:
        """Return one of `answers` in the form that an evaluator reads."""
        class_ids = self.system.class_ids
        if not len(class_ids):
            return Outcome(answers[:, 0], answers[:, 1:])
        return Outcome(class_ids.searchsorted(answers[:, 0]), answers[:, 1 + class_ids])

    def evaluator(self, measure: Priced | None = None) -> Evaluator:
        return evaluator_of(self.system, self.splits, measure)

    def described(self, evaluator: Evaluator) -> str:
        held_out = held_out_rows(evaluator, self.groups, self.time)
        return " ".join([held_out, *drift_in(self.system, self.data)])

    def doubts(self, progress: Progress | None = None) -> Iterator[str]:
        """Yield sentences on how scores from these folds could still flatter."""
        leaks = leaks_in(self.data, progress=progress, keep=self._keep)
        if leaks:
            yield leak_question(leaks)
        if not self.groups:
            yield from ungrouped_keys(self.data, but=self.time)


def _on_tables(
    work: Callable[[Table, Table, Progress | None], Result],
    data: Table,
    train: np.ndarray,
    test: np.ndarray,
    progress: Progress | None,
) -> Result:
    with quiet():
        return work(data[train], data[test], progress)


def _probabilities(
    learner: Learner, known: Table, new: Table, progress: Progress | None
) -> np.ndarray:
    answers = _answers(learner, known, new, progress)
    return answers[:, 1:] if known.domain.has_discrete_class else answers


def _answers(learner: Learner, known: Table, new: Table, progress: Progress | None) -> np.ndarray:
    model = fit(deepcopy(learner), known, progress)
    if known.domain.has_discrete_class:
        return np.column_stack(model(new, Model.ValueProbs))
    return np.asarray(model(new))[:, None]


def _answers_by_sets(
    learner: Learner, sets: Sequence[Names], known: Table, new: Table, progress: Progress | None
) -> list[np.ndarray]:
    everything = tuple(variable.name for variable in known.domain.attributes)
    # Some learners mind the order, so all attributes are always given in the table's.
    sets = [tuple(v.name for v in attributes_named(known.domain, names)) for names in sets]
    sets = [names if len(names) < len(everything) else everything for names in sets]
    distinct = list(dict.fromkeys(sets))
    watch = Watch(progress)
    found: dict[Names, np.ndarray] = {}
    for names in distinct:
        watch(len(found) / len(distinct))
        own = select_with_roles(known, names)
        step = part(watch, len(found) / len(distinct), (len(found) + 1) / len(distinct))
        found[names] = _answers(learner, own, new.transform(own.domain), step)
    return [found[names] for names in sets]
