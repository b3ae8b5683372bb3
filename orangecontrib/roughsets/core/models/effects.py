"""How a column, or a pair of them, acts in a fitted additive model."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from ..additive.model import Additive, Term
from ..data.system import DecisionSystem
from ..data.target import Classes, Decision, decision_in
from ..inference.chance import critical_evidence
from ..inference.dependence import design_effect, variance_of_sum
from .pooling import unpooled
from .ranges import CutRounding, Joining, Ranges, cells_of, joinings

#: Columns that overlap share their evidence, so it is enough that the decision plainly follows
#: the points by this many standard errors. The points were fitted to it, so two would be too few.
_PLAIN_Z = 4.5
#: A turn of less than this share of an effect's height does not change its shape.
_LEAST_TURN = 0.2
#: A difference of this many standard errors is clear. The band is as wide to either side.
CLEAR = 1.96
#: The ranges keep this share of what the most would. A straight line then has three or four.
_KEPT = 0.9
_MOST_RANGES = 5
_MOST_RANGES_IN_A_PAIR = 3
_SHAPES = {(1,): "rises", (-1,): "falls", (1, -1): "peaks", (-1, 1): "dips"}
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class EffectProfile:
    """An effect in few ranges. The arrays have an axis for each column, and an entry a slot."""

    ranges: tuple[Ranges, ...]
    label: int | None  #: the class that it is about; None for a number
    rows: np.ndarray
    rates: np.ndarray  #: the plain share of that class, or the mean number
    points: np.ndarray  #: in log odds, or in the number's units; their mean over the rows is 0
    errors: np.ndarray  #: the standard errors of the points, given the other terms
    is_clear: bool  #: whether the effect is beyond chance


class _Outcome(NamedTuple):
    """One class against the rest, or the number in its deviations, and how the model scores it."""

    decision: Decision
    scores: np.ndarray  #: rows x 1
    gradient: np.ndarray
    curvature: np.ndarray


class Profiler:
    """Reads the effects of a model on the table that it was fitted on.

    times: the columns that hold dates, whose round numbers are days.
    fixed: the columns whose cuts the user has set.
    """

    def __init__(
        self,
        model: Additive,
        system: DecisionSystem,
        times: Collection[int] = (),
        fixed: Collection[int] = (),
    ) -> None:
        self._model = model
        # The values are read a column at a time.
        self._system = replace(system, values=np.asfortranarray(system.values))
        self._times = times
        self._fixed = fixed
        self._decision, origin, self._unit = decision_in(system)
        self._codes = model.granules.codes(system.values)
        self._scores = (model.scores(system.values) - origin) / self._unit
        self._outcomes: dict[int | None, _Outcome] = {}

    def profile(self, term: Term) -> EffectProfile:
        cells = term.cells(self._codes)
        label, points = self._toward_one(term, cells)
        outcome = self._outcome(label)
        answers = self._system.numbers if label is None else self._system.labels == label
        curvature = np.bincount(cells, outcome.curvature, len(points))
        if term.coarse:
            joined = self._pair_ranges(term, points, curvature)
        else:
            joined = [self._column_ranges(term.columns[0], points, curvature, answers)]

        row_points = points[cells]
        ranges = self._rounded(joined, row_points, outcome)
        slots = cells_of(ranges, self._system.values)
        shape = tuple(side.n_slots for side in ranges)
        weights = self._system.weights
        rows = _sums(slots, None, shape)
        weight = _sums(slots, weights, shape)
        means = _means(slots, row_points, outcome.curvature, shape)
        means = np.where(rows > 0, means - (means * weight).sum() / weight.sum(), 0)
        errors, inflation = self._errors(slots, outcome, shape)
        is_clear = term.evidence / inflation >= critical_evidence()
        if not is_clear and not term.coarse:
            is_clear = self._plain_z_score(row_points, outcome) >= _PLAIN_Z
        return EffectProfile(
            ranges=ranges,
            label=label,
            rows=rows,
            rates=_sums(slots, weights * answers, shape) / np.where(rows > 0, weight, np.nan),
            points=self._unit * means,
            errors=self._unit * errors,
            is_clear=bool(is_clear and means.any()),
        )

    def _plain_z_score(self, row_points: np.ndarray, outcome: _Outcome) -> float:
        """Return by how many standard errors the decision itself follows a term's points."""
        decision = outcome.decision
        shares = decision.weights / decision.weights.sum()
        answers = decision.answers - shares @ decision.answers
        products = shares * answers * (row_points - shares @ row_points)
        groups = self._system.groups
        return variance_of_sum(products, [] if groups is None else [groups]).z_score(products.sum())

    def _toward_one(self, term: Term, cells: np.ndarray) -> tuple[int | None, np.ndarray]:
        """Return the class to speak of, and the term's points toward it.

        It is the rarer of two, and of more the one whose share the term moves most.
        """
        if not self._model.by_class:
            return None, term.points[:, 0] / self._unit
        if term.points.shape[1] == 1:
            label = rarer(self._system)
            return label, term.points[:, 0] if label else -term.points[:, 0]
        scores = np.log(self._decision.guess) + term.points
        shares = softmax(scores, axis=1)
        counts = np.bincount(cells, minlength=len(shares))
        label = int((counts @ (shares - counts @ shares / counts.sum()) ** 2).argmax())
        return label, _log_odds(scores, label)

    def _outcome(self, label: int | None) -> _Outcome:
        if label not in self._outcomes:
            decision = self._decision
            scores = self._scores
            if label is not None:
                is_member = (decision.slots == label).astype(int)
                decision = Classes(is_member, decision.sizes, decision.weights, 2)
                if scores.shape[1] == 1:
                    scores = np.hstack([np.zeros_like(scores), scores])
                scores = _log_odds(scores, label)[:, None]
            gradient, curvature = decision.derivatives(scores).T.astype(float, order="C")
            self._outcomes[label] = _Outcome(decision, scores, gradient, curvature)
        return self._outcomes[label]

    def _pair_ranges(self, term: Term, points: np.ndarray, curvature: np.ndarray) -> list[Ranges]:
        """Join each side of the grid, with the other side's cells as its outputs."""
        ranges = []
        for axis, (column, coarse) in enumerate(zip(term.columns, term.coarse, strict=True)):
            grid = np.moveaxis(points.reshape(term.shape), axis, 0)[coarse]
            weights = np.moveaxis(curvature.reshape(term.shape), axis, 0)[coarse]
            counts = np.bincount(self._codes[column], minlength=len(coarse))
            shares = counts / np.maximum(np.bincount(coarse, counts)[coarse], 1)
            weights = weights * shares[:, None]
            slots = self._joined(column, grid, weights, _MOST_RANGES_IN_A_PAIR)
            ranges.append(Ranges.of(self._model.granules, column, slots))
        return ranges

    def _column_ranges(
        self, column: int, points: np.ndarray, curvature: np.ndarray, answers: Any
    ) -> Ranges:
        granules = self._model.granules
        slots = self._joined(column, points[:, None], curvature[:, None], _MOST_RANGES)
        if column not in self._fixed:
            is_number = not granules.levels[column]
            slots = unpooled(slots, self._codes[column], answers, self._system.weights, is_number)
        return Ranges.of(granules, column, slots)

    def _joined(
        self, column: int, points: np.ndarray, curvature: np.ndarray, most: int
    ) -> np.ndarray:
        """Return each granule's slot."""
        granules = self._model.granules
        is_number = not granules.levels[column]
        n_codes = len(granules.special[column])
        is_cycle = column in granules.cycles
        return _fewest(joinings(points, curvature, most, is_number, n_codes, is_cycle=is_cycle))

    def _rounded(
        self, sides: Sequence[Ranges], row_points: np.ndarray, outcome: _Outcome
    ) -> tuple[Ranges, ...]:
        values = self._system.values
        shape = tuple(side.n_slots for side in sides)
        means = _means(cells_of(sides, values), row_points, outcome.curvature, shape)
        rounding = CutRounding(values, outcome.decision, outcome.scores, self._times, self._fixed)
        rounded = rounding.rounded(sides, means[..., None], row_points[:, None])
        return tuple(side.labelled_for(values[:, side.column]) for side in rounded)

    def _errors(
        self, slots: np.ndarray, outcome: _Outcome, shape: tuple[int, ...]
    ) -> tuple[np.ndarray, float]:
        """Return the standard errors, and by how much groups inflate the variances (Kish)."""
        curvature = _sums(slots, outcome.curvature, shape)
        inflation = 1.0
        groups = self._system.groups
        if groups is not None:
            cells = np.unique(groups * curvature.size + slots, return_inverse=True)[1]
            inflation = design_effect(outcome.gradient, cells)
        variances = 1 / np.where(curvature > 0, curvature, np.nan) - 1 / curvature.sum()
        return np.sqrt(inflation * variances.clip(0)), inflation


