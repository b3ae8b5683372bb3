"""Speed beside the peers: warm, from an Orange Table to the pruned reduct, with peak memory.

Seconds are processor time, summed over the cores. Only the part `cores` goes by the clock.
"""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np
from Orange.data import Table
from scipy.stats import gmean
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import RadiusNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.orange.reducers.base import find_quietly
from tests.tables import five_of_fifty, make

from .common import Report, Tables, clocked, fastest, in_turns, main, noisy
from .peers import fuzzy_rough_learn, scikit_rough

ENTROPY = rs.RoughReducer(measure=rs.Entropy())
BY_RANGE = rs.RoughReducer(
    measure=rs.Dependency(), granulation=rs.Granulation(radius=0.15, scale="range")
)
MEMORY = {"Peak MB": ".0f", "Allowed MB": ".0f"}
SAMPLED_TABLES = "letter", "magic", "spambase", "satimage", "waveform", "adult"
#: These had no part in choosing the race's constants.
SAMPLED_UNSEEN = "musk2", "waveform-noise", "madelon", "shuttle", "abalone", "sick"


def run(reducer: rs.RoughReducer, table: Table) -> tuple[int, float, float, float]:
    """Return the size, the warm seconds, and the megabytes allocated at the peak and allowed.

    That is without the leak question, which fits models and which no peer asks.
    """
    tracemalloc.start()
    find_quietly(reducer, table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    reduct, seconds = fastest(find_quietly, reducer, table, runs=5)
    return len(reduct.names), seconds, peak / 1e6, 3 * table.X.nbytes / 1e6 + 200


def _against(peer: str, more: dict[str, str] | None = None) -> Report:
    columns = {f"{peer}, size": ".0f", "Our size": ".0f", f"{peer}, s": ".3f", "Ours, s": ".4f"}
    return Report("Table", columns | {"Times faster": ".1f"} | MEMORY | (more or {}))


def categorical(tables: Tables) -> None:
    public = tables.names(["mushroom", "chess-kr-vs-kp", "splice", "connect-4"])
    cases = {name: tables.load(name) for name in public}
    for n_rows in (3_000, 100_000, 1_000_000):
        cases[f"{n_rows:,} x 50"] = five_of_fifty(n_rows)
        cases[f"{n_rows:,} x 50, 5% flipped"] = five_of_fifty(n_rows, 0.05)
    report = _against("scikit-rough", {"With the leak question, s": ".3f"})
    for name, table in cases.items():
        their_size, theirs = scikit_rough(table)
        size, ours, *memory = run(ENTROPY, table)
        asking = fastest(ENTROPY.find, table, runs=2)[1]
        report.add(name, [their_size, size, theirs, ours, theirs / ours, *memory, asking])
    report.summarize("Geometric mean", gmean)


def fuzzy(tables: Tables) -> None:
    """Łukasiewicz's t-norm is the Manhattan distance, and the peer does not prune."""
    manhattan = rs.Granulation(metric="manhattan")
    reducer = rs.RoughReducer(measure=rs.FuzzyDependency(), granulation=manhattan, prune=False)
    report = _against("fuzzy-rough-learn", {"Columns that differ": ".0f"})
    for name in tables.names(["wdbc", "wine", "parkinsons", "sonar"]):
        table = tables.load(name)
        found, theirs = fuzzy_rough_learn(table)
        size, ours, *memory = run(reducer, table)
        differ = set(found) ^ set(map(table.domain.index, reducer.find(table).names))
        report.add(name, [len(found), size, theirs, ours, theirs / ours, *memory, len(differ)])


def forest(tables: Tables) -> None:
    columns = {"Rows": ",.0f", "Attributes": ",.0f", "Reduct": ".0f", "Forest, s": ".2f"}
    report = Report("Table", columns | {"Ours, s": ".4f", "Ours / forest": ".2f"} | MEMORY)
    for name in tables.names():
        table = tables.load(name)
        peer = RandomForestClassifier(100, n_jobs=1, random_state=0)
        _, theirs = fastest(peer.fit, np.nan_to_num(table.X), table.Y, runs=2)
        size, ours, *memory = run(rs.RoughReducer(), table)
        report.add(name, [*table.X.shape, size, theirs, ours, ours / theirs, *memory])
    report.summarize("Geometric mean", gmean)


def _numbers(n_rows: int, n_columns: int) -> Table:
    values = np.random.default_rng(0).random((n_rows, n_columns))
    return make(values, values[:, :5].sum(axis=1) > 2.5)


def scaling(_tables: Tables) -> None:
    dependency = rs.RoughReducer(measure=rs.Dependency())
    cases: dict[str, tuple[rs.RoughReducer, Callable[[int], Table], int]] = {
        "Categorical, rows": (ENTROPY, five_of_fifty, 100_000),
        "The same, 5% flipped": (ENTROPY, partial(five_of_fifty, flipped=0.05), 100_000),
        "200 rows, columns": (rs.RoughReducer(), partial(_numbers, 200), 2_000),
        "Dependency, range 0.15, rows": (BY_RANGE, partial(_numbers, n_columns=50), 10_000),
        "Dependency, std 1, rows": (dependency, partial(_numbers, n_columns=50), 10_000),
    }
    columns = {"From": ",.0f", "Seconds": ".3f", "At ten times that": ".3f", "Ratio": ".1f"}
    report = Report("What grows", columns | MEMORY)
    for name, (reducer, build, size) in cases.items():
        (_, small, *_), (_, large, *memory) = (run(reducer, build(n)) for n in (size, 10 * size))
        report.add(name, [size, small, large, large / small, *memory])


def growth(_tables: Tables) -> None:
    """On the noisy table."""
    works: dict[str, Callable[[Table], object]] = {
        "Prediction": rs.PredictiveReducer().find,
        "Hybrid": rs.RoughReducer().find,
        "Hybrid, sampled rounds": rs.RoughReducer(three_way=True, sampled_rounds=True).find,
        "Decision cost": rs.RoughReducer(measure=rs.DecisionCost()).find,
        "Check of Prediction": partial(rs.check_reduct, reducer=rs.PredictiveReducer(), folds=5),
        "Check of Hybrid": partial(rs.check_reduct, reducer=rs.RoughReducer()),
        "General rules": rs.RoughRulesLearner(general=True),
        "Exact rules": rs.RoughRulesLearner(general=False),
    }
    learners = {
        "Predicting by learned neighborhoods": rs.NeighborhoodLearner(learned=True),
        "Predicting by fixed neighborhoods": rs.NeighborhoodLearner(granulation=rs.Granulation()),
    }
    report = Report("Work", {"2,000 rows, s": ".2f", "20,000 rows, s": ".2f", "Ratio": ".1f"})
    tables = [noisy(n_rows) for n_rows in (300, 2_000, 20_000)]  # the first one compiles
    for name, work in works.items():
        _, small, large = (clocked(work, table)[1] for table in tables)
        report.add(name, [small, large, large / small])
    for name, learner in learners.items():
        halves = (noisy(2 * len(table)) for table in tables)
        _, small, large = (clocked(learner(both[::2]), both[1::2])[1] for both in halves)
        report.add(name, [small, large, large / small])


def sampled(tables: Tables) -> None:
    """A newly placed Three-Way Accelerator's search against the plain one, by Hybrid."""
    columns = {"Plain, s": ".2f", "Sampled, s": ".2f", "Times faster": ".2f"}
    titles = "The same reduct", "More attributes", "The same, without three_way"
    report = Report("Table", columns | dict.fromkeys(titles, ".0f"))
    cases = {f"{n_rows:,} noisy rows": noisy(n_rows) for n_rows in (2_000, 20_000)}
    cases |= {name: tables.load(name) for name in tables.names(SAMPLED_TABLES + SAMPLED_UNSEEN)}
    plain = rs.RoughReducer()
    racing = rs.RoughReducer(three_way=True, sampled_rounds=True)
    racing.find(noisy(3_000))  # compiles
    for name, table in cases.items():
        theirs, ours = (own.find(table).names for own in (plain, racing))
        slow, quick = in_turns([partial(own.find, table) for own in (plain, racing)], 3)
        alone = rs.RoughReducer(sampled_rounds=True).find(table).names
        reducts = set(ours) == set(theirs), len(ours) - len(theirs), set(alone) == set(theirs)
        report.add(name, [slow, quick, slow / quick, *reducts])


def radius(_tables: Tables) -> None:
    """Predicting 20,000 noisy rows by one radius."""
    both = noisy(40_000)
    known, new = both[::2], both[1::2]
    model = rs.NeighborhoodLearner(granulation=rs.Granulation())(known)
    model(new[:2_000])  # compiles
    scaler = StandardScaler().fit(known.X)
    peer = RadiusNeighborsClassifier(1, algorithm="brute", outlier_label="most_frequent")
    peer.fit(scaler.transform(known.X), known.Y)
    theirs, ours = clocked(peer.predict, scaler.transform(new.X))[1], clocked(model, new)[1]
    Report("Rows", {"scikit-learn, s": ".2f", "Ours, s": ".2f"}).add("20,000", [theirs, ours])


def cores(tables: Tables) -> None:
    report = Report("Table", {"One core, s": ".2f", "Two, s": ".2f", "Times faster": ".2f"})
    for name in tables.names(["letter"]):
        table = tables.load(name)
        one, two = in_turns(
            [partial(rs.RoughReducer(n_jobs=n).find, table) for n in (1, 2)], 7, time.perf_counter
        )
        report.add(f"Hybrid, {name}", [one, two, one / two])
    table = noisy(20_000)
    one, two = in_turns(
        [partial(rs.PredictiveReducer(n_jobs=n).find, table) for n in (1, 2)], 3, time.perf_counter
    )
    report.add("Prediction, 20,000 noisy rows", [one, two, one / two])


_START = """
import resource, time, warnings
from Orange.data import Table
from orangecontrib import roughsets
warnings.simplefilter("ignore")
table, peak = Table("heart_disease"), lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
before, began = peak(), time.process_time()
roughsets.{}().find(table)
print(time.process_time() - began, (peak() - before) / 1000)
"""


def start(_tables: Tables) -> None:
    report = Report("First reduction", {"Seconds": ".2f", "The process grows by, MB": ".0f"})
    for kind in ("RoughReducer", "PredictiveReducer"):
        # The shell keeps the child from inheriting this process's peak.
        command = ["sh", "-c", '"$0" -c "$1"; true', sys.executable, _START.format(kind)]
        with tempfile.TemporaryDirectory() as cache:
            for when in ("after installing", "in a later start"):
                said = subprocess.check_output(command, env=os.environ | {"NUMBA_CACHE_DIR": cache})
                report.add(f"{kind}, {when}", list(map(float, said.split())))


def reducts(tables: Tables) -> None:
    report = Report("All reducts of", {"Found": ",.0f", "Complete": ".0f", "Seconds": ".3f"})
    rs.all_reducts(Table("zoo"))
    for name in tables.names(["lymphography", "mushroom", "chess-kr-vs-kp", "splice", "colon"]):
        search = partial(rs.all_reducts, granulation=rs.Granulation(metric="chebyshev"))
        found, seconds = fastest(search, tables.load(name), runs=3)
        report.add(name, [len(found.reducts), found.complete, seconds])


if __name__ == "__main__":
    parts = categorical, fuzzy, forest, scaling, growth, sampled, radius, cores, start, reducts
    main(__doc__, {part.__name__: part for part in parts})
