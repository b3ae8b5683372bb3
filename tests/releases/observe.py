"""What a release promises, as plain values that can be stored and compared."""

import dataclasses
import inspect
import json

from Orange.base import Model
from Orange.data import Table

import orangecontrib.roughsets as rs
from orangecontrib.roughsets import estimators
from orangecontrib.roughsets.__main__ import _parser
from orangecontrib.roughsets.storage import recipe
from tools.workflow import registry


def plain(value):
    return json.loads(json.dumps(value))


def arguments(function):
    """Return each argument as it is declared, less its type. A * marks the keyword-only ones."""
    return [
        "*" * (p.kind == p.KEYWORD_ONLY) + p.name + f"={p.default!r}" * (p.default is not p.empty)
        for p in inspect.signature(function).parameters.values()
    ]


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


def surface():
    """Return the public names, flags and channels, each with its arguments or parts."""
    zoo, found = Table("zoo"), {}
    public = [getattr(module, name) for module in (rs, estimators) for name in module.__all__]
    for item in public:
        found[item.__name__] = [] if item is rs.RoughSetWarning else arguments(item)
    reduct, check = rs.RoughReducer(tune=True).find(zoo), rs.check_reduct(zoo, folds=2)
    learners = rs.NeighborhoodLearner(), rs.ReductEnsembleLearner(n_members=1)
    results = [reduct, reduct.steps[0], reduct.tuning, check, check.reduct, rs.approximate(zoo)]
    results += [rs.all_reducts(zoo), rs.shortest_reduct(zoo), rs.RoughRulesLearner()(zoo)]
    results += [rs.cheapest_reduct(zoo, {v.name: 1 for v in zoo.domain.attributes})]
    results += [rs.approximate(zoo, granulation=rs.Dominance(gain="legs"))]
    predicted = rs.PredictiveReducer().find(zoo[::2])
    results += [predicted, *predicted.curve.values(), rs.NeighborhoodLearner(learned=True)(zoo)]
    results += [learner(zoo) for learner in learners]
    for kind in [*filter(inspect.isclass, public), *map(type, results)]:
        found |= {f"{kind.__name__}.{name}": given for name, given in members(kind).items()}
    found |= {flag: [] for action in _parser()._actions for flag in action.option_strings}
    for widget in registry().widgets():
        if widget.category == "Rough Sets":
            found[f"{widget.qualified_name} inputs"] = [channel.id for channel in widget.inputs]
            found[f"{widget.qualified_name} outputs"] = [channel.id for channel in widget.outputs]
    return found


def widgets(workflow):
    """Return the settings of each of our widgets, and the tables that it sends."""
    found = {}
    for node in workflow.scheme.nodes:
        if node.description.category == "Rough Sets":
            widget = workflow[node.title]
            names = set(widget.settingsHandler.provider.settings)
            names -= {"savedWidgetGeometry", "controlAreaVisible"}
            sent = {c.name: workflow.output(node.title, c.name) for c in node.output_channels()}
            # What is learned rounds differently on other processors.
            seen = bool if node.title.endswith("learned") else digest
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
