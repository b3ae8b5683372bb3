"""Why a column cannot be read, and the remedy."""

import numpy as np
from Orange.data import Table, Variable

from ...core.data.profile import ColumnProfile
from ...core.inference.readability import Fault, size_ratio
from ...core.options.checks import listing
from ...preparation.made.base import Made
from ...preparation.made.texts import FromText
from ...preparation.recode import texts_of
from ...results.wording import percent

_TRAIN_ANEW = "If these values are right, train the model anew on rows like these."


def refusal(
    fault: Fault, variable: Variable, profile: ColumnProfile, cells: np.ndarray, data: Table
) -> str:
    name = variable.name
    if fault is Fault.EMPTY and isinstance(variable.compute_value, FromText):
        name = variable.compute_value.text
    if fault is Fault.NOT_YET_RECORDED:
        return (
            f"'{name}' all but gave the decision away in training, and these rows lack some of the "
            "values that it had there. It seems to be filled in only after the decision, so the "
            "answers would be wrong. Train the model anew: without it or, if it is known "
            "beforehand, after saying so."
        )
    made = variable.compute_value
    if fault is Fault.EMPTY and isinstance(made, Made) and not isinstance(made, FromText):
        return (
            f"'{name}' cannot be made in {percent(np.isnan(cells).mean())} of these rows. Fill in "
            f"{listing(made.sources)} as for training, or train the model without it."
        )
    if fault is Fault.EMPTY:
        return (
            f"'{name}' is empty in {percent(np.isnan(cells).mean())} of these rows, but was in "
            f"{percent(profile.missing)} for training. Fill it in, or train the model without it."
        )
    if fault is Fault.RESCALED:
        ratio = size_ratio(profile, cells)
        size = (
            f"{ratio:.3g} times as large as" if ratio > 1 else f"1/{1 / ratio:.3g} of what it was"
        )
        return (
            f"'{name}' seems to be in another unit: it is about {size} in training, where it ran "
            f"from {profile.percentiles[0]:g} to {profile.percentiles[-1]:g}. Convert it. "
            f"{_TRAIN_ANEW}"
        )
    is_unknown = profile.is_unknown(cells)
    texts, rows = texts_of(data.domain[name], data.get_column(name))
    unknown = [texts[i] for i in np.unique(rows[is_unknown])]
    known = [variable.values[i] for i in np.flatnonzero(np.asarray(profile.counts))]
    return (
        f"In {percent(is_unknown.mean())} of these rows '{name}' has values that the model has "
        f"never seen: {listing(unknown, 3)}. Write them as in training: {listing(known, 3)}. "
        f"{_TRAIN_ANEW}"
    )
