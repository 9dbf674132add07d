import sys

import numpy as np
import pytest

from skmeta.text.reading import Memo
from skmeta.text.reading._numbering import Numbering, find_chunks


@pytest.mark.parametrize("n_buckets", [1, 7, 10**6])
def test_chunks_are_numbered_as_a_dictionary_would(n_buckets):
    rng, numbering, number_of = np.random.default_rng(0), Numbering(3, n_buckets), {}
    for _ in range(3):
        # Empty chunks, zero bytes, and long chunks that differ only at their end.
        chunks = [
            b"x" * rng.choice([0, 7, 15, 40]) + bytes(rng.choice([0, 255], size).tolist())
            for size in rng.integers(5, size=100)
        ]
        text, ends = b"".join(chunks) + b"y" * Numbering.MARGIN, np.cumsum([0, *map(len, chunks)])
        numbers, new = numbering(np.frombuffer(text, np.uint8), np.stack([ends[:-1], ends[1:]], 1))
        unseen = [chunk for chunk in dict.fromkeys(chunks) if chunk not in number_of]
        assert [text[start:stop] for start, stop in new] == unseen
        assert numbers.tolist() == [number_of.setdefault(c, 3 + len(number_of)) for c in chunks]


@pytest.mark.parametrize("separator", [None, " "])
def test_chunks_are_found_where_python_splits(separator, path):
    every = "a".join(map(chr, [*range(0x4100), 0xD800, 0xFEFF, sys.maxunicode]))
    texts = ["", " a  b ", every, "\u3000", "", "é"]
    data, (edges, bounds) = find_chunks(texts, separator, path == "compiled")
    found = [data[start:stop].tobytes().decode("utf-8", "surrogatepass") for start, stop in edges]
    expected = [list(filter(None, text.split(separator))) for text in texts]
    assert [found[bounds[at] : bounds[at + 1]] for at in range(len(texts))] == expected


@pytest.mark.parametrize("separator", [None, " "])
def test_much_text_is_numbered_as_each_text_alone_is(separator, path):
    rng = np.random.default_rng(0)
    parts = ["a", "a" * 7, "\0", "\x0f", "é", " ", " ", "\u2009"]
    texts = ["".join(parts[at] for at in row) for row in rng.integers(8, size=(4000, 25))]
    together, alone = Memo(), Memo()
    numbers, bounds = together.split(texts, separator)
    expected = [alone.split([text], separator).values for text in texts]
    assert together.chunks == alone.chunks
    assert np.array_equal(numbers, np.concatenate(expected))
    assert np.diff(bounds).tolist() == list(map(len, expected))
    assert together.split([" " * 200_000], separator).bounds.tolist() == [0, 0]
