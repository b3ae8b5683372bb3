"""Nested sets of columns, by forward selection on evidence for the further price."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ....stored import stored
from ...additive.backfitting import Backfitting
from ...additive.fit_gam import SWEEPS, fit_additive
from ...additive.granules import directions_of
from ...additive.model import Additive, Term
from ...additive.smoothing import smooth_categories
from ...data.prices import Tariff
from ...data.system import DecisionSystem
from ...data.target import decision_in
from ...exact.relations.granulation import Granulation
from ...inference.dependence import case_worths
from ...runtime.progress import Progress, Watch
from .stage_model import in_whole_points, sharp_granules

#: A term must make the rows e to this power times likelier. One useless column in 25 does.
LEAST_EVIDENCE = 1.0
#: The same for a column that tells only in a fit of all. At 1, noise raised prices by a tenth.
_LEAST_JOINT_EVIDENCE = 5.0
#: The candidates of a wide table: this many with the most evidence, and the best for their price.
_SHORTLIST = 60
#: Of each tier. Every pair is weighed again after every purchase.
MOST_PAIRS = 10
#: Pairs are sought among the columns up to each of these shares of the highest price.
_PRICE_TIERS = (1, 1 / 4, 1 / 16)
#: Unless a size is set: a plan of more columns fits no page.
_MOST_COLUMNS = 50


@stored("column set with a model")
@dataclass(frozen=True, eq=False)
class Prefix:
    """The first columns of the order, their price, and the model that reads only them."""

    columns: tuple[int, ...]
    price: float
    model: Additive

    def predict(self, values: np.ndarray) -> np.ndarray:
        return self.model.predict(values[:, self.columns])


def nested_sets(
    system: DecisionSystem,
    tariff: Tariff,
    granulation: Granulation | None = None,
    keep: Sequence[int] = (),
    size: int | None = None,
    progress: Progress | None = None,
) -> list[Prefix]:
    """Return ever dearer sets, each with all columns of the last. All of them have `keep`."""
    watch = Watch(progress)
    most = min(size or _MOST_COLUMNS, len(system.names))
    granules = sharp_granules(system, granulation, watch)
    # Counted as rows, a patient's visits would prove every column that recognizes the patient.
    decision = replace(decision_in(system)[0], weights=case_worths(system))
    directions = directions_of(system, granulation)
    fit = Backfitting(granules, granules.codes(system.values), decision, directions, watch)
    candidates = _candidates(system, fit, tariff, granulation)
    jointly = _joint_evidences(fit, candidates)
    taken = list(keep)
    fit.add_columns(taken)
    prefixes: dict[float, Prefix] = {}  # by price, so that a free column joins the set before it
    while True:
        if taken:
            fit.run(SWEEPS)
            prefixes[tariff.of(taken)] = _snapshot(fit, taken, tariff)
        watch(len(taken) / most)
        candidates = [
            term
            for term in candidates
            if term.columns not in fit.terms and len({*taken, *term.columns}) <= most
        ]
        best = _best_buy(candidates, _evidences(fit, candidates), taken, tariff)
        if best is None:
            evidences = np.array([jointly.get(term.columns, 0.0) for term in candidates])
            best = _best_buy(candidates, evidences, taken, tariff)
        if best is None and not taken:  # nothing predicts, but a model needs a column
            best = _blank(fit, int(tariff.further(()).argmin()))
        if best is None:
            return list(prefixes.values())
        bought = [column for column in best.columns if column not in taken]
        taken += bought
        fit.add_columns(bought)
        if best.coarse:
            fit.add(best)


def _evidences(fit: Backfitting, terms: list[Term]) -> np.ndarray:
    """Return the evidence that each term would have for what the fit leaves unexplained."""
    evidences = np.zeros(len(terms))
    singles = [index for index, term in enumerate(terms) if not term.coarse]
    evidences[singles] = fit.evidence_of(terms[index].columns[0] for index in singles)
    derivatives = fit.decision.derivatives(fit.scores)
    for index, term in enumerate(terms):
        if term.coarse:
            cells = term.cells(fit.codes)
            sums = np.column_stack([np.bincount(cells, x, len(term.points)) for x in derivatives.T])
            gradients, curvatures = np.hsplit(sums, 2)
            evidences[index] = smooth_categories(gradients, curvatures).evidence
    return evidences


def _joint_evidences(empty: Backfitting, terms: list[Term]) -> dict[tuple[int, ...], float]:
    """Return each column's evidence in a fit of them all.

    Of two columns that go together and whose difference tells, neither seems to add to the other.
    Forward selection would stop short of them, so it goes on by these evidences.
    """
    fit = Backfitting(empty.granules, empty.codes, empty.decision, empty.directions, empty.pause)
    fit.add_columns(term.columns[0] for term in terms if not term.coarse)
    fit.run(SWEEPS)
    evidences = {columns: term.evidence for columns, term in fit.terms.items()}
    return {columns: own for columns, own in evidences.items() if own >= _LEAST_JOINT_EVIDENCE}


def _blank(fit: Backfitting, column: int) -> Term:
    """Return a column's term with all points at 0."""
    size = fit.granules.sizes[column]
    return Term((column,), np.zeros((size, len(fit.intercept))))


