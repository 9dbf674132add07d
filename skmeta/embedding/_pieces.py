"""A table's subword tokenizer: from any text to the rows of its pieces."""

import json
import re
from itertools import chain, pairwise
from operator import itemgetter
from typing import Any

import numpy as np

from skmeta._utils.locks import cached_property
from skmeta._utils.threads import row_blocks
from skmeta.formats import PieceRows, VectorFileError

#: The rows of several texts in one array, and the bounds between the texts.
RaggedRows = tuple[np.ndarray, np.ndarray]

# The memo of each tokenizer takes about 40 MB when it is full.
_MAX_REMEMBERED = 250_000
_MAX_REMEMBERED_LENGTH = 40
_MIN_JOINED, _MAX_JOINED = 8, 256
_ROW_BYTES = 4
_SURROGATE = re.compile("[\ud800-\udfff]")
_TWO_WORDS = re.compile('[ \u2581](?<=[^" \u2581].)[^"]')
_PROBE = " The  quick, brown\tfox's 12 34 (wörds) \n 我们 a . b "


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


def _encodable(text: str) -> str:
    # Half of a surrogate pair, which a cut emoji leaves behind, makes tokenizers fail.
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _unpack(packed: list[bytes]) -> RaggedRows:
    bounds = np.cumsum(np.fromiter(chain([0], map(len, packed)), np.int64)) // _ROW_BYTES
    return np.frombuffer(bytearray().join(packed), np.int32), bounds


