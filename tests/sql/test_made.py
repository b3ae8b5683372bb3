"""Columns that are made from dates and texts have the same cells in a database."""

import numpy as np
import pandas as pd
import pytest
from Orange.data import ContinuousVariable, Domain

from orangecontrib import roughsets as rs
from orangecontrib.roughsets.core.words.vocabulary import words_of
from orangecontrib.roughsets.orange.sql.cells import Cells
from orangecontrib.roughsets.preparation.made.texts import Mentions, TextLength

from ..tickets import tickets
from .databases import predicted

TEXTS = [
    "No refund, yet!",
    "REFUND",
    "refunded; no   refund",
    "no\trefund\nyet",
    "Größe: ÄRGER (50% off) it's $5",
    "我要退款。谢谢",
    "a [tag] ^ back\\slash_no",
    "[no title] no[refund]",
    "",
]


def cells_in(database, variable):
    cells = Cells(database.dialect)
    return np.array(database.select(cells.around(cells.column(variable).name)), float)


def test_the_parts_of_dates(database, read):
    moments = pd.Timestamp("1899-12-25") + pd.to_timedelta(np.arange(90) * 1_234_567, "min")
    zones = np.resize(["+02:00", "-05:30", "Z"], 90)
    columns = {
        "at": [
            f"{moment:%Y-%m-%dT%H:%M:%S}{zone}" for moment, zone in zip(moments, zones, strict=True)
        ],
        "born": [
            "",
            *(moments[1:] - pd.to_timedelta(np.arange(89) * 37, "D")).strftime("%Y-%m-%d"),
        ],
        "y": ["a", "b"] * 45,
    }
    table = rs.decision_table(read(columns), time="at")
    database.load(columns)
    made = [variable for variable in table.domain.attributes if variable.name not in columns]
    assert len(made) == 8
    for variable in made:
        np.testing.assert_allclose(
            cells_in(database, variable), table.get_column(variable), err_msg=variable.name
        )


def test_every_word_and_the_length(database, read):
    columns = {"note": TEXTS, "y": ["a", "b", "c"] * 3}
    table = read(columns)
    database.load(columns)
    words = sorted({word for text in TEXTS for word in words_of(text)})
    for made in (TextLength("note"), *(Mentions("note", word) for word in words)):
        variable = ContinuousVariable("made", compute_value=made)
        expected = table.transform(Domain([variable])).X[:, 0]
        np.testing.assert_array_equal(cells_in(database, variable), expected, err_msg=str(made))


@pytest.mark.parametrize("learner", [rs.ScorecardLearner(), rs.RoughRulesLearner()])
def test_a_model_of_tickets(database, read, learner):
    model = learner(rs.decision_table(read(tickets(600).to_dict("list"))))
    assert "message mentions 'refund'" in model.used_columns()
    later = tickets(60, 1, "2025-01-01").to_dict("list")
    database.load(later)
    assert database.predict(model) == predicted(model, read(later))
