"""The choices that a score on a word benchmark depends on."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from skmeta._utils.locks import cached_property
from skmeta._utils.strings import EMPTY, lower_case
from skmeta._utils.threads import row_blocks
from skmeta._utils.validation import check_integer, check_option
from skmeta.datasets import WORD_BENCHMARKS
from skmeta.embedding import Spellings, Vocabulary, WordVectors


@dataclass(frozen=True, kw_only=True)
class WordProtocol:
    """How words are looked up in an evaluation. Compare scores only under one protocol.

    The defaults are the preset ``"standard"``. The preset ``"paper"`` is
    ``WordProtocol(lowercase_embedding=False, trim="vocabulary")``. A word that is not listed is
    looked for in other spellings, as by a pooler, except an ASCII word of a built-in benchmark.

    Read more in :doc:`/evaluation`.

    Parameters
    ----------
    handle_unknown : {"mean", "skip"}, default="mean"
        Give a word without a vector the mean vector, or leave out the items that have one.
    lowercase_data : bool, default=True
        Lower-case the benchmarks' words.
    clean_data : bool, default=False
        Remove from the benchmarks' words all but English letters, digits and underscores.
    lowercase_embedding : bool, default=True
        Lower-case the embedding's words. Of several spellings, the first is kept.
    trim : {"answers", "vocabulary"} or None, default="answers"
        What is limited to frequent words: the possible answers to an analogy, the whole
        vocabulary, or nothing.
    trim_by : {"web", "rank"}, default="web"
        Which words are frequent: exact matches in the list of English web words, or the
        embedding's own first words. Use ``"rank"`` for other languages.
    max_words : int, default=200_000
        How many words count as frequent.
    analogy : {"3cosadd", "3cosmul"}, default="3cosadd"
        How an analogy's answer is chosen (Levy and Goldberg 2014). It is never one of the
        question's words.

    Examples
    --------
    >>> from skmeta.evaluation import WordProtocol
    >>> WordProtocol(lowercase_embedding=False, trim="vocabulary").name
    'paper'
    >>> WordProtocol(handle_unknown="skip").name
    'custom'
    """

    handle_unknown: str = "mean"
    lowercase_data: bool = True
    clean_data: bool = False
    lowercase_embedding: bool = True
    trim: str | None = "answers"
    trim_by: str = "web"
    max_words: int = 200_000
    analogy: str = "3cosadd"

    def __post_init__(self) -> None:
        check_option("handle_unknown", self.handle_unknown, ("mean", "skip"))
        for flag in ("lowercase_data", "clean_data", "lowercase_embedding"):
            check_option(flag, getattr(self, flag), (True, False))
        check_option("trim", self.trim, ("answers", "vocabulary", None))
        check_option("trim_by", self.trim_by, ("web", "rank"))
        check_integer("max_words", self.max_words)
        check_option("analogy", self.analogy, ("3cosadd", "3cosmul"))

    @property
    def name(self) -> str:
        """The name of the preset that this protocol equals, or ``"custom"``."""
        return next((name for name, preset in PRESETS.items() if preset == self), "custom")


PRESETS = {
    "standard": WordProtocol(),
    "paper": WordProtocol(lowercase_embedding=False, trim="vocabulary"),
}


def resolve_protocol(protocol: Any) -> WordProtocol:
    """Return the protocol that a preset's name stands for."""
    if isinstance(protocol, WordProtocol):
        return protocol
    check_option("protocol", protocol, PRESETS)
    return PRESETS[protocol]


class ProtocolTable:
    """An embedding as a protocol sees it: perhaps lower-cased, perhaps trimmed, never copied."""

    def __init__(
        self, vectors: WordVectors, protocol: WordProtocol, web_words: Vocabulary | None = None
    ) -> None:
        self.source = vectors
        self.protocol = protocol
        self._web_words = web_words
        self.words = vectors.words
        self._source_rows = np.arange(len(vectors))
        if protocol.lowercase_embedding:
            first_rows: dict[str, int] = {}
            for row, word in enumerate(vectors.words):
                first_rows.setdefault(lower_case(word), row)
            self.words = Vocabulary.from_words(list(first_rows))
            self._source_rows = np.fromiter(first_rows.values(), np.int64, len(first_rows))
        if protocol.trim == "vocabulary":
            kept = self._frequent_rows()
            self.words, self._source_rows = self.words.subset(kept), self._source_rows[kept]
        self._spellings = Spellings(self.words)

    def _frequent_rows(self) -> np.ndarray:
        if self._web_words is None:
            return np.arange(min(len(self.words), self.protocol.max_words))
        return np.flatnonzero(self._web_words.find(self.words) >= 0)

    @cached_property
    def answer_rows(self) -> np.ndarray:
        """The rows among which an analogy's answer is searched, in ascending order."""
        if self.protocol.trim == "answers":
            return self._frequent_rows()
        return np.arange(len(self.words))

    @cached_property
    def _mean_vector(self) -> np.ndarray:
        # A meta-embedding keeps the rows that are taken, so the analogies reuse this work.
        total = np.zeros(self.source.width)
        for block in row_blocks(len(self.words), 50_000):
            total += self.take(block).sum(axis=0, dtype=np.float64)
        return total / max(len(self.words), 1)

    def take(self, rows: np.ndarray | slice) -> np.ndarray:
        """Return the vectors in the given rows."""
        return self.source.take(self._source_rows[rows])

    def prepare(self, words: np.ndarray, name: str) -> tuple[list[str], np.ndarray]:
        """Return a benchmark's distinct words, spelled as listed, and where each one went."""
        given = asked = list(dict.fromkeys(words.flat))
        lowers = self.protocol.lowercase_data
        if self.protocol.clean_data:
            asked = [re.sub(r"\W", "", word, flags=re.ASCII) for word in given]
        rows = self._spellings.find(asked, "lower" if lowers else "keep").tolist()
        positions: dict[str, int] = {}
        codes = {}
        for word, spelling, row in zip(given, asked, rows, strict=True):
            prepared = lower_case(spelling) if lowers else spelling
            # Published scores let "new york" miss new_york, and ours must compare with them.
            if row != EMPTY and not (name in WORD_BENCHMARKS and word.isascii()):
                prepared = self.words[row]
            codes[word] = positions.setdefault(prepared, len(positions))
        inverse = np.fromiter(map(codes.__getitem__, words.flat), np.int64, words.size)
        return list(positions), inverse.reshape(words.shape)

    def lookup(self, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return a vector for each prepared word, and whether it is the word's own."""
        rows = self.words.find(words)
        known = rows >= 0
        vectors = np.zeros((len(words), self.source.width), np.float32)
        vectors[known] = self.take(rows[known])
        if known.all():
            return vectors, known
        if self.source.can_compose and self.protocol.trim != "vocabulary":
            unlisted = [words[at] for at in np.flatnonzero(~known)]
            vectors[~known] = self.source.compose(unlisted)
            return vectors, known | vectors.any(axis=1)
        if self.protocol.handle_unknown == "mean":
            vectors[~known] = self._mean_vector
        return vectors, known

    def scored(self, covered: np.ndarray) -> np.ndarray:
        """Return which items count towards the score."""
        return covered if self.protocol.handle_unknown == "skip" else np.ones_like(covered)