def _candidates(
    system: DecisionSystem, fit: Backfitting, tariff: Tariff, granulation: Granulation | None
) -> list[Term]:
    """Return terms without points: of single columns, and of the pairs that act together."""
    singles = [_blank(fit, column) for column in range(len(system.names))]
    evidences = _evidences(fit, singles)
    worths = (evidences - LEAST_EVIDENCE) / _positive(tariff.further(()), tariff)
    strongest = np.argsort(-evidences, kind="stable")[:_SHORTLIST]
    best_buys = np.argsort(-worths, kind="stable")[:_SHORTLIST]
    columns = np.union1d(strongest, best_buys).tolist()
    prices = tariff.further(())[columns]
    # A dear column may tell what two cheap ones tell together, and would then hide their pair.
    tiers = (tuple(np.compress(prices <= share * prices.max(), columns)) for share in _PRICE_TIERS)
    pairs: dict[frozenset[int], Term] = {}
    for tier in dict.fromkeys(tiers):
        for pair in _pairs_among(list(map(int, tier)), system, fit, granulation):
            pairs.setdefault(frozenset(pair.columns), pair)
    return [*(singles[column] for column in columns), *pairs.values()]


def _pairs_among(
    columns: list[int], system: DecisionSystem, fit: Backfitting, granulation: Granulation | None
) -> list[Term]:
    if len(columns) < 2:
        return []
    model = fit_additive(
        system.restrict(columns),
        granulation,
        granules=fit.granules.restrict(columns),
        most_pairs=MOST_PAIRS,
        progress=lambda _: fit.pause(),
    )
    return [
        Term(tuple(columns[i] for i in pair.columns), np.zeros_like(pair.points), pair.coarse)
        for pair in model.terms[len(columns) :]
    ]


def _positive(prices: np.ndarray, tariff: Tariff) -> np.ndarray:
    """Free columns go first, and among themselves by their evidence."""
    return np.asarray(prices + 1e-9 * (tariff.further(()).max() or 1))


def _best_buy(
    candidates: list[Term], evidences: np.ndarray, taken: list[int], tariff: Tariff
) -> Term | None:
    """Return the term with the most evidence, beyond chance, for its further price.

    A shared price may be too high for any one column, and yet pay for several. The best of those
    is then taken, which makes the others cheap.
    """
    useful = np.flatnonzero(evidences >= LEAST_EVIDENCE)
    useful = useful[np.argsort(-evidences[useful], kind="stable")]
    bundles = [[index] for index in useful]
    is_paid = tariff.users[:, taken].any(axis=1)
    for users in tariff.users[~is_paid]:
        sharing = [index for index in useful if users[list(candidates[index].columns)].all()]
        bundles += [sharing[:size] for size in range(2, len(sharing) + 1)]
    if not bundles:
        return None

    def price_with(bundle: list[int]) -> float:
        columns = set(taken).union(*(candidates[index].columns for index in bundle))
        return tariff.of(columns)

    further = np.array([price_with(bundle) for bundle in bundles]) - tariff.of(taken)
    gains = np.array([(evidences[bundle] - LEAST_EVIDENCE).sum() for bundle in bundles])
    best_bundle = bundles[int(np.argmax(gains / _positive(further, tariff)))]
    return candidates[best_bundle[0]]


def _snapshot(fit: Backfitting, taken: list[int], tariff: Tariff) -> Prefix:
    terms, intercept = fit.centered_terms()
    terms.sort(key=lambda term: (len(term.columns), [*map(taken.index, term.columns)]))
    renumbered = [replace(term, columns=tuple(map(taken.index, term.columns))) for term in terms]
    model = Additive(fit.granules.restrict(taken), tuple(renumbered), intercept, by_class=True)
    if len(intercept) == 1:  # more classes have a total each, which nobody adds up by hand
        by_row = fit.decision.derivatives(fit.scores)[:, 1]
        curvatures = [np.bincount(t.cells(fit.codes), by_row, len(t.points)) for t in terms]
        model = in_whole_points(model, curvatures)
    return Prefix(tuple(taken), tariff.of(taken), model)
