"""What our learners and models have in common."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from Orange.base import Learner, Model
from Orange.data import Domain, Table
from Orange.util import dummy_callback

from ..core.progress import Progress, part
from ..core.system import DecisionSystem, dense
from .recode import unseen_rows
from .reducer import RoughReducer
from .tables import decision_of, require_table, select


class RoughLearner(Learner):
    """A classifier that takes categorical columns and missing cells as they are."""

    supports_weights = True

    def incompatibility_reason(self, domain: Domain) -> str | None:
        try:
            decision_of(domain)
        except ValueError as error:
            return str(error)
        return None

    def __call__(self, data: Table, progress_callback: Progress | None = None) -> Model:
        # Learner.__call__ keeps its callback from preprocessors and the fit, which then could not
        # be cancelled.
        require_table(data)
        table, progress = data, progress_callback
        for step in self.active_preprocessors:
            if type(step) is RoughReducer:
                table = select(table, step.find(table, part(progress, 0, 0.5)).names)
                progress = part(progress, 0.5, 1)
            else:
                table = step(table)
        model = self._learn(table, progress)
        model.name, model.original_domain, model.original_data = self.name, data.domain, data
        return model

    @abstractmethod
    def _learn(self, data: Table, progress: Progress | None) -> Model: ...


class RoughModel(Model):
    """Saved models hold the attributes of this class and its subclasses, so the names are fixed."""

    def __init__(self, domain: Domain, system: DecisionSystem) -> None:
        Model.__init__(self, domain)
        self._class_ids, self._class_weights = system.class_ids, system.class_weights

    def __repr__(self) -> str:
        return f"<{type(self).__name__} for '{self.domain.class_var.name}'>"

    def predict(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        labels, shares = self._classify(dense(X))
        probabilities = np.zeros((len(labels), len(self.domain.class_var.values)))
        probabilities[:, self._class_ids] = shares
        return self._class_ids[labels].astype(float), probabilities

    @abstractmethod
    def _classify(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return classes and probabilities, among the classes that had training rows."""

    def data_to_model_domain(
        self, data: Table, progress_callback: Callable[..., Any] = dummy_callback
    ) -> Table:
        """Orange turns an unseen category into a missing cell. Give it a number of its own."""
        converted = super().data_to_model_domain(data, progress_callback)
        if converted.domain is not self.domain:  # equal domains may order their values differently
            converted = converted.transform(self.domain)
        values = None
        for column, variable in enumerate(self.domain.attributes):
            if variable.is_discrete and np.any(unseen := unseen_rows(variable, data)):
                values = dense(converted.X).copy() if values is None else values
                values[unseen, column] = len(variable.values)
        if values is None:
            return converted
        return Table.from_numpy(Domain(self.domain.attributes), values)
