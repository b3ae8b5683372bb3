"""Fits scorecards to Orange Tables."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from Orange.base import Model
from Orange.data import Domain, Table

from ...core.exact.relations.dominance import Dominance
from ...core.exact.relations.granulation import Granulation
from ...core.options import checks
from ...core.runtime.progress import Progress, part
from ...core.scorecard.card import Scorecard
from ...core.scorecard.edits import Cell, Edits
from ...core.scorecard.fit_scorecard import CardFitter
from ...core.scorecard.scale import Scale
from ...core.scorecard.settings import DEFAULT_LINES, FEWEST_LINES, CardSettings
from ...preparation.choices import GAIN
from ...preparation.history.durations import has_independent_periods
from ...preparation.made.sources import own_columns, with_made
from ...preparation.made.texts import Mentions, TextLength, WordSum, texts_behind
from ...preparation.order import out_of_order, preference_of
from ...preparation.roles import with_roles
from ...preparation.tables import incompatibility, require_table, set_aside, system_of, warn
from ...results.scorecard.edits import described, passed_over, remarks
from ...storage import recipe
from ...stored import stored
from ..learners.base import RoughLearner
from ..legend import legend_of
from ..level import levels_in
from ..reducers.base import Reducer, find_quietly
from ..reducers.from_recipe import reducer_in
from ..reducers.predictive import PredictiveReducer
from ..words import Reads, is_word_column
from .model import ScorecardModel

ReasonCodes = Mapping[str, tuple[str, str]]


@stored("scorecard learner", version=2)
class ScorecardLearner(RoughLearner):
    """Fits a table of points that can be added up by hand, for classes or for a number.

    reducer: chooses the columns, inside each fit. Without one the card chooses among all; in a
        table with a Group or a Time, among those that Prediction proves on held-out rows.
        A table that a widget upstream has reduced by this reducer is taken as it is.
    order: a `Dominance`. A better value then never gives a worse prediction.
    lines: the most lines that the card chooses. Words and edits may add more. None gives the most
        accurate card, which may have thousands.
    granulation: the cuts, radii or bins that it sets for a column are the only bounds there.
        Like `order`, it defaults to what the table carries from the widgets upstream.
    target: of two classes, the one toward which points count. By default the one that
        `decision_table` was not told is good, or else the rarer.
    scale: a `Scale`, such as 600 points at odds of 50 to 1. Points then count for its good class.
    cutoff: the least total that is answered with the class toward which points count.
    reasons: by a column's name, its reason code, or a pair of its code and its wording.

    The other settings are edits, by the names of columns. The rest is refitted around them.

    cuts: a number's cuts, all of these and no others, as in {"income": [75, 100]}.
    categories: the categories of each line, as in {"purpose": [["car", "repairs"], ["tv"]]}.
        Those that are not named share one more line.
    directions: the class that a higher value speaks for, as in {"income": "no"}. For a number or
        more classes, "up" or "down". None lets the points rise and fall.
    points: the points of the lines that hold some values, as in {"income": {80: 25}}. None stands
        for a missing cell. For a numeric decision they are in its own units.
    keep: columns that get lines, whatever they add.
    drop: columns that get none, nor does what is made from them. Two names in a tuple drop only
        the lines of that pair.

    >>> from Orange.data import Table
    >>> model = ScorecardLearner(lines=12)(Table("heart_disease"))
    >>> len(model.points_table()) <= 12
    True
    """

    name = "scorecard"

    def __init__(
        self,
        reducer: Reducer[Any] | None = None,
        order: Dominance | None = None,
        *,
        lines: int | None = DEFAULT_LINES,
        granulation: Granulation | None = None,
        target: str | None = None,
        scale: Scale | None = None,
        cutoff: int | None = None,
        reasons: Mapping[str, str | Sequence[str]] | None = None,
        cuts: Mapping[str, Iterable[Any]] | None = None,
        categories: Mapping[str, Iterable[Iterable[str]]] | None = None,
        directions: Mapping[str, str | None] | None = None,
        points: Mapping[str, Mapping[Cell, float]] | None = None,
        keep: Iterable[str] | None = None,
        drop: Iterable[str | tuple[str, str]] | None = None,
        preprocessors: Any = None,
    ) -> None:
        super().__init__(preprocessors)
        if reducer is not None:
            checks.instance("reducer", reducer, Reducer, "PredictiveReducer()")
        if order is not None:
            checks.instance("order", order, Dominance, "Dominance(gain='income', cost='debt')")
        if granulation is not None:
            checks.instance("granulation", granulation, Granulation, "Granulation(bins=5)")
        self.reducer = reducer
        self.order = order
        self.lines = lines
        self.granulation = granulation
        self.target = target
        self.scale = scale
        self.cutoff = cutoff
        self.reasons = None if reasons is None else checked_reasons(reasons)
        edits = Edits.of(
            cuts=cuts,
            categories=categories,
            directions=directions,
            points=points,
            keep=keep,
            drop=drop,
        ).arguments()
        for kind in Edits.ARGUMENTS:
            setattr(self, kind, edits.get(kind))
        self._settings()  # checks them

    def _settings(self, domain: Domain | None = None) -> CardSettings:
        return CardSettings(
            good=None if domain is None else good_class(domain),
            lines=self.lines,
            target=self.target,
            scale=self.scale,
            cutoff=self.cutoff,
            edits=Edits.of(**{kind: vars(self)[kind] for kind in Edits.ARGUMENTS}),
        )

    @property
    def fitted_parameters(self) -> list[Any]:
        return [self.FittedParameter("lines", "Most lines", int, FEWEST_LINES, 100)]

    @property
    def reads_text(self) -> Reads:
        return Reads.WORDS | (Reads.SUM if self.reducer else Reads.REST)

    def incompatibility_reason(self, domain: Domain) -> str | None:
        return incompatibility(domain, self.reducer is None or self.reducer._takes_numbers())

    def __call__(self, data: Table, progress_callback: Progress | None = None) -> Model:
        self._require_named_columns(data)
        return super().__call__(data, progress_callback)

    def _require_named_columns(self, data: Table) -> None:
        """Only a user's own table is checked. A fold of a reduct may well lack some."""
        require_table(data)
        named = [*self._settings().edits.names, *(self.reasons or ())]
        unknown = [name for name in dict.fromkeys(named) if not has_column(data, name)]
        if unknown:
            raise ValueError(
                f"The scorecard's edits or reasons name {checks.listing(unknown)}, but the table "
                "has no such column. Correct the name, or remove that edit."
            )

    def _learn(self, data: Table, progress: Progress | None) -> ScorecardModel:
        cards = TableCards(self, data, part(progress, 0, 0.5))
        model = cards.model(self, part(progress, 0.5 * cards.has_searched, 1))
        warn([*cards.warnings, *model.notes])
        return model


