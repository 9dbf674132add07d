"""Which chunks of an English text are negated: the few that follow "not" in its clause."""

import re

import numpy as np

from skmeta._utils.arrays import Ragged
from skmeta._utils.compiled import kernel
from skmeta.text.reading import Reading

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


@kernel(_nrt=False)
def _mark(roles: np.ndarray, numbers: np.ndarray, bounds: np.ndarray, out: np.ndarray) -> None:
    for text in range(len(bounds) - 1):
        left = 0
        for chunk in range(bounds[text], bounds[text + 1]):
            role = roles[numbers[chunk]]
            out[chunk] = left > 0
            left = _REACH if role == _NEGATES else 0 if role == _ENDS else left - role


@_mark.in_python
def _(roles: np.ndarray, numbers: np.ndarray, bounds: np.ndarray, out: np.ndarray) -> None:
    # What stands before each chunk; at a text's start, that ends the last text's clause.
    before = np.roll(roles.take(numbers), 1)
    before[bounds[bounds < len(before)]] = _ENDS
    last = np.maximum.accumulate(np.where(before >= _ENDS, np.arange(len(before)), 0))
    n_words = np.cumsum(before == _WORD)
    out[:] = (before[last] == _NEGATES) & (n_words - n_words[last] < _REACH)


def find_negated(reading: Reading, is_compiled: bool) -> np.ndarray:
    """Return whether each chunk of the texts is negated."""
    out = np.empty(len(reading.numbers), bool)
    mark = _mark if is_compiled else _mark.plain
    mark(reading.cuts(_roles).values, reading.numbers, reading.bounds, out)
    return out
