"""The proxies of an Orange Table's Protected columns, and how their values are treated."""

from itertools import pairwise

import numpy as np
from Orange.data import Variable

from ....core.audit.proxies import find_proxies, treatments
from ....core.evaluation.scores import Outcome, scores_for
from ....core.inference.quick_fits import held_out, other_columns
from ....core.runtime.progress import Progress, Watch
from ....preparation.recode import texts_of
from ....preparation.roles import role_column
from ....results.audit import Protection
from ..folds import Folds
from .naming import outcome_name, rarest_output, spread_of, written

#: A Protected number with more values is cut into its quartiles. Of more categories, the rarest
#: are taken together.
MOST_VALUES = 8
MISSING = "(missing)"
OTHERS = "(all others)"


def protections_of(
    folds: Folds,
    outcome: Outcome | None = None,
    target: str | None = None,
    progress: Progress | None = None,
) -> list[Protection]:
    """Return, for each Protected column, its proxies and how its values are treated.

    outcome: a model's answers in these folds. By default, those of an additive model.
    target: the class whose rates are compared. By default, the rarest.
    """
    if not folds.protected:
        return []
    system = folds.system
    watch = Watch(progress)
    evaluator = folds.evaluator()
    score = scores_for(system)[0]
    output = rarest_output(system) if target is None else system.label(target)
    with_all = held_out(system, other_columns(system, ()), folds.splits, watch)
    found = []
    for name in folds.protected:
        variable = role_column(folds.data, name, "protected")
        texts, values = _values_of(variable, folds.data.get_column(variable))
        proxies = find_proxies(system, values, watch)
        without = with_all
        if proxies.alone:
            others = other_columns(system, system.columns(proxies.alone))
            without = held_out(system, others, folds.splits, watch)
        by_value = treatments(system, folds.splits, outcome or with_all, values, score, output)
        protection = Protection(
            column=name,
            proxies=proxies,
            score=score,
            with_all=evaluator.read(with_all)[score].value,
            without=evaluator.read(without)[score].value,
            margin=evaluator.difference(with_all, without, score)[1],
            target=system.classes[output] if system.classes else None,
            by_value={texts[v] if v >= 0 else MISSING: own for v, own in by_value.items()},
            outcome=outcome_name(folds, output),
        )
        found.append(protection)
    return found


def _values_of(variable: Variable, cells: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Return the names of a Protected column's values or ranges, and each row's; -1 if missing."""
    texts, codes = texts_of(variable, cells)
    counts = np.bincount(codes[codes >= 0], minlength=len(texts))
    if np.count_nonzero(counts) <= MOST_VALUES:
        return list(texts), codes
    if variable.is_continuous:
        numbers = cells.astype(float)
        cuts = np.unique(np.nanquantile(numbers, [0.25, 0.5, 0.75], method="lower"))
        narrowest = np.diff(cuts).min(initial=spread_of(numbers))
        bounds = [written(variable, cut, narrowest) for cut in cuts]
        middle = [f"over {low}, up to {high}" for low, high in pairwise(bounds)]
        names = [f"up to {bounds[0]}", *middle, f"over {bounds[-1]}"]
        return names, np.where(codes < 0, -1, cuts.searchsorted(numbers))
    commonest = np.argsort(-counts, kind="stable")
    places = commonest.argsort().clip(max=MOST_VALUES - 1)
    names = [*(texts[code] for code in commonest[: MOST_VALUES - 1]), OTHERS]
    return names, np.where(codes < 0, -1, places[codes])
