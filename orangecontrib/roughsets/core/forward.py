"""The greedy forward search: plain, per class (Jiang and Liu) and three-way (the same)."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from .scorer import Scorer
from .settings import Settings

#: Picks the candidates that one round may look at. Ensembles draw them at random.
Draw = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Round:
    evaluated: np.ndarray  #: the candidates, in column order
    gains: np.ndarray
    accepted: int
    rejected: np.ndarray  #: those of them that were rejected in this round
    readmitted: np.ndarray  #: those of them that had been rejected before


@dataclass(eq=False)
class Path:
    """How far a search has come."""

    chosen: list[int]
    goal: float = 1.0  #: the value that pruning must preserve
    stop_reason: str = "exhausted"
    evaluations: int = 0
    rounds: list[Round] = field(default_factory=list)

    def candidates(self, scorer: Scorer) -> np.ndarray:
        return np.delete(np.arange(len(scorer.system.names)), self.chosen)

    def accept(self, scorer: Scorer, candidates: np.ndarray, sums: np.ndarray, at: int) -> float:
        """Add a candidate, report progress, and return the new value."""
        self.chosen.append(int(candidates[at]))
        scorer.note(self.chosen, sums, at)
        scorer.workers.advance(0.85 * len(self.chosen) / (len(self.chosen) + 3))
        return scorer.value(self.chosen)


def search_to_goal(
    scorer: Scorer, settings: Settings, path: Path, full_value: float, draw: Draw, limit: int
) -> None:
    """Add the candidate of greatest gain until the goal or `limit` attributes are reached."""
    slack = scorer.measure._slack
    path.goal = (1 - settings.tolerance) * full_value
    path.stop_reason = "goal"
    if full_value <= slack:
        path.goal, path.stop_reason = -np.inf, "no_goal"
    value = scorer.value(path.chosen)
    deferred = np.ones(len(scorer.system.names), bool)
    deferred[path.chosen] = False
    rejected = np.zeros_like(deferred)
    nobody = np.empty(0, np.intp)

    while not (path.chosen and scorer.reaches(value, path.goal)) and len(path.chosen) < limit:
        candidates, readmitted = draw(deferred.nonzero()[0]), nobody
        sums = scorer.try_each(path.chosen, candidates) if len(candidates) else None
        if sums is None or (rejected.any() and scorer.values(sums).max() - value <= slack):
            readmitted = draw(rejected.nonzero()[0])
            more = scorer.try_each(path.chosen, readmitted)
            candidates = np.concatenate([candidates, readmitted])
            order = candidates.argsort()
            sums = more if sums is None else np.concatenate([sums, more], axis=1)[:, order]
            candidates = candidates[order]
            deferred[readmitted], rejected[readmitted] = True, False

        gains = scorer.values(sums) - value
        if settings.per_class:
            at = _elect(scorer, path.chosen, candidates, sums, gains)
        else:
            at = scorer.best(candidates, gains)
        deferred[candidates[at]], dropped = False, nobody
        if settings.three_way:
            weak = gains <= settings.reject_below * max(0.0, gains.max()) + slack
            dropped = candidates[weak & deferred[candidates]]
            deferred[dropped], rejected[dropped] = False, True
        path.evaluations += len(candidates)
        path.rounds.append(Round(candidates, gains, int(candidates[at]), dropped, readmitted))
        value = path.accept(scorer, candidates, sums, at)


def _elect(
    scorer: Scorer, chosen: list[int], candidates: np.ndarray, sums: np.ndarray, gains: np.ndarray
) -> int:
    """Let each class that can still gain nominate its best candidate."""
    votes = np.zeros(len(candidates), int)
    for class_gains in scorer.class_values(sums) - scorer.class_values(scorer.sums(chosen)):
        if class_gains.max() > scorer.measure._slack:
            votes[scorer.best(candidates, class_gains)] += 1
    return scorer.best(candidates, np.where(votes == votes.max(), gains, -np.inf))
