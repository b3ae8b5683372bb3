"""What a view shows of a list of rows, and of the one that is selected."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ...core.explanation.contributions import main_columns
from ...core.explanation.reference import differs
from ...results.wording import percent
from .cases import ExplainedRows, NoReferenceError
from .changes import IMPOSSIBLE, NOT_FOUND, NOT_NEEDED, Proposer
from .limits import Limits
from .phrases import cell_text

#: A list has this many rows at most.
LISTED = 100_000
_NO_ADVICE = {
    NOT_NEEDED: "The row has this answer already.",
    NOT_FOUND: "No allowed change was found that gives this answer.",
    IMPOSSIBLE: "No allowed change gives this answer.",
}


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
    note = ""
    if len(cases.rows) > LISTED:
        note = f"The first {LISTED:,} of {len(cases.rows):,} rows are listed."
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
    answers, outputs = cases.predict(np.vstack([cases.values[row], values]))
    subject = f"Row {row + 1:,}"
    if differs(cases.values[row], values).any():
        subject += " with your changes"
    decision = cases.decision
    if decision.is_discrete:
        first, now = (decision.values[answer] for answer in answers)
        sureness = percent(outputs[1, answers[1]])
        answer = f"{subject}: the model predicts {decision.name} = {now} (probability {sureness})."
        contributions = cases.contributions(values[None], answers[:1])[0]
        for_answer = cases.contributions(values[None], answers[1:])[0]
        unit = f"Points for '{first}'" if cases.has_points else f"Chance of '{first}'"
    else:
        predicted = cell_text(decision, float(f"{answers[1]:.4g}"))
        answer = f"{subject}: the model predicts {decision.name} = {predicted}."
        contributions = cases.contributions(values[None], np.zeros(1, int))[0]
        for_answer = contributions if contributions.sum() >= 0 else -contributions
        unit = "Points" if cases.has_points else f"Effect on {decision.name}"
    advice, proposed = _advice(listed, row, values, target, fixed, limits)
    amounts = _amounts(cases, contributions)
    reasons = _reasons(cases, values, for_answer)
    return RowAccount(answer, reasons, unit, contributions, amounts, advice, proposed)


def _reasons(cases: ExplainedRows, values: np.ndarray, contributions: np.ndarray) -> str:
    phrases = [
        cases.phrases(i, values[[i]])[0]
        for i in main_columns(contributions[None], 3, cases.has_points)[0].tolist()
        if i >= 0
    ]
    if not phrases:
        return "No single column speaks for this answer more than it does in a usual row."
    return f"Main reasons: {'; '.join(phrases)}."


def _amounts(cases: ExplainedRows, contributions: np.ndarray) -> list[str]:
    if cases.decision.is_discrete and not cases.has_points:
        return [f"{share:+z.1%}" for share in contributions.tolist()]
    largest = abs(contributions).max() or 1
    decimals = max(0, 1 - int(np.floor(np.log10(largest))))
    return [f"{amount:+z,.{decimals}f}" for amount in contributions.tolist()]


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
        proposals = proposer.propose(with_linked[None], target, fixed, limits)
    except ValueError as error:  # such as limits in the wrong order
        return str(error), None
    change = proposals.texts[0]
    if change in _NO_ADVICE:
        return _NO_ADVICE[change], None
    proposed = proposals.values[0, : len(values)]
    answer = cases.predict(proposed[None])[0][0]
    if not cases.decision.is_discrete:
        answer = float(f"{answer:.4g}")
    return f"Change {change}, and the model predicts {cell_text(cases.decision, answer)}.", proposed
