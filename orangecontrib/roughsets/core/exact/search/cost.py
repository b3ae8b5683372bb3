"""The search of `DecisionCost` (Xiong, Wu and Wang)."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..measures.counted import DecisionCost, Entropy
from ..measures.measure import Measure
from ..measures.objective import BATCHES, Objective, SampledValues
from ..relations.sums import RowMeans
from .racing import is_worth_a_race, race
from .selection import Round, Search, Selection


class _Information(Entropy):
    """H(D) - H(D|B), in bits."""

    def _value(self, means: RowMeans, empty: RowMeans) -> np.ndarray:
        return (empty.log_loss - means.log_loss) / math.log(2)


class _Eta:
    """A candidate's part of eta. It keeps H(D) - H(D|a,b) for each pair that was asked for."""

    def __init__(self, information: Objective, uses_samples: bool) -> None:
        self._information = information
        self._uses_samples = uses_samples
        self._relevance = information.with_each((), np.arange(information.n_attributes))
        self._joint: dict[int, np.ndarray] = {}
        self._sampled: dict[int, SampledValues | None] = {}

    def of(self, chosen: list[int], candidates: np.ndarray) -> np.ndarray:
        return self._from(chosen, candidates, [self._exact(b, candidates) for b in chosen])

    def contenders(
        self, chosen: list[int], candidates: np.ndarray
    ) -> tuple[np.ndarray, Round | None]:
        """Return the candidates that may lead and, if samples are used, the round so far."""
        if not self._uses_samples:
            return candidates, None
        n_rows = self._information.n_rows
        is_left, rows = np.ones(len(candidates), bool), np.full(len(candidates), n_rows)
        if chosen and is_worth_a_race(n_rows, len(candidates)):
            is_left, _, rows = race(candidates, partial(self._on_sample, chosen), n_rows)
            if np.count_nonzero(is_left) > 1:
                rows[is_left] = n_rows
        # Its rule weighs no gains, so a round shows what each candidate tells alone.
        alone = self._information.alone(candidates)
        return candidates[is_left], Round(
            candidates, alone, -1, candidates[:0], candidates[:0], rows
        )

    def _on_sample(self, chosen: list[int], candidates: np.ndarray, size: int) -> np.ndarray:
        joints = []
        for b in chosen:
            if b not in self._sampled:
                self._sampled[b] = self._information.sampled([b], len(candidates))
            sampled = self._sampled[b]
            joints.append(sampled(candidates, size) if sampled else self._exact(b, candidates))
        return np.broadcast_to(
            self._from(chosen, candidates, joints), (BATCHES, 1, len(candidates))
        )

    def _exact(self, b: int, candidates: np.ndarray) -> np.ndarray:
        joint = self._joint.setdefault(b, np.full(len(self._relevance), np.nan))
        new = candidates[np.isnan(joint[candidates])]
        if len(new):
            joint[new] = self._information.with_each([b], new)
        return joint[candidates]

    def _from(
        self, chosen: list[int], candidates: np.ndarray, joints: list[np.ndarray]
    ) -> np.ndarray:
        relevance = self._relevance[candidates]
        # The sum of I(a|b) + I(b|a) over the chosen b.
        pairs = zip(chosen, joints, strict=True)
        independence = sum(2 * joint - self._relevance[b] - relevance for b, joint in pairs)
        return np.asarray((relevance + independence / max(len(chosen), 1)) / (len(chosen) + 1))


@dataclass(frozen=True)
class CostSearch(Search):
    """Adds the most relevant and independent candidate for as long as the cost does not rise.

    eta(B) = mean I(a) + mean I(a|b), with I(a) = H(D) - H(D|a) and I(a|b) = H(D|b) - H(D|a,b).
    The terms among the chosen attributes are the same for every candidate, so they are left out.
    """

    sampled_rounds: bool

    @staticmethod
    def serves(measure: Measure) -> bool:
        return isinstance(measure, DecisionCost)

    def extend(self, selection: Selection, objective: Objective) -> None:
        chosen = selection.chosen
        information = objective.under(_Information())
        eta = _Eta(information, self.sampled_rounds)
        shortest = max(len(chosen), 1)
        values = {len(chosen): objective.value(chosen)} if chosen else {}

        while len(chosen) < selection.limit:
            size = len(chosen)
            if size and objective.reaches(values[size], 1):
                selection.stop_reason = "goal"
                break
            candidates = selection.draw(selection.candidates())
            selection.evaluations += len(candidates)
            left, played = eta.contenders(chosen, candidates)
            merits = eta.of(chosen, left) if len(left) > 1 else np.zeros(1)
            best = int(left[objective.best(left, merits)])
            if size and not objective.reaches(objective.value([*chosen, best]), values[size]):
                selection.stop_reason = "cost_rises"
                break
            if played:
                selection.rounds.append(replace(played, accepted=best))
            values[size + 1] = selection.accept(best)

        # Keep the shortest start of the list that costs as little as any.
        selection.goal = max(values.values())
        while not objective.reaches(values[shortest], selection.goal):
            shortest += 1
        del chosen[shortest:]
