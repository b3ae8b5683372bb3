"""The least what-if of a small table, by asking the model about every combination of values."""

from itertools import product

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table
from scipy.stats import rankdata

from tests.made_up import table_of


def small_table(kind, random, n=1500):
    """Three numbers and a category, with six values each."""
    x = random.integers(6, size=(n, 4)).astype(float)
    total = 0.7 * (x[:, 0] - x[:, 1]) + abs(x[:, 2] - 2) + 1.5 * (x[:, 3] % 3) - 3
    if kind == "pair":
        total += 5 * ((x[:, 0] > 2) == (x[:, 2] > 2)) - 2.5
    total += random.logistic(size=n)
    if kind != "three classes":
        return table_of(x, total if kind == "number" else total > 1.5, [3])
    decision = DiscreteVariable("y", ("a", "b", "c"))
    domain = Domain(table_of(x, total, [3]).domain.attributes, decision)
    return Table.from_numpy(domain, x, np.digitize(total, [-2, 2]))


def cost_of(old, new, table):
    """The changed cells, plus a thousandth of the shares of the rows that they pass."""
    costs = 0
    for i, variable in enumerate(table.domain.attributes):
        cells = table.X[:, i]
        order = cells.argsort()
        before, after = (
            np.interp(own[..., i], cells[order], rankdata(cells)[order] / len(cells))
            for own in (old, new)
        )
        distances = 0.5 if variable.is_discrete else abs(after - before)
        costs = costs + (old[..., i] != new[..., i]) * (1 + distances / 1000)
    return costs


def least_cost(rows, model, table, target, limits):
    grid = np.array(list(product(*map(np.unique, table.X.T))))
    answers = model(Table.from_numpy(Domain(table.domain.attributes), grid))
    own = model(rows)[:, None]
    if table.domain.has_continuous_class:
        is_wanted = np.where(own <= target, answers >= target, answers <= target)
    elif target is None:
        is_wanted = answers != own
    else:
        is_wanted = np.tile(answers == table.domain.class_var.values.index(target), (len(own), 1))
    for name, limit in limits.items():
        variable, i = table.domain[name], table.domain.index(name)
        old, new = rows.X[:, i, None], grid[:, i]
        is_wanted &= (old == new) | _is_allowed(variable, limit, old, new)
    return np.where(is_wanted, cost_of(rows.X[:, None], grid, table), np.inf).min(axis=1)


def _is_allowed(variable, limit, old, new):
    if variable.is_discrete:
        return np.isin(new, [variable.values.index(value) for value in limit])
    low, high, way = (None, None, limit) if isinstance(limit, str) else (*limit, "any")[:3]
    is_within = (new >= (-np.inf if low is None else low)) & (new <= (high or np.inf))
    return is_within & {"up": new > old, "down": new < old, "any": True}[way]
