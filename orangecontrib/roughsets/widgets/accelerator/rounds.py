"""The rounds of a three-way search as a grid, and as a Table."""

from functools import partial

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, StringVariable, Table

from ...results.rounds import ACCEPTED, STATES, RoundHistory
from ..shared.outputs.side_tables import table_of
from ..shared.views.grid import Grid, Mark
from ..shared.views.style import BLUE, ORANGE

_PALE_BLUE, _PALE_ORANGE, _PALE_GRAY = "#B5D7EC", "#FBE3AE", "#E4E4E4"
#: By state: in a round that did not evaluate it, that did, that readmitted it, and that
#: settled it on a sample.
_MARKS = [
    *(Mark(_PALE_BLUE), Mark(_PALE_ORANGE, "•"), Mark(_PALE_GRAY)),
    *(Mark(BLUE, "✔", "white"), Mark(_PALE_ORANGE, "•"), Mark("#BDBDBD", "✕")),
    *(Mark(BLUE, "↺✔", "white"), Mark(ORANGE, "↺•"), Mark("#BDBDBD", "↺✕")),
    *(Mark(BLUE, "✔", "white"), Mark(_PALE_ORANGE, "◦"), Mark("#BDBDBD", "◦✕")),
]
LEGEND = (
    "✔ accepted    • deferred: tried again next round    ✕ rejected: skipped    ↺ readmitted    "
    "◦ clearly behind on a sample"
)
#: More rounds than this fit into the window only with bare numbers for titles.
_MOST_IN_WORDS = 8


def rounds_table(history: RoundHistory) -> Table:
    """Return a row for each attribute, with its state, gain and readmission in each round."""
    columns = {}
    for i in range(history.states.shape[1]):
        columns[DiscreteVariable(f"Round {i + 1}", STATES)] = history.states[:, i]
        columns[ContinuousVariable(f"Gain {i + 1}", 4)] = history.gains[:, i]
        columns[DiscreteVariable(f"Readmitted {i + 1}", ("no", "yes"))] = history.readmitted[:, i]
    return table_of("Rounds", columns, {StringVariable("Attribute"): history.names})


def rounds_grid(history: RoundHistory) -> Grid:
    was_tried = ~np.isnan(history.gains)
    kind = was_tried.astype(int) + history.readmitted
    kind[was_tried & (history.rows < np.array(history.found.round_rows))] = 3
    cells = history.states + len(STATES) * kind
    kept = set(history.found.names)
    was_accepted = (history.states == ACCEPTED).any(axis=1)
    labels = [
        f"(dropped) {name}" if accepted and name not in kept else name
        for name, accepted in zip(history.names, was_accepted, strict=True)
    ]
    rows, tried = history.found.round_rows, was_tried.sum(axis=0)
    title = "Round {}\n{:,} rows\n{:,} tried"
    if len(rows) > _MOST_IN_WORDS:
        title = "{0}\n({2:,})" if len(set(rows)) == 1 else "{}\n{:,}\n({:,})"
    titles = [title.format(i + 1, rows[i], tried[i]) for i in range(len(rows))]
    return Grid(cells, _MARKS, labels, titles, partial(_hint, history))


def _hint(history: RoundHistory, row: int, column: int) -> str:
    state = STATES[history.states[row, column]]
    if history.readmitted[row, column]:
        state = f"readmitted, then {state}"
    gain = history.gains[row, column]
    lines = [
        history.names[row],
        f"Round {column + 1}, on {history.rows[row, column]:,} rows: {state}",
        "Not evaluated" if np.isnan(gain) else f"It adds {gain:z.2%}",
    ]
    return "\n".join(lines)
