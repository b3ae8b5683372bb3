"""Scorecards with all that an export must carry, and new rows for each."""

from functools import cache

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.preparation.tables import SPECIAL_CODES

PURPOSES = "car", "o'clock <&>", 'say "hi"', "Möbel", "new"
REASONS = {"debt": ("R<1>", "Debt & more"), "purpose": "R'2"}
SETTINGS = {
    "plain": {},
    "toward the common class": {"target": "no", "cutoff": 35},
    "scaled": {
        "scale": rs.Scale(good="no", nonnegative=True),
        "cutoff": 520,
        "reasons": REASONS,
        "cuts": {"income": [-1, 0, 0.5, 1]},
        "points": {"income": {0.2: 33, None: 5}},
    },
    "odds that are no power of two": {"scale": rs.Scale(points=200, odds=0.3, double=12.5)},
}


def applicants(n=1500, number=False):
    """The rows have missing cells, special codes and a pair. None has the purpose 'new'."""
    random = np.random.default_rng(0)
    x = np.c_[random.normal(size=(n, 3)).round(1), random.integers(4, size=n)]
    risk = x[:, 1] - x[:, 0] + x[:, 2] / 2 + 3 * ((x[:, 1] > 0) == (x[:, 3] > 1)) - 3
    x[random.random(x.shape) < 0.04] = np.nan
    for code, effect in ((9998, -2), (9999, 2)):
        rows = random.random(n) < 0.05
        x[rows, 1] = code
        risk[rows] += effect
    risk += random.logistic(size=n)
    columns = [*map(ContinuousVariable, ("income", "debt", "Total"))]
    columns[1].attributes[SPECIAL_CODES] = "9998;9999"
    columns.append(DiscreteVariable("purpose", PURPOSES))
    decision = ContinuousVariable("loss") if number else DiscreteVariable("default", ("no", "yes"))
    return Table.from_numpy(Domain(columns, decision), x, risk if number else 1.0 * (risk > 0))


@cache
def card(name):
    """Return a model, and new rows of which some have the unseen purpose."""
    table = applicants(number=name == "number")
    model = rs.ScorecardLearner(lines=40, **SETTINGS.get(name, {}))(table)
    assert any(len(term.ranges) == 2 for term in model.card.terms)
    new = table[:120].copy()
    with new.unlocked():
        new.X[:6, 3] = 4
    return model, new


def reason_codes(model, rows):
    """Return rows x the three codes that `explain` gives for the bad class; None for no reason."""
    explained = rs.explain(rows, model, target=model.bad_class)
    if "Reason code 1" in explained.domain:
        columns = [explained.get_column(f"Reason code {rank}") for rank in (1, 2, 3)]
    else:
        texts = [explained.get_column(f"Reason {rank}") for rank in (1, 2, 3)]
        columns = [[text.partition(" is ")[0] for text in own] for own in texts]
    return [[code or None for code in row] for row in zip(*columns, strict=True)]
