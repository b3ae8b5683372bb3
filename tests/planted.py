"""A seeded table of loans, in which a change, a proxy and a leak can be planted."""

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

NUMBERS = ("income", "debt", "rate", "age", "tenure", "cards", "height", "calls")


def loans(seed, *, change=False, shift=False, proxy=False, leak=False, numeric=False, n=1500):
    """About one loan in six is bad. `rate` goes with `debt`, and has no effect of its own.

    change: `debt` stops mattering halfway. shift: `tenure` rises by half a deviation there.
    proxy: `height` tells `sex`. leak: `calls` are made for nearly all bad loans and few good ones.
    """
    random = np.random.default_rng(seed)
    x = dict(zip(NUMBERS, random.normal(size=(len(NUMBERS), n)), strict=True))
    region = random.integers(4, size=n)
    sex = random.integers(2, size=n)
    is_late = np.arange(n) >= n / 2
    x["rate"] = 0.6 * x["debt"] + 0.8 * x["rate"]
    x["tenure"] += 0.5 * is_late * shift
    x["height"] += 1.2 * sex * proxy
    debt = np.where(is_late & change, 0, 1.2)
    risk = -2.3 - 0.7 * x["income"] + debt * x["debt"] + 0.5 * (region == 1) + 0.3 * x["tenure"]
    risk += random.logistic(size=n)
    is_called = random.random(n) < np.where((risk > 0) & leak, 0.965, 0.056)
    x["calls"] = is_called * random.integers(1, 6, n)
    if numeric and leak:
        x["calls"] = risk + 0.4 * random.normal(size=n)
    domain = Domain(
        [*map(ContinuousVariable, NUMBERS), DiscreteVariable("region", tuple("NESW"))],
        ContinuousVariable("loss") if numeric else DiscreteVariable("loan", ("good", "bad")),
        [ContinuousVariable("day"), DiscreteVariable("sex", ("female", "male"))],
    )
    values = np.column_stack([*x.values(), region])
    metas = np.column_stack([np.arange(n), sex]).astype(float)
    return Table.from_numpy(domain, values, risk if numeric else (risk > 0) * 1.0, metas)
