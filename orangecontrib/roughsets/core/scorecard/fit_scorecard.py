"""From a table to its scorecards."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..additive.backfitting import Backfitting
from ..additive.granules import Granules, directions_of, granules_of, set_cuts
from ..additive.model import Additive
from ..data.system import DecisionSystem
from ..data.target import decision_in
from ..exact.relations.dominance import Dominance
from ..exact.relations.granulation import Granulation
from ..models.accurate_additive import accurate_model, is_proven
from ..models.ranges import CutRounding, Ranges
from ..runtime.lazy import lazy
from ..runtime.progress import Progress, Watch, part
from .apply_edits import Editing
from .card import FRAME_LINES, Scorecard
from .cases import Cases
from .choose_lines import LineChoice, Teacher
from .directions import contradicted, turned
from .draft import DraftTerm, distinct, word_line
from .edits import Edits
from .fit_points import fit_points
from .round_points import whole_card
from .settings import CardSettings

#: The few columns that an edit brings in settle in two or three sweeps.
_SWEEPS = 3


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
        self._cases = Cases.of(system)
        system = self._cases.system
        allowed = set(system.names if allowed is None else allowed)
        self._allowed = sorted(system.columns(allowed.difference(words)))
        self._allowed_if_short = sorted(system.columns(allowed.difference(words, sums)))
        word_lines = {column: word_line(column) for column in sorted(system.columns(words))}
        self._word_lines = [line for c, line in word_lines.items() if system.names[c] in allowed]
        self._times = {self._places[column] for column in times}
        self._granulation = _binding(granulation)
        self._fixed = set(set_cuts(system, self._granulation))
        self._directions = directions_of(system, order)
        self._editing = Editing(self._cases, self._allowed_if_short, word_lines, categories or {})
        self._accurate: Additive | None = None
        self._chosen: dict[int | None, list[DraftTerm]] = {}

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
            terms = self._all_lines_around(edits, directions, watch)
        else:
            terms = self._terms(settings.lines, watch)
        more_lines = partial(self._more_lines, directions, watch)
        terms = self._editing.edited(terms, edits, directions, more_lines)
        if settings.lines is not None:
            typed = self._upstream(terms, edits)
            terms = self._editing.edited(terms, typed, directions, more_lines)

        card = whole_card(fit_points(self._cases, terms, watch), self._cases, scale)
        if edits.points:
            terms = self._editing.with_typed_points(terms, edits, card)
            card = whole_card(fit_points(self._cases, terms, watch), self._cases, scale)
        watch(1)
        return card.restrict(self._places)

    def conflicts(self, card: Scorecard, edits: Edits) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Name the columns whose direction the rows contradict, and those whose typed points do."""
        directions = self._editing.directions(edits, self._directions)
        directions[list(self.system.columns(edits.drop))] = 0
        card = card.restrict(np.argsort(self._places).tolist())
        by_rows = contradicted(self._cases, card, directions)
        return self.system.named(by_rows), self.system.named(turned(card, directions))

    def _terms(self, lines: int | None, watch: Watch) -> list[DraftTerm]:
        """Return the lines that the rows choose, before any edit."""
        if not self._allowed:
            return []
        if lines not in self._chosen:
            if self._accurate is None:
                self._accurate = self._fit_accurate(self._allowed, self._directions, None, watch)
            if lines is None:
                self._chosen[lines] = _all_lines(self._accurate, self._cases, self._directions)
            else:
                self._chosen[lines] = self._few_lines(self._accurate, lines - FRAME_LINES, watch)
        return self._chosen[lines]

    def _few_lines(self, model: Additive, n_lines: int, watch: Watch) -> list[DraftTerm]:
        if not model.terms:
            return []
        system = self.system
        allowed = set(self._allowed_if_short)
        # A pair that is not proven would get a line only for what its columns do by themselves.
        terms = [
            term
            for term in model.terms
            if allowed.issuperset(term.columns)
            and (not term.coarse or is_proven(term.evidence, 2, len(system.names)))
        ]
        decision, origin, unit = decision_in(system)
        teacher = Teacher(model.granules, terms, (model.scores(system.values) - origin) / unit)
        choice = LineChoice(teacher, self._cases, self._directions, decision.first_scores(), watch)
        chosen = choice.run(n_lines, self._word_lines)
        watch(0.8)
        return self._with_round_cuts([], chosen, watch)

    def _more_lines(
        self,
        directions: np.ndarray,
        watch: Watch,
        terms: list[DraftTerm],
        columns: Sequence[int],
        n_lines: int,
    ) -> list[DraftTerm]:
        """Return the best lines of some columns for what the terms leave unexplained."""
        system = self.system
        start = fit_points(self._cases, terms, watch).scores
        granules = self._granules
        codes = granules.codes(system.values)
        fit = Backfitting(granules, codes, decision_in(system)[0], directions, watch)
        fit.scores = start.copy()
        if len(columns) > 1:  # each takes two lines, so only the best of them can get any
            evidences = fit.evidence_of(columns)
            best = np.argsort(-evidences, kind="stable")[:n_lines]
            columns = [columns[i] for i in best if is_proven(evidences[i], 1, len(columns))]
        fit.add_columns(columns)
        fit.run(_SWEEPS)
        teacher = Teacher(granules, list(fit.terms.values()), fit.scores)
        chosen = LineChoice(teacher, self._cases, directions, start, watch).run(n_lines)
        return self._with_round_cuts(terms, chosen, watch)

    @lazy
    def _granules(self) -> Granules:
        return granules_of(self.system, self._granulation)

    def _with_round_cuts(
        self, others: list[DraftTerm], terms: list[DraftTerm], watch: Watch
    ) -> list[DraftTerm]:
        """Return the terms with their cuts moved to round numbers, beside the others."""
        cases = self._cases
        draft = fit_points(cases, others + terms, watch)
        decision, _, unit = decision_in(self.system)
        rounding = CutRounding(
            self.system.values, decision, draft.scores, self._times, self._fixed, cases.fewest
        )
        rounded = []
        for term in terms:
            watch()
            moved = replace(term, ranges=rounding.rounded(term.ranges, draft.points[term] / unit))
            is_too_small = moved.only and cases.sizes @ moved.meets(cases) < cases.fewest
            rounded.append(term if is_too_small else moved)
        return distinct(rounded)

    def _upstream(self, terms: list[DraftTerm], edits: Edits) -> Edits:
        """A column that is on the card has the granulation's cuts, unless an edit has others."""
        typed = dict(self._granulation.cuts or {}) if self._granulation else {}
        on_card = {term.columns[0] for term in terms if len(term.columns) == 1}
        free = on_card - set(self.system.columns(edits.cuts))
        return Edits.of(cuts=typed).among(self.system.named(free & self._fixed))

    def _all_lines_around(
        self, edits: Edits, directions: np.ndarray, watch: Watch
    ) -> list[DraftTerm]:
        """The most accurate card has no lines to spare, so it is fitted anew with the edits."""
        system = self.system
        columns = {*self._allowed, *system.columns(edits.kept)} - {*system.columns(edits.drop)}
        if not columns:
            return []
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


def _all_lines(model: Additive, cases: Cases, directions: np.ndarray) -> list[DraftTerm]:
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
        terms.append(DraftTerm(ranges, direction=int(directions[term.columns[0]]), points=points))
    return terms
