"""The one result of a selection of columns, whichever search made it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..core.exact.search.selection import Round
from .effects import Effect

VERDICTS = ("keep", "replaceable", "drop")


@dataclass(frozen=True)
class Curve:
    """A line to draw, with a band that reaches `errors` to either side."""

    name: str
    kind: str  #: measured on "training" or on "unseen" rows, or a "level" to compare with
    x: Sequence[float]
    y: Sequence[float]
    errors: Sequence[float] = ()


def _plain(effect: Effect) -> dict[str, Any]:
    return {
        "names": effect.names,
        "direction": effect.direction,
        "sentence": effect.sentence,
        "ranges": [part._asdict() for part in effect.ranges],
        "words": effect.words,
    }


def _detail(empty: type) -> Any:
    """Declare a field that a search may leave empty."""
    return field(default_factory=empty, repr=False, hash=False)


@dataclass(frozen=True, kw_only=True)
class SelectionResult:
    """What reports, widgets and the command line know of a selection.

    names: the kept attributes.
    sources: the file's own columns behind them. They differ where columns were made from others.
    summary: the answer, in a sentence or two.
    warnings: sentences on how the result could mislead.
    predicts: whether the kept attributes beat chance on held-out rows; None if that is untested.
    order: every attribute, the kept ones first.
    verdicts, reasons: by name, "keep", "replaceable" or "drop", and why.
    twins: by kept name, the attributes that can stand in for it.
    importances: by kept name, its share of what the prediction relies on.
    radii: by kept name, the difference within which values count as alike, in their own units.
    curve: by the number of leading attributes, a score from 0 to 1 and its standard error.
    effects, pairs: how each kept attribute acts, and what pairs of them add, by their names.
    toss_ups: the kept names that hang on chance.
    losses, serves: with several decisions, what each loses, and by kept name those that it serves.
    rows_used: how many rows the search saw.
    rounds, round_rows: the rounds of the search, and how many rows each one saw.
    """

    names: tuple[str, ...]
    sources: tuple[str, ...] = _detail(tuple)
    summary: str
    warnings: tuple[str, ...]
    predicts: bool | None
    order: tuple[str, ...] = field(repr=False)
    verdicts: Mapping[str, str] = field(repr=False, hash=False)
    reasons: Mapping[str, str] = field(repr=False, hash=False)
    twins: Mapping[str, tuple[str, ...]] = _detail(dict)
    importances: Mapping[str, float] = _detail(dict)
    radii: Mapping[str, float] = _detail(dict)
    curve: Mapping[int, tuple[float, float]] = _detail(dict)
    effects: Mapping[str, Effect] = field(default_factory=dict, repr=False, compare=False)
    pairs: Mapping[tuple[str, ...], Effect] = field(default_factory=dict, repr=False, compare=False)
    toss_ups: tuple[str, ...] = _detail(tuple)
    losses: Mapping[str, float] = _detail(dict)
    serves: Mapping[str, tuple[str, ...]] = _detail(dict)
    rows_used: int = field(repr=False)
    rounds: tuple[Round, ...] = field(repr=False, compare=False)
    round_rows: tuple[int, ...] = _detail(tuple)

    def headline(self) -> str:
        """Return the summary so that figures from training rows cannot pass for held-out ones."""
        return self.summary

    def curves(self) -> list[Curve]:
        """Return the scores by the number of columns."""
        if not self.curve:
            return []
        scores, errors = zip(*self.curve.values(), strict=True)
        name = "Score on held-out rows (0% is guessing, 100% is perfect)"
        return [Curve(name, "unseen", list(self.curve), scores, errors)]

    def basis(self) -> list[str]:
        """Return sentences on what the curves and the figures rest on."""
        sentences = [f"The search used {self.rows_used:,} rows."]
        if self.curve:
            sentences.append(
                "The curve's band is one standard error. The curve helped to choose the size, so "
                "only the check is free of that choice."
            )
        return sentences

    def shares(self) -> dict[str, Mapping[str, float]]:
        """Return figures from 0 to 1 about the kept columns, by title and then by name."""
        return {"Importance": self.importances} if self.importances else {}

    def by_step(self) -> dict[str, Sequence[float]]:
        """Return figures by title. "Step" is the number of leading attributes that they are for."""
        return {
            "Step": list(self.curve),
            "Held-out score": [score for score, _ in self.curve.values()],
            "Standard error": [error for _, error in self.curve.values()],
        }

    def facts(self) -> dict[str, Any]:
        """Return the result as plain values, for JSON."""
        curve = [
            {"size": size, "score": score, "error": error}
            for size, (score, error) in self.curve.items()
        ]
        return {
            "names": self.names,
            "sources": self.sources,
            "summary": self.summary,
            "predicts": self.predicts,
            "order": self.order,
            "verdicts": self.verdicts,
            "reasons": self.reasons,
            "twins": self.twins,
            "importances": self.importances,
            "radii": self.radii,
            "curve": curve,
            "effects": {name: _plain(effect) for name, effect in self.effects.items()},
            "pairs": [_plain(effect) for effect in self.pairs.values()],
            "toss_ups": self.toss_ups,
            "losses": self.losses,
            "serves": self.serves,
            "rows_used": self.rows_used,
        }

    def twin_of(self) -> dict[str, str]:
        """Return, by the name of each twin, the kept column that it can stand in for."""
        return {twin: name for name, twins in self.twins.items() for twin in twins}
