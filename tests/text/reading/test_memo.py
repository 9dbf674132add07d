import gc
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from skmeta import clear_cache
from skmeta._utils.arrays import Ragged
from skmeta._utils.cache import shared_cache
from skmeta.text.reading import Reader, _memo


def code_points(chunks):
    return Ragged.of(map(ord, chunk) for chunk in chunks)


def batch(seed):
    draw = random.Random(seed)
    parts = [*"  ,.é我😀\n\0\u3000\x1e\ud83d", "the ", "cat ", "Passcode", "x" * 30, str(seed)]
    return ["".join(draw.choices(parts, k=draw.randrange(9))) for _ in range(80)]


def check(reader, texts, cutter=code_points):
    values, bounds = reader.read(texts).by_text(cutter)
    for text, start, stop in zip(texts, bounds[:-1], bounds[1:], strict=True):
        assert "".join(map(chr, values[start:stop])) == text.replace(" ", "")


@pytest.mark.parametrize("separator", [None, " "])
def test_chunks_are_those_of_split(separator, path):
    memo = Reader(False).memo()
    for texts in map(batch, range(4)):
        numbers, bounds = memo.split(texts, separator)
        for text, start, stop in zip(texts, bounds[:-1], bounds[1:], strict=True):
            found = [memo.chunks[number] for number in numbers[start:stop]]
            assert found == list(filter(None, text.split(separator)))


def test_threads_share_a_memo(path):
    reader = Reader(False)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda seed: check(reader, batch(seed % 7)), range(20)))


def test_a_chunk_is_cut_once(path):
    reader, seen = Reader(False), []

    def cutter(chunks):
        seen.extend(chunks)
        return code_points(chunks)

    for texts in batch(0), batch(0)[::-1], batch(0)[:1], batch(1):
        check(reader, texts, cutter)
    assert len(seen) == len(set(seen)) > 100


def test_an_interrupt_spoils_no_later_batch(path):
    reader, interrupts = Reader(False), [False, True, False]

    def cutter(chunks):
        if interrupts.pop():
            raise KeyboardInterrupt
        return code_points(chunks)

    check(reader, batch(0), cutter)
    with pytest.raises(KeyboardInterrupt):
        check(reader, batch(1), cutter)
    check(reader, batch(1), cutter)


def test_a_memo_counts_in_the_cache_until_that_is_cleared_or_its_reader_goes():
    reader = Reader(False)
    check(reader, batch(0))
    assert shared_cache.n_bytes == reader.memo().nbytes > 0
    clear_cache()
    assert reader.memo().chunks == []
    check(reader, batch(0))
    del reader
    gc.collect()
    assert shared_cache.n_bytes == 0


def test_a_memo_past_its_limit_is_let_go(monkeypatch, path):
    monkeypatch.setattr(_memo, "_MAX_BYTES", 1000)
    check(reader := Reader(False), batch(0))
    assert reader.memo().chunks == []
