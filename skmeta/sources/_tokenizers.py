"""Tell which tokens of a subword vocabulary can stand as whole words."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from skmeta._utils.decoding import as_text
from skmeta.formats import VectorFileError
from skmeta.sources._repository import read_json

_WORD_LIST = "whitespacetokenizer_config.json"  # of sentence-transformers' WordEmbeddings
# In order of preference: only the first says how the tokenizer works.
VOCABULARY_FILES = ("tokenizer.json", "vocab.txt", "vocab.json", _WORD_LIST)

_PLACEHOLDER = re.compile(r"\[(unused\d+|PAD|UNK|CLS|SEP|MASK)\]|PADDING_TOKEN|<[^<>\w]*\w[^<>]*>")
_SENTENCEPIECE_SPACE = "\u2581"
_BYTE_LEVEL_SPACE = "\u0120"
# Thai and Lao, Myanmar, Khmer, kana and ideographs. Their words follow no space, so bear no mark.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3041-\u30ff\u3400-\u9fff"
    "\uf900-\ufaff\U00020000-\U0003ffff]+"
)


def _byte_level_alphabet() -> dict[int, int]:
    """Map GPT-2's stand-ins to bytes: a printable byte is itself, the rest count up from 256."""
    printable = {*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)}
    return dict(enumerate((byte for byte in range(256) if byte not in printable), start=256))


_BYTE_OF = _byte_level_alphabet()


class WholeWords(NamedTuple):
    """The words of a vocabulary, with their rows in the model's token table."""

    words: list[str]
    rows: list[int]
    by_probability: bool


class _Scheme(NamedTuple):
    """How a vocabulary marks the edges of words."""

    start: str = ""
    continuation: str = ""
    end: str = ""
    byte_level: bool = False

    def word_of(self, token: str) -> str | None:
        if not token.startswith(self.start) or not token.endswith(self.end):
            return None
        if self.continuation and token.startswith(self.continuation):
            return None
        word = token.removeprefix(self.start).removesuffix(self.end)
        if self.byte_level:
            try:
                return word.translate(_BYTE_OF).encode("latin-1").decode()
            except UnicodeError:  # a part of a character
                return None
        return word.replace(self.start, " ") if self.start else word


def _steps(step: Any) -> Iterator[dict[str, Any]]:
    """Yield a step of a tokenizer, and the steps in it if it is a sequence."""
    if isinstance(step, dict):
        yield step
        for inner in step.get("pretokenizers") or step.get("decoders") or ():
            yield from _steps(inner)


def _scheme_of(tokenizer: dict[str, Any], tokens: dict[str, int], path: Path | str) -> _Scheme:
    model = tokenizer["model"]
    steps = [*_steps(tokenizer.get("pre_tokenizer")), *_steps(tokenizer.get("decoder"))]
    by_type = {step.get("type"): step for step in steps}
    byte_level = "ByteLevel" in by_type
    if model.get("end_of_word_suffix"):
        return _Scheme(end=model["end_of_word_suffix"], byte_level=byte_level)
    if byte_level:
        return _Scheme(start=_BYTE_LEVEL_SPACE, byte_level=True)
    if "Metaspace" in by_type:
        return _Scheme(start=by_type["Metaspace"].get("replacement", _SENTENCEPIECE_SPACE))
    if model.get("continuing_subword_prefix"):
        return _Scheme(continuation=model["continuing_subword_prefix"])
    if model.get("type") == "WordLevel":
        return _Scheme()
    # The file does not say, so go by the mark that a good share of the tokens carry.
    marked = {
        _Scheme(start=_SENTENCEPIECE_SPACE): sum(t[:1] == _SENTENCEPIECE_SPACE for t in tokens),
        _Scheme(start=_BYTE_LEVEL_SPACE, byte_level=True): sum(
            t[:1] == _BYTE_LEVEL_SPACE for t in tokens
        ),
        _Scheme(continuation="##"): sum(t[:2] == "##" for t in tokens),
    }
    scheme = max(marked, key=marked.__getitem__)
    if marked[scheme] <= len(tokens) // 100:
        raise VectorFileError(
            f"Cannot tell the whole words of {path} from its word pieces: it is not a WordPiece, "
            "SentencePiece or byte-level BPE vocabulary. Use embed_words with the model instead."
        )
    return scheme


def _read_tokenizer(path: Path) -> Any:
    """Return any of the vocabulary files in the layout of tokenizer.json."""
    if path.name == "tokenizer.json":
        return read_json(path)
    if path.name == _WORD_LIST:
        words = read_json(path)["vocab"]
        return {"model": {"type": "WordLevel", "vocab": {w: row for row, w in enumerate(words)}}}
    if path.name == "vocab.json":
        return {"model": {"vocab": read_json(path)}}
    with path.open("rb") as file, as_text(file, None, newline=None) as text:
        lines = text.read().rstrip("\n").split("\n")
    return {"model": {"vocab": {token.rstrip(" \t"): row for row, token in enumerate(lines)}}}


def _whole_words(tokenizer: dict[str, Any], path: Path | str) -> WholeWords:
    tokens = tokenizer["model"]["vocab"]
    scores = []
    if isinstance(tokens, list):
        scores = [score for _, score in tokens]
        tokens = {token: row for row, (token, _) in enumerate(tokens)}
    scheme = _scheme_of(tokenizer, tokens, path)
    word_of_row = {row: scheme.word_of(token) for token, row in tokens.items()}
    for added in tokenizer.get("added_tokens") or ():
        if added.get("special"):
            word_of_row[added["id"]] = None
        else:
            word_of_row.setdefault(added["id"], added["content"].removeprefix(scheme.start))
    row_of: dict[str, int] = {}
    for row, word in sorted(word_of_row.items()):
        if word and word.split() == [word] and not _PLACEHOLDER.fullmatch(word):
            row_of.setdefault(word, row)
    for token, row in tokens.items() if scheme.start else ():
        word = scheme.word_of(scheme.start + token)
        if word and _UNSPACED.fullmatch(word):
            row_of.setdefault(word, row)
    row_of = dict(sorted(row_of.items(), key=lambda item: item[1]))
    if not row_of:
        raise ValueError("it has no whole word")
    # A unigram model lists its pieces by probability. Merge order only hints at frequency.
    listed = [scores[row] for row in row_of.values() if row < len(scores) and scores[row] < 0]
    by_probability = len(set(listed)) > 1 and listed == sorted(listed, reverse=True)
    return WholeWords(list(row_of), list(row_of.values()), by_probability)


def read_whole_words(path: Path | str) -> WholeWords:
    """Return the tokens that a word can be on its own, without their marks, in their order.

    A string is the JSON of a tokenizer, and not its path.
    """
    try:
        if isinstance(path, str):
            return _whole_words(json.loads(path), "the tokenizer")
        return _whole_words(_read_tokenizer(path), path)
    except VectorFileError:
        raise
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise VectorFileError(
            f"{path!s:.200} is not a tokenizer's vocabulary ({error!r}). Save it again with the "
            "tokenizer's save_pretrained."
        ) from None
