"""How often the 90% interval of the top cases holds the hits of a new file."""

import numpy as np
from Orange.classification import LogisticRegressionLearner, NaiveBayesLearner
from Orange.data import Domain

from orangecontrib import roughsets as rs
from tests.promised import World, covers
from tests.scripting.test_promises import loans

from .common import Report, Tables, main

RUNS = 1000
_PLAIN = World(level=-1.5, slope=1.5, n_rows=2000)
_RARE = World(level=-4.5, slope=1.6, n_rows=2000)
WORLDS = {
    "Plain": _PLAIN,
    "300 labelled rows": _PLAIN._replace(n_rows=300),
    "20,000 labelled rows": _PLAIN._replace(n_rows=20_000),
    "Overconfident": _PLAIN._replace(boldness=4),
    "Useless": _PLAIN._replace(is_useless=True),
    "Rare class": _RARE,
    "100 groups": _PLAIN._replace(n_groups=100, group_spread=1.2),
    "20 groups": _PLAIN._replace(n_groups=20, group_spread=1.0),
    "300 patients": _PLAIN._replace(n_rows=3000, n_groups=300, one_class_a_group=True),
    "Rare class in 100 groups": _RARE._replace(n_groups=100, group_spread=1.2),
    "Drifting": _PLAIN._replace(n_rows=24_000, n_groups=12, group_spread=0.4, in_time=True),
}
#: Of 2,000 new cases.
LISTED = (50, 200, 600)


def coverage(_tables: Tables) -> None:
    report = Report("World", {f"Top {n}": ".1f" for n in LISTED})
    random = np.random.default_rng(1)
    for name, world in WORLDS.items():
        shares = [np.mean([covers(world, 2000, n, random) for _ in range(RUNS)]) for n in LISTED]
        report.add(name, [100 * share for share in shares])
    report.summarize("Median", np.median)


def fitted(_tables: Tables) -> None:
    """The whole way, from a fitted model and no calibration rows. 6% are of the class."""
    report = Report("Learner", {"Top 200": ".1f"})
    for learner in (LogisticRegressionLearner(), NaiveBayesLearner()):
        held = []
        for seed in range(150):
            new = loans(1000 + seed)
            rows = new.transform(Domain(new.domain.attributes))
            top = rs.top_cases(rows, learner(loans(seed)), n=200, reasons=0)
            assert top.interval is not None
            hits = new.Y[top.ranked.get_column("Top case") == 1].sum()
            held.append(top.interval[0] <= hits <= top.interval[1])
        report.add(learner.name, [100 * float(np.mean(held))])


if __name__ == "__main__":
    main(__doc__, {"coverage": coverage, "fitted": fitted})
