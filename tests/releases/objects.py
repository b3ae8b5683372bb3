"""Every kind of object that a script can pickle, and what each must still do when opened."""

import dataclasses
import tempfile
from pathlib import Path

import numpy as np
from Orange.base import Learner, Model
from Orange.classification import NaiveBayesLearner
from Orange.data import Table
from Orange.data.pandas_compat import table_to_frame
from sklearn.base import BaseEstimator, clone

import orangecontrib.roughsets as rs
from orangecontrib.roughsets import estimators
from orangecontrib.roughsets.core.exact.measures.measure import Measure

from .. import planted
from . import rarities
from .observe import digest, plain, predictions

#: Fields that an opened object must have. Later ones need not be in older pickles.
FIELDS = """
    names value full_value steps evaluations stop_reason warnings radius verdict reduct
    all_attributes guessing curve stability folds accuracy balanced_accuracy cost dependency
    positive purity neighbors reducts complete proven radii scale metric missing bins false_accept
    false_reject defer_member defer_other alpha beta min_gain min_growth losses target gain
    consistency cut_tolerance own shared price holds score difference interval auc r2 recall
    predicts summary order verdicts reasons twins importances bargains
    changed proxies leaks accept_error reject_error confidence most_deferred
""".split()  # noqa: SIM905


def training():
    return Table("heart_disease")[:60]


def frame():
    found = table_to_frame(training()).iloc[:, [0, 3, 4, 7, 9, 13]]
    return found.iloc[:, :-1].to_numpy(float), found.iloc[:, -1].to_numpy(str)


_LIKES = ("tea, milk", "tea", "milk, juice", "juice, tea")
_AWKWARD_FILE = "height;likes;level;bought\n" + "".join(
    f"{150 + i} cm;{_LIKES[i % 4]};{'<0,5' if i % 9 == 0 else i};{('yes', 'no')[i % 2]}\n"
    for i in range(40)
)


