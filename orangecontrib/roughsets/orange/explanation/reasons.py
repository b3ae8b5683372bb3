"""The main reasons for each row's answer."""

import numpy as np
from Orange.base import Model
from Orange.data import ContinuousVariable, DiscreteVariable, StringVariable, Table, Variable

from ...core.explanation.contributions import main_columns
from ...core.options import checks
from ...core.runtime.progress import Progress
from ...preparation.tables import with_metas
from .cases import ExplainedRows


def explain(
    rows: Table,
    model: Model,
    *,
    reference: Table | None = None,
    target: str | None = None,
    top: int = 3,
    progress_callback: Progress | None = None,
) -> Table:
    """Return the rows with the metas "Answer", "Reason 1", "Reason 2" and so on.

    The reasons are the cells that move the prediction most toward the row's answer. They are the
    model's view, not causes. A reason is empty where no further cell speaks for the answer.
    A scorecard adds its total and its probability, and "Reason code 1" and so on if it has codes.

    reference: the rows that say what is usual. By default the model's training rows.
    target: a class toward which all rows are explained, in place of their own answers.

    >>> from Orange.classification import TreeLearner
    >>> from Orange.data import Table
    >>> iris = Table("iris")
    >>> str(explain(iris[:1], TreeLearner()(iris))[0]["Reason 1"])
    'petal length is low (1.4)'
    """
    cases = ExplainedRows(rows, model, reference)
    answers = cases.predict(cases.values)[0]
    toward = answers if target is None else np.full(len(rows), cases.class_index(target))
    metas = reason_metas(cases, toward, top=top, progress=progress_callback)
    answer = _answer_variable(cases.decision), answers.astype(float)
    return with_metas(rows, [answer, *cases.figures(cases.values), *metas])


def reason_metas(
    cases: ExplainedRows, answers: np.ndarray, *, top: int = 3, progress: Progress | None = None
) -> list[tuple[Variable, np.ndarray]]:
    """Return the columns of the reasons for a class in each row, or for its predicted number."""
    top = checks.whole("top", top, 1)
    endings: np.ndarray | str = ""
    if cases.decision.is_discrete:
        contributions = cases.contributions(cases.values, answers, progress)
    else:  # a number is explained toward the side on which it departs from the usual
        contributions = cases.contributions(cases.values, np.zeros(len(answers), int), progress)
        is_above = contributions.sum(axis=1, keepdims=True) >= 0
        contributions = np.where(is_above, contributions, -contributions)
        endings = np.where(is_above, ", which raises it", ", which lowers it").astype(object)
    columns = main_columns(contributions, top, cases.has_points)
    metas = _metas("Reason", np.where(columns >= 0, _phrases(cases, columns) + endings, ""))
    codes = {name: code for name, (code, _) in cases.reason_codes.items() if code}
    if codes:
        by_column = np.array([*(codes.get(name, name) for name in cases.names), ""], object)
        metas += _metas("Reason code", by_column[columns])
    return metas


def _phrases(cases: ExplainedRows, columns: np.ndarray) -> np.ndarray:
    phrases = np.full(columns.shape, "", object)
    for i in range(len(cases.names)):
        rows, places = np.nonzero(columns == i)
        phrases[rows, places] = cases.phrases(i, cases.values[rows, i])
    return phrases


def _metas(title: str, texts: np.ndarray) -> list[tuple[Variable, np.ndarray]]:
    return [(StringVariable(f"{title} {i}"), own) for i, own in enumerate(texts.T, 1)]


def _answer_variable(decision: Variable) -> Variable:
    if decision.is_discrete:
        return DiscreteVariable("Answer", decision.values)
    return ContinuousVariable("Answer")