class TableCards:
    """The scorecards of one table that share a learner's reducer, order and granulation.

    Choosing columns and lines takes most of the time, and is done once.
    """

    def __init__(
        self, learner: ScorecardLearner, data: Table, progress: Progress | None = None
    ) -> None:
        self.data = data
        self.domain = data.domain
        self.system = with_roles(system_of(data, numbers=True), data)
        if learner.order is not None and not learner.preprocessors:  # they may drop columns
            self.system.columns((*learner.order.gain, *learner.order.cost))
        carried = recipe.read(data)[0]
        order = learner.order or carried.order()
        self.warnings = list(out_of_order(data, order))

        reducer = learner.reducer
        has_roles = self.system.groups is not None or self.system.times is not None
        if reducer is None and has_roles and not has_independent_periods(data):
            reducer = PredictiveReducer()
        is_chosen = carried.reduced and learner.reducer in (None, reducer_in(carried))
        self.has_searched = reducer is not None and not is_chosen
        words, sums = (texts_behind(data.domain, kind) for kind in (Mentions, WordSum))
        allowed = None
        if reducer is not None and not is_chosen:
            # A text is kept or dropped whole, by its sum, as in Prediction's own answer.
            lengths = texts_behind(data.domain, TextLength)
            parts = words | {name: text for name, text in lengths.items() if text in sums.values()}
            found = find_quietly(reducer, set_aside(data, tuple(parts)), progress)
            self.warnings += found.warnings
            allowed = list(found.names if found.predicts is None or found.predicts else ())
            texts = {sums[name] for name in allowed if name in sums}
            allowed += [name for name, text in parts.items() if text in texts]
            allowed += levels_in(data.domain) if allowed else ()
        #: The columns that the user has barred upstream. No edit brings them back.
        self.barred = with_made(data.domain, reducer.never if reducer else ())
        self.legend = legend_of(data.domain)
        self.fitter = CardFitter(
            self.system,
            allowed=allowed,
            words=words,
            sums=sums,
            order=order,
            granulation=learner.granulation or carried.granulation,
            times=self.legend.times(self.system),
            categories=self.legend.categories,
        )

    @property
    def usable(self) -> list[str]:
        """The columns that an edit may name."""
        return [name for name in self.system.names if name not in self.barred]

    def card(self, settings: CardSettings, progress: Progress | None = None) -> Scorecard:
        """Return a card whose columns are numbered as in the table."""
        edits = replace(settings.edits, drop=with_made(self.domain, settings.edits.drop))
        return self.fitter.card(replace(settings, edits=edits.among(self.usable)), progress)

    def model(self, learner: ScorecardLearner, progress: Progress | None = None) -> ScorecardModel:
        settings = learner._settings(self.domain)
        card = self.card(settings, progress)
        columns = card.columns or [0]  # Orange needs a model to have a column
        attributes = [self.domain[name] for name in self.system.named(columns)]
        domain = Domain(attributes, self.domain.class_vars)
        model = ScorecardModel(domain, self.system, card.restrict(columns))

        edits = settings.edits.among(self.usable)
        steps = settings.edits.among([*self.usable, *own_columns(self.domain)]).steps()
        model.edits = [described(step, self.legend, self.system.classes) for step in steps]
        model.reason_codes = {n: own for n, own in (learner.reasons or {}).items() if n in domain}
        model.notes = list(remarks(model.text(), edits, *self.fitter.conflicts(card, edits)))
        if unusable := [name for name in settings.edits.kept if name not in edits.kept]:
            model.notes.append(passed_over(unusable))
        return model


