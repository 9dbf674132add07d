"""From a reading to one vector for each text, in the way that a table needs."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from skmeta._utils.arrays import Ragged, sorted_distinct
from skmeta._utils.compiled import is_warming_up
from skmeta._utils.locks import cached_property
from skmeta._utils.strings import EMPTY, read_only
from skmeta._utils.threads import row_blocks
from skmeta.embedding import Embedding, storage_of
from skmeta.text.pooling import SIFPooler, bags_of, distinct_rows, sparse_sums, tokens_of
from skmeta.text.reading import Layout, Memo, Negated, Reading
from skmeta.text.vectors._relevance import Relevance
from skmeta.text.vectors._sums import pack, sum_entries, unpack

_NO_SCALES = read_only(np.empty(0, np.float32))
_NEGATED_WEIGHT = -63 / 64  # the nearest to -1 that an entry holds
_ROWS_PER_BLOCK = 2048
# A chunk that falls into more pieces than this, of so few letters each, is no word of the table.
_MAX_WHOLE_PIECES, _MIN_PIECE_LETTERS = 3, 2.2


def regroup(shares: np.ndarray, stretches: np.ndarray, words: np.ndarray) -> np.ndarray:
    """Divide the share of each stretch of a text among the words that it touches, by length."""
    starts, stops = words.T
    lengths = stops - starts
    ends = lengths.cumsum()
    # Places are counted in the words' characters alone.
    touched = np.minimum(stops.searchsorted(stretches, "right"), len(words) - 1)
    first, last = (ends[touched] - np.clip(stops[touched] - stretches, 0, lengths[touched])).T
    # A stretch of spaces belongs to the next word, or else to the last.
    first = np.minimum(first, ends[-1] - 1)
    last = np.maximum(last, first + 1)
    density = shares / (last - first)
    changes = np.bincount(first, density, ends[-1] + 1) - np.bincount(last, density, ends[-1] + 1)
    return np.add.reduceat(changes.cumsum()[:-1], ends - lengths)


def _signs(chunks: list[str]) -> np.ndarray:
    return np.array([_NEGATED_WEIGHT if type(chunk) is Negated else 1 for chunk in chunks], "f4")


def _damp_non_words(chunks: list[str], cuts: Ragged, weights: np.ndarray) -> None:
    """Lower the weights of the pieces of each chunk that has many, and only short ones."""
    n_pieces, bounds = cuts.lengths, cuts.bounds
    [places] = (n_pieces > _MAX_WHOLE_PIECES).nonzero()
    for at, size in zip(places.tolist(), n_pieces[places].tolist(), strict=True):
        if (chunk := chunks[at]).isascii() and " " not in chunk:
            n_letters = sum(map(str.isalnum, chunk))
            n_spelt = size - (len(chunk) - n_letters)
            if n_spelt > _MAX_WHOLE_PIECES and n_letters < _MIN_PIECE_LETTERS * n_spelt:
                weights[bounds[at] : bounds[at + 1]] *= (_MAX_WHOLE_PIECES / n_spelt) ** 2


class Pooling(ABC):
    """Sums the vectors of a text's *tokens*, which are pieces or whole chunks.

    With ``relevance``, tokens are weighted by it.
    """

    def __init__(self, width: int, relevance: Relevance | None) -> None:
        self.width, self.relevance = width, relevance

    @abstractmethod
    def tokens(self, reading: Reading) -> tuple[Ragged, np.ndarray, np.ndarray]:
        """Return each chunk's tokens, as places among vectors; their weights; and the vectors."""

    @abstractmethod
    def shares(self, layout: Layout, direction: np.ndarray) -> np.ndarray:
        """Return the product of each part's vector with a direction."""

    @abstractmethod
    def spell(self, reading: Reading) -> list[str]:
        """Return the words and pieces of a text, as the table spells them."""

    @abstractmethod
    def count_words(self, texts: list[str]) -> tuple[int, int]:
        """Return the number of words in some texts, and of those with a row of their own."""

    @abstractmethod
    def rows_in_use(self, reading: Reading) -> tuple[np.ndarray, list[str]]:
        """Return the table's rows that the texts use, and the words that it composes."""

    def pool(self, reading: Reading, out: np.ndarray) -> None:
        """Write each text's sum, at unit length."""
        places, weights, vectors = self.tokens(reading)
        by_text = Ragged(places.values, places.bounds.take(reading.bounds))
        sums = sparse_sums(by_text, weights, vectors)
        lengths = np.sqrt(np.einsum("ij,ij->i", sums, sums, dtype=np.float64))
        np.multiply(sums, (1 / (lengths + (lengths == 0))).astype(np.float32)[:, None], out=out)

    def length(self, reading: Reading) -> float:
        """Return the length of one text's sum."""
        numbers, counts = np.unique(reading.numbers, return_counts=True)
        once = Ragged(numbers, np.array([0, len(numbers)]))
        places, weights, vectors = self.tokens(Reading([""], reading.clean, reading.memo, once))
        weights = weights * counts.repeat(places.lengths)
        return float(np.linalg.norm(np.bincount(places.values, weights, len(vectors)) @ vectors))


