"""Draws the docs' plots from the recorded figures."""

import csv
from collections import defaultdict

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .common import FIGURES
from .judging import SIZES

OURS, PEERS = "#d55e00", ("#0072b2", "#009e73", "#cc79a7", "#56b4e9", "#999999")
SELECTORS = "Prediction", "Forest elimination", "Boruta", "mRMR", "ReliefF", "Information gain"

Rows = dict[str, dict[str, float]]


def recorded(benchmark: str, *parts: str) -> Rows:
    rows: Rows = defaultdict(dict)
    for line in csv.DictReader((FIGURES / f"{benchmark}.csv").read_text("utf-8").splitlines()):
        if line["part"] in parts:
            rows[line["row"]][line["figure"]] = float(line["value"])
    return rows


def by_table(rows: Rows, figure: str) -> dict[str, float]:
    summaries = "Mean", "Median", "Geometric mean"
    found = {name: row[figure] for name, row in rows.items() if not name.startswith(summaries)}
    return dict(sorted(found.items(), key=lambda item: item[1]))


def _panels(count: int) -> tuple[Figure, list[Axes]]:
    figure = Figure((11, 3.6), layout="constrained")
    panels = list(figure.subplots(1, count))
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, panels


def accuracy() -> Figure:
    figure, (few, own, ensemble) = _panels(3)
    rows = recorded("prediction", "classes")
    mean, median = rows["Mean"], rows["Median"]
    for name, color in zip(SELECTORS, (OURS, *PEERS), strict=True):
        few.plot(SIZES, [mean[f"{name} at {n}"] for n in SIZES], "o-", color=color, label=name)
        own.plot(median[f"{name}: percent kept"], mean[f"{name} at its size"], "o", color=color)
    for panel in few, own:
        panel.axhline(mean["All columns"], color="black", linestyle=":", label="All columns")
    few.set(title="With few columns", xlabel="Columns kept", ylabel="Mean score", xticks=SIZES)
    few.legend(frameon=False, fontsize=9)
    own.set(title="At each one's own size", xlabel="Median % of the columns kept", xlim=(0, 100))
    leads = by_table(recorded("ensemble", "tuned", "others"), "Over the forest")
    ensemble.bar(range(len(leads)), list(leads.values()), color=OURS)
    ensemble.set(title="The learned ensemble", xlabel="Tables", xticks=[])
    ensemble.set_ylabel("Points of accuracy above a forest")
    return figure


def performance() -> Figure:
    figure, panels = _panels(2)
    ratios = by_table(recorded("prediction", "time"), "Ratio")
    leads = {
        "Prediction, against elimination by a forest": {n: 1 / r for n, r in ratios.items()},
        "Categorical reducts, against scikit-rough": by_table(
            recorded("speed", "categorical"), "Times faster"
        ),
    }
    for panel, (title, times) in zip(panels, leads.items(), strict=True):
        names = sorted(times, key=times.__getitem__)
        panel.barh(names, [times[name] for name in names], color=OURS)
        panel.axvline(1, color="black", linestyle=":")
        panel.tick_params(labelsize=8)
        panel.set(title=title, xlabel="Times as fast")
    return figure


if __name__ == "__main__":
    for draw in accuracy, performance:
        draw().savefig(FIGURES.parent / f"{draw.__name__}.png", dpi=90)
