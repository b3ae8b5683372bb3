"""Dates and text take part, in words that people can read."""

import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from Orange.base import Model
from Orange.classification import NaiveBayesLearner
from Orange.data import Table
from sklearn.metrics import roc_auc_score

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.__main__ import main
from orangecontrib.roughsets.orange.leaks import answered, leaks_in
from orangecontrib.roughsets.orange.words import FittedTexts, Reads
from tests.tickets import tickets

DELAY = "days from opened to answered"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read(frame, by=rs.read_table):
        frame.to_csv(file := tmp_path_factory.mktemp("made") / "rows.csv", index=False)
        return by(str(file))

    return read


@pytest.fixture(scope="module")
def data(read):
    return rs.decision_table(read(tickets()))


def names(table):
    return [variable.name for variable in table.domain.attributes]


def test_the_planted_word_hour_and_delay_come_back_by_name(data):
    found = rs.PredictiveReducer().find(data)
    assert set(found.names) == {"message", "opened: hour", DELAY}
    assert set(found.sources) == {"message", "opened", "answered"}
    assert "'channel' can go" in found.summary
    word, points = next(iter(found.effects["message"].words.items()))
    assert word == "refund" and points > 40
    assert "where it mentions 'refund'" in found.reasons["message"]
    assert "22:00 to 06:00" in [part.label for part in found.effects["opened: hour"].ranges]


def test_the_hour_in_a_timestamp_is_found(reference):
    table = rs.decision_table(rs.read_table(reference.sample("exported/hour-in-timestamp")))
    assert rs.PredictiveReducer().find(table).names == ("opened at: hour",)


def test_nothing_is_made_on_request_or_twice(read, data):
    assert names(rs.decision_table(read(tickets(200)), made=False)) == ["answered", "channel"]
    assert names(rs.decision_table(data)) == names(data)


def test_the_parts_of_a_date_are_those_of_the_calendar(read):
    moments = pd.Timestamp("1968-02-27") + pd.to_timedelta(np.arange(200) * 7_001, "min")
    frame = pd.DataFrame({"at": moments, "x": np.arange(200) % 7, "y": np.arange(200) % 2})
    table = rs.decision_table(read(frame))
    parts = {"hour": moments.hour, "weekday": moments.weekday, "day of the month": moments.day}
    for part, expected in (parts | {"time of year": moments.month - 1}).items():
        assert table.get_column(f"at: {part}").tolist() == expected.tolist()


@pytest.mark.parametrize("zones", [["+02:00"], ["+02:00", "-05:30", "Z"]])
def test_the_hour_is_the_one_that_was_written(read, zones):
    frame = tickets(120).drop(columns="answered")
    hours = frame.opened.str[11:13].astype(int).tolist()
    frame["opened"] = frame.opened.str.replace(" ", "T") + ":00" + np.resize(zones, 120)
    table = rs.decision_table(read(frame))
    assert table.get_column("opened: hour").tolist() == hours
    assert read(frame).transform(table.domain).get_column("opened: hour").tolist() == hours


def test_a_date_and_a_time_in_two_columns_count_as_one(read):
    whole = tickets(200)
    split = whole.assign(opened=whole.opened.str[:10], at=whole.opened.str[11:])
    split = rs.decision_table(read(split[["opened", "at", *whole.columns[1:]]]))
    whole = rs.decision_table(read(whole))
    np.testing.assert_allclose(split.get_column(DELAY), whole.get_column(DELAY))
    assert split.get_column("at: hour").tolist() == whole.get_column("opened: hour").tolist()


def test_many_dates_give_no_square_number_of_columns(read):
    random = np.random.default_rng(0)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 300, 20 * 60), "D")
    frame = pd.DataFrame(np.reshape(days, (60, 20))).add_prefix("d").assign(y=np.arange(60) % 2)
    assert sum(name.startswith("days") for name in names(rs.decision_table(read(frame)))) < 2 * 20


LEARNERS = {
    "scorecard": rs.ScorecardLearner(),
    "rules": rs.RoughRulesLearner(),
    "ensemble": rs.ReductEnsembleLearner(n_members=12),
    "reduced": rs.ReducedLearner(NaiveBayesLearner()),
}


@pytest.fixture(scope="module")
def fitted(read):
    """Models of tickets, two of which have an address."""
    frame = tickets()
    frame.loc[:1, "message"] += " zebedee@example.org"
    data = rs.decision_table(read(frame))
    return cache(lambda name: LEARNERS[name](data))


