"""How rules decide a row: by a vote, or by the first one that it meets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..voting import led_by, winners
from .rule import Rule, rows_of


class Verdicts(NamedTuple):
    labels: np.ndarray
    probabilities: np.ndarray
    reasons: np.ndarray  #: the rule behind each row; -1 if there is none
    covered: np.ndarray  #: whether the row meets that rule, and it is not the default


def decide(rules: Sequence[Rule], values: np.ndarray, class_weights: np.ndarray) -> Verdicts:
    is_list = rules and rules[-1].is_default
    return (_in_turn if is_list else _by_vote)(rules, values, class_weights)


def _in_turn(rules: Sequence[Rule], values: np.ndarray, class_weights: np.ndarray) -> Verdicts:
    reasons = np.empty(len(values), int)
    for i, rows in enumerate(rows_of(rules, values, in_turn=True)):
        reasons[rows] = i
    labels = np.array([rule.label for rule in rules])
    smoothed = np.array([rule.covered for rule in rules]) + class_weights / class_weights.sum()
    shares = led_by(smoothed / smoothed.sum(axis=1, keepdims=True), labels)
    return Verdicts(labels[reasons], shares[reasons], reasons, reasons < len(rules) - 1)


def _by_vote(rules: Sequence[Rule], values: np.ndarray, class_weights: np.ndarray) -> Verdicts:
    """The rules that match vote with their support. If none does, those vote that miss the fewest
    conditions, times the share that they meet. If no condition is met, the largest class wins.

    Rules come strongest first, and a row's reason is the first that voted for its class.
    """
    votes = np.zeros((len(values), len(class_weights)))
    voters, fewest = np.full(votes.shape, -1, np.int32), np.full(len(values), np.inf)
    values = np.asfortranarray(values)
    for i, rule in enumerate(rules):
        met = sum((condition.holds(values) for condition in rule.conditions), np.zeros(len(values)))
        unmet = np.where((met > 0) | (not rule.conditions), len(rule.conditions) - met, np.inf)
        nearer = np.flatnonzero(unmet < fewest)
        votes[nearer], voters[nearer], fewest[nearer] = 0, -1, unmet[nearer]
        voting = np.flatnonzero((unmet == fewest) & (unmet < np.inf))
        voters[voting[voters[voting, rule.label] < 0], rule.label] = i
        votes[voting, rule.label] += rule.support * (
            1 - unmet[voting] / (len(rule.conditions) or 1)
        )
    smoothed = (
        votes + class_weights / class_weights.sum() * (1 + votes.sum(1) * (fewest > 0))[:, None]
    )
    chosen = winners(votes, class_weights)
    shares = led_by(smoothed / smoothed.sum(axis=1, keepdims=True), chosen)
    return Verdicts(chosen, shares, voters[np.arange(len(chosen)), chosen], fewest == 0)
