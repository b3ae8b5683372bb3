"""From a table to its scorecards."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ...additive.granules import directions_of, set_cuts
from ...additive.model import Additive
from ...data.system import DecisionSystem
from ...data.target import decision_in
from ...evaluation.content import content_order
from ...evaluation.units import units_of
from ...exact.relations.dominance import Dominance
from ...exact.relations.granulation import Granulation
from ...options import checks
from ...runtime.progress import Progress, Watch, part
from ..effects import rarer
from ..ranges import Ranges
from .accurate import FEWEST_ROWS, accurate_model
from .card import DOUBLING, FRAME_LINES, Scorecard
from .draft import CardDraft, DraftTerm, finished, scale_for
from .refitting import Refitting
from .shortening import shortened

#: So many lines fit on a page with their scale.
DEFAULT_LINES = 30
#: The start, a column of two ranges and its missing cells, and the last line.
FEWEST_LINES = 5
#: A card of all lines adds up hundreds of rounding errors, so its points are finer.
_FINE_DOUBLING = 200
#: A decision is far at so many times the distance of the fifth furthest from the median. The
#: furthest of an exponential tail lies at less than two.
_FAR = 5


def checked_lines(lines: int | None) -> int | None:
    return None if lines is None else checks.whole("lines", lines, FEWEST_LINES)


def fit_scorecards(
    system: DecisionSystem,
    sizes: Sequence[int | None],
    *,
    order: Dominance | None = None,
    granulation: Granulation | None = None,
    target: str | None = None,
    times: Collection[int] = (),
    progress: Progress | None = None,
) -> list[Scorecard]:
    """Return a card for each of `sizes`: the most lines, or None for the most accurate card.

    order: its columns' points only rise, or only fall.
    granulation: the cuts, radii and bins that it sets for columns are the only bounds there.
    target: of two classes, the one toward which points count. By default the rarer.
    times: the columns that hold dates, whose round numbers are days.
    """
    watch = Watch(progress)
    label = _target_label(system, target)
    # Fitting goes term by term, so a fixed order makes the card that of any order of the table.
    by_name = np.argsort(system.names)
    places = by_name.argsort()
    whole = _without_far_numbers(system.restrict(by_name.tolist()))
    system = _each_case_once(whole)
    times = places[list(times)].tolist()

    granulation = _binding(granulation)
    fixed = set(set_cuts(system, granulation))
    directions = directions_of(system, order)
    model = accurate_model(system, directions, Watch(part(watch, 0, 0.5)), granulation, times)

    cards = []
    for lines in sizes:
        if lines:
            chosen = shortened(model, system, directions, lines - FRAME_LINES, watch)
            refitting = Refitting(system, chosen, watch)
            refitting.round_cuts(times, fixed)
            draft = refitting.draft()
        else:
            draft = _all_lines(model, system, directions)
        scale = scale_for(whole, label, DOUBLING if lines else _FINE_DOUBLING)
        card = finished(draft, whole, scale, directions)
        cards.append(card.restrict(places.tolist()))
        watch(0.5 + 0.5 * len(cards) / len(sizes))
    return cards


def blank_card(system: DecisionSystem, target: str | None = None) -> Scorecard:
    """Return the card that uses no column, and gives every row the guess."""
    decision, origin, unit = decision_in(system)
    draft = CardDraft(origin + unit * decision.first_scores(), [])
    scale = scale_for(system, _target_label(system, target), DOUBLING)
    return finished(draft, system, scale, directions_of(system, None))


def _each_case_once(system: DecisionSystem) -> DecisionSystem:
    """Return one of each set of copies, in the order of their content, with the weight of all.

    A row entered twice is no second proof, but such rows are twice as common.
    """
    system = system.subset(content_order(system))
    units = units_of(replace(system, groups=None))
    cases = units * len(system.labels) + system.labels
    _, firsts, places = np.unique(cases, return_index=True, return_inverse=True)
    weights = np.zeros(len(cases))
    weights[firsts] = np.bincount(places, system.weights)
    return replace(system, weights=weights).subset(np.sort(firsts))


def _without_far_numbers(system: DecisionSystem) -> DecisionSystem:
    """Draw in the decisions that are far and fewer than a range's rows, as typing errors are."""
    if system.numbers is None or len(system.numbers) <= 2 * FEWEST_ROWS:
        return system
    ordered = np.sort(system.numbers)
    middle = ordered[len(ordered) // 2]
    reach = _FAR * abs(ordered[[FEWEST_ROWS - 1, -FEWEST_ROWS]] - middle).max()
    if not reach:
        return system
    return replace(system, numbers=system.numbers.clip(middle - reach, middle + reach))


def _target_label(system: DecisionSystem, target: str | None) -> int:
    if target is None:
        return rarer(system) if len(system.classes) == 2 else 0
    system.require_classes("a target")
    return system.label(target)


def _binding(granulation: Granulation | None) -> Granulation | None:
    """One radius for all columns is the exact measures' setting, and sets no column's ranges."""
    if granulation is None or isinstance(granulation, Dominance):
        return None
    if granulation.learned or granulation.bins:
        return granulation
    return replace(granulation, learned=True, radius=1.0)


def _all_lines(model: Additive, system: DecisionSystem, directions: np.ndarray) -> CardDraft:
    """Return the additive model itself, with a line for each granule and each cell of a pair."""

    def ranges_of(column: int, slots: np.ndarray) -> Ranges:
        ranges = Ranges.of(model.granules, column, slots)
        if ranges.groups is None or directions[column]:
            return ranges
        is_seen = np.isin(np.arange(len(ranges.groups)), system.values[:, column])
        return replace(ranges, groups=np.where(is_seen, ranges.groups, ranges.count + 1))

    terms = []
    for term in model.terms:
        slots = term.coarse or [np.arange(len(term.points))]
        ranges = tuple(map(ranges_of, term.columns, slots))
        # The last slot of each column, for categories that no row had, gets no points.
        padding = [(0, 1)] * len(ranges) + [(0, 0)]
        terms.append(DraftTerm(ranges, np.pad(term.points.reshape(*term.shape, -1), padding)))
    return CardDraft(model.intercept, terms)
