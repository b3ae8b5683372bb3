"""A table under a granulation, with all that Neighborhood Granulation shows about it."""

from dataclasses import dataclass

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable

from ...core.exact.measures.approximations import Regions
from ...core.exact.measures.unions import Unions, cones_of
from ...core.exact.relations.dominance import Dominance
from ...core.exact.relations.granulation import CUTS, Granulation
from ...core.options.checks import listing
from ...core.predictive.learned_granulation import resolved, telling_columns
from ...core.runtime.progress import Progress, Watch, part
from ...preparation.decision_table import in_ranges
from ...preparation.tables import rows_without_decision, system_of, with_metas
from ...results.wording import counted, percent
from ..legend import threshold
from .column_granules import ColumnGranules
from .cuts import DiscernibilityDiscretizer
from .exact import approximate_quietly

PARTS = ("lower", "boundary", "outside")
#: The number of ranges, of about equal rows, by which a numeric decision is approximated.
_DECISION_RANGES = 3
_MOST_LISTED = 8
#: So small a table is read as it stands: nobody takes its certain rows for a prediction.
_TEXTBOOK_ROWS = 20
_BY_ALL = "With all attributes"
#: Below this share of rows that fit an order, a direction is probably wrong.
_FEW_IN_ORDER = 0.2


@dataclass(frozen=True, eq=False)
class Approximated:
    """The approximations of a table's classes, or of their unions."""

    parts: dict[str, np.ndarray]  #: per class or union of classes, `PARTS` x rows
    metas: list[tuple[Variable, np.ndarray]]  #: what they say of each row
    headline: str
    doubts: tuple[str, ...]

    @property
    def counts(self) -> np.ndarray:
        return np.array([rows.sum(axis=1) for rows in self.parts.values()])


@dataclass(frozen=True, eq=False)
class Granulated:
    table: Table  #: with the metas
    columns: ColumnGranules
    approximated: Approximated
    discretized: Table | None
    remark: str
    telling: tuple[str, ...]  #: under a learned granulation, the columns that are approximated by


def discretizer_of(granulation: Granulation) -> DiscernibilityDiscretizer | None:
    if granulation.bins != CUTS:
        return None
    return DiscernibilityDiscretizer(tolerance=granulation.cut_tolerance)


def granulated(
    data: Table, granulation: Granulation, beta: float, takes_numbers: bool, progress: Progress
) -> Granulated:
    """Granulate a table. Of several decisions the first is shown, and a number by its ranges."""
    shown = with_first_decision(data)
    remarks = []
    if shown is not data:
        remarks.append(f"Of the decisions, '{shown.domain.class_var.name}' is shown.")
    system = system_of(shown, numbers=takes_numbers and granulation.bins != CUTS)
    exact = resolved(granulation, system, part(progress, 0, 0.2))
    names = None
    if granulation.learned:
        names = system.named(telling_columns(system, exact, part(progress, 0.2, 0.4)))
    if system.numbers is not None:
        remarks.append(f"The classes here are ranges of '{shown.domain.class_var.name}'.")
        shown = in_ranges(shown, _DECISION_RANGES)
    columns = ColumnGranules(shown, system, granulation, exact)
    approximated = _approximate(shown, exact, names, beta, part(progress, 0.4, 0.9))
    discretized = None
    discretizer = discretizer_of(granulation)
    if discretizer:
        discretized = discretizer(shown, part(progress, 0.9, 1))
        remarks.append(_describe_cuts(discretized, shown))
    table = with_metas(data, approximated.metas)
    return Granulated(table, columns, approximated, discretized, " ".join(remarks), names or ())


def with_first_decision(data: Table) -> Table:
    if len(data.domain.class_vars) < 2:
        return data
    return data.transform(Domain(data.domain.attributes, data.domain.class_vars[0]))


def with_classes(data: Table) -> Table:
    """Return the table whose classes are approximated."""
    data = with_first_decision(data)
    return in_ranges(data, _DECISION_RANGES) if data.domain.has_continuous_class else data


