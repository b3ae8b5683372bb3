"""Each guess fires on its case, stays quiet on a twin, and is undone by its name."""

import io
from datetime import date, timedelta

import numpy as np
import pandas
import pytest
from Orange import evaluation
from Orange.data import Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets.__main__ import main
from orangecontrib.roughsets.estimators import ScorecardClassifier
from orangecontrib.roughsets.preparation.choices import Choices
from orangecontrib.roughsets.preparation.decision_table import prepare
from orangecontrib.roughsets.preparation.guesses.steps import NAMES
from orangecontrib.roughsets.preparation.reading.table import FileOptions, open_file
from orangecontrib.roughsets.preparation.tables import special_codes_in
from orangecontrib.roughsets.storage import recipe
from tests.loans import prepared, told
from tests.scripting.test_workbooks import WORKBOOK_TWINS
from tests.tickets import tickets

N = 240
ROWS = np.arange(N)


def drawn(seed=0):
    return np.random.default_rng(seed)


def yes_no(truths):
    return np.where(truths, "yes", "no")


X = drawn(1).normal(50, 10, N).round(1)
OK = yes_no(X + drawn(2).normal(0, 5, N) > 50)
COIN = yes_no(drawn(3).random(N) < 0.5)


def csv(**columns):
    """A file's text. Unless it is given, the decision `ok` follows the column `x`."""
    frame = pandas.DataFrame(columns)
    if "ok" not in columns:
        frame = frame.assign(x=X[: len(frame)], ok=OK[: len(frame)])
    return frame.to_csv(index=False, lineterminator="\n")


def days(numbers, start=date(2023, 1, 1)):
    return [start + timedelta(int(number)) for number in numbers]


