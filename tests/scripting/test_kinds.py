"""A slice of benchmarks/kinds.py: each kind of table once, with the decisions in turn."""

from itertools import cycle

import pytest

from benchmarks.kinds import check_passes, prediction_passes
from tests import kinds

CELLS = list(zip(kinds.KINDS, cycle(kinds.DECISIONS)))


@pytest.mark.parametrize(("kind", "decision"), CELLS)
def test_prediction_finds_a_plain_signal_and_lets_no_noise_pass(kind, decision):
    for signal in False, True:
        assert prediction_passes(kinds.table(kind, decision, signal=signal), signal) == signal


@pytest.mark.parametrize(
    ("kind", "decision", "signal"),
    [
        ("few distinct", "balanced", True),
        ("2 groups", "rare", True),
        ("drifting", "balanced", False),
        ("walks", "numeric", False),
        ("dying", "balanced", False),
    ],
)
def test_so_does_the_check(kind, decision, signal):
    assert check_passes(kinds.table(kind, decision, signal=signal, n=400), signal) == signal
