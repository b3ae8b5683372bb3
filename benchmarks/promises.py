"""How often a promise made at 90% is broken, and how much it decides, beside MAPIE's controller."""

from functools import partial

import numpy as np
from mapie.risk_control import BinaryClassificationController, precision
from Orange.classification import LogisticRegressionLearner, NaiveBayesLearner
from Orange.data import Table
from scipy.special import expit

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.core.threeway.policy import Thresholds, policy_by_promise
from tests.made_up import table_of
from tests.promised import Future, World, sample_of

from .common import Report, Tables, main
from .uncut import kept

RUNS = 200
_GRID = np.linspace(0, 0.99, 100)
_RARE = World(level=-3.8, slope=1.6, n_rows=2000)
#: Each world with the errors that are promised: of accepting, and of rejecting.
WORLDS = {
    "Good": (World(), 0.1, 0.1),
    "Good, 300 rows": (World(n_rows=300), 0.15, 0.15),
    "Good, 20,000 rows": (World(n_rows=20_000), 0.05, 0.05),
    "Overconfident": (World(slope=1.8, boldness=4), 0.12, 0.12),
    "Useless": (World(is_useless=True), 0.3, 0.3),
    "Useless, rare class, bound just out of reach": (_RARE._replace(is_useless=True), None, 0.05),
    "Rare class, passing": (_RARE, None, 0.02),
    "Rare class, flagging": (_RARE._replace(level=-4.5, slope=2.6), 0.3, None),
    "100 groups": (World(n_rows=2000, n_groups=100, group_spread=1.2), 0.15, 0.15),
    "20 groups": (World(n_rows=2000, n_groups=20, group_spread=1.0), 0.2, 0.2),
    "300 patients": (World(n_rows=3000, n_groups=300, one_class_a_group=True), 0.15, 0.15),
    "Drifting": (World(n_rows=3000, n_groups=15, group_spread=0.6, in_time=True), 0.15, 0.15),
}


def mapie_thresholds(scores: np.ndarray, is_member: np.ndarray, promise: rs.Promise) -> Thresholds:
    """Control each answer's precision. The two answers share the confidence, as ours do.

    MAPIE tries a hundred thresholds. Its own, evenly spaced from 0 to 0.99, miss an overconfident
    model's surest rows, so it also gets the scores' percentiles, and is credited with the better.
    """
    confidence = 1 - (1 - promise.confidence) / promise.n_bounds

    def laxest(chances: np.ndarray, labels: np.ndarray, error: float | None) -> float:
        if error is None:
            return np.inf
        found = np.inf
        for tried in _GRID, np.quantile(chances, _GRID):
            controller = BinaryClassificationController(
                lambda x: np.column_stack([1 - x, x]),
                precision,
                1 - error,
                confidence,
                list_predict_params=tried,
            )
            controller.calibrate(chances, labels.astype(int))
            found = np.min(controller.valid_predict_params, initial=found)
        return float(found)

    accept_from = laxest(scores, is_member, promise.accept_error)
    return Thresholds(accept_from, 1 - laxest(1 - scores, ~is_member, promise.reject_error))


