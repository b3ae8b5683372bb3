"""The flags that choose a reducer."""

import argparse
from typing import Any

from ..core.exact.measures.measure import MEASURES
from ..core.exact.relations.granulation import Granulation
from ..core.exact.search.settings import Settings
from ..core.options.settings import Choice, Flag
from ..core.predictive.settings import PredictionSettings
from ..orange.reducers.base import Reducer
from ..orange.reducers.exact import RoughReducer
from ..orange.reducers.predictive import PredictiveReducer
from ..reporting.labels import Label, described
from .terminal import flags_given

_PREDICTION = "prediction"


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the search").add_argument
    add(
        "--measure",
        choices=[_PREDICTION, *MEASURES],
        type=str.lower,
        help="default: prediction, or hybrid with a flag of the exact measures",
    )
    for name, label in _flagged(PredictionSettings, Granulation, Settings).items():
        value: dict[str, Any] = {"type": number}
        if isinstance(label.setting, Choice):
            value = {"choices": list(label.options)}
        elif isinstance(label.setting, Flag):
            value = {"action": "store_true"}
        add(label.flag, dest=name, help=label.hint.replace("%", "%%"), **value)


def number(text: str) -> float:
    return int(text) if text.isdigit() else float(text)


def reducer_of(options: argparse.Namespace) -> Reducer[Any]:
    """Return Prediction, as a new widget has it, unless a flag asks for an exact measure."""
    is_exact = bool(_given(options, Granulation, Settings))
    measure = options.measure or ("hybrid" if is_exact else _PREDICTION)
    if measure == _PREDICTION:
        _refuse(options, "to other measures than", Granulation, Settings)
        return PredictiveReducer(**_given(options, PredictionSettings))
    _refuse(options, "only to", PredictionSettings)
    return RoughReducer(
        measure=MEASURES[measure](),
        granulation=Granulation(**_given(options, Granulation)),
        **_given(options, Settings),
    )


def _flagged(*kinds: type) -> dict[str, Label]:
    return {name: label for kind in kinds for name, label in described(kind).items() if label.flag}


def _given(options: argparse.Namespace, *kinds: type) -> dict[str, Any]:
    return flags_given(options, _flagged(*kinds))


def _refuse(options: argparse.Namespace, how: str, *kinds: type) -> None:
    given = _given(options, *kinds)
    if given:
        flag = _flagged(*kinds)[next(iter(given))].flag
        raise ValueError(
            f"{flag} applies {how} --measure prediction. Leave it out, or change that."
        )
