"""The words of a chunk, as n-grams, matches and explanations count them."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from skmeta.embedding import normalize_form

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
# The words of a longer chunk, such as a book without spaces, are never all in memory.
_MAX_LISTED = 2**12


@cache
def _word_pattern() -> re.Pattern[str]:
    # \w leaves out combining marks, without which Hindi or Thai words fall apart.
    marks = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")
    letters = rf"(?:[^\W{_IDEOGRAPHS}]+|[{marks}])++"
    return re.compile(rf"{letters}(?:['\u2019]{letters})*+|\S\ufe0f?")


def word_spans(chunk: str) -> Iterable[tuple[int, int]]:
    """Return where each word lies. A punctuation mark, emoji or ideograph is a word."""
    return map(re.Match.span, _word_pattern().finditer(chunk))


def _plainest(word: str) -> str:
    return normalize_form("NFKC", word).lower()


def split_words(chunk: str) -> Iterable[str]:
    """Return the words at ``word_spans``, in their plainest spelling."""
    if chunk.isascii() and len(chunk) < _MAX_LISTED:
        return (chunk.lower(),) if chunk.isalnum() else _word_pattern().findall(chunk.lower())
    words = map(re.Match.group, _word_pattern().finditer(chunk := chunk.replace("\u2019", "'")))
    return map(str.lower if unicodedata.is_normalized("NFKC", chunk) else _plainest, words)