class PiecePooling(Pooling):
    """Pools a table's pieces in its first ``width`` columns, less ``center``.

    With ``smoothing``, a piece of that frequency counts half. Only in a table that
    ``lists_words`` of the texts' language do many pieces show that a chunk is no word.
    """

    def __init__(
        self,
        table: Embedding,
        center: np.ndarray | None,
        smoothing: float | None,
        cleans: bool,
        lists_words: bool,
        *common: Any,
    ) -> None:
        super().__init__(*common)
        self._cleans, self._lists_words = cleans, lists_words
        storage = storage_of(table)
        assert storage.pieces is not None
        self.pieces, self._rows, self._center = storage.pieces, storage.rows, center
        self._scales = _NO_SCALES if storage.scales is None else read_only(storage.scales)
        self._weights = None
        if smoothing is not None:
            frequencies = self.pieces.frequencies(len(self._rows))
            self._weights = (smoothing / (smoothing + frequencies)).astype(np.float32)
        self._suits_kernel = center is None and self._rows.dtype in (np.int8, np.float32)

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        """Return what each row adds to a text's sum."""
        vectors = self._rows.take(rows, axis=0)[:, : self.width].astype(np.float32, order="C")
        if len(self._scales):
            vectors *= self._scales.take(rows)[:, None]
        if self._center is not None:
            vectors -= self._center[: self.width]
        if self._weights is not None:
            vectors *= self._weights.take(rows)[:, None]
        return vectors

    @cached_property
    def _relevances(self) -> np.ndarray:
        """The relevance of each row, or 0 until it is needed."""
        return np.zeros(len(self._rows), np.float32)

    def _relevance_of(self, rows: np.ndarray) -> np.ndarray:
        if self.relevance is None or self.relevance.is_constant:
            return np.ones(len(rows), np.float32)
        if np.count_nonzero(weights := self._relevances.take(rows)) < len(rows):
            new = sorted_distinct(rows[weights == 0])
            for block in row_blocks(len(new), _ROWS_PER_BLOCK):
                self._relevances[new[block]] = self.relevance(self.vectors(new[block]))
            weights = self._relevances.take(rows)
        return weights

    def cut(self, chunks: list[str]) -> Ragged:
        """Return each chunk's entries: the cutter that a memo calls."""
        if not self._cleans:
            rows, bounds = self.pieces.cut(chunks)
            return Ragged(pack(rows), bounds)
        has_negated = self.relevance is not None and Negated in map(type, chunks)
        signs = _signs(chunks) if has_negated else None
        if not self._is_whole:
            chunks = [" ".join(chunk.split()) if " " in chunk else chunk for chunk in chunks]
        cuts = (self.pieces.cut if self._is_whole else self.pieces.of_words)(chunks)
        weights = self._relevance_of(cuts.values)
        if signs is not None:
            weights *= signs.repeat(cuts.lengths)
        if self._lists_words and len(weights) > _MAX_WHOLE_PIECES:
            _damp_non_words(chunks, cuts, weights)
        return Ragged(pack(cuts.values, weights), cuts.bounds)

    @cached_property
    def _is_whole(self) -> bool:
        """Whether a text is cut in one, as a piece may span a space or begin with one."""
        return self.relevance is None and not self.pieces.splits_at_spaces

    def _as_cut(self, reading: Reading) -> Reading:
        """Return the reading whose chunks the tokenizer gets."""
        if not self._is_whole:
            return reading
        memo, texts = Memo(), reading.kept_texts()
        return Reading(texts, False, memo, Ragged(memo.numbers(texts), np.arange(len(texts) + 1)))

    def tokens(self, reading: Reading) -> tuple[Ragged, np.ndarray, np.ndarray]:
        entries = reading.cuts(self.cut).take(reading.numbers)
        rows, weights = unpack(entries.values)
        used, places = distinct_rows(rows, len(self._rows))
        return Ragged(places, entries.bounds), weights, self.vectors(used)

    def pool(self, reading: Reading, out: np.ndarray) -> None:
        if is_warming_up():
            self._relevance_of(np.arange(len(self._rows)))
        reading = self._as_cut(reading)
        if self._suits_kernel and sum_entries.pays(5e-5 + 1e-7 * len(reading.numbers)):
            chunks = *reading.cuts(self.cut), reading.numbers, reading.bounds
            sum_entries(self._rows, self._scales, *chunks, out)
        else:
            super().pool(reading, out)

    def length(self, reading: Reading) -> float:
        return super().length(self._as_cut(reading))

    def shares(self, layout: Layout, direction: np.ndarray) -> np.ndarray:
        reading = self._as_cut(layout.reading)
        entries = reading.cuts(self.cut).take(reading.distinct()[0])
        rows, weights = unpack(entries.values)
        used, places = distinct_rows(rows, len(self._rows))
        products = (self.vectors(used) @ direction)[places] * weights

        def by_word(chunk: str, own: np.ndarray, words: np.ndarray) -> np.ndarray:
            if len(words) < 2 or not len(own):
                return own.sum(keepdims=True)[: len(words)]
            stretches = self.pieces.spans(chunk)[1]
            if len(stretches) != len(own):  # the spaces that cleaning left were cut too
                stretches = np.tile([0, len(chunk)], (len(own), 1))
            return regroup(own, stretches, words)

        if self._is_whole:
            return by_word(layout.text, products, np.column_stack(layout.spans()))
        parts = zip(
            layout.chunks, np.split(products, entries.bounds[1:-1]), layout.word_spans, strict=False
        )
        return layout.spread([by_word(*part) for part in parts])

    def spell(self, reading: Reading) -> list[str]:
        return self.pieces.tokens(reading.kept_texts()[0])

    def count_words(self, texts: list[str]) -> tuple[int, int]:
        return self.pieces.count_words(texts)

    def rows_in_use(self, reading: Reading) -> tuple[np.ndarray, list[str]]:
        rows, _ = unpack(self._as_cut(reading).by_text(self.cut).values)
        return sorted_distinct(rows).astype(np.int64), []


