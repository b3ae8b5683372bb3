"""What Case History shows and sends when a model is connected: the cases that it can decide."""

import numpy as np
from Orange.base import Model
from Orange.data import Table

from ...core.runtime.progress import Progress
from ...preparation.history.answering import ANY_ROW, ENDING, Answer, question_in
from ...preparation.history.later import origins_like, to_decide
from ...preparation.history.question import Question
from ...results import history as say
from .chance import periods_of, with_chances


def question_of_model(model: Model) -> str:
    return ANY_ROW if periods_of(model) is None else ENDING


def apply_model(
    answer: Answer, log: Table, cases: Table | None, model: Model, progress: Progress | None
) -> None:
    settled = answer.settled
    periods = periods_of(model)
    if periods is not None:
        answer.unit = say.unit_in(periods.duration.name)
        settled["horizon"] = settled["horizon"] or periods.length
        answer.today, answer.doubts = with_chances(log, model, settled["horizon"])
        chance = answer.today.domain.metas[-1]
        answer.headline = say.chances_given(chance.name, answer.today.get_column(chance))
        return
    as_of = question_in({**settled, "cases_when": ""}).as_of
    today, answer.doubts = to_decide(log, Question(as_of=as_of), cases, model, progress)
    form, origins = origins_like(model, log.name, log)
    is_dated = cases is None and form.when is not None
    dates = (
        form.words.dates(np.unique(today.get_column(today.domain.metas[-1]))) if is_dated else ""
    )
    answer.today = today
    answer.headline = say.ready_to_decide(len(today), len(origins), dates)