def has_column(data: Table, name: str) -> bool:
    """Tell whether a table has a column, or a scorecard may make it from a text or the Time."""
    time = recipe.read(data)[0].time
    is_level = bool(time) and name == f"{time}: level"
    return name in data.domain or is_level or is_word_column(data, name)


def good_class(domain: Domain) -> str | None:
    """Return the class that was named as the good one upstream, which is then the last."""
    decision = domain.class_var
    is_named = decision is not None and decision.is_discrete and preference_of(decision) == GAIN
    return decision.values[-1] if is_named else None


def checked_reasons(reasons: Mapping[str, str | Sequence[str]]) -> ReasonCodes:
    example = "{'debt': ('R01', 'Debt is too high')}"
    checks.instance("reasons", reasons, Mapping, example)
    found = {}
    for name, given in reasons.items():
        pair = (given, "") if isinstance(given, str) else given
        is_pair = isinstance(pair, Sequence) and [type(part) for part in pair] == [str, str]
        if not is_pair:
            raise ValueError(f"reasons['{name}'] is {given!r}. Give texts, as in {example}.")
        found[name] = pair[0].strip(), pair[1].strip()
    codes = [code for code, _ in found.values() if code]
    if shared := sorted({code for code in codes if codes.count(code) > 1}):
        raise ValueError(
            f"Several columns have the reason code {checks.listing(shared)}, and a row could get "
            "it twice. Give each column its own."
        )
    return found
