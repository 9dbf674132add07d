"""Cut ASCII chunks as a WordPiece tokenizer would, in a fraction of its time.

A tokenizer spends most of that time on keeping offsets while it normalises and splits. Here those
steps run on many chunks at once, and only an unlisted word reaches the tokenizer's model. Each step
must be one whose effect on ASCII is listed below. Any other tokenizer does all of its own work.
"""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from skmeta._utils.arrays import Ragged

_LEAVE_ASCII = {"NFC", "NFD", "NFKC", "NFKD", "StripAccents"}
# The patterns of the built-in English table, which Python reads as the tokenizer does.
_REPLACED = {r"https?://(t\.co|bit\.ly|goo\.gl|youtu\.be)/\S*", r"([a-z])(?=\1\1)"}
_ALPHANUMERIC = r"\p{L}\p{N}"
_WORD = rf"[{_ALPHANUMERIC}]+(?:(?<=n)'t\b)?"
_FACE_OR_CLITIC = (
    rf"[:;=]['-]?[()]|(?<![{_ALPHANUMERIC}])(?:[:;=]-?[dp]|:-?/|</?3|\^_?\^|-_-)"
    rf"(?![{_ALPHANUMERIC}/])|'(?:s|m|d|re|ve|ll)\b"
)
_ENGLISH_SPLIT = {
    "type": "Split",
    "pattern": {"Regex": rf"{_FACE_OR_CLITIC}|{_WORD}|\S"},
    "behavior": "Removed",
    "invert": True,
}
_MAX_LENGTH = 100

Step = Callable[[str], str]


def _steps(normalizer: dict[str, Any]) -> list[Step | None]:
    """Return what a normalizer does to printable ASCII, with None for a step that is unknown."""
    kind = normalizer.get("type")
    if kind == "Sequence":
        return [step for part in normalizer["normalizers"] for step in _steps(part)]
    if kind in ("BertNormalizer", "Lowercase"):
        return [str.lower] if normalizer.get("lowercase", True) else []
    if kind != "Replace":
        return [] if kind in _LEAVE_ASCII else [None]
    pattern, content = normalizer["pattern"], normalizer["content"]
    if pattern.get("Regex") in _REPLACED and content in ("", "http"):
        return [partial(re.compile(pattern["Regex"]).sub, content)]
    return [None] if pattern.get("String", "").isascii() else []


def _word_pattern(splitter: dict[str, Any] | None) -> str | None:
    if splitter == _ENGLISH_SPLIT:
        # No face starts as a word does, so the commoner of the two may be tried first.
        return rf"{_WORD}|\n|{_FACE_OR_CLITIC}|\S".replace(_ALPHANUMERIC, "A-Za-z0-9")
    return r"[A-Za-z0-9]+|[^ ]" if splitter == {"type": "BertPreTokenizer"} else None


class _Rows(dict[str, bytes]):
    """From a word to the rows of its pieces, as the bytes of int32; from a line break to -1."""

    def __init__(self, id_of: dict[str, int], model: Any, row_of_id: np.ndarray) -> None:
        self._tokenize, self._of_id = model.tokenize, row_of_id.view("V4").tolist()
        for at in np.flatnonzero(row_of_id < 0):
            self._of_id[at] = b""
        super().__init__(zip(id_of, map(self._of_id.__getitem__, id_of.values()), strict=True))
        self["\n"] = np.int32(-1).tobytes()

    def __missing__(self, word: str) -> bytes:
        return b"".join([self._of_id[piece.id] for piece in self._tokenize(word)])


class AsciiCutter:
    """Cuts the chunks that it ``takes``."""

    def __init__(self, steps: list[Any], pattern: str, rows: _Rows) -> None:
        self._steps, self._find_words, self._rows = steps, re.compile(pattern).findall, rows

    @staticmethod
    def takes(chunk: str) -> bool:
        """Tell whether a chunk is short, printable ASCII, without a token such as ``[UNK]``."""
        is_plain = chunk.isascii() and chunk.isprintable()
        return is_plain and "[" not in chunk and len(chunk) <= _MAX_LENGTH

    def cut(self, chunks: list[str]) -> Ragged:
        """Return the rows of each chunk's pieces."""
        text = "\n".join(["", *chunks, ""])
        for step in self._steps:
            text = step(text)
        found = b"".join(map(self._rows.__getitem__, self._find_words(text)))
        [ends] = ((rows := np.frombuffer(found, np.int32)) < 0).nonzero()
        return Ragged(rows[rows >= 0], ends - np.arange(len(ends)))


def make_ascii_cutter(definition: str, model: Any, row_of_id: np.ndarray) -> AsciiCutter | None:
    """Return a cutter that does exactly what a tokenizer does, or None if there is none."""
    if type(model).__name__ != "WordPiece" or model.max_input_chars_per_word < _MAX_LENGTH:
        return None
    parts = json.loads(definition)
    steps = _steps(parts["normalizer"]) if parts.get("normalizer") else []
    pattern, added = _word_pattern(parts.get("pre_tokenizer")), parts.get("added_tokens") or ()
    if pattern is None or None in steps or any(token["content"][:1] != "[" for token in added):
        return None
    return AsciiCutter(steps, pattern, _Rows(parts["model"]["vocab"], model, row_of_id))
