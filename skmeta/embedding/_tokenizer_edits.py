"""Give a table's tokenizer more tokens, or fewer."""

import json
from typing import Any

import numpy as np

from skmeta.embedding._pieces import Pieces
from skmeta.formats import PieceRows


def listed_forms(pieces: Pieces, chunks: list[str]) -> list[list[str]]:
    """Return the words of each chunk, in the form in which the vocabulary would list them."""
    return [pieces.split(pieces.word_start + chunk) for chunk in chunks]


def splitting_words(pieces: Pieces) -> Pieces:
    """Return a tokenizer whose model gets one word at a time, as it must to find added words."""
    if len(parts := pieces.split("a a")) > 1:
        return pieces
    definition, space = _definition(pieces), parts[0][-2]
    pattern = {"Regex": rf"(?<=[^{space}])[{space}\n]|(?<=\p{{L}})[.,:;!?]"}
    split = {"type": "Split", "pattern": pattern, "behavior": "MergedWithNext", "invert": False}
    steps = [step for step in (definition["pre_tokenizer"], split) if step]
    definition["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": steps}
    return Pieces(_stored(definition, pieces.row_of_id))


def add_tokens(pieces: Pieces, words: list[str], rows: np.ndarray) -> PieceRows:
    """Return the tokenizer with more tokens, which are forms from ``listed_forms``."""
    definition, first = _definition(pieces), len(pieces.row_of_id)
    model = definition["model"]
    if model["type"] == "Unigram":
        # A little likelier than the pieces that it replaces, so that only it changes.
        score_of = dict(model["vocab"])
        for word in words:
            parts = pieces.tokenizer.model.tokenize(word)
            model["vocab"].append([word, sum(score_of.get(p.value, 0) for p in parts) + 1e-3])
    else:
        model["vocab"] |= {word: first + at for at, word in enumerate(words)}
        if model["type"] == "BPE":
            model["ignore_merges"] = True
    return _stored(definition, np.concatenate([pieces.row_of_id, rows]))


def prune_tokens(pieces: Pieces, is_kept: np.ndarray) -> PieceRows:
    """Return the tokenizer without the tokens of other rows, where it can do without them.

    A text whose pieces are all kept is cut as before. Single characters always stay.
    """
    definition, rows = _definition(pieces), pieces.row_of_id
    model = definition["model"]
    if model["type"] not in ("WordPiece", "Unigram") or model.get("byte_fallback"):
        return pieces.stored
    stays = (rows < 0) | is_kept[rows]
    for token, at in pieces.tokenizer.get_vocab().items():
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


def _definition(pieces: Pieces) -> dict[str, Any]:
    """Return the JSON with every token in the model, so that new ids follow the old."""
    definition = json.loads(pieces.tokenizer.to_str())
    definition["post_processor"] = None  # it names ids, and is never run
    vocabulary = definition["model"]["vocab"]
    for token in sorted(definition["added_tokens"], key=lambda token: token["id"]):
        if isinstance(vocabulary, dict):
            vocabulary.setdefault(token["content"], token["id"])
        elif token["id"] == len(vocabulary):
            vocabulary.append([token["content"], 0.0])
    return definition


def _stored(definition: dict[str, Any], rows: np.ndarray) -> PieceRows:
    text = json.dumps(definition, ensure_ascii=False, separators=(",", ":"))
    return PieceRows(text, rows.astype(np.int32))
