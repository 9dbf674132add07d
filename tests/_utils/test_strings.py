from itertools import count

import numpy as np
import pytest

from skmeta._utils import strings


def random_words(seed, count):
    rng = np.random.default_rng(seed)
    letters = "ab\0\nä😀"
    return [
        "".join(letters[i] for i in rng.integers(6, size=n)) for n in rng.integers(6, size=count)
    ]


def test_both_paths_build_the_same_index(monkeypatch):
    packed = strings.pack([*random_words(2, 3000), "long" * 100])
    indexes = []
    for pays in (False, True):
        monkeypatch.setattr(strings, "compiling_pays", lambda *_, pays=pays: pays)
        indexes.append(strings.build_index(packed[0], packed[1][7:])[0])
    assert np.array_equal(*indexes)


@pytest.mark.usefixtures("path")
@pytest.mark.parametrize("count", [0, 1, 2, 1000])
def test_index_agrees_with_a_dict(count):
    words, queries = random_words(0, count), random_words(1, 500)
    packed = strings.pack(words)
    assert strings.unpack(*packed) == words
    expected = {}
    for row, word in enumerate(words):
        expected.setdefault(word, row)
    index, first = strings.build_index(*packed)
    assert first.tolist() == [expected[word] for word in words]
    found = strings.find_rows(*packed, strings.read_only(index), *strings.pack(queries))
    assert found.tolist() == [expected.get(word, strings.EMPTY) for word in queries]


@pytest.mark.usefixtures("path")
def test_take():
    packed = strings.pack(["a", "", "päivä"])
    assert strings.unpack(*strings.take(*packed, np.array([2, 2, 1, 0]))) == ["päivä"] * 2 + [
        "",
        "a",
    ]
    assert strings.unpack(packed[0], packed[1][1:]) == ["", "päivä"]


def test_the_hash_that_native_files_rely_on():
    fnv_of_foobar = 0x85944171F73967E8
    expected = (fnv_of_foobar ^ fnv_of_foobar >> 32) & 0xFFFFFFFF
    assert strings.hash_bytes(strings.pack(["foobar"])[0], 0, 6) == expected


def test_many_words_are_found_as_one_is(path):
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("abä"), size)) for size in rng.geometric(0.1, 3000) - 1]
    listed = list(dict.fromkeys(words[:1500]))
    buffer, offsets = strings.pack(listed)
    index, row_of = strings.build_index(buffer, offsets)[0], dict(zip(listed, count()))
    found = strings.find_rows(buffer, offsets, index, *strings.pack(words))
    assert found.tolist() == [row_of.get(word, -1) for word in words]
    assert [strings.find_row(buffer, offsets, index, word) for word in words] == found.tolist()
