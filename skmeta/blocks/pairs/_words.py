"""The words of pairs of texts, with what cleaning dropped from them, and what kind each is."""

import re
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from skmeta._utils.arrays import Ragged, sorted_distinct
from skmeta.text.reading import (
    Layout,
    Memo,
    MemoKeeper,
    Reader,
    Reading,
    dropped_parts,
    is_negation,
    split_words,
    word_spans,
)

#: The traits of a word, as bits. One that cleaning dropped is a number or a code, with no vector.
WORD, NUMBER, CODE, CAPITALISED, NEGATION, DROPPED = (1 << bit for bit in range(6))

# No word starts with this and goes on, as a mark is a word by itself.
_DROPPED_SIGN = "#"
_MARKUP = ("tag", "mark")
# XJ-900 is XJ900, and 10,000 is 10000, but 12.345 is not 123.45.
_SEPARATOR = re.compile(r"(?!(?<=\d)[./:]\d)[\W_]")
_has_digit, _has_letter = re.compile(r"\d").search, re.compile(r"[^\W\d_]").search


def _dropped_words(chunk: str) -> Iterator[str]:
    """Yield a word for each dropped part of a chunk, or "" for one that is only markup."""
    for part, kind in dropped_parts(chunk):
        bare = "" if kind in _MARKUP else _SEPARATOR.sub("", part)
        yield bare and _DROPPED_SIGN + bare


def _words_of(chunk: str) -> str:
    """Return a chunk's words as they are written, with spaces between."""
    if chunk.isascii() and chunk.isalnum():
        return chunk
    kept = [chunk[start:stop] for start, stop in word_spans(chunk)]
    return " ".join([*kept, *_dropped_words(chunk)])


def is_matched(layout: Layout) -> np.ndarray:
    """Tell which parts of a text are its words here: all but markup."""
    flags = [
        [True] * len(spans) + list(map(bool, _dropped_words(chunk)))
        for chunk, spans in zip(layout.chunks, layout.word_spans, strict=True)
    ]
    return np.fromiter(chain.from_iterable(map(flags.__getitem__, layout.places.tolist())), bool)


def _is_dropped(word: str) -> bool:
    return word[0] == _DROPPED_SIGN and word[1:2].isalnum()


def spell(word: str) -> str:
    """Return the spelling in which two words are the same."""
    return word[1:].lower() if _is_dropped(word) else "".join(split_words(word))


def _traits(word: str, spelling: str) -> int:
    traits = DROPPED if _is_dropped(word) else 0
    if traits or _has_digit(spelling):
        return traits | WORD | (CODE if _has_letter(spelling) else NUMBER)
    is_word, negates = spelling[0].isalnum(), is_negation(spelling) or spelling == "nobody"
    return WORD * is_word | CAPITALISED * word[0].isupper() | NEGATION * negates


def _cut_facts(words: list[str]) -> Ragged:
    """Return for each word a hash of its spelling, its traits, and then its letters."""
    facts = [
        (hash(spelling), traits, *map(ord, spelling if traits & WORD else ""))
        for word, spelling in zip(words, map(spell, words), strict=True)
        for traits in [_traits(word, spelling)]
    ]
    values = np.fromiter(chain.from_iterable(facts), np.int64)
    return Ragged.with_lengths(values, np.fromiter(map(len, facts), np.int64))


@dataclass(frozen=True)
class _WordNumbers:
    """The cutter from chunks to the numbers that their words have in a memo of words."""

    memo: Memo

    def __call__(self, chunks: list[str]) -> Ragged:
        return self.memo.split(list(map(_words_of, chunks)), " ")


class WordReader:
    """Reads texts as words. These are the chunks of a second memo, so cutters serve them too."""

    def __init__(self, clean: bool) -> None:
        self._clean, self._keeper = clean, MemoKeeper()
        self._current = weakref.ref(self._keeper.memo()), Reader(clean)

    def read(self, texts: list[str]) -> "Words":
        """Return the words of texts."""
        (last_memo, reader), memo = self._current, self._keeper.memo()
        if memo is not last_memo():
            # The cache has let the words go, so the chunks' numbers for them must go too.
            reader = Reader(self._clean)
            self._current = weakref.ref(memo), reader
        return Words(reader.read(texts).by_text(_WordNumbers(memo)), memo)


class Words:
    """The words of texts: text ``t`` has ``at[bounds[t]:bounds[t + 1]]`` of ``distinct``."""

    def __init__(self, by_text: Ragged, memo: Memo) -> None:
        numbers, self.at = np.unique(by_text.values, return_inverse=True)
        self.bounds = by_text.bounds
        words = list(map(memo.chunks.__getitem__, numbers.tolist()))
        #: The distinct words, each as a text of one chunk.
        self.distinct = Reading(words, False, memo, Ragged(numbers, np.arange(len(numbers) + 1)))
        facts = self.distinct.by_text(_cut_facts)
        starts, is_letter = facts.bounds[:-1], np.ones(len(facts.values), bool)
        is_letter[starts] = is_letter[starts + 1] = False
        #: For each distinct word, its traits, its letters, and a number for its spelling.
        self.traits, self.letters = facts.values[starts + 1], facts.where(is_letter)
        self.spellings = np.unique(facts.values[starts], return_inverse=True)[1]
        #: For each place, the number of its text.
        self.texts = Ragged(self.at, self.bounds).owners

    def count_pairs(self) -> dict[str, int]:
        """Return the number of pairs that have each spelling."""
        n_words = max(len(self.spellings), 1)
        held = sorted_distinct(self.texts // 2 * n_words + self.spellings[self.at]) % n_words
        counts = np.bincount(held)[self.spellings].tolist()
        return dict(zip(map(spell, self.distinct.texts), counts, strict=True))
