"""Checks on unseen rows whether a reduct holds."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

import numpy as np
from Orange.base import Learner
from Orange.data import Table

from ...core.evaluation.scores import score_for, scores_for
from ...core.runtime.progress import Progress, part
from ...preparation.tables import decision_of, require_table, warn
from ...results.verdict import Check, joined, verdict
from ..fitting import learner_for, require_able, require_learner
from ..reducers.base import Reducer, find_quietly
from ..reducers.predictive import PredictiveReducer
from .folds import Folds, Names

#: The held-out curve has few points, as each takes a fit in every fold.
CURVE_POINTS = 12
#: Prediction has a held-out curve of its own.
PREDICTION_CURVE_POINTS = 2
FOLDS = 10
#: Each search for prediction has folds of its own.
PREDICTION_FOLDS = 5


class Finder(Protocol):
    def find(self, data: Table, progress_callback: Progress | None = None) -> Any:
        """Return something that has the `names` of the attributes to keep."""


@dataclass(frozen=True)
class _Found:
    names: tuple[str, ...]
    warnings: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()


class _Adapter(Reducer[_Found]):
    """Any `Finder` as a reducer."""

    def __init__(self, finder: Finder) -> None:
        if isinstance(finder, type | str) or not hasattr(finder, "find"):
            raise ValueError(f"reducer is {finder!r}. Give one such as PredictiveReducer().")
        self._finder = finder

    def _search(self, data: Table, progress: Progress | None) -> _Found:
        return _Found(tuple(self._finder.find(data, progress).names))

    def _takes_numbers(self) -> bool:
        return True


def check_reduct(
    data: Table,
    reducer: Finder | None = None,
    learner: Learner | None = None,
    *,
    folds: int | None = None,
    groups: str | None = None,
    time: str | None = None,
    score: str | None = None,
    random_state: int | None = 0,
    progress_callback: Progress | None = None,
) -> Check:
    """Score a learner on rows that the reduction has not seen, nor any copy of them.

    reducer: by default `PredictiveReducer()`.
    learner: by default "points and trees". For an exact reducer it is an entropy tree, or a small
        forest for a numeric decision.
    folds: by default 5, and 10 for an exact reducer.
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
    reducer = PredictiveReducer() if reducer is None else reducer
    require_table(data)
    if not isinstance(reducer, Reducer):
        reducer = _Adapter(reducer)
    elif reducer.is_exact:
        decision_of(data.domain, reducer._takes_numbers())
    if folds is None:
        folds = FOLDS if reducer.is_exact else PREDICTION_FOLDS
    held = Folds(
        data,
        n_folds=folds,
        groups=groups,
        time=time,
        random_state=random_state,
        reducer=reducer,
        by_position=reducer.is_exact,
        sparing=True,
    )
    learner = _checked_learner(held, reducer, learner, score)
    reducts = [tuple(found.names) for found in _reduce(held, reducer, progress_callback)]
    most_points = CURVE_POINTS if reducer.is_exact else PREDICTION_CURVE_POINTS
    lengths = _lengths(max(map(len, reducts)), most_points)
    prefixes = [[names[:length] for length in lengths] for names in reducts]
    curve = _checks(held, reducer, learner, prefixes, score, part(progress_callback, 0.5, 1))
    warn(curve[-1].warnings)
    return _with_curve(dict(zip(lengths, curve, strict=True)))


def _with_curve(by_length: dict[int, Check]) -> Check:
    """Return the check of the whole reducts, with the scores of their beginnings."""
    whole = by_length[max(by_length)]
    if not whole.decisions:
        return replace(whole, curve={length: check.reduct for length, check in by_length.items()})
    by_decision = {}
    for name in whole.decisions:
        own = {length: check.decisions[name] for length, check in by_length.items()}
        by_decision[name] = _with_curve(own)
    return joined(by_decision)


def checks_of(
    folds: Folds,
    reducer: Reducer[Any],
    learner: Learner | None,
    sets_of: Callable[[Any], Sequence[Names]],
    score: str | None = None,
    progress: Progress | None = None,
) -> list[Check]:
    """Check the first, second... of the sets that `sets_of` takes from each fold's result."""
    learner = _checked_learner(folds, reducer, learner, score)
    sets = [sets_of(found) for found in _reduce(folds, reducer, progress)]
    return _checks(folds, reducer, learner, sets, score, part(progress, 0.5, 1))


def _checked_learner(
    folds: Folds, reducer: Reducer[Any], learner: Learner | None, score: str | None
) -> Learner:
    """Refuse what cannot be checked, before the first search."""
    folds.refuse_reduced()
    learner = learner_for(reducer) if learner is None else learner
    require_learner("learner", learner)
    by_decision = folds.by_decision()
    for own in by_decision.values():
        require_able(learner, own.data.domain)
    measure = reducer.measure
    if not any(score in scores_for(own.system, measure) for own in by_decision.values()):
        score_for(folds.system, measure, score)  # refuses one that is named
    return learner


def _reduce(folds: Folds, reducer: Reducer[Any], progress: Progress | None) -> list[Any]:
    return folds.each(partial(_find, reducer.without_roles()), part(progress, 0, 0.5))


def _find(reducer: Reducer[Any], known: Table, _new: Table, progress: Progress | None) -> Any:
    return find_quietly(reducer, known, progress)


def _checks(
    folds: Folds,
    reducer: Reducer[Any],
    learner: Learner,
    sets: Sequence[Sequence[Names]],
    score: str | None,
    progress: Progress | None,
) -> list[Check]:
    """Return a check for each place in the folds' lists of sets."""
    by_decision = folds.by_decision()
    found = {}
    for i, (name, own) in enumerate(by_decision.items()):
        step = part(progress, i / len(by_decision), (i + 1) / len(by_decision))
        own_sets = [sets[number] for number in own.numbers]
        found[name] = _checks_of_one_decision(own, reducer, learner, own_sets, score, step)
    return [
        joined(dict(zip(found, at_place, strict=True)))
        for at_place in zip(*found.values(), strict=True)
    ]


def _checks_of_one_decision(
    folds: Folds,
    reducer: Reducer[Any],
    learner: Learner,
    sets: Sequence[Sequence[Names]],
    score: str | None,
    progress: Progress | None,
) -> list[Check]:
    measure = reducer.measure
    evaluator = folds.evaluator(measure)
    suited = scores_for(folds.system, measure)
    score = score if score and score in suited else suited[0]
    everything = folds.system.names
    answers = folds.answers(learner, [[*own, everything] for own in sets], progress)
    *outcomes, full = map(folds.outcome, answers)
    doubts = tuple(folds.doubts(part(progress, 1, 1)))
    found = []
    for reducts, outcome in zip(zip(*sets, strict=True), outcomes, strict=True):
        is_whole = min(map(len, reducts)) == len(everything)
        judged = verdict(evaluator, score, outcome, full, is_whole)
        chosen = Counter(name for names in reducts for name in names)
        check = Check(
            verdict=judged.sentence,
            reduct=evaluator.scores(outcome),
            all_attributes=evaluator.scores(full),
            guessing=evaluator.scores(evaluator.guessing),
            curve={},
            stability=dict(chosen.most_common()),
            folds=len(folds.splits),
            holds=judged.holds,
            score=score,
            difference=judged.difference,
            interval=judged.interval,
            held_out=folds.described(evaluator),
            warnings=doubts,
            predicts=judged.predicts,
        )
        found.append(check)
    return found


def _lengths(longest: int, most: int) -> list[int]:
    if longest <= most:
        return list(range(1, longest + 1))
    return sorted({round(length) for length in np.geomspace(1, longest, most)})
