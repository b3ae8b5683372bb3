"""Seeded tables of each kind that validation must get right, as noise and with a plain signal.

In a table with a signal, the column `x0` decides and no other does. In one without, no column tells
anything about a new case, however much it may seem to. The Group and the Time are in the recipe.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from orangecontrib.roughsets.storage import recipe

N_COLUMNS = 6
#: The signal's deviation, where that of the noise in the decision is 1.
STRENGTH = 2.5
RARE_SHARE = 0.06
N_CLASSES = 8


class Rows(NamedTuple):
    x: np.ndarray
    latent: np.ndarray  #: the decision, before it is cut into classes
    weights: np.ndarray | None = None
    groups: np.ndarray | None = None
    times: np.ndarray | None = None


def plain(random, n, strength):
    x = random.normal(size=(n, N_COLUMNS))
    return Rows(x, strength * x[:, 0] + random.normal(size=n))


def weighted(random, n, strength):
    return plain(random, n, strength)._replace(weights=random.geometric(0.4, n) * 1.0)


def twice(random, n, strength):
    once = plain(random, n // 2, strength)
    rows = random.permutation(n // 2 * 2) // 2
    return Rows(once.x[rows], once.latent[rows])


def few_distinct(random, n, strength):
    """Customers on 20 tariffs. The decision follows the tariff, and not smoothly."""
    tariffs = random.normal(size=(20, N_COLUMNS))
    tariffs[:, 0] = np.arange(20)
    tariffs[:, 1:] = tariffs[:, 1:] > 0
    effects = random.permutation(np.linspace(-1.7, 1.7, 20))
    chosen = random.integers(20, size=n)
    return Rows(tariffs[chosen], strength * effects[chosen] + random.normal(size=n))


def grouped(n_groups, random, n, strength):
    """Each group has its own level of the decision and of each column. Two are constant in it."""
    groups = random.permutation(n) % n_groups
    within = random.normal(size=(n, N_COLUMNS)) * [1, 1, 1, 0.3, 0, 0]
    x = within + (random.normal(size=(n_groups, N_COLUMNS)) * [0.3, 1, 1, 1, 1, 1])[groups]
    # A signal is not plain if a new group has its classes in quite other places.
    levels = random.permutation(np.linspace(-1, 1, n_groups)) * (0.3 if strength else 1.2)
    return Rows(x, strength * x[:, 0] + levels[groups] + random.normal(size=n), groups=groups)


def patients(n_groups, random, n, strength):
    """Each patient has one decision, and visits that are nearly alike."""
    each = plain(random, n_groups, strength)
    groups = random.permutation(n) % n_groups
    x = each.x[groups] + 0.1 * random.normal(size=(n, N_COLUMNS))
    return Rows(x, each.latent[groups], groups=groups)


def drifting(random, n, strength):
    """The level of the decision drifts, and with it the share of a class."""
    rows = plain(random, n, strength)
    drift = np.linspace(-1.2, 1.2, n)
    return Rows(rows.x, rows.latent + drift, times=np.arange(n) * 1.0)


def walks(random, n, strength):
    """The decision and the columns are unrelated random walks. A signal is a column that is not."""
    paths = random.normal(size=(n, N_COLUMNS + 1)).cumsum(axis=0)
    paths = (paths - paths.mean(axis=0)) / paths.std(axis=0)
    x = paths[:, 1:]
    if strength:
        x[:, 0] = random.normal(size=n)
    latent = strength * x[:, 0] + paths[:, 0] + 0.3 * random.normal(size=n)
    return Rows(x, latent, times=np.arange(n) * 1.0)


def dying(random, n, strength):
    """The column `x1` decides in the first half, and never after."""
    rows = plain(random, n, strength)
    early = STRENGTH * rows.x[:, 1] * (np.arange(n) < n / 2)
    latent = rows.latent + early
    for half in np.array_split(latent, 2):
        half /= half.std()
    return Rows(rows.x, latent, times=np.arange(n) * 1.0)


def groups_in_time(random, n, strength):
    """Thirty groups last through the whole time, while the decision drifts."""
    rows = grouped(30, random, n, strength)
    return rows._replace(latent=rows.latent + np.linspace(-1, 1, n), times=np.arange(n) * 1.0)


KINDS = {
    "plain": plain,
    "weighted": weighted,
    "twice": twice,
    "few distinct": few_distinct,
    **{f"{count} groups": partial(grouped, count) for count in (2, 5, 10, 30, 200)},
    "200 patients": partial(patients, 200),
    "drifting": drifting,
    "walks": walks,
    "dying": dying,
    "groups in time": groups_in_time,
}
DECISIONS = ("balanced", "rare", "many", "numeric")


def table(kind, decision="balanced", *, signal, seed=0, n=600):
    """Return a table of one of `KINDS`, with one of `DECISIONS`."""
    random = np.random.default_rng([seed, DECISIONS.index(decision), signal])
    return table_from(KINDS[kind](random, n, STRENGTH * signal), decision)


def table_from(rows, decision="balanced"):
    target, y = _decided(rows.latent, decision)
    metas = {}
    if rows.groups is not None:
        names = [f"g{group}" for group in range(rows.groups.max() + 1)]
        metas[DiscreteVariable("group", names)] = rows.groups
    if rows.times is not None:
        metas[ContinuousVariable("time")] = rows.times
    attributes = [ContinuousVariable(f"x{i}") for i in range(rows.x.shape[1])]
    cells = np.array(list(metas.values()), float).reshape(len(metas), len(y)).T
    data = Table.from_numpy(Domain(attributes, target, list(metas)), rows.x, y, cells, rows.weights)
    roles = recipe.Recipe(
        groups=None if rows.groups is None else "group", time=None if rows.times is None else "time"
    )
    return recipe.attach(data, roles) if metas else data


def _decided(latent, decision):
    if decision == "numeric":
        return ContinuousVariable("y"), latent
    if decision == "many":
        cuts = np.quantile(latent, np.arange(1, N_CLASSES) / N_CLASSES)
        names = [f"c{label}" for label in range(N_CLASSES)]
        return DiscreteVariable("y", names), cuts.searchsorted(latent) * 1.0
    cut = np.quantile(latent, 0.5 if decision == "balanced" else 1 - RARE_SHARE)
    return DiscreteVariable("y", ("no", "yes")), (latent > cut) * 1.0
