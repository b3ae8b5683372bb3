"""Tests the scorecards of one table on held-out rows, for any size and any edits."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from Orange.data import Domain, Table

from ...core.data.system import dense
from ...core.evaluation.scores import LOSSES, Outcome, scores_for
from ...core.options import checks
from ...core.predictive.settings import PredictionSettings
from ...core.predictive.table import SearchTable
from ...core.predictive.twins import stand_in_shares
from ...core.runtime.jobs import run_jobs
from ...core.runtime.lazy import lazy
from ...core.runtime.progress import Progress, Watch, part
from ...core.runtime.threads import Threads
from ...core.scorecard.edits import Edits
from ...core.scorecard.measures import TotalsTally
from ...core.scorecard.scale import FittedScale
from ...core.scorecard.settings import CardSettings
from ...preparation.guesses.groups import ungrouped_keys
from ...preparation.tables import quiet
from ...results.audit import Protection
from ...results.scorecard.edits import described
from ...results.scorecard.held_out import Brevity, CardCheck, EditCost
from ...results.verdict import beats_guessing
from ..evaluation.audit.protection import protections_of
from ..evaluation.folds import Folds
from ..learners.base import equipped
from ..legend import legend_of
from .learner import ScorecardLearner, TableCards
from .model import ScorecardModel

#: A column is offered in place of another if it explains this share of it, which a correlation of
#: 0.5 does. The swap's cost then shows whether it will do.
_LEAST_TWIN = 0.25
_MOST_TWINS = 8


class _Fold(NamedTuple):
    cards: TableCards
    values: np.ndarray  #: of the held-out rows


class _HeldOut(NamedTuple):
    outcome: Outcome
    totals: np.ndarray  #: per row, its first total
    scale: FittedScale


def check_scorecard(
    data: Table,
    learner: ScorecardLearner | None = None,
    *,
    progress_callback: Progress | None = None,
) -> CardCheck:
    """Test a scorecard on held-out rows. The result has `gini`, `ks`, `bands()` and `costs`.

    >>> from Orange.data import Table
    >>> check = check_scorecard(Table("titanic"), ScorecardLearner(drop=["sex"]))
    >>> cost, = check.costs
    >>> cost.edit, cost.change + cost.margin < 0
    ("'sex' is dropped.", True)
    """
    study = CardStudy(learner or ScorecardLearner(), data)
    return study.check(study.learner, progress=progress_callback)


class CardStudy:
    """Keeps the lines that a table and each of its folds choose, so that an edit is quick to test.

    Its methods take any learner that has the reducer, order and granulation of the first.
    """

    def __init__(self, learner: ScorecardLearner, data: Table) -> None:
        checks.instance("learner", learner, ScorecardLearner, "ScorecardLearner()")
        learner._require_named_columns(data)
        self.learner = learner
        self.data = data
        self._cards: TableCards | None = None
        self._by_fold: list[_Fold] | None = None
        self._tested: dict[str, tuple[Outcome, np.ndarray]] = {}
        #: By a card's columns, the leaks among them. Finding those takes longer than an edit.
        self._leaks: dict[tuple[str, ...], tuple[str, ...]] = {}
        self._twins: dict[str, dict[str, float]] = {}

    def cards(self, progress: Progress | None = None) -> TableCards:
        if self._cards is None:
            self._cards = _cards_of(self.learner, self.data, progress)
        return self._cards

    def model(self, learner: ScorecardLearner, progress: Progress | None = None) -> ScorecardModel:
        """Return what `learner(data)` does, without issuing its warnings."""
        cards = self.cards(part(progress, 0, 0.5))
        model = cards.model(learner, part(progress, 0.5 * cards.has_searched, 0.9))
        model.name = learner.name
        model.original_domain = self.data.domain
        used = model.used_columns()
        with quiet():
            equipped(model, self.data, learner, part(progress, 0.9, 1), self._leaks.get(used))
        assert model.profile is not None
        self._leaks[used] = model.profile.suspects
        return model

    @lazy
    def folds(self) -> Folds:
        folds = Folds(self.data, reducer=self.learner.reducer, sparing=True)
        folds.refuse_reduced()
        return folds

    def check(
        self,
        learner: ScorecardLearner,
        steps: Sequence[Edits] | None = None,
        progress: Progress | None = None,
    ) -> CardCheck:
        """`steps` are the learner's edits in the order in which they were made."""
        settings = learner._settings(self.data.domain)
        steps = settings.edits.steps() if steps is None else steps
        so_far = list(accumulate(steps, Edits.then, initial=Edits()))
        tested = self._each_held_out([replace(settings, edits=e) for e in so_far], progress)
        system = self.folds.system
        evaluator = self.folds.evaluator()
        score = scores_for(system)[0]
        legend = legend_of(self.folds.data.domain)

        def cost(edit: str, after: _HeldOut, before: _HeldOut) -> EditCost:
            return EditCost(edit, *evaluator.difference(after.outcome, before.outcome, score))

        edits = [described(step, legend, system.classes) for step in steps]
        last = tested[-1]
        check = CardCheck(
            score,
            value=evaluator.read(last.outcome)[score].value,
            guessing=evaluator.read(evaluator.guessing)[score].value,
            beats_guessing=beats_guessing(evaluator, score, last.outcome),
            costs=tuple(map(cost, edits, tested[1:], tested)),
            total_cost=cost("All edits together.", last, tested[0]) if len(steps) > 1 else None,
        )
        if len(system.classes) != 2:
            return check
        tally = TotalsTally.of(
            last.totals, system.labels[evaluator.rows], evaluator.weights, last.scale
        )
        bad = legend.outcome(system.classes, last.scale.bad)
        is_named = settings.good or (settings.scale and (settings.scale.good or settings.target))
        return replace(check, tally=tally, bad=bad, is_bad_assumed=not is_named)

    def doubts(self) -> tuple[str, ...]:
        """Name the columns that look like a Group which the folds do not keep together."""
        folds = self.folds
        return () if folds.groups else tuple(ungrouped_keys(folds.data, but=folds.time))

    def brevity(self, sizes: Sequence[int], progress: Progress | None = None) -> Brevity:
        """Score unedited cards of each number of lines, and the most accurate one."""
        all_sizes = [*sizes, None]
        tested = self._each_held_out([CardSettings(lines=size) for size in all_sizes], progress)
        outcomes = {size: own.outcome for size, own in zip(all_sizes, tested, strict=True)}
        evaluator = self.folds.evaluator()
        score = scores_for(self.folds.system)[0]
        leads = {
            size: evaluator.difference(outcomes[None], o, score) for size, o in outcomes.items()
        }
        sign = -1 if score in LOSSES else 1
        return Brevity(
            score=score,
            scores={size: evaluator.read(o)[score].value for size, o in outcomes.items()},
            is_behind={size: sign * lead > margin for size, (lead, margin) in leads.items()},
            doubts=self.doubts(),
        )

    def _each_held_out(
        self, settings: Sequence[CardSettings], progress: Progress | None
    ) -> list[_HeldOut]:
        shares = np.linspace(0, 1, len(settings) + 1)
        steps = [part(progress, start, end) for start, end in pairwise(shares)]
        return list(map(self._held_out, settings, steps))

    def _held_out(self, settings: CardSettings, progress: Progress | None) -> _HeldOut:
        """Return what the folds' cards say of their held-out rows."""
        system = self.folds.system
        # All folds count toward one class, though in some of them the other may be the rarer.
        scale = settings.scale_for(system)
        if scale.target is not None:
            settings = replace(settings, target=system.classes[scale.target])
        if settings.cutoff is not None:  # its value changes no total, so one test serves for all
            settings = replace(settings, cutoff=None if settings.lines else 0)
        key = repr(settings)
        if key not in self._tested:
            if self._by_fold is None:
                self._by_fold = self.folds.each(
                    partial(_fold, self.learner), part(progress, 0, 0.5)
                )
                progress = part(progress, 0.5, 1)
            jobs = [(fold, settings) for fold in self._by_fold]
            answers, totals = zip(*run_jobs(_said, jobs, self.folds.n_jobs, progress), strict=True)
            self._tested[key] = self.folds.outcome(np.vstack(answers)), np.concatenate(totals)
        outcome, all_totals = self._tested[key]
        if scale.cutoff is not None:
            outcome = outcome._replace(answers=scale.answers(all_totals[:, None]))
        return _HeldOut(outcome, all_totals, scale)

    def protections(
        self, learner: ScorecardLearner, progress: Progress | None = None
    ) -> list[Protection]:
        """Return for each Protected column its proxies, and the shares that the card accepts."""
        if not self.folds.protected:
            return []
        outcome, _, scale = self._held_out(
            learner._settings(self.data.domain), part(progress, 0, 0.5)
        )
        good = None if scale.bad is None else self.folds.system.classes[1 - scale.bad]
        return protections_of(self.folds, outcome, good, part(progress, 0.5, 1))

    def twins(
        self, names: Sequence[str], progress: Progress | None = None
    ) -> dict[str, dict[str, float]]:
        """Return for some columns the others that are most like each, with what they explain."""
        cards = self.cards(progress)
        wanted = [name for name in names if name not in self._twins]
        if wanted:
            watch = Watch(progress)
            table = SearchTable(cards.system, PredictionSettings(), Threads(watch))
            others = cards.system.named(table.columns)
            shares = stand_in_shares(table, table.places[list(cards.system.columns(wanted))])
            for name, own in zip(wanted, shares.T, strict=True):
                best = [i for i in np.argsort(-own)[: _MOST_TWINS + 1] if own[i] >= _LEAST_TWIN]
                self._twins[name] = {others[i]: float(own[i]) for i in best if others[i] != name}
        return dict(self._twins)


def _cards_of(learner: ScorecardLearner, data: Table, progress: Progress | None) -> TableCards:
    with quiet():
        return TableCards(learner, learner.training_table(data), progress)


def _fold(learner: ScorecardLearner, known: Table, new: Table, progress: Progress | None) -> _Fold:
    cards = _cards_of(learner, known, progress)
    return _Fold(cards, dense(new.transform(Domain(cards.domain.attributes)).X))


def _said(
    fold: _Fold, settings: CardSettings, progress: Progress | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return rows x the answer and the probabilities, as `Folds.outcome` takes them, and totals."""
    cards = fold.cards
    card = cards.card(settings, progress)
    said = ScorecardModel(cards.domain, cards.system, card).predict(fold.values)
    answers = np.column_stack(said) if cards.domain.has_discrete_class else said[:, None]
    return answers, card.totals(fold.values)[:, 0]
