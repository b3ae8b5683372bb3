"""A scorecard's edits, its scale and cut-off, and their tests on held-out rows."""

import pickle
import tracemalloc
from datetime import date
from functools import cache

import numpy as np
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, TimeVariable
from Orange.data.pandas_compat import table_to_frame
from scipy.stats import ks_2samp
from sklearn.metrics import roc_auc_score

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.core.models.ranges import joinings
from orangecontrib.roughsets.core.scorecard.edits import Edits
from orangecontrib.roughsets.core.scorecard.fit_scorecard import CardFitter
from orangecontrib.roughsets.core.scorecard.measures import TotalsTally
from orangecontrib.roughsets.core.scorecard.settings import CardSettings
from orangecontrib.roughsets.estimators import ScorecardClassifier
from orangecontrib.roughsets.orange.scorecard.line_edits import LineEdits
from orangecontrib.roughsets.orange.scorecard.study import CardStudy
from orangecontrib.roughsets.preparation.tables import system_of
from tests import planted
from tests.exported_cards import applicants, card
from tests.made_up import table_of
from tests.scripting.test_scorecard import by_hand

PURPOSES = "car", "house", "school", "travel", "unused"


@cache
def loans(seed=0, n=2000):
    """`salary` is a twin of `income`. `age` acts at both ends, and `shoe` not at all."""
    random = np.random.default_rng(seed)
    income, debt, age, shoe = random.normal(size=(4, n))
    purpose = random.integers(4, size=n)
    risk = debt - 1.2 * income + 0.6 * age**2 + 0.5 * purpose - 3 + random.logistic(size=n)
    salary = income + 0.4 * random.normal(size=n)
    numbers = [*map(ContinuousVariable, ("income", "salary", "debt", "age", "shoe"))]
    domain = Domain(
        [*numbers, DiscreteVariable("purpose", PURPOSES)],
        DiscreteVariable("default", ("no", "yes")),
    )
    x = np.c_[100 + 30 * income, salary, debt, age, shoe, purpose].round(2)
    return Table.from_numpy(domain, x, 1.0 * (risk > 0))


@cache
def study():
    return CardStudy(rs.ScorecardLearner(), loans())


def edited(**settings):
    return study().cards().model(rs.ScorecardLearner(**settings))


def lines_of(model, name):
    return {line.condition: line.points[0] for line in model.text().lines if line.column == name}


@pytest.mark.parametrize("lines", [5, 30, None])
def test_typed_cuts_are_all_kept_even_where_they_tell_nothing(lines):
    cuts = {"income": [150, 75, 76, 100, 900], "shoe": [0]}
    model = edited(lines=lines, cuts=cuts)
    income = lines_of(model, "income")
    bounds = ["below 75", "75 to below 76", "76 to below 100", "100 to below 150"]
    assert list(income) == [*bounds, "150 to below 900", "900 or more"]
    assert income["900 or more"] == income["150 to below 900"] < 0 < income["below 75"]
    assert list(lines_of(model, "shoe")) == ["below 0", "0 or more"]


@pytest.mark.parametrize("lines", [6, 30])
def test_cuts_typed_upstream_are_all_kept_too(lines):
    granulation = rs.Granulation(learned=True, cuts={"income": (75, 76, 100, 150, 200)})
    model = rs.ScorecardLearner(lines=lines, granulation=granulation)(loans())
    assert len(lines_of(model, "income")) == 6


def test_an_edit_leaves_the_other_lines_and_refits_their_points():
    before, after = edited(), edited(cuts={"income": []}, drop=["salary"])
    assert lines_of(after, "income") == {"known": 0}
    assert lines_of(after, "debt").keys() == lines_of(before, "debt").keys()
    assert lines_of(after, "debt") != lines_of(before, "debt")
    assert after(loans(), after.Probs)[:, 1].mean() == pytest.approx(loans().Y.mean(), abs=0.01)


def test_a_pair_follows_typed_cuts_and_can_be_dropped():
    def pairs(**edits):
        model = rs.ScorecardLearner(**edits)(applicants())
        return [line.condition for line in model.text().lines if " and " in line.column]

    moved = [text for text in pairs(cuts={"debt": [-1, 0.25]}) if "debt" in text]
    assert moved and all("0.25" in text or "-1" in text for text in moved)
    assert not any("purpose" in text for text in pairs(drop=[("purpose", "debt")]))