class Pieces:
    """Cuts texts into pieces, and remembers those of each chunk between two spaces.

    It never uses the batch methods of ``tokenizers``, whose threads do not survive a fork.
    """

    def __init__(self, stored: PieceRows) -> None:
        self.stored = stored
        # Rows are kept as the bytes of int32, which join quickly and burden no garbage collector.
        self._memo: dict[str, bytes] = {}

    @cached_property
    def tokenizer(self) -> Any:
        """The ``tokenizers.Tokenizer``."""
        return load_tokenizer(self.stored.tokenizer)

    @cached_property
    def _row_of_id(self) -> np.ndarray:
        n_unlisted = max(self.tokenizer.get_vocab_size() - len(self.stored.rows), 0)
        return np.pad(self.stored.rows.astype(np.int32), (0, n_unlisted), constant_values=-1)

    @cached_property
    def _word_start(self) -> str:
        return " " if '"ByteLevel"' in self.stored.tokenizer else ""

    def encode(self, text: str) -> Any:
        """Return the tokenizer's own result, with tokens and offsets."""
        return self.tokenizer.encode(_encodable(text), add_special_tokens=False)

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

    def _cut_whole(self, text: str) -> bytes:
        rows = self._row_of_id.take(self.encode(text).ids)
        return rows[rows >= 0].tobytes()

    def of_new_chunks(self, chunks: list[str]) -> RaggedRows:
        """Return the rows of each chunk, cut alone, without the memo."""
        if not self.splits_at_spaces:
            return _unpack(list(map(self._cut_whole, chunks)))
        ids: list[int] = []
        bounds = [np.zeros(1, np.int64)]
        for block in row_blocks(len(chunks), _MAX_JOINED):
            # One text of many chunks takes half the time of as many texts.
            encoding = self.encode(" ".join(chunks[block]))
            stops = np.fromiter(map(itemgetter(1), encoding.offsets), np.int64)
            ends = np.cumsum(np.fromiter(map(len, chunks[block]), np.int64) + 1) - 1
            bounds.append(len(ids) + stops.searchsorted(ends, "right"))
            ids += encoding.ids
        rows = self._row_of_id.take(np.fromiter(ids, np.intp, len(ids)))
        kept = np.flatnonzero(rows >= 0)
        return rows[kept], kept.searchsorted(np.concatenate(bounds))

    def _recall_or_cut(self, chunks: list[str]) -> list[bytes]:
        memo = self._memo
        found: list[Any] = list(map(memo.get, chunks))
        if None not in found:
            return found
        unknown = list({chunk for chunk, rows in zip(chunks, found, strict=True) if rows is None})
        if len(unknown) < _MIN_JOINED:
            new = {chunk: self._cut_whole(chunk) for chunk in unknown}
        else:
            rows, bounds = self.of_new_chunks(unknown)
            spans = zip(unknown, pairwise(bounds.tolist()), strict=True)
            new = {chunk: rows[start:stop].tobytes() for chunk, (start, stop) in spans}
        if len(memo) + len(new) > _MAX_REMEMBERED:
            memo.clear()
        if len(new) <= _MAX_REMEMBERED:
            memo.update(item for item in new.items() if len(item[0]) <= _MAX_REMEMBERED_LENGTH)
        return list(map(new.get, chunks, found))

    def _packed_text(self, text: str) -> bytes:
        if not self.splits_at_spaces:
            return self._cut_whole(text)
        return b"".join(self._recall_or_cut(text.split(" ")))

    def of_text(self, text: str) -> np.ndarray:
        """Return the rows of a text's pieces, in order."""
        return np.frombuffer(self._packed_text(text), np.int32)

    def of_texts(self, texts: list[str]) -> RaggedRows:
        """Return the rows of each text."""
        return _unpack(list(map(self._packed_text, texts)))

    def of_words(self, words: list[str]) -> RaggedRows:
        """Return the rows that each word has in the middle of a text."""
        return _unpack(self._recall_or_cut([self._word_start + word for word in words]))

    def with_spans(self, text: str) -> list[tuple[str, int, tuple[int, int]]]:
        """Return each piece of a text with its row, and where it starts and stops."""
        encoding = self.encode(text)
        rows = self._row_of_id.take(encoding.ids).tolist()
        found = zip(encoding.tokens, rows, encoding.offsets, strict=True)
        return [piece for piece in found if piece[1] >= 0]

    def count_words(self, texts: list[str]) -> tuple[int, int, float]:
        """Return the number of words, of those that are one piece, and the bytes per piece."""
        n_words = n_whole = n_pieces = n_bytes = 0
        for text in texts:
            encoding = self.encode(text)
            words: dict[int, list[int]] = {}
            for token, word in enumerate(encoding.word_ids):
                words.setdefault(word, []).append(token)
            ids, offsets = encoding.ids, encoding.offsets
            for tokens in words.values():
                # Some tokenizers leave punctuation on a word, and then cut it off as a piece.
                parts = [(text[slice(*offsets[token])].strip(), ids[token]) for token in tokens]
                parts = [part for part in parts if any(map(str.isalpha, part[0]))]
                known = [part for part, at in parts if self._row_of_id[at] >= 0]
                n_words += bool(parts)
                n_whole += len(known) == len(parts) == 1
                n_pieces += len(parts)
                n_bytes += len("".join(known).encode("utf-8", "replace"))
        return n_words, n_whole, n_bytes / max(n_pieces, 1)

    def split_words(self, chunks: list[str]) -> list[list[str]]:
        """Return the words of each chunk, in the form in which the vocabulary would list them."""
        normalizer, splitter = self.tokenizer.normalizer, self.tokenizer.pre_tokenizer
        texts = (self._word_start + _encodable(chunk) for chunk in chunks)
        forms = map(normalizer.normalize_str, texts) if normalizer else texts
        if not splitter:
            return [[form] for form in forms]
        return [[word for word, _ in splitter.pre_tokenize_str(form)] for form in forms]

    def extended(self, words: list[str], rows: np.ndarray) -> PieceRows:
        """Return the tokenizer with more tokens, which are forms from ``split_words``."""
        definition, first = self._definition(), len(self._row_of_id)
        model = definition["model"]
        if model["type"] == "Unigram":
            # A little likelier than the pieces that it replaces, so that only it changes.
            score_of = dict(model["vocab"])
            for word in words:
                parts = self.tokenizer.model.tokenize(word)
                model["vocab"].append([word, sum(score_of.get(p.value, 0) for p in parts) + 1e-3])
        else:
            model["vocab"] |= {word: first + at for at, word in enumerate(words)}
            if model["type"] == "BPE":
                model["ignore_merges"] = True
        return _stored(definition, np.concatenate([self._row_of_id, rows]))

    def pruned(self, is_kept: np.ndarray) -> PieceRows:
        """Return the tokenizer without the tokens of other rows, where it can do without them.

        A text whose pieces are all kept is cut as before. Single characters always stay.
        """
        definition, rows = self._definition(), self._row_of_id
        model = definition["model"]
        if model["type"] not in ("WordPiece", "Unigram") or model.get("byte_fallback"):
            return self.stored
        stays = (rows < 0) | is_kept[rows]
        for token, at in self.tokenizer.get_vocab().items():
            stays[at] |= len(token.removeprefix("##").removeprefix("\u2581")) < 2
            stays[at] |= token == model.get("unk_token") or at == model.get("unk_id")
        stays[[token["id"] for token in definition["added_tokens"]]] = True
        new_id = (np.cumsum(stays) - 1).tolist()
        for token in definition["added_tokens"]:
            token["id"] = new_id[token["id"]]
        if model["type"] == "Unigram":
            model["vocab"] = [entry for at, entry in enumerate(model["vocab"]) if stays[at]]
            model["unk_id"] = None if model["unk_id"] is None else new_id[model["unk_id"]]
        else:
            model["vocab"] = {t: new_id[at] for t, at in model["vocab"].items() if stays[at]}
        return _stored(definition, rows[stays])

    def _definition(self) -> dict[str, Any]:
        """Return the JSON with every token in the model, so that new ids follow the old."""
        definition = json.loads(self.tokenizer.to_str())
        definition["post_processor"] = None  # it names ids, and is never run
        vocabulary = definition["model"]["vocab"]
        for token in sorted(definition["added_tokens"], key=lambda token: token["id"]):
            if isinstance(vocabulary, dict):
                vocabulary.setdefault(token["content"], token["id"])
            elif token["id"] == len(vocabulary):
                vocabulary.append([token["content"], 0.0])
        return definition

    def __reduce__(self) -> tuple[Any, ...]:
        return Pieces, (self.stored,)


def _stored(definition: dict[str, Any], rows: np.ndarray) -> PieceRows:
    text = json.dumps(definition, ensure_ascii=False, separators=(",", ":"))
    return PieceRows(text, rows.astype(np.int32))
