"""Respell a cleaned chunk for one table: its capitals, and its typos."""

import re
from collections.abc import Sequence

from skmeta._utils.locks import cached_property
from skmeta.embedding import WordVectors
from skmeta.text._languages import has_many_scripts
from skmeta.text.reading import Speller
from skmeta.text.tokenize import lexicon_of

_WORD = re.compile(r"(?<![\w'])[^\W\d_\u0e00-\U0010ffff]{3,24}+(?!\w|'t)")
_ENDING = re.compile(r"(?<=...)(?:e?s|ed|ing|ers?|ly|able|ness)$")
_OUTER_MARKS = """.,!?:;"()"""
# In a smaller table, a word is more often unlisted for being rare than for being misspelt.
_MIN_LISTED, _N_SPELT = 20_000, 15_000
# Without a full list of words, an unlisted one must be this long: it may well be an inflection.
_MIN_DOUBTFUL_LENGTH = 6
_MIN_LENGTH, _MIN_NAME_LENGTH = 4, 7


def count_spelt_words(table: WordVectors) -> int:
    """Return to how many of a table's first words a misspelt one may be mended."""
    if len(table) < _MIN_LISTED or table.has_subwords or not table.frequency_ordered:
        return 0
    # A table of many scripts lists too few words of any one language.
    return 0 if has_many_scripts(table) else _N_SPELT


def _stems(word: str) -> list[str]:
    """Return a word, and those of which it may be a regular English form: "soars" is no typo."""
    ending = _ENDING.search(word)
    stem = word[: ending.start()] if ending else ""
    return [word] if not ending else [word, stem] if ending[0] == "s" else [word, stem, stem + "e"]


class Mender:
    """Mends unlisted words to ``training_words``, which stay, or to the table's first ones."""

    def __init__(self, table: WordVectors, n_spelt: int, training_words: Sequence[str]) -> None:
        self._table, self._n_spelt, self._training_words = (
            table,
            n_spelt,
            dict.fromkeys(training_words),
        )
        self._mends_any = bool(n_spelt or training_words)

    @cached_property
    def _common_words(self) -> list[str]:
        return [word.lower() for word in self._table.words[: self._n_spelt] if word.isalpha()]

    @cached_property
    def _known(self) -> set[str]:
        # Only to spare most words a slower lookup.
        return {*self._training_words, *self._table.words[: 3 * self._n_spelt]}

    @cached_property
    def _speller(self) -> Speller:
        return Speller([*self._training_words, *self._common_words])

    def _is_listed(self, word: str) -> bool:
        if self._table.has_pieces:
            return word in self._table.words or word.lower() in self._table.words
        return lexicon_of(self._table.words).row(word, "fallback") >= 0

    def _mended(self, match: re.Match[str]) -> str:
        word = match[0]
        if (lower := word.lower()) in self._known:
            return word
        is_short = len(word) < _MIN_DOUBTFUL_LENGTH
        # A short word has many neighbours, and one with a capital may be a name.
        is_doubtful = len(word) < (
            _MIN_LENGTH if word.islower() else _MIN_NAME_LENGTH - word.isupper()
        )
        if (is_short and not self._n_spelt) or (is_doubtful and not self._training_words):
            return word
        if not (found := self._speller.candidates(lower)):
            return word
        trained = [meant for meant in found if meant in self._training_words]
        if (is_doubtful and not trained) or any(map(self._is_listed, _stems(word))):
            return word
        meant = (trained or found)[0]
        return meant.upper() if word.isupper() else meant.title() if word.istitle() else meant

    def mends(self, chunk: str) -> list[tuple[str, str]]:
        """Return each word of a chunk that is rewritten, with the word that it becomes."""
        found = ((match[0], self._mended(match)) for match in _WORD.finditer(chunk))
        return [(word, meant) for word, meant in found if meant != word]

    def respell(self, chunk: str) -> str:
        """Return the chunk as the table should get it."""
        if self._mends_any and chunk.strip(_OUTER_MARKS).lower() not in self._known:
            chunk = _WORD.sub(self._mended, chunk)
        # A cased tokenizer would spell out a word in capitals. Word tables look for both forms.
        return chunk.lower() if chunk.isupper() and self._table.has_pieces else chunk
