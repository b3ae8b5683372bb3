"""The scorecard for Orange Tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table

from ...core.data.system import DecisionSystem, dense
from ...core.exact.relations.dominance import Dominance
from ...core.exact.relations.granulation import Granulation
from ...core.models.scorecard.card import Scorecard
from ...core.models.scorecard.fitting import (
    DEFAULT_LINES,
    FEWEST_LINES,
    blank_card,
    checked_lines,
    fit_scorecards,
)
from ...core.options import checks
from ...core.runtime.progress import Progress, part
from ...preparation.order import out_of_order
from ...preparation.roles import with_roles
from ...preparation.tables import incompatibility, system_of, warn
from ...results.scorecard import CardText
from ...storage import recipe
from ...stored import stored
from ..learners.base import ClassOrNumberModel, RoughLearner
from ..legend import legend_of
from ..reducers.base import Reducer
from ..reducers.from_recipe import reducer_in
from ..reducers.predictive import PredictiveReducer
from .sql import scorecard_sql


@stored("scorecard model")
class ScorecardModel(ClassOrNumberModel):
    """A table of whole points. A row's total is its prediction, on the card's scale."""

    def __init__(self, domain: Domain, system: DecisionSystem, card: Scorecard) -> None:
        super().__init__(domain, system)
        self.card = card

    def _outputs(self, values: np.ndarray) -> np.ndarray:
        return self.card.predict(values)

    def used_columns(self) -> tuple[str, ...]:
        return tuple(self.domain.attributes[column].name for column in self.card.columns)

    def totals(self, data: Table) -> np.ndarray:
        """Return each row's total. With more than two classes, return rows x classes."""
        totals = self.card.totals(dense(self.data_to_model_domain(data).X))
        return totals[:, 0] if totals.shape[1] == 1 else totals

    def column_points(self, values: np.ndarray, target: int | None) -> np.ndarray:
        """Return rows x columns: the points toward a class or up the number, less their mean."""
        if target is None:
            return self.card.column_points(values, None)
        if target not in self._class_ids:
            return np.zeros(values.shape)
        return self.card.column_points(values, int(self._class_ids.searchsorted(target)))

    def text(self) -> CardText:
        names = [variable.name for variable in self.domain.attributes]
        classes = [self.domain.class_var.values[i] for i in self._class_ids]
        return CardText(self.card, names, classes, legend_of(self.domain))

    def points_table(self) -> Table:
        """Return the card's lines: the metas "Column" and "Condition", with points and rows."""
        text = self.text()
        lines = text.lines
        titles = [*text.totals, "Training rows"]
        domain = Domain(
            [ContinuousVariable(title, number_of_decimals=0) for title in titles],
            metas=[StringVariable("Column"), StringVariable("Condition")],
        )
        table = Table.from_numpy(
            domain,
            np.array([[*line.points, line.rows] for line in lines], float),
            metas=np.array([[line.column, line.condition] for line in lines], object),
        )
        table.name = "Points"
        return table

    def to_sql(self, *, dialect: str = "sqlite", output: str = "prediction") -> str:
        """Return SQL that computes from the file's own columns what the model does.

        dialect: "sqlite", "postgresql", "mysql", "sqlserver" or "duckdb".
        output: "prediction", "total" or "probability". With more than two classes, the last two
            are a named column for each class.
        """
        classes = [self.domain.class_var.values[i] for i in self._class_ids]
        return scorecard_sql(self.card, self.domain.attributes, classes, dialect, output)


@stored("scorecard learner")
class ScorecardLearner(RoughLearner):
    """Fits a table of points that can be added up by hand, for classes or for a number.

    reducer: chooses the columns, inside each fit. Without one the card chooses among all; in a
        table with a Group or a Time, among those that Prediction proves on held-out rows.
        A table that a widget upstream has reduced by this reducer is taken as it is.
    order: a `Dominance`. A better value then never gives a worse prediction.
    lines: the most lines. None gives the most accurate card, which may have thousands.
    granulation: the cuts, radii or bins that it sets for a column are the only bounds there.
        Like `order`, it defaults to what the table carries from the widgets upstream.
    target: of two classes, the one toward which points count. By default the rarer.

    >>> from Orange.data import Table
    >>> model = ScorecardLearner(lines=12)(Table("heart_disease"))
    >>> len(model.points_table()) <= 12
    True
    """

    name = "scorecard"

    def __init__(
        self,
        reducer: Reducer[Any] | None = None,
        order: Dominance | None = None,
        *,
        lines: int | None = DEFAULT_LINES,
        granulation: Granulation | None = None,
        target: str | None = None,
        preprocessors: Any = None,
    ) -> None:
        super().__init__(preprocessors)
        if reducer is not None:
            checks.instance("reducer", reducer, Reducer, "PredictiveReducer()")
        if order is not None:
            checks.instance("order", order, Dominance, "Dominance(gain='income', cost='debt')")
        if granulation is not None:
            checks.instance("granulation", granulation, Granulation, "Granulation(bins=5)")
        if target is not None:
            checks.instance("target", target, str, "'bad', the name of a class")
        self.reducer = reducer
        self.order = order
        self.lines = checked_lines(lines)
        self.granulation = granulation
        self.target = target

    @property
    def fitted_parameters(self) -> list[Any]:
        return [self.FittedParameter("lines", "Most lines", int, FEWEST_LINES, 100)]

    def incompatibility_reason(self, domain: Domain) -> str | None:
        return incompatibility(domain, self.reducer is None or self.reducer._takes_numbers())

    def _learn(self, data: Table, progress: Progress | None) -> ScorecardModel:
        return self.models(data, [self.lines], progress)[0]

    def models(
        self, data: Table, sizes: Sequence[int | None], progress: Progress | None = None
    ) -> list[ScorecardModel]:
        """Return a model for each number of lines. They share most of the work."""
        sizes = [checked_lines(lines) for lines in sizes]
        whole = system_of(data, numbers=True)
        if self.order is not None and not self.preprocessors:  # they may drop columns
            whole.columns((*self.order.gain, *self.order.cost))
        carried = recipe.read(data)[0]
        order = self.order or carried.order()
        granulation = self.granulation or carried.granulation
        warn(out_of_order(data, order))

        system = with_roles(whole, data)
        reducer = self.reducer
        if reducer is None and (system.groups is not None or system.times is not None):
            reducer = PredictiveReducer()
        is_chosen = carried.reduced and self.reducer in (None, reducer_in(carried))
        if reducer is not None and not is_chosen:
            found = reducer.find(data, part(progress, 0, 0.5))
            if found.predicts is not None and not found.predicts:
                return [_model(data.domain, system, blank_card(system, self.target)) for _ in sizes]
            kept = set(found.names)
            system = system.restrict([i for i, name in enumerate(system.names) if name in kept])
            progress = part(progress, 0.5, 1)

        cards = fit_scorecards(
            system,
            sizes,
            order=order,
            granulation=granulation,
            target=self.target,
            times=legend_of(data.domain).times(system),
            progress=progress,
        )
        return [_model(data.domain, system, card) for card in cards]


def _model(domain: Domain, system: DecisionSystem, card: Scorecard) -> ScorecardModel:
    columns = card.columns or [0]  # Orange needs a model to have a column
    attributes = [domain[name] for name in system.named(columns)]
    return ScorecardModel(Domain(attributes, domain.class_vars), system, card.restrict(columns))
