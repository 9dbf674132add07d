"""A table's subword tokenizer: from any text to the rows of its pieces."""

import json
import re
from collections.abc import Iterator
from itertools import chain, compress
from operator import not_
from typing import Any

import numpy as np

from skmeta._utils.arrays import Ragged
from skmeta._utils.locks import cached_property, postponing_forks
from skmeta._utils.threads import row_blocks
from skmeta.embedding._ascii import AsciiCutter, make_ascii_cutter
from skmeta.formats import PieceRows, VectorFileError

_CHUNKS_PER_CALL = 256
# The tokenizer takes some hundred bytes for each character, so it reads long input in stretches.
_MAX_STRETCH = 2**14
_SURROGATE = re.compile("[\ud800-\udfff]")
_TWO_WORDS = re.compile('[ \u2581](?<=[^" \u2581].)[^"]')
_PROBE = " The  quick, brown\tfox's 12 34 (wörds) \n 我们 a . b "


@postponing_forks()
def load_tokenizer(definition: str) -> Any:
    """Return the tokenizer that some JSON defines, set to neither cut nor pad a text."""
    from tokenizers import Tokenizer

    try:
        tokenizer = Tokenizer.from_str(definition)
    except Exception as error:  # the library raises nothing more specific
        raise VectorFileError(
            f"The tokenizers library cannot run this table's tokenizer ({error}). Upgrade that "
            "library, or save the tokenizer again with it."
        ) from None
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def encodable(text: str) -> str:
    """Replace half of a surrogate pair, which a cut emoji leaves, and tokenizers refuse."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


class Pieces:
    """Cuts chunks and texts into pieces.

    It never uses the batch methods of ``tokenizers``, whose threads do not survive a fork.
    """

    def __init__(self, stored: PieceRows) -> None:
        self.stored = stored

    @cached_property
    def tokenizer(self) -> Any:
        """The ``tokenizers.Tokenizer``."""
        return load_tokenizer(self.stored.tokenizer)

    @cached_property
    def row_of_id(self) -> np.ndarray:
        """The row of each token, or -1."""
        n_unlisted = max(self.tokenizer.get_vocab_size() - len(self.stored.rows), 0)
        return np.pad(self.stored.rows.astype(np.int32), (0, n_unlisted), constant_values=-1)

    @cached_property
    def word_start(self) -> str:
        """What stands before a word in the middle of a text, if it belongs to the word."""
        alone, twice = ("".join(self.split(text)) for text in ("a", "a a"))
        return "" if twice == 2 * alone else " "

    def split(self, text: str) -> list[str]:
        """Return the parts that the tokenizer's model gets of a text: in most, its words."""
        normalizer, splitter = self.tokenizer.normalizer, self.tokenizer.pre_tokenizer
        form = normalizer.normalize_str(encodable(text)) if normalizer else encodable(text)
        return [part for part, _ in splitter.pre_tokenize_str(form)] if splitter else [form]

    def encode(self, text: str) -> Any:
        """Return the tokenizer's own result, with tokens and offsets."""
        return self.tokenizer.encode(encodable(text), add_special_tokens=False)

    @cached_property
    def splits_at_spaces(self) -> bool:
        """Whether a text's pieces are those of its chunks, each cut alone."""
        apart = [at for chunk in _PROBE.split(" ") for at in self.encode(chunk).ids]
        if apart != self.encode(_PROBE).ids:
            return False
        # No token may span two words. Searching the JSON is faster than listing the tokens.
        return not _TWO_WORDS.search(self.stored.tokenizer)

    @cached_property
    def _scores(self) -> np.ndarray:
        model = json.loads(self.stored.tokenizer)["model"]
        return np.array([s for _, s in model["vocab"]] if model.get("type") == "Unigram" else [])

    def frequencies(self, n_rows: int) -> np.ndarray:
        """Return the share of all text that each row's piece has; 0 where that is not recorded."""
        frequencies, rows = np.zeros(n_rows), self.stored.rows[: len(self._scores)]
        scores = self._scores[: len(rows)]
        # A token that was not learned from text has the score 0.
        is_learned = (rows >= 0) & (scores < 0)
        frequencies[rows[is_learned]] = np.exp(scores[is_learned])
        return frequencies

    def _stretches(self, text: str) -> Iterator[tuple[int, Any]]:
        """Yield where each stretch of a text starts, and its encoding."""
        start = 0
        while (stop := start + _MAX_STRETCH) < len(text):
            space = max(text.rfind(space, start + 1, stop) for space in " \n")
            stop = space if space > 0 else stop
            yield start, self.encode(text[start:stop])
            start = stop
        yield start, self.encode(text[start:])

    def _ids_alone(self, text: str) -> list[int] | Iterator[int]:
        if len(text) <= _MAX_STRETCH:
            return self.encode(text).ids
        return chain.from_iterable(encoding.ids for _, encoding in self._stretches(text))

    def _ids(self, chunks: list[str]) -> Ragged:
        if len(chunks) < 8 or sum(map(len, chunks)) > 4 * _MAX_STRETCH:
            return Ragged.of(map(self._ids_alone, chunks))
        # Offsets would not tell which chunk a piece came from.
        encoding = self.tokenizer.encode(
            list(map(encodable, chunks)), is_pretokenized=True, add_special_tokens=False
        )
        bounds = np.searchsorted(encoding.word_ids, np.arange(len(chunks) + 1))
        return Ragged(np.array(encoding.ids, np.int32), bounds)

    def _tokenized(self, chunks: list[str]) -> Ragged:
        blocks = row_blocks(len(chunks), _CHUNKS_PER_CALL) or [slice(0)]
        ids = Ragged.concatenate([self._ids(chunks[block]) for block in blocks])
        rows = self.row_of_id.take(ids.values)
        return Ragged(rows, ids.bounds).where(rows >= 0)

    @cached_property
    def _ascii(self) -> AsciiCutter | None:
        return make_ascii_cutter(self.stored.tokenizer, self.tokenizer.model, self.row_of_id)

    def cut(self, chunks: list[str]) -> Ragged:
        """Return the rows of the pieces that each chunk has alone."""
        if not (cutter := self._ascii) or not any(taken := list(map(cutter.takes, chunks))):
            return self._tokenized(chunks)
        if all(taken):
            return cutter.cut(chunks)
        parts = [
            cutter.cut(list(compress(chunks, taken))),
            self._tokenized(list(compress(chunks, map(not_, taken)))),
        ]
        is_taken = np.array(taken)
        places = np.where(is_taken, is_taken.cumsum(), is_taken.sum() + (~is_taken).cumsum())
        return Ragged.concatenate(parts).take(places - 1)

    def of_words(self, words: list[str]) -> Ragged:
        """Return the rows that each word has in the middle of a text."""
        start = self.word_start
        return self.cut([word and start + word for word in words] if start else words)

    def tokens(self, text: str) -> list[str]:
        """Return a text's pieces that have a row, as the tokenizer spells them."""
        encoding = self.encode(text)
        return list(compress(encoding.tokens, self.row_of_id.take(encoding.ids) >= 0))

    def spans(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows of a text's pieces, and where each starts and stops."""
        parts = [
            (self.row_of_id.take(encoding.ids), start + np.int32(encoding.offsets).reshape(-1, 2))
            for start, encoding in self._stretches(text)
        ]
        rows, spans = map(np.concatenate, zip(*parts, strict=True))
        return rows[rows >= 0], spans[rows >= 0]

    def count_words(self, texts: list[str]) -> tuple[int, int]:
        """Return the number of words, and of those that are one piece."""
        n_words = n_whole = 0
        for text in texts:
            encoding = self.encode(text)
            ids, offsets, n_spaces = encoding.ids, encoding.offsets, 0
            words: dict[tuple[int, int], list[int]] = {}
            for token, word in enumerate(encoding.word_ids):
                start = offsets[token][0]
                # To the tokenizers of Llama and Gemma, a whole text is one word.
                n_spaces += text[start : start + 1].isspace() or text[start - 1 : start].isspace()
                words.setdefault((word, n_spaces), []).append(token)
            for tokens in words.values():
                # Some tokenizers leave punctuation on a word, and then cut it off as a piece.
                parts = [(text[slice(*offsets[token])].strip(), ids[token]) for token in tokens]
                parts = [part for part in parts if any(map(str.isalpha, part[0]))]
                known = [part for part, at in parts if self.row_of_id[at] >= 0]
                n_words += bool(parts)
                n_whole += len(known) == len(parts) == 1
        return n_words, n_whole

    def __reduce__(self) -> tuple[Any, ...]:
        return Pieces, (self.stored,)
