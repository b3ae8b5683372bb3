"""What a view shows of a list of rows, and of the one that is selected."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ...core.explanation.reference import differs
from ...core.scorecard.card import N_REASONS
from ...results import explanation as words
from .cases import ExplainedRows, NoReferenceError
from .changes import Proposer
from .limits import Limits
from .phrases import answer_text

#: A list has this many rows at most.
LISTED = 100_000


@dataclass(frozen=True, eq=False)
class RowList:
    cases: ExplainedRows
    header: list[str]
    lines: list[list[object]]
    note: str
    usual: float  #: for a numeric decision, the median prediction
    proposer: Proposer | None  #: None for a saved model that knows no realistic values


@dataclass(frozen=True, eq=False)
class RowAccount:
    answer: str  #: a sentence
    reasons: str
    unit: str  #: what the contributions measure
    contributions: np.ndarray
    amounts: list[str]  #: the contributions as text
    advice: str
    proposed: np.ndarray | None  #: the row with the proposed change


def row_list(cases: ExplainedRows) -> RowList:
    """List each row's number, its name if it has one, and its answer."""
    answers, outputs = cases.predict(cases.values[:LISTED])
    columns: dict[str, list[object]] = {"Row": list(range(1, len(answers) + 1))}
    names = [variable for variable in cases.rows.domain.metas if variable.is_string]
    if names:
        columns["Name"] = list(cases.rows.get_column(names[0])[:LISTED])
    if cases.decision.is_discrete:
        columns["Answer"] = [cases.decision.values[answer] for answer in answers]
        sureness = outputs[np.arange(len(answers)), answers]
        # Rounding must not make a prediction read like a fact.
        columns["Chance, %"] = np.round(100 * sureness).clip(max=99).astype(int).tolist()
    else:
        columns["Answer"] = answers.tolist()
    for variable, totals in cases.figures(cases.values[:LISTED])[:1]:
        columns[variable.name] = totals.astype(int).tolist()
    note = words.listed_rows(len(answers), len(cases.rows))
    lines = [list(line) for line in zip(*columns.values(), strict=True)]
    try:
        proposer = Proposer(cases)
    except NoReferenceError:
        proposer = None
    return RowList(cases, list(columns), lines, note, float(np.median(answers)), proposer)


def account_of(
    listed: RowList,
    row: int,
    values: np.ndarray,
    target: str | float | None,
    fixed: Collection[str],
    limits: Limits,
) -> RowAccount:
    """Explain a row whose cells the user may have changed to `values`.

    Contributions point toward the unchanged row's answer, so that they do not flip with a change.
    """
    cases = listed.cases
    decision = cases.decision
    answers, outputs = cases.predict(np.vstack([cases.values[row], values]))
    is_changed = bool(differs(cases.values[row], values).any())
    chance = outputs[1, answers[1]] if decision.is_discrete else None
    now = answer_text(decision, answers[1])
    answer = words.prediction(row, is_changed, decision.name, now, chance)

    columns = cases.main_columns(values[None], answers[1:], N_REASONS)[0]
    reasons = words.main_reasons(cases.phrases(values[None], columns)[0])
    contributions = cases.contributions(values[None], answers[:1])[0]
    toward = decision.values[answers[0]] if decision.is_discrete else None
    unit, amounts = words.contribution_texts(
        contributions, decision.name, toward, in_points=bool(cases.scorecard)
    )
    advice, proposed = _advice(listed, row, values, target, fixed, limits)
    return RowAccount(answer, reasons, unit, contributions, amounts, advice, proposed)


def _advice(
    listed: RowList,
    row: int,
    values: np.ndarray,
    target: str | float | None,
    fixed: Collection[str],
    limits: Limits,
) -> tuple[str, np.ndarray | None]:
    cases, proposer = listed.cases, listed.proposer
    if proposer is None:
        return str(NoReferenceError()), None
    with_linked = np.append(values, proposer.values[row, len(values) :])
    try:
        (changed,), (change,) = proposer.propose(with_linked[None], target, fixed, limits)
    except ValueError as error:  # such as limits in the wrong order
        return str(error), None
    if not differs(with_linked, changed).any():
        return change, None
    proposed = changed[: len(values)]
    answer = cases.predict(proposed[None])[0][0]
    return words.advice(change, answer_text(cases.decision, answer)), proposed
