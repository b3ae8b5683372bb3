"""Keeps Orange's own validation from flattering our learners.

Test and Score deals rows into folds at random, whatever their Group or Time, and it does not know
that the columns of Reduced Data were chosen by looking at the rows that it holds out.

The rows that a model is asked about cannot tell such a test from a known patient's next visit. The
caller can, so a learner looks for Orange's validation among its callers, and reads its folds.
Orange tells a learner nothing of them, so this is the one place that reads a caller's variables.
tests/scripting/test_flattery.py fails if Orange renames them.
"""

import traceback
from typing import Any

import numpy as np
from Orange.data import Table
from Orange.evaluation.testing import TestOnTestData, TestOnTrainingData, Validation

from ...preparation.roles import group_codes, times_in
from ...storage import recipe
from ..reducers.base import Reducer

REDUCED = (
    "This table is reduced already: its columns were chosen by looking at all of its rows, so a "
    "score on held-out rows would be too good. Give Reduct Check the whole table, with the Learner "
    "output of the widget that reduced it. In a script, use ReducedLearner."
)
_REMEDY = "so the score would be too good. Use Reduct Check, or evaluate() in a script."


def refuse_flattering_test(reducer: Reducer[Any] | None = None) -> None:
    """Raise if this fit is part of a validation that flatters. A reducer may name the roles."""
    running = _running_validation()
    if running is None:
        return
    validation, data = running
    carried = recipe.read(data)[0]
    if carried.reduced:
        raise ValueError(REDUCED)
    groups = (reducer and reducer.groups) or carried.groups
    time = (reducer and reducer.time) or (None if carried.time_guessed else carried.time)
    if groups:
        codes = group_codes(data, groups)
        splits = validation.get_indices(data)
        if any(np.isin(codes[test], codes[train]).any() for train, test in splits):
            raise ValueError(
                f"This test learns from some rows of a '{groups}' and is scored on others of the "
                f"same, {_REMEDY}"
            )
    if time:
        times = times_in(data, time)
        splits = validation.get_indices(data)
        if any((times[train] > np.fmin.reduce(times[test])).any() for train, test in splits):
            raise ValueError(
                f"This test learns from rows that are later by '{time}' than those it is scored "
                f"on, {_REMEDY}"
            )


def _running_validation() -> tuple[Validation, Table] | None:
    """Return the validation that is splitting a table on this thread, and that table."""
    for frame, _ in traceback.walk_stack(None):
        if frame.f_code is Validation.__call__.__code__:
            validation = frame.f_locals["self"]
            if not isinstance(validation, TestOnTestData | TestOnTrainingData):
                return validation, frame.f_locals["data"]
    return None