@pytest.mark.parametrize("name", LEARNERS)
def test_a_saved_model_reads_next_years_dates_and_text_and_holds_no_rare_name(read, fitted, name):
    saved = pickle.dumps(fitted(name))
    assert b"zebedee" not in saved
    model = pickle.loads(saved)
    later = tickets(400, 1, "2025-01-01")
    chances = model(read(later.drop(columns="escalated")), Model.Probs)[:, 1]
    assert roc_auc_score(later.escalated, chances) > (0.7 if name == "rules" else 0.8)
    assert model(read(later, Table), Model.Probs)[:, 1] == pytest.approx(chances)
    with pytest.raises(ValueError, match="lacks 'message'"):
        model(read(later.drop(columns="message")))
    with pytest.raises(ValueError, match="'message' is empty"):
        model(read(later.assign(message="")))


def test_rules_name_words_and_runs_of_hours(fitted):
    rules = " ".join(str(rule["Rule"]) for rule in fitted("rules").rules_table())
    assert "message mentions 'refund'" in rules and "opened: hour is 22:00 to 06:00" in rules


def test_the_check_fits_the_words_inside_its_folds(read, data):
    assert rs.check_reduct(data, folds=3).reduct.auc > 0.83
    frame = tickets(400)[["message", "escalated"]]
    frame["escalated"] = np.random.default_rng(0).permutation(frame.escalated)
    noise = rs.decision_table(read(frame))
    assert rs.PredictiveReducer().find(noise).predicts is False
    assert abs(rs.check_reduct(noise).all_attributes.auc - 0.5) < 0.08


def test_a_language_without_spaces_and_several_classes(read):
    random = np.random.default_rng(0)
    topics = random.choice(["退款", "发票", "密码"], 300)
    letters = list("我们的你好请问怎么办一下谢谢今天")
    texts = ["".join(random.choice(letters, 9)) + topic + "。" for topic in topics]
    teams = np.where(random.random(300) < 0.3, random.permutation(topics), topics)
    table = rs.decision_table(read(pd.DataFrame({"留言": texts, "team": teams})))
    assert next(iter(rs.PredictiveReducer().find(table).effects["留言"].words)) in set(topics)
    assert np.mean(rs.ReducedLearner()(table)(table) == table.Y) > 0.75


def test_what_is_said_of_a_column_holds_for_all_that_is_made_from_it(read, data):
    found = rs.PredictiveReducer(never=["message", "answered"]).find(data)
    assert found.sources == ("opened",) and found.verdicts["message"] == "drop"
    protected = rs.decision_table(data, protected=["message", "answered"])
    assert not [name for name in names(protected) if "message" in name or "answered" in name]

    prices = {"opened": 1, "answered": 10, "message": 5, "channel": 1}
    found = rs.PredictiveReducer(prices=prices, budget=6).find(data)
    assert set(found.sources) == {"opened", "message"} and found.price == 6
    assert not found.warnings


def test_never_holds_for_the_answers_of_a_tick_all_question(read):
    random = np.random.default_rng(0)
    ways = np.array(["Bus", "Bike", "Walk"])
    ticked = random.random((300, 3)) < 0.5
    cells = [", ".join(random.permutation(ways[row])) for row in ticked]
    is_fit = ticked[:, 1] ^ (random.random(300) < 0.2)
    frame = pd.DataFrame({"ways": cells, "age": random.integers(20, 60, 300), "fit": is_fit})
    table = rs.decision_table(read(frame))
    assert rs.PredictiveReducer().find(table).names == ("Bike",)
    assert rs.PredictiveReducer(never="ways").find(table).names == ("age",)


def test_reduced_data_and_the_output_keep_the_files_own_columns(read, data, tmp_path):
    reduced = rs.PredictiveReducer()(data)
    assert {"opened", "answered", "message"} <= {variable.name for variable in reduced.domain.metas}
    assert "message" not in rs.PredictiveReducer(never="message")(data).domain

    output = tmp_path / "reduced.xlsx"
    assert not read(tickets(), lambda file: main([file, "--output", str(output)]))
    assert set(pd.read_excel(output)) == {"opened", "answered", "message", "escalated"}


