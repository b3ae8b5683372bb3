"""A scaled and edited scorecard gives the same totals, answers and reasons in a database."""

import numpy as np
import pytest
from sqlglot import parse_one

from tests.exported_cards import SETTINGS, card, reason_codes


@pytest.mark.parametrize("name", SETTINGS)
def test_totals_answers_and_reasons(database, name):
    model, new = card(name)
    database.load_table(new)

    def rows(output):
        return [list(r) for r in database.rows(model.to_sql(dialect=database.name, output=output))]

    assert np.ravel(rows("total")).tolist() == model.totals(new).tolist()
    assert np.ravel(rows("prediction")).tolist() == [("no", "yes")[int(a)] for a in model(new)]
    shown = model(new, model.Probs)[:, model.card.scale.shown]
    np.testing.assert_allclose(np.array(rows("probability"), float)[:, 0], shown, atol=1e-6)
    assert rows("reasons") == reason_codes(model, new)


def test_reasons_parse_as_sql_server_and_need_two_classes():
    sql = card("scaled")[0].to_sql(dialect="sqlserver", output="reasons")
    assert "LIMIT" not in sql and sql.count("FETCH") == 3
    parse_one(f"SELECT {sql} FROM t", read="tsql")
    with pytest.raises(ValueError, match="two classes"):
        card("number")[0].to_sql(output="reasons")
