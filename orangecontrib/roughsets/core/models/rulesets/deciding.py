"""How rules decide a row: by a vote, or by the first one that it meets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..voting import led_by, winners
from .rule import Rule, is_list, rows_of


class Rulings(NamedTuple):
    labels: np.ndarray
    probabilities: np.ndarray
    reasons: np.ndarray  #: the rule behind each row; -1 if there is none
    covered: np.ndarray  #: whether the row meets that rule, and it is not the default


def decide(rules: Sequence[Rule], values: np.ndarray, class_weights: np.ndarray) -> Rulings:
    if is_list(rules):
        return _in_turn(rules, values, class_weights)
    return _by_vote(rules, values, class_weights)


def _in_turn(rules: Sequence[Rule], values: np.ndarray, class_weights: np.ndarray) -> Rulings:
    reasons = np.empty(len(values), int)
    for i, rows in enumerate(rows_of(rules, values, in_turn=True)):
        reasons[rows] = i
    answers = np.array([rule.answer for rule in rules])
    smoothed = np.array([rule.covered for rule in rules]) + class_weights / class_weights.sum()
    shares = led_by(smoothed / smoothed.sum(axis=1, keepdims=True), answers)
    return Rulings(answers[reasons], shares[reasons], reasons, reasons < len(rules) - 1)


def _by_vote(rules: Sequence[Rule], values: np.ndarray, class_weights: np.ndarray) -> Rulings:
    """The rules that match vote with their support. If none does, those vote that miss the fewest
    conditions, times the share that they meet. If no condition is met, the largest class wins.

    Rules come strongest first, and a row's reason is the first that voted for its class.
    """
    values = np.asfortranarray(values)
    votes = np.zeros((len(values), len(class_weights)))
    first_voters = np.full(votes.shape, -1, np.int32)
    fewest_unmet = np.full(len(values), np.inf)
    for i, rule in enumerate(rules):
        unmet = _unmet(rule, values)
        nearer = np.flatnonzero(unmet < fewest_unmet)
        votes[nearer] = 0
        first_voters[nearer] = -1
        fewest_unmet[nearer] = unmet[nearer]
        voting = np.flatnonzero((unmet == fewest_unmet) & (unmet < np.inf))
        first_voters[voting[first_voters[voting, rule.label] < 0], rule.label] = i
        share_met = 1 - unmet[voting] / max(len(rule.conditions), 1)
        votes[voting, rule.label] += rule.support * share_met

    # The classes' own shares count as one row, and beside near rules as much again as their votes.
    covered = fewest_unmet == 0
    prior_weight = 1 + np.where(covered, 0, votes.sum(axis=1))
    smoothed = votes + class_weights / class_weights.sum() * prior_weight[:, None]
    chosen = winners(votes, class_weights)
    shares = led_by(smoothed / smoothed.sum(axis=1, keepdims=True), chosen)
    return Rulings(chosen, shares, first_voters[np.arange(len(chosen)), chosen], covered)


def _unmet(rule: Rule, values: np.ndarray) -> np.ndarray:
    """Return how many conditions each row misses; infinity if it misses all of them."""
    unmet = np.zeros(len(values))
    for condition in rule.conditions:
        unmet += ~condition.holds(values)
    if rule.conditions:
        unmet[unmet == len(rule.conditions)] = np.inf
    return unmet
