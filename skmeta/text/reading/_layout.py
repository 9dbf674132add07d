"""Where the words of one text lie, so that a score can be shared out among them."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import chain
from typing import Any

import numpy as np

from skmeta._utils.arrays import Ragged
from skmeta.text.reading._noise import Cleaned, glue
from skmeta.text.reading._reader import Reading
from skmeta.text.reading._words import split_words, word_spans

_CHUNK, _UNCLEANED_CHUNK = re.compile(r"\S+"), re.compile("[^ ]+")
# Aligning may take quadratic time, so a longer chunk is only stretched.
_MAX_ALIGNED = 2000


def _as_array(spans: Iterable[tuple[int, ...]]) -> np.ndarray:
    return np.fromiter(chain.from_iterable(spans), np.int32).reshape(-1, 2)


def _as_written(spans: np.ndarray, normalised: str, written: str) -> np.ndarray:
    """Move spans in a normalised chunk to the chunk as it was written."""
    if len(normalised) == len(written) or not len(spans):
        return spans
    edits = [("replace", 0, len(normalised), 0, len(written))]
    if max(len(normalised), len(written)) <= _MAX_ALIGNED:
        edits = list(SequenceMatcher(None, normalised, written).get_opcodes())
    ends = np.array([edit[1:] for edit in edits if edit[2] > edit[1]])
    first, last, start, stop = ends[ends[:, 1].searchsorted(spans - [0, 1], "right")].T
    places = start + (spans.T - first) * (stop - start) / (last - first)
    spans = np.column_stack([np.floor(places[0]), np.ceil(places[1])]).astype(np.int32)
    for edit, _, _, start, stop in edits:
        # A letter too many at either end of a mended word belongs to that word.
        if edit == "insert" and written[start:stop].isalpha():
            if (is_before := spans[:, 1] == start).any() and written[start - 1].isalpha():
                spans[is_before, 1] = stop
            else:
                spans[spans[:, 0] == stop, 0] = start
    return spans


class Layout:
    """The parts of a text: each chunk's words and marks, and then what was dropped from it.

    A block's ``shares`` has a number for each part.
    """

    def __init__(self, reading: Reading) -> None:
        self.reading, [self.text] = reading, reading.texts
        #: The numbers of the distinct chunks, and the place of each of the text's among them.
        self.numbers, places = reading.distinct()
        self.places = places.astype(np.int32)
        self.chunks = reading.chunks(self.numbers)
        #: The spans of each distinct chunk's words, within it.
        self.word_spans = [_as_array(word_spans(chunk)) for chunk in self.chunks]
        n_dropped = [len(getattr(chunk, "parts", ())) for chunk in self.chunks]
        self._sizes = np.add(list(map(len, self.word_spans)), n_dropped).astype(np.int64)
        # For each part, its place among the parts of the distinct chunks.
        places = np.arange(self._sizes.sum(), dtype=np.int32)
        self._origins = Ragged.with_lengths(places, self._sizes).take(self.places).values
        #: Whether each part is a word or mark that was kept.
        self.is_word = self.spread([np.ones(len(spans)) for spans in self.word_spans]) > 0

    def __len__(self) -> int:
        return len(self.is_word)

    def spread(self, of_chunks: list[Any]) -> np.ndarray:
        """Return a value for each part, from those of each distinct chunk's words."""
        values = np.zeros(self._sizes.sum())
        for start, own in zip(self._sizes.cumsum() - self._sizes, of_chunks, strict=True):
            values[start : start + len(own)] = own
        return values[self._origins]

    def by_chunk(self, values: np.ndarray) -> np.ndarray:
        """Return for each part the value of its chunk, from one for each chunk of the text."""
        return values.repeat(self._sizes[self.places])

    def words(self) -> list[str]:
        """Return each part in its plainest spelling; "" for one that was dropped."""
        lists = [
            [*split_words(chunk), *[""] * len(getattr(chunk, "parts", ()))] for chunk in self.chunks
        ]
        return list(chain.from_iterable(map(lists.__getitem__, self.places.tolist())))

    def spans(self) -> tuple[np.ndarray, np.ndarray]:
        """Return where each part starts and stops in the text."""
        pattern, text = _UNCLEANED_CHUNK, self.text
        if self.reading.clean:
            pattern, text = _CHUNK, glue(text)
        chunk_spans = _as_array(map(re.Match.span, pattern.finditer(text)))
        firsts = chunk_spans[np.unique(self.places, return_index=True)[1]].tolist()
        own = [np.empty((0, 2), np.int32)]
        for chunk, spans, (start, stop) in zip(self.chunks, self.word_spans, firsts, strict=True):
            if isinstance(chunk, Cleaned):
                spans = np.vstack([spans, _as_array(part[:2] for part in chunk.parts)])
            own.append(_as_written(spans, getattr(chunk, "whole", chunk), text[start:stop]))
        starts, stops = np.vstack(own)[self._origins].T + self.by_chunk(chunk_spans[:, 0])
        return starts, stops