def some(cells, texts, every=12):
    """The cells, with one of the texts in every twelfth."""
    return [texts[i // every % len(texts)] if i % every == 5 else c for i, c in enumerate(cells)]


def people(key, name="who", n_each=4, steady=4, changing=0):
    """Noise that is steady for each person, and one decision for each."""
    person = ROWS // n_each
    random = drawn(4)
    columns = {name: [key(i) for i in person]}
    for i in range(steady):
        columns[f"s{i}"] = (random.normal(size=N)[person] + random.normal(0, 0.05, N)).round(3)
    columns |= {f"c{i}": random.normal(size=N).round(3) for i in range(changing)}
    return pandas.DataFrame(columns | {"ok": COIN[person]}).sample(frac=1, random_state=0)


def text_of(frame):
    return frame.to_csv(index=False, lineterminator="\n")


def memberships(are_cut_off=True):
    start = drawn(5).integers(0, 1400, N)
    so_far = (1500 - start) / 30.44
    months = np.where(COIN == "no", so_far, so_far * drawn(6).random(N)).astype(int)
    return csv(signup=days(start), months=months if are_cut_off else months[::-1], ok=COIN)


PLAIN = csv(town=["Aston", "Bray", "Cork"] * (N // 3), n=ROWS * 7 % 31)
HEADER, *LINES = PLAIN.splitlines()
SUMS = f"{(ROWS * 7 % 31).sum()},{X.sum():.1f}"
AMOUNTS = drawn(7).gamma(2, 20, N).round(2)


def lines(*parts):
    return "\n".join(parts)


#: By step: a file on which it must act or doubt, and a twin on which it must stay quiet.
TWINS = {
    "titles": (lines("Loans in May,,,", HEADER, *LINES), lines(",n,x,ok", *LINES)),
    "margin": (
        lines(f"{HEADER},,Mean", *(f"{line},," for line in LINES)),
        lines(f"{HEADER},,y", *(f"{line},,{x}" for line, x in zip(LINES, X, strict=True))),
    ),
    "header": (lines(HEADER, ",pieces,kg,", *LINES), lines(HEADER, "Cork,n/a,50,no", *LINES)),
    "repeated_headers": (
        lines(HEADER, *LINES[:9], HEADER, *LINES[9:]),
        lines(HEADER, *LINES[:9], "town,3,50,no", *LINES[9:]),
    ),
    "remarks": (lines(HEADER, *LINES, "", "Source: us,,,"), lines(HEADER, *LINES, "Derry,,,")),
    "summary_rows": (
        lines(HEADER, *LINES, f"Yhteensä,{SUMS},"),
        lines(HEADER, *LINES, "Total loss,12,48.5,"),
    ),
    "short_lines": (
        lines(HEADER, *LINES[:9], "Cork12,48.5,no", *LINES[9:]),
        lines(
            HEADER, *(line.removesuffix(",no") if i % 3 else line for i, line in enumerate(LINES))
        ),
    ),
    "numbers_in_text": (csv(a=[f"{x} kg" for x in X]), csv(a=[f"P{i % 7}" for i in ROWS])),
    "stray_texts": (csv(a=some(X, ["####"])), csv(a=some(ROWS % 4, ["more"]))),
    "texts": (csv(a=list("abcdefghijkl") * 2), csv(a=[f"word {i}" for i in range(24)])),
    "tick_all": (
        csv(a=["Bus", "Bike, Bus", "Bus, Walk", "Walk", "Bike"] * 8),
        csv(a=["Paris, France", "Lyon, France", "Bonn, Germany", "Monaco"] * 8),
    ),
    "decision": (PLAIN, PLAIN.replace(",ok", ",cD#ok")),
    "missing_marks": (csv(x=X, ok=some(OK, ["NULL"])), csv(x=X, ok=some(OK, ["None"]))),
    "letter_case": (csv(a=["Yes", "yes", "no"] * 8), csv(a=["Yes", "yet", "no"] * 8)),
    "total_label": (lines(HEADER, *LINES, "Total,1,2,"), lines(HEADER, "Total,1,2,", *LINES)),
    "special_codes": (csv(a=some(X, [-999])), csv(a=some(X, [-999], every=N))),
    "classes": (csv(x=X, ok=ROWS % 3 * 10), csv(x=X, ok=OK)),
    "identifiers": (csv(a=drawn().permutation(N)), csv(a=X.argsort().argsort())),
    "group": (
        text_of(people("Person {} Name".format)),
        csv(postcode=10_007 + 13 * drawn().integers(40, size=N), y=AMOUNTS),
    ),
    "unused_texts": (csv(a=[f"a note, the {i}th" for i in ROWS]), PLAIN),
    "log": (
        csv(customer=ROWS % 40, day=days(drawn().integers(700, size=N)), n=ROWS % 3, ok=AMOUNTS),
        csv(customer=ROWS % 40, day=days(ROWS // 40 * 30.44), n=ROWS % 3, ok=AMOUNTS),
    ),
    "open_durations": (memberships(), memberships(are_cut_off=False)),
    "time": (
        csv(a=days(drawn().integers(900, size=N))),
        csv(a=days(drawn().integers(14_000, size=N), date(1955, 1, 1))),
    ),
    "coded_categories": (csv(a=1 + ROWS % 6), csv(a=drawn().poisson(1.5, N))),
    "good_class": (
        csv(x=X, ok=OK).replace("\n", "\nc,d\npreference=gain,class\n", 1),
        csv(x=X, ok=OK).replace("\n", "\nc,d\npreference=gain,class preference=gain\n", 1),
    ),
    "made": (
        tickets(N).to_csv(index=False),
        tickets(N)[["channel", "escalated"]]
        .assign(channel=[f"INV-{i}" for i in ROWS], x=X)[["channel", "x", "escalated"]]
        .to_csv(index=False),
    ),
    **WORKBOOK_TWINS,
}


def saved(tmp_path, content):
    if isinstance(content, str):
        (file := tmp_path / "a.csv").write_text(content, "utf-8")
    else:
        content(file := tmp_path / "a.xlsx")
    return file


def entries(file, no_guess=()):
    opened = open_file(file, FileOptions(no_guess=no_guess))
    made = []
    prepare(opened.table, Choices(no_guess=no_guess), wording=made.append)
    return [*opened.guesses, *made]


@pytest.mark.parametrize("step", NAMES)
def test_each_guess_has_a_quiet_twin_and_is_undone_by_its_name(tmp_path, step):
    case, twin = TWINS[step]
    made = [entry for entry in entries(saved(tmp_path, case)) if entry.step == step]
    assert made and all(entry.offers for entry in made if entry.did)
    assert step not in {entry.step for entry in entries(saved(tmp_path, case), (step,))}
    assert step not in {entry.step for entry in entries(saved(tmp_path, twin))}


@pytest.fixture
def read(tmp_path):
    return lambda text, **options: told(rs.read_table, saved(tmp_path, text), **options)


@pytest.fixture
def decided(read):
    return lambda text, **settings: prepared(read(text)[0], **settings)


def roles(table):
    return recipe.read(table)[0]


def names(table):
    return [variable.name for variable in table.domain.attributes]


def test_notes_say_what_to_type_and_typing_it_undoes_the_guess(decided, tmp_path, capsys):
    table, said = decided(text := TWINS["time"][0])
    assert roles(table).time == "a" and "[Use it as a condition: no_guess='time']" in said
    assert names(decided(text, no_guess=("time", "made"))[0]) == ["a", "x"]
    with pytest.raises(ValueError, match="no_guess.*summary_rows"):
        decided(text, no_guess="tim")

    arguments = [str(saved(tmp_path, TWINS["special_codes"][0])), "--measure", "dependency"]
    assert main(arguments) == 0
    flags = "--missing-in=a=-999", "--no-guess=special_codes"
    notes = capsys.readouterr().err
    for flag in flags:
        assert flag in notes and main([*arguments, flag]) == 0
        assert "special codes" not in capsys.readouterr().err


# Special codes


@pytest.mark.parametrize(
    ("amounts", "far", "codes"),
    [
        (X, [-200], [-200]),
        (X, [9997, 9998, 9999], [9997, 9998, 9999]),
        (X, [-999, 999], [-999, 999]),
        (X, [1e20], [1e20]),
        (X - 50, [-999], [-999]),
        (1 + ROWS % 5, [99], [99]),
        (ROWS % 2, [-999], [-999]),
        (ROWS % 21, [-9, -8, -7], [-9, -8, -7]),
        (500 * ROWS, [-9], [-9]),
        (ROWS % 20, [-1], []),
        (ROWS % 20 - 9, [-9], []),
        (X, [0], []),
        (X, [5000], []),
        (2 * X, [99], []),
        (ROWS % 3 * 100, [-100], []),
        ([199, 299, 499] * (N // 3), [999], []),
    ],
)
def test_far_repeated_values_are_marked_and_no_cell_is_lost(decided, amounts, far, codes):
    cells = some(amounts, far, every=7)
    table, _ = decided(csv(a=cells), no_guess="identifiers")
    np.testing.assert_allclose(table.get_column("a"), cells)
    assert list(special_codes_in(table.domain.attributes).get("a", ())) == codes


def test_codes_are_made_missing_in_their_own_column_only_or_taken_as_amounts(decided, read):
    text = csv(a=some(ROWS % 5, [99]), age=some(20 + ROWS % 80, [99]))
    table, _ = decided(text, missing={"A": 99})
    assert np.isnan(table.X).sum(axis=0).tolist() == [20, 0, 0]
    assert not special_codes_in(table.domain.attributes)
    raw, _ = read(text)
    marked, _ = prepared(raw)
    assert special_codes_in(marked.domain.attributes) == {"a": (99,)}
    assert not raw.domain["a"].attributes
    assert not special_codes_in(prepared(marked, keep_sentinels=True)[0].domain.attributes)


@pytest.mark.parametrize("loss", [-1000, -999, -80, 999])
def test_a_far_decision_stays_unless_the_conditions_show_it_to_be_a_code(decided, loss):
    profit = some(200 + X, [loss])
    np.testing.assert_allclose(decided(csv(x=X, ok=profit))[0].Y, profit)
    table, said = decided(csv(x=some(X, [loss]), ok=profit))
    assert np.isnan(table.Y).sum() == 20 and "taken as a missing cell" in said


def test_a_loss_in_last_year_s_profit_does_not_make_this_year_s_a_code(decided):
    profit = some(200 + X, [-1000])
    np.testing.assert_allclose(decided(csv(earlier=np.roll(profit, 1), ok=profit))[0].Y, profit)


# Rows


def test_rows_are_not_dropped_by_their_words(read):
    kind = some(["Theft", "Glass"] * (N // 2), ["Total loss", "Sum insured"], every=6)
    frame = pandas.DataFrame({"kind": kind, "paid": AMOUNTS, "part": ROWS % 3, "ok": COIN})
    frame.loc[frame.kind.str.contains(" "), "part"] = None
    assert len(read(text_of(frame))[0]) == N
    named = csv(name=[f"Ann {i}" for i in ROWS], n=ROWS % 9)
    assert len(read(f"{named}Zoe,,,\nMax,,,\n")[0]) == N + 2


@pytest.mark.parametrize("label", ["Σύνολο", ""])
@pytest.mark.parametrize("closing", [["sum"], ["mean"], ["max"], ["min", "max", "mean", "std"]])
def test_summary_rows_are_known_by_their_numbers(read, label, closing):
    statistics = pandas.read_csv(io.StringIO(PLAIN))[["n", "x"]].agg(closing).round(2)
    rows = [f"{label},{n},{x}," for n, x in statistics.to_numpy()]
    assert len(read(lines(HEADER, *LINES, *rows))[0]) == N
    assert len(read(lines(HEADER, *LINES, *rows), no_guess="summary_rows")[0]) == N + len(rows)


@pytest.mark.parametrize("has_gaps", [False, True])
def test_subtotals_of_blocks_of_any_size_and_their_total_are_left_out(read, has_gaps):
    frame = pandas.DataFrame({"item": [f"item {i}" for i in ROWS], "a": AMOUNTS, "b": X})
    end = "," if has_gaps else ""
    text = ["item,a,b" + ",ok" * has_gaps]
    for rows in np.split(ROWS, [9, 10 if has_gaps else 14, 50, 130]):
        block = frame.iloc[rows]
        text += [line + ",no" * has_gaps for line in text_of(block).splitlines()[1:]]
        text.append(f"Yht. {rows[0]},{block.a.sum():.2f},{block.b.sum():.1f}{end}")
    text.append(f"Kaikki,{frame.a.sum():.2f},{frame.b.sum():.1f}{end}")
    np.testing.assert_array_equal(read(lines(*text))[0].get_column("a"), AMOUNTS)


def test_small_whole_numbers_seldom_add_up_by_luck(read):
    random = drawn()
    for _ in range(40):
        cells = random.integers(0, random.choice([2, 4, 10]), (random.integers(6, 30), 4)) * 1.0
        cells[random.random(cells.shape) < 0.05] = np.nan
        frame = pandas.DataFrame(cells, columns=list("abcd")).assign(ok="no")
        assert len(read(text_of(frame))[0]) == len(frame)


def test_cases_with_gaps_are_not_taken_for_the_means_of_ratings_or_of_serial_numbers(read):
    random = drawn()
    mood = random.normal(size=(3000, 1))
    ratings = (3.5 + mood + random.normal(0, 0.6, (3000, 12))).round().clip(1, 6)
    ratings[random.random(ratings.shape) < 0.03] = np.nan
    serials = pandas.DataFrame({"id": [1, 1001, 1002, *range(1003, 1400)], "a": "x", "b": "y"})
    serials.loc[2::3, "b"] = None
    for frame in (pandas.DataFrame(ratings).add_prefix("q"), serials):
        assert len(read(text_of(frame))[0]) == len(frame)


def test_a_district_is_no_group_though_its_rows_lie_close_together(decided):
    district = np.arange(1200) % 15
    place = drawn().normal(size=(15, 2))[district] + drawn(1).normal(0, 0.05, (1200, 2))
    words = np.array([f"{letter}ton" for letter in "ABCDEFGHIJKLMNO"])[district]
    text = csv(district=words, lat=place[:, 0], long=place[:, 1], ok=COIN[district])
    assert roles(decided(text)[0]).groups is None


def test_a_short_line_keeps_the_cells_that_fit_one_column(read):
    table, said = read(TWINS["short_lines"][0])
    assert "Line 11 has 3 cells" in said and table.domain["n"].is_continuous
    assert [str(cell) for cell in table[9].values()] == ["?", "?", "48.5", "no"]


# Cells


@pytest.mark.parametrize("unit", ["", " kg"])
@pytest.mark.parametrize("stray", ["####", "keine", "none kg"])
def test_a_few_stray_texts_leave_a_column_of_numbers(read, tmp_path, unit, stray):
    table, said = read(csv(a=some([f"{x}{unit}" for x in X], [stray])))
    through_file, _ = prepared(Table(str(tmp_path / "a.csv")), decision="ok")
    for found in (table, through_file):
        np.testing.assert_array_equal(found.get_column("a"), some(X, [np.nan]))
    assert f"'{stray}' in 20 cells, first in row 6" in said


def test_texts_with_digits_among_numbers_are_not_given_up(decided):
    ages = some(60 + ROWS % 30, ["90+"])
    assert "90+" in decided(csv(age=ages))[0].domain["age"].values


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1.1 1.2 1.9 1.10 2.0", 5),
        ("1.1 1.10", 2),
        ("1.5 1.50 2.25 3.05", 0),
        ("1.10 1.20 2.30", 0),
    ],
)
def test_versions_are_not_merged_as_amounts_are(read, cells, values):
    variable = read(csv(a=cells.split() * 8))[0].domain["a"]
    assert len(getattr(variable, "values", ())) == values


@pytest.mark.parametrize(
    ("first", "last"), [(1940, 2005), (1945, 1960), (2019, 2024), (2020, 2050)]
)
def test_two_digit_years_keep_their_order_and_their_century(read, first, last):
    years = np.linspace(first, last, 40).astype(int)
    table, _ = read(csv(a=[f"31/12/{year % 100:02}" for year in years]))
    assert [int(str(row["a"])[:4]) for row in table] == years.tolist()


@pytest.mark.parametrize(
    ("cells", "minutes"),
    [
        ("2h 50m|19h|45m|1d 2h 30s", [170, 1140, 45, 1560.5]),
        ("26:30|2:05|0:45:30|110:00", [1590, 125, 45.5, 6600]),
        ("5m|12m|7m|30m", [5, 12, 7, 30]),
    ],
)
def test_durations_are_minutes(read, cells, minutes):
    assert read(csv(a=cells.split("|") * 3))[0].get_column("a").tolist() == minutes * 3


@pytest.mark.parametrize(
    ("cells", "numbers", "note"),
    [
        ("25.461 29.8 30 31.002 18.125", [25461, 29800, 30000, 31002, 18125], "last zeros"),
        ("1.250 1300 2.125 950 4.001", [1250, 1300, 2125, 950, 4001], "as 1250"),
        ("0.125 58.5 3 4 5", [0.125, 58.5, 3, 4, 5], "'0.125' has no other reading"),
    ],
)
def test_a_chosen_decimal_comma_is_obeyed_or_the_reason_is_given(read, cells, numbers, note):
    table, said = read(csv(a=cells.split(), ok=list("ynyny")), decimal=",")
    assert table.get_column("a").tolist() == numbers and note in said


def test_a_model_reads_durations_and_strays_in_the_next_file(decided, read):
    took = some([f"{x * 2 // 60:.0f}h {x * 2 % 60:.0f}m" for x in X], ["####"])
    model = rs.ScorecardLearner()(decided(csv(took=took, ok=OK))[0])
    for cells in (["1h 5m", "2h 20m"], ["65m", "140m"], ["1:05", "2:20"], ["01:05:00", "02:20:00"]):
        assert model(read(csv(took=cells, ok=["?", "?"]))[0]).tolist() == [0, 1]
    with pytest.raises(ValueError, match="is in h here, but was in min"):
        model(read(csv(took=["1h", "2h"], ok=["?", "?"]))[0])


def test_null_is_no_class_unless_it_is_one_of_two(decided):
    table, _ = decided(TWINS["missing_marks"][0])
    assert table.domain.class_var.values == ("no", "yes") and np.isnan(table.Y).sum() == 20
    assert not np.isnan(decided(csv(x=X, ok=np.where(OK == "no", "NULL", "yes")))[0].Y).any()


# Roles


@pytest.mark.parametrize(
    ("cells", "is_decision"),
    [
        (some([""] * N, ["call back", "moved away", "vip"]), False),
        (some(["fine"] * N, [f"rang on day {i}" for i in range(20)]), False),
        (some([""] * N, ["good", "bad"]), True),
        (["paid in full", "paid late", "written off"] * (N // 3), True),
    ],
)
def test_a_last_column_of_remarks_is_known_by_its_cells(decided, cells, is_decision):
    table, _ = decided(csv(x=X, ok=OK, Muut=cells))
    assert table.domain.class_var.name == ("Muut" if is_decision else "ok")


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("patient_nbr", lambda i: 8222157 + 9973 * i),
        ("MRN", lambda i: 100 + 37 * i),
        ("account_id", "A-{}".format),
        ("Akte", lambda i: 4_000_001 + 7919 * i),
        ("Fall", "F{:03}".format),
    ],
)
def test_a_key_whose_rows_are_alike_is_the_group_under_any_name(decided, name, key):
    assert roles(decided(text_of(people(key, name, steady=2, changing=3)))[0]).groups == name


def test_steady_noise_of_people_predicts_nothing(decided):
    table, _ = decided(text_of(people(lambda i: 8222157 + 9973 * i, "patient_nbr")))
    assert not rs.PredictiveReducer().find(table).predicts


@pytest.mark.parametrize("subject", ["abcdefghijkl".__getitem__, lambda i: i + 1])
def test_twelve_school_subjects_stay_a_condition(decided, subject):
    table, _ = decided(csv(subject=[subject(i % 12) for i in ROWS], x=X, ok=yes_no(ROWS % 3 == 0)))
    assert "subject" in names(table) and roles(table).groups is None


def test_subjects_that_fix_their_teacher_are_no_people(decided):
    subject = ROWS % 12
    words = {"subject": [f"{'abcdefghijkl'[i]}ology" for i in subject], "credits": subject * 5 % 7}
    assert roles(decided(csv(**words, y=AMOUNTS))[0]).groups is None


def test_copies_of_rows_make_no_group_of_a_category(decided):
    frame = pandas.DataFrame({"street": [f"{i} Elm Road" for i in ROWS], "a": AMOUNTS, "x": X})
    twice = pandas.concat([frame.assign(ok=OK)] * 2)
    assert roles(decided(text_of(twice))[0]).groups is None


RANKS = 1 + X.argsort().argsort()


@pytest.mark.parametrize(
    ("name", "cells", "is_kept"),
    [
        ("Reynolds number", 10_000 + 311 * RANKS, True),
        ("house price index", 100 + 2 * RANKS, True),
        ("seeding", RANKS, True),
        ("order number", 10_000 + 311 * drawn().permutation(N), False),
        ("seat", drawn().permutation(N), False),
    ],
)
def test_a_column_that_predicts_is_no_identifier(decided, name, cells, is_kept):
    assert (name in names(decided(csv(**{name: cells}))[0])) == is_kept


@pytest.mark.parametrize(("name", "is_kept"), [("Id", False), ("Lfd", False), ("rank", True)])
def test_the_row_numbers_of_a_file_sorted_by_its_classes_are_an_identifier(decided, name, is_kept):
    table, _ = decided(csv(**{name: 1 + ROWS}, x=X, ok=np.sort(OK)))
    assert (name in names(table)) == is_kept


def test_the_time_is_the_date_on_which_a_case_arose(decided):
    arose = drawn().integers(700, size=N)
    dates = {
        "a": days(drawn(1).integers(9000, size=N), date(2000, 1, 1)),  # a customer since
        "b": some(days(arose - 400), [""], every=6),
        "c": days(arose + drawn(2).integers(60, size=N)),  # closed
        "d": days(arose),
    }
    assert roles(decided(csv(**dates))[0]).time == "d"
    assert roles(decided(csv(Geburtsdatum=days(np.sort(arose))))[0]).time is None


def test_drift_is_no_skill_and_a_guessed_time_does_not_fail_test_and_score(decided):
    text = csv(day=days(ROWS), x=X, ok=yes_no(ROWS + drawn().normal(0, 20, N) > N / 2))
    table, _ = decided(text)
    assert not rs.PredictiveReducer().find(table).predicts
    validation, learners = evaluation.CrossValidation(k=2), [rs.RoughRulesLearner(general=False)]
    assert validation(prepared(table)[0], learners).failed == [False]
    assert "Reduct Check" in str(validation(decided(text, time="day")[0], learners).failed[0])


def test_a_panel_with_a_decision_for_each_row_is_no_log(decided):
    columns = {"patient": ROWS % 40, "day": days(drawn().integers(700, size=N)), "x": X}
    assert "log" not in decided(csv(**columns, ok=OK))[1]
    assert "from_log()" in decided(csv(**columns, ok=COIN[ROWS % 40]))[1]


def test_an_age_beside_a_date_of_birth_is_no_open_duration(decided):
    born = drawn().integers(14_000, size=N)
    text = csv(born=days(born, date(1950, 1, 1)), age=((27_000 - born) / 365.25).astype(int))
    assert "Case History" not in decided(text)[1]
    assert "from_durations()" in decided(memberships())[1]


@pytest.mark.parametrize("learner", [rs.ScorecardLearner, rs.RoughRulesLearner])
def test_directions_that_the_data_contradict_need_the_good_class(read, learner):
    raw, _ = read(csv(income=X, ok=yes_no(OK == "no")))
    learner = learner(order=rs.Dominance(gain="income"))
    with pytest.raises(ValueError, match="contradict.*'income'.*good='no'"):
        learner(prepared(raw)[0])
    table, _ = prepared(raw, good="no")
    model = learner(table)
    assert model.used_columns() == ("income",) and np.mean(model(table) == table.Y) > 0.6
    assert learner(prepared(raw, good="yes")[0]) is not None  # against the data, by the user's word
    with pytest.raises(ValueError, match="'maybe' cannot be the good end"):
        prepared(raw, good="maybe")


def test_a_file_s_own_directions_and_an_estimator_s_are_checked_too(decided):
    text = csv(x=-X, ok=OK).replace("\n", "\nc,d\npreference=gain,class\n", 1)
    with pytest.raises(ValueError, match="Which class is the good one.*good='no'.*good='yes'"):
        decided(text)
    assert decided(text, good="no")[0].domain.class_var.values == ("yes", "no")
    with pytest.raises(ValueError, match="contradict the directions of 'x0'"):
        ScorecardClassifier(order=rs.Dominance(cost="x0")).fit(X[:, None], OK)


@pytest.mark.parametrize("ending", [".xlsx", ".csv", ".tab"])
def test_a_written_file_keeps_its_roles_for_the_next_run(tmp_path, ending):
    text = csv(sex=COIN, desk=ROWS % 4, week=ROWS // 6, note=ROWS % 7, x=X, ok=OK, z=AMOUNTS)
    flags = "--protected sex --group desk --time week --ignore note --decision ok --measure hybrid"
    output = tmp_path / f"b{ending}"
    assert main([str(saved(tmp_path, text)), *flags.split(), "--output", str(output)]) == 0
    table, _ = prepared(told(rs.read_table, output)[0])
    assert (roles(table).protected, roles(table).groups, roles(table).time) == (
        ("sex",),
        "desk",
        "week",
    )
    assert set(names(table)) <= {"x", "z"} and table.domain.class_var.name == "ok"