def rarer(system: DecisionSystem) -> int:
    """Return the label of the rarer of two classes, or of the second if they are as frequent."""
    return int(system.class_weights[1] <= system.class_weights[0])


def direction_of(profile: EffectProfile) -> str | None:
    """Return the shape of one column's effect, or None if it is not beyond chance.

    Beside the highest leg, another counts only if it is clear and not slight.
    """
    (ranges,) = profile.ranges
    if not profile.is_clear:
        return None
    if ranges.groups is not None or ranges.count == 1:
        return "varies"
    points = profile.points[: ranges.count]
    turns = np.flatnonzero(np.diff(np.sign(np.diff(points)))) + 1
    ends = np.r_[0, turns, ranges.count - 1]
    legs = np.diff(points[ends])
    errors = np.hypot(profile.errors[ends[:-1]], profile.errors[ends[1:]])
    counts = (abs(legs) >= CLEAR * errors) & (abs(legs) >= _LEAST_TURN * abs(legs).max())
    counts[abs(legs).argmax()] = True
    signs = tuple(int(sign) for sign, _ in groupby(np.sign(legs[counts])))
    return _SHAPES.get(signs, "varies")


def _fewest(found: Sequence[Joining]) -> np.ndarray:
    """Return the slots of the fewest ranges that keep most of the effect.

    A further range must gain half a nat, which one standard error does.
    """
    enough = min(_KEPT * found[-1].gain, found[-1].gain - 0.5)
    return next(joining.slots for joining in found if joining.gain >= enough)


def _log_odds(scores: np.ndarray, label: int) -> np.ndarray:
    others = np.delete(scores, label, axis=1)
    return np.asarray(scores[:, label] - np.logaddexp.reduce(others, axis=1))


def _sums(slots: np.ndarray, values: np.ndarray | None, shape: tuple[int, ...]) -> np.ndarray:
    return np.bincount(slots, values, int(np.prod(shape))).reshape(shape)


def _means(
    slots: np.ndarray, values: np.ndarray, weights: np.ndarray, shape: tuple[int, ...]
) -> np.ndarray:
    totals = _sums(slots, values * weights, shape)
    return np.asarray(totals / (_sums(slots, weights, shape) + _TINY))
