"""How a text acts, as its weightiest words with their figures and as a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ..core.data.system import DecisionSystem
from ..core.words.effects import word_effects
from ..core.words.fitting import TextFit
from ..core.words.vocabulary import WHOLE
from ..stored import stored
from .effects import Effect, effect_range, written_rates
from .legend import Legend

_QUOTED = 3


def theme(number: int, words: Sequence[str]) -> str:
    """Name a text's theme by the words that raise it most."""
    quoted = dict.fromkeys(f"'{word.removeprefix(WHOLE)}'" for word in words)
    return f"theme {number + 1} ({', '.join(quoted)})"


def mention(word: str, is_there: bool = True) -> str:
    if word.startswith(WHOLE):
        return f"{'is' if is_there else 'is not'} '{word.removeprefix(WHOLE)}'"
    return f"{'mentions' if is_there else 'does not mention'} '{word}'"


@stored("text effect")
@dataclass(frozen=True)
class TextEffect(Effect):
    """It has a range for each of the weightiest words."""

    mentioned: tuple[str, ...] = field(repr=False)

    @property
    def words(self) -> dict[str, float]:
        return {word: part.points for word, part in zip(self.mentioned, self.ranges, strict=True)}

    @property
    def scale(self) -> str:
        return f"Points are what a word adds beside the other words, {self._band}."


def text_effect(name: str, fit: TextFit, system: DecisionSystem, legend: Legend) -> TextEffect:
    found = word_effects(fit, system)
    by_class = found.label is not None
    figures = zip(found.words, found.rows, found.rates, found.points, found.errors, strict=True)
    ranges = tuple(
        effect_range((mention(word),), *own, by_class=by_class) for word, *own in figures
    )
    outcome = legend.outcome(system.classes, found.label)
    rates = written_rates(ranges, by_class)
    quoted = ", ".join(f"{rates[part]} where it {part.label}" for part in ranges[:_QUOTED])
    sentence = f"'{outcome}' varies with the words of '{name}': {quoted}."
    words = tuple(word.removeprefix(WHOLE) for word in found.words)
    return TextEffect(
        (name,), "varies", sentence, outcome, by_class, ranges, {name: ()}, False, words
    )


def length_effect(effect: Effect) -> Effect:
    """Word the effect of a text whose words do not predict."""
    return replace(effect, sentence=f"Only its length in characters matters. {effect.sentence}")
