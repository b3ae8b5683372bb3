"""Whom to act on, when only some can be: the likeliest cases, and the hits to expect among them."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from Orange.base import Learner, Model
from Orange.data import ContinuousVariable, DiscreteVariable, Table

from ...core.options import checks
from ...core.runtime.progress import Progress, part
from ...core.threeway.calibration import UNCALIBRATED, calibration_of
from ...core.threeway.policy import Policy, Thresholds
from ...core.threeway.sample import CalibrationSample
from ...core.threeway.top_cases import forecast_hits, gains_curve, paying_count, ranking
from ...preparation.tables import require_table, warn, with_metas
from ...results import top_cases as words
from ...results.wording import percent
from ...storage import recipe
from .calibration_rows import learner_of, out_of_fold
from .policy_model import REASONS, ThreeWayModel
from .three_way import (
    Predicted,
    classifier_of,
    predict_beside,
    predict_rows,
    predict_vouched,
    target_of,
)
from .unseen import group_numbers


class Capacity(NamedTuple):
    """How many cases can be acted on, or else what a hit is worth and what acting costs."""

    n: int | None = None
    value: float | None = None
    cost: float | None = None


@dataclass(frozen=True, eq=False)
class TopCases:
    """`print` gives all its sentences. Without held-out rows, the figures from those are None."""

    rows: Table  #: the list, likeliest first, with the metas "Rank", "P(X)", "Reason 1" and so on
    ranked: Table  #: all rows in their own order, with "Rank", "P(X)" and "Top case"
    expected: float | None  #: the hits in the list
    interval: tuple[int, int] | None  #: that holds them with a chance of 90%
    by_chance: float | None  #: the hits in a list of the same length that is drawn at random
    #: Of held-out rows: shares of the cases from the top, and the shares of the class in those.
    gains: tuple[np.ndarray, np.ndarray] | None
    proposed: int | None  #: the number of cases that pays best, given a value and a cost
    summary: str
    remark: str  #: what the ranking means, and how ties were broken
    warnings: tuple[str, ...]
    model: ThreeWayModel  #: save this, and next month's list has its figures too

    def __str__(self) -> str:
        return "\n".join([self.summary, self.remark, *self.warnings])

    def lines(self, most: int) -> tuple[list[str], list[list[str]]]:
        """Return a header and the first cases as text: rank, row, name, probability and reasons."""
        n_own = len(self.ranked.domain.metas) - 3
        own, (_, chance, *reasons) = self.rows.domain.metas[:n_own], self.rows.domain.metas[n_own:]
        rows = self.rows[:most]
        places = self.ranked.get_column(self.ranked.domain.metas[n_own]).argsort()[: len(rows)]
        columns: dict[str, Iterable[str]] = {
            "Rank": map(str, range(1, len(rows) + 1)),
            "Row": map(str, places + 1),
        }
        names = [variable for variable in own if variable.is_string]
        if names:
            columns["Name"] = rows.get_column(names[0])
        columns[f"P({self.model.target})"] = map(percent, rows.get_column(chance))
        columns |= {v.name: rows.get_column(v) for v in reasons}
        return list(columns), [list(line) for line in zip(*columns.values(), strict=True)]


def top_cases(
    rows: Table,
    model: Model | Learner,
    *,
    n: int | None = None,
    target: str | None = None,
    value: float | None = None,
    cost: float | None = None,
    calibration: Table | None = None,
    assume_unseen: bool = False,
    reasons: int = REASONS,
    progress_callback: Progress | None = None,
) -> TopCases:
    """Return the `n` rows that are likeliest to be of the `target` class, and the hits to expect.

    It ranks by risk, and not by who would respond to an action.

    model: a classifier, a learner, or the `model` of an earlier result.
    target: by default the rarest class.
    value, cost: what a hit is worth, and what acting on a case costs. They propose a number of
        cases, which is taken if there is no `n`.
    calibration, assume_unseen: as for `three_way_decisions`. Without such rows, a model is fitted
        again in folds of its training rows, or else tested on the known classes of `rows`.

    >>> from Orange.classification import LogisticRegressionLearner
    >>> heart = Table("heart_disease")
    >>> top = top_cases(heart[200:], LogisticRegressionLearner()(heart[:200]), n=30, target="1")
    >>> len(top.rows), top.interval[0] <= top.rows.Y.sum() <= top.interval[1]
    (30, np.True_)
    """
    require_table(rows)
    capacity = _checked(n, value, cost)
    reasons = checks.whole("reasons", reasons, 0)
    target = target_of(model, calibration, rows, target=target)
    early, late = part(progress_callback, 0, 0.8), part(progress_callback, 0.8, 1)
    predicted = predict_for_ranking(rows, model, calibration, target, assume_unseen, early)
    found = rank(rows, model, predicted, target, capacity, reasons, late)
    warn(found.warnings)
    return found


def _checked(n: int | None, value: float | None, cost: float | None) -> Capacity:
    if (value is None) != (cost is None) or (n is None and value is None):
        raise ValueError(
            "Give n, the number of cases to act on, or both the value of a hit and the cost of "
            "acting on a case."
        )
    return Capacity(
        None if n is None else checks.whole("n", n, 1),
        None if value is None else checks.number("value", value, 0, exclude=0),
        None if cost is None else checks.number("cost", cost, 0),
    )


def _saved_sample(model: Model | Learner, target: str) -> CalibrationSample | None:
    return model.sample if isinstance(model, ThreeWayModel) and model.target == target else None


def predict_for_ranking(
    rows: Table,
    model: Model | Learner,
    calibration: Table | None,
    target: str,
    assume_unseen: bool,
    progress: Progress | None,
) -> Predicted:
    """Predict the rows, and held-out ones from the best source that there is."""
    source = classifier_of(model)
    has_sample = _saved_sample(model, target) is not None
    if calibration is not None or isinstance(source, Learner) or has_sample:
        return predict_rows(rows, source, calibration, progress, assume_unseen)
    learner = learner_of(source)
    if learner is None or recipe.read(source.original_data)[0].reduced:
        return predict_vouched(rows, source, target, assume_unseen, progress)
    held_out = out_of_fold(learner, source.original_data, source, part(progress, 0, 0.8))
    return predict_beside(rows, held_out, source.original_data, part(progress, 0.8, 1))


def rank(
    rows: Table,
    model: Model | Learner,
    predicted: Predicted,
    target: str,
    capacity: Capacity,
    n_reasons: int,
    progress: Progress | None,
) -> TopCases:
    """The quick part of `top_cases`."""
    held_out = predicted.held_out
    sample = held_out.sample(target) if held_out else _saved_sample(model, target)
    calibration = calibration_of(sample) if sample else UNCALIBRATED
    classes = predicted.model.domain.class_var.values
    scores = predicted.probabilities[:, classes.index(target)]
    order = ranking(scores)
    proposed = None
    if capacity.value is not None and capacity.cost is not None:
        proposed = paying_count(calibration(scores), capacity.value, capacity.cost)
    listed = order[: capacity.n or proposed]

    least = float(scores[listed].min(initial=np.inf))
    at_least = Policy(Thresholds(least, np.inf), calibration)
    if held_out is None and sample is not None:  # a saved list, which knows its labelled rows
        policy = copy(model)
        policy.policy = at_least
        policy.summary = ""
    else:
        policy = ThreeWayModel(predicted.model, target, at_least, held_out)
        policy.sample = sample
    forecast = by_chance = None
    if sample is not None:
        groups = group_numbers(rows, policy.groups)
        # The sample's rows are in groups or copies, and perhaps in periods. The list is one period.
        periods = [np.zeros(len(listed), int)] * (len(sample.clusterings) - 1)
        clusterings = [None if groups is None else groups[listed], *periods]
        forecast = forecast_hits(scores[listed], clusterings, sample)
        by_chance = float(calibration(scores).mean() * len(listed))

    ranks = order.argsort() + 1.0
    figures = [(ContinuousVariable("Rank", 0), ranks), policy.chances(predicted.probabilities)]
    is_listed = DiscreteVariable("Top case", ("no", "yes")), (ranks <= len(listed)).astype(float)
    toward = np.full(len(rows), classes.index(target))
    found = policy.reasons(rows, toward, n_reasons, progress, listed)
    top_rows = with_metas(rows[listed], [*((v, own[listed]) for v, own in figures), *found])
    top_rows.name = "Top cases"

    summary = words.summary(target, len(listed), len(rows), forecast, by_chance)
    if capacity.value and len(listed):
        net = forecast and capacity.value * forecast.expected - (capacity.cost or 0) * len(listed)
        summary = " ".join([summary, *words.payoff(net, len(listed), proposed or 0)])
    doubts = [*policy.warnings, *policy.changes(rows)]
    is_tied = scores == least
    remark = words.remark(int(is_tied[listed].sum()), int(is_tied.sum()))
    if sample is None:
        doubts.append(words.NO_FORECAST)
    return TopCases(
        rows=top_rows,
        ranked=with_metas(rows, [*figures, is_listed]),
        expected=forecast.expected if forecast else None,
        interval=(forecast.low, forecast.high) if forecast else None,
        by_chance=by_chance,
        gains=gains_curve(sample) if sample else None,
        proposed=proposed,
        summary=summary,
        remark=remark,
        warnings=tuple(dict.fromkeys(doubts)),
        model=policy,
    )
