"""A model mends what is certain, answers honest files, and refuses those that it cannot read."""

import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from Orange.base import Model
from Orange.classification import LogisticRegressionLearner
from Orange.data import Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.core.data.profile import ColumnProfile
from orangecontrib.roughsets.core.inference.readability import unreadable_columns
from tests.loans import told
from tests.tickets import tickets


def customers(n, seed):
    random = np.random.default_rng(seed)
    tenure = random.integers(0, 73, n)
    contract = random.choice(["Monthly", "One year", "Two years"], n, p=[0.5, 0.3, 0.2])
    paperless = random.random(n) < 0.5
    usage = random.uniform(5, 95, n).round()
    income = random.lognormal(10.5, 0.4, n).round()
    paid = np.where(tenure < 4, np.nan, random.normal(60, 15, n).round())
    odds = 1.5 * (contract == "Monthly") - tenure / 18 + paperless + usage / 30
    odds += np.nan_to_num(paid - 60) / 15 - 2 * np.log(income / 36_000) - 1.5
    return pd.DataFrame(
        {
            "tenure": tenure,
            "contract": contract,
            "paperless": np.where(paperless, "TRUE", "FALSE"),
            "usage": [f"{share:.0f}%" for share in usage],
            "income": income,
            "last payment": paid,
            "left": np.where(random.logistic(size=n) < odds, "yes", "no"),
        }
    )


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    file = tmp_path_factory.mktemp("door") / "rows.csv"

    @cache
    def read(text):
        file.write_text(text, "utf-8")
        return rs.read_table(file)

    return lambda frame: read(frame.to_csv(index=False, lineterminator="\n"))


LEARNERS = {
    "scorecard": rs.ScorecardLearner(lines=40),
    "logistic": rs.ReducedLearner(
        LogisticRegressionLearner(max_iter=1000), rs.PredictiveReducer(size=6)
    ),
    "ensemble": rs.ReductEnsembleLearner(),
}


@pytest.fixture(scope="module", params=LEARNERS)
def model(request, saved):
    fitted = LEARNERS[request.param](rs.decision_table(saved(customers(1500, 0))))
    return pickle.loads(pickle.dumps(fitted))


LATER = customers(600, 1)
SAME = {
    "capitals": {"contract": lambda f: f.contract.str.upper()},
    "spaces": {"contract": lambda f: f.contract.str.replace(" ", "  ")},
    "True": {"paperless": lambda f: f.paperless.str.title()},
    "Y and N": {"paperless": lambda f: f.paperless.map({"TRUE": "Y", "FALSE": "N"})},
    "1 and 0": {"paperless": lambda f: f.paperless.map({"TRUE": 1, "FALSE": 0})},
    "shares": {"usage": lambda f: f.usage.str[:-1].astype(float) / 100},
    "no percent sign": {"usage": lambda f: f.usage.str[:-1]},
}


@pytest.mark.parametrize("change", SAME)
def test_other_spellings_give_the_same_answers(model, saved, change):
    expected = model(saved(LATER), Model.Probs)
    np.testing.assert_allclose(model(saved(LATER.assign(**SAME[change])), Model.Probs), expected)


def test_a_code_that_first_comes_later_is_missing(model, saved):
    is_coded = np.arange(len(LATER)) % 20 == 0
    blank = model(saved(LATER.assign(tenure=LATER.tenure.mask(is_coded))), Model.Probs)
    with pytest.warns(rs.RoughSetWarning, match="'-999' in 'tenure'"):
        coded = model(saved(LATER.assign(tenure=LATER.tenure.mask(is_coded, -999))), Model.Probs)
    np.testing.assert_allclose(coded, blank)


