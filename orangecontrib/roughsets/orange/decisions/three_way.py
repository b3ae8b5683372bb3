"""Three-way decisions from any model's probabilities."""

from dataclasses import dataclass

import numpy as np
from Orange.base import Model
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.data.table import DomainTransformationError

from ...core.data.system import dense, require_rows
from ...core.exact.measures.losses import Bill, Losses, bill, cheapest_actions
from ...core.options import checks
from ...preparation.matching import by_name, match
from ...preparation.tables import require_table, with_metas


@dataclass(frozen=True, eq=False)
class Decisions:
    table: Table
    labels: tuple[str, str, str]
    shares: np.ndarray
    actions: np.ndarray
    bill: Bill | None  #: None if no row has a known class


def classes_of(model: Model) -> tuple[str, ...]:
    checks.instance("model", model, Model, "LogisticRegressionLearner()(data), a fitted model")
    if not model.domain.has_discrete_class:
        raise ValueError(
            "The model does not predict classes. If the decision is a number, cut it into ranges "
            "in Decision Table, before the model learns it."
        )
    return tuple(model.domain.class_var.values)


def probabilities_of(data: Table, model: Model) -> np.ndarray:
    """Return rows x the model's classes, whichever classes the table itself knows."""
    require_table(data)
    classes_of(model)
    require_rows(len(data))
    unlabelled = Domain(data.domain.attributes, metas=data.domain.class_vars + data.domain.metas)
    try:
        return np.asarray(by_name(model)(data.transform(unlabelled), Model.Probs))
    except DomainTransformationError as error:
        raise ValueError(str(error)) from None


def decide(
    data: Table, model: Model, probabilities: np.ndarray, losses: Losses, target: str
) -> Decisions:
    checks.instance("losses", losses, Losses, "Losses(false_reject=5)")
    classes = classes_of(model)
    index = classes.index(checks.choice("target", target, classes))
    shares = probabilities[:, index]
    actions = cheapest_actions(losses, shares)
    labels = f"is {target}", f"is not {target}", "defer"
    added = DiscreteVariable("Decision", labels), ContinuousVariable(f"P({target})", 3)
    table = with_metas(data, list(zip(added, (actions.astype(float), shares), strict=True)))

    decision = Domain([], model.domain.class_var)
    truth = dense(match(data, decision, model.original_domain).table.transform(decision).Y).ravel()
    weights = ~np.isnan(truth) * (data.W.ravel() if data.has_weights() else 1.0)
    costs = bill(losses, shares, truth == index, weights) if weights.any() else None
    return Decisions(table, labels, shares, actions, costs)


def three_way_decisions(
    data: Table, model: Model, *, losses: Losses = Losses(), target: str
) -> Table:
    """Return the table with two more metas: the cheapest decision, and the target's probability.

    A decision is "is X", "is not X" or "defer", X being the target class.

    >>> from Orange.classification import NaiveBayesLearner
    >>> from Orange.data import Table
    >>> iris = Table("iris")
    >>> decided = three_way_decisions(iris, NaiveBayesLearner()(iris), target="Iris-setosa")
    >>> str(decided[0]["Decision"])
    'is Iris-setosa'
    """
    return decide(data, model, probabilities_of(data, model), losses, target).table
