"""The kinds of reducer that the command can run. Each turns its own result into an `Answer`."""

import argparse
from dataclasses import dataclass
from typing import Any, Protocol

from Orange.data import Table

from ..core.exact.measures.measure import MEASURES
from ..core.exact.relations.granulation import Granulation
from ..core.exact.search.settings import Settings
from ..core.options.settings import Choice, Setting, declared
from ..core.predictive.search import PredictionSettings
from ..core.results.reduct import summary
from ..core.results.wording import percent
from ..core.runtime.progress import Progress
from ..orange.reducers.base import find_quietly
from ..orange.reducers.exact import RoughReducer
from ..orange.reducers.predictive import PredictiveReducer

#: So many of the columns that are not kept get a line.
_LISTED = 50
_FACTS = "predicts", "order", "verdicts", "reasons", "twins", "importances", "radii", "rows_used"


@dataclass(frozen=True)
class Answer:
    names: tuple[str, ...]  #: the columns to keep
    summary: str
    lines: list[str]  #: printed below the summary
    facts: dict[str, Any]  #: the same for --json
    found: Any


class Method(Protocol):
    """Made before the file is read, so that a bad setting is refused at once."""

    reducer: Any

    def __init__(self, options: argparse.Namespace) -> None: ...

    @staticmethod
    def add_flags(parser: argparse.ArgumentParser) -> None: ...

    @staticmethod
    def serves(options: argparse.Namespace) -> bool: ...

    def answer(self, data: Table, progress: Progress | None) -> Answer: ...


def _flagged(*kinds: type) -> dict[str, Setting]:
    return {name: s for kind in kinds for name, s in declared(kind).items() if s.flag}


def number(text: str) -> float:
    return int(text) if text.isdigit() else float(text)


def add_settings(parser: argparse.ArgumentParser, *kinds: type) -> None:
    """Add the flags that the settings of these dataclasses declare."""
    for name, setting in _flagged(*kinds).items():
        value: Any = {"action": "store_true"} if setting.default is False else {"type": number}
        if isinstance(setting, Choice):
            value = {"choices": setting.options}
        hint = setting.hint.replace("%", "%%")
        parser.add_argument(setting.flag, dest=name, default=setting.default, help=hint, **value)


def given(options: argparse.Namespace, kind: type) -> dict[str, Any]:
    return {name: getattr(options, name) for name in _flagged(kind)}


def _refuse(options: argparse.Namespace, how: str, *kinds: type) -> None:
    for name, setting in _flagged(*kinds).items():
        if getattr(options, name) != setting.default:
            raise ValueError(
                f"{setting.flag} applies {how} --measure prediction. Leave it out, or change that."
            )


class Predictive:
    """The columns that predict, and a verdict on each of the others."""

    def __init__(self, options: argparse.Namespace) -> None:
        _refuse(options, "to other measures than", Granulation, Settings)
        self.reducer = PredictiveReducer(**given(options, PredictionSettings))

    @staticmethod
    def add_flags(parser: argparse.ArgumentParser) -> None:
        add_settings(parser, PredictionSettings)

    @staticmethod
    def serves(options: argparse.Namespace) -> bool:
        return bool(options.measure == "prediction")

    def answer(self, data: Table, progress: Progress | None) -> Answer:
        found = find_quietly(self.reducer, data, progress)
        listed = found.order[: len(found.names) + _LISTED]
        lines = [f"{found.verdicts[n]:12}{n}: {found.reasons[n]}" for n in listed]
        if more := len(found.order) - len(listed):
            lines.append(f"and {more:,} more, which --json lists")
        facts = {name: getattr(found, name) for name in _FACTS}
        facts["curve"] = [{"size": n, **point._asdict()} for n, point in found.curve.items()]
        return Answer(found.names, found.summary, lines, facts, found)


class Exact:
    """A reduct under one of the exact measures."""

    def __init__(self, options: argparse.Namespace) -> None:
        _refuse(options, "only to", PredictionSettings)
        self.reducer = RoughReducer(
            measure=MEASURES[options.measure](),
            granulation=Granulation(**given(options, Granulation)),
            **given(options, Settings),
        )

    @staticmethod
    def add_flags(parser: argparse.ArgumentParser) -> None:
        parser.add_argument(
            "--measure",
            choices=["prediction", *MEASURES],
            type=str.lower,
            default="hybrid",
            help="default: hybrid",
        )
        add_settings(parser, Granulation, Settings)

    @staticmethod
    def serves(options: argparse.Namespace) -> bool:
        return options.measure in MEASURES

    def answer(self, data: Table, progress: Progress | None) -> Answer:
        reduct = find_quietly(self.reducer, data, progress)
        shares = reduct.details.profile.positive
        certain = ", ".join(f"{percent(share)} of '{name}'" for name, share in shares.items())
        steps = [f"{step.value:z7.3f}  {step.name}" for step in reduct.steps]
        return Answer(
            reduct.names,
            summary(reduct, len(data.domain.attributes)),
            [*steps, f"Told apart with certainty: {certain}"],
            {
                "value": reduct.value,
                "full_value": reduct.full_value,
                "stop_reason": reduct.stop_reason,
                "steps": [step._asdict() for step in reduct.steps],
                "certain": dict(shares),
            },
            reduct,
        )


#: The first that serves the options runs.
METHODS: list[type[Method]] = [Exact, Predictive]