UNREADABLE = {
    "empty": ({"tenure": np.nan}, "'tenure' is empty in 100%.*Fill it in"),
    "mostly empty": ({"tenure": lambda f: f.tenure.mask(f.index % 5 > 0)}, "'tenure' is empty"),
    "empty, with gaps before": ({"last payment": np.nan}, "'last payment' is empty"),
    "days": ({"tenure": lambda f: 30 * f.tenure}, "'tenure' seems to be in another unit.*Convert"),
    "years": ({"tenure": lambda f: f.tenure / 12}, "'tenure' seems to be in another unit"),
    "thousands": ({"income": lambda f: f.income // 1000}, "'income' seems to be in another unit"),
    "codes": ({"contract": lambda f: f.contract.str[0]}, "'contract' has values.*'M'.*'Monthly'"),
    "one new name": (
        {"contract": lambda f: f.contract.replace("One year", "Annual")},
        "'contract' has values that the model has never seen: 'Annual'",
    ),
}


@pytest.mark.parametrize("change", UNREADABLE)
def test_an_unreadable_column_is_refused_with_its_remedy(model, saved, change):
    changes, message = UNREADABLE[change]
    with pytest.raises(ValueError, match=message):
        model(saved(LATER.assign(**changes)))


@pytest.mark.parametrize(
    "rows", ["tenure < 4", "tenure > 65", "contract == 'Monthly'", "income > 70000", "index == 3"]
)
def test_a_segment_and_a_single_row_are_answered_as_among_all(model, saved, rows):
    segment = LATER.query(rows)
    expected = model(saved(LATER), Model.Probs)[segment.index]
    np.testing.assert_allclose(model(saved(segment), Model.Probs), expected, atol=1e-6)


def test_a_single_row_with_an_empty_cell_is_answered(model, saved):
    assert len(model(saved(LATER[:1].assign(tenure=np.nan)))) == 1


def test_a_changed_copy_of_the_training_table_is_checked_too():
    iris = Table("iris")
    model = rs.NeighborhoodLearner(granulation=rs.Granulation())(iris)
    millimeters = Table.from_numpy(iris.domain, 10 * iris.X, iris.Y)
    with pytest.raises(ValueError, match="another unit"):
        model(millimeters)


def test_a_column_that_hardly_matters_may_be_empty(saved):
    def with_noise(frame):
        noise = np.random.default_rng(0).normal(size=len(frame)).round(2)
        return frame.assign(noise=noise)[["noise", *frame]]

    reducer = rs.PredictiveReducer(keep=["noise"])
    learner = rs.ReducedLearner(LogisticRegressionLearner(max_iter=1000), reducer)
    model = learner(rs.decision_table(saved(with_noise(customers(3000, 0)))))
    with pytest.warns(rs.RoughSetWarning, match="'noise' are unlike those of training"):
        model(saved(with_noise(LATER).assign(noise=np.nan)))


def survey(n=300):
    random = np.random.default_rng(0)
    ticked = random.random((n, 5)) < 0.5
    ways = np.array(["Bus", "Bike", "Walk/Run"])
    return pd.DataFrame(
        {
            "sauna": np.where(ticked[:, 0], "Y", ""),
            "pool": np.where(ticked[:, 1], "Y", ""),
            "ways": [", ".join(random.permutation(ways[row])) for row in ticked[:, 2:]],
            "stays": np.where(ticked[:, 0] & ticked[:, 3] & ticked[:, 4], "yes", "no"),
        }
    )


@pytest.mark.parametrize(
    "change",
    [
        {"sauna": lambda f: f.sauna.replace("", "N")},
        {"sauna": lambda f: f.sauna.replace("", "-")},
        {"sauna": lambda f: f.sauna.map({"Y": "TRUE", "": "FALSE"})},
        {"ways": lambda f: f.ways.str.replace(", ", ";")},
        {"ways": lambda f: f.ways.str.upper().str.replace(", ", " | ")},
    ],
)
def test_ticks_are_read_however_they_are_exported(saved, change):
    model = rs.RoughRulesLearner()(rs.decision_table(saved(survey())))
    answers = model(saved(survey().assign(**change)))
    assert answers.tolist() == (survey().stays == "yes").tolist()


@pytest.fixture(scope="module", params=["scorecard", "logistic"])
def of_tickets(request, saved):
    table = rs.decision_table(saved(tickets(600)))
    learner = rs.ScorecardLearner() if request.param == "scorecard" else LEARNERS["logistic"]
    return pickle.loads(pickle.dumps(learner(table)))


NEW_TICKETS = tickets(100, 1, "2025-01-01")
GERMAN = "bitte die Rechnung ist nicht angekommen, mein Login und order Erstattung danke"


@pytest.mark.parametrize(
    ("change", "note"),
    [
        ({"opened": lambda f: f.opened.str[:10] + " 00:00"}, "'opened' had times of day"),
        ({"answered": lambda f: f.answered.str[:10] + "T00:00:00"}, "'answered' had times of day"),
        ({"message": GERMAN}, "'message' has few of the words"),
    ],
)
def test_lost_times_and_another_language_are_named(of_tickets, saved, change, note):
    assert note in told(of_tickets, saved(NEW_TICKETS.assign(**change)))[1]
    assert not told(of_tickets, saved(NEW_TICKETS))[1]
    assert not told(of_tickets, saved(NEW_TICKETS.assign(**change)[:1]))[1]


def test_a_policy_offers_no_column_of_training_as_a_renamed_one(saved):
    rows = customers(300, 0).assign(id=range(300))
    table = rs.decision_table(saved(rows), decision="left")
    policy = rs.three_way_policy(
        rs.ScorecardLearner()(table[:150]), table[150:], losses=rs.Losses()
    )
    with pytest.raises(ValueError, match=r"lacks 'tenure', which the model uses\. Add it\.$"):
        rs.explain(saved(rows.drop(columns="tenure")), policy)


def test_a_few_large_amounts_in_a_column_of_mostly_zeros_are_no_change_of_unit():
    known = np.r_[np.zeros(308), np.geomspace(0.03, 2, 25)]
    profile = ColumnProfile.of(known, 0)
    amounts = np.geomspace(0.09, 8, 16)  # five lie beyond the training range
    assert not list(unreadable_columns([profile], np.r_[np.zeros(150), amounts][:, None]))
    assert list(unreadable_columns([profile], np.r_[np.zeros(150), 100 * amounts][:, None]))
