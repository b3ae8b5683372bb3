"""A log's as-of dates, each with what is looked at and what is predicted."""

import numpy as np
from AnyQt.QtCore import QSize

from ...preparation.history.answering import Timeline
from ...preparation.history.origins import DAY
from ..shared.views.plots import Plot
from ..shared.views.style import BLUE, ORANGE, SKY, scaled

_MOST_BARS = 8
_N_MARKS = 5
_THICKNESS = 0.6


class TimelinePlot(Plot):
    def __init__(self) -> None:
        super().__init__("")
        self.invertY(True)

    def sizeHint(self) -> QSize:
        return QSize(380, scaled(230))

    def fill(self, timeline: Timeline | None) -> None:
        self.wipe()
        self.setVisible(timeline is not None)
        if timeline is None:
            return
        shown = np.unique(np.linspace(0, len(timeline.dates) - 1, _MOST_BARS).round().astype(int))
        dates = timeline.dates[shown]
        rows = np.arange(len(dates))
        first = np.minimum(timeline.first, dates)
        self.bars(BLUE, "history that is used", x0=first, x1=dates, y=rows, height=_THICKNESS)
        if timeline.reach:
            ends = dates + timeline.reach
            self.bars(ORANGE, "period to predict", x0=dates, x1=ends, y=rows, height=_THICKNESS)
        today = {"x0": [timeline.first], "x1": [timeline.today], "y": [len(rows)]}
        self.bars(SKY, "history of today's cases", height=_THICKNESS, **today)

        labels = [f"as of {timeline.words.time(date)}" for date in (*dates, timeline.today)]
        self.getAxis("left").setTicks([list(enumerate(labels))])
        last = max(timeline.today, dates[-1] + timeline.reach)
        marks = np.linspace(first.min(), last, 2 * _N_MARKS + 1)[1::2]
        tick = DAY if timeline.words.has_dates and np.ptp(marks) > _N_MARKS * DAY else 1
        marks = np.round(marks / tick) * tick
        self.getAxis("bottom").setTicks([[(mark, timeline.words.time(mark)) for mark in marks]])
        self.setRange(xRange=(first.min(), last), yRange=(-0.5, len(rows) + 0.5), padding=0.02)
