"""TF-IDF of words and of their characters."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice, repeat
from typing import Any

import numpy as np
from scipy import sparse

from skmeta._utils.arrays import GrowingArray, Ragged
from skmeta._utils.estimators import DerivesCachesMixin
from skmeta._utils.locks import cached_property
from skmeta.blocks._base import Block
from skmeta.blocks._characters import SIZES, NgramIndex, character_ngrams, find_ngrams
from skmeta.blocks._counting import (
    START,
    UNKNOWN,
    Weighting,
    count_keys,
    pair_key,
    plain_rows,
    split_key,
)
from skmeta.blocks._scoring import compiled_rows
from skmeta.text.reading import Layout, Negated, Reading, dropped_parts, for_each_batch, split_words

_NO_MATRIX = np.empty((0, 0), np.float32)
_CODE_PART = re.compile(r"[^\W\d_]{2,}+|\d{3,}+")
_MAX_CODE_PARTS, _MAX_CODE_LENGTH, _MIN_CODE_TEXTS = 8, 24, 2
# What SciPy takes longer than the kernels: for a call, and for a chunk.
_SECONDS_PER_CALL, _SECONDS_PER_CHUNK = 3e-4, 4e-7
# For a huge text with few spaces, SciPy would need more memory than the compiler does.
_MAX_UNSPACED, _LONG_CHUNK = 2**20, 10
_SECONDS_PER_NEW_CHUNK, _MAX_COMPILED_LENGTH = 4e-6, 2**12


def _compiling_pays(reading: Reading) -> bool:
    n_chunks = len(reading.numbers)
    if compiled_rows.pays(_SECONDS_PER_CALL + _SECONDS_PER_CHUNK * n_chunks):
        return True
    return max(map(len, reading.texts), default=0) > _MAX_UNSPACED + _LONG_CHUNK * n_chunks


def _own_number(term: str) -> int:
    """Return a negative number that another unknown term has once in a billion times."""
    return -2 - hash(term) % (2**30 - 2)


def _words(chunk: str) -> Iterable[str]:
    """Return a chunk's words. Negated ones are other terms, and are spelt in capitals."""
    return map(str.upper, split_words(chunk)) if type(chunk) is Negated else split_words(chunk)


