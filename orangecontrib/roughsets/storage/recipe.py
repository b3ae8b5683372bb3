"""The settings that travel from widget to widget in `Table.attributes`.

A recipe holds settings only. Anything fitted would follow the data into cross-validation folds.
"""

import json
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from Orange.data import Domain, Table

from ..core.data.prices import Prices
from ..core.exact.measures.losses import Losses
from ..core.exact.measures.measure import MEASURES
from ..core.exact.relations.dominance import Dominance
from ..core.exact.relations.granulation import Granulation
from ..core.exact.search.settings import Settings
from ..core.options import checks
from ..core.options.settings import Setting, declared
from ..core.predictive.settings import PredictionSettings

KEY = "roughsets"
VERSION = 4

#: Some of the arguments of `Settings`.
Section = dict[str, Any]


@dataclass(frozen=True)
class Recipe:
    granulation: Granulation | None = None
    reducer: Section | None = None
    three_way: Section | None = None
    reduced: bool = False
    prediction: Section | None = None  #: of `PredictionSettings`, in place of `reducer`
    groups: str | None = None  #: the column whose rows are held out together
    time: str | None = None  #: the column by which the later rows are held out
    time_guessed: bool = False  #: nobody chose the Time, so Orange's own validation is not refused
    protected: tuple[str, ...] = ()  #: metas that no model uses, and that the audit looks at
    gain: tuple[str, ...] = ()  #: attributes of which more is better
    cost: tuple[str, ...] = ()  #: attributes of which less is better
    known_before: tuple[str, ...] = ()  #: attributes that are no leaks, by the user's word

    def order(self) -> Dominance | None:
        """Return the order that a granulation has, or else the one of the directions."""
        if isinstance(self.granulation, Dominance):
            return self.granulation
        return Dominance(gain=self.gain, cost=self.cost) if self.gain or self.cost else None

    def searching(self, section: Section) -> "Recipe":
        """Return the recipe with either kind of search in place of the one that it has.

        The recipe's granulation binds a Prediction that does not name one of its own.
        """
        if "measure" in section:
            return replace(self, reducer=section, prediction=None)
        return replace(self, reducer=None, prediction={"granulation": self.granulation, **section})

    def granulated(self, granulation: Granulation) -> "Recipe":
        """Return the recipe with another granulation, which binds its Prediction too."""
        prediction = self.prediction and {**self.prediction, "granulation": granulation}
        return replace(self, granulation=granulation, prediction=prediction)


def in_section(section: str) -> dict[str, Setting]:
    return {name: s for name, s in declared(Settings).items() if s.section == section}


def dumps(recipe: Recipe) -> str:
    reducer = recipe.reducer
    if reducer:
        measure = reducer["measure"]
        reducer = {**reducer, "measure": {"name": measure._key, **asdict(measure)}}
    prediction = recipe.prediction
    if prediction and prediction.get("prices"):
        prediction = {**prediction, "prices": asdict(prediction["prices"])}
    if prediction and prediction.get("granulation"):
        prediction = {**prediction, "granulation": _arguments(prediction["granulation"])}
    sections = {
        "granulation": recipe.granulation and _arguments(recipe.granulation),
        "reducer": reducer,
        "prediction": prediction,
        "three_way": recipe.three_way,
        "groups": recipe.groups,
        "time": recipe.time,
        "time_guessed": recipe.time_guessed,
        "protected": recipe.protected,
        "gain": recipe.gain,
        "cost": recipe.cost,
        "known_before": recipe.known_before,
    }
    made = {name: section for name, section in sections.items() if section}
    return json.dumps(
        {"version": VERSION, **made, "reduced": recipe.reduced}, separators=(",", ":")
    )


