"""Which chunks of an English text are negated: the few that follow "not" in its clause."""

import re

import numpy as np

from skmeta._utils.arrays import Ragged
from skmeta.text.reading._memo import Memo

_REACH = 4
# What a chunk does to those after it.
_SILENT, _WORD, _ENDS, _NEGATES = range(4)
_NEGATIONS = frozenset(
    """not no never neither nor none nothing without cannot hardly barely scarcely dont doesnt didnt
    isnt arent wasnt werent cant wont couldnt wouldnt shouldnt havent hasnt hadnt aint""".split()  # noqa: SIM905
)
_CONTRASTS = frozenset(["but", "yet", "however", "although", "though", "only", "because"])
_END_OF_CLAUSE = re.compile(r"[.,;:!?)]|--|\u2014").search


def is_negation(word: str) -> bool:
    """Tell whether a word in lower case negates what follows it."""
    return word in _NEGATIONS or word.endswith("n't")


def _role(chunk: str) -> int:
    word = chunk.lower()
    if not word.isalpha():
        if _END_OF_CLAUSE(word):
            return _ENDS
        if not (word := word.strip(" \"'(")):
            return _SILENT
    if is_negation(word):
        return _NEGATES
    return _ENDS if word in _CONTRASTS else _WORD


def _roles(chunks: list[str]) -> Ragged:
    return Ragged(np.fromiter(map(_role, chunks), np.int8, len(chunks)), np.arange(len(chunks) + 1))


def find_negated(memo: Memo, chunks: Ragged) -> np.ndarray:
    """Return the places of the negated ones among the chunks of some texts."""
    roles = memo.cuts(_roles).values.take(chunks.values)
    if _NEGATES not in roles.tobytes():
        return np.empty(0, np.intp)
    # What stands before each chunk; at a text's start, that ends the last text's clause.
    before = np.empty(len(roles) + 1, np.int8)
    before[1:], before[chunks.bounds] = roles, _ENDS
    before = before[:-1]
    last = np.maximum.accumulate((before >= _ENDS) * np.arange(len(before)))
    n_words = (before == _WORD).cumsum()
    is_negated = (before[last] == _NEGATES) & (n_words - n_words[last] < _REACH)
    return (is_negated & (roles != _SILENT)).nonzero()[0]