class Tfidf(DerivesCachesMixin, Block):
    """Sublinear TF-IDF, in float32, of the ``max_features`` terms that most texts hold.

    Unlike in ``TfidfVectorizer``, unknown terms count towards a row's unit length. A held-out
    training text then looks as a new one will, so that probabilities can be calibrated on it.
    """

    _has_pairs = False

    def __init__(self, max_features: int = 500_000, *, clean: bool = True) -> None:
        self.max_features = max_features
        self.clean = clean

    def _terms(self, chunk: str) -> Iterable[str]:
        raise NotImplementedError

    def _pairs(self) -> np.ndarray | None:
        return None

    def _learn_codes(self, reading: Reading) -> list[str]:
        return []

    def learn(self, reading: Reading) -> None:
        number_of: dict[str, int] = defaultdict(count().__next__)
        chunks = reading.memo.chunks
        cuts = Ragged.of(map(number_of.__getitem__, self._terms(chunk)) for chunk in chunks)

        def count_texts(batch: slice) -> tuple[np.ndarray, np.ndarray]:
            counts, keys = count_keys(reading[batch], cuts, self._has_pairs, START)
            return keys, np.bincount(counts.indices, minlength=len(keys))

        keys, counts = map(
            np.concatenate, zip(*for_each_batch(count_texts, reading.texts), strict=True)
        )
        keys, places = np.unique(keys.astype(np.int64), return_inverse=True)
        frequencies = np.bincount(places, counts)
        kept = np.argsort(-frequencies, kind="stable")[: self.max_features]
        spelt = np.array([*number_of, "<s>"], object)
        terms = spelt.take(keys := keys[kept], mode="clip")
        first, second = split_key(keys[keys > START])
        terms[keys > START] = spelt.take(first, mode="clip") + " " + spelt[second]
        self.vocabulary_ = dict(zip(chain(terms.tolist(), self._learn_codes(reading)), count()))
        # The last weight is for unknown terms.
        ratios = (1 + len(reading)) / (1 + np.append(frequencies[kept], 1))
        self._idf = 1 + np.log(ratios, dtype=np.float32)
        self._forget()

    @cached_property
    def _weighting(self) -> Weighting:
        return Weighting(self._idf, len(self.vocabulary_), self._pairs(), not self.clean)

    def _columns(self, terms: Iterable[str]) -> Iterable[int]:
        if self.clean:
            return map(self.vocabulary_.get, terms, repeat(UNKNOWN))
        # In skmeta 0.2, an unknown term that recurs in a text is damped as a known one is.
        known = self.vocabulary_
        return (known[term] if term in known else _own_number(term) for term in terms)

    def _cut(self, chunks: list[str]) -> Ragged:
        return Ragged.of(map(self._columns, map(self._terms, chunks)))

    def _compiled(
        self, reading: Reading, weights: np.ndarray = _NO_MATRIX, out: np.ndarray = _NO_MATRIX
    ) -> Any:
        weighting = self._weighting
        chunks = reading.numbers, reading.bounds, *reading.memo.cuts(self._cut)
        return compiled_rows(*chunks, *weighting.arguments, weighting.counters(), weights, out)

    def _plain(self, reading: Reading) -> tuple[np.ndarray, ...]:
        return plain_rows(reading, reading.cuts(self._cut), self._weighting)

    def _as_matrix(self, *rows: np.ndarray) -> sparse.csr_matrix:
        return sparse.csr_matrix(rows, (len(rows[-1]) - 1, len(self.vocabulary_)))

    def features(self, reading: Reading) -> sparse.csr_matrix:
        find_rows = self._compiled if _compiling_pays(reading) else self._plain
        # Stacking the batches' matrices would take twice the memory.
        values, columns = GrowingArray((), np.float32), GrowingArray((), np.int32)

        def add_rows(batch: slice) -> np.ndarray:
            own_values, own_columns, bounds = find_rows(reading[batch])
            values.append(own_values)
            columns.append(own_columns)
            return np.diff(bounds)

        lengths = np.concatenate(for_each_batch(add_rows, reading.texts))
        return self._as_matrix(values.finish(), *Ragged.with_lengths(columns.finish(), lengths))

    def add_scores(self, reading: Reading, weights: np.ndarray, out: np.ndarray) -> None:
        if _compiling_pays(reading):
            self._compiled(reading, weights, out)
        else:
            out += self._as_matrix(*self._plain(reading)) @ weights

    def _products(self, reading: Reading, weights: np.ndarray) -> np.ndarray:
        """Return what each column adds to one text's score; last, 0 for the unknown terms."""
        return np.append(self.features(reading).toarray()[0] * weights.astype(float), 0)

    def feature_names(self) -> list[str]:
        return list(self.vocabulary_)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if "vocabulary_" in state:
            state["vocabulary_"] = list(state["vocabulary_"])
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"clean": False} | state)  # skmeta 0.2 did not clean
        if "vocabulary_" in state:
            self.vocabulary_ = dict(zip(state["vocabulary_"], count()))


def _each_time(products: np.ndarray, columns: np.ndarray, times: Any = None) -> np.ndarray:
    """Return for each of some columns its product, shared out among the times that it occurs."""
    columns = np.where(columns < 0, len(products) - 1, columns)
    return (products / np.maximum(np.bincount(columns, times, len(products)), 1))[columns]


def _codes(part: str, kind: str) -> list[str]:
    """Return the terms of a dropped part: its kind, itself if it is short, and its runs."""
    if kind == "mark":
        return [f"<mark:{part.strip()[:2]}>"]
    if kind == "courtesy":
        return [f"<courtesy:{run.lower()}>" for run in _CODE_PART.findall(part[:_MAX_CODE_LENGTH])]
    runs = [] if kind == "number" else islice(_CODE_PART.finditer(part), _MAX_CODE_PARTS)
    forms = [run[0] for run in runs]
    if len(part) <= _MAX_CODE_LENGTH and (kind != "number" or part.isdigit()):
        forms.append("".join(part.split()))
    return [f"<{kind}>", *(f"<{kind}:{form[:_MAX_CODE_LENGTH].lower()}>" for form in forms)]


def _codes_in(chunk: str) -> Iterator[str]:
    return chain.from_iterable(_codes(*part) for part in dropped_parts(chunk))