@pytest.mark.parametrize("lines", [30, None])
def test_categories_are_grouped_as_typed(lines):
    model = edited(lines=lines, categories={"purpose": [["travel", "car"], "school", ["boat"]]})
    assert set(lines_of(model, "purpose")) == {"car or travel", "school", "house"}
    assert "'boat', which this table does not have" in model.notes[0]


@pytest.mark.parametrize("lines", [30, None])
def test_a_direction_holds_under_any_scale(lines):
    assert np.ptp(np.sign(np.diff([*lines_of(edited(lines=lines), "age").values()]))) == 2
    for scale, sign in ((None, 1), (rs.Scale(), -1)):
        model = edited(lines=lines, scale=scale, directions={"age": "yes"})
        assert (sign * np.diff([*lines_of(model, "age").values()]) > 0).all()
        assert len(lines_of(model, "age")) > 1


@pytest.mark.parametrize(
    "settings",
    [
        {"directions": {"debt": "no"}},
        {"order": rs.Dominance(cost=["debt", "income", "salary"])},
        {
            "order": rs.Dominance(cost=["debt", "income", "salary"]),
            "reducer": rs.PredictiveReducer(size=1),
        },
    ],
)
def test_a_direction_that_the_rows_contradict_is_named(settings):
    with pytest.warns(rs.RoughSetWarning, match="go against the direction that is set for 'debt'"):
        rs.ScorecardLearner(**settings)(loans(n=600))


def test_a_right_or_idle_direction_is_not_named_though_its_column_has_no_lines():
    order = rs.Dominance(gain=["debt", "shoe"], cost=["income", "salary"])
    model = rs.ScorecardLearner(order=order, lines=5)(loans())
    assert len(model.used_columns()) == 1 and not model.notes


@pytest.mark.parametrize("scale", [None, rs.Scale(nonnegative=True)])
def test_typed_points_stand_and_the_rest_is_refitted(scale):
    settings = {"target": "no", "scale": scale, "cuts": {"income": [80, 120]}}
    before = edited(**settings)
    after = edited(**settings, points={"income": {130: 400, None: 7}})
    typed = {"120 or more": 400, "missing": 7}
    assert lines_of(after, "income") == lines_of(before, "income") | typed
    assert lines_of(after, "debt") != lines_of(before, "debt")
    assert after.card.start != before.card.start
    assert after(loans(), after.Probs)[:, 1].mean() == pytest.approx(loans().Y.mean(), abs=0.01)


def test_a_numbers_points_are_typed_in_its_own_units():
    model = rs.ScorecardLearner(cuts={"RM": [7]}, points={"RM": {8: 12.5}})(Table("housing"))
    assert lines_of(model, "RM")["7 or more"] * model.card.scale.unit == pytest.approx(12.5)


def test_typed_points_against_a_direction_are_named():
    model = edited(target="yes", directions={"debt": "yes"}, points={"debt": {9: -99}})
    assert model.notes == ["The typed points of 'debt' go against the direction that is set there."]


def test_the_lines_of_a_dropped_column_go_to_the_next_best():
    short = edited(lines=7)
    assert "income" in short.used_columns() and "salary" not in short.used_columns()
    without = edited(lines=7, drop="income")
    assert "salary" in without.used_columns() and without.card.n_lines <= 7
    assert list(study().twins(["income", "shoe"])["income"]) == ["salary"]
    assert not study().twins(["shoe"])["shoe"]


def test_an_edit_may_bring_in_what_the_reducer_left_out_but_not_what_it_bars():
    reducer = rs.PredictiveReducer(size=1, never=["debt"])
    with pytest.warns(rs.RoughSetWarning, match="edits of 'debt' do not apply"):
        model = rs.ScorecardLearner(reducer, keep=["purpose", "debt"])(loans(n=600))
    assert "purpose" in model.used_columns() and "debt" not in model.used_columns()


