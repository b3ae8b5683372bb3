"""A table's texts as columns that are fitted to its decision, and so only ever to training rows."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names

from ..core.data.system import DecisionSystem, dense
from ..core.runtime.lazy import lazy
from ..core.runtime.progress import Progress, Watch, part
from ..core.words.choosing import chosen_words, unexplained
from ..core.words.fitting import TextFit, fit_text, fit_together, outputs_of
from ..core.words.themes import leading_words, themes_of
from ..core.words.vocabulary import WHOLE, mentions
from ..preparation.made.texts import Mentions, WordSum, name_of_words, text_conditions, texts_in
from ..preparation.roles import with_roles
from ..preparation.tables import several_of, system_of
from ..preparation.ticks import VALUES
from ..results.prediction import PredictiveReduct
from ..results.words import length_effect, mention, text_effect, theme
from .legend import legend_of

#: The most words with a column each, of all texts together. A card with them fills two pages.
MOST_WORDS = 40

#: A variable, and its cells.
Column = tuple[Variable, np.ndarray]


class Reads(Flag):
    """How a model takes a text, beside its length."""

    SUM = auto()  #: the sum of all its words' points
    REST = auto()  #: such a sum for what the other columns leave, if the model reads them all
    THEMES = auto()  #: a number for each theme
    WORDS = auto()  #: a yes/no column for each of the weightiest words


@dataclass(frozen=True, eq=False)
class FittedTexts:
    data: Table
    system: DecisionSystem
    outputs: np.ndarray
    fits: dict[str, TextFit | None]  #: by each text's name; None if its words do not predict
    barred: Collection[str]

    @classmethod
    def of(
        cls,
        data: Table,
        barred: Collection[str] = (),
        progress: Progress | None = None,
        roles: tuple[str | None, str | None] = (None, None),
    ) -> "FittedTexts":
        """`barred` texts are not fitted. `roles` name another Group and Time than the recipe's."""
        if len(data.domain.class_vars) > 1:
            system, several = several_of(data)
            outputs = several.outputs[system.row_ids]
        else:
            system = system_of(data, numbers=True)
            outputs = outputs_of(system)
        system = with_roles(system, data, *roles)
        lengths = text_conditions(data.domain)
        fits: dict[str, TextFit | None] = dict.fromkeys(lengths)
        names = [
            name
            for name, own in lengths.items()
            if {name, own.name, name_of_words(data.domain, name)}.isdisjoint(barred)
        ]
        for i, name in enumerate(names):
            texts, places = texts_in(data, name)
            watch = Watch(part(progress, i / len(names), (i + 1) / len(names)))
            fits[name] = fit_text(system, outputs, texts, places[system.row_ids], watch, len(names))
        return cls(data, system, outputs, fits, barred)

    def for_prediction(self) -> Table:
        """Return the table with one column for each whole text, in place of its length."""
        domain = self.data.domain
        columns: dict[Variable, Column] = {}
        for name, length in text_conditions(domain).items():
            fit = self.fits[name]
            whole = name_of_words(domain, name)
            cells = self.data.get_column(length)
            if fit is None:
                columns[length] = ContinuousVariable(whole), cells
            elif fit.sums.shape[1] == 1 or not self.system.classes:
                columns[length] = ContinuousVariable(whole), self._by_row(fit.main_sums, name)
            else:  # one number cannot hold several classes, so this is the words' favorite
                values = tuple(map(str, range(fit.sums.shape[1])))
                favored = (fit.sums - fit.sums.mean(axis=0)).argmax(axis=1)
                columns[length] = DiscreteVariable(whole, values), self._by_row(favored, name)
        return _with_columns(self.data, columns, [])

    def explained(self, found: PredictiveReduct) -> PredictiveReduct:
        """Return Prediction's result, with a text's words in place of the ranges of their sum."""
        domain = self.data.domain
        texts = {name_of_words(domain, text): fit for text, fit in self.fits.items()}
        effects, reasons = dict(found.effects), dict(found.reasons)
        for name in texts.keys() & effects.keys():
            fit, before = texts[name], effects[name]
            effect = (
                text_effect(name, fit, self.system, legend_of(domain))
                if fit
                else length_effect(before)
            )
            effects[name] = effect
            reasons[name] = reasons[name].replace(before.sentence, effect.sentence)
        return replace(
            found,
            effects=effects,
            reasons=reasons,
            pairs={
                names: own for names, own in found.pairs.items() if texts.keys().isdisjoint(names)
            },
            radii={name: radius for name, radius in found.radii.items() if name not in texts},
        )

    def for_models(self, reads: Reads, progress: Progress | None = None) -> Table:
        """Return the table with further columns, which a model computes anew for new rows."""
        domain = self.data.domain
        watch = Watch(progress)
        fits = {name: fit for name, fit in self.fits.items() if fit}
        if fits and Reads.REST in reads:
            refitted = fit_together(self.system, self._misses, list(fits.values()), watch)
            fits = dict(zip(fits, refitted, strict=True))
        added: list[Column] = []
        for name, fit in fits.items():
            watch()
            if reads & (Reads.SUM | Reads.REST):
                added += self._sums(name, fit)
            if Reads.THEMES in reads:
                added += self._themes(name, fit)
        if fits and Reads.WORDS in reads:
            added += self._words(fits)
        lengths = {
            length: (
                length.copy(replace(length.compute_value, is_fitted=True)),
                self.data.get_column(length),
            )
            for length in text_conditions(domain).values()
        }
        return _with_columns(self.data, lengths, added)

    @lazy
    def _misses(self) -> np.ndarray:
        """What is left for the words. A text's length and its category would stand in for them."""
        lengths = text_conditions(self.data.domain)
        own = {*lengths, *(length.name for length in lengths.values()), *self.barred}
        others = [i for i, name in enumerate(self.system.names) if name not in own]
        return unexplained(self.system.restrict(others), self.outputs)

    def _sums(self, name: str, fit: TextFit) -> Iterator[Column]:
        for output, title in enumerate(_sum_titles(name, fit.sums.shape[1])):
            sums = fit.sums[:, output]
            yield self._number(title, WordSum(name, fit.words, output), sums)

    def _themes(self, name: str, fit: TextFit) -> Iterator[Column]:
        themes = themes_of(fit.words.names, fit.matrix)
        for number, sums in enumerate((fit.matrix @ themes.points).T):
            title = f"{name}: {theme(number, leading_words(themes, number))}"
            yield self._number(title, WordSum(name, themes, number), sums)

    def _number(self, title: str, how: WordSum, cells: np.ndarray) -> Column:
        title = get_unique_names(self.data.domain, title)
        return ContinuousVariable(title, compute_value=how), self._by_row(cells, how.text)

    def _words(self, fits: dict[str, TextFit]) -> Iterator[Column]:
        for which, word in chosen_words(list(fits.values()), self._misses, MOST_WORDS):
            name, fit = list(fits.items())[which]
            how = Mentions(name, fit.words.names[word])
            title = get_unique_names(self.data.domain, f"{name} {mention(how.word)}")
            cells = self._by_row(fit.matrix[:, [word]].toarray().ravel(), name)
            yield DiscreteVariable(title, VALUES, compute_value=how), cells

    def _by_row(self, cells: np.ndarray, name: str) -> np.ndarray:
        """Return a column of the table. It is missing where the text is, or the decision."""
        column = np.full(len(self.data), np.nan)
        column[self.system.row_ids] = cells
        column[np.isnan(self.data.get_column(text_conditions(self.data.domain)[name]))] = np.nan
        return column


