"""Notice texts in a language that a table does not know."""

import warnings
from collections.abc import Callable

import numpy as np

from skmeta.embedding import WordVectors
from skmeta.text import LowCoverageWarning

#: From texts to their number of words, of those with a row, and the bytes that a piece holds.
WordCounter = Callable[[list[str]], tuple[int, int, float]]

# A text is judged by its first characters, and a batch by a few of its texts.
_N_JUDGED_TEXTS, _N_JUDGED_CHARACTERS = 50, 1000
_MIN_JUDGED_WORDS, _MIN_JUDGED_CHARACTERS = 8, 40
_USUAL_CHARACTERS_PER_PIECE, _USUAL_ASCII_SHARE = (3.8, 9), 0.9
# Texts are foreign if fewer of their words have a row, and their pieces are smaller.
_MIN_COVERAGE, _MIN_COVERAGE_WITH_PIECES, _MIN_PIECE_BYTES = 0.5, 0.65, 3.5
_MESSAGE = (
    "Most words of these texts are unknown to the table, so their features say little. If they "
    "are not in its language, pass "
    "embedding='hf:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2', or vectors of "
    "their own language."
)


def are_plainly_known(texts: list[str], n_characters: int, n_pieces: int) -> bool:
    """Tell from the number of their pieces, at little cost, that texts need no closer look."""
    low, high = _USUAL_CHARACTERS_PER_PIECE
    if not low * n_pieces <= n_characters <= high * n_pieces:
        return False
    # The marks and digits of a script that is skipped can be as many as usual pieces.
    head = "".join(text[:_N_JUDGED_CHARACTERS] for text in texts[:_N_JUDGED_TEXTS])
    return len(head.encode("ascii", "ignore")) >= _USUAL_ASCII_SHARE * len(head)


def _has_many_scripts(table: WordVectors) -> bool:
    """Tell whether a quarter of the bytes of a table's last words lie outside ASCII."""
    return bool(np.mean(table.words.buffer[-(2**17) :] > 127) >= 0.25)


def warn_if_foreign(
    texts: list[str], table: WordVectors, has_pieces: bool, count_words: WordCounter
) -> None:
    """Warn if a table has rows for few of the words in a sample of the texts."""
    sample = [text[:_N_JUDGED_CHARACTERS] for text in texts[:: len(texts) // _N_JUDGED_TEXTS + 1]]
    if sum(map(len, sample)) < _MIN_JUDGED_CHARACTERS:
        return
    n_words, n_whole, piece_size = count_words(sample)
    is_unknown = n_whole < (_MIN_COVERAGE_WITH_PIECES if has_pieces else _MIN_COVERAGE) * n_words
    # Scripts without spaces make few words of many characters.
    is_enough = n_words >= _MIN_JUDGED_WORDS or not n_whole
    if not (is_unknown and is_enough and piece_size < _MIN_PIECE_BYTES):
        return
    # A table of many scripts cuts the words of its own languages small, too.
    if piece_size < 1 or not _has_many_scripts(table):
        warnings.warn(_MESSAGE, LowCoverageWarning, stacklevel=5)
