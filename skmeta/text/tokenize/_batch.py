"""Cut many pieces of text at once.

Compiled code takes the longest runs of atoms that may be tokens, and they are looked up together.
``Cutter`` gets the few pieces in which the rules need to look up something else.
"""

from typing import NamedTuple

import numpy as np

from skmeta._utils import strings
from skmeta._utils.compiled import kernel
from skmeta._utils.strings import EMPTY
from skmeta.embedding import fold
from skmeta.text.tokenize._characters import PUNCTUATION, Atoms
from skmeta.text.tokenize._compounds import NO_ATOM, candidates
from skmeta.text.tokenize._rules import (
    APOSTROPHE,
    JOINER_BETWEEN_WORDS,
    LETTER_T,
    Cutter,
    is_mark,
    may_be_token,
    may_precede_clitic,
)

_MIN_BYTES = 100
_TAB = ord("\t")
# What is known of a run: that it is punctuation, of several atoms, or in need of the other rules.
_IS_MARK, _IS_COMPOUND, _IS_DOUBTFUL = 1, 2, 4


class Cuts(NamedTuple):
    """The tokens of some pieces, in no order."""

    facts: np.ndarray  # where a piece's tokens start and stop, and its first and last atoms' codes
    tokens: np.ndarray  # as ``Token``; an unlisted word has the row ~(its position in unknown)


@kernel
def _longest_runs(
    data: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    kinds: np.ndarray,
    gaps: np.ndarray,
    codes: np.ndarray,
    bounds: np.ndarray,
    bits: np.ndarray,
    joins: bool,
    facts: np.ndarray,
    flags: np.ndarray,
    buffer: np.ndarray,
    offsets: np.ndarray,
) -> int:
    """Write the pieces' facts, and the runs' flags and spellings; return the number of runs."""
    count = size = offsets[0] = 0
    for piece in range(len(facts)):
        first, stop = bounds[piece], bounds[piece + 1]
        facts[piece, 0] = count
        facts[piece, 2] = codes[first] if first < stop else NO_ATOM
        facts[piece, 3] = codes[stop - 1] if first < stop else NO_ATOM
        while first < stop:
            may_join = joins and kinds[first] != PUNCTUATION
            last, lengths = first, candidates(bits, codes, gaps, first, stop, may_join)
            end = first
            while lengths > 1:
                end, lengths = end + 1, lengths >> 1
                if lengths & 1 and may_be_token(
                    kinds, gaps, codes, first, end, stops[end] - starts[end]
                ):
                    last = end
            is_doubtful = may_precede_clitic(kinds, gaps, codes, first, last) or (
                last < first + 2 < stop
                and codes[first + 1] == APOSTROPHE
                and codes[first + 2] == LETTER_T
            )
            flags[count] = (
                _IS_MARK * is_mark(kinds, first, last)
                + _IS_COMPOUND * (last > first)
                + _IS_DOUBTFUL * is_doubtful
            )
            for atom in range(first, last + 1):
                buffer[size] = _TAB
                size += atom > first and gaps[atom]
                for at in range(starts[atom], stops[atom]):
                    buffer[np.uint64(size)] = data[np.uint64(at)]
                    size += 1
            first, count = last + 1, count + 1
            offsets[count] = size
        facts[piece, 1] = count
    return count


def _guess(
    cutter: Cutter, pieces: bytes, facts: np.ndarray, unknown: list[str]
) -> tuple[np.ndarray, list[int]]:
    """Write the facts by the longest runs; return the tokens, and the pieces that may be wrong."""
    atoms = Atoms.of(pieces)
    flags, buffer = np.empty(len(atoms.kinds), np.uint8), np.empty(len(atoms.data), np.uint8)
    offsets = np.empty(len(flags) + 1, np.int64)
    count = _longest_runs(*atoms, cutter.bits, bool(cutter.joins), facts, flags, buffer, offsets)
    flags, offsets = flags[:count], offsets[: count + 1]
    rows = cutter.spellings.find_packed(buffer, offsets, cutter.case)

    is_listed = rows != EMPTY
    is_doubtful = flags >= np.where(is_listed, _IS_DOUBTFUL, _IS_COMPOUND)
    unlisted = np.flatnonzero(~is_listed & (flags == 0))
    words = strings.unpack(*strings.take(buffer, offsets, unlisted))
    if not (joined := "".join(words)).isascii():
        if JOINER_BETWEEN_WORDS.search(joined):
            is_doubtful[unlisted] = [bool(JOINER_BETWEEN_WORDS.search(word)) for word in words]
        words = list(map(fold, words))
    rows[unlisted] = ~np.arange(len(unknown), len(unknown) + len(words))
    unknown += words
    doubtful = facts[:, 1].searchsorted(np.flatnonzero(is_doubtful), "right")
    tokens = 2 * rows + (flags & _IS_MARK)
    if len(dropped := np.flatnonzero(~is_listed & (flags == _IS_MARK))):
        facts[:, :2] -= dropped.searchsorted(facts[:, :2])
        tokens = np.delete(tokens, dropped)
    return tokens, list(dict.fromkeys(doubtful.tolist()))


def cut_pieces(cutter: Cutter, buffer: np.ndarray, offsets: np.ndarray, unknown: list[str]) -> Cuts:
    """Return what ``cutter.cut`` gives for each piece, and add unlisted words to ``unknown``.

    Each piece ends in ``SEPARATOR``.
    """
    pieces, facts = buffer.tobytes(), np.empty((len(offsets) - 1, 4), np.int64)
    tokens, doubtful = np.empty(0, np.int64), list(range(len(facts)))
    if len(pieces) >= _MIN_BYTES:
        tokens, doubtful = _guess(cutter, pieces, facts, unknown)
    more: list[int] = []
    for at in doubtful:
        piece = pieces[offsets[at] : offsets[at + 1] - 1].decode("utf-8", "surrogatepass")
        own, head, tail = cutter.cut(piece)
        facts[at] = (start := len(tokens) + len(more)), start + len(own), head, tail
        for token in own:
            if isinstance(token, str):
                unknown.append(token)
            more.append(-2 * len(unknown) if isinstance(token, str) else token)
    return Cuts(facts, np.append(tokens, np.array(more, np.int64)))