def test_edits_hold_on_other_rows_and_in_a_saved_learner_and_an_estimator():
    settings = {
        "cuts": {"income": [90]},
        "drop": ["debt"],
        "scale": rs.Scale(good="no"),
        "cutoff": 540,
    }
    learner = pickle.loads(pickle.dumps(rs.ScorecardLearner(**settings)))
    later = loans(1, 700)
    model = type(learner)(**learner.params)(later)
    assert list(lines_of(model, "income")) == ["below 90", "90 or more"]
    assert model.edits == ["'debt' is dropped.", "'income' is cut at 90."]
    frame = table_to_frame(later)
    classifier = ScorecardClassifier(**settings).fit(frame.iloc[:, :-1], frame["default"])
    assert classifier.totals(frame.iloc[:, :-1]).tolist() == model.totals(later).tolist()
    assert (classifier.predict(frame.iloc[:, :-1]) == "yes").tolist() == (
        model(later) == 1
    ).tolist()


@pytest.mark.parametrize("lines", [8, 30, None])
@pytest.mark.parametrize("nonnegative", [False, True])
def test_the_scale_means_what_it_says_at_any_size(lines, nonnegative):
    scale = rs.Scale(points=600, odds=50, double=20, good="no", nonnegative=nonnegative)
    model = edited(lines=lines, scale=scale)
    shares = model(loans(), model.Probs)
    odds = 50 * 2 ** ((model.totals(loans()) - 600) / 20)
    np.testing.assert_allclose(shares[:, 0] / shares[:, 1], odds)
    assert shares[:, 1].mean() == pytest.approx(loans().Y.mean(), abs=0.01)
    assert (model.points_table().X[:, 0].min() >= 0) == nonnegative


def test_a_shifted_card_adds_up_by_hand_also_for_new_and_missing_cells():
    model, new = card("scaled")
    table = model.points_table()
    assert len(table) == model.card.n_lines
    assert [by_hand(table, row)[0] for row in new] == model.totals(new).tolist()
    assert {"exactly 9998", "exactly 9999"} <= set(lines_of(model, "debt"))


@pytest.mark.parametrize("settings", [{"scale": rs.Scale(good="no")}, {"target": "yes"}])
def test_the_answers_obey_the_cutoff(settings):
    totals = edited(**settings).totals(loans())
    cutoff = int(np.median(totals))
    model = edited(**settings, cutoff=cutoff)
    assert (model(loans()) == model.card.scale.target).tolist() == (totals >= cutoff).tolist()
    assert f"A total of {cutoff} or more" in model.text().instructions()


def test_rates_and_weights_of_evidence_are_the_textbooks():
    table = edited(cuts={"income": [100]}).points_table(details=True)
    is_low, is_bad = loans().X[:, 0] < 100, loans().Y == 1
    goods, bads = (np.array([is_low[y].mean(), 1 - is_low[y].mean()]) for y in (~is_bad, is_bad))
    rows = table[table.get_column("Column") == "income"]
    assert rows.get_column("Training rows").tolist() == [is_low.sum(), (~is_low).sum()]
    assert rows.get_column("Rate of default")[0] == pytest.approx(is_bad[is_low].mean())
    np.testing.assert_allclose(rows.get_column("Weight of evidence"), np.log(goods / bads))
    information = (goods - bads) @ np.log(goods / bads)
    np.testing.assert_allclose(rows.get_column("Information value"), information)


def test_bands_ks_and_the_cutoffs_curve_count_the_rows():
    model = edited(scale=rs.Scale(good="no"), cutoff=533)
    totals, is_bad = model.totals(loans(1)), loans(1).Y == 1
    tally = TotalsTally.of(totals, is_bad, np.ones(len(totals)), model.card.scale)
    assert tally.ks == pytest.approx(ks_2samp(totals[is_bad], totals[~is_bad]).statistic)
    is_in = totals >= 533
    expected = 533, is_in.mean(), is_bad[is_in].mean(), is_bad[~is_in].mean()
    assert tally.at(533) == pytest.approx(expected)
    for cutoff, share, rate in zip(*tally.curve(), strict=True):
        assert tally.at(cutoff)[1:3] == pytest.approx((share, rate))
    ranges, bands = tally.bands()
    assert 533 in ranges.cuts and sum(band.n_rows for band in bands) == len(totals)
    assert bands[0].bad_rate == pytest.approx(is_bad[totals < ranges.cuts[0]].mean())


