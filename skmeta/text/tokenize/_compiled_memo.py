"""The memo for large work: pieces and their tokens in arrays, which small kernels read."""

import numpy as np

from skmeta._utils import strings
from skmeta._utils.arrays import with_room
from skmeta._utils.compiled import compiling_pays, kernel
from skmeta._utils.strings import EMPTY
from skmeta.text.reading import Numbering
from skmeta.text.tokenize._batch import cut_pieces
from skmeta.text.tokenize._characters import SEPARATOR
from skmeta.text.tokenize._compounds import may_join
from skmeta.text.tokenize._memo import Tokens
from skmeta.text.tokenize._rules import Cutter


def compiled_memo_pays(seconds: float) -> bool:
    """Tell whether to compile the kernels, for work that takes so long without them."""
    return compiling_pays(_replay, seconds / 2)  # there are several


@kernel
def _mark_joins(numbers: np.ndarray, facts: np.ndarray, bits: np.ndarray, out: np.ndarray) -> None:
    for piece in range(1, len(numbers)):
        out[piece] = may_join(bits, facts[numbers[piece - 1], 3], facts[numbers[piece], 2])


@kernel
def _replay(
    numbers: np.ndarray,
    bounds: np.ndarray,
    facts: np.ndarray,
    tokens: np.ndarray,
    keep_punctuation: bool,
    rows: np.ndarray,
    lengths: np.ndarray,
) -> int:
    count = 0
    for text in range(len(lengths)):
        count_before = count
        for number in numbers[bounds[text] : bounds[text + 1]]:
            for at in range(facts[number, 0], facts[number, 1]):
                rows[np.uint64(count)] = tokens[np.uint64(at)] >> 1
                count += (keep_punctuation | ~tokens[np.uint64(at)]) & 1
        lengths[text] = count - count_before
    return count


class CompiledMemo:
    """The pieces by number, and their tokens."""

    def __init__(self, cutter: Cutter) -> None:
        self._cutter, self.n_bytes_cut = cutter, 0
        self._numbering = Numbering(1)  # piece 0 is the empty one
        # As in ``Cuts``.
        self._facts = np.zeros((1, 4), np.int64)
        self._tokens, self._n_tokens = np.zeros(0, np.int64), 0
        self._unknown: list[str] = []

    @property
    def nbytes(self) -> int:
        """Roughly the memory that it takes."""
        arrays = self._numbering, self._facts, self._tokens
        return sum(array.nbytes for array in arrays) + 80 * len(self._unknown)

    def tokenize(self, texts: list[str], keep_punctuation: bool, list_unknown: bool) -> Tokens:
        """Return the tokens of some texts."""
        joined = SEPARATOR.join(["", *texts, " " * Numbering.MARGIN])
        data = np.frombuffer(joined.encode("utf-8", "surrogatepass"), np.uint8)
        offsets = np.flatnonzero(data == ord(SEPARATOR))
        if len(offsets) > len(texts) + 1:
            texts = [text.replace(SEPARATOR, " ") for text in texts]
            return self.tokenize(texts, keep_punctuation, list_unknown)
        is_text = data > ord(" ")
        edges = (np.flatnonzero(is_text[1:] != is_text[:-1]) + 1).reshape(-1, 2)
        bounds = np.searchsorted(edges.ravel(), offsets, side="right") // 2
        numbers = self._numbers_of(data, edges)
        if self._cutter.joins:
            joins = np.zeros(len(numbers) + 1, bool)  # with the piece before
            _mark_joins(numbers, self._facts, self._cutter.bits, joins)
            joins[bounds] = False
            firsts, lasts = np.flatnonzero(joins[1:] != joins[:-1]).reshape(-1, 2).T
            numbers[joins[:-1]] = 0
            numbers[firsts] = self._numbers_of(
                data, np.stack([edges[firsts, 0], edges[lasts, 1]], 1)
            )
        rows, lengths = np.empty(len(data), np.int32), np.empty(len(texts), np.int64)
        count = _replay(numbers, bounds, self._facts, self._tokens, keep_punctuation, rows, lengths)
        rows = rows[:count]
        unknown = [self._unknown[~row] for row in rows[rows < 0].tolist()] if list_unknown else []
        return Tokens(np.maximum(rows, EMPTY), lengths, unknown)

    def _numbers_of(self, data: np.ndarray, edges: np.ndarray) -> np.ndarray:
        """Return the numbers of the pieces between some edges, and learn those that are new."""
        numbers, new = self._numbering(data, edges)
        if len(new):
            self._learn(*strings.take_spans(data, new[:, 0], new[:, 1] + 1))
        return numbers

    def _learn(self, buffer: np.ndarray, offsets: np.ndarray) -> None:
        """Cut pieces, each of which comes with the space after it."""
        buffer[offsets[1:] - 1] = ord(SEPARATOR)
        self.n_bytes_cut += len(buffer)
        facts, tokens = cut_pieces(self._cutter, buffer, offsets, self._unknown)
        facts[:, :2] += self._n_tokens
        n_known = self._numbering.count - len(facts)
        self._facts = with_room(self._facts, n_known, len(facts))
        self._facts[n_known:][: len(facts)] = facts
        self._tokens = with_room(self._tokens, self._n_tokens, len(tokens))
        self._tokens[self._n_tokens :][: len(tokens)] = tokens
        self._n_tokens += len(tokens)
