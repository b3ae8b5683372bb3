"""Scores of held-out predictions, and what they say about a reduct."""

from dataclasses import dataclass

import numpy as np

from .losses import Losses, cheapest_actions, paid, trivial_costs
from .measures import DecisionCost, Measure
from .system import DecisionSystem
from .wording import percent

#: A lead counts from this many standard errors. It is above the usual 2 because folds share rows.
SURE = 2.5
#: A loss of accuracy, or of that share of the trivial cost, that is too small to matter.
NEGLIGIBLE = 0.02
#: Fewer rows than this, in all or in a class, say little about whether guessing is beaten.
FEW_ROWS, FEW_IN_CLASS = 30, 5


@dataclass(frozen=True)
class Scores:
    """Held-out scores. `cost` is per row, under `DecisionCost` only."""

    accuracy: float
    balanced_accuracy: float
    cost: float | None


@dataclass(frozen=True, eq=False)
class Outcome:
    """Per held-out row, whether it was predicted right and what its decision cost."""

    right: np.ndarray
    cost: np.ndarray


def row_costs(
    measure: DecisionCost, system: DecisionSystem, labels: np.ndarray, shares: np.ndarray
) -> np.ndarray:
    """Return what rows really cost when decided by `shares`, which end in rows x classes."""
    is_member = np.broadcast_to(labels[:, None] == np.arange(shares.shape[-1]), shares.shape)
    actions = cheapest_actions(measure.losses, shares)
    return np.asarray(paid(measure.losses, actions, is_member) @ measure._stakes(system))


class Judge:
    """Scores predictions for some rows of a table."""

    def __init__(self, system: DecisionSystem, rows: np.ndarray, measure: Measure) -> None:
        self._system, self._labels = system, system.labels[rows]
        self._priced = measure if isinstance(measure, DecisionCost) else None
        weights = system.weights[rows]
        in_class = weights / np.bincount(self._labels, weights)[self._labels]
        self._natural, self._balanced = weights / weights.sum(), in_class / in_class.sum()
        prior = system.class_weights / system.weights.sum()
        self.guessing = self.outcome(
            np.full(len(rows), prior.argmax()), np.tile(prior, (len(rows), 1))
        )

    def outcome(self, predicted: np.ndarray, probabilities: np.ndarray) -> Outcome:
        cost = np.zeros(len(predicted))
        if self._priced:
            cost = row_costs(self._priced, self._system, self._labels, probabilities)
        return Outcome((predicted == self._labels).astype(float), cost)

    def scores(self, outcome: Outcome) -> Scores:
        return Scores(
            float(outcome.right @ self._natural),
            float(outcome.right @ self._balanced),
            float(outcome.cost @ self._natural) if self._priced else None,
        )

    def verdict(self, reduct: Outcome, full: Outcome) -> str:
        """Say in one sentence whether the reduct holds."""
        verdict = self._compare(reduct, full)
        if np.ptp(self._natural):
            verdict = verdict[:-1] + " (a weighted row is held out whole, not copy by copy)."
        return verdict

    def _beats_guessing(self, outcome: Outcome) -> bool:
        if self._priced:
            lead, error = _mean_and_error(self.guessing.cost - outcome.cost, self._natural)
            return lead > SURE * error
        sizes = np.bincount(self._labels)
        common = sizes >= min(FEW_IN_CLASS, np.sort(sizes)[-2])  # a stray class would drown a lead
        weights, chance = self._balanced * common[self._labels], 1 / common.sum()
        weights /= weights.sum()
        error = np.sqrt(chance * (1 - chance) * (weights**2).sum())
        lead, its_error = _mean_and_error(outcome.right - self.guessing.right, self._natural)
        return bool(outcome.right @ weights - chance > SURE * error or lead > SURE * its_error)

    def _compare(self, reduct: Outcome, full: Outcome) -> str:
        beats_guessing = self._beats_guessing(reduct)
        if not beats_guessing and len(self._labels) < FEW_ROWS:
            return (
                f"On unseen rows the reduct predicts no better than guessing could by luck, but "
                f"{len(self._labels)} rows are too few to tell."
            )
        ours, theirs, blind = map(self.scores, (reduct, full, self.guessing))
        if self._priced:
            if not beats_guessing:
                return (
                    "On unseen rows the reduct decides no better than guessing: it costs "
                    f"{ours.cost:.3g} a row, and treating all rows alike costs {blind.cost:.3g}."
                )
            drop, error = _mean_and_error(reduct.cost - full.cost, self._natural)
            negligible = NEGLIGIBLE * (blind.cost or 0)
            figures = (
                f"it costs {ours.cost:.3g} a row, against {theirs.cost:.3g} with all attributes"
            )
        else:
            if not beats_guessing:
                return (
                    "On unseen rows the reduct predicts no better than guessing: its balanced "
                    f"accuracy of {percent(ours.balanced_accuracy)} is within the reach of chance "
                    f"({percent(blind.balanced_accuracy)})."
                )
            drop, error, weights = max(
                (*_mean_and_error(full.right - reduct.right, weights), i)
                for i, weights in enumerate((self._natural, self._balanced))
            )
            name = ("accuracy", "balanced_accuracy")[weights and drop > NEGLIGIBLE]
            negligible = NEGLIGIBLE
            figures = (
                f"its {name.replace('_', ' ')} is {percent(getattr(ours, name))}, "
                f"against {percent(getattr(theirs, name))} with all attributes"
            )
            if ours.accuracy < blind.accuracy:
                guessed = percent(blind.accuracy)
                figures += f", though always guessing the largest class is right for {guessed}"
        if drop <= max(negligible, min(error, 2 * negligible)):
            return f"The reduct holds on unseen rows: {figures}."
        if drop <= 2 * error:
            return f"The reduct may lose something, but the rows are too few to be sure: {figures}."
        return f"The reduct loses something on unseen rows: {figures}."


def _mean_and_error(values: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    mean = float(values @ weights)
    return mean, float(np.sqrt((values - mean) ** 2 @ weights**2))


@dataclass(frozen=True)
class Bill:
    """The cost per labelled row of three-way decisions, and of the alternatives."""

    three_way: float
    usual: float  #: accepting from a probability of one half, and never deferring
    trivial: tuple[float, ...]  #: accepting all, rejecting all, deferring all


def bill(losses: Losses, shares: np.ndarray, is_member: np.ndarray, weights: np.ndarray) -> Bill:
    three_way, usual = (
        float(np.average(paid(losses, actions, is_member), weights=weights))
        for actions in (cheapest_actions(losses, shares), (shares < 0.5).astype(int))
    )
    return Bill(three_way, usual, trivial_costs(losses, np.average(is_member, weights=weights)))
