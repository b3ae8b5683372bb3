"""Made-up tables."""

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from orangecontrib.roughsets import Dominance, Granulation, Prices


def make(values, labels, levels=None, weights=None, names=None):
    """`levels` gives each column's number of categories, 0 for a numeric one."""
    values, labels = np.array(values, float), np.array(labels, float)
    levels = np.broadcast_to(levels or 0, values.shape[1])
    names = names or [f"a{i}" for i in range(len(levels))]
    attributes = [
        DiscreteVariable(name, [f"v{i}" for i in range(size)]) if size else ContinuousVariable(name)
        for name, size in zip(names, levels, strict=True)
    ]
    n_classes = max(int(np.nanmax(labels, initial=0)) + 1, 2)
    decision = DiscreteVariable("class", [f"c{i}" for i in range(n_classes)])
    return Table.from_numpy(Domain(attributes, decision), values, labels, W=weights)


def numeric(values, numbers, levels=None):
    """As `make`, with a numeric decision."""
    table = make(values, np.zeros(len(values)), levels)
    domain = Domain(table.domain.attributes, ContinuousVariable("y"))
    return Table.from_numpy(domain, table.X, np.array(numbers, float))


def random_table(random, most_rows=40, most_columns=6):
    """Mixed columns with ties, constant and missing cells, unknown decisions and weights."""
    n_rows, n_columns = random.integers(6, most_rows), random.integers(1, most_columns + 1)
    kinds = [[0], [2, 3, 12], [0, 0, 2, 3]][random.integers(3)]
    levels = random.choice(kinds, n_columns)
    numbers = random.normal(size=(n_rows, n_columns)).round(random.choice([0, 1, 6]))
    values = np.where(
        levels > 0, random.integers(np.maximum(levels, 1), size=numbers.shape), numbers
    )
    values[:, random.random(n_columns) < 0.08] = 1
    n_classes = random.integers(2, 5)
    labels = np.floor(values[:, 0] + values[:, -1] * (random.random() < 0.5)) % n_classes
    labels = np.where(random.random(n_rows) < 0.3, random.integers(n_classes, size=n_rows), labels)
    if random.random() < 0.5:
        values[
            random.random(values.shape)
            < random.choice([0.05, 0.3, 1], n_columns, p=[0.6, 0.35, 0.05])
        ] = np.nan
        labels[random.random(n_rows) < 0.08] = np.nan
    weights = [None, None, random.integers(0, 4, n_rows) * 1.0, random.uniform(0.2, 3, n_rows)]
    weights = weights[random.integers(4)]
    labels[:2] = 0, 1
    if weights is not None:
        weights[:2] = 1
    return make(values, labels, levels.tolist(), weights)


def random_granulation(random, table, **fixed):
    names = [variable.name for variable in table.domain.attributes]
    scale = str(random.choice(["std", "robust", "range", "none"]))
    settings = {
        "radius": random.choice([0, 0.3, 0.5, 1, 2]) * (0.25 if scale == "range" else 1),
        "radii": {name: random.choice([0, 0.2, 1]) for name in names if random.random() < 0.15},
        "scale": scale,
        "metric": str(random.choice(["euclidean", "manhattan", "chebyshev"])),
        "missing": str(random.choice(["value", "any"])),
        "bins": int(random.integers(2, 6)) if random.random() < 0.15 else None,
    }
    return Granulation(**settings | fixed)


def five_of_fifty(n_rows, flipped=0.0):
    """Fifty columns of 0 to 3. The class says whether the first five sum to 8 or more."""
    random = np.random.default_rng(0)
    values = random.integers(4, size=(n_rows, 50))
    return make(values, (values[:, :5].sum(axis=1) >= 8) ^ (random.random(n_rows) < flipped), 4)


def noise(n_rows, n_columns, seed=0):
    random = np.random.default_rng(seed)
    return make(random.normal(size=(n_rows, n_columns)), np.arange(n_rows) % 2)


