"""The main reasons for each row's answer."""

import numpy as np
from Orange.base import Model
from Orange.data import ContinuousVariable, DiscreteVariable, StringVariable, Table, Variable

from ...core.options import checks
from ...core.runtime.progress import Progress
from ...preparation.tables import with_metas
from ...results.explanation import LOWERS, RAISES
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
    decision = cases.decision
    answer = ContinuousVariable("Answer")
    if decision.is_discrete:
        answer = DiscreteVariable("Answer", decision.values)
    return with_metas(rows, [(answer, answers.astype(float)), *cases.figures(cases.values), *metas])


def reason_metas(
    cases: ExplainedRows, answers: np.ndarray, *, top: int = 3, progress: Progress | None = None
) -> list[tuple[Variable, np.ndarray]]:
    """Return the columns of the reasons for a class in each row, or for its predicted number."""
    columns, is_above = cases.main_columns(
        cases.values, answers, checks.whole("top", top, 1), progress
    )
    phrases = cases.phrases(cases.values, columns)
    if not cases.decision.is_discrete:
        phrases += np.where(columns < 0, "", np.where(is_above, RAISES, LOWERS)).astype(object)
    metas = _metas("Reason", phrases)
    codes = {name: code for name, (code, _) in cases.reason_codes.items() if code}
    if codes:
        by_column = np.array([*(codes.get(name, name) for name in cases.names), ""], object)
        metas += _metas("Reason code", by_column[columns])
    return metas


def _metas(title: str, texts: np.ndarray) -> list[tuple[Variable, np.ndarray]]:
    return [(StringVariable(f"{title} {i}"), own) for i, own in enumerate(texts.T, 1)]
