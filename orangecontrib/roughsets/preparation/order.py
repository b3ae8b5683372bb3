"""The order of a column's values, and whether more of it is better."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from Orange.data import Table, Variable
from Orange.preprocess.discretize import Discretizer

from ..core.data.directions import contradicted, trend
from ..core.data.folding import word
from ..core.data.system import dense
from ..core.exact.relations.dominance import Dominance
from ..core.exact.relations.granulation import Granulation
from ..core.options.checks import listing
from .choices import COST, GAIN, HIGH
from .spelling import spellings_of
from .tables import special_codes_in

#: In a variable's attributes, GAIN or COST. A decision that has it is known to be in order.
PREFERENCE = "preference"

#: From the least or worst. Words between two commas have the same place.
_SCALES = [
    {name: place for place, step in enumerate(scale.split(", ")) for name in step.split("/")}
    for scale in (
        "none/no, very low/vlow/lowest, low, medium/med/mid/middle/moderate/normal/average, high, "
        "very high/vhigh/highest",
        "tiny/very small, small, medium/med/mid, large/big, very large/very big/huge",
        "very bad/very poor/terrible, bad/poor, fair/average/medium/ok/okay/neutral/acceptable, "
        "good, very good/vgood, excellent",
        "none/absent, mild/slight, moderate, severe, very severe/critical",
        "never, very rarely, rarely/seldom, occasionally, sometimes, often/frequently, "
        "usually/very often, always",
        "not at all, slightly/a little, somewhat, moderately, very/a lot, extremely",
        "no/n/false, maybe, yes/y/true",
        "fail/failed, pass/passed",
        "reject/rejected/denied/declined, accept/accepted/approved/granted",
        *(
            f"strongly {no}/completely {no}/extremely {no}, very {no}, {no}, somewhat {no}, "
            f"slightly {no}, neutral/undecided/neither/neither {yes} nor {no}, slightly {yes}, "
            f"somewhat {yes}, {yes}, very {yes}, strongly {yes}/completely {yes}/extremely {yes}"
            for yes, no in (
                ("agree", "disagree"),
                ("satisfied", "dissatisfied"),
                ("satisfied", "unsatisfied"),
                ("likely", "unlikely"),
                ("important", "unimportant"),
            )
        ),
    )
]
#: Directions are judged on this many cells, in a few tenths of a second.
_SAMPLE_CELLS = 500_000
#: Nobody orders more columns than this, and each takes half a millisecond.
_MOST_COLUMNS = 2_000


def recognised(values: Sequence[str]) -> tuple[str, ...] | None:
    """Return the values from the least, if they are numbers, dates or the words of a scale."""
    words = [re.sub(r"[\s_-]+", " ", word(value, True)) for value in values]
    scale = next((scale for scale in _SCALES if all(text in scale for text in words)), None)
    if scale:
        places = np.array([scale[text] for text in words], float)
    else:
        texts = [re.sub(r"(?<=\d)\+", "", value) for value in values]  # as in `10+ years`
        spellings = spellings_of(texts)
        if len(spellings) != 1:
            return None
        places = spellings[0].read(texts)
    if np.isnan(places).any():
        return None
    return tuple(values[i] for i in places.argsort(kind="stable"))


def preference_of(variable: Variable) -> str | None:
    found = variable.attributes.get(PREFERENCE)
    return found if found in (GAIN, COST) else None


def out_of_order(data: Table, order: Granulation | None) -> Iterator[str]:
    """Name the columns of an order whose values are a known scale, but shuffled.

    Raise if the data contradict most directions, unless someone has named the good class.
    """
    if not isinstance(order, Dominance):
        return
    _require_good_end(data, order)
    for variable in data.domain.variables:
        is_ordered = variable.name in (*order.gain, *order.cost, data.domain.class_var.name)
        known = recognised(variable.values) if is_ordered and variable.is_discrete else None
        if known and variable.values not in (known, known[::-1]):
            yield (
                f"The values of '{variable.name}' are taken in the order {listing(variable.values)}"
                f", not {listing(known)}. Put them in order in Decision Table or Edit Domain."
            )


def _require_good_end(data: Table, order: Dominance) -> None:
    decision = data.domain.class_var
    directed = [v for v in data.domain.attributes if v.name in (*order.gain, *order.cost)]
    if decision is None or preference_of(decision) or not directed:
        return
    cells = np.transpose([_places(data, variable, {}) for variable in directed])
    signs = [1 if variable.name in order.gain else -1 for variable in directed]
    against = contradicted(cells, signs, _places(data, decision, {}))
    if not against:
        return
    start = f"The data contradict the directions of {listing(directed[i].name for i in against)}"
    if decision.is_continuous:
        raise ValueError(
            f"{start}, if a higher '{decision.name}' is the better one. Swap the directions, or "
            f"keep them against the data by decision_table(data, good='{HIGH}')."
        )
    raise ValueError(
        f"{start}, if '{decision.values[-1]}' is the good class of '{decision.name}'. Say which "
        f"class is good, in Decision Table or by decision_table(data, good={decision.values[0]!r})."
    )


def arranged(values: Sequence[str], order: Sequence[str]) -> tuple[str, ...]:
    """Return the values in a saved order, and last those that it lacks."""
    place = {value: i for i, value in enumerate(order)}
    return tuple(sorted(values, key=lambda value: place.get(value, len(place))))


def suggest_directions(table: Table, orders: dict[str, tuple[str, ...]]) -> dict[str, str]:
    """Return the conditions whose ranks rise or fall with the decision's, beyond chance.

    `orders` has the categorical columns whose order is known. Two values need none.
    """
    decision = table.domain.class_var
    ranked = [variable for variable in table.domain.attributes if has_order(variable, orders)]
    if not 0 < len(ranked) <= _MOST_COLUMNS or decision is None or not has_order(decision, orders):
        return {}
    rows = np.flatnonzero(~np.isnan(dense(table.Y).ravel()))
    rows = np.random.default_rng(0).permutation(rows)[: max(200, _SAMPLE_CELLS // len(ranked))]
    sample = table[rows]
    decided = _places(sample, decision, orders)
    trends = {v.name: trend(_places(sample, v, orders), decided, errors=2) for v in ranked}
    return {name: GAIN if sign > 0 else COST for name, sign in trends.items() if sign}


def _places(table: Table, variable: Variable, orders: dict[str, tuple[str, ...]]) -> np.ndarray:
    cells = table.get_column(variable)
    if variable.name not in orders:
        codes = special_codes_in([variable]).get(variable.name, ())
        return np.where(np.isin(cells, codes), np.nan, cells)
    place = {value: i for i, value in enumerate(orders[variable.name])}
    places = np.array([*(place[value] for value in variable.values), np.nan])
    return places[np.nan_to_num(cells, nan=-1).astype(int)]


def has_order(variable: Variable, orders: dict[str, tuple[str, ...]]) -> bool:
    if variable.is_continuous or isinstance(variable.compute_value, Discretizer):
        return True
    return variable.name in orders or len(variable.values) == 2
