"""Tables whose true columns are known. Each maker returns a table and its sets of twins."""

from dataclasses import dataclass

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from orangecontrib.roughsets.orange.reducers.base import Reducer


@dataclass
class Kept:
    names: tuple
    order: tuple = ()
    sources: tuple = ()
    warnings: tuple = ()


class Fixed(Reducer):
    """A reducer that keeps what it is told to, and remembers what it saw."""

    def __init__(self, *names, is_exact=True):
        self.names, self.seen, self.is_exact = names, [], is_exact

    def _search(self, data, progress):
        self.seen.append(data)
        return Kept(self.names)

    def _takes_numbers(self):
        return True


def table_of(x, y, categorical=()):
    """A boolean decision is a class, and any other a number."""
    attributes = [
        DiscreteVariable(f"x{i}", _values(int(np.nanmax(x[:, i])) + 1))
        if i in categorical
        else ContinuousVariable(f"x{i}")
        for i in range(x.shape[1])
    ]
    target = DiscreteVariable("y", ("no", "yes")) if y.dtype == bool else ContinuousVariable("y")
    return Table.from_numpy(Domain(attributes, target), x.astype(float), y.astype(float))


def _values(count):
    return tuple("abcdefgh"[:count]) if count <= 8 else tuple(f"v{i}" for i in range(count))


def alone(count):
    return [{f"x{i}"} for i in range(count)]


def loans(random, n=1200):
    """13% default. A skewed income, two numbers and a category matter among 30 columns."""
    x, categorical = random.normal(size=(n, 30)), [3, *range(20, 30)]
    x[:, categorical] = random.integers(0, 4, (n, 11))
    risk = -3 - x[:, 0] + x[:, 1] + 0.7 * x[:, 2] + 1.3 * (x[:, 3] == 1)
    x[:, 0] = np.exp(10 + x[:, 0])
    return table_of(x, random.logistic(size=n) < risk, categorical), alone(4)


def genes(random):
    x, y = random.normal(size=(80, 3000)), np.arange(80) % 2 == 0
    x[y, :5] += 1.5
    return table_of(x, y), alone(5)


def sensors(random, n=600, deciding=3):
    """Eight signals, each measured five times."""
    signals = random.normal(size=(n, 8))
    x = signals.repeat(5, axis=1) + 0.1 * random.normal(size=(n, 40))
    y = signals[:, :deciding].sum(axis=1) + 0.5 * random.normal(size=n) > 0
    return table_of(x, y), [{f"x{5 * i + j}" for j in range(5)} for i in range(deciding)]


def pair(random, n=400):
    x = random.normal(size=(n, 20))
    return table_of(x, (x[:, 0] > 0) ^ (x[:, 1] > 0) ^ (random.random(n) < 0.05)), alone(2)


def far_value(random):
    x = random.normal(size=(300, 10))
    y = (x[:, 0] > 0) ^ (random.random(300) < 0.02)
    x[0, 0] = 9999
    return table_of(x, y), alone(1)


def friedman(random, n=500):
    x = random.random((n, 50))
    y = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + x[:, 3:5] @ [10, 5]
    return table_of(x, y + random.normal(size=n)), alone(5)


def skewed_number(random):
    """Three columns decide a skewed number, one value of which is far."""
    x = random.normal(size=(500, 20))
    y = np.exp(x[:, :3] @ [1, 1, 0.7] + 0.4 * random.normal(size=500))
    y[0] = 1e7
    return table_of(x, y), alone(3)


def spectra(random, n=240):
    """A hundred columns are nearly one curve. The decision is the height of a small bump in it."""
    at, fat = np.linspace(0, 1, 100), random.gamma(2, size=n)
    shapes = [
        at * 0 + 1,
        0.15 * at,
        *(np.exp(-(((at - c) / 0.12) ** 2)) / 20 for c in (0.15, 0.75)),
    ]
    x = random.normal(size=(n, 4)) @ np.array(shapes) + 0.002 * random.normal(size=(n, 100))
    x += (0.15 * fat)[:, None] * np.exp(-(((at - 0.4) / 0.06) ** 2))
    return table_of(x, fat + 0.1 * random.normal(size=n)), []


def office(random, n=200_000):
    """Weak signals in many rows. x0 and x1 are plain, x2 is a postcode of 500 values, x3 a flag in
    one row of 1,000, and x4 to x7 are weak. The other eleven are useless: x8 has 800 values."""
    x = random.normal(size=(n, 19))
    x[:, 2] = random.integers(500, size=n)
    x[:, 3] = random.random(n) < 0.001
    x[:, 8] = random.integers(800, size=n)
    x[:, 9:12] = random.integers(5, size=(n, 3))
    risk = -1.5 + 0.7 * x[:, 0] + 0.5 * x[:, 1] + 7 * x[:, 3] + 0.06 * x[:, 4:8].sum(axis=1)
    risk += random.normal(0, 0.65, 500)[x[:, 2].astype(int)]
    return table_of(x, random.logistic(size=n) < risk, [2, 3, 8, 9, 10, 11]), alone(8)


def parity(random, n=4000):
    """Three columns decide together, and no one or two of them tell anything."""
    x = random.normal(size=(n, 20))
    return table_of(x, (x[:, :3].prod(axis=1) > 0) ^ (random.random(n) < 0.05)), alone(3)


def shuffled(table, random):
    return Table.from_numpy(table.domain, table.X, random.permutation(table.Y))
