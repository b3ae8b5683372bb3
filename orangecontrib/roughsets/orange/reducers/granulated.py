"""A table under a granulation, with all that Neighborhood Granulation shows about it."""

from dataclasses import dataclass, replace

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Table

from ...core.exact.measures.approximations import Regions
from ...core.exact.measures.unions import Unions, cones_of
from ...core.exact.relations.dominance import Dominance
from ...core.exact.relations.granulation import CUTS, Granulation
from ...core.results.wording import counted, percent
from ...core.runtime.progress import Progress, Watch, part
from ...preparation.tables import rows_without_decision, system_of, with_metas
from ..rules.phrases import threshold
from .cuts import DiscernibilityDiscretizer
from .exact import approximate_quietly

PARTS = ("lower", "boundary", "outside")
_MOST_LISTED = 8


@dataclass(frozen=True, eq=False)
class Granulated:
    table: Table  #: with the metas
    parts: dict[str, np.ndarray]  #: per class or union of classes, `PARTS` x rows
    headline: str
    doubts: tuple[str, ...]
    discretized: Table | None = None
    remark: str = ""

    @property
    def counts(self) -> np.ndarray:
        return np.array([rows.sum(axis=1) for rows in self.parts.values()])


def discretizer_of(granulation: Granulation) -> DiscernibilityDiscretizer | None:
    if granulation.bins != CUTS:
        return None
    return DiscernibilityDiscretizer(tolerance=granulation.cut_tolerance)


def granulated(
    data: Table, granulation: Granulation, beta: float, progress: Progress
) -> Granulated:
    found = approximate_quietly(data, granulation, None, beta, part(progress, 0, 0.7))
    if isinstance(found, Unions):
        assert isinstance(granulation, Dominance)
        return _of_unions(data, found, granulation, Watch(part(progress, 0.7, 1)))
    shown = _of_regions(data, found, granulation)
    if discretizer := discretizer_of(granulation):
        table = discretizer(data, part(progress, 0.7, 1))
        return replace(shown, discretized=table, remark=_describe_cuts(table, data))
    return shown


def _of_regions(data: Table, regions: Regions, granulation: Granulation) -> Granulated:
    takes_part = ~np.isnan(regions.purity)
    metas = [
        _region(regions.positive, takes_part),
        (ContinuousVariable("Purity", 3), regions.purity),
        (ContinuousVariable("Neighbors", 0), regions.neighbors),
    ]
    parts = {
        name: _parts(regions.lower(name), regions.upper(name), takes_part)
        for name in data.domain.class_var.values
        if regions.upper(name).any()
    }
    weights = data.W.ravel() if data.has_weights() else np.ones(len(data))
    others = (regions.neighbors - weights)[takes_part]
    headline = (
        f"With all attributes, {percent(regions.dependency)} of the rows certainly belong to their "
        f"class (the positive region). A typical row has {counted(np.median(others), 'other row')} "
        "like it."
    )
    doubts = [*rows_without_decision(data), *regions.warnings]
    if regions.dependency == 0:
        doubts.append("No row is certain. Try a smaller radius, more ranges or a lower precision.")
    remedy = "Keep fewer columns"
    if data.domain.has_continuous_attributes():
        remedy += ", or use fewer ranges" if granulation.bins else ", or use a larger radius"
    doubts += _alone(np.mean(others <= 1e-9 * weights[takes_part]), "have no neighbor", remedy)
    return Granulated(with_metas(data, metas), parts, headline, tuple(doubts))


def _of_unions(data: Table, unions: Unions, order: Dominance, watch: Watch) -> Granulated:
    system = system_of(data)
    classes, takes_part = system.classes, unions.lower_at_least(system.classes[0])
    parts = {
        f"at least {name}": _parts(
            unions.lower_at_least(name), unions.upper_at_least(name), takes_part
        )
        for name in classes[:0:-1]
    } | {
        f"at most {name}": _parts(
            unions.lower_at_most(name), unions.upper_at_most(name), takes_part
        )
        for name in classes[-2::-1]
    }
    headline = (
        f"With all attributes, {percent(unions.dependency)} of the rows have a class that fits the "
        f"order (the positive region). The classes run from '{classes[0]}', the worst, to "
        f"'{classes[-1]}'."
    )
    alone = cones_of(system, order, watch).alone(range(len(system.names)))
    doubts = [*rows_without_decision(data), *unions.warnings]
    if unions.dependency < 0.2:
        doubts.append(
            "Few rows fit the order. Check the directions and the order of the classes in Decision "
            "Table, or let some rows contradict."
        )
    remedy = "Keep fewer columns, or give more of them a direction"
    doubts += _alone(alone.mean(), "can be compared with no other", remedy)
    table = with_metas(data, [_region(unions.positive, takes_part)])
    return Granulated(table, parts, headline, tuple(doubts))


def _region(positive: np.ndarray, takes_part: np.ndarray) -> tuple[DiscreteVariable, np.ndarray]:
    return DiscreteVariable("Region", ("positive", "boundary")), np.where(
        takes_part, ~positive, np.nan
    )


def _parts(lower: np.ndarray, upper: np.ndarray, takes_part: np.ndarray) -> np.ndarray:
    return np.array([lower, upper & ~lower, ~upper & takes_part])


def _alone(share: float, how: str, remedy: str) -> list[str]:
    text = (
        f"{percent(share)} of the rows {how}, so they are certain only because nothing can "
        f"contradict them. Random classes would look as good. {remedy}."
    )
    return [text] if share > 0.5 else []


def _describe_cuts(table: Table, data: Table) -> str:
    cut = {
        data.domain[v.name]: v.compute_value.points
        for v in table.domain.attributes
        if data.domain[v.name].is_continuous and v.compute_value.points
    }
    listed = [f"{v.name} at {_some([threshold(v, x) for x in cut[v]], ', ')}" for v in cut]
    if not cut:
        return "No cut tells any more rows apart."
    return f"{counted(sum(map(len, cut.values())), 'cut')}: {_some(listed, '; ')}."


def _some(texts: list[str], separator: str) -> str:
    return separator.join(texts[:_MOST_LISTED] + ["…"] * (len(texts) > _MOST_LISTED))
