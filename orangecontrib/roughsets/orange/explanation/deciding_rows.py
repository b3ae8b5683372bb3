"""The training rows that decide a new row under learned neighborhoods."""

from dataclasses import dataclass

import numpy as np
from Orange.data import ContinuousVariable, Table

from ...core.data.system import dense
from ...preparation.tables import with_metas
from ...results.explanation import deciding_rows
from ...results.wording import percent
from ..learners.neighborhood import LearnedModel
from .phrases import answer_text, cell_text


@dataclass(frozen=True, eq=False)
class DecidingRows:
    model: LearnedModel
    training: Table
    values: np.ndarray  #: the new rows, in the model's columns
    answers: np.ndarray
    rows: np.ndarray  #: new rows x positions in the training table
    weights: np.ndarray  #: those rows' shares of the whole vote

    @classmethod
    def of(cls, model: LearnedModel, training: Table, new: Table) -> "DecidingRows":
        converted = model.data_to_model_domain(new)
        values = dense(converted.X)
        return cls(model, training, values, model(values), *model.witnesses(new))

    def table(self) -> Table:
        """Return the deciding rows of every new row, one after the other."""
        asked = np.repeat(np.arange(len(self.rows)) + 1.0, self.rows.shape[1])
        metas = [
            (ContinuousVariable("Decides test row", 0), asked),
            (ContinuousVariable("Training row", 0), self.rows.ravel() + 1.0),
            (ContinuousVariable("Say", 3), self.weights.ravel()),
        ]
        return with_metas(self.training[self.rows.ravel()], metas)

    def predictions(self) -> list[tuple[int, str]]:
        decision = self.model.domain.class_var
        return [(row, answer_text(decision, answer)) for row, answer in enumerate(self.answers, 1)]

    def comparison(self, row: int) -> tuple[str, list[str], list[list[str]]]:
        """Return a sentence, a header and lines: a new row's values beside its deciding rows'."""
        domain = self.model.domain
        decision = domain.class_var
        deciding = self.training[self.rows[row]].transform(domain)
        header = ["", f"Test row {row + 1}", *(f"Training row {i + 1}" for i in self.rows[row])]
        decided = [cell_text(decision, cell) for cell in dense(deciding.Y).ravel()]
        lines = [
            [decision.name, f"{answer_text(decision, self.answers[row])} (predicted)", *decided],
            ["Share of the vote", "", *map(percent, self.weights[row])],
        ]
        columns = zip(domain.attributes, self.values[row], dense(deciding.X).T, strict=True)
        for variable, own, others in columns:
            is_unseen = variable.is_discrete and own >= len(variable.values)
            shown = "a new value" if is_unseen else cell_text(variable, own)
            lines.append([variable.name, shown, *(cell_text(variable, cell) for cell in others)])
        return deciding_rows(row, self.weights[row].tolist()), header, lines
