"""The scorecard against optbinning's, with equal lines and directions; and the time of an edit."""

from functools import partial, reduce

import numpy as np
import pandas as pd
from optbinning import BinningProcess, Scorecard
from Orange.data import Table
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.core.scorecard.card import FRAME_LINES
from orangecontrib.roughsets.core.scorecard.edits import Edits
from orangecontrib.roughsets.orange.scorecard.study import CardStudy

from .common import Report, Tables, clocked, folds, main
from .uncut import kept

LINES = 30
#: optbinning has no limit for a whole card. It gets each of these for a column, and then the one
#: whose card fits the training rows best.
MOST_BINS = 3, 5
#: It takes a tenth of a second a column, so a wide table offers it only the strongest numbers.
MOST_NUMBERS = 40
#: A table is tested in as many of its three folds as hold out this many rows.
ENOUGH_ROWS = 1_000


def two_class_tables(tables: Tables) -> dict[str, Table]:
    office = [f"office/{name}" for name in Tables(tables.folder / "office").names()]
    names = [*(n for n in office if tables.wants(n.partition("/")[2])), *tables.names()]
    loaded = ((name, tables.load(name)) for name in names)
    return {
        name.rpartition("/")[2]: table
        for name, table in loaded
        if table.domain.has_discrete_class and len(table.domain.class_var.values) == 2
    }


def trends(train: Table) -> dict[str, float]:
    """Return each number's rank correlation with the second class, whose sign is its direction."""
    found = {}
    for variable, cells in zip(train.domain.attributes, train.X.T, strict=True):
        known = ~np.isnan(cells)
        if variable.is_continuous and len(np.unique(cells[known])) > 1:
            found[variable.name] = np.nan_to_num(
                np.corrcoef(rankdata(cells[known]), train.Y[known])[0, 1]
            )
    return found


def frame_of(table: Table) -> pd.DataFrame:
    return pd.DataFrame(table.X, columns=[variable.name for variable in table.domain.attributes])


def forward_selection(evidence: pd.DataFrame, y: np.ndarray, lines: dict[str, int]) -> list[str]:
    """Add the column with the greatest score statistic a line, as long as its lines fit."""
    chosen: list[str] = []
    left = LINES - FRAME_LINES
    shares = np.full(len(y), y.mean())
    while True:
        root = np.sqrt(shares * (1 - shares))[:, None]
        basis = np.linalg.qr(root * np.c_[np.ones(len(y)), evidence[chosen]])[0]
        weighted = root * evidence.to_numpy()
        variances = ((weighted - basis @ (basis.T @ weighted)) ** 2).sum(axis=0) + 1e-6
        statistics = ((y - shares) @ evidence) ** 2 / variances
        gains = {
            name: (statistic - lines[name] + 1)
            / lines[name]  # less what its fitted bins get by luck
            for name, statistic in statistics.items()
            if name not in chosen and 1 < lines[name] <= left
        }
        best = max(gains, key=gains.__getitem__, default=None)
        if best is None or (chosen and gains[best] <= 0):
            return chosen
        chosen.append(best)
        left -= lines[best]
        shares = LogisticRegression().fit(evidence[chosen], y).predict_proba(evidence[chosen])[:, 1]


def optbinning_card(train: Table, trend: dict[str, float], most_bins: int) -> tuple[Scorecard, int]:
    frame = frame_of(train)
    y = train.Y.astype(int)
    categories = [v.name for v in train.domain.attributes if v.is_discrete]
    numbers = sorted(trend, key=lambda name: -abs(trend[name]))[:MOST_NUMBERS]
    # Its default of 5% of the rows for a bin would keep it from rare flags, which ours may use.
    smallest = max(10 / len(train), 0.01)

    def process(names: list[str]) -> BinningProcess:
        ways = {n: "ascending" if trend[n] > 0 else "descending" for n in names if n in trend}
        return BinningProcess(
            names,
            max_n_bins=most_bins,
            min_prebin_size=smallest,
            categorical_variables=[name for name in names if name in categories],
            binning_fit_params={name: {"monotonic_trend": way} for name, way in ways.items()},
        )

    names = [name for name in (*categories, *numbers) if frame[name].nunique() > 1]
    binned = process(names).fit(frame[names], y)
    evidence = binned.transform(frame[names], metric_missing="empirical")
    lines = {name: evidence[name].nunique() for name in names}
    chosen = forward_selection(evidence, y, lines)
    card = Scorecard(process(chosen), LogisticRegression())
    card.fit(frame[chosen], y, metric_missing="empirical")
    return card, FRAME_LINES + sum(lines[name] for name in chosen)