def _read(text):
    """Return a table whose columns are converted: by a unit, by a limit and by ticks."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "survey.csv")
        file.write_text(text)
        return rs.decision_table(rs.read_table(file), ignore=())


def build():
    data, bayes = training(), NaiveBayesLearner()
    granulation = rs.Granulation(radius=0.2, radii={"age": 0.1}, scale="range", missing="any")
    losses = rs.Losses(false_accept=2, false_reject=5, defer_member=0.5, defer_other=0.4)
    cost = rs.DecisionCost(losses, target="1")
    reducer = rs.RoughReducer(
        measure=rs.Hybrid(alpha=0.3),
        granulation=granulation,
        tolerance=0.05,
        max_attributes=6,
        keep=["gender"],
        prune=False,
        per_class=True,
        three_way=True,
        reject_below=0.25,
        n_jobs=1,
    )
    prepared = rs.decision_table(
        data,
        decision="max HR",
        decision_bins=3,
        ignore=["age"],
        missing=["fixed defect", 120],
        categorical=["major vessels colored"],
        merge_case=True,
    )
    own = {variable.name: i for i, variable in enumerate(data.domain.attributes)}
    prices = rs.Prices(own, shared={"exercise": (20, ("max HR", "thal"))})
    bins = rs.Granulation(bins=4)
    order = rs.Dominance(gain=["age", "ST by exercise"], cost=["max HR"], consistency=0.05)
    return {
        **_learned(prices),
        "granulation": granulation,
        "losses": losses,
        "dependency": rs.Dependency(beta=0.9),
        "entropy": rs.Entropy(),
        "discernibility": rs.Discernibility(),
        "hybrid": rs.Hybrid(alpha=0.3),
        "quality": rs.AttributeQuality(beta=0.7, min_gain=0.02, min_growth=0.05),
        "cost": cost,
        "fuzzy": rs.FuzzyDependency(),
        "sampled reduct": rs.RoughReducer(
            granulation=rs.Granulation(scale="robust"), max_rows=40
        ).find(data),
        "warning": rs.RoughSetWarning("A doubt."),
        "reducer": reducer,
        "sampled rounds": rs.RoughReducer(three_way=True, sampled_rounds=True),
        "reduced learner": rs.ReducedLearner(bayes, reducer),
        "ensemble learner": rs.ReductEnsembleLearner(bayes, reducer, n_members=5, random_state=3),
        "ensemble of packed trees": rs.ReductEnsembleLearner(None, reducer, n_members=3)(data),
        "neighborhood learner": rs.NeighborhoodLearner(granulation=bins, preprocessors=reducer),
        "rules learner": rs.RoughRulesLearner(possible=True),
        "general rules learner": rs.RoughRulesLearner(general=True, min_support=3, max_rules=4),
        "general rules": rs.RoughRulesLearner(general=True, min_confidence=0.6)(data),
        "order": order,
        "ordered rules": rs.RoughRulesLearner(order=order)(data),
        "ordered neighborhoods": rs.NeighborhoodLearner(granulation=order)(data),
        "unions": rs.approximate(data, granulation=order),
        "cuts": rs.Granulation(bins="discernibility", cut_tolerance=0.02),
        "learner on cuts": rs.RoughRulesLearner(
            general=False, preprocessors=rs.DiscernibilityDiscretizer(tolerance=0.02)
        ),
        "reduct": reducer.find(data),
        "check": rs.check_reduct(data, rs.RoughReducer(measure=cost), bayes, folds=3),
        "regions": rs.approximate(data, granulation=granulation, attributes=["age", "thal"]),
        "all reducts": rs.all_reducts(data, granulation=bins, limit=5),
        "shortest reduct": rs.shortest_reduct(data, granulation=bins),
        "prices": prices,
        "cheapest reduct": rs.cheapest_reduct(data, prices, granulation=bins),
        "decision table": prepared,
        "table from text": _read(_AWKWARD_FILE),
        "decided table": rs.three_way_decisions(data, bayes(data), losses=losses, target="1"),
        "model of a decision table": rs.NeighborhoodLearner(granulation=bins)(prepared),
        "selector": estimators.RoughSetSelector(measure=rs.Entropy(), prune=False).fit(*frame()),
        "classifier": estimators.NeighborhoodClassifier(granulation=bins).fit(*frame()),
    }


def _learned(prices):
    predictive, data = rs.PredictiveReducer(keep=["gender"], never=["thal"], size=2), training()
    ensemble = rs.ReductEnsembleLearner(diversity="learned", n_members=10)
    heart = Table("heart_disease")
    scorecard = rs.ScorecardLearner()(heart)
    promise = rs.Promise(accept_error=0.2, reject_error=0.2)
    two_decisions = rs.decision_table(heart, decision=["diameter narrowing", "max HR"])
    scale = rs.Scale(points=500, odds=20, double=40, good="0", nonnegative=True)
    edits = {"cuts": {"age": [50, 60]}, "directions": {"age": "1"}, "drop": ["cholesterol"]}
    edited = rs.ScorecardLearner(scale=scale, cutoff=330, reasons={"age": ("A1", "Age")}, **edits)
    built = {
        "edited scorecard": edited(heart),
        "edited scorecard learner": rs.ScorecardLearner(scale=scale, **edits),
        "top cases": rs.top_cases(heart[200:], rs.ScorecardLearner()(heart[:200]), n=30).model,
        "reduct with words": rs.PredictiveReducer().find(
            rs.decision_table(rarities.office_tickets(1200))
        ),
        "reducer": predictive,
        "budget": rs.PredictiveReducer(prices=prices, budget=30),
        "reduct": rs.PredictiveReducer(prices=prices).find(data),
        "scorer": rs.PredictionScorer(predictive),
        "reduced learner": rs.ReducedLearner(NaiveBayesLearner(), predictive),
        "ensemble learner": ensemble,
        "ensemble": ensemble(data),
        "neighborhood learner": rs.NeighborhoodLearner(learned=True),
        "neighborhoods": rs.NeighborhoodLearner(learned=True)(data),
        "selector": estimators.PredictiveSelector(size=2).fit(*frame()),
        "regressor": estimators.NeighborhoodRegressor().fit(frame()[0], frame()[0][:, 0]),
        "reduct with a pair": rs.PredictiveReducer().find(rarities.table(numeric=True)),
        "reduct of two decisions": rs.PredictiveReducer(size=3).find(two_decisions),
        "check": rs.check_reduct(data, folds=2),
        "default learner": rs.ReducedLearner(),
        "default model": rs.ReducedLearner()(data),
        "scorecard learner": rs.ScorecardLearner(),
        "scorecard": scorecard,
        "scorecard classifier": estimators.ScorecardClassifier().fit(
            frame()[0], frame()[0][:, 0] > 55
        ),
        "scorecard regressor": estimators.ScorecardRegressor().fit(frame()[0], frame()[0][:, 0]),
        "promise": promise,
        "policy": rs.three_way_policy(NaiveBayesLearner()(data), heart[60:], promise=promise),
        "policy that falls short": rs.three_way_policy(
            NaiveBayesLearner()(data), heart[60:], promise=rs.Promise(accept_error=0.01)
        ),
        "staged learner": rs.StagedLearner(prices),
        "staged model": rs.StagedLearner(prices)(heart),
        "audit": rs.audit(heart, time="age", protected=["gender"]),
        "audit with a leak": rs.audit(planted.loans(0, leak=True, n=600)),
        "explained table": rs.explain(data[:3], scorecard),
        "changed table": rs.what_if(data[:3], scorecard, reference=data),
    }
    return {f"learned {name}": item for name, item in built.items()}


def table_with_a_plain_answer():
    """The age alone decides."""
    data = training()
    data = data[abs(data.X[:, 0] - 55) > 3]
    return Table.from_numpy(data.domain, data.X, (data.X[:, 0] > 55) * 1.0)


def is_learned(name):
    return name.startswith("learned") or name == "general rules learner"


def learned_behavior(item):
    """A learned method may improve, so it need only find a plain answer. A model stays as it is."""
    plain_answer = table_with_a_plain_answer()
    if isinstance(item, BaseEstimator):
        return (getattr(item, "predict", None) or item.transform)(frame()[0][:3]).tolist()
    if isinstance(item, Learner):
        return bool((item(plain_answer)(plain_answer) == plain_answer.Y).mean() > 0.9)
    if isinstance(item, rs.PredictiveReducer):
        return sorted(item.find(plain_answer).names)
    if isinstance(item, rs.PredictionScorer):
        return sorted(item(plain_answer).argsort()[-2:].tolist())
    return exact_behavior(item)


def behavior(name, item):
    """Put an object to its use, and return what came of it as plain values."""
    return learned_behavior(item) if is_learned(name) else exact_behavior(item)


def fields(value):
    if dataclasses.is_dataclass(value):
        return {name: fields(getattr(value, name)) for name in FIELDS if hasattr(value, name)}
    if isinstance(value, dict):
        return {key: fields(item) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        return value.tolist()
    return value


def exact_behavior(item):
    if isinstance(item, BaseEstimator):
        use = "predict_proba" if hasattr(item, "predict_proba") else "transform"
        both = item, clone(item).fit(*frame())
        return [getattr(one, use)(frame()[0][:3]).round(6).tolist() for one in both]
    if isinstance(item, Learner):
        return predictions(item(training()))
    if isinstance(item, Model):
        new = Table("heart_disease")[270::4]
        return item(new.transform(item.original_domain), item.Probs).round(6).tolist()
    if isinstance(item, Table):
        return [digest(item), digest(Table("heart_disease").transform(item.domain))]
    if isinstance(item, Warning):
        return [str(item), isinstance(item, rs.RoughSetWarning)]
    if hasattr(item, "find"):
        return list(item.find(training()).names)
    found = {"fields": fields(item)}
    if hasattr(item, "upper"):
        found["sizes"] = [int(item.lower("1").sum()), int(item.upper("1").sum())]
    if hasattr(item, "lower_at_least"):
        found["sizes"] = [int(item.lower_at_least("1").sum()), int(item.upper_at_most("0").sum())]
    if isinstance(item, rs.Granulation):
        found["use"] = rs.RoughReducer(granulation=item).find(training()).names
    if isinstance(item, Measure):
        found["use"] = rs.RoughReducer(measure=item).find(training()).names
    return plain(found)
