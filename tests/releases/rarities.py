"""Objects that only unusual tables or settings give. It uses public names alone, so that any
release can record it."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from Orange.classification import NaiveBayesLearner, TreeLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

import orangecontrib.roughsets as rs

from ..tickets import tickets


def table(numeric=False, seed=0, n_rows=400):
    """A column too fine for a tree, one of many values, one with gaps, and two that interact."""
    random = np.random.default_rng(seed)
    size, first, second, gappy = random.normal(size=(4, n_rows))
    shop = random.integers(60, size=n_rows)
    score = size + np.sin(shop) + first * second + (gappy > 0)
    gappy[::7] = np.nan
    attributes = [
        DiscreteVariable("shop", [f"s{i}" for i in range(60)]),
        *map(ContinuousVariable, ["size", "first", "second", "gappy"]),
    ]
    decision = ContinuousVariable("y") if numeric else DiscreteVariable("y", ["no", "yes"])
    values = np.column_stack([shop, size * 1e-12, first, second, gappy])
    return Table.from_numpy(Domain(attributes, decision), values, score if numeric else score > 0.5)


def through_file(frame):
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(file := Path(folder, "rows.csv"), index=False)
        return rs.read_table(file)


def office_tickets(n_rows, seed=0):
    """Dates, text, a special code, and a decision whose level rises in the autumn."""
    frame = tickets(n_rows, seed)
    frame["age"] = np.where(np.arange(n_rows) % 9, 20 + np.arange(n_rows) % 50, -999)
    is_late = (frame.opened > "2024-10") & (np.arange(n_rows) % 2 == 0)
    frame["escalated"] = frame.pop("escalated").mask(is_late | (frame.age < 0), "yes")
    return through_file(frame)


def purchases():
    """Some customers buy far more often than others."""
    random = np.random.default_rng(0)
    days = pd.Timestamp("2023-01-01") + pd.to_timedelta(random.integers(0, 700, 1500), "D")
    customers = [f"C{number}" for number in (200 * random.random(1500) ** 3).astype(int)]
    amounts = random.lognormal(3, 0.5, 1500).round(2)
    return through_file(pd.DataFrame({"customer": customers, "date": days, "amount": amounts}))


def _office_models():
    data = rs.decision_table(office_tickets(1200))
    cases = rs.from_log(purchases(), key="customer", when="date", horizon=90)
    heart = Table("heart_disease")
    periods = rs.from_durations(heart, duration="age", event="diameter narrowing")
    return {
        "card with words": rs.ScorecardLearner()(data),
        "full card with words": rs.ScorecardLearner(lines=None)(data),
        "rules with words": rs.RoughRulesLearner()(data),
        "ensemble with words": rs.ReductEnsembleLearner(n_members=10)(data),
        "card of a log": rs.ScorecardLearner(lines=12)(cases),
        "card of durations": rs.ScorecardLearner(lines=12)(periods),
    }


def models():
    classes = table()
    numbers = table(numeric=True)
    exact = rs.RoughReducer(keep=["size"])
    learned = rs.ReductEnsembleLearner(diversity="learned", n_members=10)
    cuts = rs.Granulation(bins="discernibility", cut_tolerance=0.01)
    return {
        **_office_models(),
        "trees on ranks": rs.ReductEnsembleLearner(None, exact, diversity="alpha", n_members=2)(
            classes
        ),
        "learned ensemble of classes": learned(classes),
        "learned ensemble of numbers": learned(numbers),
        "learned ensemble with networks": learned(table(n_rows=1600)),
        "learned ensemble of Orange's trees": rs.ReductEnsembleLearner(
            TreeLearner(max_depth=3), diversity="learned", n_members=2
        )(classes[:80]),
        "learned neighborhoods of classes": rs.NeighborhoodLearner(learned=True)(classes),
        "learned neighborhoods of numbers": rs.NeighborhoodLearner(learned=True)(numbers),
        "neighborhoods on cuts": rs.NeighborhoodLearner(granulation=cuts)(classes),
        "general rules": rs.RoughRulesLearner(general=True)(classes),
        "reduced by prediction": rs.ReducedLearner(NaiveBayesLearner(), rs.PredictiveReducer())(
            classes
        ),
    }


def predictions(model):
    known = model.original_domain
    if model.domain.class_var.name == "escalated":
        return model(office_tickets(60, seed=1), model.Probs).round(6).tolist()
    if "customer" in known:
        return model(rs.from_log(purchases(), like=model), model.Probs)[:12].round(6).tolist()
    if "chest pain" in known:
        return rs.chance_within(Table("heart_disease")[:12], model, horizon=10).round(6).tolist()
    numeric = model.domain.has_continuous_class
    new = table(numeric, seed=1)[:12]
    return model(new, model.Value if numeric else model.Probs).round(6).tolist()