def loads(text: str) -> Recipe:
    stored = json.loads(text)
    if checks.whole("version", stored["version"], 1) > VERSION:
        raise NotImplementedError
    granulation = stored.get("granulation")
    reducer = stored.get("reducer")
    three_way = stored.get("three_way")
    prediction = stored.get("prediction")
    if reducer is not None and reducer.pop("tune", False):
        # Until version 2, "tune" did the job that Prediction does now.
        prediction = {"keep": reducer.get("keep", ()), "never": ()}
        prediction["size"] = reducer.get("max_attributes")
        reducer = None
    if reducer is not None:
        options = dict(reducer["measure"])
        if "losses" in options:
            options["losses"] = Losses(**options["losses"])
        measure = MEASURES[options.pop("name")](**options)
        reducer = _section({**reducer, "measure": measure}, "reducer")
    return Recipe(
        granulation=None if granulation is None else _granulation(granulation),
        reducer=reducer,
        three_way=None if three_way is None else _section(three_way, "three_way"),
        reduced=checks.flag("reduced", stored.get("reduced", False)),
        prediction=_prediction(prediction) if prediction else None,
        groups=checks.name("groups", stored.get("groups")),
        time=checks.name("time", stored.get("time")),
        protected=checks.names("protected", stored.get("protected", ())),
        gain=checks.names("gain", stored.get("gain", ())),
        cost=checks.names("cost", stored.get("cost", ())),
        time_guessed=checks.flag("time_guessed", stored.get("time_guessed", False)),
        known_before=checks.names("known_before", stored.get("known_before", ())),
    )


def _arguments(granulation: Granulation) -> Section:
    return {f.name: getattr(granulation, f.name) for f in fields(granulation) if f.init}


def _granulation(stored: Section) -> Granulation:
    return (Dominance if "consistency" in stored else Granulation)(**stored)


def _section(stored: Section, section: str) -> Section:
    checked = Settings(**stored)
    return {name: getattr(checked, name) for name in in_section(section)}


def _prediction(stored: Section) -> Section:
    if stored.get("prices"):
        stored = {**stored, "prices": Prices(**stored["prices"])}
    if stored.get("granulation"):
        stored = {**stored, "granulation": _granulation(stored["granulation"])}
    checked = PredictionSettings(**stored)
    return {name: getattr(checked, name) for name in stored}


def read(data: Table | None) -> tuple[Recipe, str | None]:
    """Return the table's recipe, or an empty one and what was wrong with it."""
    if data is None or KEY not in data.attributes:
        return Recipe(), None
    try:
        recipe = loads(data.attributes[KEY])
    except NotImplementedError:
        return Recipe(), (
            "The settings in this table come from a newer version of the add-on and are ignored. "
            "Update it under Options > Add-ons."
        )
    except (ValueError, TypeError, LookupError, AttributeError):
        return Recipe(), (
            "The settings in this table are damaged and are ignored. "
            "Set them here, or again in the widgets upstream."
        )
    return _for_domain(recipe, data.domain), None


def attach(data: Table, recipe: Recipe) -> Table:
    """Return a new Table with the recipe. It shares its arrays with the given one."""
    result = Table.from_table_rows(data, ...)
    result.attributes = {**data.attributes, KEY: dumps(_for_domain(recipe, data.domain))}
    return result


def marked_as_reduced(data: Table) -> Table:
    """Return the table with a mark that its columns were chosen by looking at its decisions."""
    return attach(data, replace(read(data)[0], reduced=True))


def _for_domain(recipe: Recipe, domain: Domain) -> Recipe:
    """Drop the radii, the cuts and the directions of absent columns."""
    names = {variable.name for variable in domain.attributes}
    prediction = recipe.prediction
    if prediction and prediction.get("granulation"):
        prediction = {**prediction, "granulation": _among(prediction["granulation"], names)}
    return replace(
        recipe,
        granulation=recipe.granulation and _among(recipe.granulation, names),
        prediction=prediction,
        gain=tuple(name for name in recipe.gain if name in names),
        cost=tuple(name for name in recipe.cost if name in names),
    )


def _among(granulation: Granulation, names: set[str]) -> Granulation:
    if isinstance(granulation, Dominance):
        return granulation._among(names)
    radii = {name: radius for name, radius in (granulation.radii or {}).items() if name in names}
    cuts = {name: points for name, points in (granulation.cuts or {}).items() if name in names}
    return replace(granulation, radii=radii, cuts=cuts)