def _approximate(
    data: Table,
    granulation: Granulation,
    names: tuple[str, ...] | None,
    beta: float,
    progress: Progress | None,
) -> Approximated:
    """Approximate the classes by the named attributes, or by all."""
    found = approximate_quietly(data, granulation, names, beta, part(progress, 0, 0.8))
    if isinstance(found, Unions):
        assert isinstance(granulation, Dominance)
        return _of_unions(data, found, granulation, Watch(part(progress, 0.8, 1)))
    if names is None or len(names) == len(data.domain.attributes):
        return _of_regions(data, found, _BY_ALL)
    columns = "most telling column" if len(names) == 1 else f"{len(names)} most telling columns"
    return _of_regions(data, found, f"By the {columns} ({listing(names, 3)})")


def _of_regions(data: Table, regions: Regions, by_what: str) -> Approximated:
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
    alone = np.mean(others <= 1e-9 * weights[takes_part])
    if alone > 0.5 and len(others) > _TEXTBOOK_ROWS:
        headline = _mostly_alone(by_what, alone, "are like no other row", regions.dependency)
    else:
        headline = (
            f"{by_what}, {percent(regions.dependency)} of the rows certainly belong to "
            "their class (the positive region)."
        )
        typical = round(np.median(others))
        if typical:
            headline += f" A typical row has {counted(typical, 'other row')} like it."
    doubts = [*rows_without_decision(data), *regions.warnings]
    if regions.dependency == 0:
        doubts.append("No row is certain. Try a smaller radius, more ranges or a lower precision.")
    return Approximated(parts, metas, headline, tuple(doubts))


def _of_unions(data: Table, unions: Unions, order: Dominance, watch: Watch) -> Approximated:
    system = system_of(data)
    classes = system.classes
    takes_part = unions.lower_at_least(classes[0])
    parts = {}
    for name in reversed(classes[1:]):
        lower, upper = unions.lower_at_least(name), unions.upper_at_least(name)
        parts[f"at least {name}"] = _parts(lower, upper, takes_part)
    for name in reversed(classes[:-1]):
        lower, upper = unions.lower_at_most(name), unions.upper_at_most(name)
        parts[f"at most {name}"] = _parts(lower, upper, takes_part)

    alone = cones_of(system, order, watch).alone(range(len(system.names))).mean()
    if alone > 0.5:
        headline = _mostly_alone(_BY_ALL, alone, "can be compared with no other", unions.dependency)
    else:
        headline = (
            f"{_BY_ALL}, {percent(unions.dependency)} of the rows have a class that fits "
            "the order (the positive region)."
        )
    headline += f" The classes run from '{classes[0]}', the worst, to '{classes[-1]}'."
    doubts = [*rows_without_decision(data), *unions.warnings]
    if unions.dependency < _FEW_IN_ORDER:
        doubts.append(
            "Few rows fit the order. Check the directions and the order of the classes in Decision "
            "Table, or let some rows contradict."
        )
    return Approximated(parts, [_region(unions.positive, takes_part)], headline, tuple(doubts))


def _region(positive: np.ndarray, takes_part: np.ndarray) -> tuple[Variable, np.ndarray]:
    variable = DiscreteVariable("Region", ("positive", "boundary"))
    return variable, np.where(takes_part, ~positive, np.nan)


def _parts(lower: np.ndarray, upper: np.ndarray, takes_part: np.ndarray) -> np.ndarray:
    return np.array([lower, upper & ~lower, ~upper & takes_part])


def _mostly_alone(by_what: str, share: float, how: str, dependency: float) -> str:
    return (
        f"{by_what}, {percent(share)} of the rows {how}. Nothing can contradict those, "
        f"so it says little that {percent(dependency)} count as certain. With fewer columns, more "
        "rows can be compared."
    )


def _describe_cuts(table: Table, data: Table) -> str:
    cuts = {
        data.domain[variable.name]: variable.compute_value.points
        for variable in table.domain.attributes
        if data.domain[variable.name].is_continuous and variable.compute_value.points
    }
    if not cuts:
        return "No cut tells any more rows apart."
    listed = [
        f"{variable.name} at {_some([threshold(variable, x) for x in points], ', ')}"
        for variable, points in cuts.items()
    ]
    return f"{counted(sum(map(len, cuts.values())), 'cut')}: {_some(listed, '; ')}."


def _some(texts: list[str], separator: str) -> str:
    shown = texts if len(texts) <= _MOST_LISTED else [*texts[:_MOST_LISTED], "…"]
    return separator.join(shown)