class WordPooling(Pooling):
    """Pools a table of words as a fitted ``SIFPooler`` does. A token is a chunk."""

    def __init__(self, pooler: SIFPooler, *common: Any) -> None:
        super().__init__(*common)
        self.pooler = pooler

    def _bags(self, chunks: list[str]) -> Any:
        return bags_of(self.pooler, list(map(str, chunks)))

    def vectors(self, chunks: list[str]) -> np.ndarray:
        """Return what each chunk adds to a text's sum."""
        if not chunks:
            return np.empty((0, self.width), np.float32)
        bags = self._bags(chunks)
        return self.pooler.pool(bags) * np.diff(bags.bounds).astype(np.float32)[:, None]

    def cut(self, chunks: list[str]) -> Ragged:
        """Return each chunk's relevance, as an entry: the cutter that a memo calls."""
        assert self.relevance is not None
        weights = self.relevance(self.vectors(chunks)) * _signs(chunks)
        return Ragged(pack(np.zeros(len(chunks), np.int32), weights), np.arange(len(chunks) + 1))

    def _weights(self, reading: Reading, numbers: np.ndarray) -> np.ndarray:
        if self.relevance is None:
            return np.ones(len(numbers), np.float32)
        return unpack(reading.cuts(self.cut).values.take(numbers))[1]

    def tokens(self, reading: Reading) -> tuple[Ragged, np.ndarray, np.ndarray]:
        numbers, places = reading.distinct()
        weights, vectors = (
            self._weights(reading, reading.numbers),
            self.vectors(reading.chunks(numbers)),
        )
        return Ragged(places, np.arange(len(places) + 1)), weights, vectors

    def shares(self, layout: Layout, direction: np.ndarray) -> np.ndarray:
        products = self.vectors(layout.chunks) @ direction
        products *= self._weights(layout.reading, layout.numbers)
        lengths = [spans[:, 1] - spans[:, 0] for spans in layout.word_spans]
        parts = [own * size / size.sum() for own, size in zip(products, lengths, strict=True)]
        return layout.spread(parts)

    def spell(self, reading: Reading) -> list[str]:
        return next(iter(self._bags(reading.kept_texts()))).words

    def count_words(self, texts: list[str]) -> tuple[int, int]:
        rows = tokens_of(self.pooler, list(texts), keep_punctuation=False).rows
        return len(rows), int(np.count_nonzero(rows != EMPTY))

    def rows_in_use(self, reading: Reading) -> tuple[np.ndarray, list[str]]:
        chunks = reading.chunks(reading.distinct()[0])
        words = tokens_of(self.pooler, list(map(str, chunks)) or [""], keep_punctuation=True)
        return words.rows[words.rows != EMPTY], words.unknown
