"""Tests scorecards of several sizes on held-out rows."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from Orange.base import Model
from Orange.data import Table

from ...core.evaluation.scores import LOSSES, scores_for
from ...core.runtime.progress import Progress, part
from ...results.brevity import Brevity
from ...results.verdict import beats_guessing
from ..evaluation.folds import Folds
from .learner import ScorecardLearner


def price_of_brevity(
    learner: ScorecardLearner, data: Table, sizes: Sequence[int], progress: Progress | None = None
) -> Brevity:
    """Score each number of lines, and the most accurate card. Each fold chooses its own columns."""
    folds = Folds(data, reducer=learner.reducer, sparing=True)
    folds.refuse_reduced()
    all_sizes = [*sizes, None]
    by_fold = folds.each(partial(_answers, learner, all_sizes), progress)
    outcomes = {
        size: folds.outcome(np.vstack(answers))
        for size, answers in zip(all_sizes, zip(*by_fold, strict=True), strict=True)
    }
    judge = folds.judge()
    score = scores_for(folds.system)[0]
    leads = {size: judge.difference(outcomes[None], o, score) for size, o in outcomes.items()}
    sign = -1 if score in LOSSES else 1
    return Brevity(
        score=score,
        scores={size: judge.read(o)[score].value for size, o in outcomes.items()},
        guessing=judge.read(judge.guessing)[score].value,
        beats_guessing={size: beats_guessing(judge, score, o) for size, o in outcomes.items()},
        is_behind={size: sign * lead > margin for size, (lead, margin) in leads.items()},
        doubts=tuple(folds.doubts(part(progress, 1, 1))),
    )


def _answers(
    learner: ScorecardLearner,
    sizes: Sequence[int | None],
    known: Table,
    new: Table,
    progress: Progress | None,
) -> list[np.ndarray]:
    models = learner.models(known, sizes, progress)
    if known.domain.has_discrete_class:
        return [np.column_stack(model(new, Model.ValueProbs)) for model in models]
    return [model(new)[:, None] for model in models]
