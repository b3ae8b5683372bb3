"""The fitted ensembles: one whose members vote, and one that weighs them."""

from collections.abc import Sequence

import numpy as np
from Orange.data import Domain, Table

from ...core.data.system import DecisionSystem
from ...core.evaluation.scores import Scores
from ...core.models.ensemble.fitting import FittedEnsemble
from ...core.models.ensemble.model import median_classes
from ...core.models.voting import winners
from ...core.runtime.progress import Watch
from ...preparation.tables import levels_of
from ...results.ensemble import UNTESTED, held_out_sentence
from ...stored import stored
from .base import ClassOrNumberModel
from .voters import Voter


@stored("reduct ensemble model")
class ReductEnsembleModel(ClassOrNumberModel):
    """reducts: the attribute names of each member, equal ones as often as they vote."""

    def __init__(self, domain: Domain, system: DecisionSystem, members: Sequence[Voter]) -> None:
        super().__init__(Domain(domain.attributes, domain.class_vars), system)
        self._members = tuple(members)

    @property
    def reducts(self) -> tuple[tuple[str, ...], ...]:
        return tuple(names for names, _, votes in self._members for _ in range(votes))

    def used_columns(self) -> tuple[str, ...]:
        used = {name for reduct in self.reducts for name in reduct}
        return tuple(variable.name for variable in self.domain.attributes if variable.name in used)

    def _classify(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shares = self._outputs(values)
        return winners(shares, self._class_weights), shares

    def _outputs(self, values: np.ndarray) -> np.ndarray:
        levels = np.array(levels_of(self.domain.attributes))
        values = np.where((levels > 0) & (values >= levels), np.nan, values)  # unseen categories
        classes = self._class_ids
        sums = np.zeros((len(values), len(classes) or 1))
        if not len(values):
            return sums
        for names, model, votes in self._members:
            Watch()()
            columns = [self.domain.index(name) for name in names]
            rows = Table.from_numpy(Domain(model.original_domain.attributes), values[:, columns])
            answers = model(rows)[:, None]
            sums += votes * (answers == classes if len(classes) else answers)
        return sums / len(self.reducts)


@stored("learned ensemble model", version=2)
class LearnedEnsembleModel(ReductEnsembleModel):
    """held_out: its `Scores` on rows that it had not seen, or None if there were too few.
    summary: those in a sentence.
    """

    def __init__(self, domain: Domain, system: DecisionSystem, fitted: FittedEnsemble) -> None:
        super().__init__(domain, system, ())
        self._ensemble = fitted.ensemble
        self.held_out: Scores | None = None
        self.summary = UNTESTED
        if fitted.held_out is not None:
            evaluator, outcome = fitted.held_out
            self.held_out = evaluator.scores(outcome)
            self.summary = held_out_sentence(evaluator, outcome)

    @property
    def reducts(self) -> tuple[tuple[str, ...], ...]:
        names = [variable.name for variable in self.domain.attributes]
        return tuple(tuple(names[i] for i in reduct) for reduct in self._ensemble.reducts)

    @property
    def weights(self) -> dict[str, float]:
        """Each kind of member's share of the prediction."""
        return self._ensemble.stacking.shares(self._ensemble.kinds)

    def _classify(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        answers, shares = super()._classify(values)
        if self._ensemble.is_ordered:
            answers = median_classes(shares)
        return answers, shares

    def _outputs(self, values: np.ndarray) -> np.ndarray:
        return self._ensemble.predict(values)
