"""The tokenizer of the multilingual table: XLM-R's pieces, with case folded and marks split off."""

import json
import math
from collections import Counter, defaultdict
from pathlib import Path

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers

START = "\u2581"
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\x{30fc}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = rf"[{_UNSPACED}][{_UNSPACED}\p{{M}}]*|[\p{{L}}\p{{M}}&&[^{_UNSPACED}]]+|\p{{N}}+|\S"
# The optional vowels of Hebrew and Arabic, and the dot that a lower-cased İ leaves.
_OPTIONAL = r"\x{591}-\x{5bd}\x{5bf}\x{5c1}\x{5c2}\x{640}\x{64b}-\x{652}\x{670}\x{307}"
_INVISIBLE = r"\p{Cf}\x{fe00}-\x{fe0f}\x{1f3fb}-\x{1f3ff}"
_DROP_UNSPACED = pre_tokenizers.Split(Regex(f"[{_UNSPACED}]"), "removed")


def make_tokenizer(shares: dict[str, float]) -> Tokenizer:
    """Return the tokenizer of some pieces, given each one's share of all text."""
    scores = [(piece, round(math.log(share), 2)) for piece, share in shares.items()]
    tokenizer = Tokenizer(models.Unigram([*scores, ("<unk>", 0.0)], unk_id=len(scores)))
    tokenizer.normalizer = normalizers.Sequence(
        [
            # Thai and Persian part words by a space or a joiner of no width.
            normalizers.Replace(Regex(r"[\p{Cc}\x{200b}\x{200c}\x{2581}]"), " "),
            normalizers.Replace(Regex(f"[{_INVISIBLE}]"), ""),
            normalizers.NFKC(),
            normalizers.Lowercase(),
            normalizers.Replace(Regex(f"[{_OPTIONAL}]"), ""),
            # These three do not come back from capitals.
            *(normalizers.Replace(*pair) for pair in [("ß", "ss"), ("ς", "σ"), ("ı", "i")]),
        ]
    )
    words = pre_tokenizers.Split(Regex(_WORD), "removed", invert=True)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([words, pre_tokenizers.Metaspace()])
    tokenizer.decoder = decoders.Metaspace()
    return tokenizer


def is_unspaced(text: str) -> bool:
    """Tell whether a text starts in a script that puts no spaces between words."""
    return not _DROP_UNSPACED.pre_tokenize_str(text[:1])


def fold_pieces(definition: Path) -> dict[str, dict[int, float]]:
    """Return the new pieces, commonest first, each with the ids and shares of its old forms."""
    tokenizer = make_tokenizer({START: 1})
    folded: dict[str, dict[int, float]] = defaultdict(dict)
    for at, (piece, score) in enumerate(json.loads(definition.read_bytes())["model"]["vocab"]):
        text = tokenizer.normalizer.normalize_str(piece).strip()
        words = tokenizer.pre_tokenizer.pre_tokenize_str(text)
        if not score or len(words) > 1 or not (words or piece == START):
            continue
        is_symbol = len(text) == 1 and len(tokenizer.pre_tokenizer.pre_tokenize_str(text * 2)) == 2
        # Where words follow no space, a piece means the same after one.
        is_first = piece.startswith(START) and not is_unspaced(text)
        folded[START * (is_first or is_symbol or not text) + text][at] = math.exp(score)
    totals = Counter({piece: sum(shares.values()) for piece, shares in folded.items()})
    return {piece: folded[piece] for piece, _ in totals.most_common()}
