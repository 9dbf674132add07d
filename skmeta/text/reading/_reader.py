"""From texts to the numbers of their chunks."""

from collections.abc import Callable
from functools import partial
from itertools import chain, pairwise
from typing import Any, TypeVar

import numpy as np

from skmeta._utils.arrays import Ragged
from skmeta._utils.compiled import is_warming_up
from skmeta._utils.threads import count_threads, imap_in_threads, serial_blas
from skmeta.text.reading._courtesy import find_courtesies
from skmeta.text.reading._memo import Cutter, Memo, MemoKeeper, Prepare
from skmeta.text.reading._negation import find_negated
from skmeta.text.reading._noise import (
    Cleaned,
    as_courtesy,
    as_negated,
    clean_chunk,
    glue_all,
    kept_stretches,
    with_stretches,
)

Result = TypeVar("Result")

_CHARACTERS_PER_BATCH = 2**18
# A text counts as so many characters more, so that a batch of short ones has bounded results.
_CHARACTERS_PER_TEXT = 32
# Marks to put before a chunk. They are spaces, so no chunk of a text starts with one.
_COURTESY, _NEGATED = " ", "\t"
_CHANGES = {_COURTESY: as_courtesy, _NEGATED: as_negated}
# In warming up, these make every cutter prepare all that a new chunk may need.
_UNUSUAL_CHUNKS = ["unusuall", "\u00fcnusual"]


def _batches(texts: list[str], scale: int) -> list[slice]:
    """Cut texts into runs of about the size that is quickest to work on."""
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    batch_of = np.cumsum(lengths + _CHARACTERS_PER_TEXT) // (scale * _CHARACTERS_PER_BATCH)
    starts = (np.flatnonzero(np.diff(batch_of)) + 1).tolist()
    return [slice(*ends) for ends in pairwise([0, *starts, len(texts)])]


def for_each_batch(
    function: Callable[[slice], Result], texts: list[str], n_jobs: int | None = 1, scale: int = 1
) -> list[Result]:
    """Call a function on each run of some texts, in threads; on an empty one if there are none.

    Work that makes no n-grams is quicker on runs that are ``scale`` times as long.
    """
    if len(texts) <= 1 or len(batches := _batches(texts, scale)) == 1:
        return [function(slice(0, len(texts)))]
    if count_threads(n_jobs) == 1:
        return list(map(function, batches))
    with serial_blas():
        return list(imap_in_threads(function, batches, n_jobs))


