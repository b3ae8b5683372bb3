"""Rows as a model reads them: the columns that it uses, in the user's units."""

from copy import copy

import numpy as np
from Orange.base import Model
from Orange.data import Domain, Table, Variable
from Orange.data.util import get_unique_names

from ...core.data.system import dense, require_rows
from ...core.explanation.contributions import by_replacement, main_columns
from ...core.explanation.reference import Distribution
from ...core.options import checks
from ...core.runtime.lazy import lazy
from ...core.runtime.progress import Progress
from ...preparation.matching import inputs_of, match, used_columns
from ...preparation.tables import quiet, require_table, special_codes_in, warn
from ..door.door import admit, by_name, profile_of, unguarded
from ..scorecard.model import ScorecardModel
from .phrases import reason_texts


class NoReferenceError(ValueError):
    def __init__(self) -> None:
        super().__init__(
            "A row is explained by comparing it with the training rows, and this saved model says "
            "nothing about those. Give reference rows, such as the training table."
        )


class ExplainedRows:
    """Some rows, a model, and what is usual: by default, what the model was trained on.

    The rows themselves never say what is usual, or a row's reasons would depend on its file.
    """

    def __init__(self, rows: Table, model: Model, reference: Table | None = None) -> None:
        require_table(rows)
        require_rows(len(rows))
        checks.instance("model", model, Model, "LogisticRegressionLearner()(data), a fitted model")
        if model.domain.class_var is None:
            raise ValueError("The model has no single decision. Fit a model for each decision.")
        if reference is not None:
            require_table(reference)
            if not len(reference):
                raise ValueError("The reference has no rows. Give the model's training table.")
        self.rows = rows
        self.source = model
        self.model = by_name(unguarded(model))
        self.decision: Variable = model.domain.class_var
        self._is_reference_given = reference is not None
        #: The real rows that say what is usual, if any are at hand.
        self.reference_rows = reference or getattr(model, "original_data", None)
        self._profile = profile_of(model)
        admitted = admit(model, rows)
        self.notes = admitted.notes
        warn(self.notes)
        used = inputs_of(used_attributes(model), rows.domain, model.original_domain)
        if not used:
            raise ValueError("The model uses no column, so there is nothing to explain.")
        self.domain = Domain([_with_unseen(variable, admitted.table.domain) for variable in used])
        self.values = dense(admitted.table.transform(self.domain).X)
        self._codes = special_codes_in(used)
        names = [variable.name for variable in model.domain.attributes]
        #: The model, if it is a scorecard on these very columns. Its points are exact reasons.
        self.scorecard: ScorecardModel | None = None
        if isinstance(self.model, ScorecardModel) and names == self.names:
            self.scorecard = self.model
        self.reason_codes = self.scorecard.reason_codes if self.scorecard else {}
        self.is_preprocessed = used != used_attributes(model)

    def only(self, rows: np.ndarray) -> "ExplainedRows":
        """Return some of the rows. By themselves, the model's door might take them for damaged."""
        some = copy(self)
        some.rows = self.rows[rows]
        some.values = self.values[rows]
        return some

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.domain.attributes]

    @lazy
    def reference(self) -> np.ndarray | None:
        if self.reference_rows is None:
            return None
        wanted = Domain(used_attributes(self.source))
        matched = match(self.reference_rows, wanted, self.model.original_domain).table
        return dense(matched.transform(self.domain).X)

    @lazy
    def _of_profile(self) -> list[Distribution] | None:
        columns = self._profile.columns if self._profile else {}
        if self._is_reference_given or not all(name in columns for name in self.names):
            return None
        return [Distribution.of_profile(columns[name]) for name in self.names]

    def _of_rows(self, values: np.ndarray) -> list[Distribution]:
        return [
            Distribution.of(cells, variable.is_continuous, self._codes.get(variable.name, ()))
            for cells, variable in zip(values.T, self.domain.attributes, strict=True)
        ]

    @lazy
    def distributions(self) -> list[Distribution]:
        """What is usual. The profile comes first, so that a model says the same once it is saved.

        Points need no reference. Without one, no number is then called high or low.
        """
        if self._of_profile is not None:
            return self._of_profile
        if self.reference is None and self.scorecard:
            return self._of_rows(self.values[:0])
        return self.real_values

    @lazy
    def real_values(self) -> list[Distribution]:
        """What a what-if may propose. Rows come first, since they have more values."""
        if self.reference is not None:
            return self._of_rows(self.reference)
        if self._of_profile is None:
            raise NoReferenceError
        return self._of_profile

    def predict(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the answers, and rows x the probabilities of the classes, or x the one number."""
        table = Table.from_numpy(self.domain, values)
        with quiet():
            if self.decision.is_discrete:
                answers, probabilities = self.model(table, Model.ValueProbs)
                return answers.astype(int), probabilities
            numbers = self.model(table)
        return numbers, numbers[:, None]

    def figures(self, values: np.ndarray) -> list[tuple[Variable, np.ndarray]]:
        """Return a scorecard's total and probability. Other models have no such columns."""
        found = self.scorecard.figures(self._on_card(values)) if self.scorecard else []
        # A table may have a "Total" of its own, which must not rename the reasons too.
        domain = self.rows.domain
        return [(v.copy(name=get_unique_names(domain, v.name)), own) for v, own in found]

    def main_columns(
        self, values: np.ndarray, answers: np.ndarray, top: int, progress: Progress | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return rows x the columns that speak most for each answer, and whether they raise it.

        A number is explained toward the side on which it departs from the usual.
        """
        contributions = self.contributions(values, answers, progress)
        is_above = self.decision.is_discrete | (contributions.sum(axis=1, keepdims=True) >= 0)
        toward_side = np.where(is_above, contributions, -contributions)
        return main_columns(toward_side, top, is_exact=bool(self.scorecard)), is_above

    def phrases(self, values: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return some cells of each row as reasons, in a scorecard's own wording if it has one."""
        phrases = np.full(columns.shape, "", object)
        for i, variable in enumerate(self.domain.attributes):
            rows, places = np.nonzero(columns == i)
            wording = self.reason_codes.get(variable.name, ("", ""))[1]
            usual = self.distributions[i]
            phrases[rows, places] = wording or reason_texts(variable, values[rows, i], usual)
        return phrases

    def class_index(self, target: object) -> int:
        if not self.decision.is_discrete:
            raise ValueError(f"'{self.decision.name}' is a number and has no class {target!r}.")
        classes = self.decision.values
        return int(classes.index(checks.choice("target", target, classes)))

    def contributions(
        self, values: np.ndarray, answers: np.ndarray, progress: Progress | None = None
    ) -> np.ndarray:
        """Return rows x columns: how each cell moves its row toward its answer, or up the number.

        The unit is a scorecard's points, else probability or the decision's own.
        """
        classes = answers if self.decision.is_discrete else np.zeros(len(values), int)
        if self.scorecard is None:
            return by_replacement(
                lambda rows: self.predict(rows)[1], values, classes, self.distributions, progress
            )
        points = np.empty(values.shape)
        for index in np.unique(classes).tolist():
            target = index if self.decision.is_discrete else None
            own = self.scorecard.column_points(self._on_card(values[classes == index]), target)
            if self._is_reference_given and self.reference is not None:
                own -= self.scorecard.column_points(self._on_card(self.reference), target).mean(0)
            points[classes == index] = own
        return points

    def _on_card(self, values: np.ndarray) -> np.ndarray:
        """Return the cells as a scorecard reads them, which is after its preprocessors."""
        with quiet():
            return dense(self.model.data_to_model_domain(Table.from_numpy(self.domain, values)).X)


def used_attributes(model: Model) -> list[Variable]:
    used = used_columns(model)
    return [v for v in model.domain.attributes if used is None or v.name in used]


def _with_unseen(variable: Variable, matched: Domain) -> Variable:
    """Return the variable that also has the categories which only the new rows have."""
    if not (variable.is_discrete and variable in matched):
        return variable
    return matched[variable] if set(matched[variable].values) > set(variable.values) else variable