def shuffled(table, seed=0):
    labels = np.random.default_rng(seed).permutation(table.Y)
    return Table.from_numpy(
        Domain(table.domain.attributes, table.domain.class_var), table.X, labels
    )


def wdbc():
    from sklearn.datasets import load_breast_cancer

    found = load_breast_cancer()
    return make(found.data, found.target, names=list(map(str, found.feature_names)))


def refused():
    """Tables that no search can take, by words of the message."""
    iris = Table("iris")
    attributes, decision = iris.domain.attributes, iris.domain.class_var
    second = DiscreteVariable("second", ["a", "b"])
    infinite = iris.copy()
    with infinite.unlocked():
        infinite.X[0, 0] = np.inf
    return {
        "no target": iris.transform(Domain(attributes)),
        "is numeric": Table("housing"),
        "several targets": iris.transform(Domain(attributes, [decision, second])),
        "one class": iris[:50],
        "no rows": iris[:0],
        "no attributes": iris.transform(Domain([], decision)),
        "infinite": infinite,
    }


SURVEY_RULES = {
    frozenset({"satisfaction is high or very high", "plan is basic or premium"}),
    frozenset({"months ≥ 24", "calls ≤ 3"}),
}


def premises(model):
    texts = model.rules_table().metas[:, 0]
    return [frozenset(text[3 : text.index(" THEN")].split(" AND ")) for text in texts]


def survey(n_rows, seed=0, noise=0.06):
    """People renew if they are content and of a paid plan, or are long with us and call little."""
    random = np.random.default_rng(seed)
    scale = ["very low", "low", "medium", "high", "very high"]
    categories = {
        "satisfaction": scale, "plan": ["free", "trial", "basic", "premium"], "ease": scale,
        "region": ["north", "south", "east", "west", "abroad"], "channel": ["web", "shop", "phone"],
        "newsletter": ["no", "yes"],
    }  # fmt: skip
    numbers = {"months": (0, 60), "calls": (0, 8), "age": (18, 80), "spend": (5, 500)}
    ranges = [*((0, len(values)) for values in categories.values()), *numbers.values()]
    x = np.column_stack([random.integers(*ends, n_rows) for ends in ranges]).astype(float)
    renews = (x[:, 0] >= 3) & (x[:, 1] >= 2) | (x[:, 6] >= 24) & (x[:, 7] <= 3)
    attributes = [DiscreteVariable(*named) for named in categories.items()]
    attributes += map(ContinuousVariable, numbers)
    domain = Domain(attributes, DiscreteVariable("renews", ["no", "yes"]))
    return Table.from_numpy(domain, x, (renews ^ (random.random(n_rows) < noise)) * 1.0)


def applicants(n_rows, n_columns=10, noise=0.5, seed=0):
    """Four grades that rise with the first half of the columns. The second one is a cost."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(n_rows, n_columns))
    merit = values[:, : n_columns // 2].sum(axis=1) + noise * random.normal(size=n_rows)
    values[:, 1] *= -1
    table = make(values, np.quantile(merit, [0.25, 0.5, 0.75]).searchsorted(merit))
    names = [variable.name for variable in table.domain.attributes]
    return table, Dominance(gain=names[:1] + names[2:], cost=names[1])


def turney():
    """Turney's prices (JAIR 2, 1995) for heart_disease."""
    own = {variable.name: 1 for variable in Table("heart_disease").domain.attributes}
    own |= {"cholesterol": 5.17, "fasting blood sugar > 120": 3.1, "rest ECG": 15.5}
    shared = {
        "blood": (2.1, ("cholesterol", "fasting blood sugar > 120")),
        "thallium scan": (101.9, ("max HR", "thal")),
        "exercise test": (86.3, ("exerc ind ang", "ST by exercise", "slope peak exc ST")),
    }
    return Prices(own | {"major vessels colored": 100.9}, shared)
