"""What-ifs: the smallest realistic change that gives a row another answer."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from Orange.base import Model
from Orange.data import Domain, StringVariable, Table

from ...core.data.system import dense
from ...core.explanation.counterfactual import CounterfactualSearch
from ...core.explanation.reference import differs
from ...core.explanation.trials import Predict
from ...core.options import checks
from ...core.runtime.progress import Progress, part
from ...preparation.tables import with_metas
from .cases import ExplainedRows
from .phrases import change_text

NOT_NEEDED = "None needed: the row has this answer already."
NOT_FOUND = "None found: no realistic change of the free columns gives this answer."
#: The search looks at so many reference rows for examples of the wanted answer.
SEARCHED_REFERENCE = 20_000


@dataclass(frozen=True, eq=False)
class Proposals:
    values: np.ndarray  #: the changed rows
    texts: list[str]


def what_if(
    rows: Table,
    model: Model,
    *,
    target: str | float | None = None,
    reference: Table | None = None,
    fixed: Iterable[str] = (),
    progress_callback: Progress | None = None,
) -> Table:
    """Return the rows, each changed as little as gives it the `target`, with the meta "Change".

    New values are ones that reference rows have, and the model checks every change. It tells what
    the model would say, not what causes what. A row that needs no change, or for which none is
    found, stays as it is and its "Change" starts with "None".

    target: the wanted class, by default any other than the row's answer. For a numeric decision,
        the number to reach: from below for the rows under it, and from above for the others.
    reference: the rows whose values are realistic. By default the model's training rows.
    fixed: names of the columns that cannot change.

    >>> from Orange.classification import TreeLearner
    >>> from Orange.data import Table
    >>> iris = Table("iris")
    >>> str(what_if(iris[:1], TreeLearner()(iris), target="Iris-versicolor")[0]["Change"])
    'petal length from 1.4 to 3'
    """
    cases = ExplainedRows(rows, model, reference)
    fixed = checks.names("fixed", fixed)
    known = (rows.domain, model.original_domain, cases.domain)
    unknown = [name for name in fixed if not any(name in domain for domain in known)]
    if unknown:
        raise ValueError(
            f"There is no column {checks.listing(unknown)} to keep fixed. "
            f"The model uses {checks.listing(cases.names, 10)}."
        )
    proposals = propose(cases, cases.values, target, fixed, progress_callback)
    change = StringVariable("Change"), np.array(proposals.texts, object)
    return with_metas(_with_values(cases, proposals.values), [change])


def propose(
    cases: ExplainedRows,
    values: np.ndarray,
    target: str | float | None,
    fixed: Iterable[str],
    progress: Progress | None = None,
) -> Proposals:
    is_free = ~np.isin(cases.names, list(fixed))
    reference = cases.reference[:: len(cases.reference) // SEARCHED_REFERENCE + 1]
    changed = values.copy()
    reaches = np.zeros(len(values), bool)
    n_done = 0
    for rows, goal in _goals(cases, values, target):
        if len(rows):
            share = part(progress, n_done / len(values), (n_done + len(rows)) / len(values))
            search = CounterfactualSearch(goal, reference, cases.distributions, is_free)
            changed[rows] = search.run(values[rows], share)
            reaches[rows] = goal(changed[rows])[:, 0] > 0
            n_done += len(rows)
    changed[~reaches] = values[~reaches]
    texts = [NOT_FOUND] * len(values)
    for row in np.flatnonzero(reaches):
        texts[row] = change_text(cases.domain.attributes, values[row], changed[row]) or NOT_NEEDED
    return Proposals(changed, texts)


def _goals(
    cases: ExplainedRows, values: np.ndarray, target: str | float | None
) -> Iterator[tuple[np.ndarray, Predict]]:
    """Yield the rows that share a goal, and that goal."""
    answers = cases.predict(values)[0]
    if not cases.decision.is_discrete:
        if not isinstance(target, int | float | np.number) or not math.isfinite(target):
            raise ValueError(f"target is {target!r}. Give the '{cases.decision.name}' to reach.")
        yield np.flatnonzero(answers <= target), partial(_passes, cases, target, 1)
        yield np.flatnonzero(answers > target), partial(_passes, cases, target, -1)
        return
    is_class = np.eye(len(cases.decision.values), dtype=bool)
    if target is None:
        for answer in np.unique(answers):
            yield np.flatnonzero(answers == answer), partial(_is_among, cases, ~is_class[answer])
    else:
        yield np.arange(len(values)), partial(_is_among, cases, is_class[cases.class_index(target)])


def _is_among(cases: ExplainedRows, is_wanted: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Nearness is a ratio of probabilities, since a difference would stall near certainty."""
    answers, probabilities = cases.predict(values)
    wanted = probabilities[:, is_wanted].max(axis=1, initial=0)
    unwanted = probabilities[:, ~is_wanted].max(axis=1, initial=0)
    nearness = np.log(wanted + 1e-300) - np.log(unwanted + 1e-300)
    return np.column_stack([is_wanted[answers], nearness])


def _passes(cases: ExplainedRows, bound: float, side: int, values: np.ndarray) -> np.ndarray:
    beyond = side * (cases.predict(values)[0] - bound)
    return np.column_stack([beyond >= 0, beyond])


def _with_values(cases: ExplainedRows, values: np.ndarray) -> Table:
    """Return the rows with the changed columns as the model reads them, and the rest as it was."""
    rows = cases.rows
    is_changed = differs(cases.values, values).any(axis=0)
    changed = {cases.names[i]: cases.domain[int(i)] for i in np.flatnonzero(is_changed)}
    attributes = {variable.name: variable for variable in rows.domain.attributes} | changed
    class_vars = [variable for variable in rows.domain.class_vars if variable.name not in changed]
    metas = [variable for variable in rows.domain.metas if variable.name not in changed]
    table = rows.transform(Domain(list(attributes.values()), class_vars, metas))
    cells = dense(table.X).copy()
    for name in changed:
        cells[:, table.domain.index(name)] = values[:, cases.domain.index(name)]
    with table.unlocked_reference():
        table.X = cells
    return table
