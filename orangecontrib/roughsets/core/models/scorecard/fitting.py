"""From a table to its scorecards."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...additive.granules import directions_of, set_cuts
from ...additive.model import Additive
from ...data.system import DecisionSystem
from ...exact.relations.dominance import Dominance
from ...exact.relations.granulation import Granulation
from ...options import checks
from ...runtime.progress import Progress, Watch, part
from ..ranges import Ranges
from .accurate import accurate_model
from .card import FRAME_LINES, Scorecard
from .cases import Cases
from .directions import contradicted, turned
from .editing import Editing
from .edits import Edits
from .layout import DraftTerm, Layout
from .refitting import Refitting
from .scale import DOUBLING, FINE_DOUBLING, FittedScale, Scale, fitted_scale
from .selection import select_lines
from .whole_points import finished

#: Thirty lines fit on a page with their scale.
DEFAULT_LINES = 30
#: The start, a column of two ranges and its missing cells, and the last line.
FEWEST_LINES = 5


@dataclass(frozen=True, kw_only=True)
class CardSettings:
    """What can differ between the cards of one `CardFitter`. `ScorecardLearner` describes it."""

    lines: int | None = DEFAULT_LINES
    good: str | None = None  #: the class that the table marks as good
    target: str | None = None
    scale: Scale | None = None
    cutoff: int | None = None
    edits: Edits = Edits()

    def __post_init__(self) -> None:
        if self.lines is not None:
            checks.whole("lines", self.lines, FEWEST_LINES)
        if self.target is not None:
            checks.instance("target", self.target, str, "'bad', the name of a class")
        if self.cutoff is not None:
            checks.whole("cutoff", self.cutoff, -(10**9))
        if self.scale is None:
            return
        checks.instance("scale", self.scale, Scale, "Scale(points=600, odds=50, double=20)")
        if None not in (self.target, self.scale.good) and self.target != self.scale.good:
            raise ValueError(
                f"The scale counts points toward '{self.scale.good}', but the target is "
                f"'{self.target}'. Leave the target out."
            )

    def among(self, names: Collection[str]) -> "CardSettings":
        """Return the settings with the edits of these columns only."""
        return replace(self, edits=self.edits.among(names))

    def scale_for(self, system: DecisionSystem) -> FittedScale:
        """A cut-off and typed points must mean the same on every table, and at every size."""
        names_points = self.cutoff is not None or bool(self.edits.points)
        names_class = any(
            name is not None for name in (self.good, self.target, self.scale and self.scale.good)
        )
        if names_points and len(system.classes) == 2 and not names_class:
            raise ValueError(
                "A cut-off or typed points need the class toward which points count. Name one of "
                f"{checks.listing(system.classes)} as the target, or as the scale's good class."
            )
        doubling = FINE_DOUBLING if self.lines is None and not names_points else DOUBLING
        return fitted_scale(
            system,
            doubling,
            good=self.good,
            target=self.target,
            wanted=self.scale,
            cutoff=self.cutoff,
        )


class CardFitter:
    """Fits the scorecards of one table. It keeps the lines that it has chosen for each size, so
    that an edit only has to fit points.

    allowed: the columns among which the card chooses. An edit may name any other too.
    words: the no/yes columns of a text's weightiest words, which a short card has a line for.
    sums: the sums of all of a text's words. Only the most accurate card reads those instead.
    order: its columns' points only rise, or only fall.
    granulation: the cuts, radii and bins that it sets for columns are the only bounds there.
    times: the columns that hold dates, whose round numbers are days.
    categories: by the name of each categorical column, its values.
    """

    def __init__(
        self,
        system: DecisionSystem,
        *,
        allowed: Collection[str] | None = None,
        words: Collection[str] = (),
        sums: Collection[str] = (),
        order: Dominance | None = None,
        granulation: Granulation | None = None,
        times: Collection[int] = (),
        categories: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        # Fitting goes term by term, so a fixed order makes the card that of any order of the table.
        by_name = np.argsort(system.names)
        self._places = by_name.argsort().tolist()
        system = system.restrict(by_name.tolist())
        self._cases = Cases.of(system, set(system.columns(words)))
        system = self._cases.system
        allowed = set(system.names if allowed is None else allowed)
        self._allowed = sorted(system.columns(allowed.difference(words)))
        self._allowed_if_short = sorted(system.columns(allowed.difference(sums)))
        self._times = {self._places[column] for column in times}
        self._granulation = _binding(granulation)
        self._fixed = set(set_cuts(system, self._granulation))
        self._directions = directions_of(system, order)
        self._editing = Editing(
            self._cases,
            self._granulation,
            self._allowed_if_short,
            self._fixed,
            self._times,
            categories or {},
        )
        self._accurate: Additive | None = None
        self._layouts: dict[int | None, Layout] = {}

    @property
    def system(self) -> DecisionSystem:
        """The distinct rows, with the columns in the order of their names."""
        return self._cases.system

    def card(self, settings: CardSettings, progress: Progress | None = None) -> Scorecard:
        watch = Watch(progress)
        scale = settings.scale_for(self.system)
        edits = settings.edits
        directions = self._editing.directions(edits, self._directions)
        if settings.lines is None and edits:
            layout = self._all_lines_around(edits, directions, watch)
        else:
            layout = self._layout(settings.lines, watch)
        layout = self._editing.edited(layout, edits, directions, watch)

        card = finished(Refitting(self._cases, layout, watch).draft(), self._cases, scale)
        if edits.points:
            layout = self._editing.with_typed_points(layout, edits, card)
            card = finished(Refitting(self._cases, layout, watch).draft(), self._cases, scale)
        watch(1)
        return card.restrict(self._places)

    def conflicts(self, card: Scorecard, edits: Edits) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Name the columns whose direction the rows contradict, and those whose typed points do."""
        directions = self._editing.directions(edits, self._directions)
        directions[list(self.system.columns(edits.drop))] = 0
        card = card.restrict(np.argsort(self._places).tolist())
        by_rows = contradicted(self._cases, card, directions)
        return self.system.named(by_rows), self.system.named(turned(card, directions))

    def _layout(self, lines: int | None, watch: Watch) -> Layout:
        """Return the lines that the rows choose, before any edit."""
        if not self._allowed:
            return Layout()
        if lines in self._layouts:
            return self._layouts[lines]
        if self._accurate is None:
            self._accurate = self._fit_accurate(self._allowed, self._directions, None, watch)
        if lines is None:
            layout = _all_lines(self._accurate, self._cases, self._directions)
        else:
            typed = self._typed_upstream()
            n_lines = lines - FRAME_LINES
            allowed = self._allowed_if_short if self._accurate.terms else ()
            layout = select_lines(
                self._accurate, self._cases, self._directions, n_lines, typed, allowed, watch
            )
            watch(0.8)
            layout = Refitting(self._cases, layout, watch).with_round_cuts(self._times, self._fixed)
        self._layouts[lines] = layout
        return layout

    def _typed_upstream(self) -> set[int]:
        """Return the columns whose cuts were typed into the granulation."""
        typed = dict(self._granulation.cuts or {}) if self._granulation else {}
        return {column for column in self._fixed if self.system.names[column] in typed}

    def _all_lines_around(self, edits: Edits, directions: np.ndarray, watch: Watch) -> Layout:
        """The most accurate card has no lines to spare, so it is fitted anew with the edits."""
        system = self.system
        columns = {*self._allowed, *system.columns(edits.kept)} - {*system.columns(edits.drop)}
        if not columns:
            return Layout()
        model = self._fit_accurate(sorted(columns), directions, edits.cuts, watch)
        return _all_lines(model, self._cases, directions)

    def _fit_accurate(
        self,
        columns: Sequence[int],
        directions: np.ndarray,
        cuts: Mapping[str, tuple[float, ...]] | None,
        watch: Watch,
    ) -> Additive:
        granulation = self._granulation
        if cuts:
            granulation = granulation or Granulation(learned=True)
            granulation = replace(granulation, cuts={**dict(granulation.cuts or {}), **cuts})
        step = Watch(part(watch, 0, 0.5))
        return accurate_model(self.system, directions, step, granulation, self._times, columns)