def optbinning_scores(train: Table, test: Table, trend: dict[str, float]) -> tuple[float, int]:
    def auc(card: Scorecard, rows: Table) -> float:
        return 100 * roc_auc_score(rows.Y, card.predict_proba(frame_of(rows))[:, 1])

    cards = [optbinning_card(train, trend, most) for most in MOST_BINS]
    card, lines = max(cards, key=lambda found: auc(found[0], train))
    return auc(card, test), lines


def against_optbinning(tables: Tables) -> None:
    """AUC in points, on held-out rows."""
    titles = {"Scorecard": ".1f", "optbinning": ".1f", "Lead": "+.2f", "Lines": ".0f"}
    report = Report("Table", titles | {"Its lines": ".0f", "s": ".2f", "Its s": ".1f"})
    for name, table in two_class_tables(tables).items():
        runs: list[list[float]] = []
        for train, test in folds(table, 3)[: int(np.ceil(3 * ENOUGH_ROWS / len(table)))]:
            trend = trends(train)
            gain = [column for column, value in trend.items() if value > 0]
            order = rs.Dominance(gain=gain, cost=[c for c in trend if c not in gain])
            learner = rs.ScorecardLearner(order=order if trend else None, lines=LINES)
            model, seconds = clocked(learner.bare_model, train)
            ours = 100 * roc_auc_score(test.Y, model(test, model.Probs)[:, 1])
            peer = partial(clocked, optbinning_scores, train, test, trend)
            (theirs, lines), its_seconds = kept(f"optbinning/{name}-{len(runs)}", peer)
            sizes = model.card.n_lines, lines
            runs.append([ours, theirs, ours - theirs, *sizes, seconds, its_seconds])
        report.add(name, np.mean(runs, axis=0).tolist())
    report.summarize()
    report.summarize("Median", np.median)


def _show_edits(
    study: CardStudy, target: str, steps: list[Edits], cutoff: int | None = None
) -> None:
    """Do what the widget does."""
    joined = reduce(Edits.then, steps, Edits())
    learner = rs.ScorecardLearner(target=target, cutoff=cutoff, **joined.arguments())
    rs.explain(study.data, study.model(learner))
    study.check(learner, steps)


def edits(tables: Tables) -> None:
    """Seconds of processor time from an edit to its card, its reasons and its held-out cost."""
    kinds = "Cuts", "Direction", "Points", "Drop", "Add", "Cut-off"
    report = Report("10,000 rows of", dict.fromkeys(("First card and test", *kinds), ".2f"))
    for name in ("adult", "magic", "office/mothers-work"):
        table = tables.load(name, 10_000)
        target = table.domain.class_var.values[1]
        study = CardStudy(rs.ScorecardLearner(), table)

        shown = partial(_show_edits, study, target)
        times = [clocked(shown, [])[1]]
        used = study.model(study.learner).used_columns()
        first, second = [own for own in used if table.domain[own].is_continuous][:2]
        unused = next(v.name for v in table.domain.attributes if v.name not in used)
        cuts = np.nanquantile(table.get_column(first), [0.2, 0.4, 0.6, 0.8])
        steps = [
            Edits.of(cuts={first: cuts}),
            Edits.of(directions={second: target}),
            Edits.of(points={first: {cuts[0]: 10}}),
            Edits.of(drop=[next(own for own in used if own not in (first, second))]),
            Edits.of(keep=[unused]),
        ]
        times += [clocked(shown, steps[:count])[1] for count in range(1, len(steps) + 1)]
        report.add(name.rpartition("/")[2], [*times, clocked(shown, steps, 10)[1]])


if __name__ == "__main__":
    main(__doc__, {"optbinning": against_optbinning, "edits": edits})