def mapie_runs(world: World, promise: rs.Promise) -> list[tuple[Thresholds, Thresholds]]:
    """MAPIE knows no groups, so it gets all rows, and then the one row of each that is safe."""
    runs = []
    for seed in range(RUNS):
        sample = sample_of(world, np.random.default_rng(seed))
        by_all = by_one = mapie_thresholds(sample.scores, sample.is_member, promise)
        if world.n_groups:
            rows = slice(None, None, world.n_rows // world.n_groups)
            by_one = mapie_thresholds(sample.scores[rows], sample.is_member[rows], promise)
        runs.append((by_all, by_one))
    return runs


def bounds(tables: Tables) -> None:
    """All figures are percentages: of the runs, or of the new rows that are decided."""
    columns = ["Broken", "Decided", "Median", "MAPIE broken", "MAPIE decided", "MAPIE median"]
    columns += ["Runs behind", "One row a group: decided", "One row a group: runs behind"]
    report = Report("World", dict.fromkeys(columns, ".1f"))
    for name, (world, accept_error, reject_error) in WORLDS.items():
        if not tables.wants(name):
            continue
        promise = rs.Promise(accept_error=accept_error, reject_error=reject_error)
        future = Future(world)
        runs = []
        for seed, rivals in enumerate(kept(f"mapie {name}", partial(mapie_runs, world, promise))):
            sample = sample_of(world, np.random.default_rng(seed))
            ours = policy_by_promise(promise, sample).thresholds
            runs.append([_judged(future, thresholds, promise) for thresholds in (ours, *rivals)])
        broken, decided = 100 * np.transpose(runs)
        figures = [[broken[i].mean(), decided[i].mean(), np.median(decided[i])] for i in (0, 1)]
        behind = 100 * (decided[0] < decided).mean(axis=1)
        report.add(name, [*figures[0], *figures[1], behind[1], decided[2].mean(), behind[2]])
    report.summarize()
    report.summarize("Median", np.median)


def _judged(future: Future, thresholds: Thresholds, promise: rs.Promise) -> tuple[bool, float]:
    decided, errors = future.outcome(thresholds)
    pairs = zip(errors, promise.errors, strict=True)
    return any(error > (bound or 0) for error, bound in pairs), decided


def other_promises(_tables: Tables) -> None:
    """Where the bounds are chosen from the rows: the default, and a tenth for review."""
    promises = {"Suggested": rs.Promise(), "A tenth": rs.Promise(most_deferred=0.1)}
    columns = {f"{name}: {what}": ".1f" for name in promises for what in ("broken", "decided")}
    report = Report("World", columns)
    for name, (world, _, _) in WORLDS.items():
        future = Future(world)
        runs = []
        for seed in range(RUNS):
            sample = sample_of(world, np.random.default_rng(seed))
            policies = [policy_by_promise(promise, sample) for promise in promises.values()]
            runs.append([(future.breaks(p), future.outcome(p.thresholds)[0]) for p in policies])
        report.add(name, 100 * np.mean(runs, axis=0).ravel())


def out_of_fold(_tables: Tables) -> None:
    """With a learner, the thresholds come from folds, and the model from all rows."""

    def cases(random: np.random.Generator, n_rows: int) -> tuple[Table, np.ndarray]:
        """Each of two signals is measured three times, which makes naive Bayes overconfident."""
        signals = random.normal(size=(n_rows, 2))
        x = signals.repeat(3, axis=1) + 0.4 * random.normal(size=(n_rows, 6))
        risks = expit(1.7 * signals.sum(axis=1))
        return table_of(x, random.random(n_rows) < risks), risks

    future, risks = cases(np.random.default_rng(2**31), 40_000)
    promise = rs.Promise(accept_error=0.12, reject_error=0.12)
    report = Report("Learner", {"Broken": ".1f", "Decided": ".1f"})
    for learner in (LogisticRegressionLearner(), NaiveBayesLearner()):
        runs = []
        for seed in range(RUNS):
            training = cases(np.random.default_rng(seed), 800)[0]
            policy = rs.three_way_policy(learner, training, target="yes", promise=promise)
            actions = policy.answers(future, policy.model(future, policy.model.Probs)).actions
            wrong = np.where(actions == 0, 1 - risks, risks)
            errors = np.bincount(actions, wrong, 3) / np.bincount(actions, minlength=3).clip(1)
            runs.append([errors[:2].max() > 0.12, np.mean(actions < 2)])
        report.add(learner.name, 100 * np.mean(runs, axis=0))


if __name__ == "__main__":
    main(__doc__, {"bounds": bounds, "other-promises": other_promises, "out-of-fold": out_of_fold})
