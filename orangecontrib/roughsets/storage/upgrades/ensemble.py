"""Earlier ensembles, and the trees and encodings that other models share with them."""

from typing import Any

import numpy as np
from scipy.special import logit

from ...core.data.encoding import Encoding
from ...core.models.ensemble.boosting import AT_LEAST, trees_in
from ...core.models.ensemble.forest import Forest
from ...core.models.ensemble.inputs import Inputs
from ...core.models.ensemble.kernels import KernelRidge
from ...core.models.ensemble.lineup import KERNELS, TREES
from ...core.models.ensemble.model import Ensemble
from ...core.models.ensemble.stacking import Stacking
from ...core.models.trees import Trees
from ...stored import Fields, fields_of, upgrade
from .xgboost_formats import read_booster


@upgrade("encoding", 1)
def _without_rates(saved: Fields) -> Fields:
    nothing = np.arange(0)
    sources = np.arange(len(saved["levels"]))
    return saved | {"sources": sources, "rates": {}, "indicated": nothing, "codes": nothing}


@upgrade("encoding", 2)
def _without_special_codes(saved: Fields) -> Fields:
    flagged = saved.pop("gappy")
    return saved | {"flagged": flagged, "flags": np.full(len(flagged), np.nan)}


@upgrade("tree", 1)
def _with_siblings_together(saved: Fields) -> Fields:
    """A left child was the next node, and the leaves' values were a sparse array of SciPy's."""
    tested, links = saved["tested"], saved["links"]
    left = np.where(tested < 0, -1, np.arange(len(tested)) + 1)
    values = saved["said"].toarray()
    return fields_of(Trees.of_nodes(left, links, tested, saved["cuts"], links, values))


@upgrade("forest", 1)
@upgrade("blend", 1)
def _with_trees_joined(saved: Fields) -> Fields:
    return saved | {"trees": Trees.joined(saved["trees"])}


@upgrade("boosted trees", 1)
def _without_xgboost(saved: Fields) -> Fields:
    objective, base_score, model = read_booster(saved["booster"])
    base_score = base_score.astype(float)
    intercept = logit(base_score) if objective == AT_LEAST else base_score
    return {
        "trees": trees_in(model, saved["terms"]),
        "intercept": intercept,
        "objective": objective,
    }


@upgrade("learned ensemble model", 1)
def _with_members_apart(saved: Fields) -> Fields:
    old = saved.pop("_committee")
    encoding = _one_encoding(old.rating, old.pool, old.terms)
    terms = np.arange(len(encoding.term_owners))
    kernels = [
        KernelRidge(near.power, terms, near.scales, near.witnesses, sharpness, votes, old.guess)
        for near in old.nears
        for sharpness, votes in zip(near.sharpness, near.votes, strict=True)
    ]
    forests = [Forest(Trees.joined(trees)) for trees in old.forests]
    members: tuple[Any, ...] = (*forests, *kernels)
    kinds = (TREES,) * len(old.forests) + (KERNELS,) * len(kernels)
    stacking = Stacking(old.guess, old.weights)
    ensemble = Ensemble(Inputs({}, encoding), members, kinds, stacking, old.reducts, *old.origin)
    return saved | {"_ensemble": ensemble, "held_out": None, "summary": ""}


def _one_encoding(rating: Any, pool: np.ndarray, terms: Any) -> Encoding:
    """Join the target encoding, the choice of columns, and the encoding of the numeric ones."""
    columns: list[tuple[int, Any]] = [(attribute, None) for attribute in rating.plain]
    columns += [(i, rates) for i, table in rating.tables.items() for rates in table.T]
    columns = [columns[i] for i in pool]

    def widened(by_number: np.ndarray) -> np.ndarray:
        by_column = np.ones((len(pool), *by_number.shape[1:]), by_number.dtype)
        by_column[terms.numeric] = by_number
        return by_column

    numbers = terms.encoding
    return Encoding(
        sources=np.array([attribute for attribute, _ in columns]),
        rates={i: rates for i, (_, rates) in enumerate(columns) if rates is not None},
        levels=widened(numbers.levels),
        knots=widened(numbers.knots),
        mean=widened(numbers.mean),
        deviation=widened(numbers.deviation),
        flagged=terms.numeric[numbers.flagged],
        flags=numbers.flags,
        indicated=terms.categorical,
        codes=terms.codes,
    )