def test_each_edits_cost_is_measured_on_held_out_rows():
    steps = [Edits.of(cuts={"age": [-2, -1.5, -1, 0, 1, 1.5, 2]}), Edits.of(drop=["debt"])]
    learner = rs.ScorecardLearner(cuts={"age": [-2, -1.5, -1, 0, 1, 1.5, 2]}, drop=["debt"])
    check = study().check(learner, steps)
    idle, harmful = check.costs
    assert abs(idle.change) <= idle.margin and harmful.change + harmful.margin < 0
    assert check.total_cost.change == pytest.approx(idle.change + harmful.change)
    assert "within chance" in check.edit_lines()[0] and "a real loss" in check.edit_lines()[1]
    assert "is taken for the bad one" in check.acceptance()
    assert "rarer" not in study().check(rs.ScorecardLearner(scale=rs.Scale(good="no"))).acceptance()
    assert check.gini == pytest.approx(2 * check.value - 1)
    from_scratch = []
    for known, new in study().folds.splits:
        model = learner.bare_model(loans()[known])
        from_scratch.append(roc_auc_score(loans().Y[new], model.totals(loans()[new])))
    assert check.value == pytest.approx(np.mean(from_scratch), abs=1e-4)


def test_a_study_remembers_the_leaks_of_each_set_of_columns():
    leaky = CardStudy(rs.ScorecardLearner(), planted.loans(0, leak=True, n=500))
    edits = [{}, {"drop": ["calls"]}, {"cuts": {"calls": [1]}}]
    suspects = [leaky.model(rs.ScorecardLearner(**own)).profile.suspects for own in edits]
    assert suspects == [("calls",), (), ("calls",)]


def test_a_lines_edits_keep_the_points_typed_for_the_other_lines():
    edits = Edits.of(cuts={"income": [80, 100, 120]}, points={"income": {0: 50, 130: -50}})

    def after(act):
        text = edited(target="yes", **edits.arguments()).text()
        term = text.card.term_of(text.names.index("income"))
        step = act(LineEdits(text, term, edits, loans().X[:, 0]))
        return lines_of(edited(target="yes", **edits.then(step).arguments()), "income")

    moved = after(lambda lines: lines.moved(3, 140))
    assert moved["below 80"] == 50 and moved["140 or more"] == -50
    split = after(lambda lines: lines.split(1))
    assert "80 to below 90" in split and split["120 or more"] == -50
    merged = after(lambda lines: lines.merged(1))
    assert merged["below 100"] != 50 and merged["120 or more"] == -50
    assert after(lambda lines: lines.with_points(3, -7))["120 or more"] == -7


def test_the_report_holds_the_edits_the_bands_and_the_protected_rates():
    table = rs.decision_table(loans(n=800), decision="default", protected=["salary"])
    page = rs.scorecard_report(
        table, rs.ScorecardLearner(cuts={"debt": [0]}, reasons={"debt": "<R>"})
    )
    for part in (
        "is cut at 0",
        "95% interval",
        "Score bands",
        "Gini",
        "&lt;R&gt;",
        "Information value",
    ):
        assert part in page
    protected = page.partition("Protected")[2]
    assert "income" in protected and "Ratio" in protected and "<R>" not in page


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"cuts": {"incme": [1]}}, "name 'incme', but the table has no such column"),
        ({"cuts": {"purpose": [1]}}, "Group its categories"),
        ({"cuts": {"income": 75}}, "Give a list"),
        ({"cuts": {"income": [np.nan]}}, "Give a number"),
        ({"categories": {"income": [["a"]]}}, "Give it cuts"),
        ({"categories": {"purpose": [["car"], ["car"]]}}, "twice"),
        ({"directions": {"income": "rising"}}, "Choose one of"),
        ({"drop": ["debt"], "keep": ["debt"]}, "both dropped and given lines"),
        ({"cutoff": 5}, "Name one of 'no' and 'yes'"),
        ({"scale": rs.Scale(good="no"), "target": "yes"}, "Leave the target out"),
        ({"scale": rs.Scale(good="maybe")}, "No row has the class"),
        ({"scale": rs.Scale(good="no", nonnegative=True), "points": {"age": {0: -1}}}, "0 or more"),
        ({"reasons": {"debt": "A", "age": "A"}}, "Give each column its own"),
    ],
)
def test_bad_edits_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        rs.ScorecardLearner(**settings)(loans(n=100))


def test_a_scale_needs_two_classes():
    with pytest.raises(ValueError, match="two classes"):
        rs.ScorecardLearner(scale=rs.Scale())(Table("iris"))