def _binding(granulation: Granulation | None) -> Granulation | None:
    """One radius for all columns is the exact measures' setting, and sets no column's ranges."""
    if granulation is None or isinstance(granulation, Dominance):
        return None
    if granulation.learned or granulation.bins:
        return granulation
    return replace(granulation, learned=True, radius=1.0)


def _all_lines(model: Additive, cases: Cases, directions: np.ndarray) -> Layout:
    """Return the additive model itself, with a line for each granule and each cell of a pair."""
    granules = model.granules

    def side_of(column: int, places: np.ndarray) -> tuple[Ranges, np.ndarray]:
        """Given each granule's place in a term, return the ranges and each slot's place."""
        n_ordered = granules.n_ordered(column)
        count = int(places[:n_ordered].max()) + 1
        ranges = Ranges.of(granules, column, np.append(places[:-1], count))
        if ranges.groups is not None and not directions[column]:
            is_seen = np.isin(np.arange(n_ordered), cases.cells(column))
            ranges = replace(ranges, groups=np.where(is_seen, ranges.groups, ranges.unseen))
        return ranges, np.r_[np.arange(count), places[-1], -1, places[n_ordered:-1]]

    terms = []
    for term in model.terms:
        places = term.coarse or [np.arange(len(term.points))]
        ranges, by_slot = zip(*map(side_of, term.columns, places), strict=True)
        # The place -1, of categories that no row had, gets no points.
        padding = [(0, 1)] * len(ranges) + [(0, 0)]
        points = np.pad(term.points.reshape(*term.shape, -1), padding)[np.ix_(*by_slot)]
        terms.append(DraftTerm(ranges, points, int(directions[term.columns[0]])))
    return Layout(settled=tuple(terms))
