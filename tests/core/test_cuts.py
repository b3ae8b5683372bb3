import numpy as np
import pytest
from Orange.data import Table

from orangecontrib import roughsets as rs

from ..literal import Literal, literal_cuts
from ..tables import make, random_table

pytestmark = pytest.mark.filterwarnings("ignore::orangecontrib.roughsets.RoughSetWarning")


def test_cuts_are_those_of_the_literal_heuristic():
    for seed in range(60):
        table, tolerance = random_table(np.random.default_rng(seed)), [0, 0.13][seed % 2]
        cut = rs.DiscernibilityDiscretizer(tolerance=tolerance)(table)
        points = {
            table.domain.index(v.name): list(v.compute_value.points)
            for v in cut.domain.attributes
            if v.compute_value
        }
        values = table.X[Literal(table, rs.Granulation()).rows]
        for column, above, live in literal_cuts(table, tolerance):
            alike = [
                p
                for p in points[column]
                if np.array_equal((values[:, column] >= p)[live], above[live])
            ]
            assert alike, seed
            points[column].remove(
                min(alike, key=lambda p: ((values[:, column] >= p) != above).sum())
            )
        assert not any(points.values()), seed

        by_cuts = rs.Granulation(bins="discernibility", cut_tolerance=tolerance)
        exact = rs.Granulation(radius=0)
        purity = rs.approximate(table, granulation=by_cuts).purity
        np.testing.assert_allclose(purity, rs.approximate(cut, granulation=exact).purity)
        if not tolerance:
            assert np.array_equal(
                purity > 1 - 1e-12, rs.approximate(table, granulation=exact).positive
            )


def test_cuts_are_round_apply_to_new_rows_and_serve_every_search():
    table = make([[11.2, 5], [18.7, 1], [21.4, 4], [27.5, 2], [33, 3]], [0, 0, 1, 1, 0])
    cut = rs.DiscernibilityDiscretizer()(table)
    assert [v.values for v in cut.domain.attributes] == [("< 20", "20 - 30", "≥ 30")]
    new, by_cuts = (
        make([[19.9, 0], [20, 0], [99, 0]], [0, 1, 0]),
        rs.Granulation(bins="discernibility"),
    )
    assert new.transform(cut.domain).X.ravel().tolist() == [0, 1, 2]
    assert rs.NeighborhoodLearner(granulation=by_cuts)(table)(new).tolist() == [0, 1, 0]
    assert rs.RoughReducer(granulation=by_cuts).find(table).names == ("a0",)
    assert rs.all_reducts(table, granulation=by_cuts).reducts == (("a0",),)


def test_bad_settings_name_the_remedy():
    with pytest.raises(ValueError, match="Choose one of 'discernibility'"):
        rs.Granulation(bins="nguyen")
    with pytest.raises(ValueError, match="Add bins='discernibility'"):
        rs.Granulation(cut_tolerance=0.1)
    with pytest.raises(ValueError, match="below 1"):
        rs.DiscernibilityDiscretizer(tolerance=5)
    with pytest.raises(ValueError, match="is numeric"):
        rs.DiscernibilityDiscretizer()(Table("housing"))
