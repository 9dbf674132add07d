"""Respell a cleaned chunk for one table: its capitals, and its typos."""

import re
from collections.abc import Sequence

import numpy as np

from skmeta._utils.locks import cached_property
from skmeta.embedding import WordVectors
from skmeta.text.reading import Speller
from skmeta.text.tokenize import lexicon_of

_WORD = re.compile(r"(?<![\w'])[^\W\d_]{4,24}+(?!\w|'t)")
# In a smaller table, a word is more often unlisted for being rare than for being misspelt.
_MIN_LISTED, _N_SPELT = 20_000, 15_000
# Where an unlisted word may well be a name or an inflection, it must be this long to be mended.
_MIN_DOUBTFUL_LENGTH = 6


def count_spelt_words(table: WordVectors) -> int:
    """Return to how many of a table's first words a misspelt one may be mended."""
    if len(table) < _MIN_LISTED or table.has_subwords or not table.frequency_ordered:
        return 0
    # A table of many scripts lists too few words of any one language.
    return 0 if np.mean(table.words.buffer[-(2**17) :] > 127) >= 0.25 else _N_SPELT


class Mender:
    """Mends unlisted words to ``training_words``, which stay, or to the table's first ones."""

    def __init__(self, table: WordVectors, n_spelt: int, training_words: Sequence[str]) -> None:
        self._table, self.n_spelt, self._training_words = table, n_spelt, training_words

    @cached_property
    def _common_words(self) -> list[str]:
        return [word.lower() for word in self._table.words[: self.n_spelt] if word.isalpha()]

    @cached_property
    def _known(self) -> set[str]:
        # Only to spare most words a slower lookup.
        return {*self._training_words, *self._table.words[: 3 * self.n_spelt]}

    @cached_property
    def _speller(self) -> Speller:
        return Speller([*self._training_words, *self._common_words])

    def _is_listed(self, word: str) -> bool:
        if self._table.has_pieces:
            return word in self._table.words or word.lower() in self._table.words
        return lexicon_of(self._table.words).row(word, "fallback") >= 0

    def candidates(self, word: str) -> list[str]:
        """Return the words that a misspelt one may stand for, the likeliest first."""
        if (lower := word.lower()) in self._known:
            return []
        if len(word) < _MIN_DOUBTFUL_LENGTH and (word.istitle() or not self.n_spelt):
            return []
        found = self._speller.candidates(lower)
        return [] if not found or self._is_listed(word) else found

    def _mended(self, match: re.Match[str]) -> str:
        found = self.candidates(match[0])
        return found[0] if found else match[0]

    def mends(self, chunk: str) -> dict[str, str]:
        """Return each word of a chunk that is rewritten, with the word that it becomes."""
        found = {match[0]: self._mended(match) for match in _WORD.finditer(chunk)}
        return {word: meant for word, meant in found.items() if meant != word}

    def __call__(self, chunk: str) -> str:
        """Return the chunk as the table should get it."""
        # A cased tokenizer would spell out a word in capitals. Word tables look for both forms.
        if chunk.isupper() and self._table.has_pieces:
            chunk = chunk.lower()
        if (
            not (self.n_spelt or self._training_words)
            or chunk.rstrip(".,!?").lower() in self._known
        ):
            return chunk
        return _WORD.sub(self._mended, chunk)
