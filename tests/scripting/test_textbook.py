"""The textbook's objects: Pawlak's own example, and random tables against the definitions."""

import itertools

import numpy as np
import pytest
from Orange.data import Domain, Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.core.exact.measures.textbook import RowComparison, absorbed
from orangecontrib.roughsets.core.runtime.progress import Watch
from orangecontrib.roughsets.orange.reducers.textbook import (
    discernibility_matrix,
    indiscernibility_classes,
)
from orangecontrib.roughsets.preparation.tables import system_of
from orangecontrib.roughsets.reporting.textbook import is_refusal, row_names, textbook_report

from ..tables import make
from ..textbook import flu

EXACT = rs.Granulation(radius=0)
H, M, T = "Headache", "Muscle-pain", "Temperature"


def sections(table, granulation=EXACT):
    return {section.title: section for section in textbook_report(table, granulation)}


def test_the_classes_of_the_flu_table():
    assert indiscernibility_classes(flu()) == ((0,), (1, 4), (2,), (3,), (5,))
    assert indiscernibility_classes(flu(), [H, M]) == ((0, 3, 5), (1, 4), (2,))
    assert indiscernibility_classes(flu(), "Flu") == ((0, 1, 2, 5), (3, 4))
    assert indiscernibility_classes(flu(), []) == ((0, 1, 2, 3, 4, 5),)
    with pytest.raises(ValueError, match="no attribute 'Cough'. Choose from 'Headache'"):
        indiscernibility_classes(flu(), ["Cough"])


def test_classes_need_no_decision_and_take_missing_cells_as_equal():
    table = make([[np.nan, 1], [0.0, 1], [np.nan, 1], [-0.0, 1]], [0, 1, 1, 0])
    undecided = table.transform(Domain(table.domain.attributes))
    assert indiscernibility_classes(undecided) == ((0, 2), (1, 3))
    assert indiscernibility_classes(undecided.to_sparse()) == ((0, 2), (1, 3))
    assert indiscernibility_classes(undecided[:0]) == ()


def test_the_matrix_of_the_flu_table():
    matrix = discernibility_matrix(flu())
    entries = {(i + 1, j + 1): matrix[i, j] for i in range(6) for j in range(i, 6) if matrix[i, j]}
    assert entries == {
        (1, 4): (T,),
        (1, 5): (H, M),
        (2, 4): (H, M, T),
        (3, 4): (H, T),
        (3, 5): (M, T),
        (4, 6): (T,),
        (5, 6): (H, M, T),
    }
    assert (matrix == matrix.T).all()
    assert matrix[1, 4] == matrix[0, 1] == ()


def test_the_matrix_keeps_the_numbers_of_rows_around_one_without_a_decision():
    table = make([[0, 0], [1, 1], [0.5, 0], [3, 0]], [0, np.nan, 1, 1])
    assert discernibility_matrix(table)[0].tolist() == [(), (), ("a0",), ("a0",)]
    within_one = rs.Granulation(scale="none", radius=1)
    assert discernibility_matrix(table, granulation=within_one)[0].tolist() == [(), (), (), ("a0",)]


def test_the_flu_table_is_worked_through_as_in_the_book():
    found = sections(flu())
    assert found["Indiscernibility classes"].lines[1] == (
        "U/IND = {{p1}, {p2, p5}, {p3}, {p4}, {p6}}"
    )
    assert found["Approximations"].rows == [
        ("no", "{p4, p5}", "{p4}", "{p2, p4, p5}", "{p2, p5}", "1/3"),
        ("yes", "{p1, p2, p3, p6}", "{p1, p3, p6}", "{p1, p2, p3, p5, p6}", "{p2, p5}", "3/5"),
    ]
    assert "POS = {p1, p3, p4, p6}. Dependency: γ = 4/6" in found["Approximations"].lines[1]
    assert found["Discernibility matrix"].rows[3] == ("p5", f"{H}, {M}", "∅", f"{M}, {T}", "–", "")
    assert found["Discernibility function"].lines[3:] == [
        f"f = {T} ∧ ({H} ∨ {M})",
        "Multiplied out, each term is a reduct:",
        f"f = ({H} ∧ {T}) ∨ ({M} ∧ {T})",
        f"Reducts: {{{H}, {T}}}, {{{M}, {T}}}",
        f"Core, from the entries with one attribute: {{{T}}}",
    ]


@pytest.mark.parametrize("missing", ["value", "any"])
def test_the_function_multiplied_out_gives_the_reducts_of_the_search(missing):
    granulation = rs.Granulation(radius=0, missing=missing)
    n_inconsistent = 0
    for seed in range(40):
        random = np.random.default_rng(seed)
        values = random.integers(2, size=(14, 5)).astype(float)
        values[random.random(values.shape) < 0.05] = np.nan
        table = make(values, np.arange(14) % 3, 2)
        comparison = RowComparison.of(system_of(table), granulation, Watch())
        clauses = absorbed(comparison.clauses())
        n_inconsistent += (comparison.binding_pairs() != comparison.differ_in_class).any()
        subsets = (set(s) for k in range(1, 6) for s in itertools.combinations(range(5), k))
        enough = [subset for subset in subsets if all(subset & set(c) for c in clauses)]
        minimal = [subset for subset in enough if not any(other < subset for other in enough)]
        expected = {tuple(f"a{column}" for column in sorted(subset)) for subset in minimal}
        assert set(rs.all_reducts(table, granulation=granulation).reducts) == expected
    assert n_inconsistent > 10


def test_a_radius_gives_neighborhoods_and_no_function_that_would_be_wrong():
    table = make([[0, 0], [0.8, 0], [1.6, 0], [5, 5]], [0, 0, 1, 1])
    found = sections(table, rs.Granulation(scale="none"))
    assert found["Neighborhoods"].rows[:2] == [("x1", "{x1, x2}"), ("x2", "{x1, x2, x3}")]
    assert "does not give the reducts" in found["Discernibility function"].lines[0]


def test_long_names_get_letters_and_rows_go_by_a_meta_that_names_them_all():
    zoo = Table("zoo")
    matrix = sections(zoo[:8])["Discernibility matrix"]
    assert matrix.lines[-1].startswith("a = hair, b = feathers")
    assert matrix.rows[1][:2] == ("bass", "a,c,d,f,j,l,m,n,p")
    assert row_names(zoo[[0, 0, 1]]).tolist() == ["x1", "x2", "x3"]


def test_large_tables_and_orders_are_refused_before_any_work(monkeypatch):
    assert is_refusal(textbook_report(flu(), rs.Dominance(gain=T)))
    monkeypatch.setattr(RowComparison, "of", None)
    with pytest.raises(ValueError, match="2,201 rows and 3 attributes.*at most 1,000 rows"):
        discernibility_matrix(Table("titanic"))
    with pytest.raises(ValueError, match="at most 70 rows"):
        discernibility_matrix(make(np.zeros((100, 4000)), np.arange(100) % 2))
    (refusal,) = textbook_report(Table("zoo"), EXACT)
    assert "up to 50 rows and 20 attributes. This table has 101 rows" in refusal.lines[0]
