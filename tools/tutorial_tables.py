"""The made-up tables of the example workflows. Each is seeded, and says what is planted in it."""

from pathlib import Path

import numpy as np
import pandas as pd

from tests.tickets import tickets

#: Per score of the questionnaire, its questions. The first ones say most about it.
QUESTIONS = {
    "Workload": (
        "I can finish my work in time",
        "My deadlines are realistic",
        "I can take my breaks",
        "I rarely work late",
        "Meetings leave me time",
    ),
    "Manager": (
        "My manager listens",
        "I get useful feedback",
        "My goals are clear",
        "Decisions are explained",
        "Good work is noticed",
    ),
    "Team": (
        "We help each other",
        "I can ask any question",
        "We settle conflicts",
        "We share what we know",
        "We meet outside work",
    ),
    "Growth": (
        "I learn new things",
        "I see a future here",
        "I get training",
        "My tasks vary",
        "Openings are announced",
    ),
}


def loans(n_rows: int, seed: int = 0) -> pd.DataFrame:
    """The risk follows debt, late payments, years in the job and a business purpose.

    The interest rate and the savings echo some of those. The other columns are noise.
    """
    random = np.random.default_rng(seed)
    debt = random.gamma(5, 5, n_rows).clip(2, 70).round()
    late = random.poisson(0.6, n_rows)
    years = random.exponential(6, n_rows).clip(0, 35).round()
    purpose = random.choice(["car", "home", "business", "study", "travel"], n_rows)
    risk = 0.1 * (debt - 25) + 1.0 * late - 0.22 * years.clip(0, 10) + 1.4 * (purpose == "business")
    is_bad = risk + random.logistic(size=n_rows) > 2.4
    return pd.DataFrame(
        {
            "loan id": [f"L{seed}{number:04}" for number in range(1, n_rows + 1)],
            "age": random.integers(21, 70, n_rows),
            "children": random.poisson(1, n_rows),
            "education": random.choice(["school", "college", "university"], n_rows),
            "housing": random.choice(["owns", "rents", "family"], n_rows),
            "region": random.choice(["north", "south", "east", "west"], n_rows),
            "years in job": years.astype(int),
            "income": (100 * random.lognormal(6, 0.4, n_rows).round()).astype(int),
            "savings": (100 * random.lognormal(4.5 - 0.04 * debt, 0.6).round()).astype(int),
            "debt ratio": debt.astype(int),
            "late payments": late,
            "credit cards": random.poisson(2, n_rows),
            "years at address": random.exponential(8, n_rows).astype(int),
            "amount": 500 * random.integers(2, 60, n_rows),
            "months": random.choice([12, 24, 36, 48, 60], n_rows),
            "purpose": purpose,
            "interest rate": (4 + 0.15 * debt + random.normal(0, 0.6, n_rows)).round(1),
            "channel": random.choice(["branch", "web", "phone"], n_rows),
            "insured": random.choice(["no", "yes"], n_rows),
            "outcome": np.where(is_bad, "bad", "good"),
        }
    )


def loans_with_traps(n_rows: int) -> pd.DataFrame:
    """Reminders are sent after a loan has gone bad, and part-time work tells the sex."""
    random = np.random.default_rng(2)
    table = loans(n_rows, seed=2)
    is_bad = table["outcome"] == "bad"
    is_woman = random.random(n_rows) < 0.5
    is_part_time = random.random(n_rows) < np.where(is_woman, 0.7, 0.1)
    is_reminded = random.random(n_rows) < np.where(is_bad, 0.97, 0.03)
    table["sex"] = np.where(is_woman, "female", "male")
    table["part time"] = np.where(is_part_time, "yes", "no")
    table["reminders"] = is_reminded * random.integers(1, 6, n_rows)
    known = ["age", "years in job", "income", "late payments", "purpose", "region"]
    return table[["loan id", "sex", "part time", *known, "reminders", "outcome"]]


