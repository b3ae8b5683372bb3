"""The rounds of a three-way search as a Table."""

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from ....results.rounds import STATES, RoundHistory


def rounds_table(history: RoundHistory) -> Table:
    """Return a row for each attribute, with its state, gain and readmission in each round."""
    variables = []
    for i in range(1, history.states.shape[1] + 1):
        variables.append(DiscreteVariable(f"Round {i}", STATES))
        variables.append(ContinuousVariable(f"Gain {i}", 4))
        variables.append(DiscreteVariable(f"Readmitted {i}", ("no", "yes")))
    values = np.dstack([history.states, history.gains, history.readmitted])
    table = Table.from_numpy(
        Domain(variables, metas=[StringVariable("Attribute")]),
        values.reshape(len(history.names), -1),
        metas=np.array(history.names, object)[:, None],
    )
    table.name = "Rounds"
    return table
