"""What-ifs: the smallest realistic change that gives a row another answer."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from Orange.base import Model
from Orange.data import Domain, StringVariable, Table, Variable

from ...core.data.system import dense
from ...core.explanation.counterfactual import CounterfactualSearch
from ...core.explanation.least_change import least_changes
from ...core.explanation.linked import LinkedColumns
from ...core.explanation.moves import Moves
from ...core.explanation.reference import Distribution, differs
from ...core.options import checks
from ...core.runtime.progress import Progress, part
from ...preparation.tables import with_metas
from ...results.explanation import IMPOSSIBLE, NOT_FOUND, NOT_NEEDED
from ..training_record import cells_in, linked_in, record_of
from .cases import ExplainedRows
from .limits import Limits, limit_of, names_of
from .phrases import change_text

#: The search looks at this many reference rows for examples of the wanted answer.
SEARCHED_REFERENCE = 20_000
#: A saved model has no such rows, so this many are made up.
_DRAWN_EXAMPLES = 2_000


def what_if(
    rows: Table,
    model: Model,
    *,
    target: str | float | None = None,
    reference: Table | None = None,
    fixed: Iterable[str] = (),
    limits: Limits | None = None,
    together: Iterable[Iterable[str]] = (),
    progress_callback: Progress | None = None,
) -> Table:
    """Return the rows, each changed as little as gives it the `target`, with the meta "Change".

    New values are ones that reference rows have, and the model checks every change. It tells what
    the model would say, not what causes what. Under a scorecard the change is the least there is.
    A row that needs no change, or gets none, stays as it is and its "Change" starts with "None".

    target: the wanted class, by default any other than the row's answer. For a numeric decision,
        the number to reach: from below for the rows under it, and from above for the others.
    reference: the rows whose values are realistic. By default the model's training rows.
    fixed: names of the columns that cannot change.
    limits: by column, "up", "down", `(low, high)` with None for no end, `(low, high, "up")`, or
        the list of the categories that it may change to.
    together: lists of columns that may only take combinations which reference rows have. Where
        the rows prove such a link, as among the 0/1 columns of one category, it is found unasked.

    >>> from Orange.classification import TreeLearner
    >>> from Orange.data import Table
    >>> iris = Table("iris")
    >>> str(what_if(iris[:1], TreeLearner()(iris), target="Iris-versicolor")[0]["Change"])
    'petal length from 1.4 to 3'
    """
    cases = ExplainedRows(rows, model, reference)
    fixed = checks.names("fixed", fixed)
    limits = {} if limits is None else limits
    checks.instance("limits", limits, Mapping, "{'income': (None, 120), 'age': 'up'}")
    _require_columns(cases, [*fixed, *limits])
    proposer = Proposer(cases, together)
    changed, texts = proposer.propose(proposer.values, target, fixed, limits, progress_callback)
    change = StringVariable("Change"), np.array(texts, object)
    return with_metas(proposer.rows_with(changed), [change])


def _require_columns(cases: ExplainedRows, names: Iterable[str]) -> None:
    domains = (cases.rows.domain, cases.model.original_domain, cases.domain)
    variables = (v for domain in domains for v in (*domain.variables, *domain.metas))
    known = {name for variable in variables for name in names_of(variable)}
    unknown = [str(name) for name in names if name not in known]
    if unknown:
        raise ValueError(
            f"There is no column {checks.listing(unknown)} to keep fixed or to limit. "
            f"The model uses {checks.listing(cases.names, 10)}."
        )


class _Goal(NamedTuple):
    rows: np.ndarray  #: those that have this goal
    is_wanted: Callable[[np.ndarray], np.ndarray]  #: of answers
    nearness: Callable[[np.ndarray], np.ndarray]  #: of probabilities, or of a predicted number


class Proposer:
    """Finds what-ifs for some rows.

    Its `variables` are those that the model reads, and then those that must move with them.
    """

    def __init__(self, cases: ExplainedRows, together: Iterable[Iterable[str]] = ()) -> None:
        self._cases = cases
        # The exact search moves cells between the card's lines, so it must read them as they are.
        self._scorecard = None if cases.is_preprocessed else cases.scorecard
        self.variables: list[Variable] = list(cases.domain.attributes)
        self.values = cases.values
        self._distributions = list(cases.real_values)
        self._reference = cases.reference
        self._linked: list[LinkedColumns] = []
        for linked in _links(cases, together):
            self._add(linked)

    def _add(self, linked: LinkedColumns) -> None:
        """Take in a set of the training table's columns, without those that the rows lack."""
        cases = self._cases
        original = cases.model.original_domain
        members = [original.attributes[column] for column in linked.columns]
        if not any(variable.name in cases.names for variable in members):
            return
        places = {}
        for i, variable in enumerate(members):
            if variable.name in cases.names:
                places[i] = cases.names.index(variable.name)
                continue
            cells = cells_in(cases.rows, [variable], original)
            if not np.isnan(cells).all():
                places[i] = len(self.variables)
                self.variables.append(variable)
                self.values = np.hstack([self.values, cells])
                usual = Distribution.of(linked.combinations[:, i], variable.is_continuous)
                self._distributions.append(usual)
                if self._reference is not None:
                    known = cells_in(cases.reference_rows, [variable], original)
                    self._reference = np.hstack([self._reference, known])
        combinations = linked.combinations[:, list(places)]
        self._linked.append(
            replace(linked, columns=tuple(places.values()), combinations=combinations)
        )

    def propose(
        self,
        values: np.ndarray,
        target: str | float | None,
        fixed: Collection[str],
        limits: Limits,
        progress: Progress | None = None,
    ) -> tuple[np.ndarray, list[str]]:
        """Given rows x our variables, return the changed rows and each change in words."""
        card = self._scorecard
        examples = None
        if self._reference is not None and card is None:
            examples = self._reference[:: len(self._reference) // SEARCHED_REFERENCE + 1]
        moves = Moves.of(
            self._distributions,
            [limit_of(variable, fixed, limits) for variable in self.variables],
            self._linked,
            values if examples is None else np.vstack([values, examples]),
        )
        answers = self._predict(values)[0]
        changed = values.copy()
        # Without real rows, a scorecard's rarest lines may not have been tried.
        is_exact = card is not None and self._reference is not None
        texts = [NOT_NEEDED] * len(values)
        n_done = 0
        for goal in _goals(self._cases, answers, target):
            rows = goal.rows[~goal.is_wanted(answers[goal.rows])]
            if not len(rows):
                continue
            share = part(progress, n_done / len(values), (n_done + len(rows)) / len(values))
            n_done += len(rows)
            found = self._search(goal, moves, moves.states(values[rows]), examples, share)
            reaches = goal.is_wanted(self._predict(found)[0])
            changed[rows[reaches]] = found[reaches]
            for row in rows.tolist():
                text = change_text(self.variables, values[row], changed[row])
                texts[row] = text or (IMPOSSIBLE if is_exact else NOT_FOUND)
        return changed, texts

    def _search(
        self,
        goal: _Goal,
        moves: Moves,
        states: np.ndarray,
        examples: np.ndarray | None,
        progress: Progress | None,
    ) -> np.ndarray:
        model = self._scorecard
        if model is not None:

            def is_wanted(totals: np.ndarray) -> np.ndarray:
                answers = model.card.answers(totals)
                is_class = self._cases.decision.is_discrete
                return goal.is_wanted(model._class_ids[answers] if is_class else answers)

            return moves.values(least_changes(model.card, moves, states, is_wanted, progress))

        def outcome(tried: np.ndarray) -> np.ndarray:
            answers, outputs = self._predict(moves.values(tried))
            return np.column_stack([goal.is_wanted(answers), goal.nearness(outputs)])

        known = moves.draw(_DRAWN_EXAMPLES, states) if examples is None else moves.states(examples)
        return moves.values(CounterfactualSearch(outcome, moves, known).run(states, progress))

    def _predict(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._cases.predict(np.ascontiguousarray(values[:, : len(self._cases.names)]))

    def rows_with(self, values: np.ndarray) -> Table:
        """Return the rows with the changed columns as the model reads them, and the rest as is."""
        rows = self._cases.rows
        columns = np.flatnonzero(differs(self.values, values).any(axis=0))
        changed = {self.variables[i].name: self.variables[i] for i in columns}
        attributes = {variable.name: variable for variable in rows.domain.attributes} | changed
        class_vars = [
            variable for variable in rows.domain.class_vars if variable.name not in changed
        ]
        metas = [variable for variable in rows.domain.metas if variable.name not in changed]
        table = rows.transform(Domain(list(attributes.values()), class_vars, metas))
        cells = dense(table.X).copy()
        cells[:, [table.domain.index(name) for name in changed]] = values[:, columns]
        with table.unlocked_reference():
            table.X = cells
        return table


def _links(cases: ExplainedRows, together: Iterable[Iterable[str]]) -> Sequence[LinkedColumns]:
    """Return the linked sets among the columns of the model's training table."""
    original = cases.model.original_domain
    names = [variable.name for variable in original.attributes]
    given = []
    for members in together:
        if isinstance(members, str):
            raise ValueError("together takes lists of columns, such as [['loan', 'instalment']].")
        chosen = checks.names("together", members)
        given.append([names.index(checks.choice("together", name, names)) for name in chosen])
    if cases.reference_rows is not None:
        return linked_in(cases.reference_rows, original.attributes, original, given)
    if given:
        raise ValueError(
            "Columns move together as they do in real rows, and a saved model holds none. Give "
            "reference rows, such as the training table."
        )
    record = record_of(cases.source)
    return record.linked if record else ()


def _goals(
    cases: ExplainedRows, answers: np.ndarray, target: str | float | None
) -> Iterator[_Goal]:
    if not cases.decision.is_discrete:
        if not isinstance(target, int | float | np.number) or not math.isfinite(target):
            raise ValueError(f"target is {target!r}. Give the '{cases.decision.name}' to reach.")
        yield _Goal(np.flatnonzero(answers <= target), lambda x: x >= target, lambda x: x[:, 0])
        yield _Goal(np.flatnonzero(answers > target), lambda x: x <= target, lambda x: -x[:, 0])
        return
    is_class = np.eye(len(cases.decision.values), dtype=bool)
    if target is None:
        wishes = [(answers == answer, ~is_class[answer]) for answer in np.unique(answers)]
    else:
        wishes = [(np.ones(len(answers), bool), is_class[cases.class_index(target)])]
    for has_goal, is_wanted in wishes:
        yield _Goal(np.flatnonzero(has_goal), is_wanted.take, partial(_log_odds, is_wanted))


def _log_odds(is_wanted: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """A ratio of probabilities, since a difference would stall near certainty."""
    wanted = probabilities[:, is_wanted].max(axis=1, initial=0)
    unwanted = probabilities[:, ~is_wanted].max(axis=1, initial=0)
    return np.asarray(np.log(wanted + 1e-300) - np.log(unwanted + 1e-300))
