"""A made-up table in which each positive row has one known cause."""

import numpy as np

from tests.made_up import table_of


def planted(seed, n=600):
    """Return a table and each row's cause: a high x0, a low x1, a category of x2, or none (-1)."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(n, 6))
    x[:, 2] = random.integers(0, 3, n)
    causes = random.choice([-1, 0, 1, 2], n, p=[0.7, 0.1, 0.1, 0.1])
    x[causes == 0, 0] += 5
    x[causes == 1, 1] -= 5
    x[causes == 2, 2] = 3
    return table_of(x, (causes >= 0) ^ (random.random(n) < 0.02), [2]), causes
