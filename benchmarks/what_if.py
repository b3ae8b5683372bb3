"""What-ifs beside brute force on small tables, and how many rows get one on a real table."""

from itertools import product

import numpy as np
from Orange.classification import RandomForestLearner

from orangecontrib import roughsets as rs
from tests.brute_force import cost_of, least_cost, small_table

from .common import Report, Tables, clocked, main

_KINDS = {"classes": None, "pair": None, "three classes": "c", "number": 2.0}
_LIMITS: list[dict[str, object]] = [
    {},
    {"x0": "up", "x1": (1, 4), "x3": ["a", "b"]},
    {"x0": (2, 3), "x2": "down"},
]
_TABLES = "german-credit", "adult", "office/mortgages"


def brute_force(_tables: Tables) -> None:
    columns = {"Rows that have a change": ",.0f", "Found, %": ".1f", "As small, %": ".1f"}
    report = Report("Model", columns)
    learners = {
        "Scorecard": rs.ScorecardLearner(lines=None),
        "Forest": RandomForestLearner(random_state=0),
    }
    for name, learner in learners.items():
        found, least = [], []
        for kind, seed in product(_KINDS, range(3)):
            if kind == "number" and name == "Forest":
                continue
            table = small_table(kind, np.random.default_rng(seed))
            model, rows, target = learner(table), table[:50], _KINDS[kind]
            for limits in _LIMITS:
                changed = rs.what_if(rows, model, target=target, limits=limits)
                found.append(cost_of(rows.X, changed.X, table))
                least.append(least_cost(rows, model, table, target, limits))
        ours, best = np.concatenate(found), np.concatenate(least)
        has_change = np.isfinite(best) & (best > 0)
        shares = (ours > 0)[has_change].mean(), (abs(ours - best) < 1e-9)[has_change].mean()
        report.add(name, [has_change.sum(), *(100 * share for share in shares)])


def real(tables: Tables) -> None:
    """Any other answer for 300 rows, under the default scorecard."""
    report = Report("Table", {"Changed, %": ".0f", "Cells": ".1f", "Milliseconds a row": ".1f"})
    for name in filter(tables.wants, _TABLES):
        table = tables.load(name, 10_000)
        rows = table[:300]
        changed, seconds = clocked(rs.what_if, rows, rs.ScorecardLearner()(table))
        texts = [text for text in changed.get_column("Change") if not text.startswith("None")]
        cells = np.mean([text.count("; ") + 1 for text in texts])
        report.add(name, [100 * len(texts) / len(rows), float(cells), 1000 * seconds / len(rows)])


if __name__ == "__main__":
    main(__doc__, {"brute_force": brute_force, "real": real})
