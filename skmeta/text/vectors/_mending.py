"""Respell a cleaned chunk for one table: its capitals, and its typos."""

import re
from collections.abc import Iterable, Sequence

from skmeta._utils.locks import cached_property
from skmeta.embedding import WordVectors
from skmeta.text._languages import has_many_scripts
from skmeta.text.reading import Speller
from skmeta.text.tokenize import lexicon_of

_WORD = re.compile(r"(?<![\w'])([^\W\d_\u0e00-\U0010ffff]{3,24}+)(?!\w|'t)")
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


def _is_doubtful(word: str) -> bool:
    """A short word has many neighbours, and one with a capital may be a name."""
    return len(word) < (_MIN_LENGTH if word.islower() else _MIN_NAME_LENGTH - word.isupper())


class Mender:
    """Mends unlisted words to ``training_words``, which stay, or to the table's first ones."""

    def __init__(self, table: WordVectors, n_spelt: int, training_words: Sequence[str]) -> None:
        self._table, self._has_pieces, self._n_spelt = table, table.has_pieces, n_spelt
        self._training_words = dict.fromkeys(training_words)
        self._mends_any = bool(n_spelt or training_words)

    @cached_property
    def _first_words(self) -> list[str]:
        return self._table.words[: 3 * self._n_spelt]

    @cached_property
    def _known(self) -> set[str]:
        # Only to spare most words a slower lookup.
        return {*self._training_words, *self._first_words}

    @cached_property
    def _speller(self) -> Speller:
        common = map(str.lower, filter(str.isalpha, self._first_words[: self._n_spelt]))
        return Speller([*self._training_words, *common])

    def _is_listed(self, word: str) -> bool:
        words = self._table.words
        if not self._has_pieces:
            return lexicon_of(words).row(word, "fallback") >= 0
        if len(self._first_words) == len(words) and self._known.isdisjoint((word, word.lower())):
            return False
        return word in words or word.lower() in words

    def _may_mend(self, word: str) -> bool:
        if len(word) < _MIN_DOUBTFUL_LENGTH and not self._n_spelt:
            return False
        return bool(self._training_words) or not _is_doubtful(word)

    def _meant(self, word: str, found: list[str]) -> str:
        trained = list(filter(self._training_words.__contains__, found))
        if (not trained and _is_doubtful(word)) or any(map(self._is_listed, _stems(word))):
            return word
        meant = (trained or found)[0]
        return meant.upper() if word.isupper() else meant.title() if word.istitle() else meant

    def _mend_words(self, words: list[str]) -> dict[str, str]:
        known = self._known
        if not (words := [w for w in words if w.lower() not in known and self._may_mend(w)]):
            return {}
        found = self._speller.candidates(set(map(str.lower, words)))
        return {w: self._meant(w, found[w.lower()]) for w in words if w.lower() in found}

    def mends(self, chunks: Iterable[str]) -> dict[str, str]:
        """Return each word of some chunks that is rewritten, with the word that it becomes."""
        found = self._mend_words(_WORD.findall(" ".join(chunks)))
        return {word: meant for word, meant in found.items() if meant != word}

    def _mend_chunks(self, chunks: list[str]) -> list[str]:
        known, chunks = self._known, chunks.copy()
        places = [at for at, c in enumerate(chunks) if c.strip(_OUTER_MARKS).lower() not in known]
        # Cleaning leaves no control character, so one can stand between the chunks.
        parts = _WORD.split("\0".join(map(chunks.__getitem__, places)))
        if mended := self._mend_words(words := parts[1::2]):
            parts[1::2] = map(mended.get, words, words)
            for at, chunk in zip(places, "".join(parts).split("\0"), strict=True):
                chunks[at] = chunk
        return chunks

    def respell(self, chunks: list[str]) -> list[str]:
        """Return cleaned chunks as the table should get them."""
        chunks = self._mend_chunks(chunks) if self._mends_any else chunks
        # A cased tokenizer would spell out a word in capitals. Word tables look for both forms.
        return [c.lower() if c.isupper() else c for c in chunks] if self._has_pieces else chunks