def test_twelve_rows_that_count_cases_give_the_card_of_those_cases():
    x = np.array([[a, b] for a in range(3) for b in range(2)]).repeat(2, axis=0)
    is_yes = np.arange(12) % 2 == 1
    rate = 0.1 + 0.1 * x[:, 0] + 0.2 * x[:, 1]
    counts = (2000 * np.where(is_yes, rate, 1 - rate)).round()
    table = table_of(x, is_yes, categorical=[0, 1])
    model = rs.ScorecardLearner()(Table.from_numpy(table.domain, table.X, table.Y, W=counts))
    np.testing.assert_allclose(model(table, model.Probs)[:, 1], rate, atol=0.03)
    assert model.card.terms[0].rows.sum() == 12_000


@pytest.mark.parametrize("name", ["heart_disease", "housing", "iris", "rare"])
def test_no_line_rests_on_a_handful_of_rows(name):
    x = np.random.default_rng(0).normal(size=(600, 2))
    x[:, 1] = np.r_[[1] * 6, [2] * 2, [np.nan] * 3, [0] * 589]
    table = table_of(x, (x[:, 0] > 2.2) | (x[:, 1] != 0), [1]) if name == "rare" else Table(name)
    rows = rs.ScorecardLearner(lines=50)(table).points_table().get_column("Training rows")
    assert np.nanmin(rows) >= 10


def peak_bytes(work):
    edited()  # so that no compiling is traced
    tracemalloc.start()
    result = work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return result, peak


@pytest.mark.parametrize("directions", [None, {"x0": "yes"}])
def test_memory_is_linear_in_a_columns_categories(directions):
    random = np.random.default_rng(0)
    x = random.integers(5000, size=(15_000, 1))
    table = table_of(x, random.random(15_000) < 0.1 + 0.7 * (x[:, 0] > 2000), categorical=[0])
    learner = rs.ScorecardLearner(lines=6, directions=directions)
    model, peak = peak_bytes(lambda: learner.bare_model(table))
    assert model.used_columns() and peak < 5000**2  # a byte for each pair of categories


def test_joining_ranges_takes_no_more_work_for_a_thousand_classes():
    points = np.outer(np.arange(129) >= 64, np.random.default_rng(0).normal(size=1000))
    found, peak = peak_bytes(lambda: joinings(points, np.ones_like(points), 2, ordered=True))
    assert found[1].slots[:128].tolist() == [0] * 64 + [1] * 64
    assert peak < 128**2 * 1000 * 2  # a quarter of one array of all runs of all classes


def test_the_card_of_all_lines_is_the_additive_model_in_whole_points():
    system = system_of(applicants())
    fitter = CardFitter(system)
    shares = fitter.card(CardSettings(lines=None)).predict(system.values)
    exact = fitter._accurate.predict(system.values[:, np.argsort(system.names)])
    np.testing.assert_allclose(shares, exact, atol=0.01)


def test_a_date_takes_cuts_and_points_as_dates():
    days = np.arange(400.0)[:, None] + 18_262
    domain = Domain([TimeVariable("opened", have_date=1)], loans().domain.class_var)
    table = Table.from_numpy(domain, 86_400 * days, 1.0 * (days[:, 0] % 3 == 0))
    cuts, points = {"opened": ["2020-06-01", date(2020, 3, 1)]}, {"opened": {"2020-07-07": 9}}
    model = rs.ScorecardLearner(target="yes", cuts=cuts, points=points)(table)
    assert lines_of(model, "opened") == {
        "before 2020-03-01": 0,
        "2020-03-01 to before 2020-06-01": 0,
        "2020-06-01 or later": 9,
    }


def test_the_good_class_named_upstream_is_the_scales():
    table = rs.decision_table(loans(n=300), good="yes")
    assert rs.ScorecardLearner(scale=rs.Scale(), cutoff=500)(table).bad_class == "no"


@pytest.mark.parametrize("edit", [{}, {"keep": ["age"]}, {"points": {"age": {35: 99}}}])
def test_an_edit_of_a_column_leaves_it_the_cuts_from_upstream(edit):
    cuts = [40, 50, 60, 70]
    heart = Table("heart_disease")
    heart = heart.transform(Domain([heart.domain["age"]], heart.domain.class_var))
    typed = rs.Granulation(cuts={"age": cuts})
    model = rs.ScorecardLearner(granulation=typed, target="1", **edit)(heart)
    (term,) = model.card.terms
    assert list(term.ranges[0].cuts) == cuts
