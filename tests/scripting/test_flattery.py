"""flattery.py reads the variables of Orange's validation. This fails when Orange changes them."""

import pytest
from Orange import evaluation
from Orange.classification import MajorityLearner
from Orange.data import Table

from orangecontrib.roughsets.orange.evaluation.flattery import _running_validation


@pytest.mark.parametrize(
    "validation",
    [
        evaluation.CrossValidation(k=2),
        evaluation.ShuffleSplit(n_resamples=2),
        evaluation.LeaveOneOut(),
    ],
)
def test_a_learner_finds_the_validation_that_calls_it_and_the_whole_table(validation):
    seen = []

    class Spy(MajorityLearner):
        def fit_storage(self, data):
            seen.append(_running_validation())
            return super().fit_storage(data)

    table = Table("iris")[::5]
    validation(table, [Spy()], suppresses_exceptions=False)
    assert seen and all(found[0] is validation and found[1] is table for found in seen)
    Spy()(table)
    assert seen[-1] is None
