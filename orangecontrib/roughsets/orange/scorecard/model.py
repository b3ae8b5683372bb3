"""A fitted scorecard for Orange Tables."""

from collections.abc import Mapping, Sequence

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table, Variable
from Orange.preprocess.transformation import Identity, Transformation

from ...core.data.system import DecisionSystem, dense
from ...core.options.checks import listing
from ...core.scorecard.card import Scorecard
from ...preparation.made.sources import sources_of
from ...preparation.recode import Recode, holds_dates
from ...results.scorecard.lines import CardText
from ...results.scorecard.pmml import InputColumn, scorecard_pmml
from ...stored import stored
from ..learners.base import ClassOrNumberModel
from ..legend import legend_of
from ..sql.cells import Cells
from ..sql.dialects import dialect_named
from ..sql.scorecards import CardSql


@stored("scorecard model", version=2)
class ScorecardModel(ClassOrNumberModel):
    """A table of whole points. A row's total is its prediction, on the card's scale.

    reason_codes: by a column's name, the user's code and wording for it. Either may be empty.
    edits: the user's edits, in words.
    notes: what the user should know about the card, such as a contradicted direction.
    """

    def __init__(self, domain: Domain, system: DecisionSystem, card: Scorecard) -> None:
        super().__init__(domain, system)
        self.card = card
        self.reason_codes: Mapping[str, tuple[str, str]] = {}
        self.edits: Sequence[str] = ()
        self.notes: Sequence[str] = ()

    @property
    def _classes(self) -> list[str]:
        return [self.domain.class_var.values[i] for i in self._class_ids]

    @property
    def bad_class(self) -> str | None:
        """Of two classes, the one that the reasons in SQL and PMML speak for."""
        bad = self.card.scale.bad
        return None if bad is None else self._classes[bad]

    def _outputs(self, values: np.ndarray) -> np.ndarray:
        return self.card.predict(values)

    def _classify(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        totals = self.card.totals(values)
        return self.card.answers(totals), self.card.scale.predictions(totals)

    def used_columns(self) -> tuple[str, ...]:
        return tuple(self.domain.attributes[column].name for column in self.card.columns)

    def totals(self, data: Table) -> np.ndarray:
        """Return each row's total. With more than two classes, return rows x classes."""
        totals = self.card.totals(dense(self.data_to_model_domain(data).X))
        return totals[:, 0] if totals.shape[1] == 1 else totals

    def figures(self, values: np.ndarray) -> list[tuple[Variable, np.ndarray]]:
        """Return the total and the probability behind each row's answer, as columns of a table."""
        scale = self.card.scale
        totals = self.card.totals(values)
        total = ContinuousVariable("Total", number_of_decimals=0)
        if scale.bounds:
            return [(total, totals[:, 0])]
        shares = scale.predictions(totals)
        if scale.target is None:
            chance = ContinuousVariable("Probability of the answer", number_of_decimals=3)
            return [(total, totals.max(axis=1)), (chance, shares.max(axis=1))]
        label = scale.shown
        assert label is not None
        chance = ContinuousVariable(f"Probability of {self._classes[label]}", number_of_decimals=3)
        return [(total, totals[:, 0]), (chance, shares[:, label])]

    def column_points(self, values: np.ndarray, target: int | None) -> np.ndarray:
        """Return rows x columns: the points toward a class or up the number, less their mean."""
        if target is None:
            return self.card.column_points(values, None)
        if target not in self._class_ids:
            return np.zeros(values.shape)
        return self.card.column_points(values, int(self._class_ids.searchsorted(target)))

    def text(self) -> CardText:
        names = [variable.name for variable in self.domain.attributes]
        return CardText(self.card, names, self._classes, legend_of(self.domain))

    def points_table(self, *, details: bool = False) -> Table:
        """Return the card's lines: the metas "Column" and "Condition", with points and rows.

        details: add each line's bad rate and weight of evidence, and its column's information
            value. For a numeric decision, add each line's mean.
        """
        text = self.text()
        lines = text.lines
        more = text.details() if details else {}
        counts = [*text.totals, "Training rows"]
        variables = [ContinuousVariable(title, number_of_decimals=0) for title in counts]
        variables += [ContinuousVariable(title, number_of_decimals=3) for title in more]
        cells = np.array([[*line.points, line.rows] for line in lines], float)
        table = Table.from_numpy(
            Domain(variables, metas=[StringVariable("Column"), StringVariable("Condition")]),
            np.column_stack([cells, *(np.array(own, float) for own in more.values())]),
            metas=np.array([[line.column, line.condition] for line in lines], object),
        )
        table.name = "Points"
        return table

    @property
    def _codes(self) -> list[str]:
        """Each attribute's reason code, which is its name unless the user gave one."""
        names = [variable.name for variable in self.domain.attributes]
        return [self.reason_codes.get(name, ("", ""))[0] or name for name in names]

    def to_sql(self, *, dialect: str = "sqlite", output: str = "prediction") -> str:
        """Return SQL that computes from the file's own columns what the model does.

        dialect: "sqlite", "postgresql", "mysql", "sqlserver" or "duckdb".
        output: "prediction", "total", "probability" or "reasons". With more than two classes, the
            total and the probability are a named column for each class. The reasons need two
            classes. They are three named columns with the codes that speak for `bad_class`.
        """
        cells = Cells(dialect_named(dialect), self.profile)
        writer = CardSql(self.card, self.domain.attributes, self._classes, cells)
        return writer.written(output, self._codes)

    def to_pmml(self) -> str:
        """Return the card as a PMML 4.4 Scorecard, for two classes or for a number.

        Its outputs are the total and the answer. For two classes they are also the probability of
        `bad_class`, and the codes of the three main reasons for it.
        """
        made = [name for name in self.used_columns() if sources_of(self.domain[name]) != (name,)]
        if made:
            raise ValueError(
                f"The card uses {listing(made)}, which PMML cannot make from the file's own "
                "columns. Save it as SQL, or drop those lines."
            )
        columns = [InputColumn(v.name, _data_type(v), _missing(v)) for v in self.domain.attributes]
        return scorecard_pmml(self.text(), columns, self.reason_codes)


def _data_type(variable: Variable) -> str:
    if not holds_dates(variable):
        return "string" if variable.is_discrete else "double"
    if variable.have_date and variable.have_time:
        return "dateTime"
    return "date" if variable.have_date else "time"


def _missing(variable: Variable) -> list[str]:
    """Return the cells that stand for a missing one, as far as PMML reads the file's own column.

    A column that is made from another is an input under its own name. One that was changed and
    kept its name would be given the unchanged cells, so it is refused.
    """
    step = variable.compute_value
    if not isinstance(step, Transformation | Recode) or step.variable.name != variable.name:
        return []
    if type(step) is Identity:
        return _missing(step.variable)
    if isinstance(step, Recode):
        return list(dict.fromkeys([*_missing(step.variable), *step.missing]))
    raise ValueError(
        f"The model uses '{variable.name}', which a preprocessor changes in a way that PMML cannot "
        "follow. Leave that step out, or save the table with that column and learn from the saved "
        "file."
    )
