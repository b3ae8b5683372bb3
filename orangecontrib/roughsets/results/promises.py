"""Three-way decisions in the user's words. A prediction never reads as a fact."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..core.exact.measures.losses import ACCEPT, DEFER, REJECT
from ..core.options.checks import listing
from ..core.threeway.policy import Policy, Shortfall
from ..core.threeway.promise import Promise
from ..core.threeway.tally import PolicyTallies, Tally
from .wording import counted, percent

Rows = list[tuple[str, ...]]

IS_UNUSUAL = " is missing or unknown"
TRAINED_ON_THESE = (
    "The model was trained on these rows, so the counts flatter it. Hold rows out with Data "
    "Sampler, or connect its Learner."
)


def exact_percent(share: float) -> str:
    """Format a bound, which must not be rounded to a stricter one."""
    return f"{100 * share:.4g}%"


@dataclass(frozen=True)
class Question:
    """Whether a case is of the target class. Such cases are flagged, and the others are passed."""

    target: str
    classes: tuple[str, ...]

    @property
    def member(self) -> str:
        return f"“{self.target}”"

    @property
    def other(self) -> str:
        others = [name for name in self.classes if name != self.target]
        return f"“{others[0]}”" if len(others) == 1 else f"not {self.member}"

    @property
    def labels(self) -> tuple[str, str, str]:
        """The values of the column of decisions, by the index of their action."""
        return f"is {self.target}", f"is not {self.target}", "defer"

    def bound(self, action: int, error: float) -> str:
        if action == ACCEPT:
            return f"{exact_percent(error)} false alarms among the flagged"
        return f"{exact_percent(error)} {self.member} among the passed"

    def bounds(self, promise: Promise) -> str:
        errors = {REJECT: promise.reject_error, ACCEPT: promise.accept_error}
        return " and ".join(
            self.bound(action, error) for action, error in errors.items() if error is not None
        )


def headline(question: Question, policy: Policy, shares: np.ndarray) -> str:
    """Return the first sentence, given the share of the cases that each action takes."""
    passing = f"passing {percent(shares[REJECT])} of the cases as probably {question.other}"
    flagging = f"flagging {percent(shares[ACCEPT])} as probably {question.member}"
    deferring = f"{percent(shares[DEFER])} go to a human."
    promise = policy.promise
    if promise is None and policy.losses is None:
        return f"At the lowest score of the top cases: {passing}, and {flagging}."
    if promise is None:
        return f"At these costs: {passing}, and {flagging}; {deferring}"
    if not promise.n_bounds:
        return "The promise cannot be made, so all cases go to a human."
    clauses = []
    if promise.reject_error is not None:
        bound = exact_percent(promise.reject_error)
        clauses.append(f"{passing}, with at most {bound} {question.member} among them")
    if promise.accept_error is not None:
        bound = exact_percent(promise.accept_error)
        clauses.append(f"{flagging}, with at most {bound} false alarms")
    sentence = f"{', and '.join(clauses)} ({exact_percent(promise.confidence)} sure); {deferring}"
    return sentence[0].upper() + sentence[1:]


def shortfalls(question: Question, policy: Policy) -> Iterator[str]:
    """Say what could not be promised, and what could."""
    for shortfall in policy.shortfalls:
        yield _shortfall(question, shortfall)
    possible = policy.within_capacity
    if possible:
        yield (
            f"These errors leave more than {exact_percent(possible.most_deferred or 0)} of the "
            f"cases to review. Within that share, at most {question.bounds(possible)} can be "
            "promised."
        )


def _shortfall(question: Question, shortfall: Shortfall) -> str:
    action, asked, possible, more_rows = shortfall
    given = "flagged" if action == ACCEPT else "passed"
    sentences = [f"No case is {given}: at most {question.bound(action, asked)} cannot be promised."]
    if possible is not None:
        sentences.append(f"At most {exact_percent(possible)} can.")
    if more_rows is None:
        sentences.append(
            "More rows would not help: the model errs more often even where it is surest."
        )
    else:
        rounded = float(f"{more_rows:.2g}")
        sentences.append(
            f"It would take about {rounded:,.0f} more labelled rows, if the model does as well on "
            "them."
        )
    return " ".join(sentences)


def none_flagged(question: Question) -> str:
    return (
        f"No case is flagged or deferred, so every {question.member} case passes. Promise fewer of "
        "them among the passed, or raise the cost of missing one."
    )


def broken(question: Question, policy: Policy, action: int, tally: Tally) -> str:
    error = tally.wrong[action] / tally.counts[action].sum()
    bound = (policy.promise or Promise()).errors[action] or 0
    return (
        f"These rows break the promise of at most {question.bound(action, bound)}: they have "
        f"{error:.1%}. Find the thresholds anew on recent labelled rows."
    )


def drifted(names: Sequence[str]) -> str:
    return (
        f"These rows are unlike the labelled rows, in {listing(names)}. The stated figures may not "
        "hold for them. Give recent labelled rows as calibration data."
    )


def deferred_for_cells(count: int, names: Sequence[str]) -> str:
    return (
        f"Deferred for a missing or unknown cell in {listing(names)}: {counted(count, 'case')}. "
        "The labelled rows had hardly any such cell, so the promise does not cover it."
    )


def counted_on(n_rows: int, in_folds: bool, set_thresholds: bool) -> str:
    rows = f"the {n_rows:,} rows with a known class"
    if in_folds:
        rows = f"{n_rows:,} rows, each predicted by a model that had not seen it"
    also = ". The thresholds were found on them too" if in_folds or set_thresholds else ""
    return f"On {rows}{also}:"


def counted_on_others(n_rows: int) -> str:
    return f"Right and wrong are counted on the {n_rows:,} labelled rows that set the thresholds:"


def _titles(question: Question) -> dict[int, str]:
    return {
        REJECT: f"Passed as probably {question.other}",
        DEFER: "Deferred to a human",
        ACCEPT: f"Flagged as probably {question.member}",
    }


def count_table(question: Question, counts: np.ndarray) -> Rows:
    """Return a header, and how many of the cases to decide got each decision."""
    rows: Rows = [("Decision", f"Of the {counted(counts.sum(), 'case')} to decide", "Share")]
    for action, title in _titles(question).items():
        rows.append((title, _count(counts[action]), percent(counts[action] / counts.sum())))
    return rows


def tally_table(question: Question, tally: Tally) -> Rows:
    """Return a header, and the right and wrong rows of each decision."""
    header = "Decision", "Cases", f"Really {question.member}", f"Really {question.other}", "Wrong"
    rows: Rows = [header]
    for action, title in _titles(question).items():
        members, others = tally.counts[action]
        total = members + others
        is_judged = action != DEFER and total > 0
        wrong = f"{tally.wrong[action] / total:.1%}" if is_judged else ""
        rows.append((title, *map(_count, (total, members, others)), wrong))
    return rows


def comparison_table(question: Question, policy: Policy, comparison: PolicyTallies) -> Rows:
    """Return a header, and the mistakes of the policy and of simpler ones."""
    titles = [
        "Three-way decisions",
        "The best single threshold",
        "Flag all",
        "Pass all",
        "Defer all",
    ]
    rows: Rows = [("Policy", "Deferred", f"{question.member} passed", "False alarms")]
    for title, tally in zip(titles, comparison, strict=True):
        counts = tally.counts[DEFER].sum(), tally.wrong[REJECT], tally.wrong[ACCEPT]
        rows.append((title, *map(_count, counts)))
    if policy.losses is None:
        return rows[:3]
    costs = [f"{tally.cost(policy.losses):.3f}" for tally in comparison]
    return [(*row, cost) for row, cost in zip(rows, ["Cost per case", *costs], strict=True)]


def _count(weight: float) -> str:
    return f"{weight:,.1f}".removesuffix(".0")
