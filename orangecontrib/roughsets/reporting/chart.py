"""A chart as SVG, drawn by matplotlib."""

import io
import warnings
from typing import Any

import numpy as np

from .sections import COLORS, Chart

_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",  # the reader's fonts know more alphabets than matplotlib's
    "svg.hashsalt": "roughsets",  # the same chart gives the same file
    "text.parse_math": False,  # users' $ signs are text
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
#: Labels of x that are longer than this in all would overlap, so they are slanted.
_LETTERS_ACROSS = 60


def svg(chart: Chart) -> str:
    # Importing matplotlib takes half a second, which only a page should cost.
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(6.4, 2.8), layout="constrained")
        axes = figure.subplots()
        for curve in chart.curves:
            color = COLORS[curve.kind]
            style = "--" if curve.kind == "level" else ".-"
            axes.plot(curve.x, curve.y, style, color=color, label=curve.name)
            if len(curve.errors):
                low = np.subtract(curve.y, curve.errors)
                high = np.add(curve.y, curve.errors)
                axes.fill_between(curve.x, low, high, color=color, alpha=0.2, linewidth=0)
        if chart.marker is not None:
            axes.axvline(chart.marker, color="black", linewidth=1)
        if chart.is_logarithmic:
            axes.set_xscale("log")
            axes.minorticks_off()
        if chart.ticks:
            axes.set_xticks(list(chart.ticks), list(chart.ticks.values()))
        if sum(map(len, chart.ticks.values())) > _LETTERS_ACROSS:
            figure.autofmt_xdate()
        if chart.in_percent:
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.set(xlabel=chart.x_label, ylabel=chart.y_label, ylim=chart.y_range)
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), frameon=False, ncols=2, fontsize=8)
        stream = io.StringIO()
        figure.savefig(stream, format="svg", metadata=_NO_METADATA)
    document = stream.getvalue()
    return document[document.index("<svg") :]
