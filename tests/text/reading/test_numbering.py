import numpy as np
import pytest

from skmeta.text.reading._numbering import Numbering


@pytest.mark.parametrize("n_buckets", [1, 7, 10**6])
def test_pieces_are_numbered_as_a_dictionary_would(n_buckets):
    rng, numbering, number_of = np.random.default_rng(0), Numbering(3, n_buckets), {}
    for _ in range(3):
        # Empty pieces, zero bytes, and long pieces that differ only at their end.
        pieces = [
            b"x" * rng.choice([0, 7, 15, 40]) + bytes(rng.choice([0, 255], size).tolist())
            for size in rng.integers(5, size=100)
        ]
        text, ends = b"".join(pieces) + b"y" * Numbering.MARGIN, np.cumsum([0, *map(len, pieces)])
        numbers, new = numbering(np.frombuffer(text, np.uint8), np.stack([ends[:-1], ends[1:]], 1))
        unseen = [piece for piece in dict.fromkeys(pieces) if piece not in number_of]
        assert [text[start:stop] for start, stop in new] == unseen
        assert numbers.tolist() == [number_of.setdefault(p, 3 + len(number_of)) for p in pieces]
