"""Tests any learners on the same held-out rows, from the one splitter."""

import time as clock
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from Orange.base import Learner
from Orange.data import Table
from Orange.data.util import get_unique_names_duplicates
from Orange.evaluation import Results

from ...core.evaluation.out_of_fold import HeldOut
from ...core.evaluation.scores import Outcome
from ...core.runtime.progress import Progress, Watch
from ...preparation.tables import decision_of, warn
from ...results.standings import Standings, standings
from ..counts import one_row_a_case
from ..fitting import require_able, require_learner
from .folds import Folds

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Comparison:
    results: Results
    standings: Standings
    best: Outcome  #: what the first of the standings said
    held_out: str  #: which rows were held out, in words
    warnings: tuple[str, ...]


class _Attempt(NamedTuple):
    answers: np.ndarray | None
    error: Exception | None
    seconds: float


def evaluate(
    data: Table,
    learners: Learner | Sequence[Learner],
    groups: str | None = None,
    time: str | None = None,
    *,
    folds: int = FOLDS,
    random_state: int | None = 0,
    progress_callback: Progress | None = None,
) -> Results:
    """Test learners on rows like new ones, and return Orange's `Results`.

    groups: a column, which may be a meta. Rows with one value of it are held out together.
    time: a column by which the later rows are held out. Both default to Decision Table's.

    A learner that fails is named in a warning and in `failed`, unless all do: that is an error.

    >>> from Orange.classification import NaiveBayesLearner
    >>> from Orange.data import Table
    >>> from Orange.evaluation import AUC
    >>> print(AUC(evaluate(Table("heart_disease"), [NaiveBayesLearner()])).round(1))
    [0.9]
    """
    held = Folds(data, n_folds=folds, groups=groups, time=time, random_state=random_state)
    is_several = isinstance(learners, Iterable) and not isinstance(learners, str)
    given = list(learners) if is_several else [learners]
    comparison = compare(data, held, given, progress_callback)
    warn(comparison.warnings)
    return comparison.results


def compare(
    data: Table, folds: Folds, learners: Sequence[Learner], progress: Progress | None = None
) -> Comparison:
    """Test the learners in the folds of this table."""
    data = one_row_a_case(data)
    decision_of(data.domain, numbers=True)
    folds.refuse_reduced()
    if not learners:
        raise ValueError("There is no learner to test. Give one, such as ReducedLearner().")
    for learner in learners:
        require_learner("learners", learner)
    evaluator = folds.evaluator()
    watch = Watch(progress)
    attempts = [
        _attempt(folds, learner, watch, i / len(learners), (i + 1) / len(learners))
        for i, learner in enumerate(learners)
    ]
    errors = [attempt.error for attempt in attempts if attempt.error]
    if len(errors) == len(learners):
        raise errors[0]
    outcomes = {}
    failures = []
    for name, attempt in zip(_names(learners), attempts, strict=True):
        if attempt.answers is None:
            failures.append(f"{name} failed: {attempt.error}")
        else:
            outcomes[name] = folds.outcome(attempt.answers)
    ranked = standings(evaluator, list(outcomes.items()))
    return Comparison(
        _results(data, folds, learners, attempts),
        ranked,
        outcomes[ranked.learners[0].name],
        folds.described(evaluator),
        (*failures, *folds.doubts(watch)),
    )


def predictions_table(results: Results) -> Table:
    """Return the held-out rows, with what each learner that did not fail said of them."""
    worked = [i for i, error in enumerate(results.failed) if not error]
    names = _names(results.learners)
    shown = copy(results)
    shown.predicted = results.predicted[worked]
    if results.probabilities is not None:
        shown.probabilities = results.probabilities[worked]
    return shown.get_augmented_data([names[i] for i in worked])


def _names(learners: Sequence[Learner]) -> list[str]:
    return list(get_unique_names_duplicates([learner.name for learner in learners]))


def _attempt(folds: Folds, learner: Learner, watch: Watch, start: float, end: float) -> _Attempt:
    began = clock.perf_counter()
    interruptions = []

    def progress(done: float) -> None:
        try:
            watch(start + (end - start) * done)
        except Exception as error:
            interruptions.append(error)
            raise

    try:
        require_able(learner, folds.data.domain)
        (answers,) = folds.answers(learner, [[folds.system.names]] * len(folds.splits), progress)
    except Exception as error:  # a connected learner can raise anything
        if interruptions:  # the caller cancels by raising, and that is no failure of the learner
            raise interruptions[0] from None
        return _Attempt(None, error, 0.0)
    return _Attempt(answers, None, clock.perf_counter() - began)


def _results(
    data: Table, folds: Folds, learners: Sequence[Learner], attempts: Sequence[_Attempt]
) -> Results:
    held_out = HeldOut(folds.splits)
    actual = folds.data.get_column(data.domain.class_var)[held_out.rows]
    shape = next(attempt.answers.shape for attempt in attempts if attempt.answers is not None)
    answers = np.array([np.zeros(shape) if a.answers is None else a.answers for a in attempts])
    by_class = data.domain.has_discrete_class
    answers[[attempt.answers is None for attempt in attempts]] = np.nan
    return Results(
        data,
        learners=list(learners),
        row_indices=folds.row_ids[held_out.rows],
        folds=_slices(held_out, actual),
        score_by_folds=True,
        actual=actual,
        predicted=answers[:, :, 0],
        probabilities=answers[:, :, 1:] if by_class else None,
        failed=[attempt.error or False for attempt in attempts],
        train_time=np.array([attempt.seconds for attempt in attempts]),
        test_time=np.zeros(len(attempts)),
    )


def _slices(held_out: HeldOut, actual: np.ndarray) -> list[slice]:
    """Return the folds. Orange cannot score one with a single decision, so it joins a neighbor."""
    ends = [0]
    for end in np.cumsum(np.bincount(held_out.folds)).tolist():
        if np.ptp(actual[ends[-1] : end]):
            ends.append(end)
    ends[-1] = len(actual)
    return [slice(start, end) for start, end in pairwise(ends)]