class WordTfidf(Tfidf):
    """TF-IDF of words and pairs of words. The first word also pairs with the text's start.

    What cleaning dropped may be the signal, as an error code or a link is. So it gives *codes*,
    such as ``<link>`` and ``<id:e4012>``. Those that recur in training get the last columns, and
    never change the value of a word.
    """

    strength = 0.6
    _has_pairs = True

    def _terms(self, chunk: str) -> Iterable[str]:
        return _words(chunk)

    def _learn_codes(self, reading: Reading) -> list[str]:
        number_of: dict[str, int] = defaultdict(count().__next__)
        cuts = Ragged.of(
            map(number_of.__getitem__, _codes_in(chunk)) for chunk in reading.memo.chunks
        )
        counts, keys = count_keys(reading, cuts, False, START)
        codes = list(number_of)
        n_texts = Counter(
            dict(zip(keys.tolist(), np.bincount(counts.indices).tolist(), strict=True))
        )
        commonest = n_texts.most_common(self.max_features // 4)
        return [codes[key] for key, n in commonest if n >= _MIN_CODE_TEXTS]

    def _code_columns(self, codes: Iterable[str]) -> list[int]:
        return [self.vocabulary_[code] for code in codes if code in self.vocabulary_]

    def _cut(self, chunks: list[str]) -> Ragged:
        if len(self.vocabulary_) < len(self._idf):
            return super()._cut(chunks)
        return Ragged.of(
            self._columns(_words(chunk))
            if type(chunk) is str
            else chain(self._columns(_words(chunk)), self._code_columns(_codes_in(chunk)))
            for chunk in chunks
        )

    def _pairs(self) -> np.ndarray:
        column_of, pairs = self.vocabulary_ | {"<s>": START}, array("i")
        for term, column in self.vocabulary_.items():
            at = 0
            # Without cleaning, a word may itself start with a space, as NFKC makes of "´".
            while at := term.find(" ", at) + 1:
                if (first := term[: at - 1]) in column_of and (second := term[at:]) in column_of:
                    pairs.extend((column_of[first], column_of[second], column))
        return np.asarray(pairs).reshape(-1, 3)

    def shares(self, layout: Layout, weights: np.ndarray) -> np.ndarray:
        products = self._products(layout.reading, weights)
        terms = layout.reading.by_text(self._cut).values
        per_time = products / np.maximum(np.bincount(terms[terms >= 0], None, len(products)), 1)

        def of_dropped(chunk: str) -> list[float]:
            return [per_time[self._code_columns(_codes(*p))].sum() for p in dropped_parts(chunk)]

        chunks = zip(layout.chunks, layout.word_spans, strict=True)
        shares = layout.spread([[0] * len(spans) + of_dropped(chunk) for chunk, spans in chunks])
        words = terms[terms < self._weighting.first_code]
        pairs = self._weighting.columns_of(pair_key(np.append(START, words)[:-1], words))
        halves = _each_time(products, pairs) / 2
        halves[:1] *= 2  # the text's start takes no share
        halves[:-1] += halves[1:].copy()
        shares[layout.is_word] = _each_time(products, words) + halves
        return shares


class CharacterTfidf(Tfidf):
    """TF-IDF of the runs of two to five characters in each word, with a space at either end."""

    strength = 0.3

    def _terms(self, chunk: str) -> Iterable[str]:
        return chain.from_iterable(map(character_ngrams, _words(chunk)))

    @cached_property
    def _index(self) -> NgramIndex:
        return NgramIndex(list(self.vocabulary_))

    def _cut(self, chunks: list[str]) -> Ragged:
        # The words of a very long chunk are never all in memory.
        suits_kernel = self.clean and max(map(len, chunks)) < _MAX_COMPILED_LENGTH
        if suits_kernel and find_ngrams.pays(_SECONDS_PER_NEW_CHUNK * len(chunks)):
            return self._index.cut(map(_words, chunks))
        return super()._cut(chunks)

    def shares(self, layout: Layout, weights: np.ndarray) -> np.ndarray:
        terms = layout.reading.cuts(self._cut).take(layout.numbers)
        times = np.bincount(layout.places, minlength=len(layout.numbers)).repeat(terms.lengths)
        shares = _each_time(self._products(layout.reading, weights), terms.values, times)
        lengths = np.fromiter(map(len, chain.from_iterable(map(_words, layout.chunks))), np.int64)
        n_ngrams = sum(np.maximum(lengths + 3 - n, 0) for n in SIZES)
        by_word = np.add.reduceat(shares, np.cumsum(n_ngrams) - n_ngrams)
        return layout.spread(
            np.split(by_word, np.cumsum(list(map(len, layout.word_spans)), dtype=int))[:-1]
        )
