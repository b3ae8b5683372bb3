"""What each price buys on unseen rows, and the set that is taken when there is no budget."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from ..core.evaluation.scores import LOSSES, TITLES
from ..core.options.checks import listing
from .prediction import PredictiveReduct
from .verdict import Check, figure, score_lines
from .wording import counted, money, percent

#: Visibly better is a score that rises this much, or a loss that falls by this share of a guess's.
_VISIBLE = 0.01


@dataclass(frozen=True)
class Returns:
    """The check of each price as a budget, the cheapest first.

    Several decisions have one score together: the mean of what the set gains over guessing, each as
    a share of what all columns gain.
    """

    checks: dict[float, Check]

    @property
    def _dearest(self) -> Check:
        return self.checks[max(self.checks)]

    @property
    def title(self) -> str:
        check = self._dearest
        return "share kept of what all columns predict" if check.decisions else TITLES[check.score]

    @property
    def with_all_columns(self) -> float:
        return 1.0 if self._dearest.decisions else _figures(self._dearest)[1]

    @property
    def scores(self) -> dict[float, float]:
        return {price: _score(check) for price, check in self.checks.items()}

    def shown(self, score: float) -> str:
        return percent(score) if self._dearest.decisions else figure(self._dearest.score, score)

    def columns(self) -> dict[str, list[str]]:
        """Return the scores of each price as text, under their titles."""
        found = {f"Unseen rows: {self.title}": list(map(self.shown, self.scores.values()))}
        for check in self.checks.values():
            for name, own in check.decisions.items():
                title = f"{name}: {TITLES[own.score]}"
                found.setdefault(title, []).append(figure(own.score, _score(own)))
        return found

    def details(self, price: float, learner: str) -> Iterator[str]:
        check = self.checks[price]
        yield check.held_out
        yield (
            "Each fold chose its own set for each price, so no score has seen its rows. A price "
            "that is picked by these scores, as the default can be, is slightly flattered."
        )
        yield from (f"{name}: {own.verdict}" for name, own in check.decisions.items())
        if not check.decisions:
            yield from score_lines(check.reduct, check.all_attributes, check.guessing, learner)

    def default(self, searched: float) -> float:
        """Return the price of the search's own choice, unless the plot speaks against it.

        A cheaper set that scores as well takes its place. If the set then loses to all columns,
        the next better one is taken, until one does not or there is no better.
        """
        scores = self.scores
        rising = [min(scores)]
        for price, score in scores.items():
            best = scores[rising[-1]]
            if (score - best) / _unit(self._dearest) > 0 and self.shown(score) != self.shown(best):
                rising.append(price)
        start = max(price for price in rising if price <= searched)
        holding = (p for p in rising if p >= start and self.checks[p].holds is not False)
        return next(holding, rising[-1])

    def next_step(self, price: float) -> str:
        """Say what more money buys: the first dearer set that scores visibly better."""
        now = self.scores[price]
        steps = {f"Another {money(p - price)}": own for p, own in self.scores.items() if p > price}
        steps["Buying all columns"] = self.with_all_columns
        for step, score in steps.items():
            if (score - now) / _unit(self._dearest) >= _VISIBLE:
                change = f"from {self.shown(now)} to {self.shown(score)}"
                return f"{step} takes the {self.title} {change}."
        return "More money buys no better prediction."


def _figures(check: Check) -> list[float]:
    """Return the score of the set, of all columns, and of guessing."""
    return [getattr(s, check.score) for s in (check.reduct, check.all_attributes, check.guessing)]


def _unit(check: Check) -> float:
    """Return what a difference of scores is divided by, to be a gain on one scale for all."""
    return -_figures(check)[2] if check.score in LOSSES and not check.decisions else 1


def _score(check: Check) -> float:
    if not check.decisions:
        return _figures(check)[0]
    shares = []
    for each in check.decisions.values():
        own, full, guess = _figures(each)
        if (full - guess) / _unit(each) > _VISIBLE:  # or there is no gain to share
            shares.append((own - guess) / (full - guess))
    return fmean(shares or [1])


def set_summary(found: PredictiveReduct, price_of_all: float, returns: Returns | None) -> str:
    if not found.predicts:
        return found.summary
    price = found.price or 0
    columns = counted(len(found.order), "column")
    summary = (
        f"Keep {len(found.names):,} of {columns}: {listing(found.names, 6)}. That costs "
        f"{money(price)}, against {money(price_of_all)} for all."
    )
    if len(found.names) == len(found.order) > 1:
        summary = f"Keep all {columns}, for {money(price)}."
    return f"{summary} {returns.next_step(price)}" if returns else summary


def not_scored(reason: str) -> str:
    return f"The sets could not be scored. {reason}"


def sets_in_brief(bargains: Mapping[float, Sequence[str]], chosen: float) -> list[str]:
    """Name each set, or how it differs from the one before if that is shorter and not chosen."""
    texts = []
    before: Sequence[str] = ()
    for price, names in bargains.items():
        whole = ", ".join(names)
        added = ", ".join(name for name in names if name not in before)
        removed = ", ".join(name for name in before if name not in names)
        change = f"as above, with {added}"
        if removed:
            change = f"{change} in place of {removed}"
        is_brief = bool(added) and len(change) < len(whole) and price != chosen
        texts.append(change if is_brief else whole)
        before = names
    return texts