def questionnaire(n_rows: int) -> pd.DataFrame:
    """Answers from 1 to 5, and each score as the sum of its five."""
    random = np.random.default_rng(0)
    mood = random.normal(size=n_rows)
    answers = {}
    scores = {}
    for score, questions in QUESTIONS.items():
        opinion = 0.5 * mood + random.normal(size=n_rows)
        for place, question in enumerate(questions):
            leaning = (1 - 0.15 * place) * opinion + random.normal(0, 0.55, n_rows)
            answers[question] = (3.2 + leaning).round().clip(1, 5).astype(int)
        scores[score] = sum(answers[question] for question in questions)
    return pd.DataFrame(answers | scores)


def plant(n_rows: int) -> pd.DataFrame:
    """Temperature always matters. Halfway, humidity takes over from pressure, and speed rises."""
    random = np.random.default_rng(0)
    temperature, pressure, humidity, speed, current, flow = random.normal(size=(6, n_rows))
    is_late = np.arange(n_rows) >= n_rows / 2
    risk = 1.2 * temperature + 1.8 * np.where(is_late, humidity, pressure)
    is_faulty = risk + random.logistic(size=n_rows) > 2
    return pd.DataFrame(
        {
            "date": pd.date_range("2023-01-01", periods=n_rows // 2).repeat(2).date,
            "temperature": (180 + 6 * temperature).round(1),
            "pressure": (4 + 0.3 * pressure).round(2),
            "humidity": (45 + 8 * humidity).round(1),
            "belt speed": (12 + speed + is_late).round(2),
            "motor current": (30 + 2 * current).round(1),
            "coolant flow": (8 + 0.7 * flow).round(2),
            "shift": ["day", "night"] * (n_rows // 2),
            "batch": np.where(is_faulty, "faulty", "good"),
        }
    )


def shop(n_customers: int) -> pd.DataFrame:
    """Two years of purchases. Each customer buys at a rate of their own until they drift away.

    Those who buy vinyl stay longer. The amounts say nothing more.
    """
    random = np.random.default_rng(0)
    n_days = 731
    likes_vinyl = random.random(n_customers) < 0.3
    joined = (
        random.uniform(-0.5, 0.85, n_customers).clip(0.02 * random.random(n_customers)) * n_days
    )
    stay = random.exponential(np.where(likes_vinyl, 1500, 350))
    left = np.minimum(joined + stay, n_days)
    counts = 1 + random.poisson(random.gamma(1.5, 1 / 90, n_customers) * (left - joined))
    customers = np.repeat(np.arange(n_customers), counts)
    is_first = np.diff(customers, prepend=-1) > 0
    days = np.where(is_first, joined[customers], random.uniform(joined[customers], left[customers]))
    is_vinyl = random.random(len(days)) < np.where(likes_vinyl[customers], 0.6, 0.03)
    log = pd.DataFrame(
        {
            "customer": [f"C{number + 1:04}" for number in customers],
            "date": pd.Timestamp("2023-01-01") + pd.to_timedelta(days.astype(int), "D"),
            "product": np.where(
                is_vinyl, "vinyl", random.choice(["CD", "book", "film"], len(days))
            ),
            "amount": random.lognormal(3, 0.5, len(days)).round(2),
        }
    )
    return log.sort_values(["date", "customer"], kind="stable")


def flu() -> pd.DataFrame:
    """Pawlak's six patients."""
    rows = [
        ("p1", "no", "yes", "high", "yes"),
        ("p2", "yes", "no", "high", "yes"),
        ("p3", "yes", "yes", "very high", "yes"),
        ("p4", "no", "yes", "normal", "no"),
        ("p5", "yes", "no", "high", "no"),
        ("p6", "no", "yes", "very high", "yes"),
    ]
    return pd.DataFrame(rows, columns=["Patient", "Headache", "Muscle-pain", "Temperature", "Flu"])


def tables() -> dict[str, pd.DataFrame]:
    return {
        "loans": loans(1500),
        "applicants": loans(60, seed=1).drop(columns="outcome"),
        "loans-with-traps": loans_with_traps(1200),
        "questionnaire": questionnaire(400),
        "plant": plant(1200),
        "purchases": shop(1200),
        "tickets": tickets(1200),
        "flu": flu(),
    }


def write_tables(folder: Path) -> None:
    for name, table in tables().items():
        table.to_csv(folder / f"{name}.csv", index=False, lineterminator="\n")