class Reading:
    """Texts as the numbers of their chunks: text ``i`` has ``numbers[bounds[i]:bounds[i + 1]]``."""

    def __init__(self, texts: list[str], clean: bool, memo: Memo, chunks: Ragged) -> None:
        self.texts, self.clean, self.memo = texts, clean, memo
        self.numbers, self.bounds = chunks

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, texts: slice) -> "Reading":
        bounds = self.bounds[texts.start : texts.stop + 1]
        chunks = Ragged(self.numbers[bounds[0] : bounds[-1]], bounds - bounds[0])
        return Reading(self.texts[texts], self.clean, self.memo, chunks)

    def take(self, rows: np.ndarray) -> "Reading":
        """Return the reading of some of the texts."""
        texts = [self.texts[row] for row in rows.tolist()]
        return Reading(texts, self.clean, self.memo, Ragged(self.numbers, self.bounds).take(rows))

    def negated(self) -> "Reading":
        """Return a cleaned reading with the chunks marked that follow a negation."""
        chunks = Ragged(self.numbers.copy(), self.bounds)
        _change(self.memo, chunks.values, find_negated(self.memo, chunks), _NEGATED)
        return Reading(self.texts, self.clean, self.memo, chunks)

    def cuts(self, cutter: Cutter) -> Ragged:
        """Return what a cutter makes of each chunk, by the chunk's number."""
        return self.memo.cuts(cutter)

    def by_text(self, cutter: Cutter) -> Ragged:
        """Return what a cutter makes of each text's chunks, one after another."""
        values, bounds = self.cuts(cutter).take(self.numbers)
        return Ragged(values, bounds.take(self.bounds))

    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the distinct numbers, and the place of each chunk among them."""
        return np.unique(self.numbers, return_inverse=True)

    def chunks(self, numbers: np.ndarray) -> list[str]:
        """Return chunks by their numbers: cleaned, if the reader cleans."""
        return list(map(self.memo.chunks.__getitem__, numbers.tolist()))

    def kept_texts(self) -> list[str]:
        """Return each text without what cleaning dropped."""
        if not self.clean:
            return self.texts
        chunks, spans = self.chunks(self.numbers), pairwise(self.bounds.tolist())
        kept = (" ".join(" ".join(chunks[start:stop]).split()) for start, stop in spans)
        # To some tokenizers, only a space before it makes the first word a word.
        return [
            " " + text if text and written[0] == " " else text
            for text, written in zip(kept, self.texts, strict=True)
        ]


def _respell_kept(respell: Prepare, chunks: list[str]) -> list[str]:
    """Rewrite all but the dropped parts of some cleaned chunks."""
    if not (cleaned := {at: c for at, c in enumerate(chunks) if type(c) is Cleaned}):
        return respell(chunks)
    stretches = iter(respell(list(chain.from_iterable(map(kept_stretches, cleaned.values())))))
    chunks = respell(["" if at in cleaned else chunk for at, chunk in enumerate(chunks)])
    for at, chunk in cleaned.items():
        chunks[at] = with_stretches(chunk, stretches)
    return chunks


def _prepare(respell: Prepare | None, written: list[str]) -> list[str]:
    """Return chunks cleaned, respelt, and changed as the marks before them say."""
    bare = list(map(str.lstrip, written))
    chunks = list(map(clean_chunk, bare))
    chunks = _respell_kept(respell, chunks) if respell else chunks
    for at, chunk in enumerate(written) if bare != written else ():
        for mark in reversed(chunk.removesuffix(bare[at])):
            chunks[at] = _CHANGES[mark](chunks[at])
    return chunks


class Reader(MemoKeeper):
    """Reads texts, and remembers their chunks from call to call.

    Without ``clean``, a chunk is left as it is written, and only a plain space ends it.
    Cleaning may also ``respell`` what it keeps; drop greetings, signatures and disclaimers; and
    mark what follows a negation. A chunk that its neighbours change in these ways is, to the memo,
    another chunk.
    """

    def __init__(
        self,
        clean: bool,
        respell: Prepare | None = None,
        *,
        drops_courtesies: bool = False,
        marks_negated: bool = False,
    ) -> None:
        super().__init__(partial(_prepare, respell) if clean else None)
        self.clean = clean
        self._drops_courtesies, self._marks_negated = drops_courtesies, marks_negated

    def read(self, texts: list[str], *, is_one_batch: bool = False) -> Reading:
        """Return the reading of any number of texts, which it splits a batch at a time."""
        memo = self.memo()
        if is_warming_up():
            memo.numbers(_UNUSUAL_CHUNKS)
        if len(texts) == 1 or is_one_batch:
            return Reading(texts, self.clean, memo, self._split(memo, texts))
        parts = for_each_batch(lambda batch: self._split(memo, texts[batch]), texts, scale=4)
        return Reading(texts, self.clean, memo, Ragged.concatenate(parts))

    def _split(self, memo: Memo, texts: list[str]) -> Ragged:
        if not self.clean:
            return memo.split(texts, " ")
        chunks = memo.split(texts := glue_all(texts))
        if self._drops_courtesies:
            _change(memo, chunks.values, find_courtesies(memo, chunks, texts), _COURTESY)
        if self._marks_negated:
            _change(memo, chunks.values, find_negated(memo, chunks), _NEGATED)
        return chunks


def _change(memo: Memo, numbers: np.ndarray, places: Any, mark: str) -> None:
    if len(places):
        written = map(memo.written.__getitem__, numbers[places].tolist())
        numbers[places] = memo.numbers(list(map(mark.__add__, written)))
