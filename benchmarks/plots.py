"""Draws the docs' plots from the recorded figures."""

import csv
from collections import defaultdict

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .common import FIGURES
from .judging import SIZES

OURS, PEERS = "#d55e00", ("#0072b2", "#009e73", "#cc79a7", "#56b4e9", "#999999")
SELECTORS = "Prediction", "Forest elimination", "Lasso", "Boruta", "mRMR", "ReliefF"

Rows = dict[str, dict[str, float]]


def recorded(benchmark: str, *parts: str) -> Rows:
    rows: Rows = defaultdict(dict)
    for line in csv.DictReader((FIGURES / f"{benchmark}.csv").read_text("utf-8").splitlines()):
        if line["part"] in parts:
            rows[line["row"]][line["figure"]] = float(line["value"])
    return rows


def by_table(rows: Rows, figure: str) -> dict[str, float]:
    summaries = "Mean", "Median", "Least", "Geometric mean"
    found = {name: row[figure] for name, row in rows.items() if not name.startswith(summaries)}
    return dict(sorted(found.items(), key=lambda item: item[1]))


def _panels(count: int, height: float = 3.6) -> tuple[Figure, list[Axes]]:
    figure = Figure((11, height), layout="constrained")
    panels = list(figure.subplots(1, count))
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, panels


def _bars(panel: Axes, leads: dict[str, float], title: str, label: str) -> None:
    panel.bar(range(len(leads)), list(leads.values()), color=OURS)
    panel.set(title=title, xlabel="Uncut tables", ylabel=label, xticks=[])


def accuracy() -> Figure:
    figure, (small, large, ensemble) = _panels(3)
    for name, color in zip(SELECTORS, (OURS, *PEERS), strict=True):
        means = recorded("prediction", name)["Mean of classes"]
        small.plot(SIZES, [means[f"At {size}"] for size in SIZES], "o-", color=color, label=name)
    small.set(title="Small tables", xlabel="Columns kept", ylabel="Mean score", xticks=SIZES)
    small.legend(frameon=False, fontsize=9)
    leads = by_table(recorded("large", "uncut_tables"), "Ours less the peer")
    _bars(large, leads, "Prediction's columns", "Points above LightGBM's elimination")
    leads = by_table(recorded("ensemble", "large"), "Lead")
    _bars(ensemble, leads, "The ensemble", "Points above CatBoost")
    return figure


def performance() -> Figure:
    figure, panels = _panels(2, height=5.2)
    uncut = recorded("large", "uncut_tables")
    ours = by_table(uncut, "Our seconds")
    theirs = by_table(uncut, "The peer's seconds")
    leads = {
        "Prediction, against elimination by LightGBM": {n: theirs[n] / ours[n] for n in ours},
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
