"""What a release promises, as plain values that can be stored and compared."""

import dataclasses
import inspect
import json

from Orange.base import Model
from Orange.classification import NaiveBayesLearner
from Orange.data import Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets import estimators
from orangecontrib.roughsets.__main__ import _parser
from orangecontrib.roughsets.storage import recipe
from orangecontrib.roughsets.stored import KINDS
from tools.workflow import registry


def plain(value):
    return json.loads(json.dumps(value))


def arguments(function):
    """Return each argument as it is declared, less its type. A * marks the keyword-only ones."""
    found = []
    for parameter in inspect.signature(function).parameters.values():
        star = "*" if parameter.kind == parameter.KEYWORD_ONLY else ""
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        found.append(star + parameter.name + default)
    return found


def members(kind):
    """Return the public fields and methods that this add-on gives a class."""
    found = {
        name: arguments(value) if inspect.isfunction(value) else []
        for base in reversed(kind.__mro__)
        if base.__module__.startswith(rs.__name__)
        for name, value in vars(base).items()
        if name == "__call__" or not (name.startswith(("_", "set_")) or hasattr(Model, name))
    }
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    return found | {field.name: [] for field in fields if not field.name.startswith("_")}


def results():
    """Return one of each thing that the public names return. Their classes' names are not public,
    so each keeps the name under which it was first recorded."""
    zoo = Table("zoo")
    exact = rs.RoughReducer()
    reduct = exact.find(zoo)
    check = rs.check_reduct(zoo, exact, folds=2)
    predicted = rs.PredictiveReducer().find(zoo[::2])
    heart = Table("heart_disease")
    effects = rs.PredictiveReducer(size=1).find(heart).effects
    prices = {variable.name: 1 for variable in heart.domain.attributes}
    bayes = NaiveBayesLearner()(heart[:100])
    return {
        "CardCheck": rs.check_scorecard(heart),
        "TopCases": rs.top_cases(heart[100:], bayes, n=10),
        "Audit": rs.audit(heart),
        "Effect": next(iter(effects.values())),
        "ScorecardModel": rs.ScorecardLearner()(heart),
        "StagedModel": rs.StagedLearner(rs.Prices(prices))(heart[:100]),
        "ThreeWayModel": rs.three_way_policy(bayes, heart[100:], losses=rs.Losses()),
        "AllReducts": rs.all_reducts(zoo),
        "CheapestReduct": rs.cheapest_reduct(zoo, {v.name: 1 for v in zoo.domain.attributes}),
        "Check": check,
        "LearnedModel": rs.NeighborhoodLearner(learned=True)(zoo),
        "NeighborhoodModel": rs.NeighborhoodLearner(granulation=rs.Granulation())(zoo),
        "Point": next(iter(predicted.curve.values())),
        "PredictiveReduct": predicted,
        "Reduct": reduct,
        "ReductEnsembleModel": rs.ReductEnsembleLearner(reducer=exact, n_members=1)(zoo),
        "Regions": rs.approximate(zoo),
        "RoughRulesModel": rs.RoughRulesLearner(general=False)(zoo),
        "Scores": check.reduct,
        "ShortestReduct": rs.shortest_reduct(zoo),
        "Step": reduct.steps[0],
        "Unions": rs.approximate(zoo, granulation=rs.Dominance(gain="legs")),
    }


def surface():
    """Return the public names, flags and channels, each with its arguments or parts."""
    public = {name: getattr(module, name) for module in (rs, estimators) for name in module.__all__}
    found = {
        name: [] if item is rs.RoughSetWarning else arguments(item) for name, item in public.items()
    }
    classes = {name: item for name, item in public.items() if inspect.isclass(item)}
    classes |= {name: type(item) for name, item in results().items()}
    for owner, kind in classes.items():
        found |= {f"{owner}.{name}": given for name, given in members(kind).items()}
    for learner in (rs.NeighborhoodLearner(), rs.RoughRulesLearner()):
        settings = set(inspect.signature(type(learner)).parameters) & set(vars(learner))
        found |= {f"{type(learner).__name__}.{name}": [] for name in settings}
    found |= {flag: [] for action in _parser()._actions for flag in action.option_strings}
    for widget in registry().widgets():
        if widget.category == "Rough Sets":
            found[f"{widget.qualified_name} inputs"] = [channel.id for channel in widget.inputs]
            found[f"{widget.qualified_name} outputs"] = [channel.id for channel in widget.outputs]
    return found


def layouts():
    """Return the version of each stored kind and, where its class declares them, its fields."""
    return {
        kind: [version, sorted(getattr(cls, "__dataclass_fields__", getattr(cls, "_fields", ())))]
        for kind, (cls, version) in sorted(KINDS.items())
    }


def is_learned(title):
    """Tell whether a widget of the stored workflows runs a learned method, which may improve."""
    return title.endswith(("learned", "general"))


def widgets(workflow):
    """Return the settings of each of our widgets, and the tables that it sends."""
    found = {}
    for node in workflow.scheme.nodes:
        if node.description.category == "Rough Sets":
            widget = workflow[node.title]
            names = set(widget.settingsHandler.provider.settings)
            names -= {"savedWidgetGeometry", "controlAreaVisible"}
            sent = {c.name: workflow.output(node.title, c.name) for c in node.output_channels()}
            seen = bool if is_learned(node.title) else digest
            found[node.title] = {
                "settings": {name: getattr(widget, name) for name in sorted(names)},
                "tables": {name: seen(t) for name, t in sent.items() if isinstance(t, Table)},
            }
    return plain(found)


def digest(table):
    domain = table.domain
    primitive = [v for v in (*domain.variables, *domain.metas) if v.is_primitive()]
    sums = (sum(x for x in table.get_column(v).tolist() if x == x) for v in primitive)
    return [len(table), {v.name: round(s, 4) for v, s in zip(primitive, sums, strict=True)}]


def reduct_by_recipe(text):
    made = recipe.loads(text)
    reducer = rs.RoughReducer(granulation=made.granulation, **made.reducer, **made.three_way)
    reduct = reducer.find(Table("heart_disease"))
    return [list(reduct.names), round(reduct.value, 8), reduct.evaluations]


def predictions(model):
    return model(Table("heart_disease")[270::4], model.Probs).round(6).tolist()
