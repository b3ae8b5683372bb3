"""The words of texts, as a sparse matrix of texts x words.

A *word* is a run between separators, in small letters; two such runs; a whole name; or, in a script
without spaces, two characters. The separators are listed, so that SQL can repeat this.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, filterfalse, pairwise

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer

from ...stored import stored

SEPARATORS = '\t\n\r\u00a0!"#&()*+,-./:;<=>?@[]_{|}–—“”„«»…¡¿、。，：；！？（）「」\u3000'
#: Two runs are a pair if at most this many separators lie between them, as in `no, never`.
LONGEST_GAP = 2
#: Before a whole text, which is a word of its own if it is a name that several rows have.
WHOLE = "= "
#: A word needs this many units. One that fewer have predicts nothing, and may be someone's name.
FEWEST_UNITS = 3
#: The most words in a name. Longer texts repeat only where they were pasted.
_NAME_WORDS = 12
#: The commonest words are kept. More changed no score.
_MOST_WORDS = 100_000
#: The texts that are split between two chances to cancel.
_TEXTS_AT_ONCE = 5_000

_TO_SPACES = str.maketrans(dict.fromkeys(SEPARATORS, " "))
#: What has one of these is no word, since no pattern could name them in every database.
_MARKUP = re.compile(r"[][\\^]")
_LONG_GAP = re.compile(f" {{{LONGEST_GAP + 1},}}")
#: Thai, Lao, Myanmar, Khmer, Japanese and Chinese.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


def is_unspaced(word: str) -> bool:
    return bool(_UNSPACED.search(word))


def words_of(text: str) -> list[str]:
    """Return the words of a text. Some may repeat.

    >>> words_of("No refund, yet")
    ['no', 'refund', 'yet', 'no refund', 'refund yet', '= no refund, yet']
    >>> words_of("要退款")
    ['要退', '退款', '= 要退款']
    """
    text = text.lower()
    stretches = [part.split(" ") for part in _LONG_GAP.split(text.translate(_TO_SPACES))]
    stretches = [list(filter(None, runs)) for runs in stretches]
    runs = list(chain.from_iterable(stretches))
    words = runs + [f"{first} {second}" for own in stretches for first, second in pairwise(own)]
    is_name = 1 < len(runs) <= _NAME_WORDS
    if not text.isascii() and is_unspaced(text):
        characters = ("".join(pair) for run in runs for pair in pairwise(run))
        words = [*filterfalse(is_unspaced, words), *filter(is_unspaced, characters)]
        is_name = len(text) <= _NAME_WORDS
    if is_name and text.isprintable():
        words.append(WHOLE + text)
    return list(filterfalse(_MARKUP.search, words)) if _MARKUP.search(text) else words


def mentions(texts: Sequence[str], word: str) -> np.ndarray:
    part = word.removeprefix(WHOLE).partition(" ")[0]  # spares splitting most texts
    return np.array([part in text.lower() and word in words_of(text) for text in texts], float)


def common_words(
    texts: Sequence[str], n_units: np.ndarray, pause: Callable[[], object]
) -> tuple[tuple[str, ...], csr_array]:
    """Return the words that enough units have, and texts x words. `n_units` are those of a text."""

    def each_text() -> Iterator[set[str]]:
        for i, text in enumerate(texts):
            if i % _TEXTS_AT_ONCE == 0:
                pause()
            yield set(words_of(text))

    # Hashes are counted in place of words, most of which occur once and would fill the memory.
    hashes = [np.fromiter(map(hash, words), np.int64, len(words)) for words in each_text()]
    weights = np.repeat(n_units, [len(own) for own in hashes])
    distinct, places = np.unique(np.concatenate([[0], *hashes])[1:], return_inverse=True)
    counts = np.bincount(places, weights, len(distinct))
    too_few = np.sort(counts)[-_MOST_WORDS - 1] if len(counts) > _MOST_WORDS else 0
    common = set(distinct[(counts >= FEWEST_UNITS) & (counts > too_few)].tolist())
    del hashes, places, weights
    if not common:
        return (), csr_array((len(texts), 0), dtype=np.float32)
    counter = CountVectorizer(
        analyzer=lambda words: [word for word in words if hash(word) in common], dtype=np.float32
    )
    matrix = csr_array(counter.fit_transform(each_text())).sorted_indices()
    return tuple(counter.get_feature_names_out()), matrix


@stored("word points")
@dataclass(frozen=True, eq=False)
class WordPoints:
    names: tuple[str, ...]
    points: np.ndarray  #: words x outputs

    def sums(self, texts: Sequence[str]) -> np.ndarray:
        """Return texts x outputs."""
        return _sums(self, tuple(texts))


@lru_cache(maxsize=1)  # each output is a column that asks in turn, and splitting texts is slow
def _sums(words: WordPoints, texts: tuple[str, ...]) -> np.ndarray:
    counter = CountVectorizer(analyzer=words_of, vocabulary=words.names, binary=True)
    return np.asarray(counter.transform(texts).astype(np.float32) @ words.points)
