"""Tests scorecards of several sizes on held-out rows."""

from collections.abc import Sequence

from Orange.data import Table

from ...results.scorecard.held_out import Brevity
from .learner import ScorecardLearner
from .study import CardStudy


def price_of_brevity(learner: ScorecardLearner, data: Table, sizes: Sequence[int]) -> Brevity:
    return CardStudy(learner, data).brevity(sizes)
