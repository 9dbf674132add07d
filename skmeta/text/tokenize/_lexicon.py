"""From texts or tokens to the rows of a vocabulary."""

import weakref
from itertools import chain
from typing import Any

import numpy as np

from skmeta._utils.cache import shared_cache
from skmeta._utils.locks import cached_property
from skmeta._utils.strings import EMPTY
from skmeta.embedding import NOT_ASCII, Spellings, Vocabulary, fold
from skmeta.text._input import Text
from skmeta.text.tokenize._characters import is_punctuation
from skmeta.text.tokenize._compiled_memo import CompiledMemo, compiled_memo_pays
from skmeta.text.tokenize._compounds import Compounds
from skmeta.text.tokenize._memo import PlainMemo, Tokens
from skmeta.text.tokenize._rules import Cutter

# A memo that has grown past this starts anew.
_MAX_MEMO_BYTES = 2**26
_MIN_COMPILED_CHARACTERS, _CHARACTERS_PER_BLOCK = 1000, 2**18
# What Python takes for a character of a piece that it remembers, and for a byte of a new one.
_SECONDS_TO_RECALL, _SECONDS_TO_CUT = 5e-8, 2e-6


class _Memos(dict[tuple[type, str, bool], Any]):
    """A lexicon's memos, by their kind and options."""


class Lexicon(Spellings):
    """A vocabulary, prepared for finding its words in texts.

    What it remembers of texts belongs to the shared cache, and counts towards that limit.
    """

    def __init__(self, words: Vocabulary) -> None:
        # A twin, so that the lexicon does not keep the vocabulary alive.
        super().__init__(Vocabulary(words.buffer, words.offsets, words.index_slots))
        self._key, self._memos = object(), weakref.ref(_Memos())

    @cached_property
    def _compounds(self) -> Compounds:
        return Compounds.of(self.words)

    @cached_property
    def lower_case_rows(self) -> np.ndarray:
        """For each word, the row of its lower-case form, or its own if that is not listed."""
        lower = np.arange(len(self.words), dtype=np.int32)
        for rows, words in self.words.holding(bytes(range(ord("A"), ord("Z") + 1)) + NOT_ASCII):
            found = self.find(list(map(fold, words)), "lower")
            lower[rows] = np.where(found == EMPTY, rows, found)
        return lower

    def forget(self) -> None:
        """Free what is remembered of texts."""
        (self._memos() or _Memos()).clear()

    def tokenize(
        self,
        texts: list[Text],
        *,
        case: str = "fallback",
        phrases: bool = True,
        keep_punctuation: bool = True,
        list_unknown: bool = False,
    ) -> Tokens:
        """Cut strings into tokens, and look up those and the tokens that were given in lists.

        Punctuation without a vector is dropped, so that it never counts as an unknown word.
        """
        options = case, keep_punctuation, list_unknown
        kinds = set(map(type, texts))
        if kinds == {list}:
            return self._look_up(texts, *options)
        if list not in kinds:
            return self._cut(texts, phrases, *options)
        raw = self._cut([text if type(text) is str else "" for text in texts], phrases, *options)
        given = self._look_up([[] if type(text) is str else text for text in texts], *options)
        both = Tokens.concatenate([raw, given])
        owners = np.repeat(np.tile(np.arange(len(texts)), 2), both.lengths)
        order = np.argsort(owners[both.rows == EMPTY], kind="stable") if list_unknown else ()
        return Tokens(
            both.rows[np.argsort(owners, kind="stable")],
            raw.lengths + given.lengths,
            [both.unknown[place] for place in order],
        )

    def _cut(self, texts: list, phrases: bool, case: str, *wanted: bool) -> Tokens:
        lengths = list(map(len, texts))
        if sum(lengths) <= _MIN_COMPILED_CHARACTERS:
            return self._cut_block(PlainMemo, texts, case, phrases, wanted)[0]
        sizes = np.fromiter(lengths, np.int64, len(texts))
        ends, start, parts = sizes.cumsum(), 0, []
        # No block ends within a text, so what a very long one holds past that size counts as new.
        excess = max(sizes.max() - _CHARACTERS_PER_BLOCK, 0)
        is_compiled = compiled_memo_pays(_SECONDS_TO_RECALL * ends[-1] + _SECONDS_TO_CUT * excess)
        while start < len(texts):
            # Python's blocks are smaller, so that it soon hands over if there is much to cut.
            size = _CHARACTERS_PER_BLOCK * (4 if is_compiled else 1)
            stop = ends.searchsorted(ends[start] + size)
            kind = CompiledMemo if is_compiled else PlainMemo
            tokens, n_cut = self._cut_block(kind, texts[start:stop], case, phrases, wanted)
            parts.append(tokens)
            start, is_compiled = stop, compiled_memo_pays(_SECONDS_TO_CUT * n_cut)
        return Tokens.concatenate(parts)

    def _cut_block(
        self, kind: type, texts: list[str], case: str, phrases: bool, wanted: tuple[bool, ...]
    ) -> tuple[Tokens, int]:
        """Return the tokens, and the number of bytes in pieces that were not remembered."""
        if (memos := self._memos()) is None:
            self._memos = weakref.ref(memos := _Memos())
        # A memo is taken out while in use, so that no other thread or interrupt can spoil it.
        memo = memos.pop((kind, case, phrases), None)
        if memo is None:
            memo = kind(Cutter(self, self._compounds, case, phrases))
        before = memo.n_bytes_cut
        tokens = memo.tokenize(texts, *wanted)
        n_cut = memo.n_bytes_cut - before
        if not n_cut or memo.nbytes <= _MAX_MEMO_BYTES:
            memos[kind, case, phrases] = memo
        if n_cut:
            shared_cache.put(self._key, memos, sum(each.nbytes for each in list(memos.values())))
        return tokens, n_cut

    def _look_up(
        self, texts: list, case: str, keep_punctuation: bool, list_unknown: bool
    ) -> Tokens:
        flat = list(chain.from_iterable(texts))
        number_of = {word: number for number, word in enumerate(dict.fromkeys(flat))}
        numbers = np.fromiter(map(number_of.__getitem__, flat), np.intp, len(flat))
        words = list(number_of)
        rows = self.find(words, case).astype(np.int32)
        is_kept = ~np.fromiter(map(is_punctuation, words), bool, len(words))
        if keep_punctuation:
            is_kept |= rows != EMPTY
        bounds = np.cumsum([0, *map(len, texts)])
        lengths = np.diff(bounds - np.searchsorted(np.flatnonzero(~is_kept[numbers]), bounds))
        numbers = numbers[is_kept[numbers]]
        missing = numbers[rows[numbers] == EMPTY] if list_unknown else ()
        return Tokens(rows[numbers], lengths, [fold(words[number]) for number in missing])


_lexicons: dict[int, Lexicon] = {}


def lexicon_of(words: Vocabulary) -> Lexicon:
    """Return the lexicon of a vocabulary, which is built once and lives as long as it does."""
    key = id(words)
    if key not in _lexicons:
        lexicon = Lexicon(words)
        if _lexicons.setdefault(key, lexicon) is lexicon:
            weakref.finalize(words, lambda: _lexicons.pop(key).forget())
    return _lexicons[key]