def with_words(
    data: Table, reads: Reads, barred: Collection[str] = (), progress: Progress | None = None
) -> Table:
    """Return a training table in which a model can read the texts."""
    if not text_conditions(data.domain):
        return data
    return FittedTexts.of(data, barred, progress).for_models(reads, part(progress, 1, 1))


def _sum_titles(text: str, n_outputs: int) -> list[str]:
    return [f"{text}: words" + f" {output + 1}" * (n_outputs > 1) for output in range(n_outputs)]


def is_word_column(data: Table, name: str) -> bool:
    """Tell whether a scorecard may make this column from a text: a sum, or a word that it has."""
    decision = data.domain.class_var
    n_classes = len(decision.values) if decision and decision.is_discrete else 0
    for text in text_conditions(data.domain):
        if name in _sum_titles(text, 1) + _sum_titles(text, n_classes if n_classes > 2 else 0):
            return True
        quoted = name.removeprefix(text).partition("'")[2].removesuffix("'")
        for word in (quoted, WHOLE + quoted):
            if name == f"{text} {mention(word)}":
                return any(mentions([own], word)[0] for own in texts_in(data, text)[0])
    return False


def _with_columns(
    data: Table,
    replaced: dict[Variable, Column],
    added: Sequence[Column],
) -> Table:
    domain = data.domain
    attributes = [replaced[v][0] if v in replaced else v for v in domain.attributes]
    attributes += [variable for variable, _ in added]
    values = np.column_stack([dense(data.X), *(cells for _, cells in added)])
    for variable, (_, cells) in replaced.items():
        values[:, domain.index(variable)] = cells
    names = {variable.name for variable in attributes}
    metas = [i for i, variable in enumerate(domain.metas) if variable.name not in names]
    wider = Domain(attributes, domain.class_vars, [domain.metas[i] for i in metas])
    return Table.from_numpy(
        wider, values, data.Y, data.metas[:, metas], data.W, data.attributes, data.ids
    )
