"""From pairs of texts to their matches, on any table."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import chain, count
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from skmeta._utils.arrays import Ragged
from skmeta._utils.locks import cached_property
from skmeta.blocks.pairs._matches import Matches
from skmeta.blocks.pairs._words import WordReader, is_matched, spell
from skmeta.text import TextVectorizer, warn_if_unknown_language
from skmeta.text.reading import Layout, Reader, for_each_batch

Result = TypeVar("Result")

_MAX_WORDS, _N_USUAL_WORDS = 500_000, 5000
# A training pair counts towards its own words, so these are as rare as a word that is new.
_LEAST_COUNT = 2


def _cut_ranks(rank_of: dict[str, int], words: list[str]) -> Ragged:
    return Ragged.of([rank_of.get(spell(word), -1)] for word in words)


def _for_each_batch(
    function: Callable[[list[str]], Result], firsts: list[str], seconds: list[str], n_jobs: Any
) -> list[Result]:
    """Call a function on batches of texts, in which a pair's two follow one another."""

    def call(batch: slice) -> Result:
        return function(list(chain.from_iterable(zip(firsts[batch], seconds[batch], strict=True))))

    return for_each_batch(call, list(map(partial(max, key=len), firsts, seconds)), n_jobs)


class WordMatcher(TextVectorizer):
    """Matches words by their vectors in a ``TextVectorizer``, and learns their rarity."""

    n_components, handle_missing = None, "empty"

    def __init__(
        self, embedding: Any = "builtin:en", *, clean: bool = True, n_jobs: int | None = None
    ) -> None:
        self.embedding = embedding
        self.clean = clean
        self.n_jobs = n_jobs

    def learn(self, firsts: list[str], seconds: list[str]) -> None:
        """Load the table, and count in how many pairs each word is."""
        if not firsts:
            raise ValueError("fit needs at least one pair of texts; got none.")
        self._load_table()
        counts: Counter[str] = Counter()

        def count_words(texts: list[str]) -> None:
            counts.update(self._word_reader.read(texts).count_pairs())

        _for_each_batch(count_words, firsts, seconds, n_jobs=1)
        #: The training words, the most frequent first.
        self.words_ = sorted(sorted(counts), key=counts.__getitem__, reverse=True)[:_MAX_WORDS]
        # The last is for new words.
        frequencies = np.maximum([*map(counts.__getitem__, self.words_), 0], _LEAST_COUNT)
        self._rarities = (1 - np.log(frequencies) / np.log(len(firsts) + 3)).astype(np.float32)
        usual = self._vectors_of(self.words_[:_N_USUAL_WORDS], 1)
        lengths = np.linalg.norm(usual.astype(float), axis=1)
        self._usual_length = float(np.median(lengths[lengths > 0])) if lengths.any() else 1.0

    def map(
        self, function: Callable[[Matches], Result], firsts: list[str], seconds: list[str]
    ) -> list[Result]:
        """Return what a function makes of the matches of each batch of pairs."""
        return _for_each_batch(
            lambda texts: function(self._match(texts)), firsts, seconds, self.n_jobs
        )

    def locate(self, first: str, second: str) -> tuple[Matches, np.ndarray]:
        """Return the matches of one pair, and where each place starts and stops in its text."""
        layouts = [Layout(Reader(self._cleans).read([text])) for text in (first, second)]
        spans = [np.column_stack(layout.spans())[is_matched(layout)] for layout in layouts]
        return self._match([first, second]), np.vstack(spans)

    def warn_of_language(self, firsts: list[str], seconds: list[str]) -> None:
        """Warn if the table does not know the language of the texts."""
        warn_if_unknown_language(firsts + seconds, self.embedding_)

    @cached_property
    def _word_reader(self) -> WordReader:
        return WordReader(self._cleans)

    @cached_property
    def _rank_cutter(self) -> Callable[[list[str]], Ragged]:
        return partial(_cut_ranks, dict(zip(self.words_, count())))

    def _vectors_of(self, words: list[str], unit: float) -> np.ndarray:
        """Return what each word would add to a text's sum, in some unit of length.

        Only here are typos mended: Jonson is near to Johnson, but is not the same name.
        """
        reading = self._reader.read(words)
        (places, bounds), weights, vectors = self._pooling.tokens(reading)
        entries = weights / unit, places, bounds.take(reading.bounds)
        return sparse.csr_array(entries, (len(words), len(vectors))) @ vectors

    def _match(self, texts: list[str]) -> Matches:
        words = self._word_reader.read(texts)
        ranks = words.distinct.by_text(self._rank_cutter).values
        vectors = self._vectors_of(words.distinct.texts, self._usual_length)
        return Matches(words, vectors, self._rarities[ranks], ranks)

    def _rows_in_use(self, texts: list[Any]) -> tuple[np.ndarray, list[str]]:
        return super()._rows_in_use(self._word_reader.read(self._read(texts)).distinct.texts)