def test_a_word_that_gives_the_decision_away_gets_the_leak_question(read):
    frame = tickets(600)
    is_told = (frame.escalated == "yes") & (np.arange(600) % 2 == 0)
    added = np.where(is_told, " supervisor", [f" {i:010}" for i in range(600)])
    table = rs.decision_table(read(frame.assign(message=frame.message + added)))
    word = "message mentions 'supervisor'"
    assert [leak.column for leak in leaks_in(table)] == [word]
    assert leaks_in(answered(table, [word], [])) == leaks_in(answered(table, [], [word])) == ()


@pytest.mark.parametrize("name", ["scorecard", "ensemble", "reduced"])
def test_later_rows_get_the_latest_level_which_earns_no_verdict(read, name):
    def sales(days, seed):
        random = np.random.default_rng(seed)
        size = random.normal(size=len(days)).round(2)
        amounts = 10 * size + np.where(days < 250, 100, 200) + random.normal(size=len(days))
        return pd.DataFrame({"day": days, "size": size, "amount": amounts.round(1)})

    table = rs.decision_table(read(sales(np.arange(800) // 2, 0)), time="day")
    learner = rs.ReducedLearner() if name == "reduced" else LEARNERS[name]
    model = learner(table)
    later = sales(np.arange(500, 600), 1)
    for rows in (later, later.drop(columns="day")):
        assert abs(np.mean(model(read(rows)) - later.amount)) < 15
    assert np.mean(model(read(sales(np.arange(100), 1)))) < 120
    assert not [name for name in rs.PredictiveReducer().find(table).order if "level" in name]


def test_stages_pay_for_the_files_own_columns(read):
    data = rs.decision_table(read(tickets(600)))
    prices = {"opened": 0, "answered": 10, "message": 1, "channel": 1}
    model = rs.StagedLearner(prices, never="answered")(data)
    assert "message mentions 'refund'" in model.used_columns()
    assert DELAY not in model.used_columns()
    assert model.mean_price <= 2


def card_lines(model):
    return {(line.column, line.condition): line.points[0] for line in model.text().lines}


def test_a_card_has_one_line_for_a_word_beside_its_own_lines(read):
    frame = tickets()
    frame.loc[:99, "message"] = ""
    data = rs.decision_table(read(frame))
    model = rs.ScorecardLearner(lines=6)(data)
    lines = card_lines(model)
    assert [condition for column, condition in lines if column == "message"] == [
        "mentions 'refund'"
    ]
    assert lines["message", "mentions 'refund'"] > 50
    assert ("opened: hour", "22:00 to 06:00") in lines
    assert model.text().summary().endswith("6 lines on 2 columns, and 1 word.")
    with pytest.raises(ValueError, match="PMML cannot make"):
        model.to_pmml()


def test_a_card_gives_the_night_one_line_and_lists_hours_by_the_clock(fitted):
    lines = card_lines(fitted("scorecard"))
    hours = [own for column, own in lines if column == "opened: hour"]
    assert hours == ["06:00 to 22:00", "22:00 to 06:00"]
    assert [own for column, own in lines if column == DELAY] == ["below 3", "3 or more"]


@pytest.mark.parametrize(
    "name",
    ["opened: huor", "message: wrods", "message: words 2", "channel: words", "answered: level"]
    + ["message mentions 'refnud'", "message is 'refund'", "channel mentions 'mail'"],
)
def test_a_mistyped_made_column_is_refused_by_a_card(data, name):
    with pytest.raises(ValueError, match="no such column"):
        rs.ScorecardLearner(drop=[name])(data)


def test_a_cards_edits_name_words_and_the_files_own_columns(data):
    typed = rs.ScorecardLearner(points={"message mentions 'refund'": {"yes": 30}}, target="yes")
    assert card_lines(typed(data))["message", "mentions 'refund'"] == 30
    assert rs.ScorecardLearner(drop=["message", "answered"])(data).used_columns() == (
        "opened: hour",
    )


def test_the_most_accurate_card_reads_all_words_unless_they_are_dropped(data):
    without = rs.ScorecardLearner(lines=None, drop=["message: words"])(data)
    assert "message: words" not in without.used_columns()
    assert "message: words" in rs.ScorecardLearner(lines=None)(data).used_columns()


@pytest.mark.parametrize(("name", "has_words"), [("{kind}-{i}", False), ("{kind} no. {i}", True)])
def test_a_code_that_spells_the_class_gives_no_words(read, name, has_words):
    frame = tickets(200)[["channel", "escalated"]]
    frame.insert(0, "label", [name.format(kind=k, i=i) for i, k in enumerate(frame.escalated)])
    assert ("label: length" in names(rs.decision_table(read(frame)))) == has_words


def test_one_keyword_among_idle_words_is_found_and_shuffled_rows_have_none(read):
    for seed in range(6):
        frame = tickets(600, seed)
        assert FittedTexts.of(rs.decision_table(read(frame))).fits["message"]
        frame["escalated"] = np.random.default_rng(seed).permutation(frame.escalated)
        assert not FittedTexts.of(rs.decision_table(read(frame))).fits["message"]


def test_new_rows_without_a_keyword_lie_where_the_training_rows_do(read):
    def teams(frame):
        has = frame.message.str.contains
        return read(
            frame.assign(escalated=np.select([has("Refund"), has("login")], ["a", "b"], "c"))
        )

    data = rs.decision_table(teams(tickets(600)[:90]))
    new = teams(tickets(200, 1)).transform(data.domain)
    assert np.mean(rs.ScorecardLearner(lines=None)(data)(new) == new.Y) > 0.95


def test_texts_with_equally_many_words_are_not_read_as_columns(read):
    domain = read(tickets(600)[["message", "escalated"]]).domain
    assert {v.name for v in (*domain.variables, *domain.metas)} == {"message", "escalated"}


def test_a_word_in_brackets_counts(read):
    frame = tickets(600)
    frame["message"] = frame.message.str.replace("Refund!", "[refund]")
    model = rs.ScorecardLearner()(rs.decision_table(read(frame)))
    assert "message mentions 'refund'" in model.used_columns()


def test_words_are_fitted_to_what_the_other_columns_leave_without_their_own_row(read):
    frame = tickets(600)[["message"]]
    random = np.random.default_rng(0)
    is_phone = frame.message.str.contains("login")
    frame["channel"] = np.where(is_phone, "phone", "mail")
    noise = random.normal(size=600)
    frame["minutes"] = (5 * is_phone + 5 * frame.message.str.contains("Refund") + noise).round(2)
    texts = FittedTexts.of(rs.decision_table(read(frame)))
    alone, rest = (
        texts.for_models(r).get_column("message: words") for r in (Reads.SUM, Reads.REST)
    )
    assert np.corrcoef(alone, is_phone)[0, 1] > 0.5
    assert abs(np.corrcoef(rest, is_phone)[0, 1]) < 0.15
    assert abs(np.corrcoef(rest, noise)[0, 1]) < 0.1


def test_themes_are_named_by_words_and_new_rows_get_those_of_training(data, fitted):
    table = FittedTexts.of(data).for_models(Reads.THEMES)
    themes = [name for name in names(table) if name.startswith("message: theme")]
    assert len(themes) == 15 and all(" ('" in name for name in themes)
    np.testing.assert_allclose(data.transform(table.domain).X, table.X, atol=1e-5)
    assert any(name.startswith("message: theme") for name in fitted("ensemble").used_columns())


def test_the_last_few_rows_do_not_set_the_latest_level(read):
    random = np.random.default_rng(0)
    days, size = np.arange(1000), random.normal(size=1000).round(2)
    amounts = 10 * size + np.select([days < 500, days < 992], [100, 200], 120)
    amounts = (amounts + random.normal(size=1000)).round(1)
    frame = pd.DataFrame({"day": days, "size": size, "amount": amounts})
    model = rs.ScorecardLearner(lines=None)(rs.decision_table(read(frame), time="day"))
    assert np.mean(model(read(frame[:100].assign(day=1100)))) > 175
    without = rs.ScorecardLearner(drop=["day: level"])(model.original_data)
    assert without.used_columns() == ("size",)


def test_the_ensemble_extends_no_trend_by_its_weights(read):
    random = np.random.default_rng(0)
    days, size = np.arange(900), random.normal(size=900).round(2)
    amounts = (days / 10 + size + random.normal(size=900)).round(1)
    frame = pd.DataFrame({"day": days, "size": size, "amount": amounts})
    model = LEARNERS["ensemble"](rs.decision_table(read(frame), time="day"))
    assert np.mean(model(read(frame[:100].assign(day=1000)))) < 92
    assert np.mean(model(read(frame[:100]))) == pytest.approx(5, abs=3)
