"""Price lists, and the cheapest reduct."""

import itertools
import re

import numpy as np
import pytest
from Orange.data import Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.core.exact.search import exhaustive
from orangecontrib.roughsets.preparation.pricelist import lines_of_table, lines_of_text, prices_of
from tests.literal import Literal
from tests.tables import make, noise, random_granulation, random_table

NAMES = ["age", "sugar > 120", "Rest ECG"]
LISTS = {
    "spreadsheet": "age\t1\nsugar > 120\t3.10\tblood\t2\nRest ECG\t1,200.50\tBlood\t\n",
    "titles": "Note\tTest\tShared cost\tCost\tGroup\n"
    "x\tAGE \t\t$1\t\n\tsugar > 120\t$2\t$3.10\t1\ny\trest_ecg\t$2.00\t$1200.5\t1",
    "european": "Spalte;Preis;Gruppe (shared)\nage;1 €;\nsugar > 120;3,10 €;b\n"
    "rest ecg;1.200,50 €;b\nb;2 €;",
    "csv": 'age,1 CAD\r\n\r\nsugar > 120, 3.1, b, 2\r\nRest ECG,"1,200.50",b,2',
}


@pytest.mark.parametrize("kind", LISTS)
def test_lists_as_people_write_them(kind):
    prices = prices_of(lines_of_text(LISTS[kind], NAMES))
    assert [prices.of(NAMES[:n]) for n in range(4)] == [0, 1, 6.1, 1206.6]
    assert prices.of(["Rest ECG"]) == 1202.5


@pytest.mark.parametrize(
    "text",
    [
        "age: free\nsugar > 120 = $ 3.10",
        "Column price\nAge 0\nsugar > 120   3,10 EUR",
        "age,0\nsugar > 120,3.1",
        "- age - free\n- sugar > 120 – $3.10 ",
        "age\tsugar > 120\n0\t3.1",
        "age\t0\tasked\nsugar > 120\t3.1\tfasting",
    ],
)
def test_names_and_prices_alone(text):
    prices = prices_of(lines_of_text(text, NAMES))
    assert (prices.of(["age"]), prices.of(NAMES[:2])) == (0, 3.1)


def test_capitals_are_no_currency():
    names = ["age", "Brain MRI", "CAT scan"]
    prices = prices_of(lines_of_text("age FREE\nBrain MRI 3\nCAT scan USD 40", names))
    assert [prices.of([name]) for name in names] == [0, 3, 40]
    assert rs.Prices({"age": "FREE", "scan": "$3"}).of(["age", "scan"]) == 3
    for text in ("MRI 3", "1_000", "<5", "5 min"):
        with pytest.raises(ValueError, match="not a number"):
            rs.Prices({"scan": text})


def test_a_name_may_end_in_a_number():
    names = ["Question 1", "Question 2"]
    for text in ("Question 1,5\nQuestion 2,7", "Question 1 5\nQuestion 2 7"):
        assert prices_of(lines_of_text(text, names)).of(names) == 12


@pytest.mark.parametrize(
    "text",
    [
        "test,price,shares,shared price\nage,1,,\nsugar > 120,3.1,b,2\nrest ECG,0,b,\n",
        "remark,cost,column\nx,$1,age\ny,$5.10,sugar > 120\nx,$0,rest ECG\n",
        "age,sugar > 120,rest ECG\n1,5.1,0\n",
    ],
)
def test_a_list_that_orange_has_read(text, tmp_path):
    (tmp_path / "prices.csv").write_text(text)
    prices = prices_of(lines_of_table(Table(str(tmp_path / "prices.csv")), NAMES))
    assert (prices.of(["age"]), prices.of(NAMES)) == (1, 6.1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("age\t-1", "'age' is negative"),
        ("age\t1\nRest ECG\tdear", "'Rest ECG' is not a number: 'dear'"),
        ("age: ask\nRest ECG: 2", "'age' is not a number: 'ask'"),
        ("age 5 min\nRest ECG 10 min", "no unit other than a currency"),
        ("age\t3,50\nsugar > 120\t4.20\nRest ECG\t1,200", "may be 1.2 or 1200"),
        ("age\t$1\nRest ECG\t2 €", "one currency"),
        ("age\t1\nage\t2", "'age' has two prices"),
        ("age\t1\nAGE\t2\nRest ECG\t1\nsugar > 120\t1", "'Age' has two prices"),
        ("age\t1\ta\t2\nRest ECG\t1\tb", "'b' has no amount"),
        ("age\t1\ta\t2\nRest ECG\t1\t\t3", "without a name"),
        ("height\t1", "names no column"),
        ("age\nRest ECG", "no prices"),
        ("age\t1\nsugar > 120\t1\nRest EKG\t1", "Is 'Rest EKG' in the list meant to be 'Rest ECG'"),
    ],
)
def test_a_bad_list_names_the_cause(text, cause):
    with pytest.raises(ValueError, match=re.escape(cause)):
        prices_of(lines_of_text(text, NAMES)).of(["Age", *NAMES[1:]])


def test_the_cheapest_reduct_equals_brute_force():
    dearer_if_short = 0
    for seed in range(120):
        random = np.random.default_rng(seed)
        table = make(random.integers(3, size=(12, 7)), np.arange(12) % 2, 3)
        table = table if seed % 3 == 0 else random_table(random, 30, 8)
        granulation = random_granulation(random, table, metric="chebyshev")
        names = np.array([variable.name for variable in table.domain.attributes])
        own = random.choice([0, 0.1, 0.2, 1, 3.3, 9], len(names))
        fees, users = random.uniform(0, 9, 3), random.random((3, len(names))) < 0.3
        shared = {f"s{i}": (fees[i], names[users[i]]) for i in range(3)}
        prices = rs.Prices(dict(zip(names, own, strict=True)), shared)
        paid = {
            tuple(names[list(r)]): own[list(r)].sum() + fees @ users[:, list(r)].any(axis=1)
            for r in Literal(table, granulation).all_reducts()
        }
        found = rs.cheapest_reduct(table, prices, granulation=granulation)
        assert found.proven and found.price == prices.of(found.names), seed
        assert paid[found.names] == pytest.approx(found.price) == min(paid.values()), seed
        dearer_if_short += next(iter(paid.values())) > found.price + 1e-9
    assert dearer_if_short > 24


def test_prices_and_columns_that_do_not_meet_are_named():
    zoo = Table("zoo")
    own = {variable.name: 1 for variable in zoo.domain.attributes}
    with pytest.warns(rs.RoughSetWarning, match="no column 'horns'"):
        assert rs.cheapest_reduct(zoo, rs.Prices(own | {"horns": 2})).price == 5
    with pytest.raises(ValueError, match="no price for 'feathers'"):
        rs.cheapest_reduct(zoo, rs.Prices({"hair": 1}))
    with pytest.raises(ValueError, match="Give a price and its columns"):
        rs.Prices(own, {"vet": 3})


def test_the_time_limit_also_ends_the_first_search(monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr(exhaustive, "monotonic", lambda: 0.4 * next(ticks))
    with pytest.warns(rs.RoughSetWarning, match="No reduct was found in time"):
        found = rs.shortest_reduct(noise(300, 40), granulation=rs.Granulation(bins=2), time_limit=1)
    assert (len(found.names), found.proven) == (40, False) and next(ticks) < 8
