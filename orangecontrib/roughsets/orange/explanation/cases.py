"""Rows as a model reads them: the columns that it uses, in the user's units."""

import numpy as np
from Orange.base import Model
from Orange.data import Domain, Table, Variable
from Orange.data.table import DomainTransformationError

from ...core.data.system import dense, require_rows
from ...core.explanation.contributions import by_replacement
from ...core.explanation.reference import Distribution
from ...core.options import checks
from ...core.runtime.lazy import lazy
from ...core.runtime.progress import Progress
from ...preparation.matching import by_name, inputs_of, match
from ...preparation.tables import quiet, require_table, warn
from ..learners.base import RoughModel

#: Without reference rows, so many rows can serve as their own.
FEWEST_OWN_REFERENCE = 20


class ExplainedRows:
    """Some rows, a model, and the reference rows that say what is usual.

    A model that adds up points is explained exactly if it has `column_points(values, target)`.
    That takes rows x the attributes of its domain and the index of a class, or None for a number.
    It returns each cell's points toward the target, less their mean over the training rows.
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
        self.model = by_name(model)
        self.decision: Variable = model.domain.class_var
        self._given_reference = reference
        self._training_rows = getattr(model, "original_data", None)
        self._attributes = _used_attributes(model)
        matched, self.notes = self._matched(rows)
        warn(self.notes)
        used = inputs_of(self._attributes, rows.domain, model.original_domain)
        if not used:
            raise ValueError("The model uses no column, so there is nothing to explain.")
        self.domain = Domain([_with_unseen(variable, matched.domain) for variable in used])
        self.values = dense(matched.transform(self.domain).X)

    def _matched(self, data: Table) -> tuple[Table, tuple[str, ...]]:
        try:
            found = match(data, Domain(self._attributes), self.model.original_domain)
        except DomainTransformationError as error:
            raise ValueError(str(error)) from None
        return found.table, found.notes

    @property
    def has_points(self) -> bool:
        names = [variable.name for variable in self.model.domain.attributes]
        return hasattr(self.model, "column_points") and names == self.names

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.domain.attributes]

    @lazy
    def _known_reference(self) -> np.ndarray | None:
        table = self._given_reference or self._training_rows
        if table is self.rows or (table is None and len(self.rows) >= FEWEST_OWN_REFERENCE):
            return self.values
        if table is None:
            return None
        return dense(self._matched(table)[0].transform(self.domain).X)

    @property
    def reference(self) -> np.ndarray:
        if self._known_reference is None:
            raise ValueError(
                "A row is explained by comparing it with others, and a saved model holds none. "
                "Give reference rows, such as the training table."
            )
        return self._known_reference

    @lazy
    def distributions(self) -> list[Distribution]:
        """Points need no reference. Without one, no number is then called high or low."""
        does_without = self.has_points and self._known_reference is None
        reference = self.values[:0] if does_without else self.reference
        return [
            Distribution.of(cells, variable.is_continuous)
            for cells, variable in zip(reference.T, self.domain.attributes, strict=True)
        ]

    def predict(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the answers, and rows x the probabilities of the classes, or x the one number."""
        table = Table.from_numpy(self.domain, values)
        with quiet():
            if self.decision.is_discrete:
                answers, probabilities = self.model(table, Model.ValueProbs)
                return answers.astype(int), probabilities
            numbers = self.model(table)
        return numbers, numbers[:, None]

    def class_index(self, target: object) -> int:
        if not self.decision.is_discrete:
            raise ValueError(f"'{self.decision.name}' is a number and has no class {target!r}.")
        classes = self.decision.values
        return int(classes.index(checks.choice("target", target, classes)))

    def contributions(
        self, values: np.ndarray, classes: np.ndarray, progress: Progress | None = None
    ) -> np.ndarray:
        """Return rows x columns: how each cell moves its row toward a class, or up the number.

        The unit is points if the model has them, else probability or the decision's own.
        `classes` holds one for each row, and zeros for a number.
        """
        if not self.has_points:
            return by_replacement(
                lambda rows: self.predict(rows)[1], values, classes, self.distributions, progress
            )
        points = np.empty(values.shape)
        for index in np.unique(classes):
            points[classes == index] = self._points(values[classes == index], index)
            if self._given_reference is not None:
                points[classes == index] -= self._points(self.reference, index).mean(axis=0)
        return points

    def _points(self, values: np.ndarray, index: int) -> np.ndarray:
        with quiet():
            table = self.model.data_to_model_domain(Table.from_numpy(self.domain, values))
        target = int(index) if self.decision.is_discrete else None
        return np.asarray(self.model.column_points(dense(table.X), target))


def _used_attributes(model: Model) -> list[Variable]:
    """Our own models know which of their attributes they read."""
    if not isinstance(model, RoughModel):
        return list(model.domain.attributes)
    used = set(model.used_columns())
    return [variable for variable in model.domain.attributes if variable.name in used]


def _with_unseen(variable: Variable, matched: Domain) -> Variable:
    """Return the variable that also has the categories which only the new rows have."""
    if not (variable.is_discrete and variable in matched):
        return variable
    return matched[variable] if set(matched[variable].values) > set(variable.values) else variable
