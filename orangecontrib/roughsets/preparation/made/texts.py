"""Columns from a text: its length, whether it mentions a word, and the sum of its words' points.

Orange keeps text among the metas. A text is a condition while its `TextLength` is an attribute.
"""

from dataclasses import dataclass, field

import numpy as np
from Orange.data import Domain, Table, Variable

from ...core.words.vocabulary import WordPoints, mentions
from ...stored import stored
from ..recode import texts_of
from .base import Made, namesake


def texts_in(data: Table, name: str) -> tuple[list[str], np.ndarray]:
    """Return a column's distinct texts, and each row's index into them; -1 if missing."""
    source = namesake(data.domain, name)
    assert source is not None
    return texts_of(source, data.get_column(source))


@dataclass(frozen=True)
class FromText(Made):
    text: str  #: the column's name. Its variable may list every text of the training rows

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.text,)

    def computed(self, data: Table) -> np.ndarray:
        texts, rows = texts_in(data, self.text)
        return np.append(self.of(texts), np.nan)[rows]

    def of(self, texts: list[str]) -> np.ndarray:
        raise NotImplementedError


@stored("text length")
@dataclass(frozen=True)
class TextLength(FromText):
    #: Whether the table has the columns of the text's words already, as a training table does.
    is_fitted: bool = field(default=False, compare=False)

    def of(self, texts: list[str]) -> np.ndarray:
        return np.array([len(text) for text in texts], float)


@stored("mentions")
@dataclass(frozen=True)
class Mentions(FromText):
    word: str

    def of(self, texts: list[str]) -> np.ndarray:
        return mentions(texts, self.word)


@stored("word sum")
@dataclass(frozen=True)
class WordSum(FromText):
    points: WordPoints
    output: int = 0

    def of(self, texts: list[str]) -> np.ndarray:
        return self.points.sums(texts)[:, self.output]


def text_conditions(domain: Domain) -> dict[str, Variable]:
    """Return, by the name of each text that is a condition, the attribute of its length."""
    lengths = (v for v in domain.attributes if isinstance(v.compute_value, TextLength))
    unfitted = (v for v in lengths if not v.compute_value.is_fitted)
    return {v.compute_value.text: v for v in unfitted if v.compute_value.text in domain}


def name_of_words(domain: Domain, text: str) -> str:
    """Return what an answer calls a text. One that is a category too needs a second name."""
    return f"{text}: words" if domain[text] in domain.attributes else text


def own_name(domain: Domain, name: str) -> str:
    """Return the text behind the name of a word's column, which only a training table has."""
    texts = (text for text in text_conditions(domain) if name not in domain)
    behind = (text for text in texts if name.startswith((f"{text} mentions '", f"{text} is '")))
    return next((name_of_words(domain, text) for text in behind), name)


def answer_names(domain: Domain) -> dict[str, str]:
    """Return what Prediction's answer calls each attribute. A text's length stands for the text."""
    texts = {own.name: name_of_words(domain, text) for text, own in text_conditions(domain).items()}
    return {v.name: texts.get(v.name, v.name) for v in domain.attributes}


def texts_behind(domain: Domain, kind: type[FromText]) -> dict[str, str]:
    """Return the text of each attribute that is made in this way."""
    made = {variable.name: variable.compute_value for variable in domain.attributes}
    return {name: own.text for name, own in made.items() if isinstance(own, kind)}
