"""A seeded table in which each column acts in a known way."""

from typing import NamedTuple

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

DIRECTIONS = {
    "income": "falls",
    "debt": "rises",
    "age": "dips",
    "tenure": "peaks",
    "rate": "rises",
    "region": "varies",
}
PAIR = {"left", "right"}
NOISE = tuple(f"noise {i}" for i in range(6))
REGIONS = tuple("abcdef")
DECISIONS = "balanced", "rare", "numeric"


class Planted(NamedTuple):
    table: Table
    threshold: float  #: from this rate on, the risk is higher by a step


def planted(seed, decision="balanced", n=4000):
    random = np.random.default_rng(seed)
    threshold = float(random.choice([8, 10, 12.5, 15, 19.5]))
    z = random.normal(size=(n, 2))
    columns = {
        "income": np.exp(10 + z[:, 0] / 2).round(),
        "debt": z[:, 1],
        "age": random.integers(18, 80, n),
        "tenure": random.uniform(0, 10, n),
        "rate": random.uniform(3, 25, n).round(2),
        "region": random.integers(0, len(REGIONS), n),
        "left": random.uniform(-1, 1, n),
        "right": random.uniform(-1, 1, n),
        NOISE[0]: random.integers(0, len(REGIONS), n),
        NOISE[1]: random.exponential(size=n),
        NOISE[2]: np.where(random.random(n) < 0.2, np.nan, random.normal(size=n)),
        **{name: random.normal(size=n) for name in NOISE[3:]},
    }
    risk = 0.7 * (z[:, 1] - z[:, 0]) + 2 * ((columns["age"] - 49) / 31) ** 2
    risk += 1.5 * (columns["rate"] >= threshold) - 2 * (columns["tenure"] / 5 - 1) ** 2
    risk += 1.0 * (columns["region"] < 2) + 1.6 * (columns["left"] * columns["right"] > 0)
    risk += random.logistic(size=n)
    attributes = [
        DiscreteVariable(name, REGIONS)
        if name in ("region", NOISE[0])
        else ContinuousVariable(name)
        for name in columns
    ]
    target = ContinuousVariable("loss")
    if decision != "numeric":
        target = DiscreteVariable("default", ("no", "yes"))
        risk = risk > np.quantile(risk, 0.92 if decision == "rare" else 0.55)
    x = np.column_stack(list(columns.values()))
    return Planted(Table.from_numpy(Domain(attributes, target), x, risk.astype(float)), threshold)
