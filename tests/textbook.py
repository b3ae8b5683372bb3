"""Pawlak's table of six patients."""

import numpy as np
from Orange.data import DiscreteVariable, Domain, StringVariable, Table

PATIENTS = [
    ("p1", "no", "yes", "high", "yes"),
    ("p2", "yes", "no", "high", "yes"),
    ("p3", "yes", "yes", "very high", "yes"),
    ("p4", "no", "yes", "normal", "no"),
    ("p5", "yes", "no", "high", "no"),
    ("p6", "no", "yes", "very high", "yes"),
]


def flu():
    variables = [
        DiscreteVariable("Headache", ("no", "yes")),
        DiscreteVariable("Muscle-pain", ("no", "yes")),
        DiscreteVariable("Temperature", ("normal", "high", "very high")),
        DiscreteVariable("Flu", ("no", "yes")),
    ]
    cells = np.array([list(map(DiscreteVariable.to_val, variables, row[1:])) for row in PATIENTS])
    domain = Domain(variables[:3], variables[3], [StringVariable("Patient")])
    names = np.array(PATIENTS, dtype=object)[:, :1]
    return Table.from_numpy(domain, cells[:, :3], cells[:, 3], names)
