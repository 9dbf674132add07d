"""What the tokenizer remembers, so that it cuts each distinct piece of text only once.

A piece is a stretch of text between spaces, such as ``dog.``, or several such stretches if a
listed phrase may bridge the spaces between them. No token reaches out of its piece.
"""

from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, pairwise
from typing import Any

import numpy as np

from skmeta._utils.strings import EMPTY
from skmeta.text.tokenize._compounds import may_join
from skmeta.text.tokenize._rules import Cut, Cutter, Token

_MAX_PAIRS = 2**16


@dataclass
class Tokens:
    """The tokens of several texts, one text after another."""

    rows: np.ndarray  # of each token in the vocabulary, or EMPTY
    lengths: np.ndarray  # of each text, in tokens
    unknown: list[str]  # the tokens whose row is EMPTY, if they were asked for

    @classmethod
    def concatenate(cls, parts: list["Tokens"]) -> "Tokens":
        """Return the tokens of consecutive blocks of texts."""
        return cls(
            np.concatenate([part.rows for part in parts]),
            np.concatenate([part.lengths for part in parts]),
            list(chain.from_iterable(part.unknown for part in parts)),
        )

    @classmethod
    def gather(cls, texts: list[list[Any]], keep_punctuation: bool, list_unknown: bool) -> "Tokens":
        """Return the tokens of texts that are each a list of ``Token``."""
        if not keep_punctuation:
            texts = [[t for t in text if type(t) is str or not t & 1] for text in texts]
        flat = list(chain.from_iterable(texts))
        return cls(
            np.array([EMPTY if type(token) is str else token >> 1 for token in flat], np.int32),
            np.array(list(map(len, texts)), np.int64),
            [token for token in flat if type(token) is str] if list_unknown else [],
        )


class PlainMemo(dict[str, Cut]):
    """The memo for small work: the cut of each piece."""

    def __init__(self, cutter: Cutter) -> None:
        self._cutter, self._nbytes, self.n_bytes_cut = cutter, 0, 0
        # Python would spend two thirds of its time on asking the filter.
        self._may_join = lru_cache(_MAX_PAIRS)(partial(may_join.plain, cutter.bits.data))

    @property
    def nbytes(self) -> int:
        """Roughly the memory that it takes."""
        return self._nbytes + 150 * self._may_join.cache_info().currsize

    def __missing__(self, piece: str) -> Cut:
        cut = self[piece] = self._cutter.cut(piece)
        self.n_bytes_cut += len(piece.encode("utf-8", "replace"))
        self._nbytes += 330 + 4 * len(piece) + 60 * len(cut[0])
        return cut

    def tokens_of(self, text: str) -> list[Token]:
        """Return the tokens of a text."""
        pieces = text.split()
        cuts = list(map(self.__getitem__, pieces))
        if self._cutter.joins:
            joins = self._may_join
            ends = [at for at in range(1, len(cuts)) if not joins(cuts[at - 1][2], cuts[at][1])]
            if len(ends) + 1 < len(cuts):
                cuts = [self[" ".join(pieces[a:b])] for a, b in pairwise([0, *ends, len(cuts)])]
        return [token for cut in cuts for token in cut[0]]

    def tokenize(self, texts: list[str], keep_punctuation: bool, list_unknown: bool) -> Tokens:
        """Return the tokens of some texts."""
        return Tokens.gather(list(map(self.tokens_of, texts)), keep_punctuation, list_unknown)
